//! Warns where the schedule puts a step after the deadline that the step is meant to meet.

use super::Plan;
use crate::action::Action;
use crate::catalog::Catalog;
use crate::date::Date;
use crate::finding::{Finding, Rule, Severity};
use crate::lifecycle::{DeadlineKind, Period};
use crate::plan::{Change, EstateState, Operation};

/// A day that a step is meant to come before.
struct Cutoff<'a> {
    period: Period<'a>,
    date: Date,
    is_forced_upgrade: bool,
}

pub fn warn(catalog: &Catalog, plan: &mut Plan) {
    if !plan.start.pace.is_dated() {
        return;
    }
    let (mut estate, mut findings) = (plan.initial_state(catalog), Vec::new());
    for step in &plan.steps {
        let before = estate.replay(&step.operation, |before| cutoffs(before, &step.operation));
        let (after, Some(day)) = (cutoffs(&estate, &step.operation), plan.schedule.date_of(step)) else { continue };
        // A deadline that has passed already is the reason for the plan, and no flaw of its schedule.
        let is_missed = |cutoff: &Cutoff| {
            (plan.as_of..day).contains(&cutoff.date.day) && after.iter().all(|it| it.period.name != cutoff.period.name)
        };
        for Cutoff { period, date, is_forced_upgrade } in before.into_iter().filter(is_missed) {
            let what = match is_forced_upgrade {
                true => format!("A cluster on {} may be upgraded by force after {date}", period.name),
                false => period.describe(plan.as_of),
            };
            let finding =
                Finding::new(Severity::Warning, Rule::Deadline, format!("{what}, and this step is not until {day}."));
            findings.push(catalog.cite(finding, period.lifetime.basis()).about(step.cluster.as_deref(), Some(step.id)));
        }
    }
    findings.extend(outlived(&estate, plan));
    plan.findings.extend(findings);
    plan.findings.sort_by_key(|finding| finding.severity);
}

/// What the plan leads to, and loses its support before the last window.
fn outlived(end: &EstateState, plan: &Plan) -> Vec<Finding> {
    let Some(last) = plan.schedule.windows.last().and_then(|window| window.date) else { return Vec::new() };
    let of_ranchers = end.running().filter_map(|rules| Some((rules.rancher_period()?, None)));
    let of_clusters = end.remaining().flat_map(|cluster| {
        let own = end.ranchers.of(cluster.state.side).periods(&cluster.state).into_iter();
        own.chain(cluster.system_periods(end.catalog())).map(|it| (it, Some(cluster.name())))
    });
    let warning = |(period, cluster): (Period, _)| {
        period.lifetime.end().filter(|date| (plan.as_of..last).contains(&date.day))?;
        let text = format!(
            "{}. The plan ends there, and its schedule runs until {last}: shorten that, or plan again on the way.",
            period.describe(plan.as_of)
        );
        let finding = Finding::new(Severity::Warning, Rule::Deadline, text).about(cluster, None);
        Some(end.ranchers.old.catalog.cite(finding, period.lifetime.basis()))
    };
    of_ranchers.chain(of_clusters).filter_map(warning).collect()
}

/// The deadlines of the Rancher or the cluster that a step changes.
fn cutoffs<'a>(estate: &EstateState<'a>, operation: &Operation) -> Vec<Cutoff<'a>> {
    let rules = estate.ranchers.of(operation.side);
    let periods = match (&operation.change, estate.subject(operation)) {
        (Change::Cluster(_), Some(cluster)) => rules.periods(&cluster.state),
        (Change::Component { action: Action::UpgradeNodeOs, .. }, Some(cluster)) => {
            cluster.system_periods(rules.catalog)
        }
        (Change::UpgradeRancher(_) | Change::RetireRancher, _) if estate.is_running(operation.side) => {
            rules.rancher_period().into_iter().collect()
        }
        _ => Vec::new(),
    };
    let cutoff =
        |period: &Period<'a>, date, is_forced_upgrade| Cutoff { period: period.clone(), date, is_forced_upgrade };
    let forced = |period: &Period<'a>| {
        let deadline = period.deadlines().into_iter().find(|it| it.kind == DeadlineKind::ForcedUpgrade)?;
        period.lifetime.basis().map(|_| cutoff(period, deadline.when(), true))
    };
    let ends = periods.iter().filter_map(|period| Some(cutoff(period, period.lifetime.end()?, false)));
    ends.chain(periods.iter().filter_map(forced)).collect()
}
