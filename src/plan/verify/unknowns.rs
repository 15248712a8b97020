//! What the catalog or the estate lacks, which is said once for the whole plan.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::Catalog;
use crate::finding::Rule;
use crate::rules::{Component, Objections, Weight};
use crate::text::list;
use crate::version::{Minor, Version};

#[derive(Default)]
pub struct Unknowns {
    pub has_named_unknown_systems: bool,
    /// The Ranchers whose list of systems was not seen. `None` stands for the lists of the distributions themselves.
    pub listings: BTreeSet<Option<Version>>,
    /// By chart, the majors that steps lead to and whose range is not known.
    charts: BTreeMap<String, BTreeSet<u16>>,
}

impl Unknowns {
    pub fn note_chart(&mut self, catalog: &Catalog, name: &str, line: Minor) {
        let mut lines = catalog.chart_lines(name).iter().filter(|_| catalog.addon(name).is_none());
        if lines.any(|row| Component::line(row) == line && row.kubernetes.is_none()) {
            self.charts.entry(name.into()).or_default().insert(line.major);
        }
    }

    pub fn report(&self, out: &mut Objections) {
        if !self.listings.is_empty() {
            out.raise(Weight::Warning, Rule::NodeSystemNotSeen, None, || {
                let ranchers = Vec::from_iter(self.listings.iter().flatten());
                let of_ranchers = (!ranchers.is_empty()).then(|| format!("Rancher {}", list(ranchers, "and")));
                let of_others = self.listings.contains(&None).then(|| "clusters that are not downstream".into());
                let pages = itertools::join(of_ranchers.into_iter().chain(of_others), ", nor for ");
                format!("The catalog has no list of node systems for {pages}. Look yours up in SUSE's support matrix.")
            });
        }
        if !self.charts.is_empty() {
            out.raise(Weight::Warning, Rule::AddonRange, None, || {
                let charts = self.charts.iter().map(|(name, majors)| format!("{name} {}", list(majors, "and")));
                format!(
                    "The Kubernetes range of these charts is not known: {}. They are inferred from the rule that a chart's \
                     major follows Rancher's line.",
                    itertools::join(charts, "; ")
                )
            });
        }
    }
}
