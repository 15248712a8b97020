//! Sets the ways off RKE1 side by side.

use serde::Serialize;
use strum::IntoEnumIterator;

use super::attempt::Request;
use super::{Plan, PlanError, Verdict};
use crate::action::Action;
use crate::estate::Cluster;
use crate::finding::{Finding, Rule, Severity};
use crate::goal::Route;
use crate::text::count;
use crate::version::Distribution;

/// What a plan would come to, with every cluster on one route.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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
}

impl RouteSummary {
    fn of(route: Route, plan: &Plan) -> Self {
        Self {
            route,
            verdict: plan.verdict,
            steps: plan.steps.len(),
            disruptive_steps: plan.steps.iter().filter(|step| step.action.is_disruptive()).count(),
            removals_at_once: plan.steps.iter().map(|step| step.removes.len()).max().unwrap_or_default(),
        }
    }
}

pub fn compare(request: &Request, plan: &mut Plan) -> Result<(), PlanError> {
    let estate = &request.estate;
    let has_choice = |it: &&Cluster| it.distribution == Some(Distribution::Rke1) && !it.local && it.successor.is_none();
    let leaves = |it: &Cluster| {
        plan.steps.iter().any(|step| step.action == Action::RetireCluster && step.cluster.as_ref() == Some(&it.name))
    };
    let is_first_generation = plan.steps.iter().any(|step| step.cluster.is_none() && step.action == Action::Validate);
    if is_first_generation
        || estate.new_rancher.is_some()
        || !estate.clusters.iter().filter(has_choice).any(|it| plan.verdict == Verdict::Blocked || leaves(it))
    {
        return Ok(());
    }
    for route in Route::iter().filter(|route| estate.rancher.is_some() || !route.has_new_rancher()) {
        let other = Request { estate: estate.on_route(route), ..request.clone() };
        let summary = if other.estate == *estate {
            RouteSummary::of(route, plan)
        } else {
            RouteSummary::of(route, &other.attempt()?)
        };
        plan.routes.push(summary);
    }
    if let Some(advice) = advice(plan) {
        let place = plan.findings.iter().take_while(|it| it.breach.is_some() && it.step.is_none()).count();
        plan.findings.insert(place, advice);
    }
    Ok(())
}

/// Names the shortest route, if it halves the disruption or spares Windows nodes that are out of support.
fn advice(plan: &Plan) -> Option<Finding> {
    let own = RouteSummary::of(plan.route, plan);
    let others =
        plan.routes.iter().filter(|it| it.verdict != Verdict::Blocked && it.disruptive_steps < own.disruptive_steps);
    let best = others.min_by_key(|it| it.disruptive_steps).filter(|_| own.verdict != Verdict::Blocked)?;
    let touches_old_windows =
        plan.findings.iter().any(|it| it.is(Rule::WindowsNodeImages) && it.step.is_some() && it.breach.is_none());
    let opening = match 2 * best.disruptive_steps <= own.disruptive_steps {
        _ if touches_old_windows && best.route.is_newer() => {
            "This route upgrades RKE1 Windows nodes that are out of support."
        }
        true if own.disruptive_steps > best.disruptive_steps + 2 => "Another route is far shorter.",
        _ => return None,
    };
    let price = match best.removals_at_once > own.removals_at_once {
        true => format!(", but its workloads lose {} at once", count(best.removals_at_once, "API")),
        false => String::new(),
    };
    let (route, steps) = (best.route, count(best.disruptive_steps, "disruptive step"));
    let text = format!("{opening} The route {route} takes {steps} in place of {}{price}.", own.disruptive_steps);
    Some(Finding::new(Severity::Warning, Rule::Route, text))
}
