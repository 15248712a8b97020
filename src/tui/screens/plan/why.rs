//! What is said of the selected row.

use ratatui::text::Line;

use super::rows::Row;
use crate::plan::Plan;
use crate::report::outline::{self, Remark, Remarks, SKIP_IF_THERE};
use crate::text::some_of;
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
    let Some(step) = row.steps().first().map(|&index| &plan.steps[index]) else { return "Read first".into() };
    let which = if row.steps().len() > 1 { "these steps".into() } else { format!("step {}", step.id) };
    let weakest = step.reasons.iter().map(|reason| reason.confidence).min();
    format!("Why {which}{}", weakest.map(|confidence| format!(" · {confidence}")).unwrap_or_default())
}

pub fn lines(row: &Row, plan: &Plan, remarks: &Remarks, width: u16, depth: Depth) -> Lines {
    let said = |remarks: &[Remark]| -> Lines {
        let remark = |Remark { finding, clusters }: &Remark| {
            let about = if clusters.is_empty() { String::new() } else { some_of(clusters, depth.most()) + ": " };
            widgets::finding(finding, &about, width, depth >= Depth::Sourced)
        };
        remarks.iter().take(depth.most()).flat_map(remark).collect()
    };
    let Some(step) = row.steps().first().map(|&index| &plan.steps[index]) else {
        return [widgets::wrapped(outline::verdict_meaning(plan), theme::STRONG, width), said(remarks.general())]
            .concat();
    };
    let mut lines = match row.steps() {
        [_] => widgets::wrapped(&step.text, theme::STRONG, width),
        like => {
            let names: Vec<String> = like.iter().map(|&index| plan.steps[index].subject().into()).collect();
            let heading = format!("{}. For the first: {}", some_of(&names, depth.most()), step.text);
            widgets::wrapped(&heading, theme::STRONG, width)
        }
    };
    if step.skip_if_there {
        lines.extend(widgets::wrapped(SKIP_IF_THERE, theme::PLAIN, width));
    }
    lines.extend(said(remarks.on(step)));
    for reason in step.reasons.iter() {
        let doubt = if depth >= Depth::Sourced {
            format!(" ({})", reason.confidence)
        } else {
            outline::doubt(Some(reason.confidence))
        };
        lines.extend((depth >= Depth::Sourced).then(Line::default));
        lines.extend(widgets::led("• ".into(), &format!("{}{doubt}", reason.text), theme::PLAIN, width));
        if depth >= Depth::Sourced {
            lines.extend(widgets::led("  ".into(), &reason.source, theme::FAINT, width));
        }
    }
    lines
}
