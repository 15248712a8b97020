//! Reads a node, from a table row or an object, and what the node shows about its cluster.

use std::collections::HashMap;

use super::Flags;
use super::shapes::{Labels, NodeInfo, Object, is_ready};
use crate::catalog::Catalog;
use crate::estate::{Key, Node, NodeOs, NodeRole, Promotion};
use crate::import::claims::Trust;
use crate::import::observation::Observation;
use crate::io::{InputError, choose};
use crate::sorting::SortIterator;
use crate::version::{Distribution, Version};

const POOL_LABELS: [&str; 3] =
    ["eks.amazonaws.com/nodegroup", "kubernetes.azure.com/agentpool", "cloud.google.com/gke-nodepool"];

/// A node's fields as text. Unknown fields are empty.
#[derive(Default)]
pub struct NodeReport<'t> {
    pub name: &'t str,
    pub roles: Vec<&'t str>,
    pub version: &'t str,
    pub ready: Option<bool>,
    pub cordoned: bool,
    pub os_name: &'t str,
    pub os_image: String,
    pub kernel: &'t str,
    pub runtime: &'t str,
    /// Includes annotations.
    pub labels: HashMap<&'t str, &'t str>,
}

impl<'t> NodeReport<'t> {
    pub fn of_node(node: &'t Object) -> Self {
        let Object { metadata, spec, status, .. } = node;
        Self {
            name: &metadata.name,
            ready: is_ready(&status.conditions),
            cordoned: *spec.unschedulable,
            ..Self::of(&status.node_info, [&metadata.labels, &metadata.annotations])
        }
    }

    /// Rancher's record of a node.
    pub fn of_record(record: &'t Object) -> Self {
        let Object { metadata, spec, status, .. } = record;
        let names = [&status.node_name, &spec.requested_hostname, &metadata.name];
        let mut report = Self {
            name: names.into_iter().find(|name| !name.is_empty()).map_or("", |name| name),
            ready: is_ready(&status.internal_node_status.conditions).or(is_ready(&status.conditions)),
            cordoned: *spec.internal_node_spec.unschedulable,
            ..Self::of(&status.internal_node_status.node_info, [&status.node_labels, &status.node_annotations])
        };
        let roles = [("control-plane", *spec.control_plane), ("etcd", *spec.etcd), ("worker", *spec.worker)];
        report.roles.extend(roles.into_iter().filter_map(|(role, has)| has.then_some(role)));
        report
    }

    fn of(info: &'t NodeInfo, labels: [&'t Labels; 2]) -> Self {
        let labels: HashMap<&str, &str> =
            labels.into_iter().flatten().map(|(key, value)| (&**key, &***value)).collect();
        let role = |label: &&'t str| label.strip_prefix("node-role.kubernetes.io/");
        Self {
            roles: labels.keys().filter_map(role).collect(),
            version: &info.kubelet_version,
            os_name: &info.operating_system,
            os_image: info.os_image.to_string(),
            kernel: &info.kernel_version,
            runtime: &info.container_runtime_version,
            labels,
            ..Self::default()
        }
    }

    fn label(&self, name: &str) -> Option<&'t str> {
        self.labels.get(name).copied()
    }

    /// A node with no known role is a worker.
    fn roles(&self) -> Vec<NodeRole> {
        let witness = self.label("node-role.harvesterhci.io/witness").map(|_| NodeRole::Witness);
        let roles = self.roles.iter().filter_map(|role| choose("", role).ok()).chain(witness).ordered_set();
        if roles.is_empty() { vec![NodeRole::Worker] } else { roles }
    }

    fn promotion(&self) -> Option<Promotion> {
        self.label("harvesterhci.io/managed")?;
        Some(match self.label("harvesterhci.io/promote-status") {
            Some("failed" | "unknown") => Promotion::Failed,
            Some("running") => Promotion::Running,
            _ if self.label("node-role.harvesterhci.io/worker").is_some() => Promotion::Never,
            _ if self.label("node-role.harvesterhci.io/management").is_some() => Promotion::Preferred,
            _ => Promotion::Default,
        })
    }

    fn is_windows(&self) -> Option<bool> {
        let named = Some(self.os_name).filter(|it| !it.is_empty()).or(self.label("kubernetes.io/os"));
        let image = self.os_image.split(' ').next().filter(|it| !it.is_empty());
        named.or(image).map(|word| word.eq_ignore_ascii_case("windows"))
    }

    /// 1809 and 2019 share a build number. Only 2019, the long-term release, has its year in the OS image.
    fn os(&self, catalog: &Catalog) -> Option<NodeOs> {
        if !self.is_windows()? {
            return Some(NodeOs::Linux);
        }
        let kernel = Some(self.kernel).filter(|it| !it.is_empty()).or(self.label("node.kubernetes.io/windows-build"))?;
        let build: u32 = kernel.split('.').nth(2)?.parse().ok()?;
        let mut servers = catalog.tables.windows_releases.iter().filter(|server| server.build == build);
        let named = servers.clone().find(|server| self.os_image.contains(&server.release.to_string()));
        let is_told_apart = !self.os_image.is_empty() || servers.clone().count() == 1;
        named.or(servers.next().filter(|_| is_told_apart)).map(|server| NodeOs::Windows(server.release.clone()))
    }
}

