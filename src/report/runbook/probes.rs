//! The probes that a runbook prints. They are the ones that `preflight` runs.

use foldhash::HashSet;
use indexmap::IndexMap;
use serde::Serialize;

use super::variables::{claim, quote, slug};
use crate::catalog::{HealthCheck, Moment, Probe, ReadOn};
use crate::plan::{EstateState, Step, StepKind};
use crate::version::Version;

/// Each part is one word of the shell.
#[derive(Serialize)]
pub struct ProbeFacts {
    /// What a step calls it by.
    pub name: String,
    function: &'static str,
    problem: String,
    filter: String,
    arguments: Vec<String>,
}

/// Every probe of a plan. One whose filter depends on the step is there once for each filter.
#[derive(Default)]
pub struct Probes<'a> {
    all: IndexMap<(&'a str, String), ProbeFacts, foldhash::fast::RandomState>,
    names: HashSet<String>,
}

/// The places of a step's probes.
#[derive(Default)]
pub struct Checks {
    pub of_risks: Vec<usize>,
    /// The checks of health, which are the same for every step of its kind.
    pub on_cluster: Vec<usize>,
    pub on_rancher: Vec<usize>,
    /// Whether it removes APIs from a cluster that has no Apps, so that no probe can show its Helm releases.
    pub lacks_apps: bool,
}

impl<'a> Probes<'a> {
    pub fn get(&self, place: usize) -> &ProbeFacts {
        &self.all[place]
    }

    pub fn add(&mut self, id: &'a str, probe: &Probe, filter: String, step: &Step) -> usize {
        let entry = self.all.entry((id, filter));
        let place = entry.index();
        entry.or_insert_with_key(|(_, filter)| {
            let (function, arguments) = match &probe.path {
                Some(path) => ("probe_path", vec![path.clone(), probe.lines.clone()]),
                None => ("probe", [vec![probe.resource.clone()], probe.scope()].concat()),
            };
            let minor = step.target_version().map(Version::minor).filter(|_| *filter != probe.filter);
            let name = slug(id) + &minor.map(|it| format!("-{it}")).unwrap_or_default();
            ProbeFacts {
                name: claim(&mut self.names, &name, '-'),
                function,
                problem: quote(&format!("{id}: {}", probe.problem)),
                filter: quote(filter),
                arguments: arguments.iter().map(|it| quote(it)).collect(),
            }
        });
        place
    }

    /// The checks of health before a step. Its blocks check its versions themselves.
    pub fn of_health(&mut self, before: &EstateState<'a>, step: &Step) -> Checks {
        let (kind, mut checks) = (StepKind::of(before, step), Checks::default());
        let has_apps = kind.cluster.is_none_or(|it| it.state.has_rancher());
        for HealthCheck { id, probe, place, .. } in kind.checks(before, Moment::Before) {
            let Some(probe) = probe.as_ref().filter(|it| !it.needs("version") && !it.needs("oldest")) else { continue };
            let removal = step.removal_filter(probe);
            if !has_apps && probe.resource == Probe::APPS {
                checks.lacks_apps |= removal.is_some();
            } else if probe.is_for_removals() {
                checks.of_risks.extend(removal.map(|filter| self.add(id, probe, filter, step)));
            } else {
                let is_own = *place == ReadOn::Cluster && kind.cluster.is_some();
                let list = if is_own { &mut checks.on_cluster } else { &mut checks.on_rancher };
                list.push(self.add(id, probe, probe.filter.clone(), step));
            }
        }
        checks
    }
}
