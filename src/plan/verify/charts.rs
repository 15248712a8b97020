//! Judges Rancher's charts against the Rancher that offers them.

use crate::catalog::Catalog;
use crate::finding::Rule;
use crate::plan::{EstateState, PlannedCluster};
use crate::rules::components::{Component, Host, Kind};
use crate::rules::{Objections, Weight};

/// A step can take only what the running Rancher offers.
pub fn judge_step(catalog: &Catalog, to: &dyn Component, host: &Host, out: &mut Objections) {
    if let Some(line) = host.rancher.filter(|_| to.works_on(catalog, host) && !to.is_offered_on(catalog, host)) {
        out.violation(Rule::AddonOrder, Some(to.basis()), || {
            format!("Rancher {line} does not offer {} for Kubernetes {}.", to.in_words(catalog), host.minor)
        });
    }
}

/// Names the charts that are left behind their Rancher.
pub fn judge_end(estate: &EstateState, cluster: &PlannedCluster, out: &mut Objections) {
    for &chart in cluster.components.iter().filter(|it| it.kind() == Kind::Chart) {
        let (catalog, host) = (estate.catalog(), estate.ranchers.host_of(chart, cluster.spec, &cluster.state));
        let is_ending = catalog.chart(chart.name()).is_some_and(|it| it.is_ending_by(host.rancher));
        match chart.explain_leaving(catalog, None, &host).filter(|_| !is_ending) {
            Some(reason) => out.raise(Weight::Warning, Rule::AddonRange, Some(chart.basis()), || reason.text),
            None => chart.judge(&estate.ranchers.old, &host, out),
        }
    }
}
