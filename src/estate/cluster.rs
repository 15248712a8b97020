//! One cluster of the estate.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::fields::{Flattened, Shape, Table, fact, optional, required, table, values, word_enums};
use super::{
    Addon, CloudProvider, ClusterAccess, Cni, Datastore, Environment, FieldError, Ingress, InstalledFrom, Key, Names,
    Node, Profile, RawFields, RawValue, Route, Side, SystemNames, UNKNOWN, UpgradeWith,
};
use crate::catalog::Catalog;
use crate::io::InputError;
use crate::sorting::SortIterator;
use crate::version::{Distribution, Minor, Version, WindowsRelease};

table! {
    /// A Kubernetes cluster.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Cluster {
        /// Unique in the estate, whatever the letter case.
        name: String = required("shop"), NAME;
        /// `None` if unknown.
        #[serde(serialize_with = "or_unknown")]
        distribution: Option<Distribution> = required("rke2").or_unknown().also(&["rke"]), DISTRIBUTION;
        /// That of its oldest API server, or `None` if unknown.
        #[serde(serialize_with = "or_unknown")]
        version: Option<Version> = required("1.30").or_unknown(), VERSION;
        /// Whether Rancher runs on it.
        local: bool = optional(), LOCAL;
        /// How Rancher came by it. If that is not stated, it counts as provisioned.
        managed?: Managed = fact(), MANAGED;
        /// The releases of its Windows nodes, or `None` if unknown.
        #[serde(serialize_with = "or_unknown")]
        windows: Option<Vec<WindowsRelease>> = fact().by_default(|| Some(Vec::new())), WINDOWS;
        /// The operating systems of its Linux nodes, such as `rhel 8.8`. Those that its nodes report add to them.
        #[serde(skip_serializing_if = "SystemNames::is_empty")]
        node_os: SystemNames = optional(), NODE_OS;
        /// How RKE2 was installed. If that is not stated, it is what RKE2's script does on the nodes' system.
        installed_from?: InstalledFrom = fact();
        /// A minor that it may not pass.
        hold?: Minor = optional(), HOLD;
        /// Where it keeps its state. If that is not stated, etcd is assumed.
        datastore?: Datastore = fact(), DATASTORE;
        /// What its upgrades are made with.
        upgrade_with?: UpgradeWith = fact(), UPGRADE_WITH;
        /// Its network plugin.
        cni?: Cni = fact(), CNI;
        /// Its cloud provider.
        cloud_provider?: CloudProvider = fact(), CLOUD_PROVIDER;
        /// Its ingress controller.
        ingress?: Ingress = fact(), INGRESS;
        /// Whether it, or any Helm release in it, has a PodSecurityPolicy.
        pod_security_policy?: bool = fact(), POD_SECURITY_POLICY;
        /// RKE2's hardening profile.
        profile?: Profile = fact(), PROFILE;
        /// The names of all the flags and feature gates that are set on its components, such as `kubelet/max-pods`.
        flags?: Names = fact(), FLAGS;
        /// The in-tree types of all its persistent volumes, such as `cephfs`.
        volumes?: Names = fact(), VOLUMES;
        /// By the id of a risk or a gate: whether it applies.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        risks: BTreeMap<String, bool> = optional();
        /// Whether it is in a closed network.
        airgap: bool = optional(), AIRGAP;
        /// Which Rancher manages it, if there are two.
        rancher: Side = optional(), RANCHER;
        /// Its own way off RKE1, in place of the plan's.
        route?: Route = optional();
        /// The minor at which it is to leave RKE1, in place of the plan's.
        overlap?: Minor = optional().read_by(values::kubernetes_minor), OVERLAP;
        /// What it is for. If that is not stated, it counts as production.
        environment?: Environment = fact(), ENVIRONMENT;
        /// Who takes its steps. Teams work side by side.
        team?: String = optional(), TEAM;
        /// Within its environment, lower waves go first, and clusters with none go last.
        wave?: u16 = optional().read_by(|it| super::pace::amount(it, "waves", 0..=1_000)), WAVE;
        /// The names by which commands reach it.
        #[serde(flatten)]
        access: ClusterAccess = Flattened;
        /// The files and folders of its workloads, from the folder of the estate file.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        manifests: Vec<String> = optional(), MANIFESTS;
        /// By their names in the catalog.
        addons: BTreeMap<String, Addon> = optional(), ADDONS;
        /// Oldest first.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        nodes as "node": Vec<Node> = Shape::Tables(Node::fields), NODE;
        /// The RKE2 cluster that is taking over from it.
        successor?: Successor = Shape::Table(Successor::fields), SUCCESSOR;
    }
    then |cluster, raw| {
        if cluster.is_named_local() && !cluster.local {
            raw.put(Key::LOCAL, RawValue::flag(false));
        }
    }
}

word_enums! {
    /// Whether Rancher provisioned or imported a downstream cluster.
    pub enum Managed {
        /// Rancher created it.
        Provisioned,
        /// It was built elsewhere and registered.
        #[strum(to_string = "imported", serialize = "registered")]
        Imported,
    }
}

table! {
    /// The RKE2 cluster of a migration in progress.
    #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
    #[non_exhaustive]
    pub struct Successor {
        /// The release that it runs.
        version: Version = required("v1.22.10+rke2r2");
        /// The releases of its Windows nodes.
        windows: Vec<WindowsRelease> = optional();
        /// How far the migration has come.
        stage: MigrationStage = optional();
    }
}

