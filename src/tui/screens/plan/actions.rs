//! The Plan screen's keys.

use std::sync::Arc;

use super::Steps;
use super::contents::Contents;
use super::rows::Row;
use super::why::{self, Depth};
use crate::catalog::Edition;
use crate::estate::{Edit, Finished, Rancher};
use crate::plan::{Fold, Plan, PlanError, progress};
use crate::report::{outline, runbook};
use crate::tui::dialogs::{Reader, Risks, Timeline, pickers, prompts};
use crate::tui::effect::Effect;
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, bind};
use crate::tui::revision::Revision;
use crate::tui::view::{Context, Keyed};
use crate::tui::widgets;

#[derive(Clone, Copy)]
pub enum Action {
    Open,
    Details,
    Done,
    Answer,
    Timeline,
    Goal,
    Route,
    Export,
    Zoom,
    Copy,
    Edition,
}

impl Keyed for Steps {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[ENTER], Action::Open, "open", "unfold, or the details"),
        bind(&[Char(' ')], Action::Done, "done", "tick the step"),
        bind(&[Char('a')], Action::Answer, "risks", "answer its risks"),
        bind(&[Char('e')], Action::Export, "export", "export the plan"),
        bind(&[Char('g')], Action::Goal, "goal", "change the goal"),
        bind(&[Char('w')], Action::Timeline, "when", "the windows over time"),
        bind(&[Char('r')], Action::Route, "route", "compare the routes"),
        bind(&[Char('d')], Action::Details, "", "its commands and rollback"),
        bind(&[Char('v')], Action::Zoom, "", "the picture, large or not"),
        bind(&[Char('c')], Action::Copy, "copy", "copy the step"),
        bind(&[Char('p')], Action::Edition, "Prime", "Prime or community"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        let row = self.row().clone();
        match (action, self.contents().cloned()) {
            (Action::Goal, _) => cx.open(pickers::goal(&cx.session)),
            (Action::Edition, _) => switch_edition(cx),
            (Action::Zoom, _) => self.is_zoomed = !self.is_zoomed,
            (_, None) if !self.is_stale => cx.say("There is no plan yet."),
            (Action::Export, _) => cx.open(prompts::export()),
            (Action::Timeline, _) => cx.open(Timeline::default()),
            (Action::Open, Some(_)) if let Some(is_open) = row.is_open() => self.fold(!is_open),
            (Action::Route, _) => choose_route(cx),
            (_, None) => cx.defer(),
            _ if self.is_stale => cx.defer(),
            (Action::Open, _) if row == Row::Routes => choose_route(cx),
            (Action::Open | Action::Details, Some(contents)) if row.steps().is_empty() => {
                let title = why::title(&row, &contents);
                cx.open(Reader::new(title, move |width, _| {
                    why::lines(&row, &contents, width, usize::MAX, Depth::Whole)
                }));
            }
            (Action::Open | Action::Details, _) => with_excerpt(&row.steps()[..1], cx, |text, cx| {
                cx.open(Reader::new("From the runbook", move |width, _| widgets::markdown(&text, width)));
            }),
            // A step is ticked, answered or copied only once it is in sight.
            _ if matches!(row, Row::Phase { .. }) => {
                self.fold(true);
                self.cursor.index += 1;
            }
            _ if row.steps().is_empty() => cx.say("Select a step that is left."),
            (Action::Copy, _) => with_excerpt(row.steps(), cx, |text, cx| cx.run(Effect::Copy(text))),
            (Action::Answer, Some(contents)) => {
                match Risks::of(cx.session.catalog, row.steps().iter().map(|&index| &contents.plan.steps[index])) {
                    Some(risks) => cx.open(risks),
                    None => cx.say("No known risk is left at this step."),
                }
            }
            (Action::Done, Some(contents)) => tick(row, &contents, cx),
        }
    }
}

fn switch_edition(cx: &mut Context) {
    let Some(rancher) = cx.session.estate().rancher.clone() else {
        return cx.say("There is no Rancher to have an edition.");
    };
    let edition = if rancher.edition == Edition::Prime { Edition::Community } else { Edition::Prime };
    cx.edit(Edit::Rancher(Some(Rancher { edition, ..rancher })), format!("The edition is now {edition}."));
}

fn choose_route(cx: &mut Context) {
    cx.work(
        "Comparing the routes",
        |revision| revision.whole_plan().clone(),
        |plan, cx| match plan {
            Ok(plan) if plan.routes.is_empty() => {
                cx.say("There is no route to choose: no cluster is about to leave RKE1.")
            }
            Ok(plan) => cx.open(pickers::route(&plan)),
            Err(error) => cx.complain(error),
        },
    );
}

/// Gives `then` the runbook's text for some steps.
fn with_excerpt(steps: &[usize], cx: &mut Context, then: fn(String, &mut Context)) {
    let ids = Vec::from_iter(steps.iter().map(|index| index + 1));
    let write = move |revision: &Revision| {
        let plan = if revision.has_manifests() { revision.whole_plan() } else { revision.plan() };
        Ok::<_, PlanError>(runbook::excerpt(revision.catalog, &*plan.clone()?, &ids)?)
    };
    cx.work("Writing the step", write, move |text, cx| match text {
        Ok(text) => then(text, cx),
        Err(error) => cx.complain(error),
    });
}

fn tick(row: Row, Contents { plan, .. }: &Contents, cx: &mut Context) {
    if let Some(earlier) = row.steps().iter().find_map(|&index| plan.steps[index].after.first()) {
        let earlier = &plan.steps[earlier - 1];
        return cx.say(format!("This has to be done first, for {}: {}.", earlier.subject(), earlier.text));
    }
    let (plan, today): (Arc<Plan>, _) = (Arc::clone(plan), cx.session.first_day);
    let edit = move |revision: &Revision| {
        let fold = Fold::of(&plan, row.steps());
        let (mut estate, text) =
            (progress::after(revision.catalog, &plan, fold.steps()), outline::title_of_fold(&fold));
        let subject = outline::subject_of(&fold);
        let what = format!("\"{text}\"");
        estate.finished.push(Finished {
            on: today,
            subject,
            text,
            keys: fold.steps().map(|it| it.key.clone()).collect(),
        });
        Edit::Progress(estate.into(), what)
    };
    cx.edit_by(edit, "Done, and planned again. Ctrl-S saves it, and u undoes it.");
}
