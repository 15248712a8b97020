//! Puts the steps into maintenance windows.

pub mod deadlines;

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};
use foldhash::HashMap;
use serde::Serialize;

use super::{Endpoint, Plan, Step};
use crate::action::Action;
use crate::estate::{Environment, Pace};
use crate::version::Version;

/// When the steps are taken, and what that assumes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Schedule {
    /// How long a window lasts.
    pub window_hours: u16,
    /// The days between a disruptive step and the next that depends on it.
    pub soak_days: u16,
    /// How long each kind of disruptive step takes. The others take no time from a window.
    pub minutes: BTreeMap<Action, u16>,
    /// In order, at most one a day.
    pub windows: Vec<Window>,
}

/// A maintenance window.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Window {
    /// Its place, from 1.
    pub number: usize,
    /// Its day, if the schedule has a start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<NaiveDate>,
    /// The ids of its steps.
    pub steps: Vec<usize>,
    /// How long they take together. Only a single piece of work can be longer than a window.
    pub minutes: u32,
}

impl Schedule {
    /// The defaults are guesses, for a cluster of some ten nodes.
    fn assumed(pace: &Pace) -> Self {
        let guess = |action| match action {
            Action::UpgradeAddon => 30,
            Action::UpgradeCluster => 90,
            Action::ReplaceWindowsNodes => 120,
            Action::UpgradeNodeOs => 240,
            Action::MoveRancher => 180,
            Action::MigrateWorkloads => 240,
            _ => 60,
        };
        let minutes =
            Action::disruptive().map(|it| (it, pace.minutes.get(&it).copied().unwrap_or(guess(it)))).collect();
        Self { window_hours: pace.window.unwrap_or(4), soak_days: pace.soak.unwrap_or(7), minutes, windows: Vec::new() }
    }

    pub(crate) fn minutes_of(&self, step: &Step) -> u32 {
        self.minutes.get(&step.action).copied().unwrap_or_default().into()
    }

    pub(crate) fn date_of(&self, step: &Step) -> Option<NaiveDate> {
        self.windows.get(step.window.checked_sub(1)?)?.date
    }
}

/// Days from the start.
type Day = u32;

pub fn lay_out(plan: &mut Plan) {
    let mut schedule = Schedule::assumed(&plan.start.pace);
    let mut by_day = BTreeMap::<Day, Vec<usize>>::new();
    for (step, day) in plan.steps.iter().zip(days(plan, &schedule)) {
        by_day.entry(day).or_default().push(step.id);
    }
    // What is left of a schedule that has begun starts now.
    let start = plan.start.pace.start.map(|start| start.max(plan.as_of));
    for (number, (day, steps)) in (1..).zip(by_day) {
        steps.iter().for_each(|&id| plan.steps[id - 1].window = number);
        let minutes = steps.iter().map(|&id| schedule.minutes_of(&plan.steps[id - 1])).sum();
        let date = start.and_then(|start| start.checked_add_days(Days::new(day.into())));
        schedule.windows.push(Window { number, date, steps, minutes });
    }
    plan.schedule = schedule;
}

/// Whether the step waits for the soak days of the disruptive step before it.
fn needs_soak(step: &Step) -> bool {
    let judges = matches!(step.action, Action::Validate | Action::RetireCluster | Action::RetireRancher);
    !step.follows && (step.action.is_disruptive() || judges)
}

