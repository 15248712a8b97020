//! All that the rules need to know of a cluster, and the moves that change it.

use super::Rules;
use crate::catalog::RangeRole;
use crate::estate::{Cluster, Datastore, Install, Managed, MigrationStage, Successor};
use crate::version::{Distribution, Minor, Stage, Version, WindowsRelease};

/// A cluster without its name. Clusters in the same state have the same way ahead.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct State {
    pub distribution: Distribution,
    pub version: Version,
    pub role: Role,
    pub windows: Vec<WindowsRelease>,
    pub hold: Option<Minor>,
    pub has_etcd: bool,
    pub successor: Option<Successor>,
}

/// What a cluster is to Rancher.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Local,
    Provisioned,
    Imported,
    Standalone,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Move {
    Upgrade(Version),
    ReplaceWindows { from: WindowsRelease, to: WindowsRelease },
    Provision { version: Version, windows: Vec<WindowsRelease> },
    MigrateWorkloads,
    RestoreRancher,
    Validate,
    Retire,
}

/// Why a cluster has no state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LeftOut {
    /// It moves with Rancher's Docker image.
    Embedded,
    Because(&'static str),
}

impl State {
    pub fn of(cluster: &Cluster, rules: &Rules) -> Result<Self, LeftOut> {
        if cluster.local && rules.install == Install::Docker {
            return Err(LeftOut::Embedded);
        }
        let distribution = cluster.distribution.ok_or(LeftOut::Because("its distribution is unknown"))?;
        let version = cluster.version.as_ref().ok_or(LeftOut::Because("its version is unknown"))?;
        match distribution {
            Distribution::Harvester => return Err(LeftOut::Because("the catalog has no Harvester releases")),
            Distribution::Rke1 if cluster.windows.is_none() => {
                return Err(LeftOut::Because(
                    "its overlap depends on whether it has Windows nodes, and that is unknown",
                ));
            }
            _ => {}
        }
        let cannot_provision = |rancher| {
            rules.catalog.range(rancher, RangeRole::Downstream, distribution).is_some_and(|range| range.imported_only)
        };
        let role = match &rules.rancher {
            None => Role::Standalone,
            Some(_) if cluster.local => Role::Local,
            Some(rancher) if cluster.managed == Some(Managed::Imported) || cannot_provision(rancher) => Role::Imported,
            Some(_) => Role::Provisioned,
        };
        let exact = |distribution, version: &Version| {
            let mut matching = rules.catalog.releases_matching(distribution, version);
            match (matching.next(), matching.next(), version.patch(), version.stage()) {
                (Some(only), None, Some(_), Stage::Released) => only.version.clone(),
                _ => version.clone(),
            }
        };
        Ok(Self {
            distribution,
            version: exact(distribution, version),
            role,
            windows: cluster.windows.clone().unwrap_or_default(),
            hold: cluster.hold,
            has_etcd: cluster.datastore.is_none_or(|datastore| datastore == Datastore::Etcd),
            successor: (cluster.successor.clone())
                .map(|successor| Successor { version: exact(Distribution::Rke2, &successor.version), ..successor }),
        })
    }

    pub fn minor(&self) -> Minor {
        self.version.minor()
    }

    pub fn has_windows(&self) -> bool {
        !self.windows.is_empty()
    }

    pub fn is_rke1(&self) -> bool {
        self.distribution == Distribution::Rke1
    }

    /// The RKE2 cluster that would take over from this one.
    pub fn as_rke2(&self, version: &Version, windows: &[WindowsRelease]) -> Self {
        let (version, windows) = (version.clone(), windows.to_vec());
        Self { distribution: Distribution::Rke2, version, windows, has_etcd: true, successor: None, ..*self }
    }

    pub fn successor_state(&self) -> Option<Self> {
        self.successor.as_ref().map(|successor| self.as_rke2(&successor.version, &successor.windows))
    }

    /// The move that a migration in progress needs next.
    pub fn next_migration_move(&self) -> Option<Move> {
        Some(match self.successor.as_ref()?.stage {
            MigrationStage::Provisioned if self.role == Role::Local => Move::RestoreRancher,
            MigrationStage::Provisioned => Move::MigrateWorkloads,
            MigrationStage::Moved => Move::Validate,
            MigrationStage::Validated => Move::Retire,
        })
    }

    pub fn after(&self, step: &Move) -> Self {
        let at = |stage| self.successor.clone().map(|successor| Successor { stage, ..successor });
        let mut state = self.clone();
        match step {
            Move::Upgrade(version) => state.version = version.clone(),
            Move::ReplaceWindows { from, to } => {
                state.windows.retain(|release| release != from && release != to);
                state.windows.push(to.clone());
                state.windows.sort();
            }
            Move::Provision { version, windows } => {
                let (version, windows) = (version.clone(), windows.clone());
                state.successor = Some(Successor { version, windows, stage: MigrationStage::Provisioned });
            }
            Move::MigrateWorkloads | Move::RestoreRancher => state.successor = at(MigrationStage::Moved),
            Move::Validate => state.successor = at(MigrationStage::Validated),
            Move::Retire => state = self.successor_state().unwrap_or(state),
        }
        state
    }
}
