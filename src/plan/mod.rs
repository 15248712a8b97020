//! The ordered path from an estate to a goal.

mod assemble;
mod attempt;
mod change;
mod components;
mod draft;
mod explain;
mod fold;
mod gates;
mod goal;
mod health;
mod key;
pub(crate) mod progress;
mod remedies;
mod routes;
mod schedule;
mod search;
mod state;
mod step;
mod twins;
mod verify;

use chrono::NaiveDate;
use foldhash::HashSet;
use serde::Serialize;
use strum::Display;

use self::attempt::Request;
pub(crate) use self::change::{Change, Operation};
pub(crate) use self::fold::Fold;
pub(crate) use self::gates::{GateContext, Gates};
pub(crate) use self::goal::{ResolvedGoal, require_ahead};
pub(crate) use self::health::StepKind;
pub(crate) use self::key::{Endpoint, Owner, StepKey, StepName, TaskCause, short_name};
pub use self::routes::RouteSummary;
pub(crate) use self::schedule::deadlines::{Race, races};
pub use self::schedule::{Schedule, Window};
pub(crate) use self::state::{EstateState, PlannedCluster, Start};
pub use self::step::{RemovedApi, Step};
pub(crate) use self::verify::{Verifier, findings_at_start};
use crate::catalog::Catalog;
use crate::estate::{Estate, Goal, Route};
use crate::finding::{Applies, Finding, put_first};
use crate::io::InputError;
use crate::version::{Minor, Version};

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
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "plan")]
#[non_exhaustive]
pub struct Plan {
    format: u32,
    /// The day that it was made for.
    pub as_of: NaiveDate,
    /// The day up to which the catalog knows the releases that it rests on.
    pub catalog_date: NaiveDate,
    /// What the verifier made of it.
    pub verdict: Verdict,
    /// How many known risks its steps meet. The verdict does not depend on them.
    #[cfg_attr(test, schemars(skip_serializing_if = "Option::is_none"))]
    pub risks: RiskCount,
    /// Where it is to end.
    #[serde(flatten)]
    pub goal: Goal,
    /// The way off RKE1.
    pub route: Route,
    /// What each route would come to, if a cluster has yet to set out on one.
    pub routes: Vec<RouteSummary>,
    /// The estate that it starts from.
    pub start: Estate,
    /// One for each cluster that leaves RKE1.
    pub overlaps: Vec<Overlap>,
    /// One valid order.
    pub steps: Vec<Step>,
    /// The maintenance windows that the steps fall into.
    pub schedule: Schedule,
    /// The clusters that it leaves out.
    pub not_planned: Vec<NotPlanned>,
    /// The gravest first. The errors of a blocked plan are its causes.
    pub findings: Vec<Finding>,
    /// How far from the goal it ends.
    #[serde(skip)]
    shortfall: u32,
}

impl Plan {
    /// A step by its key, its short name, or its number in this plan.
    pub(crate) fn step_named(&self, name: &str) -> Result<&Step, InputError> {
        let step = self.steps.iter().find(|it| it.key == name || it.short_name == name || name.parse() == Ok(it.id));
        step.ok_or_else(|| InputError::unknown("step", name, &Vec::from_iter(self.steps.iter().map(|it| &*it.key))))
    }

    /// The estate before the first step.
    pub(crate) fn initial_state<'a>(&'a self, catalog: &'a Catalog) -> EstateState<'a> {
        Start::of(catalog, &self.start, self.as_of).estate
    }
}

/// How far a plan can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The goal is out of reach, or there is no way back inside the rules. The steps lead as far as they allow.
    Blocked,
    /// The start breaks a rule, and the plan gets back inside first.
    Recovery,
    /// No known rule is broken, but one could not be checked.
    Unverified,
    /// The start and every step keep every rule.
    Supported,
}

/// The risks of a plan. One that many steps meet counts once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RiskCount {
    /// Those that apply to some step.
    pub apply: usize,
    /// Those of which the estate does not say whether they apply.
    pub unchecked: usize,
}

impl RiskCount {
    fn of(steps: &[Step]) -> Self {
        let all: HashSet<_> = steps.iter().flat_map(|step| &step.risks).map(|risk| (&risk.id, risk.applies)).collect();
        let apply = all.iter().filter(|(_, applies)| *applies == Applies::Yes).count();
        Self { apply, unchecked: all.len() - apply }
    }
}

/// The minor at which a cluster moves from RKE1 to RKE2.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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

/// Plans the upgrade from `estate` to the goal, and replays it against the rules.
pub fn plan(catalog: &Catalog, estate: &Estate, options: &PlanOptions) -> Result<Plan, PlanError> {
    let request = Request::new(catalog, estate, options);
    let (draft, others) = rayon::join(|| request.draft(), || routes::try_others(&request));
    complete(&request, draft?, others)
}

/// The verified steps and their schedule, which take one pass.
pub(crate) fn draft(catalog: &Catalog, estate: &Estate, options: &PlanOptions) -> Result<Plan, PlanError> {
    Request::new(catalog, estate, options).draft()
}

/// Adds to a draft what takes more passes: the other routes, the remedies, and whether it rests on an overlay.
pub(crate) fn finish(catalog: &Catalog, draft: Plan) -> Result<Plan, PlanError> {
    let request = Request::new(catalog, &draft.start, &PlanOptions::new(draft.as_of).goal(draft.goal.clone()));
    complete(&request, draft, routes::try_others(&request))
}

fn complete(request: &Request, mut plan: Plan, others: routes::Others) -> Result<Plan, PlanError> {
    routes::compare(&mut plan, others)?;
    if plan.verdict == Verdict::Blocked {
        remedies::find(request, &mut plan);
    }
    let outline = |request: &Request| request.attempt().ok().map(|it| (it.verdict, it.steps, it.findings));
    let caveats = request.catalog.caveats(&plan.start.products(), plan.as_of, |catalog| {
        outline(&Request { catalog, ..request.clone() }) != outline(request)
    });
    put_first(caveats, &mut plan.findings);
    Ok(plan)
}
