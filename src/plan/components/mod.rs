//! Fits the steps of components between those of their clusters. `rules/components/` says what each kind allows.

mod choose;
mod explain;

use foldhash::HashMap;
use itertools::Itertools;

use self::choose::{Exit, Slot};
use super::draft::{DraftStep, PartialPlan};
use super::{Change, EstateState, Operation, PlannedCluster, ResolvedGoal};
use crate::catalog::Catalog;
use crate::estate::Side;
use crate::rules::components::{self, Host, Kind, systems};
use crate::rules::{ClusterChange, ClusterState, Component, ComponentBounds, RancherPair, RancherRules};
use crate::sorting::SortSlice;
use crate::version::{Minor, Span};

/// A cluster's state, with what its components ask of its path.
pub fn with_bounds(rules: &RancherRules, goal: ResolvedGoal, cluster: &PlannedCluster) -> ClusterState {
    let floors = cluster.components.iter().flat_map(|now| {
        let named = goal.line_of(rules.catalog, *now).filter(|&line| line > now.line());
        let wanted = named.and_then(|line| components::find(rules.catalog, now.name(), line)?.floor());
        [wanted, now.limits().and_then(Span::first_minor)]
    });
    let minor = cluster.state.minor();
    let caps = cluster.components.iter().filter_map(|&now| choose::last_within_reach(rules, goal, now, minor));
    let cap = caps.min_by_key(|last| last.ceiling()).map(|last| (last.name().into(), last.line()));
    let floor = floors.flatten().max().filter(|&floor| floor > minor);
    ClusterState { bounds: ComponentBounds { floor, cap }, ..cluster.state.clone() }
}

/// Where the steps of a slot go: before the step at `place`, and under the Rancher of `side`.
struct Placement {
    place: usize,
    side: Side,
}

/// A cluster as a step of its own, or of Rancher's, leaves it.
struct Moment<'p, 'a> {
    /// The step and its place, except at the start.
    step: Option<(usize, &'p Operation)>,
    state: ClusterState,
    ranchers: &'p RancherPair<'a>,
}

impl Moment<'_, '_> {
    fn is(&self, change: &ClusterChange) -> bool {
        self.step.is_some_and(|(_, it)| matches!(&it.change, Change::Cluster(own) if own == change))
    }
}

pub fn insert(start: &EstateState, goal: ResolvedGoal, plan: &mut PartialPlan) {
    let rules = &start.ranchers.old;
    let operations = plan.steps.iter().map(|step| &step.operation).enumerate();
    let by_cluster = operations.into_group_map_by(|(_, operation)| operation.cluster.as_deref());
    let of_ranchers = by_cluster.get(&None).map_or(&[][..], Vec::as_slice);
    let ranchers = ranchers_along(start, of_ranchers);
    let is_old_retired = plan.steps.iter().any(|step| step.operation.change == Change::RetireRancher);
    let (mut schedules, mut added) = (HashMap::default(), Vec::new());
    for cluster in start.clusters.iter().filter(|cluster| !cluster.components.is_empty()) {
        let own = by_cluster.get(&Some(cluster.name())).into_iter().flatten();
        let moments = moments(cluster, own.merge_by(of_ranchers, |a, b| a.0 < b.0).copied(), &ranchers);
        let is_kept = !(is_old_retired && cluster.is_local() && cluster.state.side == Side::Old);
        for (first, moments, is_last) in cluster.components.iter().flat_map(|&first| spans(first, &moments)) {
            let (slots, placements): (Vec<_>, Vec<_>) = slots(cluster, first, moments).into_iter().unzip();
            let last = &slots[slots.len() - 1].host;
            let target = (is_kept && is_last).then(|| choose::target(rules, goal, first, last)).flatten();
            // A chart that is behind its Rancher is left alone by a goal that moves neither it nor its cluster.
            if first.kind() == Kind::Chart && slots.len() == 1 && target.is_none() && !goal.is_open_ended() {
                continue;
            }
            let schedule = (schedules.entry((first.name(), first.line(), target, slots.clone(), &cluster.state.facts)))
                .or_insert_with(|| choose::find(rules, goal, &cluster.state, first, target, &slots));
            let mut now = first;
            for ((slot, Placement { place, side }), lines) in slots.iter().zip(placements).zip(schedule.iter()) {
                let purpose = lines.first().map(|_| explain::purpose(rules.catalog, goal, slot, now));
                for (&next, purpose) in lines.iter().zip(purpose.iter().cycle()) {
                    let operation = Change::from(next).of_cluster(cluster.name(), side);
                    let text = explain::text(rules.catalog, cluster.spec, slot, now, next);
                    let reasons = [purpose.clone(), next.explain_step(rules.catalog, (!slot.is_fresh).then_some(now))];
                    added.push((
                        (place, next.kind() != Kind::Chart),
                        DraftStep { operation, text, reasons: reasons.into() },
                    ));
                    now = next;
                }
            }
            let target =
                target.filter(|_| !goal.is_open_ended()).max(first_that_installs(rules.catalog, now, last.minor));
            let causes = target.map(|target| explain::obstacles(rules, now, target, last)).unwrap_or_default();
            plan.obstacles.extend(causes.into_iter().map(|cause| cause.about(Some(cluster.name()), None)));
        }
    }
    added.extend(plan.steps.drain(..).enumerate().map(|(place, step)| ((place, true), step)));
    added.order_by_key(|(order, _)| *order);
    plan.steps = added.into_iter().map(|(_, step)| step).collect();
}

/// The Ranchers at the start, and after each of their steps.
fn ranchers_along<'a>(start: &EstateState<'a>, steps: &[(usize, &Operation)]) -> Vec<RancherPair<'a>> {
    let mut all = vec![start.ranchers.clone()];
    for (_, Operation { side, change, .. }) in steps {
        let mut next = all[all.len() - 1].clone();
        change.rancher().into_iter().for_each(|version| *next.of_mut(*side) = next.of(*side).under(version));
        all.push(next);
    }
    all
}

