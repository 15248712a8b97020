//! The tasks around a change: those of its gates, and the rebuilding of Windows images.

use std::slice::from_ref;

use foldhash::HashSet;

use super::{GateContext, Gates};
use crate::catalog::{Each, Gate, Isolation};
use crate::conditions::Truth;
use crate::finding::{Finding, Reason, Rule, Severity};
use crate::plan::draft::Task;
use crate::plan::{Change, Endpoint, EstateState, Operation, PlannedCluster, StepKey, StepName, TaskCause};
use crate::rules::ClusterChange;
use crate::version::WindowsRelease;

/// What is due around a change that is about to be made.
#[derive(Default)]
pub struct Due<'a> {
    /// In their order.
    pub tasks: Vec<Task<'a>>,
    /// The risks of the step, and the gates before it that are not known to apply.
    pub listed: Vec<(&'a Gate, Truth)>,
    /// The gates that are only notes on the step.
    pub notes: Vec<&'a Gate>,
}

impl<'a> Gates<'a> {
    /// `context` is that of `operation`, if gates can guard it.
    pub fn due(
        &mut self,
        estate: &EstateState<'a>,
        operation: &Operation,
        context: Option<&GateContext<'_, 'a>>,
        done: &HashSet<StepKey>,
    ) -> Due<'a> {
        let mut due = Due { tasks: image_rebuilds(estate, operation), ..Due::default() };
        due.tasks.retain(|task| !done.contains(&task.key()));
        let Some(context) = context else { return due };
        for (gate, applies) in self.of(context) {
            let is_done = !done.is_empty()
                && (gate.mirror.is_some() && done.contains(&estate.mirror_key(operation))
                    || done.contains(&StepKey { owner: operation.owner(), name: context.name(gate) }));
            due.notes.extend(gate.is_note(applies).then_some(gate));
            due.tasks.extend((gate.is_step(applies) && !is_done).then(|| context.task(gate, applies)));
            // A risk that applies stays on its step, which has what to do afterwards.
            due.listed
                .extend((gate.is_listed(applies) && (applies == Truth::Yes || !is_done)).then_some((gate, applies)));
        }
        due
    }
}

impl<'a> GateContext<'_, 'a> {
    /// A gate that is due more than once has the step in its key.
    fn name(&self, gate: &Gate) -> StepName {
        let to = Endpoint::Version(self.to.clone());
        let (component, target) = match gate.repetition() {
            None => (None, None),
            Some(Each::Line) => (None, Some(to.line())),
            Some(Each::Step) => (self.operation.change.component().filter(|_| gate.addon.is_none()).cloned(), Some(to)),
        };
        StepName { component, target, ..StepName::task(TaskCause::Gate(gate.id.clone())) }
    }

    pub fn task(&self, gate: &'a Gate, applies: Truth) -> Task<'a> {
        let (risk, [from, _]) = (self.risk(gate, applies), self.estate.ends(self.operation));
        let text = risk.in_full();
        Task {
            name: self.name(gate),
            guarded: self.operation.clone(),
            ends: [from, Endpoint::Version(self.to.clone())],
            gate: Some(gate),
            is_check: applies == Truth::Unknown,
            text: risk.title,
            reason: Reason { rule: risk.id, text, source: risk.source, confidence: risk.confidence },
        }
    }

    pub fn note(&self, gate: &Gate) -> Finding {
        self.estate.catalog().cite(Finding::new(Severity::Note, &gate.id, self.filled(&gate.text)), Some(&gate.basis))
    }
}

/// A task for each Windows release whose images run on none of the nodes that the workloads go to.
fn image_rebuilds<'a>(estate: &EstateState<'a>, operation: &Operation) -> Vec<Task<'a>> {
    let (catalog, Some(PlannedCluster { state, .. })) = (estate.catalog(), estate.subject(operation)) else {
        return Vec::new();
    };
    let (built_for, hosts) = match (&operation.change, &state.successor) {
        (Change::Cluster(ClusterChange::ReplaceWindows { from, to }), _) => (from_ref(from), from_ref(to)),
        (Change::Cluster(ClusterChange::MigrateWorkloads), Some(successor)) => {
            (&state.windows[..], &successor.windows[..])
        }
        _ => return Vec::new(),
    };
    let rebuild = |from: &WindowsRelease| {
        let runs_on = |host| catalog.windows_image(host, from).is_some_and(|row| row.isolation == Isolation::Process);
        let to = hosts.first().filter(|_| !hosts.iter().any(|host| host == from || runs_on(host)))?;
        let why = format!(
            "An image built for Windows {from} does not run on a {to} node. Keep the old tags until the old nodes are gone."
        );
        let ends = [from, to].map(|release| Endpoint::Windows(release.clone()));
        Some(Task {
            name: StepName { target: Some(ends[0].clone()), ..StepName::task(TaskCause::Rule(Rule::WindowsImage)) },
            guarded: operation.clone(),
            ends,
            gate: None,
            is_check: false,
            text: format!("Rebuild the Windows {from} images for {to}"),
            reason: catalog.reason(Rule::WindowsImage, catalog.windows_image(to, from).map(|row| &row.basis), why),
        })
    };
    built_for.iter().filter_map(rebuild).collect()
}
