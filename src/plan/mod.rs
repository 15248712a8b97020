//! The ordered path from an estate to a goal.

mod aim;
mod chain;
mod graph;
mod hops;
mod members;
mod narrate;
mod obstacles;
mod path;
mod search;
mod step;
mod verify;

use chrono::NaiveDate;
use serde::Serialize;
use strum::Display;

use self::aim::Aim;
pub(crate) use self::aim::require_ahead;
use self::members::Member;
pub(crate) use self::step::Effect;
pub use self::step::{Action, Step};
use self::verify::Verifier;
use crate::catalog::Catalog;
use crate::error::InputError;
use crate::estate::Estate;
use crate::finding::{Finding, Rule, Severity};
use crate::goal::{Goal, Route};
use crate::rules::Rules;
use crate::version::{Minor, Version};

/// The version of the JSON that a plan serializes to.
const FORMAT: u32 = 1;

/// What to plan for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanOptions {
    /// Releases published later are hidden, and end of life is judged on this day.
    pub as_of: NaiveDate,
    /// If `None`, the estate's own goal, or else [`Goal::Latest`].
    pub goal: Option<Goal>,
}

impl PlanOptions {
    /// The estate's own goal, on the day `as_of`.
    pub fn new(as_of: NaiveDate) -> Self {
        Self { as_of, goal: None }
    }

    /// The same with another goal.
    #[must_use]
    pub fn goal(self, goal: Goal) -> Self {
        Self { goal: Some(goal), ..self }
    }
}

/// An ordered, verified upgrade path. It serializes to the JSON that `ranchpath plan` prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename = "plan")]
#[non_exhaustive]
pub struct Plan {
    format: u32,
    /// The day that it was made for.
    pub as_of: NaiveDate,
    /// The date of the catalog that it was made from.
    pub catalog_date: NaiveDate,
    /// What the verifier made of it.
    pub verdict: Verdict,
    /// Where it is to end.
    #[serde(flatten)]
    pub goal: Goal,
    /// The way off RKE1.
    pub route: Route,
    /// The estate that it starts from.
    pub start: Estate,
    /// One for each cluster that leaves RKE1.
    pub overlaps: Vec<Overlap>,
    /// One valid order.
    pub steps: Vec<Step>,
    /// The clusters that it leaves out.
    pub not_planned: Vec<NotPlanned>,
    /// The gravest first. The errors of a blocked plan are its causes.
    pub findings: Vec<Finding>,
}

/// How far a plan can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The goal is out of reach, or the start breaks a rule. The steps lead as far as the rules allow.
    Blocked,
    /// No known rule is broken, but one could not be checked.
    Unverified,
    /// The start and every step keep every rule.
    Supported,
}

/// The minor at which a cluster moves from RKE1 to RKE2.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Overlap {
    /// The cluster's name.
    pub cluster: String,
    /// The minor that both run.
    pub minor: Minor,
    /// The last release of the old cluster.
    pub rke1: Version,
    /// The first release of the new one.
    pub rke2: Version,
    /// The other minors that would do, under the Ranchers of this plan.
    pub alternatives: Vec<Minor>,
}

/// A cluster that a plan leaves out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NotPlanned {
    /// The cluster's name.
    pub cluster: String,
    /// Why.
    pub cause: String,
}

/// Why there is no plan at all. A goal that is out of reach still gets one, which is [`Verdict::Blocked`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// The goal does not suit the estate.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The plan failed its own verifier.
    #[error("the plan failed its own verifier and is not shown, which is a bug in ranchpath: {0}")]
    Unsound(String),
}

/// Plans the way from `estate` to the goal, and replays it against the rules.
pub fn plan(catalog: &Catalog, estate: &Estate, options: &PlanOptions) -> Result<Plan, PlanError> {
    if estate.is_empty() {
        return Err(InputError::new("the estate has no Rancher and no cluster").help("add one").into());
    }
    let goal = options.goal.clone().or_else(|| estate.intent.goal.clone()).unwrap_or_default();
    let (rules, aim) = (Rules::new(catalog, estate, options.as_of), Aim::new(&goal, options.as_of));
    require_ahead(&rules, estate, &goal)?;
    let (members, not_planned, remarks) = members::enrol(&rules, estate);

    let mut verifier = Verifier::start(rules.clone(), members.clone());
    let mut found = search::Found::default();
    if verifier.first_break().is_none() {
        found = search::run(&rules, aim, &members, &estate.intent.done)
            .ok_or_else(|| PlanError::Unsound("a cluster cannot follow Rancher".into()))?;
        found.steps.iter().for_each(|step| verifier.replay(step));
        if let Some(broken) = verifier.first_break() {
            return Err(PlanError::Unsound(format!("step {}: {}", broken.step.unwrap_or_default(), broken.text)));
        }
    }
    let (verdict, verified) = verifier.finish(aim);
    let verdict = if verdict == Verdict::Supported && !not_planned.is_empty() { Verdict::Unverified } else { verdict };

    // What stops an open-ended goal is worth knowing, but is no failure.
    let gravest = if verdict == Verdict::Blocked { Severity::Error } else { Severity::Warning };
    let obstacles = found.obstacles.into_iter().map(|cause| Finding { severity: cause.severity.max(gravest), ..cause });
    let reminder = (!found.steps.is_empty()).then(|| back_up(catalog));
    let mut findings: Vec<Finding> = remarks.into_iter().chain(reminder).chain(verified).chain(obstacles).collect();
    findings.sort_by_key(|finding| finding.severity);

    Ok(Plan {
        format: FORMAT,
        as_of: options.as_of,
        catalog_date: catalog.date(),
        verdict,
        goal,
        route: estate.intent.route,
        start: estate.clone(),
        overlaps: found.overlaps,
        steps: found.steps,
        not_planned,
        findings,
    })
}

fn back_up(catalog: &Catalog) -> Finding {
    let text = "Back up before every step. A rollback is a restore: changing the version back is unsupported.";
    catalog.note(Rule::BackUp, None, text.into())
}
