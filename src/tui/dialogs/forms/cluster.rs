//! The form for a cluster: a new one, a copy or a change.

use super::{harvesters, kubernetes_minors, words, words_of};
use crate::estate::{Cluster, ClusterSet, Edit, Estate, FieldError, Key, RawFields, RawValue};
use crate::finding::Finding;
use crate::io::choose;
use crate::plan::{Start, findings_at_start};
use crate::tui::dialogs::form::{Form, Subject};
use crate::tui::session::Session;
use crate::tui::view::Context;
use crate::version::Distribution;

pub struct ClusterForm {
    /// The index of the cluster to change, unless it is a new one.
    index: Option<usize>,
    /// The cluster whose details it keeps.
    model: Option<Cluster>,
}

pub fn cluster(index: usize, cluster: &Cluster) -> Form<ClusterForm> {
    Form::new("Edit the cluster", ClusterForm { index: Some(index), model: Some(cluster.clone()) }, cluster.into())
}

pub fn new_cluster(raw: RawFields, session: &Session) -> Form<ClusterForm> {
    add(None, raw, session)
}

/// The form for a cluster like this one, with nodes of its own.
pub fn copy(cluster: &Cluster, session: &Session) -> Form<ClusterForm> {
    let model = Cluster {
        local: false,
        access: Default::default(),
        windows: cluster.all_windows(),
        nodes: Vec::new(),
        successor: None,
        ..cluster.clone()
    };
    let raw = RawFields::from(&model).with(Key::LOCAL, None::<&str>);
    add(Some(model), raw, session)
}

/// The form for a new cluster, under a name that no other cluster has.
fn add(model: Option<Cluster>, raw: RawFields, session: &Session) -> Form<ClusterForm> {
    let stem = raw.get(Key::NAME).or(raw.get(Key::LOCAL).map(|_| "local"));
    let base = stem.map_or("cluster", |name| {
        name.rsplit_once('-').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(name, |it| it.0)
    });
    let numbered = (1 + usize::from(stem.is_some())..).map(|number| format!("{base}-{number}"));
    let name = session.estate().first_free_name(stem.map(String::from).into_iter().chain(numbered));
    Form::new("Add a cluster", ClusterForm { index: None, model }, raw.with(Key::NAME, name))
}

impl Subject for ClusterForm {
    type Value = Cluster;

    const FIELDS: &[(Key, &str, &str)] = &[
        (Key::NAME, "Name", ""),
        (Key::DISTRIBUTION, "Distribution", "needed"),
        (Key::VERSION, "Version", "needed: the minor, or better the exact release"),
        (Key::WINDOWS, "Windows nodes", "none"),
        (Key::LOCAL, "Local", "no (yes if Rancher itself runs on it)"),
        (Key::MANAGED, "Managed as", "provisioned"),
        (Key::HOLD, "Hold at", "none (or a minor that it must not pass)"),
        (Key::ADDONS, "Add-ons", "none (or longhorn=1.5.3, cert-manager=1.12)"),
        (Key::NODE_OS, "Node systems", "unknown (or rhel 8.8, ubuntu 22.04)"),
        (Key::DATASTORE, "Datastore", "etcd"),
        (Key::ENVIRONMENT, "Environment", "production"),
        (Key::UPGRADE_WITH, "Upgraded with", "the usual way for its kind"),
        (Key::CONTEXT, "Kube context", "a variable in the runbook"),
        (Key::TEAM, "Team", "none (teams work side by side)"),
        (Key::WAVE, "Wave", "none (in an environment, lower waves go first)"),
        (Key::AIRGAP, "Air-gapped", "no"),
        (Key::CNI, "Network", "unknown"),
        (Key::INGRESS, "Ingress", "unknown"),
        (Key::CLOUD_PROVIDER, "Provider", "unknown (its cloud provider)"),
        (Key::MANIFESTS, "Manifests", "none (or folders to scan, with commas)"),
        (Key::ID, "Id in Rancher", "a variable in the runbook"),
        (Key::RKE_CONFIG, "cluster.yml", "its path, if rke built it"),
        (Key::CLOUD_NAME, "Name in cloud", "on EKS, AKS and GKE"),
        (Key::REGION, "Region", "on EKS and GKE"),
        (Key::RESOURCE_GROUP, "Group", "its resource group, on AKS"),
        (Key::PROJECT, "Project", "on GKE"),
    ];

    fn choices(&self, key: Key, raw: &RawFields, session: &Session) -> Vec<String> {
        let catalog = session.catalog;
        let distribution: Option<Distribution> = raw.get(Key::DISTRIBUTION).and_then(|word| choose("", word).ok());
        let minors =
            || distribution.map_or_else(|| kubernetes_minors(session), |it| catalog.minors(it)).into_iter().rev();
        match key {
            Key::VERSION if distribution == Some(Distribution::Harvester) => harvesters(session),
            Key::VERSION => {
                let releases = minors()
                    .flat_map(|minor| distribution.map_or(&[][..], |it| catalog.releases(it, minor)).iter().rev());
                [words(minors()), words(releases.map(|release| &release.version))].concat()
            }
            Key::WINDOWS => words(catalog.tables.windows_releases.iter().rev().map(|server| &server.release)),
            Key::HOLD => words(minors()),
            _ => words_of::<Cluster>(key),
        }
    }

    fn read(&self, raw: &RawFields, session: &Session) -> Result<Cluster, FieldError> {
        let estate = session.estate();
        let mut cluster_set = ClusterSet::new(estate);
        let mut others =
            estate.clusters.iter().enumerate().filter(|&(index, _)| Some(index) != self.index).map(|(_, other)| other);
        others.try_for_each(|other| cluster_set.admit(other))?;
        let mut raw = raw.clone();
        let manifests = raw.value(Key::MANIFESTS).map(|it| RawValue::list(it.items(&[','])));
        manifests.into_iter().for_each(|list| raw.put(Key::MANIFESTS, list));
        let mut cluster = cluster_set.enter(&raw, session.catalog)?;
        if let Some(old) = &self.model {
            cluster.keep_details_of(old);
        }
        Ok(cluster)
    }

    fn advice(&self, cluster: &Cluster, session: &Session) -> Option<Finding> {
        let (rancher, new_rancher) = (session.estate().rancher.clone(), session.estate().new_rancher.clone());
        let alone = Estate { rancher, new_rancher, clusters: vec![cluster.clone()], ..Estate::default() };
        let Start { estate: start, remarks, .. } = Start::of(session.catalog, &alone, session.as_of());
        let own = findings_at_start(&start).into_iter().chain(remarks).filter(|it| it.cluster.is_some());
        own.min_by_key(|it| it.severity).filter(|_| !start.clusters.is_empty())
    }

    fn submit(&self, cluster: Cluster, cx: &mut Context) {
        let name = cluster.name.clone();
        match self.index {
            Some(index) => cx.edit(Edit::Replace(index, cluster), format!("Changed {name}.")),
            None => cx.edit(Edit::Add(cluster), format!("Added {name}. Press a to add another, or 3 for the plan.")),
        }
    }
}
