//! The Plan screen.

mod picture;
mod rows;
mod why;

use std::collections::HashSet;
use std::rc::Rc;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use self::picture::Picture;
use self::rows::{Columns, Row};
use self::why::Depth;
use crate::catalog::Edition;
use crate::estate::{Edit, Rancher, Route};
use crate::plan::{Plan, Step, Verdict, progress};
use crate::report::remarks::Remarks;
use crate::report::runbook;
use crate::text::count;
use crate::tui::dialogs::{Reader, pickers, prompts};
use crate::tui::effect::Effect;
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, Motion, bind};
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, Stamp, View};
use crate::tui::widgets::{self, Cursor, Lines};

#[derive(Clone, Copy)]
pub enum Action {
    Open,
    Details,
    Done,
    Goal,
    Route,
    Export,
    Zoom,
    Copy,
    Edition,
}

#[derive(Default)]
pub struct Steps {
    rows: Vec<Row>,
    open: HashSet<String>,
    remarks: Rc<Remarks>,
    stamp: Stamp,
    cursor: Cursor,
    /// The key of the selected step, which finds it again in the next plan.
    selected: Option<String>,
    picture: Option<Picture>,
    is_zoomed: bool,
    /// Whether a step has been marked as done.
    is_at_work: bool,
    columns: Columns,
    widest_name: usize,
    title: String,
    why: Lines,
    heading_area: Rect,
    list_area: Rect,
    picture_area: Rect,
    why_area: Rect,
}

impl Steps {
    fn row(&self) -> &Row {
        self.rows.get(self.cursor.index).unwrap_or(&Row::Remarks)
    }

    fn list(&mut self, plan: &Plan, cx: &Context) {
        self.rows = rows::of(plan, &self.open, cx);
        let holds_selected =
            |row: &Row| row.steps().iter().any(|&index| Some(&plan.steps[index].key) == self.selected.as_ref());
        // A plan that cannot be trusted as it is opens on the reasons for that.
        let first_step = self.rows.iter().position(|row| {
            !row.steps().is_empty() && (plan.verdict == Verdict::Supported || self.is_at_work || !cx.filter.is_empty())
        });
        self.cursor.index = self.rows.iter().position(holds_selected).or(first_step).unwrap_or_default();
        let width = |row: &Row| match *row {
            Row::Fold { ref steps, .. } => count(steps.len(), "cluster").len() + 2,
            Row::Step(index) => plan.steps[index].subject().width(),
            Row::Member(index) => plan.steps[index].subject().width() + 2,
            _ => 0,
        };
        let shown: usize =
            self.rows.iter().filter(|row| !matches!(row, Row::Member(_))).map(|row| row.steps().len()).sum();
        let all = count(plan.steps.len(), "step");
        self.title = if shown < plan.steps.len() { format!("{shown} of {all}") } else { all };
        self.widest_name = self.rows.iter().map(width).max().unwrap_or_default();
    }

    /// Opens or closes the fold that the selection is on or in.
    fn fold(&mut self, is_open: bool, cx: &Context) {
        let head = self.rows.iter().take(self.cursor.index + 1).rfind(|row| !matches!(row, Row::Member(_)));
        if let (Some(Row::Fold { steps, .. }), Ok(plan)) = (head, cx.session.plan()) {
            let key = plan.steps[steps[0]].key.clone();
            self.open.remove(&key);
            self.open.extend(is_open.then(|| key.clone()));
            self.selected = Some(key);
            let rows = 1 + steps.len();
            self.list(plan, cx);
            self.cursor.reveal(if is_open { rows } else { 1 });
        }
    }

    /// The picture is of the selected step's cluster. On a step of Rancher's, it stays as it is.
    fn follow_selection(&mut self, plan: &Plan, is_new: bool, cx: &Context) {
        let step = self.row().first_step(plan);
        self.selected = step.map(|step| step.key.clone());
        let shown = self.picture.as_ref().map(|picture| &picture.cluster);
        let wanted = step.and_then(|step| step.cluster.as_ref()).or(shown);
        if is_new || wanted != shown {
            let ranchers = cx.session.ranchers();
            let stepped = plan.steps.iter().filter_map(|it| it.cluster.as_ref());
            let names = wanted.into_iter().chain(plan.overlaps.iter().map(|it| &it.cluster)).chain(stepped);
            let named = names.filter_map(|name| plan.start.clusters.iter().find(|it| it.name == *name));
            self.picture = named.chain(&plan.start.clusters).find_map(|cluster| Picture::of(cluster, plan, &ranchers));
        }
    }

