//! Decides which gates of the catalog guard a change.

pub mod follow_ups;
mod risks;
mod tasks;

use std::rc::Rc;

use foldhash::HashMap;

pub use self::tasks::Due;
use super::{Change, EstateState, Operation, PlannedCluster};
use crate::action::Action;
use crate::catalog::{Each, Gate, RemovedFlag};
use crate::conditions::Truth;
use crate::rules::{ClusterChange, ClusterState, Component, Facts, RancherRules};
use crate::version::{Distribution, Minor, Version};

/// A change that is about to be made, as gates see it.
pub struct GateContext<'c, 'a> {
    estate: &'c EstateState<'a>,
    operation: &'c Operation,
    cluster: Option<&'c PlannedCluster<'a>>,
    /// `None` for a step that builds something, and so reaches every earlier version.
    from: Option<Version>,
    to: Version,
    /// For a step of a Rancher, its clusters.
    clusters: Vec<&'c ClusterState>,
    removed_flags: &'a [RemovedFlag],
}

/// What many changes have in common, which is enough to rule most gates out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Outline {
    action: Action,
    distribution: Option<Distribution>,
    from: Option<Minor>,
    to: Minor,
}

impl Outline {
    fn admits(self, gate: &Gate) -> bool {
        let is_passed = |at: Minor| gate.each.is_none() && self.from > Some(at);
        gate.at.as_ref().map(Version::minor).is_none_or(|at| at <= self.to && !is_passed(at))
            && (gate.affects.is_empty() || gate.affects.iter().any(|span| span.has_minor(self.to)))
    }
}

type Found<'a> = Rc<[(&'a Gate, Truth)]>;

/// Finds the gates of one change after another, and goes through the catalog only once for each outline.
#[derive(Default)]
pub struct Gates<'a> {
    admitted: HashMap<Outline, Vec<&'a Gate>>,
    /// What was found for bare clusters under the Rancher that runs now, by their state and their change.
    found: HashMap<(ClusterState, ClusterChange), Found<'a>>,
    found_under: Option<Version>,
    worded: risks::Worded<'a>,
}

impl<'a> Gates<'a> {
    /// The gates that apply, or may apply.
    pub fn of(&mut self, context: &GateContext<'_, 'a>) -> impl Iterator<Item = (&'a Gate, Truth)> {
        let under = &context.rules().stated_rancher;
        if self.found_under != *under {
            (self.found, self.found_under) = (HashMap::default(), under.clone());
        }
        let key = match (context.cluster.filter(|it| it.is_bare()), &context.operation.change) {
            (Some(cluster), Change::Cluster(change)) if cluster.state.side == context.operation.side => {
                Some((cluster.state.clone(), change.clone()))
            }
            _ => None,
        };
        let found = key.as_ref().and_then(|key| self.found.get(key)).cloned().unwrap_or_else(|| {
            let all = self.admitted(context).iter().map(|&gate| (gate, context.applies(gate)));
            let found: Found = all.filter(|&(_, applies)| applies != Truth::No).collect();
            self.found.extend(key.map(|key| (key, Rc::clone(&found))));
            found
        });
        (0..found.len()).map(move |place| found[place])
    }

    /// The bugs that another patch of the same line would meet, and that may apply. A plan may have gone round them.
    pub fn avoided(&mut self, context: &GateContext<'_, 'a>) -> impl Iterator<Item = &'a Gate> {
        let is_avoided = |gate: &&Gate| gate.bug && !context.crosses(gate) && context.holds(gate) != Truth::No;
        self.admitted(context).iter().copied().filter(is_avoided)
    }

    fn admitted(&mut self, context: &GateContext<'_, 'a>) -> &[&'a Gate] {
        let outline = context.outline();
        let all = context.estate.catalog().gates_of((outline.action, outline.distribution));
        self.admitted.entry(outline).or_insert_with(|| all.filter(|it| outline.admits(it)).collect())
    }
}

