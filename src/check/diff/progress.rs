//! Tells what has become of each step of an approved plan.

use foldhash::{HashMap, HashSet};

use super::approved::{Approved, RecordedStep};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::Side;
use crate::plan::{Change, EstateState, Operation, Owner, Plan, Step, StepKey, TaskCause};

pub enum Outcome {
    /// With the id of its step in today's plan. A task of an earlier release may be a risk on a step now, and has none.
    Left(Option<usize>),
    Done,
    /// It follows a finished upgrade, and is not in the estate's `done`.
    Unconfirmed,
    /// Neither done nor planned.
    Missing,
}

pub struct Progress<'a> {
    /// Those of the approved steps.
    operations: Vec<Operation>,
    now: EstateState<'a>,
    /// Whether the new Rancher of the approved plan has become the only one.
    has_moved: bool,
    marked_done: HashSet<StepKey>,
    /// By its own key, and by the keys that it covers.
    planned: HashMap<&'a str, &'a Step>,
    /// The cluster and the id of each risk in today's plan.
    risks: HashSet<(Option<&'a str>, &'a str)>,
}

impl<'a> Progress<'a> {
    pub fn new(catalog: &'a Catalog, approved: &Approved, today: &'a Plan) -> Self {
        let operations = Vec::from_iter(approved.order.steps.iter().filter_map(|step| step.operation()));
        let now = today.initial_state(catalog);
        let installed = operations.iter().find(|it| it.side == Side::New).and_then(|it| it.change.rancher());
        let has_moved = today.start.new_rancher.is_none()
            && installed.is_some_and(|it| Some(it) <= now.ranchers.old.stated_rancher.as_ref());
        let (mut planned, mut risks) = (HashMap::default(), HashSet::default());
        for step in &today.steps {
            planned.extend([step].into_iter().chain(&step.covers).map(|it| (&*it.key, step)));
            risks.extend(step.risks.iter().map(|risk| (step.cluster.as_deref(), &*risk.id)));
        }
        let mut progress = Self { operations, now, has_moved, marked_done: HashSet::default(), planned, risks };
        progress.marked_done = today.start.intent.done.iter().filter_map(|key| progress.key(key)).collect();
        progress
    }

    /// What has become of the approved step at `place`.
    pub fn outcome(&self, place: usize, step: &RecordedStep) -> Outcome {
        let (key, operation) = (self.key(&step.key), &self.operations[place]);
        let respelled = key.as_ref().map(StepKey::to_string);
        let mut keys = respelled.iter().chain([&step.key]).chain(&step.covers);
        match (keys.find_map(|it| self.planned.get(&**it)), &operation.change) {
            (Some(planned), _) => Outcome::Left(Some(planned.id)),
            (_, Change::Task(_)) if key.is_some_and(|key| self.marked_done.contains(&key)) => Outcome::Done,
            (_, Change::Task(name)) => self.outcome_of_task(place, step, name.cause.as_ref()),
            _ if self.is_past(operation) => Outcome::Done,
            _ => Outcome::Missing,
        }
    }

    /// A task leaves no trace in the estate, so it goes by the change that it belongs to.
    fn outcome_of_task(&self, place: usize, step: &RecordedStep, cause: Option<&TaskCause>) -> Outcome {
        let follows =
            matches!(cause, Some(TaskCause::Gate(id)) if self.now.catalog().gate(id).is_some_and(|it| it.after));
        let (cluster, (earlier, later)) = (&self.operations[place].cluster, self.operations.split_at(place));
        let is_its_change = |it: &&Operation| {
            !matches!(it.change, Change::Task(_)) && (it.cluster == *cluster || !step.covers.is_empty())
        };
        let change = if follows { earlier.iter().rfind(is_its_change) } else { later.iter().find(is_its_change) };
        let is_risk = step.rule.as_deref().is_some_and(|id| self.risks.contains(&(cluster.as_deref(), id)));
        match change.is_none_or(|it| self.is_past(it)) {
            true if follows => Outcome::Unconfirmed,
            true => Outcome::Done,
            false if is_risk => Outcome::Left(None),
            false => Outcome::Missing,
        }
    }

    fn is_past(&self, operation: &Operation) -> bool {
        let is_gone = operation.cluster.is_some() && self.now.subject(operation).is_none();
        match operation.change.action() {
            _ if !self.has_moved => self.now.is_past(operation),
            Action::RetireRancher | Action::DetachCluster | Action::RegisterCluster => true,
            _ => is_gone || self.now.is_past(&Operation { side: Side::Old, ..operation.clone() }),
        }
    }

    /// A key as today's plan would have it.
    pub fn key(&self, text: &str) -> Option<StepKey> {
        let key = self.now.read_key(text)?;
        Some(if self.has_moved && key.owner == Owner::NewRancher {
            StepKey { owner: Owner::Rancher, ..key }
        } else {
            key
        })
    }
}
