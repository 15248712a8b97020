//! A pod that can land on both operating systems.

use super::{Issue, Trip};
use crate::finding::{Rule, Severity};

pub fn judge<'t>(trip: &Trip<'t>) -> Option<Issue<'t>> {
    let Trip { pod, passage, before, after, .. } = trip;
    // While Linux nodes are tainted, landing on both takes a toleration, which was written on purpose.
    if !after.has_linux() || !after.has_windows() || pod.is_pinned() || passage.to.taint().is_some() {
        return None;
    }
    let only = before.as_ref().filter(|_| !pod.has_runtime_class()).and_then(|before| {
        match (before.has_linux(), before.has_windows()) {
            (true, false) => Some("linux"),
            (false, true) => Some("windows"),
            _ => None,
        }
    });
    if pod.names_system() && only.is_none() {
        return None;
    }
    let (system, has_own_rules) = (trip.evident_system().or(only), pod.has_own_rules(&passage.to));
    let is_unchanged = before.as_ref().is_some_and(|it| it.has_linux() && it.has_windows());
    let severity = if has_own_rules || is_unchanged { Severity::Warning } else { Severity::Error };
    let cause = if only == Some("windows") && passage.from.as_ref().is_some_and(|it| it.taint().is_some()) {
        " Only the taint on Linux nodes kept it on Windows, so if its image is for Linux, it did not run there."
    } else {
        ""
    };
    let unless = if has_own_rules { " Its other rules may narrow that." } else { "" };
    let text = format!("Nothing keeps the pod on one operating system. {}{cause}{unless}", trip.in_words());
    let help = format!("Give it the nodeSelector kubernetes.io/os: {}.", system.unwrap_or("linux, or windows"));
    let issue = Issue::new(Rule::OsSelectorMissing, severity, pod.key, text, help);
    Some(issue.mended(only.is_some() && only == system, [trip.select(system.unwrap_or("linux"))]))
}
