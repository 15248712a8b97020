//! Runs the search for one Rancher and its clusters, and merges their paths into one valid order.

mod environments;
pub mod new_rancher;
pub mod sequence;

use std::rc::Rc;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::Itertools;

use super::draft::{DraftStep, PartialPlan};
use super::explain::{self, Explanations, obstacles};
use super::search::{Graph, Path, Paths, StateId, StopId, chain};
use super::{Overlap, PlannedCluster, ResolvedGoal};
use crate::rules::{ClusterChange, RancherRules};
use crate::sorting::SortSlice;
use crate::version::Minor;

/// The path of all the clusters that start in the same state, and are of one environment.
struct Group {
    stages: Vec<AtStop>,
    overlap: Option<Overlap>,
    end: StateId,
}

/// What a group does under one Rancher version.
#[derive(Clone, Default)]
struct AtStop {
    steps: Vec<Rc<DraftStep>>,
    arrives_outside: bool,
    leaves_outside: bool,
}

/// Leaves `rules` and `clusters` as they are after the last step. `None` would be a bug: the chain has only stops
/// that every cluster can reach.
pub fn run<'a>(
    rules: &mut RancherRules<'a>,
    goal: ResolvedGoal,
    clusters: &mut [PlannedCluster<'a>],
) -> Option<PartialPlan> {
    let mut graph = Graph::new(rules.clone(), goal);
    let mut kinds = IndexSet::<_, RandomState>::default();
    let group_of = |cluster: &PlannedCluster| {
        let environment = (!cluster.is_local()).then(|| cluster.spec.stage().0);
        kinds.insert_full((graph.id(cluster.state.clone()), environment)).0
    };
    let places: Vec<usize> = clusters.iter().map(group_of).collect();

    let chain = chain::find(&mut graph, &kinds.iter().map(|&(start, _)| start).collect_vec());
    let mut paths = Paths::new(&mut graph, &chain.stops);
    let best = kinds.into_iter().map(|(start, environment)| Some((start, environment, paths.from(start)?)));
    let (mut best, mut explanations) = (best.collect::<Option<Vec<_>>>()?, Explanations::default());
    environments::bring_forward(&mut paths, &mut best);
    let groups: Vec<Group> =
        best.iter().map(|(start, _, path)| group(&mut paths, &mut explanations, *start, path)).collect();

    let grouped: Vec<(&PlannedCluster, &Group)> =
        clusters.iter().zip(places.iter().map(|&place| &groups[place])).collect();
    let overlap = |&(cluster, group): &(&PlannedCluster, &Group)| {
        Some(Overlap { cluster: cluster.name().into(), ..group.overlap.clone()? })
    };
    let overlaps = grouped.iter().filter_map(overlap).collect();
    let mut partial = PartialPlan { steps: merge(&graph, &chain.stops, grouped), overlaps, obstacles: Vec::new() };
    if let Some((last, refused)) = &chain.dead_end {
        let ends: Vec<StateId> = groups.iter().map(|group| group.end).collect();
        let obstacles = obstacles::find(&mut graph, last, refused.as_ref(), &ends);
        partial.obstacles = obstacles.rancher;
        for (cluster, &place) in clusters.iter().zip(&places) {
            partial
                .obstacles
                .extend(obstacles.groups[place].iter().map(|cause| cause.clone().about(Some(cluster.name()), None)));
        }
    }
    for (cluster, &place) in clusters.iter_mut().zip(&places) {
        cluster.state = graph.state(groups[place].end).clone();
    }
    if let [_, .., last] = chain.stops[..] {
        *rules = rules.under(graph.rules(last).rancher.as_ref()?);
    }
    Some(partial)
}

fn group(paths: &mut Paths, explanations: &mut Explanations, start: StateId, path: &Path) -> Group {
    let mut stages = vec![AtStop::default(); paths.stops.len()];
    for step in &path.steps {
        stages[step.stage].steps.push(explanations.of(paths.graph, paths.stops, path, step));
    }
    for (index, (stage, &stop)) in stages.iter_mut().zip(paths.stops).enumerate() {
        stage.arrives_outside = paths.graph.is_outside(stop, path.on_reaching(index));
        stage.leaves_outside = paths.graph.is_outside(stop, path.on_reaching(index + 1));
    }
    Group { stages, overlap: overlap(paths, start, path), end: path.end }
}

fn overlap(paths: &mut Paths, start: StateId, path: &Path) -> Option<Overlap> {
    let step = path.steps.iter().find(|step| step.change == ClusterChange::Retire)?;
    let state = paths.graph.state(step.from);
    let (minor, rke1, rke2) = (state.minor(), state.version.clone(), state.successor.as_ref()?.version.clone());
    if rke2.minor() != minor || state.route.is_newer() || paths.graph.is_outside(paths.stops[step.stage], step.from) {
        return None;
    }
    let alternatives: Vec<Minor> = paths.overlaps(start).into_iter().filter(|&other| other != minor).collect();
    Some(Overlap { cluster: String::new(), minor, rke1, rke2, alternatives })
}

/// The order at each stop: the local cluster, each environment (clusters outside the rules first), then Rancher.
fn merge(graph: &Graph, stops: &[StopId], grouped: Vec<(&PlannedCluster, &Group)>) -> Vec<DraftStep> {
    let has_local = grouped.iter().any(|(cluster, _)| cluster.is_local());
    let steps = grouped.iter().flat_map(|(_, group)| &group.stages).map(|stage| stage.steps.len());
    let mut steps = Vec::with_capacity(steps.sum::<usize>() + stops.len());
    for (index, &stop) in stops.iter().enumerate() {
        let rules = graph.rules(stop);
        let mut stages: Vec<(&PlannedCluster, &AtStop)> =
            grouped.iter().map(|&(it, group)| (it, &group.stages[index])).collect();
        stages.order_by_key(|(cluster, stage)| (!cluster.is_local(), cluster.spec.stage(), !stage.arrives_outside));
        for (cluster, stage) in &stages {
            let name: Arc<str> = cluster.name().into();
            steps.extend(stage.steps.iter().map(|step| {
                let mut own = DraftStep::clone(step);
                own.operation.cluster = Some(Arc::clone(&name));
                own
            }));
        }
        if let Some(to) = stops.get(index + 1).and_then(|&next| graph.rules(next).rancher.as_ref()) {
            let is_recovery = stages.iter().any(|(_, stage)| stage.leaves_outside);
            steps.push(explain::rancher::upgrade(graph.goal, rules, to, has_local, is_recovery));
        }
    }
    steps
}
