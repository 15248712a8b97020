//! Finds a cluster's best path along the chain of Rancher versions.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::graph::{Distance, Graph, StateId, StopId};
use crate::rules::{ClusterChange, ClusterState, Role, Upgrade};
use crate::version::{Minor, Version};

/// A change, with the index of the stop at which it is made and the state that it starts from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PathStep {
    pub stage: usize,
    pub from: StateId,
    pub change: ClusterChange,
}

#[derive(Debug, Clone)]
pub struct Path {
    pub steps: Vec<PathStep>,
    pub end: StateId,
}

/// What the rest of a path costs. The fields are the preferences, the strongest first.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    distance: Distance,
    unsupported_rancher_upgrades: u32,
    migrates: bool,
    end: Option<End>,
    misses_overlap: bool,
    changes_outside: u32,
    migration: Option<Migration>,
    older_builds: u32,
    /// The serious faults of releases that the steps meet, or may meet.
    faults: usize,
    /// Under an open-ended goal, the release that the cluster ends on.
    last_release: Option<Reverse<Version>>,
    /// The cluster keeps its own patch of the overlap if it can.
    patches_at_overlap: u32,
    /// Steps to an older build or a lower etcd.
    steps_back: u32,
    windows_replacements: u32,
    harvester_upgrades: u32,
    /// Under an open-ended goal, Harvester moves as soon as it can.
    harvester_waits: u32,
    /// The changes before the next Rancher upgrade. Fewer is better, so a cluster is upgraded as late as possible.
    changes_now: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Nearest(Minor),
    Newest(Reverse<Minor>),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Migration {
    /// The old cluster is upgraded least.
    Lowest { minor: Minor, patch_differs: bool },
    /// Rancher's new local cluster is not built on a very old release.
    Highest { minor: Reverse<Minor>, patch_differs: bool },
    /// The old cluster is left as it is.
    Newest { rke1: Version, rke2: Reverse<Version> },
}

impl Migration {
    fn is_at(&self, overlap: Minor) -> bool {
        matches!(*self, Self::Lowest { minor, .. } | Self::Highest { minor: Reverse(minor), .. } if minor == overlap)
    }

    fn of(state: &ClusterState, new: &Version) -> Self {
        let (minor, patch_differs, rke1) = (state.minor(), new.patch() != state.version.patch(), state.version.clone());
        match state.role {
            Role::Local => Self::Highest { minor: Reverse(minor), patch_differs },
            _ if state.route.is_newer() => Self::Newest { rke1, rke2: Reverse(new.clone()) },
            _ => Self::Lowest { minor, patch_differs },
        }
    }
}

#[derive(Debug, Clone)]
enum Choice {
    Finish,
    UpgradeRancher,
    Take(ClusterChange, StateId),
}

/// How far a cluster has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Milestone {
    pub minor: Option<Minor>,
    pub has_left_rke1: bool,
}

impl Milestone {
    pub fn is_reached_by(self, state: &ClusterState) -> bool {
        self.minor <= Some(state.serving_minor()) && !(self.has_left_rke1 && state.is_rke1())
    }
}

impl Path {
    /// The state in which it reaches a stop.
    pub fn on_reaching(&self, stage: usize) -> StateId {
        self.steps.iter().find(|step| step.stage >= stage).map_or(self.end, |step| step.from)
    }
}

pub struct Paths<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    pub stops: &'g [StopId],
    best: HashMap<(usize, StateId), Option<(Cost, Choice)>>,
    /// By stage: how far the cluster has to be before Rancher moves on.
    milestones: Vec<Milestone>,
}

impl<'g, 'a> Paths<'g, 'a> {
    pub fn new(graph: &'g mut Graph<'a>, stops: &'g [StopId]) -> Self {
        Self { graph, stops, best: HashMap::default(), milestones: Vec::new() }
    }

    pub fn from(&mut self, start: StateId) -> Option<Path> {
        let (mut stage, mut path) = (0, Path { steps: Vec::new(), end: start });
        loop {
            match self.best(stage, path.end)?.1 {
                Choice::Finish => return Some(path),
                Choice::UpgradeRancher => stage += 1,
                Choice::Take(change, next) => {
                    path.steps.push(PathStep { stage, from: path.end, change });
                    path.end = next;
                }
            }
        }
    }

    /// The best path that keeps to `milestones`, if it ends where the best of all does and is no less safe.
    pub fn keeping_to(&mut self, milestones: Vec<Milestone>, start: StateId) -> Option<Path> {
        let safety = |paths: &mut Paths| {
            let (it, end) = (paths.best(0, start)?.0, paths.from(start)?.end);
            let minor = paths.graph.state(end).minor();
            Some((
                it.distance,
                Reverse(minor),
                it.unsupported_rancher_upgrades,
                it.misses_overlap,
                it.changes_outside,
                it.older_builds,
                it.faults,
            ))
        };
        let free = safety(self);
        let mut bound = Paths { milestones, ..Paths::new(self.graph, self.stops) };
        safety(&mut bound).filter(|bound| free.is_some_and(|free| *bound <= free)).and_then(|_| bound.from(start))
    }

