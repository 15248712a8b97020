//! The plan in a few figures, above its steps.

use itertools::{Itertools, MinMaxResult};
use ratatui::text::Span;

use crate::finding::Rule;
use crate::plan::Plan;
use crate::report::overview;
use crate::text::count;
use crate::tui::theme;
use crate::tui::widgets::Lines;
use crate::version::{Distribution, Minor};

/// A label and its value.
pub type Figure = (&'static str, String);

fn span(minors: impl Iterator<Item = Minor>) -> Option<String> {
    match minors.minmax() {
        MinMaxResult::NoElements => None,
        MinMaxResult::MinMax(first, last) if first != last => Some(format!("{first}–{last}")),
        MinMaxResult::OneElement(only) | MinMaxResult::MinMax(only, _) => Some(only.to_string()),
    }
}

/// `done` counts the steps that were ticked before this plan.
pub fn figures(plan: &Plan, done: usize) -> Vec<Figure> {
    let way = |from: String, to: Option<String>| {
        to.filter(|to| *to != from).map_or(from.clone(), |to| format!("{from} → {to}"))
    };
    let last = overview::last_rancher(plan.steps.iter()).map(ToString::to_string);
    let rancher = plan.start.rancher.as_ref().and_then(|it| it.version.as_ref()).map(|it| way(it.to_string(), last));
    let targets = overview::targets(plan);
    let clusters = || plan.start.clusters.iter().filter(|it| it.distribution != Some(Distribution::Harvester));
    let ends = span(clusters().filter_map(|it| targets.get(&*it.name).map(|end| end.minor()).or(it.minor())));
    let kubernetes = span(clusters().filter_map(|it| it.minor())).map(|from| way(from, ends));
    let (has_steps, all) = (!plan.steps.is_empty(), done + plan.steps.len());
    let figures = [
        ("Rancher", rancher),
        ("Kubernetes", kubernetes),
        ("Overlap", span(plan.overlaps.iter().map(|it| it.minor))),
        ("Work", has_steps.then(|| count(plan.schedule.hours as usize, "hour"))),
        ("Ends", plan.schedule.end.map(|end| end.to_string())),
        ("Deadline", plan.findings.iter().any(|it| it.is(Rule::Deadline)).then(|| "missed, see w".into())),
        ("Risks", has_steps.then(|| format!("{} apply, {} unchecked", plan.risks.apply, plan.risks.unchecked))),
        ("Done", (all > 0).then(|| format!("{done} of {all}"))),
    ];
    figures.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
}

/// As many lines as it takes to cut no figure.
pub fn lines(plan: &Plan, figures: &[Figure], width: u16) -> Lines {
    let mut lines = vec![Span::raw(" ") + theme::verdict(plan.verdict)];
    for (label, value) in figures {
        let figure =
            |gap| Span::styled(format!("{gap}{label} "), theme::FAINT) + Span::styled(value.clone(), theme::STRONG);
        match lines.last_mut().filter(|line| line.width() + figure("  ").width() <= width.into()) {
            Some(line) => line.spans.extend(figure("  ").spans),
            None => lines.push(figure(" ")),
        }
    }
    lines
}
