//! The deadlines that steps are meant to meet, and a warning where the schedule misses one.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::{Plan, Step};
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

/// A deadline that lies ahead of the plan's day.
pub struct Race {
    pub what: String,
    pub date: NaiveDate,
    /// The day of the last step that leaves it behind. `None` if the plan ends on it.
    pub left_on: Option<NaiveDate>,
}

/// Gives `met` each deadline that a step leaves behind, and returns the estate after the last step.
fn replay<'a>(catalog: &'a Catalog, plan: &'a Plan, mut met: impl FnMut(&Step, Cutoff<'a>)) -> EstateState<'a> {
    let mut estate = plan.initial_state(catalog);
    for step in &plan.steps {
        let before = estate.replay(&step.operation, |before| cutoffs(before, &step.operation));
        let after = cutoffs(&estate, &step.operation);
        // A deadline that has passed already is the reason for the plan, and no flaw of its schedule.
        let is_met = |cutoff: &Cutoff| {
            plan.as_of <= cutoff.date.day && after.iter().all(|it| it.period.name != cutoff.period.name)
        };
        before.into_iter().filter(is_met).for_each(|cutoff| met(step, cutoff));
    }
    estate
}

/// In the order of their dates.
pub fn races(catalog: &Catalog, plan: &Plan) -> Vec<Race> {
    let mut all = BTreeMap::<(NaiveDate, String), Option<NaiveDate>>::new();
    let end = replay(catalog, plan, |step, Cutoff { period, date, is_forced_upgrade }| {
        let what = format!(
            "{} {}",
            period.name,
            if is_forced_upgrade { "may be upgraded by force" } else { "leaves support" }
        );
        let left_on = all.entry((date.day, what)).or_default();
        *left_on = (*left_on).max(Some(plan.schedule.window_of(step).day));
    });
    for (period, _) in periods(&end) {
        let date =
            period.lifetime.end().map(|it| it.day).filter(|&it| plan.as_of <= it && Some(it) < plan.schedule.end);
        all.extend(date.map(|date| ((date, format!("{} leaves support", period.name)), None)));
    }
    all.into_iter().map(|((date, what), left_on)| Race { what, date, left_on }).collect()
}

pub fn warn(catalog: &Catalog, plan: &mut Plan) {
    if !plan.start.pace.is_dated() {
        return;
    }
    let mut findings = Vec::new();
    let end = replay(catalog, plan, |step, Cutoff { period, date, is_forced_upgrade }| {
        let Some(day) = plan.schedule.date_of(step).filter(|&day| date.day < day) else { return };
        let what = match is_forced_upgrade {
            true => format!("A cluster on {} may be upgraded by force after {date}", period.name),
            false => period.describe(plan.as_of),
        };
        let finding =
            Finding::new(Severity::Warning, Rule::Deadline, format!("{what}, and this step is not until {day}."));
        findings.push(catalog.cite(finding, period.lifetime.basis()).about(step.cluster.as_deref(), Some(step.id)));
    });
    findings.extend(outlived(&end, plan));
    plan.findings.extend(findings);
}

/// Those of all that runs, each with its cluster.
fn periods<'e, 'a>(estate: &'e EstateState<'a>) -> impl Iterator<Item = (Period<'a>, Option<&'e str>)> {
    let of_ranchers = estate.running().filter_map(|rules| Some((rules.rancher_period()?, None)));
    of_ranchers.chain(estate.remaining().flat_map(|cluster| {
        let own = estate.ranchers.of(cluster.state.side).periods(&cluster.state).into_iter();
        own.chain(cluster.system_periods(estate.catalog())).map(|it| (it, Some(cluster.name())))
    }))
}

/// What the plan leads to, and loses its support before the last window.
fn outlived(end: &EstateState, plan: &Plan) -> Vec<Finding> {
    let Some(last) = plan.schedule.windows.last().and_then(|window| window.date) else { return Vec::new() };
    let warning = |(period, cluster): (Period, _)| {
        period.lifetime.end().filter(|date| (plan.as_of..last).contains(&date.day))?;
        let text = format!(
            "{}. The plan ends there, and its schedule runs until {last}: shorten that, or plan again on the way.",
            period.describe(plan.as_of)
        );
        let finding = Finding::new(Severity::Warning, Rule::Deadline, text).about(cluster, None);
        Some(end.ranchers.old.catalog.cite(finding, period.lifetime.basis()))
    };
    periods(end).filter_map(warning).collect()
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
