//! The user's Rancher and clusters.

mod draft;
mod edit;
mod file;
mod roster;
mod spec;
mod values;

use std::path::Path;

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

pub(crate) use self::draft::{Draft, FieldError, GoalName, Key};
pub(crate) use self::edit::Edit;
pub(crate) use self::roster::Roster;
use crate::catalog::{Catalog, Edition};
use crate::error::InputError;
use crate::files;
use crate::goal::{Goal, Route};
use crate::version::{Distribution, Minor, Version, WindowsRelease};

/// The version of the estate file's format.
const FORMAT: i64 = 1;

/// What stands for a distribution, a version or Windows nodes that nobody has looked up.
pub(crate) const UNKNOWN: &str = "unknown";

/// One optional Rancher and any number of clusters.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Estate {
    /// Absent if no Rancher manages the clusters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rancher: Option<Rancher>,
    /// In the order of the file.
    #[serde(rename = "cluster")]
    pub clusters: Vec<Cluster>,
    /// The `[plan]` table.
    #[serde(rename = "plan")]
    pub intent: Intent,
}

/// A Rancher server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rancher {
    /// The release that it runs, or its line.
    pub version: Version,
    /// Which patches it can have.
    pub edition: Edition,
    /// How it was installed.
    pub install: Install,
}

/// How Rancher was installed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Install {
    /// On a local cluster of its own.
    #[default]
    Helm,
    /// As one container, whose embedded cluster moves with the image.
    Docker,
}

/// A Kubernetes cluster.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cluster {
    /// Unique in the estate, whatever the letter case.
    pub name: String,
    /// `None` if unknown.
    #[serde(serialize_with = "or_unknown")]
    pub distribution: Option<Distribution>,
    /// That of its oldest API server, or `None` if unknown.
    #[serde(serialize_with = "or_unknown")]
    pub version: Option<Version>,
    /// Whether Rancher runs on it.
    pub local: bool,
    /// How Rancher came by it. If that is not stated, it counts as provisioned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed: Option<Managed>,
    /// The releases of its Windows nodes, or `None` if unknown.
    #[serde(serialize_with = "or_unknown")]
    pub windows: Option<Vec<WindowsRelease>>,
    /// A minor that it may not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<Minor>,
    /// Where it keeps its state. If that is not stated, etcd is assumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub datastore: Option<Datastore>,
    /// The RKE2 cluster that is taking over from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<Successor>,
}

/// How Rancher came by a downstream cluster.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Managed {
    /// Rancher created it.
    Provisioned,
    /// It was built elsewhere and registered.
    #[strum(to_string = "imported", serialize = "registered")]
    Imported,
}

/// Where a cluster keeps its state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Datastore {
    /// The etcd that its distribution bundles.
    Etcd,
    /// SQLite, as on a single K3s server.
    Sqlite,
    /// A database outside the cluster.
    External,
}

/// The RKE2 cluster of a migration in progress.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Successor {
    /// The release that it runs.
    pub version: Version,
    /// The releases of its Windows nodes.
    pub windows: Vec<WindowsRelease>,
    /// How far the migration has come.
    pub stage: MigrationStage,
}

/// The last thing done in a migration.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum MigrationStage {
    /// The new cluster exists.
    #[default]
    Provisioned,
    /// The workloads, or Rancher, run on it.
    Moved,
    /// Only the old cluster's retirement is left.
    Validated,
}

/// What the estate's owner has set out to do, and has done.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Intent {
    /// Where plans end unless they are asked for something else.
    #[serde(flatten)]
    pub goal: Option<Goal>,
    /// The way off RKE1.
    pub route: Route,
    /// The keys of finished steps that changed no version.
    pub done: Vec<String>,
}

impl Cluster {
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

impl Estate {
    /// Reads the text of an estate file. The catalog tells which versions cannot exist.
    pub fn parse(text: &str, catalog: &Catalog) -> Result<Self, InputError> {
        file::parse(text, catalog)
    }

    /// Reads an estate file.
    pub fn load(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self, InputError> {
        let path = path.as_ref();
        Self::parse(&files::read(path)?, catalog).map_err(|error| error.origin(path.display()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rancher.is_none() && self.clusters.is_empty()
    }

    pub(crate) fn edition(&self) -> Edition {
        self.rancher.as_ref().map(|rancher| rancher.edition).unwrap_or_default()
    }
}

fn or_unknown<T: Serialize, S: serde::Serializer>(value: &Option<T>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => value.serialize(serializer),
        None => serializer.serialize_str(UNKNOWN),
    }
}
