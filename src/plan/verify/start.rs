//! Judges an estate as it is found. A plan, `check`, `status` and the app all ask here.

use super::log::FindingLog;
use crate::finding::Finding;
use crate::plan::{EstateState, PlannedCluster};
use crate::rules::components::Kind;
use crate::rules::{Objections, RancherPair};

pub fn findings_at_start(estate: &EstateState) -> Vec<Finding> {
    judge(estate).into_findings()
}

pub(super) fn judge<'a>(estate: &EstateState<'a>) -> FindingLog<'a> {
    let (mut log, ranchers @ RancherPair { old, new }) = (FindingLog::default(), &estate.ranchers);
    for rules in [old, new] {
        log.add(rules.objections(|out| rules.judge_rancher(out)), None, None);
    }
    log.add_each(old, &estate.clusters, None, |state, out| {
        ranchers.over(state).judge_start(state, out);
        if let Some(successor) = state.successor_state().filter(|it| it.side != state.side) {
            new.judge_state(&successor, out);
        }
    });
    for cluster in &estate.clusters {
        log.add(old.objections(|out| judge_components(ranchers, cluster, out)), Some(cluster), None);
    }
    log
}

pub(super) fn judge_components(ranchers: &RancherPair, cluster: &PlannedCluster, out: &mut Objections) {
    for &component in &cluster.components {
        let state = match component.kind() {
            Kind::System if cluster.state.successor.is_some() => continue,
            // A line that is too new for the old cluster is the one that its successor was given.
            _ if component.floor() > Some(cluster.state.serving_minor()) => cluster.state.newest(),
            _ => cluster.state.serving(),
        };
        component.judge(&ranchers.old, &ranchers.host_of(component, cluster.spec, &state), out);
    }
}
