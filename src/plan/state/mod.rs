//! Where an estate stands between two steps, and the one replay that takes it through them.

mod start;

use std::rc::Rc;

use foldhash::HashMap;
use itertools::Itertools;

pub use self::start::Start;
use super::{Change, Endpoint, Operation, Owner, StepKey, StepName, TaskCause};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Cluster, Side};
use crate::finding::Rule;
use crate::lifecycle::Period;
use crate::rules::components::{self, Kind, systems};
use crate::rules::{ClusterChange, ClusterState, Component, RancherPair, RancherRules, Role};
use crate::version::{Minor, Version};

/// A cluster that the plan covers.
#[derive(Debug, Clone)]
pub struct PlannedCluster<'a> {
    /// As the estate file has it.
    pub spec: &'a Cluster,
    pub state: ClusterState,
    /// Those whose lines the catalog knows.
    pub components: Vec<&'a dyn Component>,
}

impl<'a> PlannedCluster<'a> {
    pub fn name(&self) -> &'a str {
        &self.spec.name
    }

    /// Whether it lists no node and no add-on, so that its state says all that gates can ask.
    pub fn is_bare(&self) -> bool {
        self.spec.nodes.is_empty() && self.spec.addons.is_empty()
    }

    pub fn is_local(&self) -> bool {
        self.state.role == Role::Local
    }

    pub fn component(&self, name: &str) -> Option<&'a dyn Component> {
        self.components.iter().copied().find(|it| it.name() == name)
    }

    /// The component that a step to `name` starts from: that one, or the one that it succeeds.
    pub fn component_before(&self, catalog: &Catalog, name: &str) -> Option<&'a dyn Component> {
        let own = self.components.iter().copied().filter(|it| it.name() == name || it.successor(catalog) == Some(name));
        own.min_by_key(|it| it.line())
    }

    pub fn system_periods(&self, catalog: &'a Catalog) -> Vec<Period<'a>> {
        self.components.iter().filter_map(|&it| Period::system(catalog, systems::line_of(catalog, it)?)).collect()
    }

    /// The systems that its successor is built on.
    pub fn successor_systems(&self, rules: &RancherRules<'a>, new: &ClusterState) -> Vec<&'a dyn Component> {
        let systems = self.components.iter().filter_map(|&it| systems::for_successor(rules, it, new));
        systems.unique_by(|it| it.name()).collect()
    }

    /// Whether its components are installed afresh now, on a successor of a later minor that has no workloads yet.
    pub fn is_moving_to_newer_minor(&self) -> bool {
        self.state.newest_minor() != self.state.serving_minor()
    }
}

#[derive(Debug, Clone)]
pub struct EstateState<'a> {
    pub ranchers: RancherPair<'a>,
    pub is_old_retired: bool,
    pub clusters: Vec<PlannedCluster<'a>>,
    /// The clusters that are not planned.
    pub left_out: Vec<&'a Cluster>,
    /// Whether any cluster has Windows nodes, which no step changes.
    pub has_windows: bool,
    locals: Vec<usize>,
    indices: Rc<HashMap<&'a str, usize>>,
}

impl<'a> EstateState<'a> {
    fn new(ranchers: RancherPair<'a>, clusters: Vec<PlannedCluster<'a>>, left_out: Vec<&'a Cluster>) -> Self {
        let indices = Rc::new(clusters.iter().enumerate().map(|(index, cluster)| (cluster.name(), index)).collect());
        let locals = (0..clusters.len()).filter(|&index| clusters[index].is_local()).collect();
        let has_windows = clusters.iter().any(|cluster| cluster.state.has_windows());
        Self { ranchers, is_old_retired: false, clusters, left_out, has_windows, locals, indices }
    }