    fn split(&mut self, area: Rect, plan: &Plan) {
        let [heading_area, body] = Layout::vertical([Length(1), Fill(1)]).areas(area);
        let picture = self.picture.as_ref().map(Picture::height);
        (self.heading_area, self.list_area, self.picture_area) = (heading_area, Rect::ZERO, Rect::ZERO);
        if plan.steps.is_empty() {
            self.why_area = body;
        } else if self.is_zoomed && picture.is_some() {
            (self.picture_area, self.why_area) = (body, Rect::ZERO);
        } else {
            let [list_area, side] = Layout::horizontal([Length((body.width / 2).clamp(38, 96)), Fill(1)]).areas(body);
            let height = picture
                .filter(|_| side.height >= 18 && side.width >= 30)
                .map_or(0, |best| best.min(side.height.saturating_sub(12).max(side.height / 2 - 1)));
            [self.picture_area, self.why_area] = Layout::vertical([Length(height), Fill(1)]).areas(side);
            self.list_area = list_area;
        }
    }

    fn heading(&self, plan: &Plan) -> Line<'static> {
        let edition = plan.start.rancher.as_ref().map(|rancher| ("   Edition ", rancher.edition.to_string()));
        let route = (plan.route != Route::default()).then(|| ("   Route ", plan.route.to_string()));
        let settings: Vec<_> =
            [Some(("   Goal ", plan.goal.to_string())), route, edition].into_iter().flatten().collect();
        let shown = self.picture.as_ref().map(|picture| &picture.cluster);
        let overlap = plan.overlaps.iter().find(|overlap| Some(&overlap.cluster) == shown);
        let overlap = overlap.map(|it| ("   Overlap ", format!("{} for {}", it.minor, it.cluster)));
        let mut line = Line::from(vec![" ".into(), theme::verdict(plan.verdict)]);
        let needed = line.width() + settings.iter().map(|(name, value)| name.len() + value.width()).sum::<usize>();
        let is_crowded = needed > self.heading_area.width.into();
        let settings = settings.into_iter().map(|(name, value)| (if is_crowded { " · " } else { name }, value));
        let risks = format!("{} apply, {} unchecked", plan.risks.apply, plan.risks.unchecked);
        let risks = (!plan.steps.is_empty()).then_some(("   Risks ", risks));
        for (name, value) in settings.chain(overlap).chain(risks) {
            let pair = [Span::styled(name, theme::FAINT), Span::styled(value, theme::STRONG)];
            if line.width() + pair.iter().map(Span::width).sum::<usize>() <= self.heading_area.width.into() {
                line.spans.extend(pair);
            }
        }
        line
    }
}

impl Keyed for Steps {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[Char('e')], Action::Export, "export", "export as Markdown or JSON"),
        bind(&[Char('g')], Action::Goal, "goal", "change the goal"),
        bind(&[Char('r')], Action::Route, "route", "compare the routes off RKE1"),
        bind(&[ENTER], Action::Open, "open", "open a fold, or the details"),
        bind(&[Char(' ')], Action::Done, "done", "mark the step as done"),
        bind(&[Char('d')], Action::Details, "", "commands, rollback, sources"),
        bind(&[Char('v')], Action::Zoom, "", "the picture, large or small"),
        bind(&[Char('c')], Action::Copy, "copy", "copy the step"),
        bind(&[Char('p')], Action::Edition, "Prime", "Prime or community"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        if matches!(action, Action::Route | Action::Open | Action::Details | Action::Copy) {
            cx.session.finish();
        }
        match (action, cx.session.plan(), self.row()) {
            (Action::Goal, ..) => cx.open(pickers::goal(&cx.session)),
            (Action::Edition, ..) => match cx.session.estate().rancher.clone() {
                Some(rancher) => {
                    let edition = if rancher.edition == Edition::Prime { Edition::Community } else { Edition::Prime };
                    let edit = Edit::Rancher(Some(Rancher { edition, ..rancher }));
                    cx.edit(&edit, format!("The edition is now {edition}."));
                }
                None => cx.say("There is no Rancher to have an edition."),
            },
            (_, Err(_), _) => cx.say("There is no plan yet."),
            (Action::Route, Ok(plan), _) if plan.routes.is_empty() => {
                cx.say("There is no route to choose: no cluster is about to leave RKE1.")
            }
            (Action::Route, Ok(plan), _) | (Action::Open, Ok(plan), Row::Routes) => cx.open(pickers::route(plan)),
            (Action::Export, ..) => cx.open(prompts::export()),
            (Action::Zoom, ..) => self.is_zoomed = !self.is_zoomed,
            (Action::Open, _, &Row::Fold { is_open, .. }) => self.fold(!is_open, cx),
            (Action::Open | Action::Details, Ok(plan), row) if !row.steps().is_empty() => {
                match runbook::excerpt(cx.session.catalog, plan, &[row.steps()[0] + 1]) {
                    Ok(text) => {
                        cx.open(Reader::new("From the runbook", move |width, _| widgets::markdown(&text, width)))
                    }
                    Err(error) => cx.complain(error),
                }
            }
            (Action::Open | Action::Details, Ok(plan), row) => {
                let (title, row, remarks) = (why::title(row, plan), row.clone(), Rc::clone(&self.remarks));
                cx.open(Reader::new(title, move |width, cx| match cx.session.plan() {
                    Ok(plan) => why::lines(&row, plan, &remarks, width, usize::MAX, Depth::Whole),
                    Err(_) => Lines::new(),
                }));
            }
            (Action::Copy | Action::Done, _, row) if row.steps().is_empty() => cx.say("Select a step first."),
            (Action::Copy, Ok(plan), row) => {
                let ids: Vec<usize> = row.steps().iter().map(|index| index + 1).collect();
                match runbook::excerpt(cx.session.catalog, plan, &ids) {
                    Ok(text) => cx.run(Effect::Copy(text)),
                    Err(error) => cx.complain(error),
                }
            }
            (Action::Done, Ok(plan), row) => {
                let steps: Vec<&Step> = row.steps().iter().map(|&index| &plan.steps[index]).collect();
                if let Some(earlier) = steps.iter().find_map(|step| step.after.first()) {
                    return cx.say(format!("Step {earlier} has to be done first."));
                }
                let what =
                    if let [only] = steps[..] { format!("\"{}\"", only.text) } else { count(steps.len(), "step") };
                let edit = Edit::Progress(progress::after(cx.session.catalog, plan, steps).into(), what);
                // The selection goes on to the first step that is left.
                (self.selected, self.is_at_work) = (None, true);
                cx.edit(&edit, "Done, and planned again. Ctrl-S saves it, and u undoes it.");
            }
        }
    }
}