word_enums! {
    /// The last completed stage of a migration.
    #[derive(Default, PartialOrd, Ord)]
    pub enum MigrationStage {
        /// The new cluster exists.
        #[default]
        Provisioned,
        /// The workloads, or Rancher, run on the new cluster.
        Moved,
        /// Only the old cluster's retirement is left.
        Validated,
    }
}

impl RawFields {
    /// Reads a cluster, and refuses fields that do not go together.
    pub fn cluster(&self, catalog: &Catalog) -> Result<Cluster, FieldError> {
        let mut cluster = Cluster::read(self)?;
        if let Some((version, distribution)) = cluster.version.as_ref().zip(cluster.distribution) {
            values::require_release(version, distribution, catalog).map_err(|error| Key::VERSION.error(error))?;
        }
        cluster.require_limits_ahead()?;
        if cluster.local && cluster.managed == Some(Managed::Provisioned) {
            let error = InputError::new("Rancher cannot have provisioned the cluster that it runs on");
            return Err(Key::MANAGED.error(error.help("leave `managed` out")));
        }
        if cluster.local && cluster.rancher == Side::None {
            let error = InputError::new("the cluster that a Rancher runs on cannot be detached from it");
            return Err(Key::RANCHER.error(error.help("leave `rancher` out")));
        }
        cluster.distribution = cluster.distribution.or_else(|| cluster.version.as_ref()?.distribution());
        Ok(cluster)
    }
}

impl Cluster {
    /// Refuses a hold or an overlap that the cluster has passed.
    pub(crate) fn require_limits_ahead(&self) -> Result<(), FieldError> {
        let Some(minor) = self.version.as_ref().map(Version::minor) else { return Ok(()) };
        let overlap = self.overlap.filter(|_| self.distribution == Some(Distribution::Rke1));
        for (key, what, limit) in [(Key::HOLD, "its hold at", self.hold), (Key::OVERLAP, "the overlap", overlap)] {
            if let Some(limit) = limit.filter(|&limit| limit < minor) {
                let error = InputError::new(format!("the cluster is already past {what} {limit}"));
                return Err(key.error(error.help(format!("write {minor} or later, or leave it out"))));
            }
        }
        Ok(())
    }

    pub(crate) fn may_be_rke1(&self) -> bool {
        self.distribution.is_none_or(|it| it == Distribution::Rke1)
    }

    /// The releases that `windows` or any node names, or `None` if that is unknown.
    pub(crate) fn all_windows(&self) -> Option<Vec<WindowsRelease>> {
        let of_nodes = self.nodes.iter().filter_map(Node::windows);
        let releases = self.windows.iter().flatten().chain(of_nodes).cloned().ordered_set();
        (self.windows.is_some() || !releases.is_empty()).then_some(releases)
    }

    /// Copies what a form cannot edit: nodes, add-ons' release names, and the successor of an RKE1 cluster.
    pub(crate) fn keep_details_of(&mut self, old: &Self) {
        self.nodes.clone_from(&old.nodes);
        self.successor = old.successor.clone().filter(|_| self.distribution == Some(Distribution::Rke1));
        for (addon, old) in self.addons.iter_mut().filter_map(|(name, addon)| Some((addon, old.addons.get(name)?))) {
            let kubernetes = old.kubernetes.clone().filter(|_| addon.version == old.version);
            *addon =
                Addon { version: addon.version.take(), upstream: addon.upstream.take(), kubernetes, ..old.clone() };
        }
    }

    /// The nodes at an earlier minor than its oldest API server.
    pub(crate) fn nodes_behind(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.version.as_ref().is_some_and(|it| Some(it.minor()) < self.minor()))
    }

    /// The nodes at a later minor or patch than its oldest API server.
    pub(crate) fn nodes_ahead(&self) -> impl Iterator<Item = &Node> {
        let is_ahead = |node: &Version, server: &Version| match server.patch() {
            // Hosted clusters patch nodes and control plane independently, so only their minor versions are compared.
            Some(_) if !self.distribution.is_some_and(Distribution::is_hosted) => node.bare() > server.bare(),
            _ => node.minor() > server.minor(),
        };
        self.nodes
            .iter()
            .filter(move |node| node.version.as_ref().zip(self.version.as_ref()).is_some_and(|(a, b)| is_ahead(a, b)))
    }

    /// Its Kubernetes minor, if that is known.
    pub(crate) fn minor(&self) -> Option<Minor> {
        self.version.as_ref().filter(|_| self.distribution != Some(Distribution::Harvester)).map(Version::minor)
    }

    pub(crate) fn is_named_local(&self) -> bool {
        self.name.eq_ignore_ascii_case("local")
    }

    /// `RKE1 1.19`.
    pub(crate) fn running(&self) -> String {
        match (self.distribution, &self.version) {
            (Some(distribution), Some(version)) => format!("{distribution} {version}"),
            (Some(distribution), None) => distribution.to_string(),
            (None, version) => version.as_ref().map_or(UNKNOWN.into(), Version::to_string),
        }
    }
}

pub(super) fn or_unknown<S: Serializer>(value: &Option<impl Serialize>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => value.serialize(serializer),
        None => serializer.serialize_str(UNKNOWN),
    }
}

impl Cluster {
    /// Its place in the order in which clusters get a change.
    pub(crate) fn stage(&self) -> (Environment, u16) {
        (self.environment.unwrap_or_default(), self.wave.unwrap_or(u16::MAX))
    }
}
