//! What the templates know of a gate or a risk.

use serde::Serialize;

use super::variables::quote;
use crate::catalog::{Gate, Probe};
use crate::finding::{Applies, Risk};
use crate::plan::GateContext;
use crate::report::markdown::escape;
use crate::report::{Sources, outline};
use crate::version::Version;

#[derive(Serialize)]
pub struct GateFacts<'a> {
    id: &'a str,
    template: Option<String>,
    pub mirror: Option<String>,
    tool_version: Option<&'a Version>,
    is_final: bool,
    probe: Option<ProbeFacts>,
}

/// Each part is one word of the shell.
#[derive(Serialize)]
pub struct ProbeFacts {
    function: &'static str,
    problem: String,
    filter: String,
    arguments: Vec<String>,
}

/// A risk in a step's list, in Markdown.
#[derive(Serialize)]
pub struct RiskFacts<'a> {
    label: String,
    is_unknown: bool,
    title: String,
    /// Absent if the risk has a step of its own.
    text: Option<String>,
    afterwards: Option<String>,
    source: String,
    gate: GateFacts<'a>,
}

impl ProbeFacts {
    pub fn of(id: &str, probe: &Probe, filter: &str) -> Self {
        let (function, arguments) = match &probe.path {
            Some(path) => ("probe_path", vec![path.clone(), probe.lines.clone()]),
            None => ("probe", [vec![probe.resource.clone()], probe.scope()].concat()),
        };
        let (problem, arguments) = (quote(&format!("{id}: {}", probe.problem)), arguments.iter().map(|it| quote(it)));
        Self { function, problem, filter: quote(filter), arguments: arguments.collect() }
    }
}

impl<'a> GateFacts<'a> {
    /// `context` is that of the step which the gate guards.
    pub fn of(gate: &'a Gate, context: Option<&GateContext>) -> Self {
        let [template, mirror, _] = gate.template_paths();
        let probe = gate.probe.as_ref().map(|probe| {
            ProbeFacts::of(&gate.id, probe, &context.map_or(probe.filter.clone(), |it| it.filter(&probe.filter)))
        });
        Self {
            id: &gate.id,
            template,
            mirror,
            tool_version: gate.tool_version.as_ref(),
            is_final: gate.irreversible,
            probe,
        }
    }
}

impl<'a> RiskFacts<'a> {
    pub fn of(risk: &Risk, gate: GateFacts<'a>, sources: &mut Sources) -> Self {
        let before = (!risk.has_step).then(|| Risk { afterwards: None, ..risk.clone() }.in_full());
        Self {
            label: outline::risk_label(risk),
            is_unknown: risk.applies == Applies::Unknown,
            title: escape(&risk.title),
            text: before.as_deref().map(escape),
            afterwards: risk.afterwards.as_deref().map(escape),
            source: sources.link(Some(&risk.source), Some(risk.confidence)),
            gate,
        }
    }
}
