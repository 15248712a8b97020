//! Says whether SUSE lists the nodes' systems. That never binds a plan.

use super::StepJudge;
use crate::catalog::{System, SystemRelease};
use crate::finding::Rule;
use crate::plan::{EstateState, PlannedCluster};
use crate::rules::components::systems;
use crate::rules::{ClusterChange, Role, Weight};
use crate::text::some_of;

impl<'a> StepJudge<'a> {
    /// Judges a cluster's systems under the Rancher that it has now.
    pub(super) fn judge_listing(&mut self, estate: &EstateState<'a>, cluster: &PlannedCluster<'a>) {
        let (catalog, state) = (estate.catalog(), &cluster.state);
        let lines = cluster.components.iter().filter_map(|&it| systems::line_of(catalog, it));
        let lines = Vec::from_iter(lines.filter(|row| row.system != System::DOCKER));
        if lines.is_empty() {
            return;
        }
        let rules = estate.ranchers.over(state);
        let rancher = rules.rancher.as_ref().filter(|_| state.role != Role::Local);
        let Some(page) = rancher.and_then(|rancher| catalog.system_listing(rancher, state.distribution)) else {
            self.unknowns.listings.insert(rancher.cloned());
            return;
        };
        // Only the estate knows a minor such as 8.8, and only until the system's first step.
        let stated =
            cluster.spec.systems(catalog).into_iter().filter(|_| cluster.spec.distribution == Some(state.distribution));
        let stated = Vec::from_iter(stated);
        let releases = lines.into_iter().flat_map(|row| {
            let is_left =
                move |it: &SystemRelease| it.line.is_some_and(|own| own.system == row.system && own.line >= row.line);
            let is_stated = stated.iter().any(|it| it.line.is_some_and(|own| std::ptr::eq(own, row)));
            stated.iter().copied().filter(is_left).chain((!is_stated).then(|| catalog.release_of(row)))
        });
        let is_listed = |it: &SystemRelease| {
            catalog.lists(&page.systems, it) || state.role == Role::Imported && catalog.lists(&page.imported_only, it)
        };
        let unlisted = rules.objections(|out| {
            for release in releases.filter(|it| !is_listed(it)) {
                out.deviation(Weight::Warning, Rule::NodeSystemNotListed, Some(&page.basis), || {
                    format!("SUSE does not list {release} for {} under Rancher {}.", state.distribution, page.rancher)
                });
            }
        });
        self.log.add(unlisted, Some(cluster), None);
    }

    /// At the first upgrade to another minor of a cluster whose system is not known, names every such cluster.
    pub(super) fn note_unknown_system(
        &mut self,
        estate: &EstateState<'a>,
        cluster: &PlannedCluster<'a>,
        change: &ClusterChange,
        id: usize,
    ) {
        let is_unknown = |it: &PlannedCluster| {
            !it.state.facts.knows_systems && it.spec.has_own_systems() && !it.state.distribution.is_hosted()
        };
        let is_new_minor = matches!(change, ClusterChange::Upgrade(to) if to.minor() > cluster.state.minor());
        if !is_new_minor
            || !is_unknown(cluster)
            || std::mem::replace(&mut self.unknowns.has_named_unknown_systems, true)
        {
            return;
        }
        let note = estate.ranchers.old.objections(|out| {
            out.raise(Weight::Note, Rule::NodeSystems, None, || {
                let names = Vec::from_iter(estate.clusters.iter().filter(|it| is_unknown(it)).map(|it| it.name().to_owned()));
                format!(
                    "The nodes' operating system is not known for {}, so no step is checked against it. Set node_os, or \
                     import the nodes.",
                    some_of(&names, 8)
                )
            });
        });
        // A plan says it for itself. A check reports by step.
        self.log.add(note, self.is_order.then_some(cluster), self.is_order.then_some(id));
    }
}