fn moments<'p, 'a>(
    cluster: &PlannedCluster,
    steps: impl Iterator<Item = (usize, &'p Operation)>,
    mut ranchers: &'p [RancherPair<'a>],
) -> Vec<Moment<'p, 'a>> {
    let mut all = vec![Moment { step: None, state: cluster.state.clone(), ranchers: &ranchers[0] }];
    for (place, operation) in steps {
        let before = &all[all.len() - 1].state;
        let state = if let Change::Cluster(change) = &operation.change { before.after(change) } else { before.clone() };
        ranchers = &ranchers[usize::from(operation.cluster.is_none())..];
        all.push(Moment { step: Some((place, operation)), state, ranchers: &ranchers[0] });
    }
    all
}

/// The parts of a cluster's path over which a component is planned, each with its first line and with whether it reaches the
/// plan's end. A system has one part on RKE1, until RKE2 is built, and another on RKE2.
fn spans<'m, 'p, 'a>(
    first: &'a dyn Component,
    all: &'m [Moment<'p, 'a>],
) -> Vec<(&'a dyn Component, &'m [Moment<'p, 'a>], bool)> {
    let built = all.iter().position(|it| it.state.successor.is_some()).filter(|_| first.kind() == Kind::System);
    let Some(built) = built else { return vec![(first, all, true)] };
    let on_rke1 = all[..built].iter().any(|it| it.step.is_some_and(|(_, it)| it.cluster.is_some()));
    let on_rke1 = on_rke1.then(|| (first, &all[..built], false));
    let on_rke2 = all.iter().position(|it| it.is(&ClusterChange::Retire)).and_then(|retired| {
        let Moment { state, ranchers, .. } = &all[retired];
        Some((systems::for_successor(ranchers.of(state.side), first, state)?, &all[retired..], true))
    });
    on_rke1.into_iter().chain(on_rke2).collect()
}

/// The parts of a cluster's path in which a component can be upgraded.
fn slots(cluster: &PlannedCluster, first: &dyn Component, moments: &[Moment]) -> Vec<(Slot, Placement)> {
    let catalog = moments[0].ranchers.old.catalog;
    let host_at = |it: &Moment| it.ranchers.host_of(first, cluster.spec, &it.state.serving());
    // Rancher's charts do not wait for the end of their slot.
    let is_prompt = |host: &Host| first.kind() == Kind::Chart && host.rancher.is_some();
    let (start, mut slots) = (&moments[0], Vec::new());
    let (mut host, mut opening) = (host_at(start), Placement { place: 0, side: start.state.side });
    for (before, after) in moments.iter().tuple_windows() {
        let Some((place, &Operation { side, ref change, .. })) = after.step else { continue };
        let (next, placement) = (host_at(after), Placement { place, side });
        match change {
            _ if next != host => {
                let (is_fresh, exit) = (after.is(&ClusterChange::MigrateWorkloads), Exit::To(next.clone()));
                let own = std::mem::replace(&mut host, next);
                let since =
                    std::mem::replace(&mut opening, Placement { place: place + 1, side: after.state.serving().side });
                let placement =
                    if is_prompt(&own) && !is_fresh && before.state.successor.is_none() { since } else { placement };
                slots.push((Slot { host: if is_fresh { host.clone() } else { own }, is_fresh, exit }, placement));
            }
            Change::UpgradeRancher(version) if side == after.state.side => {
                let lines = first.lines_for(catalog, version, &after.state);
                slots.extend(
                    lines.map(|it| (Slot { host: host.clone(), is_fresh: false, exit: Exit::Rancher(it) }, placement)),
                );
            }
            _ => {}
        }
    }
    let steps = moments.iter().filter_map(|it| it.step);
    let side = steps.rev().find(|(_, it)| it.cluster.is_some()).map_or(start.state.side, |(_, it)| it.side);
    let placement = if is_prompt(&host) { opening } else { Placement { place: usize::MAX, side } };
    slots.push((Slot { host, is_fresh: false, exit: Exit::Open }, placement));
    // A component that is stuck from the start is upgraded before anything else, unless it is about to be left behind.
    let host = host_at(start);
    if !first.works_on(catalog, &host) && start.state.successor.is_none() && !slots[0].0.is_fresh {
        let placement = Placement { place: start.step.map_or(0, |(place, _)| place + 1), side: start.state.side };
        slots.insert(0, (Slot { host, is_fresh: false, exit: Exit::Open }, placement));
    }
    slots
}

/// The line that would free a component which does not install on `minor`, or its own if it does.
fn first_that_installs(catalog: &Catalog, now: &dyn Component, minor: Minor) -> Option<Minor> {
    let mut lines = [now].into_iter().chain(components::lines(catalog, now.name()));
    lines.find(|it| it.line() >= now.line() && it.installs_on(minor)).map(Component::line)
}