fn days(plan: &Plan, schedule: &Schedule) -> Vec<Day> {
    let downstream = plan.start.clusters.iter().filter(|it| !it.local);
    let environments: HashMap<_, _> = downstream.map(|it| (&*it.name, it.environment.unwrap_or_default())).collect();
    let mut calendar = Calendar { length: 60 * u32::from(schedule.window_hours), ..Calendar::default() };
    let (mut soak_dates, mut last_changes) = (SoakDates::default(), HashMap::<&str, (Action, Day)>::default());
    // For each step: its day, and the day by which it and all that it waited for have soaked.
    let (mut days, mut settled) = (Vec::<Day>::new(), Vec::<Day>::new());
    for step in &plan.steps {
        let latest = |of: &[Day]| step.after.iter().map(|&id| of[id - 1]).max().unwrap_or_default();
        let environment = step.cluster.as_deref().and_then(|name| environments.get(name)).copied();
        let soaked_earlier = environment.map(|it| soak_dates.settled_for(step, it)).unwrap_or_default();
        let is_joined = step.id > 1 && step.goes_with(&plan.steps[step.id - 2]);
        let earliest =
            if needs_soak(step) && !is_joined { latest(&settled).max(soaked_earlier) } else { latest(&days) };
        // A change of the nodes' system has its cluster to itself, even without soak days.
        let last = step.cluster.as_deref().filter(|_| step.action.is_disruptive()).and_then(|it| last_changes.get(it));
        let is_apart = |(action, _): &&(Action, Day)| [*action, step.action].contains(&Action::UpgradeNodeOs);
        let earliest = last.filter(is_apart).map_or(earliest, |(_, day)| earliest.max(day + 1));
        let work = plan.steps[step.id - 1..].chunk_by(|a, b| b.goes_with(a)).next().unwrap_or_default();
        let minutes = work.iter().map(|it| schedule.minutes_of(it)).sum();
        let day = if is_joined { earliest } else { calendar.book(earliest, minutes) };
        if let Some(name) = step.cluster.as_deref().filter(|_| step.action.is_disruptive()) {
            last_changes.insert(name, (step.action, day));
        }
        let soaked = day + if step.action.is_disruptive() { schedule.soak_days.into() } else { 0 };
        if let Some(it) = environment.filter(|_| step.action.is_disruptive()) {
            soak_dates.note(step, it, soaked);
        }
        settled.push(latest(&settled).max(soaked));
        days.push(day);
    }
    // What prepares a step is listed with that step.
    let mut next = vec![None; days.len()];
    for step in plan.steps.iter().rev() {
        if let Some(day) = next[step.id - 1].filter(|_| !needs_soak(step) && !step.follows) {
            days[step.id - 1] = day;
        }
        for &id in &step.after {
            next[id - 1] = next[id - 1].into_iter().chain([days[step.id - 1]]).min();
        }
    }
    days
}

/// One team works through each window, a step at a time.
#[derive(Default)]
struct Calendar {
    length: u32,
    booked: HashMap<Day, u32>,
    /// For a step's length and a day without room for it, a later day to try.
    full: HashMap<(u32, Day), Day>,
}

impl Calendar {
    fn book(&mut self, earliest: Day, minutes: u32) -> Day {
        let has_room = |day| minutes == 0 || self.booked.get(&day).is_none_or(|booked| booked + minutes <= self.length);
        let (mut day, mut passed) = (earliest, Vec::new());
        while !has_room(day) {
            passed.push(day);
            day = self.full.get(&(minutes, day)).copied().unwrap_or(day + 1);
        }
        self.full.extend(passed.into_iter().map(|full| ((minutes, full), day)));
        if minutes > 0 {
            *self.booked.entry(day).or_default() += minutes;
        }
        day
    }
}

/// When changes have soaked in each environment. A later environment waits for the same change, or else for the first.
#[derive(Default)]
struct SoakDates<'p> {
    same: HashMap<(Environment, ChangeKind<'p>), Day>,
    first: HashMap<(Environment, Option<&'p Version>), Day>,
}

/// An action, its add-on, and the minor or the Windows release that it leads to.
type ChangeKind<'p> = (Action, Option<&'p str>, Endpoint);

impl<'p> SoakDates<'p> {
    fn change(step: &'p Step) -> ChangeKind<'p> {
        (step.action, step.addon.as_deref(), step.ends[1].line())
    }

    fn note(&mut self, step: &'p Step, environment: Environment, soaked: Day) {
        // Nothing waits for production.
        if environment == Environment::Production {
            return;
        }
        self.same.entry((environment, Self::change(step))).and_modify(|day| *day = soaked.max(*day)).or_insert(soaked);
        self.first.entry((environment, step.on_rancher.as_ref())).or_insert(soaked);
    }

    fn settled_for(&self, step: &'p Step, environment: Environment) -> Day {
        if self.first.is_empty() {
            return 0;
        }
        let earlier = [Environment::Development, Environment::Staging].into_iter().filter(|&it| it < environment);
        let soaked = |it| self.same.get(&(it, Self::change(step))).or(self.first.get(&(it, step.on_rancher.as_ref())));
        earlier.filter_map(soaked).max().copied().unwrap_or_default()
    }
}
