//! YAML and JSON: gives each object to the reader of its kind.

use std::collections::{BTreeSet, HashMap};

use serde::de::DeserializeOwned;

use super::nodes::{self, NodeReport};
use super::shapes::Object;
use super::{Parsed, helm, rancher, rke, server};
use crate::catalog::Catalog;
use crate::estate::{Key, RawValue};
use crate::import::claims::Trust;
use crate::import::observation::{Observation, Source};
use crate::io::{InputError, json, yaml};
use crate::sorting::SortSlice;
use crate::text::{list, quoted};

#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    pub fn of(text: &str) -> Option<Self> {
        if text.trim_start().starts_with(['{', '[']) {
            return Some(Self::Json);
        }
        (has_key(text, &["apiVersion", "clientVersion", "- app_version"])
            || is_rke_config(text)
            || is_rancher_rke_cluster(text))
        .then_some(Self::Yaml)
    }

    fn documents<T: DeserializeOwned>(self, text: &str) -> Result<Vec<T>, InputError> {
        match self {
            Self::Json => json::documents(text),
            Self::Yaml => yaml::documents(text),
        }
    }
}

/// Whether one of `keys` starts a line.
fn has_key(text: &str, keys: &[&str]) -> bool {
    text.lines().any(|line| line.split_once(':').is_some_and(|(key, _)| keys.contains(&key.trim_matches(['"', '\'']))))
}

fn is_rke_config(text: &str) -> bool {
    has_key(text, &["nodes", "kubernetes_version"]) && !has_key(text, &["apiVersion"])
}

/// Whether the text is an RKE1 cluster from Rancher's Edit as YAML or View in API.
fn is_rancher_rke_cluster(text: &str) -> bool {
    let is_from_api = text.trim_start().starts_with('{')
        && text.contains("\"rancherKubernetesEngineConfig\"")
        && !text.contains("\"spec\"");
    is_from_api || has_key(text, &["rancher_kubernetes_engine_config"])
}

pub fn read(text: &str, syntax: Syntax, catalog: &Catalog, out: &mut Parsed) -> Result<(), InputError> {
    if is_rancher_rke_cluster(text) {
        syntax.documents(text)?.iter().for_each(|cluster| rke::read_rancher_cluster(cluster, out));
    } else if is_rke_config(text) {
        syntax.documents(text)?.iter().for_each(|config| rke::read_file(config, out));
    } else if text.trim_start().starts_with('[') || has_key(text, &["- app_version"]) {
        syntax.documents::<Vec<_>>(text)?.iter().for_each(|releases| helm::read(releases, catalog, out));
    } else {
        read_objects(&syntax.documents(text)?, catalog, out)?;
    }
    Ok(())
}

/// Lists each object with its group and kind. In the API server's output, only the enclosing list has those.
fn flatten<'o>(objects: &'o [Object], list: (&'o str, &'o str), all: &mut Vec<((&'o str, &'o str), &'o Object)>) {
    for object in objects {
        let group = object.api_version.rsplit_once('/').map_or("", |(group, _)| group);
        match object.kind.strip_suffix("List") {
            Some(kind) => flatten(&object.items, (group, kind), all),
            None => all.push((if object.kind.is_empty() { list } else { (group, &object.kind) }, object)),
        }
    }
}

fn read_objects(documents: &[Object], catalog: &Catalog, out: &mut Parsed) -> Result<(), InputError> {
    let mut objects = Vec::new();
    flatten(documents, ("", ""), &mut objects);
    // Nodes go oldest first, and everything else stays in its order.
    objects.order_by_key(|&((_, kind), object)| (kind == "Node").then_some(&*object.metadata.creation_timestamp));
    let (mut own, mut records, mut other_kinds) = (None, HashMap::new(), BTreeSet::new());
    let (mut volumes, mut providers) = (None::<BTreeSet<_>>, Vec::new());
    for (kind, object) in objects {
        match kind {
            ("", "Node") => {
                let cluster = own.get_or_insert_with(|| Observation::of(Source::Nodes));
                nodes::add(&NodeReport::of_node(object), catalog, cluster, &mut out.errors);
            }
            ("management.cattle.io", "Node") => {
                let index = *records.entry(&*object.metadata.namespace).or_insert_with_key(|id| {
                    out.observations.push(rancher::cluster(id));
                    out.observations.len() - 1
                });
                nodes::add(&NodeReport::of_record(object), catalog, &mut out.observations[index], &mut out.errors);
            }
            ("management.cattle.io", "Cluster") => rancher::read_management(object, out),
            ("provisioning.cattle.io", "Cluster") => rancher::read_provisioning(object, out),
            ("management.cattle.io" | "harvesterhci.io", "Setting") => {
                let value = if object.value.is_empty() { &object.default } else { &object.value };
                out.observations.extend(rancher::setting(&object.metadata.name, value));
            }
            ("policy", "PodSecurityPolicy") => {
                let cluster = own.get_or_insert_with(|| Observation::of(Source::Policies));
                cluster.claims.make(Trust::Seen, Key::POD_SECURITY_POLICY, true);
            }
            ("", "PersistentVolume") => volumes.get_or_insert_default().extend(object.spec.in_tree_type()),
            ("catalog.cattle.io", "App") => {
                let cluster = own.get_or_insert_with(|| Observation::of(Source::Apps));
                helm::read_app(object, catalog, cluster, &mut out.errors);
            }
            ("management.cattle.io", "AuthConfig") => providers.push(object),
            _ if object.client_version.is_some() || !object.server_version.git_version.is_empty() => {
                out.observations.push(server::of(&object.server_version.git_version)?);
            }
            (_, kind) => drop(other_kinds.insert(kind)),
        }
    }
    // Only a list of volumes shows which types a cluster does not have.
    if let Some(types) = volumes.filter(|_| documents.iter().all(|it| &*it.kind != "PersistentVolume")) {
        let cluster = own.get_or_insert_with(|| Observation::of(Source::Volumes));
        cluster.claims.make(Trust::Seen, Key::VOLUMES, RawValue::list_or_none(types).text);
    }
    out.observations.extend(own.into_iter().chain(rancher::sign_in(&providers)));
    other_kinds.remove("");
    if out.observations.is_empty() && !other_kinds.is_empty() {
        let kinds = list(other_kinds.into_iter().take(3).map(quoted), "or");
        let help = "give nodes, or the clusters of management.cattle.io or provisioning.cattle.io";
        out.skipped.push(InputError::new(format!("no estate is read from a {kinds}")).help(help));
    }
    Ok(())
}
