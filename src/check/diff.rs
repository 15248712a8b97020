//! Holds an approved plan against the estate and the catalog of today.

use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Order, with_routes_of};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Estate, RawFields, Side};
use crate::finding::{Applies, Harm};
use crate::io::InputError;
use crate::io::json::FORMAT;
use crate::plan::{
    self, Change, EstateState, Operation, Owner, Plan, PlanError, PlanOptions, Step, StepKey, TaskCause, Verdict,
};

/// Progress against an approved plan, and how today's plan differs from it.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "diff")]
pub struct Diff {
    format: u32,
    /// The day that today's plan was made for.
    pub as_of: NaiveDate,
    /// Whether the approved plan is still the plan.
    pub holds: bool,
    /// Whether today's plan is blocked, and the approved one was not.
    pub blocked: bool,
    /// The keys of the approved steps that the estate has been through.
    pub done: Vec<String>,
    /// Those that follow a finished upgrade, and are not in the estate's `done`.
    pub unconfirmed: Vec<String>,
    /// Those that are still to do, as they were approved.
    pub left: Vec<String>,
    /// The keys of the steps that only today's plan has.
    pub added: Vec<String>,
    /// Those of the approved steps that are neither done nor planned.
    pub dropped: Vec<String>,
    /// The approved steps that now lead to another patch.
    pub changed: Vec<Changed>,
    /// The risks that the approved plan did not have, or did not know to apply.
    pub risks: Vec<NewRisk>,
    /// The day of the last window.
    pub end: End,
    /// By key, the cluster of each step and what it does.
    #[serde(skip)]
    pub titles: HashMap<String, (Option<String>, String)>,
}

/// A step whose target has changed.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Changed {
    /// Its key in the approved plan.
    pub key: String,
    /// Its approved target.
    pub was: String,
    /// Its target today.
    pub now: String,
}

/// A risk that the approver has not seen.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NewRisk {
    /// Its id.
    pub id: String,
    /// Whether it applies.
    pub applies: Applies,
    /// What it can do.
    pub harm: Harm,
    /// What to do, in a few words.
    pub title: String,
    /// The key of the first step that meets it.
    pub step: String,
}

/// When a plan ends.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct End {
    /// By the approved plan, if that has a date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<NaiveDate>,
    /// By today's, if any step is left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now: Option<NaiveDate>,
}

/// What `diff` needs of a plan's JSON, besides its order.
#[derive(Deserialize)]
struct Record {
    verdict: String,
    /// A plan from before risks were known has none.
    risks: Option<serde::de::IgnoredAny>,
    steps: Vec<RecordedStep>,
    schedule: RecordedSchedule,
}

#[derive(Deserialize)]
struct RecordedStep {
    key: String,
    to: String,
    rule: Option<String>,
    #[serde(default)]
    covers: Vec<String>,
    #[serde(default)]
    risks: Vec<RecordedRisk>,
}

#[derive(Deserialize)]
struct RecordedRisk {
    id: String,
    applies: String,
}

#[derive(Deserialize)]
struct RecordedSchedule {
    end: Option<NaiveDate>,
    windows: Vec<RecordedWindow>,
}

#[derive(Deserialize)]
struct RecordedWindow {
    date: Option<NaiveDate>,
}

pub struct Approved {
    order: Order,
    record: Record,
}

impl Approved {
    pub fn parse(json: &str, catalog: &Catalog) -> Result<Self, InputError> {
        let not_a_plan =
            || InputError::new("this is not a plan's JSON").help("name the approved plan, and then the estate");
        let order = Order::is_json(json).then(|| Order::parse(json, catalog)).ok_or_else(not_a_plan)??;
        let record =
            serde_json::from_str(json).map_err(|error| InputError::new(format!("not a whole plan: {error}")))?;
        Ok(Self { order, record })
    }

    /// Today's plan has the approved goal and routes, and the approved schedule where the estate says nothing.
    fn plan_again(&self, catalog: &Catalog, estate: &Estate, as_of: NaiveDate) -> Result<Plan, PlanError> {
        let planned = self.order.start().unwrap_or(estate);
        let mut estate = with_routes_of(estate, planned);
        estate.pace = planned.pace.overridden_by(&RawFields::from(&estate.pace)).map_err(|it| it.error)?;
        plan::draft(catalog, &estate, &PlanOptions { goal: planned.intent.goal.clone(), ..PlanOptions::new(as_of) })
    }
}

/// Tells which approved changes an estate has been through.
struct Progress<'a> {
    now: EstateState<'a>,
    /// Whether the new Rancher of the approved plan has become the only one.
    has_moved: bool,
}

impl Progress<'_> {
    fn is_past(&self, operation: &Operation) -> bool {
        let is_gone = operation.cluster.is_some() && self.now.subject(operation).is_none();
        match operation.change.action() {
            _ if !self.has_moved => self.now.is_past(operation),
            Action::RetireRancher | Action::DetachCluster | Action::RegisterCluster => true,
            _ => is_gone || self.now.is_past(&Operation { side: Side::Old, ..operation.clone() }),
        }
    }

    fn key(&self, text: &str) -> Option<StepKey> {
        let key = self.now.read_key(text)?;
        Some(if self.has_moved && key.owner == Owner::NewRancher {
            StepKey { owner: Owner::Rancher, ..key }
        } else {
            key
        })
    }
}

