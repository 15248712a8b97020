//! The maintenance windows, for the steps that are shown.

use chrono::NaiveDate;
use itertools::Itertools;
use serde::Serialize;

use super::MAX_NAMES;
use super::instructions::{Instructions, Work};
use super::links::Links;
use crate::plan::Plan;
use crate::report::markdown::{code, in_cell, names};
use crate::sorting::SortIterator;
use crate::text::{count, list};

/// With more windows, the first page of a folder has a row for several.
const MAX_ROWS: usize = 30;

#[derive(Serialize)]
pub struct Timetable {
    window: String,
    soak: u16,
    durations: String,
    days: Option<String>,
    freezes: Option<String>,
    is_dated: bool,
    has_teams: bool,
    has_waves: bool,
    windows: Vec<WindowRow>,
    /// How many windows share a row.
    in_a_row: usize,
}

#[derive(Serialize)]
pub struct WindowRow {
    number: usize,
    file: Option<String>,
    date: Option<NaiveDate>,
    team: Option<String>,
    steps: String,
    minutes: u32,
    subjects: String,
}

pub fn row(plan: &Plan, links: &Links, number: usize, work: &[&Work]) -> WindowRow {
    let (window, steps) = (&plan.schedule.windows[number - 1], work.iter().flat_map(|it| it.steps()).collect_vec());
    let others = steps.iter().filter(|step| step.cluster.is_none()).map(|step| step.subject().to_owned()).unique();
    let clusters = steps.iter().filter_map(|step| step.cluster.as_ref()).unique().collect_vec();
    WindowRow {
        number,
        file: links.file(number),
        date: window.date,
        team: window.team.as_deref().map(code),
        steps: work.iter().map(|it| links.to(it.first().id)).join(", "),
        minutes: window.minutes,
        subjects: others.chain(clusters.first().map(|_| names(&clusters, MAX_NAMES))).join(", "),
    }
}

pub fn of(all: &Instructions, links: &Links) -> Timetable {
    let (schedule, pace) = (&all.plan.schedule, &all.plan.start.pace);
    let in_cells =
        |it: WindowRow| WindowRow { subjects: in_cell(&it.subjects), team: it.team.as_deref().map(in_cell), ..it };
    let windows =
        all.by_window().into_iter().map(|(number, work)| in_cells(row(all.plan, links, number, &work))).collect_vec();
    let actions = all.work.iter().map(|work| work.first().action).ordered_set().into_iter();
    Timetable {
        window: count(schedule.window_hours.into(), "hour"),
        soak: schedule.soak_days,
        durations: list(actions.map(|action| format!("{} for `{action}`", schedule.minutes[&action])), "and"),
        days: pace.days.as_ref().map(|days| list(days, "or")),
        freezes: pace.freezes.as_ref().filter(|it| !it.is_empty()).map(|freezes| list(freezes, "or")),
        is_dated: pace.is_dated(),
        has_teams: windows.iter().any(|it| it.team.is_some()),
        has_waves: all.work.iter().any(|work| work.first().wave.is_some()),
        in_a_row: windows.len().div_ceil(MAX_ROWS).max(1),
        windows,
    }
}
