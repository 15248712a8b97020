//! The optional facts about a cluster. Each answers a question that a plan would otherwise leave to the operator.

use super::fields::word_enums;

word_enums! {
    /// Where a cluster keeps its state.
    pub enum Datastore {
        /// The etcd that its distribution bundles.
        Etcd,
        /// SQLite, as on a single K3s server.
        Sqlite,
        /// A database outside the cluster.
        External,
    }

    /// How RKE2 was installed on the nodes.
    pub enum InstalledFrom {
        /// RPM packages.
        #[strum(to_string = "rpm", serialize = "rpms", serialize = "packages")]
        Rpm,
        /// The tarball.
        #[strum(to_string = "tarball", serialize = "tar")]
        Tarball,
    }

    /// The tool that upgrades a cluster.
    pub enum UpgradeWith {
        /// Rancher's UI or API.
        Rancher,
        /// The `rke` command.
        Rke,
        /// The install script, node by node.
        Manual,
        /// Plans for system-upgrade-controller.
        SystemUpgradeController,
        /// The cloud's own command.
        CloudCli,
        /// Terraform or OpenTofu.
        Terraform,
        /// A commit that a controller applies.
        Gitops,
    }

    /// A network plugin.
    pub enum Cni {
        /// Canal.
        Canal,
        /// Calico.
        Calico,
        /// Cilium.
        Cilium,
        /// Flannel.
        Flannel,
        /// Weave.
        Weave,
        /// Any other.
        #[strum(to_string = "other", serialize = "none")]
        Other,
    }

    /// A cloud provider, in the sense of Kubernetes.
    pub enum CloudProvider {
        /// The in-tree provider for AWS.
        Aws,
        /// The in-tree provider for Azure.
        Azure,
        /// The vSphere provider.
        Vsphere,
        /// The Harvester provider.
        Harvester,
        /// An external one, for any cloud.
        #[strum(to_string = "external", serialize = "external-aws", serialize = "external-azure")]
        External,
        /// Any other.
        Other,
        /// It has none.
        None,
    }

    /// An ingress controller.
    pub enum Ingress {
        /// The ingress-nginx that the distribution bundles.
        #[strum(to_string = "nginx", serialize = "ingress-nginx")]
        Nginx,
        /// The Traefik that the distribution bundles.
        Traefik,
        /// One that is installed separately.
        Other,
        /// It has none.
        None,
    }

    /// A hardening profile of RKE2.
    pub enum Profile {
        /// The current CIS benchmark.
        Cis,
        /// The CIS benchmark 1.5.
        #[serde(rename = "cis-1.5")]
        #[strum(to_string = "cis-1.5")]
        Cis15,
        /// The CIS benchmark 1.6.
        #[serde(rename = "cis-1.6")]
        #[strum(to_string = "cis-1.6")]
        Cis16,
        /// The CIS benchmark 1.23.
        #[serde(rename = "cis-1.23")]
        #[strum(to_string = "cis-1.23")]
        Cis123,
        /// Only etcd is hardened.
        Etcd,
        /// It has none.
        None,
    }

    /// What a cluster is for. Changes reach the environments in this order.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Environment {
        /// Development or test.
        #[strum(to_string = "development", serialize = "dev", serialize = "test")]
        Development,
        /// Staging.
        #[strum(to_string = "staging", serialize = "stage")]
        Staging,
        /// Production.
        #[default]
        #[strum(to_string = "production", serialize = "prod")]
        Production,
    }
}
