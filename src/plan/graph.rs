//! The states that clusters can be in and the moves between them, worked out once however many clusters ask.

use std::collections::HashMap;
use std::rc::Rc;

use super::aim::Aim;
use crate::rules::{Move, Rules, State, Weight};
use crate::version::Version;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(usize);

/// A Rancher version at which clusters can move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StopId(usize);

pub type Edges = Rc<[(Move, StateId)]>;

pub struct Graph<'a> {
    pub aim: Aim<'a>,
    stops: Vec<Rules<'a>>,
    states: Vec<Rc<State>>,
    ids: HashMap<Rc<State>, StateId>,
    edges: HashMap<(StopId, StateId), Edges>,
    passengers: HashMap<(StopId, StateId), bool>,
}

impl<'a> Graph<'a> {
    pub const START: StopId = StopId(0);

    pub fn new(rules: Rules<'a>, aim: Aim<'a>) -> Self {
        let (ids, edges, passengers) = Default::default();
        Self { aim, stops: vec![rules], states: Vec::new(), ids, edges, passengers }
    }

    pub fn stop_at(&mut self, rancher: &Version) -> StopId {
        StopId(self.stops.iter().position(|rules| rules.stated_rancher.as_ref() == Some(rancher)).unwrap_or_else(
            || {
                self.stops.push(self.rules(Self::START).under(rancher));
                self.stops.len() - 1
            },
        ))
    }

    pub fn rules(&self, stop: StopId) -> &Rules<'a> {
        &self.stops[stop.0]
    }

    pub fn id(&mut self, state: State) -> StateId {
        *self.ids.entry(Rc::new(state)).or_insert_with_key(|state| {
            self.states.push(Rc::clone(state));
            StateId(self.states.len() - 1)
        })
    }

    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.0]
    }

    pub fn shortfall(&self, id: StateId) -> u32 {
        self.aim.shortfall(self.rules(Self::START), self.state(id))
    }

    /// Whether Rancher may move to `stop` while a cluster is in this state.
    pub fn can_ride_to(&mut self, stop: StopId, id: StateId) -> bool {
        let (rules, state) = (&self.stops[stop.0], &self.states[id.0]);
        *self
            .passengers
            .entry((stop, id))
            .or_insert_with(|| !Weight::of(|out| rules.judge_passenger(state, out)).stops_search())
    }

    /// The moves worth making from a state. Each leads forward, so there are no cycles.
    pub fn edges(&mut self, stop: StopId, id: StateId) -> Edges {
        if let Some(edges) = self.edges.get(&(stop, id)) {
            return Rc::clone(edges);
        }
        let state = Rc::clone(&self.states[id.0]);
        let moves = self.moves(self.rules(stop), &state);
        let edges: Edges = moves.into_iter().map(|step| (step.clone(), self.id(state.after(&step)))).collect();
        self.edges.insert((stop, id), Rc::clone(&edges));
        edges
    }

    fn moves(&self, rules: &Rules, state: &State) -> Vec<Move> {
        if let Some(step) = state.next_migration_move() {
            return vec![step];
        }
        // The patch stop comes before the next minor.
        let newest = rules.newest_usable(state, state.minor()).or_else(|| {
            let next = state.minor().next();
            self.aim.kubernetes.is_none_or(|last| next <= last).then(|| rules.newest_usable(state, next)).flatten()
        });
        let with_alternatives = |newest: Version| {
            let minor = newest.minor();
            let in_common = state.is_rke1().then(|| rules.newest_in_common(state, minor)).flatten();
            [Some(newest), rules.newest_lasting(state, minor), in_common]
        };
        let mut targets: Vec<Version> = newest.into_iter().flat_map(with_alternatives).flatten().collect();
        targets.dedup();
        let provision = state.is_rke1().then(|| rules.provision(state)).flatten();
        let replacements = state.windows.iter().filter_map(|from| {
            let to = rules.windows_replacement(state.distribution, from)?.clone();
            let step = Move::ReplaceWindows { from: from.clone(), to };
            (!Weight::of(|out| rules.judge_move(state, &step, out)).stops_search()).then_some(step)
        });
        targets.into_iter().map(Move::Upgrade).chain(provision).chain(replacements).collect()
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
        states.sort_unstable();
        states
    }
}
