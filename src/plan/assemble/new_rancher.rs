//! The routes on which a new Rancher takes over. Each is three searches: the old Rancher prepares the RKE1 clusters, the
//! new Rancher takes the clusters it can, and the old Rancher keeps the rest or is retired.

use foldhash::HashSet;

use super::{PlannedCluster, ResolvedGoal, explain};
use crate::action::Action;
use crate::estate::{Route, Side};
use crate::finding::{Finding, Rule, Severity};
use crate::plan::draft::{DraftStep, PartialPlan};
use crate::plan::search::Graph;
use crate::plan::{EstateState, components};
use crate::rules::{ClusterState, RancherPair, RancherRules, Role};
use crate::version::{Distribution, Version};

/// Every change of a plan, with or without a new Rancher.
pub fn run(start: &EstateState, goal: ResolvedGoal) -> Option<PartialPlan> {
    let bounded = |cluster| PlannedCluster {
        state: components::with_bounds(&start.ranchers.old, goal, cluster),
        ..cluster.clone()
    };
    from(start, goal, start.clusters.iter().map(bounded).collect())
}

fn from<'a>(start: &EstateState<'a>, goal: ResolvedGoal, mut clusters: Vec<PlannedCluster<'a>>) -> Option<PartialPlan> {
    let RancherPair { mut old, mut new } = start.ranchers.clone();
    let is_needed = old.is_first_generation() || clusters.iter().any(|cluster| cluster.state.needs_new_rancher());
    let is_asked_for = clusters.iter().any(|cluster| cluster.state.follows_rancher())
        && clusters.iter().all(|cluster| cluster.is_local() || cluster.state.follows_rancher());
    let is_wanted = is_needed || is_asked_for || new.rancher.is_some();
    let candidate_ranchers = if is_wanted { candidate_ranchers(&old, &new, goal) } else { Vec::new() };
    // Without RKE1, a new Rancher is there to skip lines. So an estate that has moved, and kept its `route`, stays.
    let line = |rules: &RancherRules| rules.rancher.as_ref().map(Version::minor);
    let skips_lines = |best: &RancherRules| line(&old).zip(line(best)).is_some_and(|(old, new)| old.short_of(new) > 2);
    if candidate_ranchers.first().is_none_or(|best| !is_needed && new.rancher.is_none() && !skips_lines(best)) {
        clusters.iter_mut().for_each(keep_rancher);
        return super::run(&mut old, goal, &mut clusters);
    }
    let preparing = ResolvedGoal { candidate_ranchers: &candidate_ranchers, ..goal };
    let (mut with_old, mut with_new): (Vec<_>, Vec<_>) =
        clusters.iter().cloned().partition(|it| it.state.side == Side::Old);
    let mut partial = PartialPlan { obstacles: Vec::new(), ..super::run(&mut old, preparing, &mut with_old)? };

    // A cluster that the new Rancher cannot take over from leaves RKE1 under the old one, if at all.
    let again_without = |stuck: HashSet<&str>| {
        let mut clusters = clusters.clone();
        clusters.iter_mut().filter(|cluster| stuck.contains(&cluster.name())).for_each(keep_rancher);
        from(start, goal, clusters)
    };
    let unready: HashSet<&str> =
        with_old.iter().filter(|it| preparing.shortfall(&old, &it.state) > 0).map(PlannedCluster::name).collect();
    if !unready.is_empty() {
        return again_without(unready);
    }

    let services = old.is_first_generation().then(|| services(&old)).flatten();
    if new.rancher.is_none() {
        let movers = with_old.iter().map(|cluster| &cluster.state).filter(|it| it.needs_new_rancher()).chain(&services);
        let versions = movers.filter_map(|state| preparing.new_rancher(state)?.0.rancher.as_ref());
        let version = versions.min().or(candidate_ranchers[0].rancher.as_ref())?;
        let is_newest = Some(version) == candidate_ranchers[0].rancher.as_ref();
        partial.steps.push(explain::rancher::install(goal, &new, version, is_newest));
        new = new.under(version);
    }
    if let Some(state) = &services {
        partial.steps.extend(explain::rancher::leave_first_generation(&old, new.provision(state, goal.named)));
    }
    let mut graph = Graph::new(new.clone(), goal);
    with_new.extend(with_old.extract_if(.., |cluster| can_leave(&mut graph, &cluster.state)));
    partial.append(super::run(&mut new, goal, &mut with_new)?);
    let unreached: HashSet<&str> =
        with_new.iter().filter(|it| it.state.side == Side::Old).map(PlannedCluster::name).collect();
    if !unreached.is_empty() {
        return again_without(unreached);
    }

    let is_old_needed = start.left_out.iter().any(|it| it.rancher == Side::Old && !it.local)
        || !with_old.iter().all(PlannedCluster::is_local);
    if is_old_needed && old.is_first_generation() {
        let remaining =
            with_old.iter().filter(|cluster| !cluster.is_local()).map(|cluster| (cluster.spec, cluster.state.hold));
        let unknown = start.left_out.iter().map(|&cluster| (cluster, None));
        partial.obstacles.extend(remaining.chain(unknown).map(|(cluster, hold)| {
            let (rule, held) = hold
                .map_or((Rule::NewRancher, String::new()), |hold| (Rule::Hold, format!(", which is held at {hold}")));
            let text = format!("The old Rancher cannot be retired: the new one cannot take this cluster{held}.");
            Finding::new(Severity::Error, rule, text).about(Some(&cluster.name), None)
        }));
    } else if is_old_needed {
        partial.append(super::run(&mut old, goal, &mut with_old)?);
    } else {
        partial.steps.insert(after_departures(&partial.steps), explain::rancher::retire(&old));
    }
    Some(partial)
}

