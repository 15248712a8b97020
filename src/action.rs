//! The kinds of step.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr, VariantNames};

/// What a step does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, EnumIter, EnumString, IntoStaticStr, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// Upgrade Rancher.
    UpgradeRancher,
    /// Install a new Rancher, on a local cluster of its own.
    InstallRancher,
    /// Shut down the old Rancher and its local cluster.
    RetireRancher,
    /// Upgrade a cluster: its control plane, and then its nodes.
    UpgradeCluster,
    /// Bring nodes level with their control plane.
    UpgradeNodes,
    /// Upgrade an add-on.
    UpgradeAddon,
    /// Upgrade the operating system of Linux nodes, or their Docker.
    UpgradeNodeOs,
    /// Replace the nodes of one Windows release by those of another.
    ReplaceWindowsNodes,
    /// Build the RKE2 cluster that takes over from an RKE1 one.
    ProvisionCluster,
    /// Move the workloads to it.
    MigrateWorkloads,
    /// Move Rancher to it, by backup and restore.
    MoveRancher,
    /// Check that it does the old cluster's work.
    Validate,
    /// Delete the old cluster.
    RetireCluster,
    /// Take an imported cluster out of the old Rancher.
    DetachCluster,
    /// Register a cluster with the new Rancher.
    RegisterCluster,
    /// Anything else that has to be done or checked.
    Prepare,
}

impl Action {
    pub(crate) fn is_of_rancher(self) -> bool {
        matches!(self, Self::UpgradeRancher | Self::InstallRancher | Self::RetireRancher)
    }

    /// Whether it restarts or moves something that users depend on.
    pub fn is_disruptive(self) -> bool {
        matches!(
            self,
            Self::UpgradeRancher
                | Self::UpgradeCluster
                | Self::UpgradeNodes
                | Self::UpgradeAddon
                | Self::UpgradeNodeOs
                | Self::ReplaceWindowsNodes
                | Self::MigrateWorkloads
                | Self::MoveRancher
        )
    }
}
