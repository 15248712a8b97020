//! Which Rancher a cluster answers to, and how it passes from an old one to a new one.

use std::borrow::Cow;
use std::rc::Rc;

use chrono::NaiveDate;
use foldhash::HashSet;

use super::components::{Component, Host};
use super::{ClusterChange, ClusterState, LeftOut, Objections, RancherRules, Role, Weight, unplanned};
use crate::catalog::Catalog;
use crate::estate::{Cluster, Estate, Install, Side, UpgradeWith};
use crate::finding::Rule;
use crate::version::Version;

/// The rules under each Rancher of an estate.
#[derive(Debug, Clone)]
pub struct RancherPair<'a> {
    pub old: RancherRules<'a>,
    /// It has no version until it is installed.
    pub new: RancherRules<'a>,
}

impl<'a> RancherPair<'a> {
    pub fn new(catalog: &'a Catalog, estate: &Estate, as_of: NaiveDate) -> Self {
        let [old, new] = [Side::Old, Side::New].map(|side| RancherRules::of(side, catalog, estate, as_of));
        Self { old, new }
    }

    /// A detached cluster is on its way to the new Rancher.
    pub fn of(&self, side: Side) -> &RancherRules<'a> {
        if side == Side::Old { &self.old } else { &self.new }
    }

    pub fn of_mut(&mut self, side: Side) -> &mut RancherRules<'a> {
        if side == Side::Old { &mut self.old } else { &mut self.new }
    }

    /// The rules that a cluster is under.
    pub fn over(&self, state: &ClusterState) -> Cow<'_, RancherRules<'a>> {
        self.of(state.side).over(state, None)
    }

    /// What a component runs on in a cluster that is in this state.
    pub fn host_of(&self, component: &dyn Component, cluster: &Cluster, state: &ClusterState) -> Host {
        component.host(&self.over(state), cluster, state)
    }

    /// The Rancher under which a change is made.
    pub fn host(&self, state: &ClusterState, change: &ClusterChange) -> &RancherRules<'a> {
        match change {
            ClusterChange::Upgrade(_) | ClusterChange::LevelNodes | ClusterChange::ReplaceWindows { .. } => {
                self.of(state.side)
            }
            ClusterChange::Detach | ClusterChange::Register => &self.new,
            _ => self.of(state.successor_side()),
        }
    }
}

impl<'a> RancherRules<'a> {
    /// The rules under the estate's only Rancher, or its old one.
    pub fn new(catalog: &'a Catalog, estate: &Estate, as_of: NaiveDate) -> Self {
        Self::of(Side::Old, catalog, estate, as_of)
    }

    fn of(side: Side, catalog: &'a Catalog, estate: &Estate, as_of: NaiveDate) -> Self {
        let own = estate.rancher_of(side);
        // One that has yet to be installed has the old one's subscription and network.
        let model = own.or(estate.rancher.as_ref());
        let install = own.map(|rancher| rancher.install).unwrap_or_default();
        let clusters: Vec<&Cluster> = estate.clusters.iter().filter(|cluster| cluster.rancher == side).collect();
        let local = clusters.iter().find(|cluster| cluster.local && install == Install::Helm);
        let rancher = own.and_then(|rancher| rancher.version.clone());
        let mut rules = Self {
            catalog,
            as_of,
            side,
            edition: model.map(|rancher| rancher.edition).unwrap_or_default(),
            install,
            is_airgapped: model.is_some_and(|rancher| rancher.airgap) || local.is_some_and(|cluster| cluster.airgap),
            uses_terraform: estate.clusters.iter().any(|it| it.upgrade_with == Some(UpgradeWith::Terraform)),
            is_rancher_unknown: own.is_some() && rancher.is_none(),
            stated_rancher: rancher.clone(),
            rancher,
            local: local.and_then(|cluster| cluster.version.clone()),
            route: estate.default_route(),
            overlap: estate.intent.overlap,
            has_new_rancher: estate.new_rancher.is_some(),
            unplanned: Rc::default(),
            has_unplanned: false,
            spec: own.cloned().map(Rc::new),
            clusters: Rc::default(),
        };
        let states: Vec<_> = clusters.iter().map(|cluster| ClusterState::of(cluster, &rules)).collect();
        rules.has_unplanned = states.iter().any(|it| matches!(it, Err(LeftOut::Because(_))));
        rules.clusters = states.into_iter().flatten().collect::<HashSet<_>>().into_iter().collect();
        rules.unplanned = unplanned::of(&clusters, &rules).into();
        rules.rancher = rules.assumed_patch().or(rules.rancher);
        rules
    }

    pub fn under(&self, rancher: &Version) -> Self {
        Self { rancher: Some(rancher.clone()), stated_rancher: Some(rancher.clone()), ..self.clone() }
    }

    /// These rules, or for a detached cluster those of no Rancher, unless the change registers it.
    pub fn over(&self, state: &ClusterState, change: Option<&ClusterChange>) -> Cow<'_, Self> {
        if state.side != Side::None || change == Some(&ClusterChange::Register) {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self { side: Side::None, rancher: None, stated_rancher: None, ..self.clone() })
    }

    /// If only Rancher's line is known, assume the oldest patch that suits the clusters best. That patch allows the least.
    fn assumed_patch(&self) -> Option<Version> {
        let line = self.rancher.as_ref().filter(|version| version.patch().is_none())?.minor();
        let objections = |patch: &&Version| {
            let rules = self.under(patch);
            let weights: Vec<Weight> =
                self.clusters.iter().map(|it| rules.weigh(|out| rules.judge_state(it, out))).collect();
            [Weight::Broken, Weight::Unverified].map(|weight| weights.iter().filter(|&&it| it == weight).count())
        };
        self.catalog.rancher_releases(line).iter().map(|release| &release.version).min_by_key(objections).cloned()
    }
}

pub fn handover(rules: &RancherRules, state: &ClusterState, change: &ClusterChange, out: &mut Objections) {
    let violation = match (change, state.side) {
        _ if state.role != Role::Imported => {
            "Only an imported cluster can change its Rancher. Deleting another destroys it."
        }
        _ if rules.rancher.is_none() => "There is no new Rancher yet.",
        (ClusterChange::Detach, Side::Old) | (ClusterChange::Register, Side::None) => return,
        _ => "A cluster is taken out of the old Rancher, and then registered with the new one.",
    };
    out.violation(Rule::NewRancher, None, || violation.into());
}
