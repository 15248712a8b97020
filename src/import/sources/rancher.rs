//! Rancher's own objects: its version, and its two records of each cluster.

use super::shapes::{Object, Pool, ProviderConfig, texts};
use super::{Parsed, one_of, rows, version};
use crate::estate::{CloudProvider, Cni, Install, Key, Managed, Names, Node, RawValue, UpgradeWith};
use crate::import::claims::Trust;
use crate::import::observation::{Observation, Source};
use crate::io::{InputError, choose};
use crate::kube::LOCAL_ID as LOCAL;
use crate::version::{Distribution, Stage, Version};

/// Whether Rancher upgrades the imported RKE2 and K3s clusters that have no such annotation of their own.
pub const UPGRADE_SETTING: &str = "imported-cluster-version-management";

/// The labels and annotations that Helm, Fleet, Argo CD and Flux put on the objects they deploy.
const DEPLOYED_BY: [&str; 3] =
    ["meta.helm.sh/release-name", "argocd.argoproj.io/tracking-id", "kustomize.toolkit.fluxcd.io/name"];

pub fn read_settings_table(text: &str, out: &mut Parsed) {
    out.observations.extend(rows(text).filter_map(|(_, words)| setting(words[0], words.get(1).unwrap_or(&""))));
}

/// Harvester has a setting of the same name.
pub fn setting(name: &str, value: &str) -> Option<Observation> {
    if name.eq_ignore_ascii_case(UPGRADE_SETTING) {
        return Some(Observation { turns_upgrades_off: value.eq_ignore_ascii_case("false"), ..Observation::default() });
    } else if !name.eq_ignore_ascii_case("server-version") {
        return None;
    }
    let mut observation = Observation::default();
    match value.parse::<Version>() {
        Ok(version) if version.minor().major == 1 || matches!(version.stage(), Stage::Harvester(_)) => {
            observation.sources.insert(Source::Setting);
            observation.claims.make(Trust::Seen, Key::DISTRIBUTION, Distribution::Harvester.key());
            observation.harvester.extend(Some(version).filter(|it| it.minor().major == 1));
        }
        Ok(version) => observation.rancher.make(Trust::Seen, Key::VERSION, version),
        Err(_) => observation
            .rancher
            .unknown(Key::VERSION, "Its setting names no release, as on a development build. Give --rancher VERSION."),
    }
    Some(observation)
}

/// Rancher turns on one provider at most, besides its local users. So one that is on settles the list, and so does the
/// AuthConfig named local, which shows that the list is whole.
pub fn sign_in(providers: &[&Object]) -> Option<Observation> {
    let is_on = |it: &&&Object| *it.enabled && *it.metadata.name != LOCAL;
    let known = |name: &str| Names::SIGN_IN.into_iter().find(|it| *it == name).unwrap_or("other");
    let (names, mut observation) =
        (providers.iter().filter(is_on).map(|it| known(&it.metadata.name)), Observation::default());
    let is_whole = providers.iter().any(|it| is_on(&it))
        || providers.len() > 1 && providers.iter().any(|it| *it.metadata.name == LOCAL);
    observation.rancher.make(Trust::Seen, Key::SIGN_IN, RawValue::list_or_none(names).text);
    is_whole.then_some(observation)
}

/// The cluster that Rancher knows by this id.
pub fn cluster(id: &str) -> Observation {
    let mut cluster = Observation::default();
    cluster.claims.make(Trust::Seen, Key::ID, id);
    cluster.claims.make(Trust::Probable, Key::NAME, id);
    if id == LOCAL {
        cluster.mark_as_local();
    }
    cluster.mark_under_rancher();
    cluster
}

