//! Finds a cluster's best way along Rancher's chain.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::graph::{Graph, StateId, StopId};
use crate::rules::{Move, Role, State};
use crate::version::{Minor, Version};

/// A move, with the index of the stop at which it is made and the state that it starts from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Leg {
    pub stage: usize,
    pub from: StateId,
    pub step: Move,
}

#[derive(Debug, Clone)]
pub struct Path {
    pub legs: Vec<Leg>,
    pub end: StateId,
}

/// What a way ahead costs. The fields are the preferences, the strongest first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    shortfall: u32,
    migrates: bool,
    end: End,
    overlap: Option<OverlapCost>,
    windows_replacements: u32,
    /// Only the moves at the present stop count, so a cluster moves as late as it can.
    moves_now: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Nearest(Minor),
    Newest(Reverse<Version>),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct OverlapCost {
    minor: OverlapMinor,
    patch_differs: bool,
    rke1_release: Version,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum OverlapMinor {
    /// The old cluster is upgraded least.
    Lowest(Minor),
    /// Rancher's new home is not built on an ancient release.
    Highest(Reverse<Minor>),
}

#[derive(Debug, Clone)]
enum Choice {
    Finish,
    Ride,
    Take(Move, StateId),
}

pub struct Paths<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    pub stops: &'g [StopId],
    best: HashMap<(usize, StateId), Option<(Cost, Choice)>>,
}

impl<'g, 'a> Paths<'g, 'a> {
    pub fn new(graph: &'g mut Graph<'a>, stops: &'g [StopId]) -> Self {
        Self { graph, stops, best: HashMap::new() }
    }

    pub fn from(&mut self, start: StateId) -> Option<Path> {
        let (mut stage, mut path) = (0, Path { legs: Vec::new(), end: start });
        loop {
            match self.best(stage, path.end)?.1 {
                Choice::Finish => return Some(path),
                Choice::Ride => stage += 1,
                Choice::Take(step, next) => {
                    path.legs.push(Leg { stage, from: path.end, step });
                    path.end = next;
                }
            }
        }
    }

    /// Every minor at which the cluster could leave RKE1 and get as near the goal.
    pub fn overlaps(&mut self, start: StateId) -> BTreeSet<Minor> {
        let shortfall = |paths: &mut Self, (stage, id)| paths.best(stage, id).map(|(cost, _)| cost.shortfall);
        let least = shortfall(self, (0, start));
        let (mut minors, mut seen, mut open) = (BTreeSet::new(), HashSet::new(), vec![(0, start)]);
        while let Some((stage, id)) = open.pop() {
            if !seen.insert((stage, id)) || shortfall(self, (stage, id)) != least {
                continue;
            }
            if self.graph.state(id).successor.is_some() {
                minors.insert(self.graph.state(id).minor());
                continue;
            }
            open.extend(self.graph.edges(self.stops[stage], id).iter().map(|&(_, next)| (stage, next)));
            open.extend(self.can_ride(stage, id).then_some((stage + 1, id)));
        }
        minors
    }

    fn can_ride(&mut self, stage: usize, id: StateId) -> bool {
        self.stops.get(stage + 1).is_some_and(|&next| self.graph.can_ride_to(next, id))
    }

    /// The cheapest way to the chain's end and its first choice, if there is any way.
    fn best(&mut self, stage: usize, id: StateId) -> Option<(Cost, Choice)> {
        if let Some(known) = self.best.get(&(stage, id)) {
            return known.clone();
        }
        let mut options = Vec::new();
        if stage + 1 == self.stops.len() {
            options.push((self.final_cost(id), Choice::Finish));
        } else if self.can_ride(stage, id) {
            options.extend(self.best(stage + 1, id).map(|(cost, _)| (Cost { moves_now: 0, ..cost }, Choice::Ride)));
        }
        for (step, next) in self.graph.edges(self.stops[stage], id).iter() {
            if let Some((cost, _)) = self.best(stage, *next) {
                options.push((cost.after(self.graph.state(id), step), Choice::Take(step.clone(), *next)));
            }
        }
        let best = options.into_iter().min_by(|a, b| a.0.cmp(&b.0));
        self.best.insert((stage, id), best.clone());
        best
    }

    fn final_cost(&self, id: StateId) -> Cost {
        let version = &self.graph.state(id).version;
        Cost {
            shortfall: self.graph.shortfall(id),
            migrates: false,
            end: if self.graph.aim.is_open_ended() {
                End::Newest(Reverse(version.clone()))
            } else {
                End::Nearest(version.minor())
            },
            overlap: None,
            windows_replacements: 0,
            moves_now: 0,
        }
    }
}

impl Cost {
    /// The cost of making `step` from `state` and then going this way.
    fn after(mut self, state: &State, step: &Move) -> Self {
        self.moves_now += 1;
        match step {
            Move::ReplaceWindows { .. } => self.windows_replacements += 1,
            Move::Provision { version, .. } => {
                let minor = match state.role {
                    Role::Local => OverlapMinor::Highest(Reverse(state.minor())),
                    _ => OverlapMinor::Lowest(state.minor()),
                };
                let patch_differs = version.patch() != state.version.patch();
                self.migrates = true;
                self.overlap = Some(OverlapCost { minor, patch_differs, rke1_release: state.version.clone() });
            }
            _ => {}
        }
        self
    }
}
