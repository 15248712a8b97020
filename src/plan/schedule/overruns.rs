//! Warns of work that cannot be split, and is longer than a window.

use crate::finding::{Finding, Rule, Severity};
use crate::plan::Plan;
use crate::text::some_of;

pub fn warning(plan: &Plan) -> Option<Finding> {
    let hours = plan.schedule.window_hours;
    let long = Vec::from_iter(plan.schedule.windows.iter().filter(|it| it.minutes > 60 * u32::from(hours)));
    let longest = long.iter().map(|it| it.minutes).max()?.div_ceil(60);
    let numbers = some_of(&Vec::from_iter(long.iter().map(|it| it.number.to_string())), 5);
    let has_turns = |&id: &usize| plan.steps[id - 1].wave.is_some() && plan.start.pace.parallel.is_some();
    let other_way = match long.iter().any(|it| it.steps.iter().any(has_turns)) {
        true => ", make the waves smaller, or raise parallel",
        false => "",
    };
    let text = format!(
        "The work of {} {numbers} takes up to {longest} hours and cannot be split, and a window has {hours}. \
         Book more time{other_way}.",
        if long.len() == 1 { "window" } else { "windows" },
    );
    Some(Finding::new(Severity::Warning, Rule::LongWindow, text))
}