pub fn read_management(object: &Object, out: &mut Parsed) {
    let Object { metadata, spec, status, .. } = object;
    let mut cluster = cluster(&metadata.name);
    cluster.is_in_ranchers_list = true;
    cluster.claims.make(Trust::Recorded, Key::NAME, &*spec.display_name);
    if let Some(it) = version(&status.version.git_version, &mut out.errors) {
        cluster.add_server_version(it);
    }
    if *spec.internal {
        cluster.mark_as_local();
    }
    let configs = [&spec.rke2_config, &spec.k3s_config, &spec.eks_config, &spec.aks_config, &spec.gke_config];
    let config = configs.into_iter().find_map(|config| config.as_deref());
    if let Some(config) = &spec.rancher_kubernetes_engine_config {
        config.read(&mut cluster, &mut out.errors);
        if spec.windows_prefered_cluster == Some(false) {
            cluster.claims.make(Trust::Recorded, Key::WINDOWS, "none");
        }
    }
    let driver = status.driver.to_lowercase();
    if let Ok(distribution) = choose::<Distribution>("", driver.replace("rancherkubernetesengine", "rke1").as_str()) {
        cluster.claims.make(Trust::Recorded, Key::DISTRIBUTION, distribution.key());
    }
    if let Some(config) = config {
        read_provider_config(config, &mut cluster, &mut out.errors);
    }
    cluster.has_windows |= *status.windows_worker_count > 0;
    read_shared(object, &mut cluster);
    read_managed(object, &driver, config, &mut cluster);
    if cluster.servers.is_empty() {
        cluster.claims.unknown(Key::VERSION, "Rancher has no version for it, as before a cluster first connects. Import it again later, or give --version.");
    }
    out.observations.push(cluster);
}

/// Sets whether Rancher provisioned the cluster, and who upgrades it.
fn read_managed(object: &Object, driver: &str, config: Option<&ProviderConfig>, cluster: &mut Observation) {
    let has_label = |name, value| object.metadata.label(name) == Some(value);
    let own_choice =
        object.metadata.label(&format!("rancher.io/{UPGRADE_SETTING}")).and_then(|it| it.parse::<bool>().ok());
    let has_version = cluster.distribution() != Some(Distribution::Harvester)
        && config.is_some_and(|it| !it.kubernetes_version.is_empty())
        && own_choice != Some(false);
    if cluster.is_local() && (driver == "local" || driver == "k3s" && config.is_none()) {
        let doubt = "It probably runs in Docker, since it does not manage the K3s under it. `helm list -n cattle-system` settles it.";
        cluster.rancher.probable(Key::INSTALL, Install::Docker, doubt);
    }
    let managed = match driver {
        "" => return,
        "rancherkubernetesengine" => Managed::Provisioned,
        "imported" if has_label("provisioning.cattle.io/administrated", "true") => Managed::Provisioned,
        "eks" | "aks" | "gke" if config.is_some_and(|it| !*it.imported) => Managed::Provisioned,
        "imported" | "local" | "rke2" | "k3s" | "eks" | "aks" | "gke" => Managed::Imported,
        // One of the older drivers for hosted clusters.
        _ => return,
    };
    if !cluster.is_local() {
        cluster.claims.make(Trust::Seen, Key::MANAGED, managed);
    }
    cluster.follows_upgrade_setting =
        managed == Managed::Imported && has_version && own_choice.is_none() && is_rke2_or_k3s(cluster);
    if managed == Managed::Imported && !cluster.follows_upgrade_setting {
        set_upgrade_with(cluster, has_version);
    }
}

/// Runs after all inputs are read, because the setting and the clusters may be in different inputs.
pub fn apply_upgrade_setting(observations: &mut [Observation]) {
    let is_on = !observations.iter().any(|it| it.turns_upgrades_off);
    observations.iter_mut().filter(|it| it.follows_upgrade_setting).for_each(|it| set_upgrade_with(it, is_on));
}

fn is_rke2_or_k3s(cluster: &Observation) -> bool {
    matches!(cluster.distribution(), Some(Distribution::Rke2 | Distribution::K3s))
}

fn set_upgrade_with(cluster: &mut Observation, is_rancher: bool) {
    if is_rancher {
        cluster.claims.make(Trust::Offered, Key::UPGRADE_WITH, UpgradeWith::Rancher);
    } else if is_rke2_or_k3s(cluster) && !cluster.is_local() {
        let doubt = "Rancher does not upgrade this cluster. If you do not upgrade it by hand, name the method here.";
        cluster.claims.probable(Key::UPGRADE_WITH, UpgradeWith::Manual, doubt);
    }
}

