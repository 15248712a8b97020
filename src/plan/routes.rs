//! Compares the routes: those off RKE1, and a new Rancher for clusters that can be registered again.

use chrono::NaiveDate;
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;
use strum::IntoEnumIterator;

use super::attempt::Request;
use super::{Plan, PlanError, Verdict, schedule};
use crate::action::Action;
use crate::estate::{Cluster, Estate, Route};
use crate::finding::{Finding, Rule, Severity};
use crate::text::{count, join};
use crate::version::Distribution;

const MANY_CLUSTERS: usize = 1_000;

/// What a plan would come to, with every cluster on one route.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RouteSummary {
    /// The route.
    pub route: Route,
    /// The verdict of its plan.
    pub verdict: Verdict,
    /// How many steps it has.
    pub steps: usize,
    /// How many of them restart or move something that users depend on.
    pub disruptive_steps: usize,
    /// The most APIs that workloads lose in one step.
    pub removals_at_once: usize,
    /// The hours of its schedule.
    #[cfg_attr(test, schemars(skip_serializing_if = "Option::is_none"))]
    pub hours: u32,
    /// The day of its last window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<NaiveDate>,
}

impl RouteSummary {
    pub(crate) fn of(route: Route, plan: &Plan) -> Self {
        Self {
            route,
            verdict: plan.verdict,
            steps: plan.steps.len(),
            disruptive_steps: plan.steps.iter().filter(|step| step.action.is_disruptive()).count(),
            removals_at_once: plan.steps.iter().map(|step| step.removes.len()).max().unwrap_or_default(),
            hours: plan.schedule.hours,
            end: plan.schedule.end,
        }
    }
}

/// The plans of the routes that an estate could take and does not ask for.
pub type Others = Result<Vec<RouteSummary>, PlanError>;

fn has_choice(cluster: &&Cluster) -> bool {
    cluster.distribution == Some(Distribution::Rke1) && !cluster.local && cluster.successor.is_none()
}

fn all(estate: &Estate) -> impl Iterator<Item = Route> {
    let has_rke1 = estate.clusters.iter().any(|it| has_choice(&it));
    let is_offered = move |route: &Route| match has_rke1 {
        true => estate.rancher.is_some() || !route.has_new_rancher(),
        false => estate.can_register_again() && !route.is_newer(),
    };
    Route::iter().filter(move |route| estate.new_rancher.is_none() && is_offered(route))
}

pub fn try_others(request: &Request) -> Others {
    let summary = |route| {
        let estate = Some(request.estate.on_route(route)).filter(|other| *other != request.estate)?;
        let plan = Request { estate, goal: request.goal.clone(), is_shown: false, ..*request }.attempt();
        Some(plan.map(|mut plan| {
            // A route whose schedule finds no free day is still shown, without an end.
            let _ = schedule::lay_out(request.catalog, &mut plan);
            RouteSummary::of(route, &plan)
        }))
    };
    // Each plan of a large estate takes much memory, so those are made one at a time.
    let together = if request.estate.clusters.len() > MANY_CLUSTERS { usize::MAX } else { 1 };
    let routes = Vec::from_iter(all(&request.estate)).into_par_iter().with_min_len(together).with_max_len(together);
    routes.filter_map(summary).collect()
}

pub fn compare(plan: &mut Plan, others: Others) -> Result<(), PlanError> {
    let retirements = plan.steps.iter().filter(|step| step.action == Action::RetireCluster);
    let retired: HashSet<&String> = retirements.filter_map(|step| step.cluster.as_ref()).collect();
    let matters = |it: &Cluster| plan.verdict == Verdict::Blocked || retired.contains(&it.name);
    let is_first_generation = plan.steps.iter().any(|step| step.cluster.is_none() && step.action == Action::Validate);
    let has_rke1 = plan.start.clusters.iter().any(|it| has_choice(&it));
    if is_first_generation || has_rke1 && !plan.start.clusters.iter().filter(has_choice).any(matters) {
        return Ok(());
    }
    let others = others?;
    let summary =
        |route| others.iter().find(|it| it.route == route).cloned().unwrap_or_else(|| RouteSummary::of(route, plan));
    plan.routes = all(&plan.start).map(summary).collect();
    if let Some(advice) = advice(plan) {
        let place = plan.findings.iter().take_while(|it| it.breach.is_some() && it.step.is_none()).count();
        plan.findings.insert(place, advice);
    } else if !has_rke1 && !plan.route.has_new_rancher() {
        plan.routes.clear();
    }
    Ok(())
}

/// Names the cheapest route, if it saves a third of the hours or spares Windows nodes that are out of support.
fn advice(plan: &Plan) -> Option<Finding> {
    const HOURS_WORTH_SAVING: u32 = 4;
    let own = RouteSummary::of(plan.route, plan);
    let others = plan.routes.iter().filter(|it| it.verdict != Verdict::Blocked && it.hours < own.hours);
    let best = others.min_by_key(|it| it.hours).filter(|it| own.verdict != Verdict::Blocked && it.end.is_some())?;
    let touches_old_windows =
        plan.findings.iter().any(|it| it.is(Rule::WindowsNodeImages) && it.step.is_some() && it.breach.is_none());
    let opening = match own.hours - best.hours {
        _ if touches_old_windows && best.route.is_newer() => {
            "This route upgrades RKE1 Windows nodes that are out of support."
        }
        saved if 3 * saved >= own.hours && saved >= HOURS_WORTH_SAVING => "Another route is far cheaper.",
        _ => return None,
    };
    let prices = [
        (best.route.has_new_rancher() && !own.route.has_new_rancher())
            .then(|| "users, roles and projects have to be set up again in a new Rancher".to_owned()),
        (best.removals_at_once > own.removals_at_once)
            .then(|| format!("workloads lose {} at once", count(best.removals_at_once, "API"))),
    ];
    let price =
        prices.iter().flatten().next().map(|_| format!(" Its price: {}.", join(prices.iter().flatten(), "; and ")));
    let text = format!(
        "{opening} With --route {}, the work takes {} in place of {}, and ends on {} in place of {}.{}",
        best.route,
        count(best.hours as usize, "hour"),
        own.hours,
        best.end?,
        own.end?,
        price.unwrap_or_default()
    );
    Some(Finding::new(Severity::Warning, Rule::Route, text))
}
