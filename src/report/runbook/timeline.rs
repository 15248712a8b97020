//! The schedule as a Mermaid timeline: a row for Rancher, for its cluster, and for each environment.

use chrono::{Days, NaiveDate};
use itertools::Itertools;

use super::instructions::Instructions;
use crate::estate::Environment;
use crate::plan::Step;
use crate::report::outline;

/// None of the user's text is in it.
pub fn of(all: &Instructions) -> String {
    let (plan, clusters) = (all.plan, all.plan.clusters_by_name());
    let day = |step: &Step| plan.schedule.window_of(step).day;
    let bar = |label: &str, style: &str, first: NaiveDate, last: NaiveDate| {
        format!("  {label} :{style}{first}, {}", last + Days::new(1))
    };
    let steps = all.work.iter().map(|work| work.first()).collect_vec();
    let Some((first, last)) = steps.iter().map(|step| day(step)).minmax().into_option() else { return String::new() };
    let ticks = match (last - first).num_days() {
        ..14 => "%d %b\n  tickInterval 1day",
        14..120 => "%d %b",
        _ => "%b %Y",
    };
    let mut lines = vec![format!(
        "---\ndisplayMode: compact\n---\ngantt\n  dateFormat YYYY-MM-DD\n  axisFormat {ticks}\n  todayMarker off"
    )];
    let mut row = |title: &str, bars: Vec<String>| {
        lines.extend(bars.first().map(|_| format!("  section {title}")).into_iter().chain(bars))
    };

    let upgrades = steps.iter().filter_map(|step| Some((step.change().rancher()?.minor(), day(step))));
    row(
        "Rancher",
        upgrades.unique_by(|it| it.0).map(|(line, day)| format!("  {line} :milestone, {day}, 0d")).collect(),
    );
    let environments = [Environment::Development, Environment::Staging, Environment::Production];
    for environment in [None].into_iter().chain(environments.map(Some)) {
        let is_own = |step: &&&Step| {
            step.cluster
                .as_deref()
                .is_some_and(|it| (!clusters[it].local).then(|| clusters[it].stage().0) == environment)
        };
        let own = steps.iter().filter(is_own).collect_vec();
        let bars = own.chunk_by(|a, b| outline::is_under_one_line(a, b)).filter_map(|under| {
            let (first, last) = under.iter().map(|step| day(step)).minmax().into_option()?;
            let reached = under
                .iter()
                .filter(|it| it.addon.is_none() && it.action.is_disruptive())
                .filter_map(|it| it.target_version());
            Some(bar(
                &reached.map(|it| it.minor()).max().map_or("add-ons".into(), |it| it.to_string()),
                "",
                first,
                last,
            ))
        });
        row(&environment.map_or("local".into(), |it| it.to_string()), bars.collect());
    }
    let freezes = plan.start.pace.freezes.iter().flatten().filter(|it| it.first <= last && first <= it.last);
    row("freezes", freezes.map(|it| bar("freeze", "crit, ", it.first.max(first), it.last.min(last))).collect());
    lines.join("\n")
}
