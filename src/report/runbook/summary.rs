//! The page for whoever approves the change. Identical items are merged, so that it stays a page.

use std::sync::Arc;

use std::collections::BTreeMap;

use chrono::NaiveDate;
use itertools::Itertools;
use serde::Serialize;

use super::instructions::{Instructions, Work};
use super::links::Links;
use super::{Item, MAX_NAMES, Part, timeline};
use crate::estate::{Route, Side};
use crate::finding::{Applies, Finding, Risk, Rule, Severity};
use crate::lifecycle::Period;
use crate::plan::{Overlap, Step, TaskCause, Verdict};
use crate::report::markdown::{code, escape, in_cell, names};
use crate::report::outline::{self, Progression, Subject};
use crate::report::remarks::{Remark, Remarks};
use crate::report::{Sources, overview};
use crate::sorting::{SortIterator, SortSlice};
use crate::text::{grouped, list};

const MAX_PERIODS: usize = 8;

#[derive(Serialize)]
pub struct Summary {
    goal: String,
    verdict: Verdict,
    meaning: String,
    as_of: NaiveDate,
    catalog_date: NaiveDate,
    only: Option<String>,
    has_steps: bool,
    effort: String,
    phases: Vec<overview::Phase>,
    changes: Vec<Row>,
    periods: Vec<Item>,
    route: Route,
    route_in_words: &'static str,
    overlaps: Vec<String>,
    routes: Vec<[String; 6]>,
    errors: Vec<Item>,
    warnings: Vec<Item>,
    notes: Vec<Item>,
    /// Links to steps, by their action or the rule that asks for them, and by the rules that warn of them.
    topics: BTreeMap<String, String>,
    /// The risks that apply, and the serious faults of releases that may.
    risks: Vec<Point>,
    final_steps: Vec<Point>,
    methods: Vec<Assumed>,
    timeline: String,
}

#[derive(Serialize)]
struct Row {
    subject: String,
    from: String,
    to: Option<String>,
}

#[derive(Serialize)]
struct Point {
    title: String,
    steps: String,
}

#[derive(Serialize)]
struct Assumed {
    names: String,
    count: usize,
    method: String,
}

pub fn of(all: &Instructions, remarks: &Remarks, links: &Links, part: Option<&Part>, sources: &mut Sources) -> Summary {
    let (plan, shown) = (all.plan, all.work.iter().flat_map(Work::steps).ordered_by_key(|step| step.id).collect_vec());
    let points = |all: Vec<(String, Vec<usize>)>| {
        all.into_iter().map(|(title, ids)| Point { title: escape(&title), steps: links.steps(ids) }).collect()
    };
    let concerns = |cluster: Option<&str>| part.is_none_or(|part| part.has(cluster));
    let mut general = |severity| -> Vec<Item> {
        let of_severity = remarks.general().iter().filter(|remark| remark.finding.severity == severity);
        let own =
            of_severity.filter(|it| it.clusters.is_empty() || it.clusters.iter().any(|name| concerns(Some(name))));
        own.map(|remark| Item::of(remark, sources)).collect()
    };
    let (errors, warnings, notes) = (general(Severity::Error), general(Severity::Warning), general(Severity::Note));
    let overlaps = plan.overlaps.iter().filter(|overlap| concerns(Some(&overlap.cluster)));
    let overlaps = grouped(overlaps.map(|it @ Overlap { cluster, .. }| (outline::overlap_in_words(it), cluster)));
    let routes = plan.routes.iter().map(|it| {
        outline::route_cells(it).map(|cell| if it.route == plan.route { format!("**{cell}**") } else { cell })
    });
    let methods = all.assumed_methods.iter().map(|(method, cluster)| (method.to_string(), *cluster)).ordered();
    Summary {
        goal: escape(&plan.goal.to_string()),
        verdict: plan.verdict,
        meaning: outline::verdict_with_risks(plan),
        as_of: plan.as_of,
        catalog_date: plan.catalog_date,
        only: part.map(|Part(owners)| {
            list(owners.iter().map(|it| it.as_ref().map_or("Rancher".into(), |it| names([it], 1))), "and")
        }),
        has_steps: !shown.is_empty(),
        effort: overview::effort(plan),
        phases: overview::phases(plan, &|name| in_cell(&code(name))),
        changes: changes(outline::changes(plan), concerns),
        periods: periods(all, concerns, sources),
        route: plan.route,
        route_in_words: plan.route.in_words(),
        overlaps: overlaps
            .into_iter()
            .map(|(words, all)| format!("{}: {}", names(all, MAX_NAMES), escape(&format!("it {words}"))))
            .collect(),
        routes: routes.collect(),
        errors,
        warnings,
        notes,
        topics: topics(all, remarks, &shown).into_iter().map(|(topic, ids)| (topic, links.steps(ids))).collect(),
        risks: points(risks(&shown)),
        final_steps: points(final_steps(all, &shown)),
        methods: (grouped(methods).into_iter())
            .map(|(method, all)| Assumed { count: all.len(), names: names(all, MAX_NAMES), method })
            .collect(),
        timeline: timeline::of(all),
    }
}

