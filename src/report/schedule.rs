//! The schedule for other programs: a row for each step, or an event for each window.

use itertools::Itertools;

use super::calendar::Calendar;
use crate::finding::Applies;
use crate::plan::{Plan, Step};
use crate::sorting::SortIterator;
use crate::text::{count, grouped, printable, some_of};

/// A spreadsheet takes a file for UTF-8 only if it starts with a byte-order mark.
const MARK: &str = "\u{feff}";
pub const CSV_HEADER: &str = "step,ref,window,date,minutes,team,environment,wave,cluster,action,text,irreversible,risks,unchecked_risks,after,key";

/// A spreadsheet would run `=1+1`, and would turn `007`, `3-4`, `Mar 1` or `true` into something else.
fn as_text(text: &str) -> String {
    let (text, lower) = (printable(text), text.trim().to_lowercase());
    let first_word = lower.split(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
    let is_converted =
        first_word.is_empty() || first_word.parse::<chrono::Month>().is_ok() || lower.parse::<bool>().is_ok();
    format!("{}{text}", if is_converted && !text.is_empty() { "'" } else { "" })
}

pub fn csv(plan: &Plan) -> String {
    let (clusters, mut rows) = (plan.clusters_by_name(), csv::Writer::from_writer(Vec::new()));
    let or_empty = |it: Option<String>| it.unwrap_or_default();
    for step in plan.steps.iter().ordered_by_key(|step| step.window) {
        let window = plan.schedule.window_of(step);
        let cluster = step.cluster.as_deref().map(|name| clusters[name]).filter(|it| !it.local);
        let risks = |applies| as_text(&step.risks.iter().filter(|it| it.applies == applies).map(|it| &it.id).join(" "));
        let row = [
            step.id.to_string(),
            step.short_name.clone(),
            window.number.to_string(),
            window.day.to_string(),
            step.minutes.to_string(),
            or_empty(window.team.as_deref().map(as_text)),
            or_empty(cluster.map(|it| it.stage().0.to_string())),
            or_empty(step.wave.map(|it| it.to_string())),
            or_empty(step.cluster.as_deref().map(as_text)),
            step.action.to_string(),
            as_text(&step.text),
            if step.irreversible { "yes" } else { "no" }.into(),
            risks(Applies::Yes),
            risks(Applies::Unknown),
            step.after.iter().map(|&id| &plan.steps[id - 1].short_name).join(" "),
            as_text(&step.key),
        ];
        rows.write_record(row).expect("it writes to memory");
    }
    format!("{MARK}{CSV_HEADER}\n{}", String::from_utf8_lossy(&rows.into_inner().expect("it writes to memory")))
}

pub fn ics(plan: &Plan) -> String {
    let mut calendar = Calendar::new("plan", plan.as_of);
    for window in &plan.schedule.windows {
        let steps: Vec<&Step> = window.steps.iter().map(|&id| &plan.steps[id - 1]).collect();
        let names =
            |steps: &[&Step]| some_of(&steps.iter().map(|it| it.subject().to_owned()).unique().collect_vec(), 4);
        let team = window.team.iter().map(|team| format!(" ({team})")).join("");
        let title = format!("Upgrade window {}{team}: {}", window.number, names(&steps));
        let like = grouped(steps.iter().map(|step| ((&step.text, step.wave.ok_or(step.id)), step.id)));
        let lines = like.into_iter().map(|((text, _), ids)| {
            let like = ids.iter().map(|&id| &plan.steps[id - 1]).collect_vec();
            format!("Step {} ({}), {}: {text}", like[0].id, like[0].short_name, names(&like))
        });
        let length = format!("About {}.", count(window.minutes as usize, "minute"));
        calendar.add(&steps[0].short_name, window.day, &title, lines.chain([length]));
    }
    calendar.finish()
}
