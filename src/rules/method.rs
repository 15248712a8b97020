//! What a cluster is upgraded with. The rules judge the same method that the runbook uses.

use super::{ClusterState, Role};
use crate::estate::{Side, UpgradeWith};

impl ClusterState {
    pub fn method(&self) -> UpgradeWith {
        self.stated_method().unwrap_or(match self.role {
            Role::Provisioned => UpgradeWith::Rancher,
            _ if self.distribution.is_hosted() => UpgradeWith::CloudCli,
            _ if self.is_rke1() => UpgradeWith::Rke,
            Role::Imported if self.has_rancher() => UpgradeWith::Rancher,
            _ => UpgradeWith::Manual,
        })
    }

    /// The estate's `upgrade_with`, if it can work for the cluster in this state.
    pub fn stated_method(&self) -> Option<UpgradeWith> {
        let (is_hosted, is_provisioned) = (self.distribution.is_hosted(), self.role == Role::Provisioned);
        self.facts.upgrade_with.filter(|stated| match stated {
            UpgradeWith::Rancher => is_provisioned || self.has_rancher() && !self.is_rke1(),
            UpgradeWith::Rke => self.is_rke1() && !is_provisioned,
            UpgradeWith::Manual | UpgradeWith::SystemUpgradeController => {
                !is_hosted && !is_provisioned && !self.is_rke1()
            }
            UpgradeWith::CloudCli => is_hosted,
            UpgradeWith::Terraform | UpgradeWith::Gitops => true,
        })
    }

    /// Whether the distribution's upgrade image may do the work, as it does for system-upgrade-controller.
    pub fn may_use_upgrade_image(&self) -> bool {
        self.role != Role::Provisioned && self.stated_method() != Some(UpgradeWith::Manual)
    }

    pub fn has_rancher(&self) -> bool {
        self.role != Role::Standalone && self.side != Side::None
    }

    /// Whether a controller, Rancher, GitOps or a cloud upgrades all its nodes, so that it can be one of a wave.
    pub fn is_automated(&self) -> bool {
        !matches!(self.method(), UpgradeWith::Manual | UpgradeWith::Rke | UpgradeWith::Terraform)
            && self.role != Role::Local
            && !self.is_harvester()
            && (self.role == Role::Provisioned
                || self.distribution.is_hosted()
                || !self.has_windows() && !self.is_rke1())
    }
}
