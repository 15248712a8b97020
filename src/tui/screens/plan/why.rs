//! What is said of the selected row.

use std::sync::Arc;

use itertools::Itertools;
use ratatui::text::{Line, Span};

use super::contents::{Contents, Phase};
use super::rows::Row;
use crate::finding::{Applies, Severity};
use crate::plan::{Fold, Plan};
use crate::report::outline;
use crate::report::remarks::Remark;
use crate::report::wordings::in_short;
use crate::text::{count, pad, some_of};
use crate::tui::theme;
use crate::tui::widgets::{self, Lines};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// A few of the clusters and remarks.
    Brief,
    /// The same, with sources.
    Sourced,
    Whole,
}

impl Depth {
    fn most(self) -> usize {
        if self == Self::Whole { usize::MAX } else { 12 }
    }
}

pub fn title(row: &Row, contents: &Contents) -> String {
    let Some(step) = row.first_step(&contents.plan) else {
        return if let Row::Finished(_) = row { "Done" } else { row.name(contents) }.into();
    };
    let which =
        if row.steps().len() > 1 { "these steps".into() } else { format!("step {}, ref {}", step.id, step.short_name) };
    let weakest = step.reasons.iter().map(|reason| reason.confidence).min();
    format!("Why {which}{}", weakest.map(|confidence| format!(" · {confidence}")).unwrap_or_default())
}

/// What comes after `enough` lines may be left out.
pub fn lines(row: &Row, contents: &Contents, width: u16, enough: usize, depth: Depth) -> Lines {
    let Contents { plan, remarks, finished, phases, .. } = contents;
    let told = |main: &str, more: &str| {
        [widgets::wrapped(main, theme::STRONG, width), widgets::wrapped(more, theme::PLAIN, width)].concat()
    };
    match *row {
        Row::Routes => return routes(plan, width),
        Row::Done { .. } => {
            return told(
                "The steps that you ticked.",
                "The estate has their versions, and the plan goes on from there.",
            );
        }
        Row::Finished(index) => {
            let it = &finished[index];
            return told(
                &format!("{}: {}", it.subject, it.text),
                &format!("Ticked on {}. If you roll it back, put its version back on the Estate screen.", it.on),
            );
        }
        Row::Phase { index, .. } => {
            let phase @ Phase { work, until, .. } = &phases[index];
            let step =
                |like: &Arc<[usize]>| widgets::led("• ".into(), &in_short(&Fold::of(plan, like)), theme::FAINT, width);
            let steps = phase.like.iter().flat_map(step).take(enough).collect();
            return [told(work, &format!("{}, until {until}:", count(phase.steps().count(), "step"))), steps].concat();
        }
        _ => {}
    }
    let said = |remarks: &[Remark]| -> Lines {
        let remark = |Remark { finding, clusters }: &Remark| {
            let about = if clusters.is_empty() { String::new() } else { some_of(clusters, depth.most()) + ": " };
            widgets::finding(finding, &about, width, depth >= Depth::Sourced)
        };
        remarks.iter().take(depth.most()).flat_map(remark).take(enough).collect()
    };
    let Some(step) = row.first_step(plan) else {
        return [widgets::wrapped(&outline::verdict_with_risks(plan), theme::STRONG, width), said(remarks.general())]
            .concat();
    };
    let mut lines = match row.steps() {
        [_] => widgets::wrapped(&outline::title(step), theme::STRONG, width),
        like => {
            let names: Vec<String> = like.iter().map(|&index| plan.steps[index].subject().into()).collect();
            let heading = format!("{}. For the first: {}", some_of(&names, depth.most()), outline::title(step));
            widgets::wrapped(&heading, theme::STRONG, width)
        }
    };
    let nodes = step.nodes.first().map(|_| format!("Nodes: {}.", some_of(&step.nodes, depth.most())));
    lines.extend(outline::cautions(step).chain(nodes).flat_map(|it| widgets::wrapped(&it, theme::PLAIN, width)));
    let fold = Fold::of(plan, row.steps());
    let (notes, warnings): (Vec<_>, Vec<_>) =
        remarks.of_fold(plan, &fold).into_iter().partition(|it| it.finding.severity == Severity::Note);
    lines.extend(said(&warnings));
    let risks = fold.steps().flat_map(|step| &step.risks).unique_by(|risk| (&risk.id, risk.applies)).collect_vec();
    if !risks.is_empty() {
        let apply = risks.iter().filter(|it| it.applies == Applies::Yes).count();
        let text = format!("Risks: {apply} apply, {} unchecked. Press a to answer.", risks.len() - apply);
        lines.extend(widgets::wrapped(&text, theme::CAUTION, width));
    }
    for reason in step.reasons.iter() {
        let bullet = |doubt: String| widgets::led("• ".into(), &format!("{}{doubt}", reason.text), theme::PLAIN, width);
        if depth >= Depth::Sourced {
            lines.push(Line::default());
            lines.extend(bullet(format!(" ({})", reason.confidence)));
            lines.extend(widgets::led("  ".into(), &reason.source, theme::FAINT, width));
        } else {
            lines.extend(bullet(outline::doubt(Some(reason.confidence))));
        }
    }
    for risk in risks {
        let text = if depth >= Depth::Sourced { Some(risk.in_full()) } else { outline::risk_in_short(risk) };
        let sign = theme::severity(if risk.harm.is_serious() { Severity::Warning } else { Severity::Note });
        let text = text.map(|text| format!("{} {}: {text}", risk.id, outline::risk_label(risk)));
        lines.extend(text.iter().flat_map(|text| widgets::led(sign.clone(), text, theme::PLAIN, width)));
        if depth >= Depth::Sourced {
            lines.extend(widgets::led("  ".into(), &risk.source, theme::FAINT, width));
        }
    }
    let when = plan.schedule.date_of(step).map(|date| format!("On {date}. ")).unwrap_or_default();
    let hint = widgets::wrapped(&format!("{when}Press d for its commands and rollback."), theme::FAINT, width);
    [lines, said(&notes), hint].concat()
}

fn routes(plan: &Plan, width: u16) -> Lines {
    let row = |name: &str, [steps, hours, apis]: [&str; 3]| format!("{}{steps:>6}{hours:>6}{apis:>5}", pad(name, 17));
    let mut lines = vec![Line::styled(format!("  {}", row("", ["Steps", "Hours", "APIs"])), theme::FAINT)];
    for summary in &plan.routes {
        let [name, _, steps, hours, _, apis] = outline::route_cells(summary);
        let style = if summary.route == plan.route { theme::ACCENT } else { theme::PLAIN };
        lines.push(theme::verdict_sign(summary.verdict) + Span::styled(row(&name, [&steps, &hours, &apis]), style));
    }
    let key = "APIs is the most that workloads lose in one step. Press Enter to change the route.";
    [lines, vec![Line::default()], widgets::wrapped(key, theme::FAINT, width)].concat()
}
