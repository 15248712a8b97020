//! Checks an upgrade order that someone else wrote, with the same verifier that checks the planner's plans.

pub(crate) mod diff;
mod json;
mod lines;
mod resolve;

use std::sync::Arc;

use chrono::NaiveDate;
use foldhash::HashSet;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::estate::{Estate, Side};
use crate::finding::{Finding, Rule, Severity, put_first};
use crate::io::InputError;
use crate::io::json::FORMAT;
use crate::plan::{Change, Operation, ResolvedGoal, Start, StepKey, TaskCause, Verifier};
use crate::sorting::SortSlice;
use crate::version::{Version, WindowsRelease};

/// Enough for a long plan of the largest estate allowed.
pub(crate) const MAX_PLAN_MIB: u64 = 2_048;

/// Steps to judge: a plan's JSON, or one step on each line.
#[derive(Debug, Clone)]
pub struct Order {
    steps: Vec<ParsedStep>,
    /// The starting estate and goal of a plan's JSON.
    start: Option<Estate>,
    /// The line that was taken for a title.
    title: Option<usize>,
}

/// A step as it was written.
#[derive(Debug, Clone)]
struct ParsedStep {
    line: Option<usize>,
    text: String,
    cluster: Option<String>,
    side: Option<Side>,
    change: ParsedChange,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum ParsedChange {
    /// Its version may be a minor version, which means the newest usable release.
    One(Change),
    /// Replaces the Windows nodes of every other release.
    AllWindows(WindowsRelease),
    /// All remaining steps of a migration.
    Migrate(Option<Version>),
}

impl ParsedStep {
    /// `None` for a line that stands for several steps.
    fn operation(&self) -> Option<Operation> {
        let ParsedChange::One(change) = self.change.clone() else { return None };
        Some(Operation { cluster: self.cluster.as_deref().map(Arc::from), side: self.side.unwrap_or_default(), change })
    }
}

impl Order {
    /// Reads a plan's JSON, or lines such as `rancher 2.8.5` and `shop 1.26`.
    pub fn parse(text: &str, catalog: &Catalog) -> Result<Self, InputError> {
        if Self::is_json(text) { json::parse(text, catalog) } else { lines::parse(text, catalog) }
    }

    pub(crate) fn is_json(text: &str) -> bool {
        text.trim_start().starts_with('{')
    }

    pub(crate) fn is_runbook(text: &str) -> bool {
        text.contains("set -euo pipefail")
    }

    /// The estate that a plan's JSON was made from.
    pub fn start(&self) -> Option<&Estate> {
        self.start.as_ref()
    }
}

/// What the rules make of an order. It serializes to the JSON that `ranchpath check` prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "check")]
#[non_exhaustive]
pub struct Check {
    format: u32,
    /// The day that it was judged on.
    pub as_of: NaiveDate,
    /// The day up to which the catalog knows the releases that it rests on.
    pub catalog_date: NaiveDate,
    /// Whether no finding is an error.
    pub holds: bool,
    /// As they were written.
    pub steps: Vec<CheckedStep>,
    /// The gravest first.
    pub findings: Vec<Finding>,
}

/// One step of an order.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CheckedStep {
    /// Its place in the order, from 1.
    pub id: usize,
    /// Its line, in a list of lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The cluster that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// Its own words.
    pub text: String,
    /// The release that it was taken to mean, if it names none exactly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_as: Option<Version>,
}

/// Replays `order` from `estate`, and names each rule that it breaks at the step that breaks it. A plan's JSON also has
/// to reach its goal.
pub fn check(catalog: &Catalog, estate: &Estate, order: &Order, as_of: NaiveDate) -> Result<Check, InputError> {
    let mut check = judge(catalog, estate, order, as_of)?;
    let agrees = |other: &Catalog| judge(other, estate, order, as_of).is_ok_and(|it| it.findings == check.findings);
    put_first(catalog.caveats(&estate.products(), as_of, |other| !agrees(other)), &mut check.findings);
    Ok(check)
}

