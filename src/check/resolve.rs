//! Turns parsed steps into the exact operations that the verifier replays.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::lines::{is_padding, words};
use super::{ParsedChange, ParsedStep};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Estate, Side, Targets};
use crate::finding::Severity;
use crate::io::InputError;
use crate::plan::{Change, EstateState, Operation, TaskCause, Verifier};
use crate::rules::components::{self, Component, Kind};
use crate::rules::{ClusterChange, ClusterState, RancherRules, Role, Weight};
use crate::text::quoted;
use crate::version::{Distribution, Version};

/// Why a step is not replayed.
pub type Skipped = (Severity, &'static str);

pub const ALREADY_DONE: Skipped = (Severity::Note, "This is done already.");
pub const UNCONFIRMED: Skipped = (
    Severity::Warning,
    "This is unconfirmed. The estate shows that the previous upgrade is done, but not that this step is.",
);
const NOT_PLANNED: Skipped = (Severity::Warning, "This step cannot be judged, since its cluster is not planned.");

/// The step, with its cluster's name as the estate spells it.
pub fn cluster_name(step: &ParsedStep, name: &str, estate: &Estate) -> Result<ParsedStep, InputError> {
    let plain = |name: &str| words(&name.to_lowercase()).join(" ");
    let find = |name: &str| {
        estate.cluster_named(name).or_else(|error| {
            let alike = estate.clusters.iter().positions(|cluster| plain(&cluster.name) == plain(name));
            alike.exactly_one().map_err(|_| InputError { line: step.line, ..error })
        })
    };
    // A word that looks like padding may be part of a name, so it is dropped only while no name fits.
    let (mut outcome, mut rest) = (find(name), words(name));
    while outcome.is_err() && rest.len() > 1 && rest.pop_if(|word| is_padding(word)).is_some() {
        outcome = find(&rest.join(" "));
    }
    Ok(ParsedStep { cluster: Some(estate.clusters[outcome?].name.clone()), ..step.clone() })
}

/// The indices of the steps taken since the plan was made, and of the `after` gates that follow those steps.
pub fn already_taken(start: &EstateState, steps: &[ParsedStep]) -> HashSet<usize> {
    let mut was_last_taken = HashMap::new();
    let is_taken = |step: &ParsedStep| match step.operation() {
        Some(Operation { change: Change::Task(name), cluster, .. }) => {
            let follows =
                matches!(&name.cause, Some(TaskCause::Gate(id)) if start.catalog().gate(id).is_some_and(|it| it.after));
            follows && was_last_taken.get(&cluster) == Some(&true)
        }
        Some(operation) => {
            *was_last_taken.entry(operation.cluster.clone()).insert_entry(start.is_past(&operation)).get()
        }
        None => false,
    };
    steps.iter().positions(is_taken).collect()
}

/// Replays a step. If the step names no exact release, returns the release that was assumed.
pub fn replay(verifier: &mut Verifier, written: &ParsedStep, id: usize) -> Result<Option<Version>, Skipped> {
    let (estate, name) = (&verifier.estate, written.cluster.as_deref());
    let state = name.map(|name| estate.cluster(name).map(|it| it.state.clone()).ok_or(NOT_PLANNED)).transpose()?;
    let side = written.side.unwrap_or_else(|| match (&written.change, &state) {
        (ParsedChange::Migrate(_), Some(state)) if state.successor.is_some() => state.successor_side(),
        (ParsedChange::Migrate(_), Some(state))
            if estate.ranchers.new.rancher.is_some() && state.role != Role::Local =>
        {
            Side::New
        }
        (_, state) => state.as_ref().map(|state| state.side).unwrap_or_default(),
    });
    let rules = estate.ranchers.of(side);
    let mut read_as = None;
    let mut exact = |vague: Option<&Version>, exact: Version| {
        read_as = Some(exact.clone()).filter(|_| vague != Some(&exact));
        exact
    };
    let changes = match (&written.change, &state) {
        (ParsedChange::One(Change::UpgradeRancher(version)), _) => {
            let (target, is_install) =
                (exact(Some(version), rancher(rules, version)?), side == Side::New && rules.rancher.is_none());
            vec![if is_install { Change::InstallRancher(target) } else { Change::UpgradeRancher(target) }]
        }
        (ParsedChange::One(Change::Cluster(ClusterChange::Upgrade(version))), Some(state)) => {
            let target = upgrade(&rules.over(state, None), state, version)?;
            vec![Change::Cluster(ClusterChange::Upgrade(exact(Some(version), target)))]
        }
        (ParsedChange::One(change), _) => vec![change.clone()],
        (ParsedChange::Migrate(version), Some(state)) => {
            let changes = migration(rules, state, version.as_ref());
            // The step does not say which component versions a cluster at a later minor version gets.
            if let Some(ClusterChange::Provision { version: new, .. }) = changes.first()
                && exact(version.as_ref(), new.clone()).minor() != state.minor()
            {
                let named = verifier.estate.clusters.iter_mut().filter(|it| Some(it.name()) == name);
                named.for_each(|it| it.components.retain(|it| it.kind() == Kind::System));
            }
            changes.into_iter().map(Change::Cluster).collect()
        }
        (ParsedChange::AllWindows(to), Some(state)) => {
            let old = state.windows.iter().filter(|&release| release != to);
            old.map(|from| Change::Cluster(ClusterChange::ReplaceWindows { from: from.clone(), to: to.clone() }))
                .collect()
        }
        (_, None) => Vec::new(),
    };
    changes.first().ok_or(ALREADY_DONE)?;
    for change in changes {
        verifier.replay(&Operation { cluster: name.map(Arc::from), side, change }, id);
    }
    Ok(read_as)
}

/// A minor version means its newest available patch.
fn rancher(rules: &RancherRules, version: &Version) -> Result<Version, Skipped> {
    let line = version.minor();
    let newest = rules.recommended_ranchers(line).next_back().or(rules.obtainable_ranchers(line).next_back());
    let target = newest.filter(|_| version.patch().is_none()).map_or(version, |release| &release.version);
    let is_there =
        rules.stated_rancher.as_ref().is_some_and(|now| now == target || version.could_be(now) && now > target);
    if is_there { Err(ALREADY_DONE) } else { Ok(target.clone()) }
}

/// The candidate with the fewest objections from the rules. The last one wins a tie.
fn best_change(rules: &RancherRules, state: &ClusterState, candidates: Vec<ClusterChange>) -> Option<ClusterChange> {
    candidates.into_iter().rev().min_by_key(|step| {
        let objections = rules.objections(|out| rules.judge_change(state, step, out));
        [Weight::Broken, Weight::Advice, Weight::Unverified]
            .map(|weight| objections.iter().filter(|it| it.weight == weight).count())
    })
}

/// An inexact version means the newest usable release that matches it.
fn upgrade(rules: &RancherRules, state: &ClusterState, version: &Version) -> Result<Version, Skipped> {
    let releases = rules.catalog.releases_matching(state.distribution, version).map(|release| &release.version);
    let harvesters =
        rules.harvesters().map(|release| &release.version).filter(|it| state.is_harvester() && version.could_be(it));
    let oldest_first = releases.chain(harvesters).cloned().map(ClusterChange::Upgrade).collect();
    let best = best_change(rules, state, oldest_first);
    let is_usable = |step: &ClusterChange| rules.weigh(|out| rules.judge_change(state, step, out)) < Weight::Broken;
    match best {
        _ if version.could_be(&state.version) && !best.as_ref().is_some_and(is_usable) => Err(ALREADY_DONE),
        Some(ClusterChange::Upgrade(target)) => Ok(target),
        _ => Ok(version.clone()),
    }
}

fn migration(rules: &RancherRules, state: &ClusterState, version: Option<&Version>) -> Vec<ClusterChange> {
    let state = &ClusterState { route: state.route.with_new_rancher(rules.side != state.side), ..state.clone() };
    let provision = || {
        let is_meant = |step: &ClusterChange| matches!(step, ClusterChange::Provision { version: new, .. } if version.is_none_or(|it| it.could_be(new)));
        let named = version.cloned().unwrap_or(state.minor().into());
        let at = |version: &Version| ClusterChange::Provision {
            version: version.clone(),
            windows: rules.successor_windows(state, None),
        };
        let others = rules.catalog.releases_matching(Distribution::Rke2, &named).map(|it| at(&it.version)).collect();
        let own = rules.provision(state, Targets::NONE).filter(is_meant);
        own.or_else(|| best_change(rules, state, others)).unwrap_or_else(|| at(&named))
    };
    let (mut changes, mut state) = (Vec::new(), state.clone());
    let mut next = Some(state.next_migration_change().unwrap_or_else(provision));
    while let Some(step) = next {
        state = state.after(&step);
        changes.push(step);
        next = state.next_migration_change();
    }
    changes
}

/// A step to a version of an add-on or a chart.
pub fn addon(catalog: &Catalog, name: String, version: &str) -> Result<Change, InputError> {
    match components::named(catalog, &name, version).filter(|it| it.kind() == Kind::Chart) {
        Some(chart) => Ok(chart.into()),
        None => Ok(Change::Component { action: Action::UpgradeAddon, name, to: version.parse()? }),
    }
}

/// A step to a line of an operating system.
pub fn system(catalog: &Catalog, text: &str) -> Result<Change, InputError> {
    let error = || {
        InputError::new(format!("the catalog has no system {}", quoted(text))).help("see `ranchpath matrix systems`")
    };
    Ok(Change::from(catalog.read_system(text).and_then(|it| it.line).ok_or_else(error)? as &dyn Component))
}
