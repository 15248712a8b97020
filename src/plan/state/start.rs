//! An estate before its first step: which clusters are planned, and what is assumed of them.

use chrono::NaiveDate;

use super::{EstateState, PlannedCluster};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Cluster, Estate, Install, Side};
use crate::finding::{Finding, Rule, Severity};
use crate::plan::NotPlanned;
use crate::plan::{Owner, StepKey, StepName, TaskCause};
use crate::rules::{ClusterState, LeftOut, Objections, RancherPair, Weight, components};
use crate::sorting::{SortIterator, SortSlice};
use crate::text::{quoted, some_of, suggest};

pub struct Start<'a> {
    pub estate: EstateState<'a>,
    pub not_planned: Vec<NotPlanned>,
    pub remarks: Vec<Finding>,
}

impl<'a> Start<'a> {
    pub fn of(catalog: &'a Catalog, estate: &'a Estate, as_of: NaiveDate) -> Self {
        let ranchers = RancherPair::new(catalog, estate, as_of);
        let (mut clusters, mut not_planned, mut remarks, mut left_out) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for cluster in &estate.clusters {
            let rules = ranchers.of(cluster.rancher);
            let mut state = ClusterState::of(cluster, rules);
            state.iter_mut().for_each(|state| rule_out_limits(catalog, estate, cluster, state));
            let mut components = Vec::new();
            let assumptions = rules.objections(|out| {
                assumptions(estate, cluster, state.as_ref(), out);
                components.extend(state.iter().flat_map(|_| components::installed(rules, cluster, out)));
            });
            remarks.extend(assumptions.into_iter().map(|it| it.finding.about(Some(&cluster.name), None)));
            match state {
                Ok(state) => clusters.push(PlannedCluster { spec: cluster, state, components }),
                Err(LeftOut::Because(cause)) => {
                    not_planned.push(NotPlanned { cluster: cluster.name.clone(), cause: cause.into() });
                    left_out.push(cluster);
                }
                Err(LeftOut::Embedded) => {}
            }
        }
        clusters.order_by_key(|cluster| cluster.spec.stage());
        let old = &ranchers.old;
        let has_local = estate.clusters.iter().any(|cluster| cluster.local && cluster.rancher == Side::Old);
        if old.rancher.is_some() && old.install == Install::Helm && !old.is_first_generation() && !has_local {
            let text = "No cluster is marked as the local one, which Rancher runs on. So it gets no steps, and each Rancher \
                        step states the range that it has to be in.";
            remarks.push(Finding::new(Severity::Note, Rule::NotPlanned, text.into()));
        }
        if !estate.can_take(estate.intent.route) {
            let text =
                format!("The route {} has no effect, because no cluster can leave RKE1 by it.", estate.intent.route);
            remarks.push(Finding::new(Severity::Note, Rule::Route, text));
        }
        remarks.extend(unknown_risks(catalog, estate));
        let state = EstateState::new(ranchers, clusters, left_out);
        remarks.extend(unknown_keys(&state, estate));
        Self { estate: state, not_planned, remarks }
    }
}

/// A limit on systems is met if the cluster runs in spite of it, or if the gate of the same name is done.
fn rule_out_limits(catalog: &Catalog, estate: &Estate, cluster: &Cluster, state: &mut ClusterState) {
    if cluster.system_names().next().is_none() {
        return;
    }
    let is_done = |id: &&str| {
        let name = StepName::task(TaskCause::Gate((*id).into()));
        estate.intent.done.contains(&StepKey { owner: Owner::Cluster(cluster.name.as_str().into()), name }.to_string())
    };
    let done = catalog.tables.system_limits.iter().map(|limit| &*limit.id).filter(is_done);
    for id in components::systems::limits_disproved(catalog, cluster, state).into_iter().chain(done) {
        state.facts.rule_out(id);
    }
}

