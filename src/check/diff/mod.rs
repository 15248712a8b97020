//! Holds an approved plan against the estate and the catalog of today.

mod approved;
mod progress;

use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::Serialize;

pub use self::approved::Approved;
use self::approved::{Record, RecordedStep};
use self::progress::{Outcome, Progress};
use crate::catalog::Catalog;
use crate::estate::Estate;
use crate::finding::{Applies, Harm};
use crate::io::json::FORMAT;
use crate::plan::{Plan, PlanError, Step, Verdict};
use crate::sorting::SortIterator;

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

pub fn diff(catalog: &Catalog, approved: &Approved, estate: &Estate, as_of: NaiveDate) -> Result<Diff, PlanError> {
    let (plan, record) = (approved.plan_again(catalog, estate, as_of)?, &approved.record);
    let mut diff = Diff {
        format: FORMAT,
        as_of,
        blocked: plan.verdict == Verdict::Blocked && record.verdict != Verdict::Blocked.to_string(),
        risks: new_risks(record, &plan),
        end: End { approved: approved.end(), now: plan.schedule.end },
        titles: titles(approved, &plan),
        ..Diff::default()
    };
    diff.place_steps(&record.steps, &plan.steps, &Progress::new(catalog, approved, &plan));
    diff.holds = diff.added.is_empty()
        && diff.dropped.is_empty()
        && diff.changed.is_empty()
        && !diff.blocked
        && (diff.risks.is_empty() || record.risks.is_none());
    Ok(diff)
}

impl Diff {
    fn place_steps(&mut self, approved: &[RecordedStep], today: &[Step], progress: &Progress) {
        let (mut matched, mut missing) = (HashSet::default(), Vec::new());
        for (place, step) in approved.iter().enumerate() {
            match progress.outcome(place, step) {
                Outcome::Left(id) => {
                    matched.extend(id);
                    self.left.push(step.key.clone());
                }
                Outcome::Done => self.done.push(step.key.clone()),
                Outcome::Unconfirmed => self.unconfirmed.push(step.key.clone()),
                Outcome::Missing => missing.push(step),
            }
        }
        // A new step to the same line as a missing one is that step with another target.
        let line = |key: &str| progress.key(key).map(|key| key.of_line());
        let mut new = today.iter().filter(|it| !matched.contains(&it.id)).rev().into_group_map_by(|it| line(&it.key));
        for RecordedStep { key, to, .. } in missing {
            match new.get_mut(&line(key)).and_then(Vec::pop) {
                Some(new) => self.changed.push(Changed { key: key.clone(), was: to.clone(), now: new.to.clone() }),
                None => self.dropped.push(key.clone()),
            }
        }
        self.added = new.into_values().flatten().ordered_by_key(|it| it.id).map(|it| it.key.clone()).collect();
    }
}

fn titles(Approved { order, record }: &Approved, plan: &Plan) -> HashMap<String, (Option<String>, String)> {
    let today = plan.steps.iter().map(|it| (&it.key, &it.cluster, &it.text));
    let approved = record.steps.iter().zip(&order.steps).map(|(step, it)| (&step.key, &it.cluster, &it.text));
    today.chain(approved).map(|(key, cluster, text)| (key.clone(), (cluster.clone(), text.clone()))).collect()
}

fn new_risks(record: &Record, plan: &Plan) -> Vec<NewRisk> {
    let mut known = HashSet::default();
    for step in &record.steps {
        known.extend(step.rule.iter().flat_map(|id| [(&**id, false), (&**id, true)]));
        known.extend(step.risks.iter().flat_map(|risk| [(&*risk.id, false), (&*risk.id, risk.applies == "yes")]));
    }
    let all = plan.steps.iter().flat_map(|step| step.risks.iter().map(move |risk| (risk, step)));
    let new = all.filter(|(risk, _)| !known.contains(&(&*risk.id, risk.applies == Applies::Yes)));
    let new = new.ordered_by_key(|(risk, _)| (risk.applies, risk.harm)).unique_by(|(risk, _)| &risk.id);
    new.map(|(it, step)| NewRisk {
        id: it.id.clone(),
        applies: it.applies,
        harm: it.harm,
        title: it.title.clone(),
        step: step.key.clone(),
    })
    .collect()
}
