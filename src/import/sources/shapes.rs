//! The fields read from Kubernetes and Rancher objects. All other fields, including credentials, are dropped.
//!
//! `Object` has the fields of every kind, because a list can mix kinds, and `kind` can come after the other fields.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Reads null as the default value.
#[derive(Default)]
pub struct Nullable<T>(T);

pub type Text = Nullable<String>;
pub type Flag = Nullable<bool>;
pub type List<T> = Nullable<Vec<T>>;
pub type Labels = BTreeMap<String, Text>;
/// The options of RKE2 or K3s, or a component's flags. Their values are read, and never kept.
pub type Options = BTreeMap<String, Value>;

impl<'de, T: Default + Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(|value| Self(value.unwrap_or_default()))
    }
}

impl<T> Deref for Nullable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Declares structs whose keys are all optional, and are spelled in `$case`.
macro_rules! shapes {
    ($case:literal $($(#[$doc:meta])* struct $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)+ })+) => {$(
        $(#[$doc])*
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = $case)]
        pub struct $name { $($(#[$meta])* pub $field: $type,)+ }
    )+};
}

shapes! { "camelCase"
    struct Object {
        api_version: Text,
        kind: Text,
        metadata: Nullable<Metadata>,
        spec: Nullable<Box<Spec>>,
        status: Nullable<Box<Status>>,
        items: List<Object>,
        /// Of a setting.
        value: Text,
        default: Text,
        /// Of an AuthConfig.
        enabled: Flag,
        /// Of `kubectl version`.
        client_version: Option<VersionInfo>,
        server_version: Nullable<VersionInfo>,
    }

    struct Metadata {
        name: Text,
        namespace: Text,
        creation_timestamp: Text,
        labels: Nullable<Labels>,
        annotations: Nullable<Labels>,
    }

    struct AppChart {
        metadata: Nullable<ChartMetadata>,
    }

    struct ChartMetadata {
        name: Text,
        version: Text,
        app_version: Text,
        kube_version: Text,
        annotations: Nullable<Labels>,
    }

    struct AppInfo {
        status: Text,
    }

    struct Spec {
        // Of a node, or of Rancher's record of one.
        unschedulable: Flag,
        internal_node_spec: Nullable<NodeSpec>,
        requested_hostname: Text,
        control_plane: Flag,
        etcd: Flag,
        worker: Flag,
        // Of a management cluster.
        display_name: Text,
        internal: Flag,
        windows_prefered_cluster: Option<bool>,
        rancher_kubernetes_engine_config: Option<Box<RkeConfig>>,
        rke2_config: Option<Box<ProviderConfig>>,
        k3s_config: Option<Box<ProviderConfig>>,
        eks_config: Option<Box<ProviderConfig>>,
        aks_config: Option<Box<ProviderConfig>>,
        gke_config: Option<Box<ProviderConfig>>,
        // Of a provisioning cluster.
        kubernetes_version: Text,
        rke_config: Option<Box<Provisioning>>,
        // Of either.
        default_pod_security_policy_template_name: Text,
        // Of an App.
        chart: Nullable<AppChart>,
        info: Nullable<AppInfo>,
        // Of a persistent volume: the in-tree types that have lost or changed their driver.
        aws_elastic_block_store: Option<IgnoredAny>,
        azure_disk: Option<IgnoredAny>,
        azure_file: Option<IgnoredAny>,
        cephfs: Option<IgnoredAny>,
        cinder: Option<IgnoredAny>,
        flocker: Option<IgnoredAny>,
        gce_persistent_disk: Option<IgnoredAny>,
        glusterfs: Option<IgnoredAny>,
        portworx_volume: Option<IgnoredAny>,
        quobyte: Option<IgnoredAny>,
        rbd: Option<IgnoredAny>,
        storageos: Option<IgnoredAny>,
        vsphere_volume: Option<IgnoredAny>,
    }

    struct Status {
        conditions: List<Condition>,
        node_info: Nullable<NodeInfo>,
        node_name: Text,
        node_labels: Nullable<Labels>,
        node_annotations: Nullable<Labels>,
        internal_node_status: Nullable<NodeStatus>,
        driver: Text,
        provider: Text,
        version: Nullable<VersionInfo>,
        windows_worker_count: Nullable<u32>,
        cluster_name: Text,
    }

    struct VersionInfo {
        git_version: Text,
    }

    struct Condition {
        r#type: Text,
        status: Text,
    }

    struct NodeSpec {
        unschedulable: Flag,
    }

    struct NodeStatus {
        conditions: List<Condition>,
        node_info: Nullable<NodeInfo>,
    }

    struct NodeInfo {
        kubelet_version: Text,
        operating_system: Text,
        os_image: Text,
        kernel_version: Text,
        container_runtime_version: Text,
    }

    /// Rancher's configuration of a hosted or imported cluster.
    struct ProviderConfig {
        kubernetes_version: Text,
        imported: Flag,
        #[serde(alias = "nodeGroups")]
        node_pools: List<Pool>,
        #[serde(alias = "displayName")]
        cluster_name: Text,
        region: Text,
        zone: Text,
        resource_group: Text,
        #[serde(rename = "projectID")]
        project_id: Text,
    }

    struct Pool {
        #[serde(alias = "nodegroupName")]
        name: Text,
        #[serde(alias = "orchestratorVersion")]
        version: Text,
        #[serde(alias = "machineOS")]
        os_type: Text,
    }

    struct Provisioning {
        machine_global_config: Nullable<Options>,
        machine_selector_config: List<MachineSelector>,
        machine_pools: List<Pool>,
    }

    struct MachineSelector {
        config: Nullable<Options>,
    }
}

shapes! { "snake_case"
    /// RKE1's `cluster.yml`. Rancher's copy spells its keys in camel case.
    struct RkeConfig {
        cluster_name: Text,
        #[serde(alias = "kubernetesVersion")]
        kubernetes_version: Text,
        #[serde(alias = "systemImages")]
        system_images: Nullable<Images>,
        nodes: List<Host>,
        services: Nullable<Services>,
        network: Nullable<Choice>,
        ingress: Nullable<Choice>,
        #[serde(alias = "cloudProvider")]
        cloud_provider: Nullable<Choice>,
    }

    struct Images {
        kubernetes: Text,
    }

    struct Host {
        address: Text,
        hostname_override: Text,
        role: List<String>,
    }

    struct Services {
        #[serde(rename = "kube-api", alias = "kube_api", alias = "kubeApi")]
        api_server: Nullable<Service>,
        #[serde(rename = "kube-controller", alias = "kube_controller", alias = "kubeController")]
        controller_manager: Nullable<Service>,
        scheduler: Nullable<Service>,
        kubelet: Nullable<Service>,
        kubeproxy: Nullable<Service>,
        etcd: Nullable<Service>,
    }

    struct Service {
        #[serde(alias = "podSecurityPolicy")]
        pod_security_policy: Flag,
        #[serde(alias = "extraArgs")]
        extra_args: Nullable<Options>,
        #[serde(alias = "extraArgsArray")]
        extra_args_array: Nullable<Options>,
        #[serde(alias = "winExtraArgs")]
        win_extra_args: Nullable<Options>,
    }

    struct Choice {
        #[serde(alias = "plugin", alias = "provider")]
        name: Text,
    }
}

/// The texts of an option, which is one text or a list.
pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), |values| values).iter().filter_map(Value::as_str)
}

pub fn is_ready(conditions: &[Condition]) -> Option<bool> {
    conditions.iter().find(|it| *it.r#type == "Ready").map(|it| *it.status == "True")
}

impl Spec {
    /// A persistent volume's type, if it is one of those above.
    pub fn in_tree_type(&self) -> Option<&'static str> {
        let types = [
            ("awsElasticBlockStore", self.aws_elastic_block_store),
            ("azureDisk", self.azure_disk),
            ("azureFile", self.azure_file),
            ("cephfs", self.cephfs),
            ("cinder", self.cinder),
            ("flocker", self.flocker),
            ("gcePersistentDisk", self.gce_persistent_disk),
            ("glusterfs", self.glusterfs),
            ("portworxVolume", self.portworx_volume),
            ("quobyte", self.quobyte),
            ("rbd", self.rbd),
            ("storageos", self.storageos),
            ("vsphereVolume", self.vsphere_volume),
        ];
        types.into_iter().find_map(|(name, source)| source.map(|_| name))
    }
}

impl Metadata {
    /// A label or an annotation.
    pub fn label(&self, name: &str) -> Option<&str> {
        self.labels.get(name).or(self.annotations.get(name)).map(|value| value.as_str())
    }
}
