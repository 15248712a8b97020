//! Finds a gate, or those of one kind of step, without going through all of them.

use foldhash::HashMap;
use itertools::iproduct;
use strum::IntoEnumIterator;

use super::{Catalog, Gate};
use crate::action::Action;
use crate::version::Distribution;

/// An action, and the distribution of its cluster if it has one.
type Kind = (Action, Option<Distribution>);

/// Places among [`Catalog::gates`].
#[derive(Debug, Default)]
pub struct GatePlaces {
    all: HashMap<Kind, Vec<usize>>,
    faults: HashMap<Kind, Vec<usize>>,
    by_id: HashMap<String, usize>,
}

impl GatePlaces {
    pub fn of<'g>(gates: impl Iterator<Item = &'g Gate>) -> Self {
        let mut places = Self::default();
        for (place, gate) in gates.enumerate() {
            places.by_id.entry(gate.id.clone()).or_insert(place);
            let kinds = iproduct!(gate.guards.iter().copied(), Distribution::iter().map(Some).chain([None]));
            for kind in kinds.filter(|&(action, distribution)| gate.guards(action, distribution)) {
                places.all.entry(kind).or_default().push(place);
                places.faults.entry(kind).or_default().extend(gate.steers().then_some(place));
            }
        }
        places
    }
}

impl Catalog {
    pub(crate) fn gate(&self, id: &str) -> Option<&Gate> {
        self.gate_places.by_id.get(id).map(|&place| self.gate_at(place))
    }

    pub(crate) fn gates_of(&self, kind: Kind) -> impl Iterator<Item = &Gate> {
        self.gates_at(self.gate_places.all.get(&kind))
    }

    /// Those of them that plans go round.
    pub(crate) fn faults_of(&self, kind: Kind) -> impl Iterator<Item = &Gate> {
        self.gates_at(self.gate_places.faults.get(&kind))
    }

    fn gates_at<'c>(&'c self, places: Option<&'c Vec<usize>>) -> impl Iterator<Item = &'c Gate> {
        places.into_iter().flatten().map(|&place| self.gate_at(place))
    }

    fn gate_at(&self, place: usize) -> &Gate {
        let (gates, risks) = (&self.tables.gates, &self.tables.risks);
        gates.get(place).unwrap_or_else(|| &risks[place - gates.len()])
    }
}
