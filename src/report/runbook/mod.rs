//! A plan as the document that is approved and then followed. The words and commands are in `assets/templates`.
//!
//! The templates are given none of the user's text as it is: each piece is escaped for Markdown, or quoted for the
//! shell, before they see it.

mod blocks;
mod components;
mod document;
mod facts;
mod functions;
mod instructions;
mod links;
mod mirror;
mod probes;
mod procedure;
mod sharing;
mod step_context;
mod summary;
mod timeline;
mod timetable;
mod variables;
mod waves;

use itertools::Itertools;
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use self::document::Document;
use self::instructions::Instructions;
use self::links::Links;
use super::Sources;
use super::markdown::{escape, escape_around_code, label, names};
use super::remarks::{Remark, Remarks};
use crate::catalog::Catalog;
use crate::estate::Estate;
use crate::finding::Rule;
use crate::io::InputError;
use crate::plan::{Plan, Step};

/// Each file of a folder has this line, by which a later export knows that it may replace the file.
pub const FOLDER_MARK: &str = "*ranchpath wrote this file, and replaces it when the plan is exported again.*";

/// In a cell of a table, or a line of the summary.
const MAX_NAMES: usize = 4;

/// One team's share of a plan: some clusters, or Rancher as `None`.
pub struct Part(pub Vec<Option<String>>);

impl Part {
    pub fn named(names: &[String], estate: &Estate) -> Result<Self, InputError> {
        let owner = |name: &String| match estate.cluster_named(name) {
            Err(_) if name.trim().eq_ignore_ascii_case("rancher") && estate.rancher.is_some() => Ok(None),
            place => place.map(|place| Some(estate.clusters[place].name.clone())),
        };
        names.iter().map(owner).collect::<Result<_, _>>().map(Self)
    }

    fn has(&self, cluster: Option<&str>) -> bool {
        self.0.iter().any(|owner| owner.as_deref() == cluster)
    }
}

fn shows(part: Option<&Part>, step: &Step) -> bool {
    let has = |step: &Step| part.is_none_or(|part| part.has(step.cluster.as_deref()));
    if step.covers.is_empty() { has(step) } else { step.covers.iter().any(has) }
}

/// The whole runbook, or one part of it.
pub fn whole(catalog: &Catalog, plan: &Plan, part: Option<&Part>) -> Result<String, InputError> {
    let (all, remarks) = (Instructions::of(catalog, plan, &|step| shows(part, step))?, Remarks::of(&plan.findings));
    let work = all.work.iter().collect_vec();
    let links = Links::of(&all, [&work[..]], false);
    let mut document = Document::new(&all, &remarks, &links, &work);
    let front = front(&all, &remarks, &links, part, &mut document.sources);
    document.write("runbook.md", front)
}

/// The same as files, each with its name: the approver's page, and one for each window.
pub fn folder(catalog: &Catalog, plan: &Plan, part: Option<&Part>) -> Result<Vec<(String, String)>, InputError> {
    let (all, remarks) = (Instructions::of(catalog, plan, &|step| shows(part, step))?, Remarks::of(&plan.findings));
    let windows = all.by_window();
    let links = Links::of(&all, windows.iter().map(|(_, work)| &work[..]), true);
    let mut first = Document::new(&all, &remarks, &links, &[]);
    let front = front(&all, &remarks, &links, part, &mut first.sources);
    let mut files = vec![("README.md".into(), first.write("approver.md", context! { mark => FOLDER_MARK, ..front })?)];
    for (place, (number, work)) in windows.iter().enumerate() {
        let next = windows.get(place + 1).and_then(|(number, _)| links.file(*number));
        let own = context! { window => Serde(timetable::row(plan, &links, *number, work)), next, mark => FOLDER_MARK };
        let text = Document::new(&all, &remarks, &links, work).write("window.md", own)?;
        files.extend(links.file(*number).map(|name| (name, text)));
    }
    Ok(files)
}

/// Some steps, with the procedures and the setup that they refer to.
pub fn excerpt(catalog: &Catalog, plan: &Plan, ids: &[usize]) -> Result<String, InputError> {
    let ids: foldhash::HashSet<&usize> = ids.iter().collect();
    let (all, remarks) =
        (Instructions::of(catalog, plan, &|step| ids.contains(&step.id))?, Remarks::of(&plan.findings));
    let work = all.work.iter().collect_vec();
    Document::new(&all, &remarks, &Links::of(&all, [&work[..]], false), &work).write("excerpt.md", context! {})
}

fn front(
    all: &Instructions,
    remarks: &Remarks,
    links: &Links,
    part: Option<&Part>,
    sources: &mut Sources,
) -> minijinja::Value {
    context! { summary => Serde(summary::of(all, remarks, links, part, sources)), schedule => Serde(timetable::of(all, links)) }
}

/// A finding, in Markdown.
#[derive(Serialize)]
struct Item {
    label: Option<String>,
    about: String,
    text: String,
    source: String,
    nodes: String,
    remedies: Vec<String>,
    /// The fix of a manifest, indented to stand inside the item.
    listing: Option<String>,
}

impl Item {
    fn of(Remark { finding, clusters }: &Remark, sources: &mut Sources) -> Self {
        const MAX_CLUSTERS: usize = 6;
        let escape_text = if finding.is(Rule::StaleCatalog) { escape_around_code } else { escape };
        Self {
            label: label(finding),
            about: names(clusters, MAX_CLUSTERS),
            text: escape_text(&finding.text),
            source: sources.link(finding.source.as_deref(), finding.confidence),
            nodes: names(&finding.nodes, usize::MAX),
            listing: finding.site.as_deref().and_then(super::scan::listing).map(|it| textwrap::indent(&it, "  ")),
            remedies: finding.remedies.iter().map(|remedy| escape(&remedy.text)).collect(),
        }
    }
}
