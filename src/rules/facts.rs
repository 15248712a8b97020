//! Decides conditions, by looking up the facts that they ask about.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{ClusterState, RancherRules, Role};
use crate::catalog::{Catalog, Edition, Gate, RemovedFlag};
use crate::conditions::{Condition, Fact, FactTest, Truth};
use crate::estate::{
    CloudProvider, Cluster, Cni, Datastore, Ingress, Install, InstalledFrom, Names, Node, Profile, Rancher, UpgradeWith,
};
use crate::version::Version;

/// What the estate says of a cluster, and no upgrade changes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct StatedFacts {
    pub upgrade_with: Option<UpgradeWith>,
    /// Whether the estate says that Rancher provisioned it, though it runs a release that Rancher only imports.
    pub claims_provisioned: bool,
    airgap: bool,
    cni: Option<Cni>,
    cloud_provider: Option<CloudProvider>,
    ingress: Option<Ingress>,
    pod_security_policy: Option<bool>,
    datastore: Option<Datastore>,
    profile: Option<Profile>,
    installed_from: Option<InstalledFrom>,
    pub knows_systems: bool,
    knows_cgroups: bool,
    /// The search copies states often, and few have these.
    lists: Option<Arc<Lists>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
struct Lists {
    flags: Option<Names>,
    volumes: Option<Names>,
    answers: BTreeMap<String, bool>,
}

impl StatedFacts {
    pub fn of(catalog: &Catalog, cluster: &Cluster, claims_provisioned: bool) -> Self {
        let &Cluster { upgrade_with, airgap, cni, cloud_provider, ingress, pod_security_policy, .. } = cluster;
        let lists =
            Lists { flags: cluster.flags.clone(), volumes: cluster.volumes.clone(), answers: cluster.risks.clone() };
        Self {
            upgrade_with,
            claims_provisioned,
            airgap,
            cni,
            cloud_provider,
            ingress,
            pod_security_policy,
            datastore: cluster.datastore,
            profile: cluster.profile,
            installed_from: cluster.installed_from,
            knows_systems: cluster
                .has_only_systems(catalog, |it| it.line.is_some() || catalog.system_lines(&it.system.name).is_empty()),
            knows_cgroups: cluster.has_only_systems(catalog, |it| it.line.is_some_and(|row| row.cgroup.is_some())),
            lists: (lists != Lists::default()).then(|| lists.into()),
        }
    }

    /// What is still known of a cluster that is built anew.
    pub fn of_successor(&self) -> Self {
        let answers = self.lists.as_ref().map(|it| &it.answers).filter(|it| !it.is_empty());
        let lists = answers.map(|answers| Lists { answers: answers.clone(), ..Lists::default() }.into());
        Self { cni: None, datastore: None, profile: None, lists, ..self.clone() }
    }

    /// Takes a risk or a limit as ruled out, unless the estate answers it.
    pub fn rule_out(&mut self, id: &str) {
        Arc::make_mut(self.lists.get_or_insert_default()).answers.entry(id.into()).or_insert(false);
    }

    pub fn flags(&self) -> Option<&Names> {
        self.lists.as_ref()?.flags.as_ref()
    }
}

/// The facts about a Rancher, and about one of its clusters. Without a `state`, that is its local cluster.
#[derive(Clone, Copy)]
pub struct Facts<'f> {
    pub rules: &'f RancherRules<'f>,
    pub state: Option<&'f ClusterState>,
    /// The cluster's nodes. The search does not know them.
    pub nodes: &'f [Node],
    /// The Rancher's clusters, for a step of the Rancher.
    pub clusters: &'f [&'f ClusterState],
    /// The version from which the row with the condition applies.
    pub threshold: Option<&'f Version>,
    /// The flags that the step removes.
    pub removed_flags: &'f [RemovedFlag],
}

impl RancherRules<'_> {
    pub fn facts<'f>(&'f self, state: Option<&'f ClusterState>) -> Facts<'f> {
        Facts { rules: self, state, nodes: &[], clusters: &[], threshold: None, removed_flags: &[] }
    }
}

