//! Checks across clusters: unique names, and one local cluster for each Rancher.

use std::collections::{HashMap, HashSet};

use super::{Cluster, Estate, FieldError, Key, RawFields, Side};
use crate::catalog::Catalog;
use crate::io::InputError;
use crate::text::quoted;

pub const MAX_CLUSTERS: usize = 10_000;
/// In one cluster. Kubernetes itself is built for 5,000.
pub const MAX_NODES: usize = 20_000;

pub struct ClusterSet {
    has_rancher: bool,
    has_new_rancher: bool,
    locals: HashMap<Side, String>,
    names: HashSet<String>,
    /// The first spelling of each team, by its name in lower case.
    teams: HashMap<String, String>,
}

impl ClusterSet {
    /// An empty set for the Ranchers of `estate`.
    pub fn new(estate: &Estate) -> Self {
        let (has_rancher, has_new_rancher) = (estate.rancher.is_some(), estate.new_rancher.is_some());
        Self { has_rancher, has_new_rancher, locals: HashMap::new(), names: HashSet::new(), teams: HashMap::new() }
    }

    /// Reads a cluster and adds it.
    pub fn enter(&mut self, raw: &RawFields, catalog: &Catalog) -> Result<Cluster, FieldError> {
        let mut cluster = raw.cluster(catalog)?;
        // Two spellings would be two teams, and so put one team into two windows at once.
        cluster.team = cluster.team.map(|team| self.teams.entry(team.to_lowercase()).or_insert(team).clone());
        // If Rancher's own cluster were planned as downstream, it would be retired with Rancher still on it.
        if self.has_rancher && cluster.is_named_local() && raw.get(Key::LOCAL).is_none() {
            let error =
                InputError::new("Rancher calls the cluster that it runs on `local`, and this one is not marked so");
            return Err(Key::LOCAL.error(error.help("set `local` to true, or to false if Rancher runs elsewhere")));
        }
        self.admit(&cluster).map(|()| cluster)
    }

    /// Adds the cluster, unless it conflicts with an earlier one.
    pub fn admit(&mut self, cluster: &Cluster) -> Result<(), FieldError> {
        let refuse = |key: Key, cause: String, help: &str| Err(key.error(InputError::new(cause).help(help)));
        if self.names.len() == MAX_CLUSTERS {
            return refuse(Key::NAME, format!("more clusters than the limit of {MAX_CLUSTERS}"), "split the estate");
        }
        if !self.names.insert(cluster.name.to_lowercase()) {
            return refuse(Key::NAME, format!("two clusters are named {}", quoted(&cluster.name)), "rename one");
        }
        if cluster.rancher != Side::Old && !self.has_new_rancher {
            let cause = format!("`rancher` is {}, and there is no new Rancher", cluster.rancher);
            return refuse(Key::RANCHER, cause, "add a [new_rancher] table, or leave `rancher` out");
        }
        if !cluster.local {
            return Ok(());
        }
        if !self.has_rancher {
            let cause = "a local cluster is the one that Rancher runs on, and there is no Rancher".into();
            return refuse(Key::LOCAL, cause, "give Rancher's version, or make the cluster not local");
        }
        let Some(first) = self.locals.insert(cluster.rancher, cluster.name.clone()) else { return Ok(()) };
        let cause = format!("{} and {} are both local", quoted(&first), quoted(&cluster.name));
        refuse(Key::LOCAL, cause, "mark only the cluster that Rancher runs on as local")
    }
}
