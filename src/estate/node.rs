//! One node of a cluster.

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use crate::version::{Version, WindowsRelease};

/// A node. Only its name is needed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// Unique in its cluster.
    pub name: String,
    /// Empty if they are not known.
    pub roles: Vec<NodeRole>,
    /// That of its kubelet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
    /// Linux, or a Windows release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub os: Option<NodeOs>,
    /// Its `topology.kubernetes.io/zone`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// Its node pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool: Option<String>,
    /// Whether it is ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// Whether it is cordoned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cordoned: Option<bool>,
    /// Its system, as `kubectl get nodes -o wide` names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub os_image: Option<String>,
    /// Its kernel's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// Its container runtime.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime: Option<String>,
    /// In Harvester, where it stands as a candidate for management node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promotion: Option<Promotion>,
}

/// What Harvester's labels and annotations say of promoting a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Promotion {
    /// It was installed with the default role.
    Default,
    /// It was installed with the management role, and goes first.
    Preferred,
    /// It was installed with the worker role.
    Never,
    /// It is being promoted.
    Running,
    /// Its promotion failed, which stops all others.
    Failed,
}

/// What a node does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum NodeRole {
    /// It runs an API server.
    #[strum(to_string = "control-plane", serialize = "controlplane", serialize = "master", serialize = "server")]
    ControlPlane,
    /// It runs etcd.
    Etcd,
    /// It runs workloads.
    #[strum(to_string = "worker", serialize = "agent")]
    Worker,
    /// In Harvester, it runs etcd alone.
    Witness,
}

/// A node's operating system.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeOs {
    /// Any Linux.
    Linux,
    /// A release of Windows Server.
    #[serde(untagged)]
    Windows(WindowsRelease),
}

impl Node {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(crate) fn windows(&self) -> Option<&WindowsRelease> {
        match &self.os {
            Some(NodeOs::Windows(release)) => Some(release),
            _ => None,
        }
    }
}