fn keep_rancher(cluster: &mut PlannedCluster) {
    cluster.state.route = cluster.state.route.with_new_rancher(false);
}

/// The releases that the new Rancher could be at, newest first. None is of an earlier line than the old Rancher.
fn candidate_ranchers<'a>(old: &RancherRules, new: &RancherRules<'a>, goal: ResolvedGoal) -> Vec<RancherRules<'a>> {
    let Some(first_line) = old.rancher.as_ref().map(Version::minor) else { return Vec::new() };
    let named = goal.named.rancher.as_ref().map(|named| named.minor().max(first_line));
    let last = named.map(|line| goal.last_of_line(new, line).unwrap_or(line.into()));
    let mut lines: Vec<_> = new.catalog.tables.rancher_releases.iter().rev().map(|it| it.version.minor()).collect();
    lines.dedup();
    let releases = lines.into_iter().filter(|&line| line >= first_line).flat_map(|line| {
        let named = new.obtainable_ranchers(line).filter(|it| Some(&it.version) == last.as_ref());
        named.chain(
            new.recommended_ranchers(line).rev().filter(|it| last.as_ref().is_none_or(|last| it.version < *last)),
        )
    });
    let ahead = releases.map(|release| &release.version).filter(|&version| Some(version) > new.rancher.as_ref());
    ahead.map(|version| new.under(version)).chain(new.rancher.is_some().then(|| new.clone())).collect()
}

/// To the rules, the services of Rancher 1.6 are the oldest RKE1 cluster that there could be.
fn services(rules: &RancherRules) -> Option<ClusterState> {
    let oldest = *rules.catalog.minors(Distribution::Rke1).first()?;
    Some(ClusterState {
        route: Route::NewRancherNewer,
        ..ClusterState::plain(Distribution::Rke1, oldest.into(), Role::Provisioned)
    })
}

fn can_leave(graph: &mut Graph, state: &ClusterState) -> bool {
    let mut can_join = || {
        let start = graph.id(state.clone());
        graph.reach(Graph::START, vec![start]).into_iter().any(|id| graph.state(id).side == Side::New)
    };
    state.needs_new_rancher() || state.follows_rancher() && can_join()
}

/// The place before the new Rancher's first upgrade after everything has left the old one.
fn after_departures(steps: &[DraftStep]) -> usize {
    let concerns_old = |DraftStep { operation, .. }: &DraftStep| {
        let is_departure =
            matches!(operation.change.action(), Action::Validate | Action::RetireCluster | Action::DetachCluster);
        operation.side == Side::Old || is_departure
    };
    let free = steps.iter().rposition(concerns_old).map_or(0, |last| last + 1);
    free + steps[free..].iter().take_while(|step| step.operation.change.action() != Action::UpgradeRancher).count()
}
