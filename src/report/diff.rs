//! An approved plan against today's, in one screen.

use itertools::Itertools;

use super::markdown::{escape, names};
use super::text::Writer;
use super::{Format, Layout, Page};
use crate::check::diff::{Diff, End};
use crate::finding::Applies;
use crate::text::{count, grouped, some_of};

/// In text, under each heading.
const MAX_LINES: usize = 3;
const MAX_NAMES: usize = 3;

/// What is said of some clusters, or of none.
type Line<'d> = (String, Vec<&'d str>);

fn head(diff: &Diff) -> [String; 3] {
    let verdict = match diff {
        Diff { holds: true, .. } => "The approved plan is still the plan.",
        Diff { blocked: true, .. } => "The plan is now blocked. `ranchpath plan` says why.",
        _ => "The plan has changed since it was approved.",
    };
    let all = diff.done.len() + diff.unconfirmed.len() + diff.left.len() + diff.changed.len() + diff.dropped.len();
    let left = diff.left.len() + diff.changed.len() + diff.added.len();
    let progress = format!(
        "{} of {} done, {} unconfirmed, and {left} left.",
        diff.done.len(),
        count(all, "approved step"),
        diff.unconfirmed.len()
    );
    let end = match diff.end {
        End { now: None, .. } => "No window is left.".into(),
        End { now: Some(now), approved: None } => format!("It ends on {now}."),
        End { now: Some(now), approved: Some(approved) } => match (now - approved).num_days() {
            0 => format!("It ends on {now}, as approved."),
            slip => {
                let (days, way) =
                    (count(slip.unsigned_abs() as usize, "day"), if slip > 0 { "later" } else { "earlier" });
                format!("It ends on {now}, {days} {way} than the approved {approved}.")
            }
        },
    };
    [verdict.into(), progress, end]
}

fn sections(diff: &Diff) -> Vec<(&'static str, Vec<Line<'_>>)> {
    let title = |key: &String| (diff.titles[key].1.clone(), diff.titles[key].0.as_deref());
    let changed = diff
        .changed
        .iter()
        .map(|it| (format!("{} in place of {}", it.now, it.was), Some(title(&it.key).1.unwrap_or("Rancher"))));
    let risks = diff.risks.iter().map(|it| {
        let applies = if it.applies == Applies::Yes { "applies" } else { "may apply" };
        (format!("{} {applies} ({}): {}", it.id, it.harm, it.title), None)
    });
    let all: [(_, Vec<_>); 5] = [
        ("Changed target", changed.collect()),
        ("Added", diff.added.iter().map(title).collect()),
        ("Dropped", diff.dropped.iter().map(title).collect()),
        ("New risk", risks.collect()),
        ("Unconfirmed", diff.unconfirmed.iter().map(title).collect()),
    ];
    let folded =
        |lines| grouped(lines).into_iter().map(|(text, all)| (text, all.into_iter().flatten().collect())).collect();
    all.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(heading, lines)| (heading, folded(lines))).collect()
}

pub fn render(diff: &Diff, format: Format, layout: Layout) -> String {
    match format {
        Format::Json => super::json(diff),
        Format::Markdown => {
            let mut page = Page::default();
            page.line(format!("# Progress as of {}\n\n{}", diff.as_of, head(diff).join(" ")));
            for (heading, lines) in sections(diff) {
                page.lines(["", &format!("## {heading}"), ""]);
                page.lines(lines.iter().map(|(text, clusters)| {
                    format!(
                        "- {}{}",
                        clusters.first().map(|_| names(clusters, usize::MAX) + ": ").unwrap_or_default(),
                        escape(text)
                    )
                }));
            }
            page.0
        }
        Format::Text => {
            let mut writer = Writer::new(layout);
            writer.page.lines(head(diff));
            let sections = sections(diff);
            writer.page.lines(sections.first().map(|_| ""));
            for (heading, lines) in sections {
                let more = lines
                    .get(MAX_LINES)
                    .map(|_| format!(", and {} more in Markdown and JSON", lines.len() - MAX_LINES));
                writer.page.line(format!("{heading}{}:", more.unwrap_or_default()));
                for (text, clusters) in lines.into_iter().take(MAX_LINES) {
                    let clusters = clusters.into_iter().map(String::from).collect_vec();
                    let about = clusters.first().map(|_| some_of(&clusters, MAX_NAMES) + ": ").unwrap_or_default();
                    writer.wrapped("  ", &(about + &text));
                }
            }
            writer.finish()
        }
    }
}
