//! An estate's status as text, Markdown, JSON and a calendar.

use chrono::NaiveDate;
use itertools::Itertools;

use super::calendar::Calendar;
use super::markdown::{escape, in_cell, names};
use super::remarks::{Remark, merged};
use super::text::Writer;
use super::{Format, Layout, Page, Sources, outline};
use crate::date::relative;
use crate::finding::{Rule, Severity};
use crate::lifecycle::Deadline;
use crate::status::{OpenAdvisory, Standing, Status};
use crate::text::{count, list, some_of};

const HEADINGS: [&str; 5] = ["What", "Support", "Until", "Next deadline", "Clusters"];
const ADVISORY_HEADINGS: [&str; 4] = ["Advisory", "Severity", "Fixed in", "What can happen"];
const MAX_NAMES: usize = 4;

pub fn render(status: &Status, format: Format, layout: Layout) -> String {
    let remarks = merged(&status.findings, None);
    // The table shows what is unknown.
    let is_news = |it: &&Remark| !it.finding.is(Rule::EndOfLife) || it.finding.severity == Severity::Error;
    let remarks: Vec<&Remark> = remarks.iter().filter(is_news).collect();
    let dates = format!("as of {} (releases known to {})", status.as_of, status.catalog_date);
    match format {
        Format::Json => super::json(status),
        Format::Text => {
            let mut writer = Writer::new(layout);
            writer.page.line(format!("Support {dates}"));
            writer.wrapped("", &verdict(status));
            let rows = status.items.iter().map(|item| cells(item, status.as_of, some_of(&item.clusters, MAX_NAMES)));
            writer.table(&[HEADINGS.map(String::from)].into_iter().chain(rows).collect::<Vec<_>>());
            writer.remarks(&remarks);
            if let Some(heading) = advisories_heading(status) {
                writer.page.paragraph(heading);
                let rows = status.advisories.iter().map(advisory_cells);
                writer.table(&[ADVISORY_HEADINGS.map(String::from)].into_iter().chain(rows).collect::<Vec<_>>());
            }
            writer.finish()
        }
        Format::Markdown => {
            let (mut page, mut sources) = (Page::default(), Sources::default());
            page.line(format!("# Support {dates}"));
            page.paragraph(format!("**{}**", verdict(status)));
            page.paragraph(format!("| {} |\n|{}", HEADINGS.join(" | "), " --- |".repeat(HEADINGS.len())));
            for item in &status.items {
                let [cells @ .., _] = cells(item, status.as_of, String::new()).map(|cell| escape(&cell));
                page.line(format!("| {} | {} |", cells.join(" | "), in_cell(&names(&item.clusters, usize::MAX))));
            }
            page.line("");
            page.lines(remarks.iter().map(|remark| sources.item(remark)));
            if let Some(heading) = advisories_heading(status) {
                page.paragraph(format!(
                    "## {heading}\n\n| {} |\n|{}",
                    ADVISORY_HEADINGS.join(" | "),
                    " --- |".repeat(4)
                ));
                for advisory in &status.advisories {
                    let cells = advisory_cells(advisory).map(|cell| escape(&cell)).join(" | ");
                    page.line(format!(
                        "| {cells}{} |",
                        sources.link(Some(&advisory.source), Some(advisory.confidence))
                    ));
                }
            }
            page.paragraph(sources.definitions());
            page.0
        }
    }
}

fn advisories_heading(status: &Status) -> Option<String> {
    let ranchers = status.advisories.iter().map(|it| &it.rancher).dedup();
    status.advisories.first().map(|_| format!("Security advisories that are open on Rancher {}", list(ranchers, "and")))
}

fn advisory_cells(advisory: &OpenAdvisory) -> [String; 4] {
    let fix = advisory.fixed_in.as_ref().map_or("none known".into(), ToString::to_string);
    [advisory.id.clone(), advisory.severity.to_string(), fix, advisory.title.clone()]
}

fn verdict(status: &Status) -> String {
    let days = (status.within > 0).then(|| count(status.within.into(), "day"));
    let horizon = |verb| days.as_ref().map(|days| format!(", or {verb} within {days}")).unwrap_or_default();
    match status.holds {
        true => format!("Nothing is known to be out of standard support{}.", horizon("to be so")),
        false if status.findings.iter().any(|it| it.severity == Severity::Error && it.is(Rule::EndOfLife)) => {
            format!("Something is out of standard support{}.", horizon("will be"))
        }
        false => "The estate breaks a rule.".into(),
    }
}

fn cells(item: &Standing, as_of: NaiveDate, clusters: String) -> [String; HEADINGS.len()] {
    let next = |next: &Deadline| format!("{} {}, {}", next.when(), next.kind, relative(next.date, as_of));
    let until = item.end().map_or("unknown".into(), |end| end.to_string());
    [item.name.clone(), item.support.to_string(), until, item.next.as_ref().map(next).unwrap_or_default(), clusters]
}

/// An event for each deadline that has not passed. Its id has no date, so a date that moves moves the event.
pub fn calendar(status: &Status) -> String {
    let mut calendar = Calendar::new("status", status.as_of);
    for item in &status.items {
        for deadline in item.deadlines.iter().filter(|deadline| deadline.date >= status.as_of) {
            let title = format!("{}: {}", item.name, deadline.kind);
            let id = title.to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "-");
            let lines = [
                (!item.clusters.is_empty()).then(|| format!("Clusters: {}.", list(&item.clusters, "and"))),
                deadline.month_only.then(|| "Only the month is known.".into()),
                item.source.as_ref().map(|source| format!("Source: {source}{}", outline::doubt(item.confidence))),
            ];
            calendar.add(&id, deadline.date, &title, lines.into_iter().flatten());
        }
    }
    calendar.finish()
}