    /// Takes one step, and shows `inspect` the estate just before it. Every replay of a plan goes through here.
    ///
    /// The estate is changed in place, since a copy for each step would make a large plan quadratic.
    pub fn replay<T>(&mut self, operation: &Operation, inspect: impl FnOnce(&Self) -> T) -> T {
        let index = operation.cluster.as_deref().and_then(|name| self.indices.get(name)).copied();
        // The step that provisions a successor says which Rancher does it, whatever route was asked for.
        if let (Some(index), Change::Cluster(ClusterChange::Provision { .. })) = (index, &operation.change) {
            let state = &mut self.clusters[index].state;
            state.route = state.route.with_new_rancher(state.side == Side::Old && operation.side == Side::New);
        }
        let result = inspect(self);
        if let Some((index, after)) = index.zip(self.subject_after(operation)) {
            if after.is_local() {
                self.ranchers.of_mut(after.state.side).local = Some(after.state.version.clone());
            }
            self.clusters[index] = after;
        } else if let Some(version) = operation.change.rancher() {
            let rules = self.ranchers.of_mut(operation.side);
            *rules = rules.under(version);
        }
        self.is_old_retired |= operation.change == Change::RetireRancher;
        result
    }

    /// The cluster that a step is about.
    pub fn subject(&self, operation: &Operation) -> Option<&PlannedCluster<'a>> {
        self.cluster(operation.cluster.as_deref()?)
    }

    /// That cluster as the step leaves it, if the step changes it.
    pub fn subject_after(&self, operation: &Operation) -> Option<PlannedCluster<'a>> {
        let before = self.subject(operation)?;
        match &operation.change {
            Change::Cluster(change) => {
                let (state, mut components) = (before.state.after(change), before.components.clone());
                if state.distribution != before.state.distribution {
                    components.retain(|it| it.kind() != Kind::System);
                    components.extend(before.successor_systems(self.ranchers.of(state.side), &state));
                }
                Some(PlannedCluster { state, components, ..*before })
            }
            Change::Component { name, to, .. } => {
                let (catalog, mut components) = (self.catalog(), before.components.clone());
                let old = before.component_before(catalog, name).map(Component::name);
                components.retain(|it| Some(it.name()) != old);
                // Nodes that ran the successor already may be further on, or not as far.
                let is_there = components.iter().any(|it| it.name() == name && it.line() <= to.minor());
                components.retain(|it| is_there || it.name() != name);
                components.extend(components::find(catalog, name, to.minor()).filter(|_| !is_there));
                Some(PlannedCluster { components, state: before.state.clone(), ..*before })
            }
            _ => None,
        }
    }

    /// Whether the estate has been through a step of an earlier plan.
    pub fn is_past(&self, operation: &Operation) -> bool {
        match (&operation.change, self.subject(operation)) {
            (Change::Cluster(change), Some(cluster)) => self.ranchers.old.is_past(&cluster.state, change),
            (Change::Component { name, to, .. }, Some(cluster)) => {
                cluster.component_before(self.catalog(), name).is_some_and(|it| to.minor() <= it.line())
            }
            (change, _) => {
                change.rancher().is_some_and(|to| Some(to) <= self.ranchers.of(operation.side).stated_rancher.as_ref())
            }
        }
    }

    /// What a step that is taken now starts from and leads to.
    pub fn ends(&self, operation: &Operation) -> [Endpoint; 2] {
        let (exact, line) = (|it: &Version| Endpoint::Version(it.clone()), |it: Minor| Endpoint::Version(it.into()));
        let rancher = |side| self.ranchers.of(side).stated_rancher.as_ref().into();
        match (&operation.change, self.subject(operation)) {
            (Change::InstallRancher(to), _) => [Endpoint::None, exact(to)],
            (Change::UpgradeRancher(to), _) => [rancher(operation.side), exact(to)],
            (Change::RetireRancher, _) => [rancher(Side::Old), Endpoint::None],
            (Change::Services(_, to), _) => [rancher(Side::Old), to.as_ref().into()],
            (Change::Component { name, to, .. }, Some(cluster)) => {
                let catalog = self.catalog();
                let from =
                    cluster.component_before(catalog, name).map(|it| Endpoint::of(catalog, it, Some(cluster.spec)));
                let known = components::find(catalog, name, to.minor()).map(|it| Endpoint::of(catalog, it, None));
                [from.unwrap_or(Endpoint::Unknown), known.unwrap_or(line(to.minor()))]
            }
            (Change::Cluster(change), Some(PlannedCluster { state, .. })) => match change {
                ClusterChange::Upgrade(to) | ClusterChange::Provision { version: to, .. } => {
                    [exact(&state.version), exact(to)]
                }
                ClusterChange::LevelNodes => [line(state.lag.unwrap_or(state.minor())), exact(&state.version)],
                ClusterChange::ReplaceWindows { from, to } => [from, to].map(|it| Endpoint::Windows(it.clone())),
                _ => [&state.version, state.successor.as_ref().map_or(&state.version, |it| &it.version)].map(exact),
            },
            _ => [Endpoint::Unknown, Endpoint::Unknown],
        }
    }

    /// The key of a step that is taken now.
    pub fn key_of(&self, operation: &Operation) -> StepKey {
        operation.task_key().unwrap_or_else(|| {
            let ([from, to], action) = (self.ends(operation), operation.change.action());
            let component = operation.change.addon().cloned();
            let target = match action {
                Action::UpgradeRancher | Action::UpgradeCluster | Action::UpgradeNodes | Action::UpgradeNodeOs => {
                    Some(to)
                }
                Action::ReplaceWindowsNodes => Some(from),
                _ => component.is_some().then_some(to),
            };
            StepKey { owner: operation.owner(), name: StepName { action, cause: None, component, target } }
        })
    }

    /// The key of the step that mirrors what `operation` needs, if that is taken now.
    pub fn mirror_key(&self, operation: &Operation) -> StepKey {
        let line = self.ranchers.of(operation.side).rancher.as_ref().map(|it| Endpoint::Version(it.minor().into()));
        let owner = if operation.side == Side::New { Owner::NewRancher } else { Owner::Rancher };
        StepKey { owner, name: StepName { target: line, ..StepName::task(TaskCause::Rule(Rule::Mirror)) } }
    }

    /// Reads a key of the estate's `done`, unless it names no step that this estate could have.
    pub fn read_key(&self, text: &str) -> Option<StepKey> {
        let has_cluster = |name: &str| self.cluster(name).is_some() || self.left_out.iter().any(|it| it.name == name);
        StepKey::parse(text, self.catalog(), has_cluster)
    }

    pub fn catalog(&self) -> &'a Catalog {
        self.ranchers.old.catalog
    }

    pub fn cluster(&self, name: &str) -> Option<&PlannedCluster<'a>> {
        self.indices.get(name).map(|&index| &self.clusters[index])
    }

    pub fn local(&self, side: Side) -> Option<&PlannedCluster<'a>> {
        self.locals.iter().map(|&index| &self.clusters[index]).find(|cluster| cluster.state.side == side)
    }

    pub fn is_running(&self, side: Side) -> bool {
        self.ranchers.of(side).rancher.is_some() && !(side == Side::Old && self.is_old_retired)
    }

    /// The rules of each Rancher that has not been retired.
    pub fn running(&self) -> impl Iterator<Item = &RancherRules<'a>> {
        (!self.is_old_retired).then_some(&self.ranchers.old).into_iter().chain([&self.ranchers.new])
    }

    /// Whether the cluster was retired with the old Rancher.
    pub fn is_gone(&self, cluster: &PlannedCluster) -> bool {
        self.is_old_retired && cluster.is_local() && cluster.state.side == Side::Old
    }

    pub fn remaining(&self) -> impl Iterator<Item = &PlannedCluster<'a>> {
        self.clusters.iter().filter(|it| !self.is_gone(it))
    }
}
