//! Turns the answers into results, and those into a state for each step.

use chrono::NaiveDate;
use foldhash::HashSet;
use itertools::Itertools;
use serde::Serialize;

use super::Scope;
use super::questions::{Answer, Question, Questions};
use super::reach::Ways;
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Estate, Side};
use crate::finding::Confidence;
use crate::plan::{Plan, Step};
use crate::sorting::SortIterator;

/// What the live estate says of the steps of a plan.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "preflight")]
pub struct Preflight {
    format: u32,
    /// The day that the plan was made for.
    pub as_of: NaiveDate,
    /// Whether it says if a step worked, and not if steps can start.
    pub after: bool,
    /// With `after`, whether it could compare with a run from before the step.
    pub compared: bool,
    /// The steps that were judged, and the later ones that have a result which is no pass.
    pub steps: Vec<StepState>,
    /// One for each check that was made. A check that several steps share stands at the first.
    pub results: Vec<CheckResult>,
    #[serde(skip)]
    settled: Vec<Settled>,
}

/// A step, and what its results come to.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StepState {
    /// Its key.
    pub key: String,
    /// Its number, if it is still in the plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<usize>,
    /// Its cluster. A step of Rancher has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// What it does.
    pub text: String,
    /// Whether its state decides the exit status.
    pub judged: bool,
    /// The numbers of the upgrades that have to come first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waits_for: Vec<usize>,
    /// After a step, `ready` means that it worked.
    pub state: Readiness,
    /// Whether the cluster was seen to run what the estate says.
    #[serde(skip)]
    pub is_as_stated: bool,
    /// Whether the version of its cluster or Rancher shows that it was taken.
    #[serde(skip)]
    pub shows_in_version: bool,
}

/// The best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Readiness {
    /// Nothing that could be read stands in its way.
    Ready,
    /// Something could not be read.
    Unknown,
    /// Some answers have yet to come. Only the app shows this.
    Reading,
    /// Something stands in its way.
    NotReady,
}

/// The result of one check in one cluster.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckResult {
    /// The id of the check, gate or risk.
    pub rule: String,
    /// The cluster that it is about. A result about Rancher has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// The key of the step that it matters for.
    pub step: String,
    /// What came of it.
    pub result: Outcome,
    /// Whether it is a `fail` that stands in the way of that step. Any other is only worth knowing.
    pub blocks: bool,
    /// The names of what was found.
    pub objects: Vec<String>,
    /// What was found, what to check, or why it could not be read.
    pub text: String,
    /// What to do.
    pub remedy: String,
    /// What the estate silences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub silenced: Vec<Silenced>,
    /// The address of its source.
    pub source: String,
    /// How sure that is.
    pub confidence: Confidence,
}

/// What came of a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It found nothing, or only what is silenced.
    Pass,
    /// It found `objects`.
    Fail,
    /// It could not tell.
    Unknown,
    /// Only a person can check it.
    Manual,
}

/// An object that a `[[silence]]` of the estate covers.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Silenced {
    /// Its name.
    pub object: String,
    /// The estate's reason.
    pub reason: String,
}

/// Whether a risk applies to a cluster, or else to the Rancher of `side`.
#[derive(Debug, Clone)]
struct Settled {
    cluster: Option<String>,
    side: Side,
    risk: String,
    applies: bool,
}

impl StepState {
    pub(super) fn of(plan: &Plan, step: &Step, judged: bool) -> Self {
        let mut waits_for = Vec::new();
        let mut open = if judged { step.after.clone() } else { Vec::new() };
        while let Some(earlier) = open.pop().map(|id| &plan.steps[id - 1]) {
            if earlier.guarded.is_some() { open.extend(&earlier.after) } else { waits_for.push(earlier.id) }
        }
        let (key, cluster, text) = (&step.key, step.cluster.as_deref(), step.text.clone());
        let waits_for = waits_for.into_iter().ordered_set();
        let shows_in_version = matches!(step.action, Action::UpgradeRancher | Action::UpgradeCluster);
        Self { id: Some(step.id), text, judged, waits_for, shows_in_version, ..Self::past(key, cluster) }
    }

    /// A step that the estate has been through.
    pub(super) fn past(key: &str, cluster: Option<&str>) -> Self {
        let (cluster, state) = (cluster.map(Into::into), Readiness::Ready);
        Self {
            key: key.into(),
            id: None,
            cluster,
            text: key.into(),
            judged: true,
            waits_for: Vec::new(),
            state,
            is_as_stated: true,
            shows_in_version: false,
        }
    }
}

impl Preflight {
    /// The worst state of a judged step. What could not be read for a later one counts too.
    pub fn state(&self) -> Readiness {
        let is_partial = self.results.iter().any(|it| it.result == Outcome::Unknown);
        let judged = self.steps.iter().filter(|step| step.judged).map(|step| step.state);
        judged.fold(if is_partial { Readiness::Unknown } else { Readiness::Ready }, Readiness::max)
    }

    /// Writes what was settled into the `risks` of `estate`, and returns the number of answers that changed.
    pub fn record(&self, estate: &mut Estate) -> usize {
        estate.answer(self.settled.iter().map(|it| (it.cluster.as_deref(), it.side, &*it.risk, Some(it.applies))))
    }
}

