//! The checks of health that a runbook prints. They are the ones that `preflight` runs.

use indexmap::IndexMap;
use serde::Serialize;

use super::gate::ProbeFacts;
use crate::catalog::{HealthCheck, Moment, Probe, ReadOn};
use crate::plan::{EstateState, Step, StepKind};

/// The checks that are the same for every step, which stand once, after the steps.
#[derive(Default, Serialize)]
pub struct SharedChecks<'a> {
    on_cluster: IndexMap<&'a str, ProbeFacts>,
    on_rancher: IndexMap<&'a str, ProbeFacts>,
}

#[derive(Serialize)]
pub struct HealthFacts {
    has_shared: bool,
    /// The probes for the APIs that the step removes.
    removals: Vec<ProbeFacts>,
    /// Whether the cluster has no Apps, so that no probe can show its Helm releases.
    lacks_apps: bool,
}

impl<'a> SharedChecks<'a> {
    /// Notes the checks of a step, and returns what is its own. Its blocks check its versions themselves.
    pub fn add(&mut self, before: &EstateState<'a>, step: &Step) -> HealthFacts {
        let kind = StepKind::of(before, step);
        let has_apps = kind.cluster.is_none_or(|it| it.state.has_rancher());
        let mut facts = HealthFacts { has_shared: false, removals: Vec::new(), lacks_apps: false };
        for HealthCheck { id, probe, place, .. } in kind.checks(before, Moment::Before) {
            let Some(probe) = probe.as_ref().filter(|it| !it.needs("version") && !it.needs("oldest")) else { continue };
            let removal = step.removal_filter(probe);
            if !has_apps && probe.resource == Probe::APPS {
                facts.lacks_apps |= removal.is_some();
            } else if probe.is_for_removals() {
                facts.removals.extend(removal.map(|filter| ProbeFacts::of(id, probe, &filter)));
            } else {
                let is_own = *place == ReadOn::Cluster && kind.cluster.is_some();
                let list = if is_own { &mut self.on_cluster } else { &mut self.on_rancher };
                list.entry(id).or_insert_with(|| ProbeFacts::of(id, probe, &probe.filter));
                facts.has_shared = true;
            }
        }
        facts
    }

    /// The cluster that Rancher runs on gets both lists, so neither repeats the other.
    pub fn finish(mut self) -> Self {
        self.on_rancher.retain(|id, _| !self.on_cluster.contains_key(id));
        self
    }
}