impl View for Steps {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        let plan = match cx.session.plan() {
            Ok(plan) => plan,
            Err(error) => {
                let text = match cx.session.estate().is_empty() {
                    true => "Press n to enter what you run, or o to open an example.".into(),
                    false => format!("There is no plan: {error}. Press g to change the goal."),
                };
                let why = widgets::wrapped(&text, theme::PLAIN, widgets::inside(area).width);
                *self = Self { why, why_area: area, ..Self::default() };
                return;
            }
        };
        let is_new = self.stamp.renew(cx);
        if is_new {
            self.remarks = Remarks::of(&plan.findings).into();
            self.list(plan, cx);
        }
        self.follow_selection(plan, is_new, cx);
        self.split(area, plan);
        let inside = widgets::inside(self.list_area);
        self.cursor.arrange(self.rows.len(), inside);
        self.columns = Columns::new(plan, self.widest_name, inside.width.into());
        let room = widgets::inside(self.why_area);
        // One more than fit shows that the text runs over.
        let enough = usize::from(room.height) + 1;
        let lines = |depth| why::lines(self.row(), plan, &self.remarks, room.width, enough, depth);
        self.why = Some(lines(Depth::Sourced))
            .filter(|it| it.len() <= room.height.into())
            .unwrap_or_else(|| lines(Depth::Brief));
    }

    fn draw(&self, frame: &mut Frame, cx: &Context) {
        let Ok(plan) = cx.session.plan() else {
            return widgets::draw_text(frame, self.why_area, "Plan", &self.why, "");
        };
        frame.render_widget(self.heading(plan), self.heading_area);
        frame.render_widget(widgets::pane(&self.title).title_bottom(self.cursor.position()), self.list_area);
        let width = widgets::inside(self.list_area).width.into();
        self.cursor.draw(frame, &|index| {
            let mut line = rows::line(&self.rows[index], plan, &self.remarks, self.columns, width);
            if let Some(state) = rows::readiness(&self.rows[index], plan, cx) {
                line.spans[0] = theme::readiness(state);
            }
            line
        });
        let step = self.row().steps().first().map_or(0, |index| index + 1);
        if let Some(picture) = &self.picture {
            picture.draw(frame, self.picture_area, step);
        }
        widgets::draw_text(frame, self.why_area, &why::title(self.row(), plan), &self.why, "d for all");
    }

    fn step(&mut self, motion: Motion, cx: &mut Context) {
        match motion {
            Motion::Left | Motion::Right => self.fold(motion == Motion::Right, cx),
            _ => self.cursor.step(motion),
        }
        // A heading has a row before it and a step after it.
        if let Row::Heading(_) = self.row() {
            self.cursor.step(if matches!(motion, Motion::Up | Motion::PageUp) { Motion::Up } else { Motion::Down });
        }
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if self.picture_area.contains(at) {
            self.act(Action::Zoom, cx);
        } else if self.cursor.row_at(at).is_some_and(|row| !matches!(self.rows[row], Row::Heading(_)))
            && self.cursor.click(at) == Some(true)
        {
            self.act(Action::Open, cx);
        }
    }
}
