//! The rules and gates that plans are held to, by their ids.

use super::{Cell, Grid, Matrix, Row, View};
use crate::catalog::{Basis, Gate};

pub fn matrices() -> Vec<Matrix> {
    vec![Matrix::new("rules", "Rules and gates", grid)]
}

fn grid<'a>(view: View<'a, '_>) -> Grid<'a> {
    let tables = &view.catalog.tables;
    let rules = tables.rules.iter().map(|rule| row(rule.id, rule.strength, &rule.text, &rule.basis));
    let gates = tables.gates.iter().map(|gate| row(&gate.id, guarded(gate), &gate.text, &gate.basis));
    Grid {
        corner: "Id",
        columns: ["Kind", "Confidence"].map(String::from).into(),
        rows: rules.chain(gates).collect(),
        legend: &[],
    }
}

fn guarded(gate: &Gate) -> String {
    match (&gate.rancher, gate.kubernetes) {
        (Some(version), _) => format!("gate at Rancher {version}"),
        (None, Some(minor)) => format!("gate at Kubernetes {minor}"),
        (None, None) => "gate at every upgrade".into(),
    }
}

fn row<'a>(id: impl ToString, kind: impl ToString, text: &str, basis: &'a Basis) -> Row<'a> {
    let shared = Cell { details: vec![text.into()], bases: vec![basis], ..Cell::default() };
    Row::record(id, vec![Cell::text(kind), Cell::text(basis.confidence)], &shared)
}
