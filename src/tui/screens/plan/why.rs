//! What is said of the selected row.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use super::rows::Row;
use crate::finding::Severity;
use crate::plan::{Fold, Plan};
use crate::report::outline;
use crate::report::remarks::{Remark, Remarks};
use crate::text::{pad, some_of};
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

pub fn title(row: &Row, plan: &Plan) -> String {
    let Some(step) = row.first_step(plan) else {
        return if *row == Row::Routes { "Routes" } else { "Read first" }.into();
    };
    let which = if row.steps().len() > 1 { "these steps".into() } else { format!("step {}", step.id) };
    let weakest = step.reasons.iter().map(|reason| reason.confidence).min();
    format!("Why {which}{}", weakest.map(|confidence| format!(" · {confidence}")).unwrap_or_default())
}

/// What comes after `enough` lines may be left out.
pub fn lines(row: &Row, plan: &Plan, remarks: &Remarks, width: u16, enough: usize, depth: Depth) -> Lines {
    if *row == Row::Routes {
        return routes(plan, width);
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
    let fold = Fold { ways: row.steps().iter().map(|&index| &plan.steps[index..=index]).collect() };
    let (notes, warnings): (Vec<_>, Vec<_>) =
        remarks.of_fold(plan, &fold).into_iter().partition(|it| it.finding.severity == Severity::Note);
    lines.extend(said(&warnings));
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
    for risk in fold.steps().flat_map(|step| &step.risks).unique_by(|risk| (&risk.id, risk.applies)) {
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
