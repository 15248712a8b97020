//! Decides which procedures of a document stand once, after its steps, and what each step then has to give them.

use std::rc::Rc;

use indexmap::IndexMap;

use super::instructions::Instruction;
use super::procedure::{Procedure, Value, Values};

/// A procedure, with the values that cannot be variables in it.
type Key<'i> = (*const Procedure, Vec<Option<&'i String>>);

fn key<'i>(procedure: &Rc<Procedure>, instruction: &'i Instruction) -> Key<'i> {
    (Rc::as_ptr(procedure), procedure.fixed.iter().map(|value| instruction.values.get(value)).collect())
}

pub struct Shared<'i> {
    pub procedure: &'i Procedure,
    /// The values in which all its steps agree.
    pub known: Values,
    pub steps: Vec<usize>,
}

impl Shared<'_> {
    /// The values that its steps give it.
    pub fn variables(&self) -> impl Iterator<Item = Value> {
        let is_given =
            |value: &Value| !(self.known.contains_key(value) || self.procedure.is_for_wave && value.is_of_cluster());
        self.procedure.used.iter().copied().filter(is_given)
    }
}

pub struct Sharing<'i>(IndexMap<Key<'i>, Shared<'i>, foldhash::fast::RandomState>);

impl<'i> Sharing<'i> {
    /// A step that alone has its last procedure, which is its main one, has all of its procedures written out in place.
    pub fn of(steps: &[(usize, &'i Instruction)]) -> Self {
        let main = |it: &'i Instruction| it.procedures.last().map(|procedure| key(procedure, it));
        let uses = itertools::Itertools::counts_by(steps.iter(), |(_, it)| main(it));
        let mut all = IndexMap::default();
        for &(id, instruction) in steps.iter().filter(|(_, it)| uses[&main(it)] > 1) {
            for procedure in &instruction.procedures {
                let new = || Shared { procedure, known: instruction.values.clone(), steps: Vec::new() };
                let shared = all.entry(key(procedure, instruction)).or_insert_with(new);
                shared.known.retain(|value, word| instruction.values.get(value) == Some(word));
                shared.steps.push(id);
            }
        }
        Self(all)
    }

    /// The procedures of a step with their numbers, unless they stand in place.
    pub fn of_step(&self, instruction: &'i Instruction) -> Option<Vec<(usize, &Shared<'i>)>> {
        let numbered = |procedure| self.0.get_full(&key(procedure, instruction)).map(|(place, _, it)| (place + 1, it));
        instruction.procedures.iter().map(numbered).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = (usize, &Shared<'i>)> {
        (1..).zip(self.0.values())
    }
}
