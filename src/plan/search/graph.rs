//! The states that clusters can be in and the changes between them. Each is worked out once, for all clusters.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::changes;
use crate::plan::ResolvedGoal;
use crate::rules::{ClusterChange, ClusterState, RancherRules, Violations};
use crate::sorting::SortSlice;
use crate::version::Version;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(usize);

/// A Rancher version under which clusters can be changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StopId(usize);

pub type Edges = Rc<[(ClusterChange, StateId)]>;

/// How far clusters are from where they should be. Being inside the rules comes before any goal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    pub outside: u32,
    pub shortfall: u32,
}

pub struct Graph<'a> {
    pub goal: ResolvedGoal<'a>,
    stops: Vec<RancherRules<'a>>,
    /// Each with its shortfall.
    states: Vec<(Rc<ClusterState>, u32)>,
    ids: HashMap<Rc<ClusterState>, StateId>,
    edges: HashMap<(StopId, StateId), Edges>,
    compatible: HashMap<(StopId, StateId), bool>,
    violations: RefCell<HashMap<(StopId, StateId), Violations>>,
}

impl<'a> Graph<'a> {
    pub const START: StopId = StopId(0);

    pub fn new(rules: RancherRules<'a>, goal: ResolvedGoal<'a>) -> Self {
        let (ids, edges, compatible, violations) = Default::default();
        Self { goal, stops: vec![rules], states: Vec::new(), ids, edges, compatible, violations }
    }

    pub fn stop_at(&mut self, rancher: &Version) -> StopId {
        StopId(self.stops.iter().position(|rules| rules.stated_rancher.as_ref() == Some(rancher)).unwrap_or_else(
            || {
                self.stops.push(self.rules(Self::START).under(rancher));
                self.stops.len() - 1
            },
        ))
    }

    pub fn rules(&self, stop: StopId) -> &RancherRules<'a> {
        &self.stops[stop.0]
    }

    pub fn id(&mut self, state: ClusterState) -> StateId {
        *self.ids.entry(Rc::new(state)).or_insert_with_key(|state| {
            self.states.push((Rc::clone(state), self.goal.shortfall(&self.stops[Self::START.0], state)));
            StateId(self.states.len() - 1)
        })
    }

    pub fn state(&self, id: StateId) -> &ClusterState {
        &self.states[id.0].0
    }

    pub fn violations(&self, stop: StopId, id: StateId) -> Violations {
        self.violations
            .borrow_mut()
            .entry((stop, id))
            .or_insert_with(|| self.rules(stop).violations(self.state(id)))
            .clone()
    }

    /// A cluster that a new Rancher is about to replace needs no recovery.
    pub fn is_outside(&self, stop: StopId, id: StateId) -> bool {
        let is_being_replaced = self.goal.is_preparing() && self.state(id).needs_new_rancher();
        !is_being_replaced && !self.violations(stop, id).is_empty()
    }

    /// Whether the cluster is outside the rules, or has yet to join this Rancher.
    pub fn is_unsupported(&self, stop: StopId, id: StateId) -> bool {
        self.is_outside(stop, id) || !self.rules(stop).manages(self.state(id))
    }

    pub fn distance(&self, stop: StopId, id: StateId) -> Distance {
        Distance { outside: self.is_unsupported(stop, id).into(), shortfall: self.states[id.0].1 }
    }

    /// Whether Rancher may move between two stops while a cluster is in this state.
    pub fn allows_rancher_upgrade(&mut self, from: StopId, to: StopId, id: StateId) -> bool {
        let (violations, rules, state) = (self.violations(from, id), &self.stops[to.0], &self.states[id.0].0);
        let judge = || rules.allows(|out| rules.judge_during_rancher_upgrade(state, &violations, out));
        if violations.is_empty() { *self.compatible.entry((to, id)).or_insert_with(judge) } else { judge() }
    }

    /// The `states` in which Rancher may be upgraded. A cluster that can return to Rancher's range has to do that first.
    pub fn compatible_states(&mut self, from: StopId, to: StopId, states: &[StateId]) -> Vec<StateId> {
        let is_stuck = states.iter().all(|&id| self.is_unsupported(from, id));
        let is_compatible =
            |&id: &StateId| (is_stuck || !self.is_unsupported(from, id)) && self.allows_rancher_upgrade(from, to, id);
        states.iter().copied().filter(is_compatible).collect()
    }

    pub fn edges(&mut self, stop: StopId, id: StateId) -> Edges {
        if let Some(edges) = self.edges.get(&(stop, id)) {
            return Rc::clone(edges);
        }
        let state = Rc::clone(&self.states[id.0].0);
        let changes = changes::from(self.rules(stop), self.goal, &state);
        let edges: Edges = changes.into_iter().map(|change| (change.clone(), self.id(state.after(&change)))).collect();
        self.edges.insert((stop, id), Rc::clone(&edges));
        edges
    }

    /// Every state that a cluster can get to from any of `states` while Rancher stays at `stop`, in order.
    pub fn reach(&mut self, stop: StopId, mut states: Vec<StateId>) -> Vec<StateId> {
        let mut index = 0;
        while let Some(&id) = states.get(index) {
            for &(_, next) in self.edges(stop, id).iter() {
                if !states.contains(&next) {
                    states.push(next);
                }
            }
            index += 1;
        }
        states.order();
        states
    }
}