    /// Every minor at which the cluster could leave RKE1 and get as near the goal.
    pub fn overlaps(&mut self, start: StateId) -> BTreeSet<Minor> {
        let start = self.graph.id(ClusterState { overlap: None, ..self.graph.state(start).clone() });
        let shortfall = |paths: &mut Self, (stage, id)| paths.best(stage, id).map(|(cost, _)| cost.distance);
        let least = shortfall(self, (0, start));
        let (mut minors, mut seen, mut open) = (BTreeSet::new(), HashSet::default(), vec![(0, start)]);
        while let Some((stage, id)) = open.pop() {
            if !seen.insert((stage, id)) || shortfall(self, (stage, id)) != least {
                continue;
            }
            if let Some(successor) = &self.graph.state(id).successor {
                minors.extend(Some(successor.version.minor()).filter(|&minor| minor == self.graph.state(id).minor()));
                continue;
            }
            open.extend(self.graph.edges(self.stops[stage], id).iter().map(|&(_, next)| (stage, next)));
            open.extend(self.allows_rancher_upgrade(stage, id).then_some((stage + 1, id)));
        }
        minors
    }

    fn allows_rancher_upgrade(&mut self, stage: usize, id: StateId) -> bool {
        self.milestones.get(stage).is_none_or(|it| it.is_reached_by(self.graph.state(id)))
            && self
                .stops
                .get(stage + 1)
                .is_some_and(|&next| self.graph.allows_rancher_upgrade(self.stops[stage], next, id))
    }

    /// The cost and first choice of the cheapest path to the end of the chain, if there is a path.
    fn best(&mut self, stage: usize, id: StateId) -> Option<(Cost, Choice)> {
        if let Some(known) = self.best.get(&(stage, id)) {
            return known.clone();
        }
        let (stop, mut options) = (self.stops[stage], Vec::new());
        if stage + 1 == self.stops.len() {
            options.push((self.final_cost(stop, id), Choice::Finish));
        } else if self.allows_rancher_upgrade(stage, id)
            && let Some((mut cost, _)) = self.best(stage + 1, id)
        {
            cost.changes_now = 0;
            cost.unsupported_rancher_upgrades += u32::from(self.graph.is_unsupported(stop, id));
            cost.harvester_waits += if self.graph.goal.is_open_ended() { cost.harvester_upgrades } else { 0 };
            options.push((cost, Choice::UpgradeRancher));
        }
        for (change, next) in self.graph.edges(stop, id).iter() {
            if let Some((cost, _)) = self.best(stage, *next) {
                let (rules, state) = (self.graph.rules(stop), self.graph.state(id));
                let mut cost = cost.after(state, change, self.graph.is_outside(stop, *next));
                if let ClusterChange::Upgrade(to) = change
                    && rules.goes_back(state, &state.version, to)
                {
                    cost.steps_back += 1;
                    cost.older_builds += u32::from(rules.older_build(state, &state.version, to).is_some());
                }
                cost.faults += Upgrade::of_change(state, change).map_or(0, |step| rules.faults(step).count());
                options.push((cost, Choice::Take(change.clone(), *next)));
            }
        }
        let best = options.into_iter().min_by(|a, b| a.0.cmp(&b.0));
        self.best.insert((stage, id), best.clone());
        best
    }

    fn final_cost(&self, stop: StopId, id: StateId) -> Cost {
        let (goal, state) = (self.graph.goal, self.graph.state(id));
        let end = match state.route.is_newer() && !state.is_rke1() {
            _ if goal.is_open_ended() => Some(End::Newest(Reverse(state.minor()))),
            // Such a route builds the newest RKE2 that it can.
            true => None,
            false => Some(End::Nearest(state.minor())),
        };
        let new_rancher = state.needs_new_rancher().then(|| goal.new_rancher(state)).flatten();
        let migration = new_rancher.map(|(_, new)| Migration::of(state, &new));
        let last_release = goal.is_open_ended().then(|| Reverse(state.version.clone()));
        Cost { distance: self.graph.distance(stop, id), end, migration, last_release, ..Cost::default() }
    }
}

impl Cost {
    /// The cost of making `change` from `state` and then following this path.
    fn after(mut self, state: &ClusterState, change: &ClusterChange, stays_outside: bool) -> Self {
        let seeks_overlap = !state.route.is_newer();
        self.changes_now += 1;
        self.changes_outside += u32::from(stays_outside && seeks_overlap);
        match change {
            ClusterChange::Upgrade(_) if state.is_harvester() => self.harvester_upgrades += 1,
            ClusterChange::Upgrade(_) => {
                self.patches_at_overlap += u32::from(self.migration.as_ref().is_some_and(|it| it.is_at(state.minor())))
            }
            ClusterChange::ReplaceWindows { .. } => self.windows_replacements += 1,
            ClusterChange::Provision { version, .. } => {
                self.migrates = true;
                self.misses_overlap =
                    seeks_overlap && (version.minor() != state.minor() || state.version.patch().is_none());
                self.migration = Some(Migration::of(state, version));
            }
            _ => {}
        }
        self
    }
}