fn judge(catalog: &Catalog, estate: &Estate, order: &Order, as_of: NaiveDate) -> Result<Check, InputError> {
    let estate = &order.start.as_ref().map_or(estate.clone(), |planned| with_routes_of(estate, planned));
    let names: HashSet<&String> = estate.clusters.iter().map(|cluster| &cluster.name).collect();
    let named = |step: &ParsedStep| match &step.cluster {
        Some(name) if !names.contains(name) => resolve::cluster_name(step, name, estate),
        _ => Ok(step.clone()),
    };
    let written: Vec<ParsedStep> = order.steps.iter().map(named).collect::<Result<_, _>>()?;
    let Start { estate: start, mut remarks, .. } = Start::of(catalog, estate, as_of);
    let taken = order.start.as_ref().map(|_| resolve::already_taken(&start, &written)).unwrap_or_default();
    let task_key = |step: &ParsedStep| step.operation()?.task_key();
    let marked: HashSet<StepKey> = estate.intent.done.iter().filter_map(|key| start.read_key(key)).collect();
    let done = marked.iter().cloned().chain(taken.iter().filter_map(|&index| task_key(&written[index]))).collect();
    let (mut verifier, mut steps) = (Verifier::of_order(start, &done), Vec::new());
    for (id, step) in (1..).zip(&written) {
        let (outcome, cause) = match taken.contains(&(id - 1)).then(|| task_key(step)) {
            Some(Some(key)) if !marked.contains(&key) => (Err(resolve::UNCONFIRMED), key.name.cause),
            Some(_) => (Err(resolve::ALREADY_DONE), None),
            None => (resolve::replay(&mut verifier, step, id), None),
        };
        let rule = cause.unwrap_or(TaskCause::Rule(Rule::NotPlanned));
        let skipped = outcome.as_ref().err().map(|&(severity, text)| Finding::new(severity, rule, text.into()));
        remarks.extend(skipped.map(|it| it.about(step.cluster.as_deref(), Some(id))));
        let ParsedStep { line, text, cluster, .. } = step.clone();
        steps.push(CheckedStep { id, line, cluster, text, read_as: outcome.ok().flatten() });
    }
    if let Some(line) = order.title {
        let text = format!("Line {line} is taken for a title, and not for a step.");
        remarks.push(Finding { line: Some(line), ..Finding::new(Severity::Note, Rule::NotPlanned, text) });
    }

    let goal = order.start.as_ref().and_then(|planned| planned.intent.goal.as_ref());
    let outcome = verifier.finish(goal.map(|goal| ResolvedGoal::new(goal, as_of)));
    let mut findings: Vec<Finding> = remarks.into_iter().chain(outcome.findings).chain(outcome.misses).collect();
    // One line can stand for several changes, which may yield the same finding.
    let mut seen = HashSet::default();
    findings.retain(|it| seen.insert((it.step, it.cluster.clone(), it.text.clone())));
    findings.iter_mut().for_each(|it| it.line = it.line.or(it.step.and_then(|id| steps[id - 1].line)));
    findings.order_by_key(|finding| finding.severity);
    let holds = findings.iter().all(|finding| finding.severity != Severity::Error);
    Ok(Check { format: FORMAT, as_of, catalog_date: catalog.known_through(&estate.products()), holds, steps, findings })
}

/// A plan may have been made with routes that the estate file does not name.
fn with_routes_of(estate: &Estate, planned: &Estate) -> Estate {
    let mut estate = estate.on_route(planned.intent.route);
    estate.intent.overlap = planned.intent.overlap;
    for (route, overlap, name) in planned.clusters.iter().map(|it| (it.route, it.overlap, &it.name)) {
        if (route.is_some() || overlap.is_some())
            && let Ok(index) = estate.cluster_named(name)
        {
            (estate.clusters[index].route, estate.clusters[index].overlap) = (route, overlap);
        }
    }
    estate
}
