//! Chooses the RKE2 release that takes over from an RKE1 cluster.

use std::cmp::Reverse;

use super::migration::generally_available;
use super::{ClusterChange, ClusterState, RancherRules, Role, Upgrade};
use crate::catalog::Release;
use crate::estate::Targets;
use crate::sorting::SortSlice;
use crate::version::{Distribution, Minor, Version};

impl RancherRules<'_> {
    /// Provisions RKE2 as the cluster's route has it, within the versions that the goal names.
    pub fn provision(&self, state: &ClusterState, goal: &Targets) -> Option<ClusterChange> {
        let windows = self.successor_windows(state, goal.windows.as_ref());
        let first_of = |releases: &mut dyn Iterator<Item = &Release>| {
            let changes =
                releases.map(|it| ClusterChange::Provision { version: it.version.clone(), windows: windows.clone() });
            self.first_allowed(changes, |change, out| self.judge_change(state, change, out))
        };
        let newest_of = |minor: Minor| {
            if !self.offers_rke2_for(&state.at(&minor.into())) {
                return None;
            }
            let mut releases = Vec::from_iter(self.catalog.releases(Distribution::Rke2, minor).iter().rev());
            releases.order_by_cached_key(|it| self.faults_of_successor(state, it));
            first_of(&mut releases.into_iter())
        };
        let own = state.minor();
        let minors = || self.catalog.minors(Distribution::Rke2).into_iter().filter(|&minor| minor >= own);
        if state.route.is_newer() {
            let is_within_goal = |&minor: &Minor| goal.kubernetes.is_none_or(|last| minor <= last.max(own));
            return minors().filter(is_within_goal).rev().find_map(newest_of);
        }
        // A cluster outside the rules cannot be upgraded to an overlap, so RKE2 gets the nearest minor that is offered.
        let is_stuck = || state.role != Role::Local && self.violations(state).need_cluster_change();
        first_of(&mut self.nearest_patches(state).into_iter())
            .or_else(|| is_stuck().then(|| minors().find_map(newest_of))?)
    }

    /// The RKE2 releases of the cluster's minor, from its own patch outwards.
    fn nearest_patches(&self, state: &ClusterState) -> Vec<&Release> {
        let Some(patch) = state.version.patch() else { return Vec::new() };
        let mut releases: Vec<_> = self.catalog.releases(Distribution::Rke2, state.minor()).iter().collect();
        let is_listed = |release: &Release| self.rancher.as_ref().is_some_and(|rancher| release.is_listed_by(rancher));
        releases.order_by_cached_key(|&it| {
            let distance = it.version.patch().map(|own| own.abs_diff(patch));
            (distance, self.faults_of_successor(state, it), !is_listed(it), Reverse(&it.version))
        });
        releases
    }

    fn faults_of_successor(&self, state: &ClusterState, release: &Release) -> usize {
        self.faults(Upgrade::of_successor(state, &release.version)).count()
    }

    /// Whether RKE2 is fit to take over from the cluster at its own minor.
    pub fn offers_rke2_for(&self, state: &ClusterState) -> bool {
        let new = state.as_rke2(&state.minor().into(), &self.successor_windows(state, None));
        self.allows(|out| generally_available(self, &new, out))
    }

    /// The newest usable RKE1 release of a minor whose patch RKE2 offers too, under one of `provisioners`.
    pub fn newest_in_common(
        &self,
        state: &ClusterState,
        minor: Minor,
        provisioners: &[RancherRules],
    ) -> Option<Version> {
        let windows = self.successor_windows(state, None);
        let able: Vec<&RancherRules> =
            provisioners.iter().filter(|it| it.offers_rke2_for(&state.at(&minor.into()))).collect();
        let is_in_common = |target: &Version| {
            let (old, patch) = (state.at(target), target.bare());
            self.catalog.releases_matching(Distribution::Rke2, &patch).any(|new| {
                let change = ClusterChange::Provision { version: new.version.clone(), windows: windows.clone() };
                able.iter().any(|rules| rules.allows(|out| rules.judge_change(&old, &change, out)))
            })
        };
        self.first_usable(state, self.targets(state, minor).filter(is_in_common))
    }
}