pub fn diff(catalog: &Catalog, approved: &Approved, estate: &Estate, as_of: NaiveDate) -> Result<Diff, PlanError> {
    let (plan, Approved { order, record }) = (approved.plan_again(catalog, estate, as_of)?, approved);
    let operations = order.steps.iter().filter_map(|step| step.operation()).collect_vec();
    let now = plan.initial_state(catalog);
    let installed = operations.iter().find(|it| it.side == Side::New).and_then(|it| it.change.rancher());
    let has_moved = estate.new_rancher.is_none()
        && installed.is_some_and(|it| Some(it) <= now.ranchers.old.stated_rancher.as_ref());
    let progress = Progress { now, has_moved };
    let marked: HashSet<StepKey> = estate.intent.done.iter().filter_map(|key| progress.key(key)).collect();

    let mut today = HashMap::<String, &Step>::default();
    for step in &plan.steps {
        today.extend([step].into_iter().chain(&step.covers).map(|it| (it.key.clone(), step)));
    }
    let on_steps =
        plan.steps.iter().flat_map(|step| step.risks.iter().map(|risk| (step.cluster.as_deref(), &*risk.id)));
    let on_steps: HashSet<_> = on_steps.collect();
    let mut result = Diff { format: FORMAT, as_of, ..Diff::default() };
    let (mut matched, mut missing) = (HashSet::default(), Vec::new());
    for (place, (step, operation)) in record.steps.iter().zip(&operations).enumerate() {
        let key = progress.key(&step.key);
        let planned = key
            .iter()
            .map(StepKey::to_string)
            .chain([step.key.clone()])
            .chain(step.covers.iter().cloned())
            .find_map(|it| today.get(&it));
        let list = match (&operation.change, planned) {
            (_, Some(planned)) => {
                matched.insert(planned.id);
                &mut result.left
            }
            (Change::Task(_), _) if key.as_ref().is_some_and(|key| marked.contains(key)) => &mut result.done,
            (Change::Task(name), _) => {
                let follows =
                    matches!(&name.cause, Some(TaskCause::Gate(id)) if catalog.gate(id).is_some_and(|it| it.after));
                let is_its_change = |it: &&Operation| {
                    !matches!(it.change, Change::Task(_))
                        && (it.cluster == operation.cluster || !step.covers.is_empty())
                };
                let change = if follows {
                    operations[..place].iter().rfind(is_its_change)
                } else {
                    operations[place..].iter().find(is_its_change)
                };
                match change.is_none_or(|it| progress.is_past(it)) {
                    true if follows => &mut result.unconfirmed,
                    true => &mut result.done,
                    // A task of an earlier release may be a risk on its step now.
                    false
                        if on_steps
                            .contains(&(operation.cluster.as_deref(), step.rule.as_deref().unwrap_or_default())) =>
                    {
                        &mut result.left
                    }
                    false => {
                        missing.push((step, key));
                        continue;
                    }
                }
            }
            _ if progress.is_past(operation) => &mut result.done,
            _ => {
                missing.push((step, key));
                continue;
            }
        };
        list.push(step.key.clone());
    }

    let new = plan.steps.iter().filter(|step| !matched.contains(&step.id)).rev();
    let mut by_line = new.into_group_map_by(|step| progress.key(&step.key).map(|key| key.of_line()));
    for (step, key) in missing {
        match by_line.get_mut(&key.map(|it| it.of_line())).and_then(Vec::pop) {
            Some(new) => {
                result.changed.push(Changed { key: step.key.clone(), was: step.to.clone(), now: new.to.clone() })
            }
            None => result.dropped.push(step.key.clone()),
        }
    }
    result.added = by_line.into_values().flatten().sorted_by_key(|step| step.id).map(|step| step.key.clone()).collect();
    result.risks = new_risks(record, &plan);
    result.blocked = plan.verdict == Verdict::Blocked && record.verdict != Verdict::Blocked.to_string();
    result.holds = result.added.is_empty()
        && result.dropped.is_empty()
        && result.changed.is_empty()
        && !result.blocked
        && (result.risks.is_empty() || record.risks.is_none());
    let approved_end = record.schedule.end.or(record.schedule.windows.last().and_then(|window| window.date));
    result.end = End { approved: approved_end, now: plan.schedule.end };
    let approved = record
        .steps
        .iter()
        .zip(&order.steps)
        .map(|(step, it)| (step.key.clone(), (it.cluster.clone(), it.text.clone())));
    result.titles =
        plan.steps.iter().map(|it| (it.key.clone(), (it.cluster.clone(), it.text.clone()))).chain(approved).collect();
    Ok(result)
}

fn new_risks(record: &Record, plan: &Plan) -> Vec<NewRisk> {
    let mut known = HashSet::default();
    for step in &record.steps {
        known.extend(step.rule.iter().flat_map(|id| [(&**id, false), (&**id, true)]));
        known.extend(step.risks.iter().flat_map(|risk| [(&*risk.id, false), (&*risk.id, risk.applies == "yes")]));
    }
    let all = plan.steps.iter().flat_map(|step| step.risks.iter().map(move |risk| (risk, step)));
    let new = all.filter(|(risk, _)| !known.contains(&(&*risk.id, risk.applies == Applies::Yes)));
    let new = new.sorted_by_key(|(risk, _)| (risk.applies, risk.harm)).unique_by(|(risk, _)| &risk.id);
    new.map(|(it, step)| NewRisk {
        id: it.id.clone(),
        applies: it.applies,
        harm: it.harm,
        title: it.title.clone(),
        step: step.key.clone(),
    })
    .collect()
}
