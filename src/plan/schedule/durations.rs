//! How long each step takes. These are guesses, which the estate's `minutes` replace.

use std::collections::BTreeMap;

use itertools::Itertools;
use strum::IntoEnumIterator;

use super::Schedule;
use crate::action::Action;
use crate::estate::{Cluster, Pace};
use crate::plan::{Plan, Step};

/// The size of cluster that the guesses are for.
const USUAL_NODES: usize = 10;
/// The checks, the backup and the control plane take as long as this many nodes.
const FIXED_NODES: usize = 5;

pub fn of_actions(pace: &Pace) -> BTreeMap<Action, u16> {
    use Action::*;
    let guess = |action| match action {
        Prepare | DetachCluster => 15,
        UpgradeAddon | RegisterCluster | RetireCluster | RetireRancher => 30,
        UpgradeRancher | UpgradeNodes | Validate => 60,
        UpgradeCluster => 90,
        ReplaceWindowsNodes | ProvisionCluster | InstallRancher => 120,
        MoveRancher => 180,
        UpgradeNodeOs | MigrateWorkloads => 240,
    };
    Action::iter().map(|it| (it, pace.minutes.get(&it).copied().unwrap_or(guess(it)))).collect()
}

pub fn estimate(plan: &mut Plan, schedule: &Schedule) {
    let clusters = plan.clusters_by_name();
    let minutes = |step: &Step| {
        let usual = usize::from(schedule.minutes[&step.action]);
        let cluster = step.cluster.as_deref().filter(|_| !plan.start.pace.minutes.contains_key(&step.action));
        match cluster.map_or(0, |name| nodes(step, clusters[name])) {
            0 => usual * step.covers.iter().map(|it| (&it.rule, &it.addon, &it.to)).unique().count().max(1),
            nodes => (usual * (FIXED_NODES + nodes)).div_ceil(FIXED_NODES + USUAL_NODES).next_multiple_of(5),
        }
    };
    let all = plan.steps.iter().map(minutes).collect_vec();
    plan.steps.iter_mut().zip(all).for_each(|(step, minutes)| step.minutes = minutes as u32);
}

/// How many nodes a step goes through, or 0 if that is not known or makes no difference.
fn nodes(step: &Step, cluster: &Cluster) -> usize {
    let windows = || cluster.nodes.iter().filter(|node| node.windows().is_some()).count();
    match step.action {
        Action::UpgradeCluster | Action::ProvisionCluster => cluster.nodes.len(),
        Action::UpgradeNodes if step.guarded.is_none() => step.nodes.len(),
        Action::UpgradeNodes | Action::ReplaceWindowsNodes => windows(),
        Action::UpgradeNodeOs => cluster.nodes.len() - windows(),
        _ => 0,
    }
}
