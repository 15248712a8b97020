//! The catalog's gates: what to check before the step that first reaches a version.

use super::{Objections, Role, Rules, State, Weight};
use crate::catalog::{Audience, Edition, Gate};
use crate::estate::Install;
use crate::version::Version;

pub fn hop(rules: &Rules, target: &Version, out: &mut Objections) {
    let is_crossed = |version: &Version| rules.rancher.as_ref().is_some_and(|from| from < version) && version <= target;
    for gate in &rules.catalog.tables.gates {
        let could_be_leaving = |version| rules.stated_rancher.as_ref().is_some_and(|stated| stated.could_be(version));
        if gate.rancher.as_ref().is_some_and(is_crossed)
            && gate.leaving.as_ref().is_none_or(could_be_leaving)
            && concerns(gate, rules, None)
        {
            raise(gate, out);
        }
    }
}

pub fn upgrade(rules: &Rules, state: &State, target: &Version, out: &mut Objections) {
    let is_crossed = |minor| state.minor() < minor && minor <= target.minor();
    for gate in &rules.catalog.tables.gates {
        let applies = gate.distributions.contains(&state.distribution) && concerns(gate, rules, Some(state));
        if applies && gate.kubernetes.is_none_or(is_crossed) {
            raise(gate, out);
        }
    }
}

fn concerns(gate: &Gate, rules: &Rules, state: Option<&State>) -> bool {
    match gate.only {
        None => true,
        Some(Audience::Helm) => rules.install == Install::Helm,
        Some(Audience::Prime) => rules.edition == Edition::Prime,
        Some(Audience::Local) => state.is_some_and(|state| state.role == Role::Local),
        Some(Audience::ImportedWindows) => {
            state.is_some_and(|state| state.role == Role::Imported && state.has_windows())
        }
    }
}

fn raise(gate: &Gate, out: &mut Objections) {
    out.raise_as(Weight::Warning, &gate.id, Some(&gate.basis), || gate.text.clone());
}