impl Facts<'_> {
    /// Whether a gate or a risk applies. The user's own answer takes the place of its `when`.
    pub fn applies(&self, gate: &Gate) -> Truth {
        let only = self.decide(&gate.only);
        if only == Truth::No {
            return only;
        }
        only.min(match (self.answer(&gate.id), &gate.when) {
            (Some(answer), _) => answer.into(),
            (_, Some(condition)) => self.decide(condition),
            _ if gate.certain => Truth::Yes,
            _ => Truth::Unknown,
        })
    }

    pub fn answer(&self, id: &str) -> Option<bool> {
        let lists = self.state.and_then(|state| state.facts.lists.as_ref());
        let answers = [lists.map(|it| &it.answers), self.rules.spec.as_deref().map(|it| &it.risks)];
        answers.into_iter().flatten().find_map(|answers| answers.get(id).copied())
    }

    pub fn decide(&self, condition: &Condition) -> Truth {
        match condition {
            Condition::All(parts) => parts.iter().map(|it| self.decide(it)).min().unwrap_or(Truth::Yes),
            Condition::Any(parts) => parts.iter().map(|it| self.decide(it)).max().unwrap_or(Truth::No),
            Condition::Not(part) => !self.decide(part),
            Condition::Cluster(part) => self.in_some_cluster(part),
            Condition::Test(test) => self.test(test),
        }
    }

    /// An estate that lists no downstream cluster, or has one that is not planned, rules nothing out.
    fn in_some_cluster(&self, condition: &Condition) -> Truth {
        let has = |is_local| self.clusters.iter().any(|state| (state.role == Role::Local) == is_local);
        let unlisted_local = (!has(true) && self.rules.install == Install::Helm).then_some(None);
        let states = self.clusters.iter().map(|&state| Some(state)).chain(unlisted_local);
        let least = if has(false) && !self.rules.has_unplanned { Truth::No } else { Truth::Unknown };
        states.map(|state| Self { state, ..*self }.decide(condition)).fold(least, Truth::max)
    }

    fn test(&self, test: &FactTest) -> Truth {
        let (Self { rules, state, .. }, unstated) = (self, StatedFacts::default());
        let (stated, rancher) = (state.map_or(&unstated, |state| &state.facts), rules.spec.as_deref());
        let role = state.map_or(Role::Local, |state| if state.has_rancher() { state.role } else { Role::Standalone });
        let has_windows = state.is_some_and(ClusterState::has_windows);
        let of_linux_nodes = |field: fn(&Node) -> &Option<String>| {
            let linux = self.nodes.iter().filter(|node| node.windows().is_none());
            linux.map(|node| test.holds_for(field(node).as_ref())).max().unwrap_or(Truth::Unknown)
        };
        match test.fact {
            Fact::Helm => (rules.install == Install::Helm).into(),
            Fact::Prime => (rules.edition == Edition::Prime).into(),
            Fact::Airgap => (rules.is_airgapped || stated.airgap).into(),
            Fact::Terraform => rules.uses_terraform.into(),
            Fact::Namespace => test
                .holds_for(Some(rancher.and_then(|it| it.access.namespace.as_deref()).unwrap_or(Rancher::NAMESPACE))),
            Fact::SignIn => test.holds_for_any(rancher.and_then(|it| it.sign_in.as_ref()).map(Names::iter)),
            Fact::Local => (role == Role::Local).into(),
            Fact::Provisioned => (role == Role::Provisioned).into(),
            Fact::Unprovisioned => (role != Role::Provisioned).into(),
            Fact::Imported => (role == Role::Imported).into(),
            Fact::Windows => has_windows.into(),
            Fact::ImportedWindows => (role == Role::Imported && has_windows).into(),
            Fact::Leaping => (state.map(|state| &state.version) < self.threshold).into(),
            Fact::PodSecurityPolicy => stated.pod_security_policy.into(),
            Fact::Distribution => test.holds_for(state.map(|state| state.distribution.key())),
            Fact::Datastore => test.holds_for(stated.datastore),
            Fact::Profile => test.holds_for(stated.profile),
            Fact::Cni => test.holds_for(stated.cni),
            Fact::CloudProvider => test.holds_for(stated.cloud_provider),
            Fact::Ingress => test.holds_for(stated.ingress),
            Fact::OsImage => of_linux_nodes(|node| &node.os_image),
            Fact::Runtime => of_linux_nodes(|node| &node.runtime),
            Fact::Rpm => (stated.installed_from != Some(InstalledFrom::Tarball)).into(),
            Fact::KnownSystems => stated.knows_systems.into(),
            Fact::KnownCgroups => stated.knows_cgroups.into(),
            Fact::Flag => test.holds_for_any(stated.flags().map(Names::iter)),
            Fact::Volume => {
                test.holds_for_any(stated.lists.as_ref().and_then(|it| it.volumes.as_ref()).map(Names::iter))
            }
            Fact::RemovedFlag => match stated.flags() {
                _ if self.removed_flags.is_empty() => Truth::No,
                Some(flags) if self.removed_flags.iter().any(|row| flags.has(&row.path())) => Truth::Yes,
                Some(flags) if !flags.may_hide_feature_gates() => Truth::No,
                _ => Truth::Unknown,
            },
        }
    }
}
