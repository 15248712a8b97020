//! Puts the steps into maintenance windows.

mod calendar;
pub mod deadlines;
mod durations;
pub mod overruns;
mod placing;
pub mod soak;
mod ticked;

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Serialize;

use self::placing::Placed;
use super::{Plan, Step};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::Pace;
use crate::io::InputError;
use crate::sorting::{SortIterator, SortSlice};

/// When the steps are taken, and what that assumes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Schedule {
    /// How long a window lasts.
    pub window_hours: u16,
    /// The days between a disruptive step and the next that depends on it.
    pub soak_days: u16,
    /// How long each kind of step takes, in a cluster whose nodes are not known.
    pub minutes: BTreeMap<Action, u16>,
    /// The hours of all its windows, rounded up.
    #[cfg_attr(test, schemars(skip_serializing_if = "Option::is_none"))]
    pub hours: u32,
    /// The day of the last window. Without a start, that is if the first were on `as_of`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<NaiveDate>,
    /// In order. A team has at most one a day.
    pub windows: Vec<Window>,
}

/// A maintenance window.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Window {
    /// Its place, from 1.
    pub number: usize,
    /// Its day, if the schedule has a start, days of the week or freezes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<NaiveDate>,
    /// The team that works in it, if its clusters name one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// The ids of its steps.
    pub steps: Vec<usize>,
    /// How long they take together. Only a single piece of work can be longer than a window.
    pub minutes: u32,
    /// Its day, whether that is fixed or only assumed.
    #[serde(skip)]
    pub(crate) day: NaiveDate,
}

impl Schedule {
    fn assumed(pace: &Pace) -> Self {
        let (window_hours, soak_days) = (pace.window.unwrap_or(4), pace.soak.unwrap_or(7));
        Self { window_hours, soak_days, minutes: durations::of_actions(pace), ..Self::default() }
    }

    pub(crate) fn window_of(&self, step: &Step) -> &Window {
        &self.windows[step.window - 1]
    }

    /// The day of the last window that has one of these steps.
    pub(crate) fn last_day(&self, steps: &[&Step]) -> Option<NaiveDate> {
        steps.iter().map(|step| self.window_of(step).day).max()
    }

    pub(crate) fn date_of(&self, step: &Step) -> Option<NaiveDate> {
        self.windows.get(step.window.checked_sub(1)?)?.date
    }
}

/// Returns the ids of the steps in production whose change no earlier environment takes first.
pub fn lay_out(catalog: &Catalog, plan: &mut Plan) -> Result<Vec<usize>, InputError> {
    let mut schedule = Schedule::assumed(&plan.start.pace);
    durations::estimate(plan, &schedule);
    let (mut placed, unsoaked) = placing::place(catalog, plan, &schedule)?;
    placed.order_by(|a, b| (a.day, &a.team).cmp(&(b.day, &b.team)));
    for (number, work) in (1..).zip(placed.chunk_by(|a, b| (a.day, &a.team) == (b.day, &b.team))) {
        for Placed { ids, wave, is_held, .. } in work {
            for &id in ids {
                let step = &mut plan.steps[id - 1];
                (step.window, step.wave, step.is_held) = (number, *wave, *is_held);
            }
        }
        let (day, team) = (work[0].day, work[0].team.clone());
        let steps = work.iter().flat_map(|it| &it.ids).copied().ordered().collect();
        let (date, minutes) = (plan.start.pace.is_dated().then_some(day), work.iter().map(|it| it.minutes).sum());
        schedule.windows.push(Window { number, date, team, steps, minutes, day });
    }
    schedule.hours = schedule.windows.iter().map(|window| window.minutes).sum::<u32>().div_ceil(60);
    schedule.end = schedule.windows.last().map(|window| window.day);
    plan.schedule = schedule;
    Ok(unsoaked)
}