pub fn add(report: &NodeReport, catalog: &Catalog, cluster: &mut Observation, errors: &mut Vec<InputError>) {
    let text = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let node = Node {
        name: report.name.into(),
        roles: report.roles(),
        version: super::version(report.version, errors),
        os: report.os(catalog),
        zone: report.label("topology.kubernetes.io/zone").and_then(text),
        pool: POOL_LABELS.iter().find_map(|name| report.label(name)).and_then(text),
        ready: report.ready,
        cordoned: Some(report.cordoned),
        os_image: text(&report.os_image),
        kernel: text(report.kernel),
        runtime: text(report.runtime),
        promotion: report.promotion(),
    };
    match &node.version {
        Some(version) if node.roles.contains(&NodeRole::ControlPlane) => cluster.add_server_version(version.clone()),
        Some(version) => cluster.read_suffix(Trust::Seen, version),
        None => {}
    }
    cluster.has_windows |= report.is_windows() == Some(true);
    let flags = [Distribution::Rke2, Distribution::K3s].into_iter().find_map(|own| {
        let annotation = |name| report.label(&format!("{}.io/{name}", own.key()));
        Flags::of_node(own, annotation("node-args")?)?.with_variables(own, annotation("node-env").unwrap_or("{}"))
    });
    cluster.lacks_node_flags |= flags.is_none() && !report.labels.is_empty();
    flags.into_iter().for_each(|flags| cluster.node_flags.get_or_insert_default().merge(flags));
    detect_distribution(report, cluster);
    if report.label("management.cattle.io/pod-limits").is_some() && cluster.harvester.is_empty() {
        cluster.mark_under_rancher();
    }
    cluster.nodes.push(node);
}

/// Detects the distributions that have no version suffix.
fn detect_distribution(report: &NodeReport, cluster: &mut Observation) {
    let has_rke1_role = report.roles.iter().any(|role| role.eq_ignore_ascii_case("controlplane"));
    let is_bare = report.version.parse::<Version>().is_ok_and(|it| it.distribution().is_none());
    let is_rke1 =
        has_rke1_role && report.runtime.starts_with("docker:") || report.label("rke.cattle.io/internal-ip").is_some();
    let is_azure = report.kernel.contains("azure") || report.runtime.contains("azure");
    let (distribution, weak_sign) = match report.os_image.strip_prefix("Harvester") {
        Some(version) => {
            cluster.harvester.extend(version.parse().ok());
            (Distribution::Harvester, None)
        }
        _ if !is_bare => return,
        _ if is_rke1 => (Distribution::Rke1, None),
        _ if report.label("kubernetes.azure.com/cluster").is_some() => (Distribution::Aks, None),
        _ if has_rke1_role => (Distribution::Rke1, Some("a role is spelled controlplane")),
        _ if is_azure => (Distribution::Aks, Some("a kernel or a runtime is built for Azure")),
        _ => return,
    };
    let Some(sign) = weak_sign else { return cluster.claims.make(Trust::Seen, Key::DISTRIBUTION, distribution.key()) };
    let doubt = format!(
        "It is probably {distribution}, since {sign}. `kubectl get nodes -o yaml` or --distribution settles it."
    );
    cluster.claims.probable(Key::DISTRIBUTION, distribution.key(), doubt);
}