impl<'c, 'a> GateContext<'c, 'a> {
    /// `None` for a change that no gate can guard.
    pub fn of(estate: &'c EstateState<'a>, operation: &'c Operation) -> Option<Self> {
        let (cluster, rancher) = (estate.subject(operation), estate.ranchers.of(operation.side).rancher.as_ref());
        let running = || cluster.map(|cluster| cluster.state.version.clone());
        let (from, to) = match &operation.change {
            Change::InstallRancher(to) | Change::UpgradeRancher(to) => (rancher.cloned(), to.clone()),
            Change::Cluster(ClusterChange::Upgrade(to)) => (running(), to.clone()),
            Change::Cluster(ClusterChange::LevelNodes) => {
                (cluster?.state.lag.map(Version::from).or(running()), running()?)
            }
            Change::Cluster(ClusterChange::Provision { version, .. }) => (None, version.clone()),
            Change::Cluster(ClusterChange::RestoreRancher) => (None, rancher?.clone()),
            Change::Component { name, to, .. } if estate.catalog().addon(name).is_some() => {
                (estate.ends(operation)[0].version().cloned(), to.clone())
            }
            _ => return None,
        };
        let clusters = estate.remaining().take_while(|_| cluster.is_none()).map(|it| &it.state);
        let clusters = clusters.filter(|state| state.side == operation.side).collect();
        let removed_flags = estate.catalog().removed_flags(from.as_ref().unwrap_or(&to).minor(), to.minor());
        Some(Self { estate, operation, cluster, from, to, clusters, removed_flags })
    }

    fn outline(&self) -> Outline {
        let action = self.operation.change.action();
        let distribution = match action {
            Action::ProvisionCluster => Some(Distribution::Rke2),
            _ => self.cluster.map(|cluster| cluster.state.distribution),
        };
        Outline { action, distribution, from: self.from.as_ref().map(Version::minor), to: self.to.minor() }
    }

    /// For a gate that the outline admits.
    fn applies(&self, gate: &Gate) -> Truth {
        if self.crosses(gate) { self.holds(gate) } else { Truth::No }
    }

    /// Whether it would apply to a step that met it.
    fn holds(&self, gate: &Gate) -> Truth {
        if !self.has_addon_of(gate) {
            return Truth::No;
        }
        // A successor has other nodes than those that the estate lists.
        let own = self.cluster.filter(|it| it.spec.distribution == Some(it.state.distribution));
        let facts = Facts {
            nodes: own.map_or(&[], |cluster| &cluster.spec.nodes),
            clusters: &self.clusters,
            threshold: gate.at.as_ref(),
            removed_flags: self.removed_flags,
            ..self.rules().facts(self.cluster.map(|cluster| &cluster.state))
        };
        let on_local = |name| self.estate.local(self.operation.side)?.component(name).map(Component::line);
        match gate.needs.zip(gate.addon.as_deref()) {
            Some((needed, name)) if on_local(name) >= Some(needed) => Truth::No,
            _ => facts.applies(gate),
        }
    }

    fn rules(&self) -> &'c RancherRules<'a> {
        self.estate.ranchers.of(self.operation.side)
    }

    fn crosses(&self, gate: &Gate) -> bool {
        let (from, at) = (self.from.as_ref(), gate.at.as_ref());
        let is_first = match gate.each {
            None => at.is_none() || from < at,
            Some(Each::Line) => from.map(Version::minor) != Some(self.to.minor()),
            Some(Each::Step) => true,
        };
        let could_be_leaving = |version| self.rules().stated_rancher.as_ref().is_some_and(|it| it.could_be(version));
        let is_met = gate.affects.is_empty() || gate.is_met(from, &self.to);
        is_first && is_met && at <= Some(&self.to) && gate.leaving.as_ref().is_none_or(could_be_leaving)
    }

    fn has_addon_of(&self, gate: &Gate) -> bool {
        gate.addon.as_ref().zip(self.cluster).is_none_or(|(name, cluster)| match self.operation.change.component() {
            // An add-on that is installed afresh on a successor has nothing to migrate.
            Some(upgraded) => upgraded == name && cluster.state.successor.is_none(),
            None => cluster.spec.addons.contains_key(name),
        })
    }
}
