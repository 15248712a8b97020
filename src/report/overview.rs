//! The outline with which a plan opens: where it ends, what it takes, and what happens under each line of Rancher.

use chrono::NaiveDate;
use foldhash::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::outline::{self, Subject};
use crate::action::Action;
use crate::estate::Side;
use crate::plan::{Endpoint, Plan, Step};
use crate::sorting::SortIterator;
use crate::text::{count, grouped, list};
use crate::version::Version;

/// The work under one line of Rancher.
#[derive(Serialize)]
pub struct Phase {
    pub heading: String,
    pub work: String,
    pub windows: usize,
    pub until: NaiveDate,
}

/// A few clusters by their names, which `spell` makes safe, and more by their number.
fn who(clusters: &[&str], spell: &dyn Fn(&str) -> String) -> String {
    if clusters.len() > 2 { count(clusters.len(), "cluster") } else { list(clusters.iter().map(|it| spell(it)), "and") }
}

/// `Rancher 2.15.3; RKE2 v1.36.6+rke2r1 in 12 clusters`.
pub fn ends(plan: &Plan) -> String {
    let all = outline::changes(plan).into_iter().filter_map(|it| match (it.subject, it.to.unwrap_or(it.from)) {
        (Subject::Rancher(Side::New), end) => Some((format!("a new Rancher {end}"), None)),
        (Subject::Rancher(_), end) => Some((format!("Rancher {end}"), None)),
        (Subject::Cluster(name), end) => Some((end, Some(name))),
        _ => None,
    });
    let end = |(end, clusters): (String, Vec<Option<&str>>)| match &clusters.into_iter().flatten().collect_vec()[..] {
        [] => end,
        clusters => format!("{end} in {}", who(clusters, &str::to_owned)),
    };
    grouped(all).into_iter().map(end).join("; ")
}

/// The version that each cluster which moves ends at.
pub fn targets(plan: &Plan) -> HashMap<&str, &Version> {
    let moves = plan.steps.iter().filter(|step| matches!(step.action, Action::UpgradeCluster | Action::RetireCluster));
    moves.filter_map(|step| Some((step.cluster.as_deref()?, step.ends[1].version()?))).collect()
}

/// The last Rancher that some steps install or upgrade to.
pub fn last_rancher<'p>(steps: impl DoubleEndedIterator<Item = &'p Step>) -> Option<&'p Version> {
    steps.rev().find_map(|step| step.change().rancher())
}

/// `29 steps and 34 hours, in 21 windows until 2027-05-11 if the first is today`.
pub fn effort(plan: &Plan) -> String {
    let schedule = &plan.schedule;
    let when = match (schedule.windows.first().and_then(|it| it.date), schedule.end) {
        (Some(start), Some(end)) if start == end => format!(" on {start}"),
        (Some(start), Some(end)) => format!(" from {start} to {end}"),
        (_, Some(end)) => format!(" until {end}, if the first is on {}", plan.as_of),
        _ => String::new(),
    };
    let [steps, hours, windows] =
        [(plan.steps.len(), "step"), (schedule.hours as usize, "hour"), (schedule.windows.len(), "window")]
            .map(|(number, noun)| count(number, noun));
    format!("{steps} and {hours}, in {windows}{when}")
}

/// The overlap in full if there is one, and otherwise each in a few words.
pub fn overlaps(plan: &Plan) -> Option<String> {
    let names = |it: &[&str]| who(it, &str::to_owned);
    match &grouped(plan.overlaps.iter().map(|it| (outline::overlap_in_words(it), &*it.cluster)))[..] {
        [] => None,
        [(words, clusters)] => {
            Some(format!("{}{} {words}", if clusters.len() > 1 { "each of " } else { "" }, names(clusters)))
        }
        _ => {
            let by_minor = grouped(plan.overlaps.iter().map(|it| (it.minor, &*it.cluster))).into_iter().ordered();
            Some(format!(
                "RKE1 is left at {}.",
                by_minor.map(|(minor, all)| format!("{minor} by {}", names(&all))).join("; ")
            ))
        }
    }
}

/// Steps under two Ranchers alternate, so a line may have several runs of them.
pub fn phases(plan: &Plan, spell: &dyn Fn(&str) -> String) -> Vec<Phase> {
    let mut by_heading = IndexMap::<String, Vec<&Step>>::new();
    for run in plan.steps.chunk_by(outline::is_under_one_line) {
        by_heading.entry(outline::heading(&run[0])).or_default().extend(run);
    }
    let phase = |(heading, steps): (String, Vec<&Step>)| Phase {
        heading,
        work: work(&steps, spell),
        windows: steps.iter().map(|step| step.window).unique().count(),
        until: plan.schedule.last_day(&steps).unwrap_or(plan.as_of),
    };
    by_heading.into_iter().map(phase).collect()
}

/// What some steps do, in a line.
pub fn work(steps: &[&Step], spell: &dyn Fn(&str) -> String) -> String {
    let of = |action| steps.iter().filter(move |step| step.action == action);
    let mut reached = IndexMap::<&str, [&Endpoint; 2], foldhash::fast::RandomState>::default();
    for step in of(Action::UpgradeCluster) {
        reached.entry(step.subject()).or_insert(step.ends.each_ref())[1] = &step.ends[1];
    }
    let ends =
        reached.iter().map(|(&cluster, [from, to])| ((to.line().to_string(), from.line() == to.line()), cluster));
    let upgrades = grouped(ends).into_iter().ordered();
    let upgrades = upgrades.map(|((minor, is_patch), clusters)| {
        format!("{} to {}{minor}", who(&clusters, spell), if is_patch { "a later " } else { "" })
    });
    let others = [
        (Action::RetireCluster, "{} to RKE2"),
        (Action::DetachCluster, "{} out of the old Rancher"),
        (Action::RegisterCluster, "{} to this Rancher"),
        (Action::UpgradeNodes, "the nodes of {}"),
        (Action::UpgradeNodeOs, "the systems of {}"),
        (Action::ReplaceWindowsNodes, "Windows in {}"),
        (Action::UpgradeAddon, "add-ons in {}"),
    ];
    let others = others.into_iter().filter_map(|(action, words)| {
        let clusters = of(action).map(|step| step.subject()).unique().collect_vec();
        clusters.first().map(|_| words.replace("{}", &who(&clusters, spell)))
    });
    let rancher = last_rancher(steps.iter().copied()).map(|to| format!("Rancher to {to}"));
    let retired = of(Action::RetireRancher).map(|_| "retire it".to_owned());
    let all = upgrades.chain(others).chain(rancher).chain(retired).join("; ");
    match &steps[0].cluster {
        _ if !all.is_empty() => all,
        Some(cluster) => format!("{}: {}", spell(cluster), steps[0].text),
        None => steps[0].text.clone(),
    }
}
