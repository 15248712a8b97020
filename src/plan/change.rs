//! What a step does, and to whom. The rules, the gates and the verifier need no more than this.

use std::sync::Arc;

use super::{Owner, StepKey, StepName, TaskCause};
use crate::action::Action;
use crate::estate::Side;
use crate::finding::Rule;
use crate::rules::{ClusterChange, Component};
use crate::version::{Version, WindowsRelease};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    InstallRancher(Version),
    UpgradeRancher(Version),
    RetireRancher,
    Cluster(ClusterChange),
    Component {
        action: Action,
        name: String,
        /// A line in a plan. Somebody else's order may name a patch.
        to: Version,
    },
    /// One of the steps that take the services of Rancher 1.6 to a release of RKE2. They are in no cluster of the estate.
    Services(Action, Option<Version>),
    /// Work that changes no version, so only its key in `done` shows that it is finished.
    Task(StepName),
}

/// A change to a cluster, or else to a Rancher.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operation {
    pub cluster: Option<Arc<str>>,
    /// The Rancher that it is about or is taken under.
    pub side: Side,
    pub change: Change,
}

impl From<&dyn Component> for Change {
    fn from(component: &dyn Component) -> Self {
        Self::Component { action: component.action(), name: component.name().into(), to: component.line().into() }
    }
}

impl Change {
    pub fn action(&self) -> Action {
        match self {
            Self::InstallRancher(_) => Action::InstallRancher,
            Self::UpgradeRancher(_) => Action::UpgradeRancher,
            Self::RetireRancher => Action::RetireRancher,
            Self::Cluster(change) => change.action(),
            Self::Component { action, .. } | Self::Services(action, _) | Self::Task(StepName { action, .. }) => *action,
        }
    }

    /// The version that it gives a Rancher.
    pub fn rancher(&self) -> Option<&Version> {
        if let Self::InstallRancher(to) | Self::UpgradeRancher(to) = self { Some(to) } else { None }
    }

    pub fn component(&self) -> Option<&String> {
        if let Self::Component { name, .. } = self { Some(name) } else { None }
    }

    /// The add-on or chart that it upgrades.
    pub fn addon(&self) -> Option<&String> {
        self.component().filter(|_| self.action() == Action::UpgradeAddon)
    }

    /// The Windows releases of the cluster that it builds.
    pub fn windows(&self) -> &[WindowsRelease] {
        if let Self::Cluster(ClusterChange::Provision { windows, .. }) = self { windows } else { &[] }
    }

    pub fn of_cluster(self, name: &str, side: Side) -> Operation {
        Operation { cluster: Some(name.into()), side, change: self }
    }

    pub fn of_rancher(self, side: Side) -> Operation {
        Operation { cluster: None, side, change: self }
    }
}

impl Operation {
    pub fn owner(&self) -> Owner {
        let rancher = if self.side == Side::New { Owner::NewRancher } else { Owner::Rancher };
        self.cluster.clone().map_or(rancher, Owner::Cluster)
    }

    /// Its key, if it changes no version.
    pub fn task_key(&self) -> Option<StepKey> {
        let name = match &self.change {
            Change::Task(name) => name.clone(),
            &Change::Services(action, _) => {
                StepName { action, ..StepName::task(TaskCause::Rule(Rule::CattleScheduling)) }
            }
            _ => return None,
        };
        Some(StepKey { owner: self.owner(), name })
    }
}
