//! The changes that a cluster can go through, and what each does to its state.

use super::{ClusterState, RancherRules, Role};
use crate::action::Action;
use crate::estate::{MigrationStage, Side, Successor};
use crate::sorting::SortSlice;
use crate::version::{Distribution, Version, WindowsRelease};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ClusterChange {
    Upgrade(Version),
    LevelNodes,
    ReplaceWindows { from: WindowsRelease, to: WindowsRelease },
    Provision { version: Version, windows: Vec<WindowsRelease> },
    MigrateWorkloads,
    RestoreRancher,
    Validate,
    Retire,
    Detach,
    Register,
}

impl ClusterChange {
    /// The changes that their action alone describes.
    pub const PLAIN: [Self; 7] = [
        Self::LevelNodes,
        Self::MigrateWorkloads,
        Self::RestoreRancher,
        Self::Validate,
        Self::Retire,
        Self::Detach,
        Self::Register,
    ];

    pub fn action(&self) -> Action {
        match self {
            Self::Upgrade(_) => Action::UpgradeCluster,
            Self::LevelNodes => Action::UpgradeNodes,
            Self::ReplaceWindows { .. } => Action::ReplaceWindowsNodes,
            Self::Provision { .. } => Action::ProvisionCluster,
            Self::MigrateWorkloads => Action::MigrateWorkloads,
            Self::RestoreRancher => Action::MoveRancher,
            Self::Validate => Action::Validate,
            Self::Retire => Action::RetireCluster,
            Self::Detach => Action::DetachCluster,
            Self::Register => Action::RegisterCluster,
        }
    }

    /// The stage to which it brings a migration.
    fn stage(&self) -> Option<MigrationStage> {
        match self {
            Self::Provision { .. } => Some(MigrationStage::Provisioned),
            Self::MigrateWorkloads | Self::RestoreRancher => Some(MigrationStage::Moved),
            Self::Validate => Some(MigrationStage::Validated),
            _ => None,
        }
    }
}

impl ClusterState {
    /// The change that a migration in progress needs next.
    pub fn next_migration_change(&self) -> Option<ClusterChange> {
        Some(match self.successor.as_ref()?.stage {
            MigrationStage::Provisioned if self.role == Role::Local => ClusterChange::RestoreRancher,
            MigrationStage::Provisioned => ClusterChange::MigrateWorkloads,
            MigrationStage::Moved => ClusterChange::Validate,
            MigrationStage::Validated => ClusterChange::Retire,
        })
    }

    pub fn after(&self, change: &ClusterChange) -> Self {
        let mut state = self.clone();
        match change {
            ClusterChange::Upgrade(version) => (state.version, state.lag, state.lead) = (version.clone(), None, None),
            ClusterChange::LevelNodes => state.lag = None,
            ClusterChange::ReplaceWindows { from, to } => {
                state.windows.retain(|release| release != from && release != to);
                state.windows.push(to.clone());
                state.windows.order();
            }
            ClusterChange::Provision { version, windows } => {
                let (version, windows) = (version.clone(), windows.clone());
                state.successor = Some(Successor { version, windows, stage: MigrationStage::Provisioned });
            }
            ClusterChange::MigrateWorkloads | ClusterChange::RestoreRancher | ClusterChange::Validate => {
                state.successor = state.successor.zip(change.stage()).map(|(it, stage)| Successor { stage, ..it });
            }
            ClusterChange::Retire => state = self.successor_state().unwrap_or(state),
            ClusterChange::Detach => state.side = Side::None,
            ClusterChange::Register => state.side = Side::New,
        }
        state
    }
}

impl RancherRules<'_> {
    /// Whether a cluster has been through a change of an earlier plan. It may have gone further since.
    pub fn is_past(&self, state: &ClusterState, change: &ClusterChange) -> bool {
        match change {
            ClusterChange::Upgrade(to) => match to.distribution().filter(|&it| it != state.distribution) {
                Some(other) => other == Distribution::Rke1 && state.distribution == Distribution::Rke2,
                None => *to <= state.version,
            },
            ClusterChange::ReplaceWindows { from, to } => {
                !state.windows.iter().any(|own| own == from || self.supersedes(from, own) && own != to)
            }
            ClusterChange::LevelNodes => state.lag.is_none(),
            ClusterChange::Detach => state.side != Side::Old,
            ClusterChange::Register => state.side == Side::New,
            ClusterChange::Retire => !state.is_rke1(),
            _ => !state.is_rke1() || state.successor.as_ref().map(|it| it.stage) >= change.stage(),
        }
    }
}