fn read_provider_config(config: &ProviderConfig, cluster: &mut Observation, errors: &mut Vec<InputError>) {
    if let Some(it) = version(&config.kubernetes_version, errors) {
        cluster.set_desired_version(it);
    }
    for (key, value) in [
        (Key::CLOUD_NAME, &config.cluster_name),
        (Key::REGION, &config.zone),
        (Key::REGION, &config.region),
        (Key::RESOURCE_GROUP, &config.resource_group),
        (Key::PROJECT, &config.project_id),
    ] {
        cluster.claims.make(Trust::Offered, key, &**value);
    }
    let pools = &*config.node_pools;
    for pool in pools {
        let version = version(&pool.version, errors);
        cluster.planned_nodes.push(Node { version, pool: Some(pool.name.to_string()), ..Node::named(&pool.name) });
    }
    cluster.has_windows |= pools.iter().any(is_windows);
    if !pools.is_empty() && pools.iter().all(|pool| pool.os_type.eq_ignore_ascii_case("linux")) {
        cluster.claims.make(Trust::Recorded, Key::WINDOWS, "none");
    }
}

fn is_windows(pool: &Pool) -> bool {
    pool.os_type.eq_ignore_ascii_case("windows")
}

pub fn read_provisioning(object: &Object, out: &mut Parsed) {
    let Object { metadata, spec, status, .. } = object;
    let mut cluster = cluster(&status.cluster_name);
    // A cluster that was not created through this API has its id as its name.
    if *metadata.name != *status.cluster_name {
        cluster.claims.make(Trust::Offered, Key::NAME, &*metadata.name);
    }
    if let Some(config) = &spec.rke_config {
        if let Some(it) = version(&spec.kubernetes_version, &mut out.errors) {
            cluster.set_desired_version(it);
        }
        cluster.has_windows |= config.machine_pools.iter().any(is_windows);
        let distribution = cluster.distribution();
        let claims = &mut cluster.claims;
        claims.make(Trust::Seen, Key::MANAGED, Managed::Provisioned);
        let selected = config.machine_selector_config.iter().map(|it| &*it.config);
        for machine in selected.chain([&*config.machine_global_config]) {
            // Multus is listed first, so the last plugin is the one that provides the pod network.
            let last = |option| texts(machine.get(option)?).last()?.rsplit(',').next();
            if let Some(cni) = last("cni").and_then(|name| one_of(name, Cni::Other)) {
                claims.make(Trust::Recorded, Key::CNI, cni);
            }
            let provider = last("cloud-provider-name").map(|name| name.trim_start_matches("rancher-"));
            if let Some(provider) = provider.and_then(|name| one_of(name, CloudProvider::Other)) {
                claims.make(Trust::Recorded, Key::CLOUD_PROVIDER, provider);
            }
            let Some(own) = distribution else { continue };
            let flags = cluster.configured_flags.get_or_insert_default();
            // Rancher's form writes every option that is off as false or null.
            for (option, value) in machine.iter().filter(|(_, value)| !value.is_null() && **value != false) {
                flags.add_option(own, option, texts(value));
            }
        }
        if DEPLOYED_BY.iter().any(|name| metadata.label(name).is_some()) {
            let doubt =
                "Its object is probably deployed from a repository, which would undo a patch. If not, write rancher.";
            claims.probable(Key::UPGRADE_WITH, UpgradeWith::Gitops, doubt);
        }
    }
    read_shared(object, &mut cluster);
    out.observations.push(cluster);
}

/// Reads the fields common to both records. Rancher detects the provider only once, so it can be stale.
fn read_shared(object: &Object, cluster: &mut Observation) {
    if !object.spec.default_pod_security_policy_template_name.is_empty() {
        cluster.claims.make(Trust::Recorded, Key::POD_SECURITY_POLICY, true);
    }
    let detected = Some(object.status.provider.as_str()).filter(|it| !it.is_empty());
    let Some(provider) = detected.or(object.metadata.label("provider.cattle.io")) else { return };
    cluster.has_windows |= provider.ends_with(".windows");
    let Ok(named) = choose::<Distribution>("", provider.trim_end_matches(".windows")) else { return };
    match cluster.distribution() {
        _ if named == Distribution::Harvester => cluster.claims.make(Trust::Seen, Key::DISTRIBUTION, named.key()),
        Some(seen) if seen != named => cluster.claims.warn(
            Key::DISTRIBUTION,
            format!("Rancher's provider for it, {provider}, is stale. It runs {seen}, and is planned as that."),
        ),
        _ => {
            let doubt = "This is the provider that Rancher once detected, which can be stale. `kubectl get nodes -o yaml` or --distribution settles it.";
            cluster.claims.probable(Key::DISTRIBUTION, named.key(), doubt);
        }
    }
}
