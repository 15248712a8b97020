//! The APIs that workloads lose on their way to a later minor.

use super::{Objections, RancherRules, Weight};
use crate::finding::Rule;
use crate::sorting::SortIterator;
use crate::text::{count, grouped, join, list};
use crate::version::Minor;

impl RancherRules<'_> {
    /// Names those that Kubernetes' own guide lists, if there are any. The others are mostly alpha, or off by default.
    pub fn judge_removals(&self, from: Minor, to: Minor, out: &mut Objections) {
        let all = self.catalog.removals(from, to);
        let Some(is_in_guide) = all.iter().map(|row| row.in_guide).max() else { return };
        let named = || all.iter().filter(|row| row.in_guide == is_in_guide);
        let weakest = named().map(|row| &row.basis).min_by_key(|basis| basis.confidence);
        out.raise(if is_in_guide { Weight::Warning } else { Weight::Note }, Rule::RemovedApi, weakest, || {
            let groups =
                grouped(named().ordered_by_key(|&row| &row.api_version).map(|row| (&row.api_version, &row.kind)));
            let groups = join(groups.iter().map(|(group, kinds)| format!("{group} {}", list(kinds, "and"))), "; ");
            let rest = match all.len() - named().count() {
                0 => String::new(),
                rest => format!("; and {} that few use", count(rest, "other API")),
            };
            format!(
                "Check first that no manifest, chart or client uses what {from} has and {to} lacks: {groups}{rest}."
            )
        });
    }
}
