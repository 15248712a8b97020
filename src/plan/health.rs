//! Decides which checks of health suit a step. `preflight` runs them, and the runbook prints them.

use serde_json::Value;

use super::{EstateState, PlannedCluster, Step};
use crate::action::Action;
use crate::catalog::{HealthCheck, Moment, Probe, ReadOn};
use crate::conditions::Truth;
use crate::estate::Side;

/// What decides the checks of a step.
#[derive(Clone, Copy)]
pub struct StepKind<'s, 'a> {
    pub action: Action,
    pub side: Side,
    pub cluster: Option<&'s PlannedCluster<'a>>,
    pub addon: Option<&'s str>,
}

impl<'s, 'a> StepKind<'s, 'a> {
    pub fn of(before: &'s EstateState<'a>, step: &'s Step) -> Self {
        let action = if step.cause().is_some() { Action::Prepare } else { step.action };
        Self { action, side: step.side(), cluster: before.subject(&step.operation), addon: step.addon.as_deref() }
    }

    pub fn checks(self, estate: &EstateState<'a>, moment: Moment) -> Vec<&'a HealthCheck> {
        let state = self.cluster.map(|cluster| &cluster.state);
        let suits = |check: &&HealthCheck| {
            let is_of_distribution =
                check.distributions.is_empty() || state.is_none_or(|it| check.distributions.contains(&it.distribution));
            check.guards.contains(&self.action)
                && check.moment.is_none_or(|own| own == moment)
                && is_of_distribution
                && check.addon.as_deref().zip(self.addon).is_none_or(|(own, upgraded)| own == upgraded)
                && (check.place == ReadOn::Cluster
                    || estate.is_running(self.side) && state.is_none_or(|it| it.has_rancher()))
                && estate.ranchers.of(self.side).facts(state).decide(&check.only) != Truth::No
        };
        estate.catalog().tables.checks.iter().filter(suits).collect()
    }
}

impl Step {
    /// The filter of a probe for removed APIs, if it is one and the step removes any.
    pub(crate) fn removal_filter(&self, probe: &Probe) -> Option<String> {
        let minor = self.target_version().filter(|_| probe.is_for_removals() && !self.removes.is_empty())?.minor();
        let apis = Value::from_iter(self.removes.iter().map(|it| format!("{} {}", it.api_version, it.kind)));
        Some(probe.filter.replace("{apis}", &apis.to_string()).replace("{removed_in}", &format!("\"{minor}\"")))
    }
}