fn unknown_keys(state: &EstateState, estate: &Estate) -> Option<Finding> {
    let catalog = state.catalog();
    let means_something = |name: &StepName| match &name.component {
        _ if name.cause.is_some() => true,
        Some(word) => {
            name.action == Action::UpgradeNodeOs || catalog.addon(word).is_some() || catalog.chart(word).is_some()
        }
        None => name.action != Action::Prepare,
    };
    let is_unknown = |text: &&String| state.read_key(text).is_none_or(|key| !means_something(&key.name));
    let unknown = Vec::from_iter(estate.intent.done.iter().filter(is_unknown).map(|text| quoted(text)));
    let text = format!("No step of this estate can have the key {}, which it lists as done.", some_of(&unknown, 5));
    unknown.first().map(|_| Finding::new(Severity::Warning, Rule::UnknownKey, text))
}

/// An id that is mistyped, or that is Rancher's and stands under a cluster, would settle nothing, in silence.
fn unknown_risks(catalog: &Catalog, estate: &Estate) -> Vec<Finding> {
    let of_ranchers = estate.rancher.iter().chain(&estate.new_rancher).flat_map(|it| it.risks.keys());
    let of_clusters = estate.clusters.iter().flat_map(|it| it.risks.keys()).ordered_set();
    let problem = |id: &String| match catalog.gate(id) {
        None if catalog.tables.system_limits.iter().any(|limit| limit.id == *id) => None,
        None => {
            let help = suggest(id, &Vec::from_iter(catalog.gates().map(|gate| &*gate.id)));
            Some(format!("No risk or gate has the id {}; {help}", quoted(id)))
        }
        Some(gate) => (of_clusters.contains(&id)
            && gate.guards.iter().all(|it| matches!(it, Action::UpgradeRancher | Action::InstallRancher)))
        .then(|| {
            format!("{} is about Rancher, so a cluster's answer does not count. Put it under [rancher].", quoted(id))
        }),
    };
    let ids = of_ranchers.chain(of_clusters.iter().copied()).ordered_set();
    ids.into_iter().filter_map(problem).map(|text| Finding::new(Severity::Warning, Rule::UnknownRisk, text)).collect()
}

fn assumptions(estate: &Estate, cluster: &Cluster, state: Result<&ClusterState, &LeftOut>, out: &mut Objections) {
    let state = match state {
        Ok(state) => state,
        Err(LeftOut::Because(cause)) => {
            return out.raise(Weight::Unverified, Rule::NotPlanned, None, || {
                format!(
                    "This cluster is not planned, because {cause}. The steps may take Rancher past what it supports."
                )
            });
        }
        Err(LeftOut::Embedded) => {
            return out.raise(Weight::Note, Rule::NotPlanned, None, || {
                "The cluster inside Rancher's Docker image moves with the image, and gets no step.".into()
            });
        }
    };
    if state.is_harvester() {
        return;
    }
    if state.is_presumed_imported {
        out.raise(Weight::Warning, Rule::ImportedOnly, None, || {
            format!(
                "This Rancher cannot provision {} {}, so the cluster is planned as imported. Mark it so, or a later \
                 Rancher will be taken to have provisioned it.",
                state.distribution, state.version
            )
        });
    }
    if cluster.windows.is_none() && !state.has_windows() {
        out.raise(Weight::Warning, Rule::WindowsSupport, None, || {
            "It is unknown whether the cluster has Windows nodes. It is planned as if it had none.".into()
        });
    }
    if let Some(overlap) =
        cluster.overlap.or(estate.intent.overlap).filter(|_| state.is_rke1() && state.overlap.is_none())
    {
        let cause = if state.route.is_newer() { "its route uses none" } else { "it is past that minor" };
        out.raise(Weight::Warning, Rule::Route, None, || {
            format!("The overlap {overlap} does not apply, because {cause}.")
        });
    }
    let route = cluster.route.unwrap_or_else(|| estate.default_route());
    if state.is_rke1() && !cluster.local && state.side == Side::Old && route != state.route {
        out.raise(Weight::Note, Rule::Route, None, || {
            format!("The route {route} cannot apply here, so it is {}.", state.route)
        });
    }
}