/// The names that a question's reading gave for its cluster. `None` while the answer has yet to come.
fn found(question: &Question, index: usize, answers: &[Option<Answer>], ways: &Ways) -> Option<Answer> {
    let own = |names: &[String], id: &str| {
        let own = |name: &String| match name.split_once('/') {
            Some((owner, rest)) => (owner == id).then(|| rest.to_owned()),
            None => (name == id).then(|| name.clone()),
        };
        Vec::from_iter(names.iter().filter_map(own))
    };
    let id = || ways.id(question.cluster.unwrap_or_default());
    if let Some(Ok(ids)) = question.unless.map_or(Some(None), |index| answers[index].as_ref().map(Some))?
        && id().is_ok_and(|id| !own(ids, id).is_empty())
    {
        return Some(Ok(Vec::new()));
    }
    Some(match answers[index].as_ref()? {
        Ok(names) if question.is_by_id => id().map(|id| own(names, id)),
        answer => answer.clone(),
    })
}

pub fn judge(
    catalog: &Catalog,
    plan: &Plan,
    questions: &Questions,
    answers: &[Option<Answer>],
    ways: &Ways,
    scope: &Scope,
) -> Preflight {
    let (mut steps, mut results, mut settled) = (questions.steps.clone(), Vec::new(), Vec::new());
    // The answers of a cluster that runs something else than the estate says may be those of another cluster.
    let mut doubted = HashSet::default();
    for question in &questions.all {
        let answer = question.reading.map(|index| found(question, index, answers, ways));
        let cluster = question.cluster.map(String::from);
        if let Some((side, Some(Some(Ok(objects))))) = question.settles.zip(Some(&answer)) {
            settled.push(Settled {
                cluster: cluster.clone(),
                side,
                risk: question.rule.into(),
                applies: !objects.is_empty(),
            });
        }
        let Some(step) = question.step.map(|index| &mut steps[index]) else { continue };
        let is_of_version = question.reading.is_some_and(|index| questions.readings[index].probe.needs("version"));
        if is_of_version && !matches!(&answer, Some(Some(Ok(objects))) if objects.is_empty()) {
            step.is_as_stated = false;
            doubted.insert(question.cluster);
        }
        let result = CheckResult {
            rule: question.rule.into(),
            cluster,
            step: step.key.clone(),
            result: Outcome::Manual,
            blocks: false,
            objects: Vec::new(),
            text: question.text.clone(),
            remedy: question.remedy.clone(),
            silenced: Vec::new(),
            source: catalog.address(question.basis),
            confidence: question.basis.confidence,
        };
        let start = results.len();
        match answer {
            None => results.push(result),
            Some(None) => step.state = step.state.max(Readiness::Reading),
            Some(Some(Err(error))) => {
                let (text, remedy) = (error.cause, error.help.unwrap_or_default());
                results.push(CheckResult { result: Outcome::Unknown, text, remedy, ..result });
            }
            Some(Some(Ok(objects))) => results.extend(result.with(objects, question, &plan.start, scope)),
        }
        step.state = results[start..].iter().map(CheckResult::state).fold(step.state, Readiness::max);
    }
    settled.retain(|it| !doubted.contains(&it.cluster.as_deref()));
    let noted: HashSet<&str> = results.iter().filter(|it| it.result != Outcome::Pass).map(|it| &*it.step).collect();
    steps.retain(|step| step.judged || noted.contains(&*step.key));
    let (after, compared) = (matches!(scope, Scope::After(..)), matches!(scope, Scope::After(_, Some(_))));
    Preflight { format: 1, as_of: plan.as_of, after, compared, steps, results, settled }
}

impl CheckResult {
    /// The result for the objects that were found. After a step, advice that was given before it gets one of its own.
    fn with(self, objects: Vec<String>, question: &Question, estate: &Estate, scope: &Scope) -> Vec<Self> {
        let was_advice =
            |object: &str| !question.blocks && matches!(scope, Scope::After(_, Some(it)) if it.has(&self, object));
        let (mut silenced, mut old, mut new) = (Vec::new(), Vec::new(), Vec::new());
        for object in objects.into_iter().unique() {
            match estate.silences.iter().find(|it| it.covers(question.rule, question.cluster, &object)) {
                Some(silence) => silenced.push(Silenced { object, reason: silence.reason.clone() }),
                None if was_advice(&object) => old.push(object),
                None => new.push(object),
            }
        }
        let failed = |objects, blocks| Self { result: Outcome::Fail, objects, blocks, ..self.clone() };
        let old = (!old.is_empty())
            .then(|| Self { text: format!("as before the step, {}", self.text), ..failed(old, false) });
        let own = match new.is_empty() {
            true => Self { result: Outcome::Pass, text: String::new(), remedy: String::new(), ..self.clone() },
            false => failed(new, question.blocks || matches!(scope, Scope::After(..))),
        };
        let is_needed = own.result == Outcome::Fail || old.is_none() || !silenced.is_empty();
        is_needed.then_some(Self { silenced, ..own }).into_iter().chain(old).collect()
    }

    fn state(&self) -> Readiness {
        match self.result {
            Outcome::Fail if self.blocks => Readiness::NotReady,
            Outcome::Unknown => Readiness::Unknown,
            _ => Readiness::Ready,
        }
    }
}
