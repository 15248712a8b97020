//! The names by which commands reach Rancher and a cluster. A missing name becomes a variable in the runbook.

use serde::Serialize;

use super::fields::{Codec, optional, table, values};
use crate::io::InputError;
use crate::text::quoted;

table! {
    /// How commands reach a Rancher.
    #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct RancherAccess {
        /// The kube context of the cluster that it runs on.
        context?: String = argument(), CONTEXT;
        /// The name of its Helm release.
        release?: String = argument(), RELEASE;
        /// The namespace of that release, if it is not `cattle-system`.
        namespace?: String = argument(), NAMESPACE;
        /// The name of its Docker container.
        container?: String = argument(), CONTAINER;
        /// The registry of its closed network.
        registry?: String = argument(), REGISTRY;
    }
}

table! {
    /// How commands reach a cluster.
    #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct ClusterAccess {
        /// Its kube context.
        context?: String = argument();
        /// Its id in Rancher.
        id?: String = argument(), ID;
        /// The kube context of its successor.
        new_context?: String = argument();
        /// Its successor's id, or its own in a new Rancher.
        new_id?: String = argument();
        /// The path of the `cluster.yml` that `rke` built it from.
        rke_config?: String = argument(), RKE_CONFIG;
        /// Its name in its cloud.
        cloud_name?: String = argument(), CLOUD_NAME;
        /// Its region or zone, on EKS and GKE.
        region?: String = argument(), REGION;
        /// Its resource group, on AKS.
        resource_group?: String = argument(), RESOURCE_GROUP;
        /// Its project, on GKE.
        project?: String = argument(), PROJECT;
    }
}

/// A name for a command line. Shell quoting does not stop a program from reading `-name` as an option.
pub fn argument() -> Codec<Option<String>> {
    optional().read_by(|text| match text.starts_with('-') {
        true => Err(InputError::new(format!("a command would take {} for an option", quoted(text)))
            .help("start it with a letter")),
        false => values::name(text),
    })
}