fn changes(mut all: Vec<Progression>, concerns: impl Fn(Option<&str>) -> bool) -> Vec<Row> {
    all.order_by_key(|it| match it.subject {
        Subject::Rancher(_) | Subject::Cluster(_) => None,
        Subject::Systems(_) => Some(""),
        Subject::Addon(_, name) => Some(name),
    });
    let keyed = all.into_iter().filter_map(|Progression { subject, from, to }| {
        let (what, cluster) = match subject {
            Subject::Rancher(Side::New) => ("The new Rancher".into(), None),
            Subject::Rancher(_) => ("Rancher".into(), None),
            Subject::Cluster(name) => (String::new(), Some(name)),
            Subject::Systems(cluster) => ("The nodes of ".into(), Some(cluster)),
            Subject::Addon(cluster, name) => (format!("{name} in "), Some(cluster)),
        };
        (cluster.is_none() || concerns(cluster)).then_some(((what, from, to), cluster))
    });
    grouped(keyed)
        .into_iter()
        .map(|((what, from, to), clusters)| Row {
            subject: escape(&what) + &in_cell(&names(clusters.into_iter().flatten(), MAX_NAMES)),
            from: escape(&from),
            to: to.as_deref().map(escape),
        })
        .collect()
}

/// When support ends for what runs now, the earliest first.
fn periods(all: &Instructions, concerns: impl Fn(Option<&str>) -> bool, sources: &mut Sources) -> Vec<Item> {
    let (catalog, as_of) = (all.catalog, all.plan.as_of);
    let start = all.plan.initial_state(catalog);
    let rules = &start.ranchers.old;
    let clusters = start.clusters.iter().filter(|cluster| concerns(Some(cluster.name())));
    let of_clusters =
        clusters.flat_map(|cluster| rules.periods(&cluster.state).into_iter().map(|it| (it, Some(cluster.name()))));
    let all = rules.rancher_period().map(|period| (period, None)).into_iter().chain(of_clusters);
    let mut dated: Vec<(Period, _)> = all.filter(|(period, _)| period.lifetime.end().is_some()).collect();
    dated.order_by_key(|(period, _)| period.lifetime.end());
    // What is years away is no reason to act now.
    let near =
        dated.partition_point(|(it, _)| it.lifetime.end().is_some_and(|end| (end.day - as_of).num_days() <= 365));
    dated.truncate(near.max(1));
    let keyed = dated.iter().map(|(period, cluster)| {
        let cited = catalog.cite(Finding::new(Severity::Note, Rule::EndOfLife, String::new()), period.lifetime.basis());
        ((period.describe(as_of) + ".", cited.source, cited.confidence), *cluster)
    });
    let item = |((text, source, confidence), clusters): (_, Vec<Option<&str>>)| {
        let finding = Finding { source, confidence, ..Finding::new(Severity::Note, Rule::EndOfLife, text) };
        Item::of(&Remark { finding, clusters: clusters.into_iter().flatten().map(String::from).collect() }, sources)
    };
    grouped(keyed).into_iter().take(MAX_PERIODS).map(item).collect()
}

fn topics(all: &Instructions, remarks: &Remarks, shown: &[&Step]) -> Vec<(String, Vec<usize>)> {
    let of_step = |step: &Step| -> Vec<(String, usize)> {
        let warnings = remarks.on(&all.plan.findings, step.id).filter(|it| it.severity != Severity::Note);
        let warnings =
            warnings.map(|finding| if finding.site.is_some() { "manifests".into() } else { finding.rule.clone() });
        let own = match step.cause() {
            Some(TaskCause::Gate(_)) => None,
            cause => Some(cause.map_or(step.action.to_string(), |rule| rule.to_string())),
        };
        let marks = [
            (step.check || step.risks.iter().any(|risk| risk.applies == Applies::Unknown), "check"),
            (!step.breaks.is_empty(), "recovery"),
        ]
        .into_iter()
        .filter(|(is, _)| *is);
        warnings.chain(own).chain(marks.map(|(_, topic)| topic.into())).map(|topic| (topic, step.id)).collect()
    };
    grouped(shown.iter().copied().flat_map(of_step))
}

fn risks(shown: &[&Step]) -> Vec<(String, Vec<usize>)> {
    let all = shown.iter().flat_map(|step| step.risks.iter().map(|risk| (risk, step.id)));
    let main = all.filter(|(risk, _)| risk.applies == Applies::Yes || risk.stands_out());
    let sorted = main.ordered_by_key(|(risk, _)| (risk.applies, risk.harm));
    let like = grouped(sorted.map(|(risk, id)| ((risk.applies, risk.harm, &risk.text), (risk, id))));
    let point = |(_, all): (_, Vec<(&Arc<Risk>, usize)>)| {
        (
            format!("This {}: {}", outline::risk_label(all[0].0), all[0].0.text),
            all.iter().map(|it| it.1).dedup().collect(),
        )
    };
    like.into_iter().map(point).collect()
}

fn final_steps(all: &Instructions, shown: &[&Step]) -> Vec<(String, Vec<usize>)> {
    let steps =
        shown.iter().filter(|step| step.irreversible).map(|step| (outline::kind_of(all.catalog, step), step.id));
    let is_final = |risk: &Risk| !risk.has_step && all.catalog.gate(&risk.id).is_some_and(|gate| gate.irreversible);
    let actions = shown.iter().flat_map(|step| {
        let own = step.risks.iter().filter(|risk| is_final(risk));
        own.map(|risk| (format!("{}, if that applies", risk.title), step.id))
    });
    grouped(steps.chain(actions))
}
