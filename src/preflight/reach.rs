//! Finds the way to each cluster: its own kube context, or else Rancher's context and Rancher's proxy.

use foldhash::HashMap;
use serde_json::Value;

use super::Request;
use super::questions::{Place, Questions};
use crate::estate::{Cluster, Estate, Side};
use crate::io::InputError;
use crate::kube::{CommandError, Connection, KUBECTL, Kubeconfig, LOCAL_ID, Runner};

const RECORDS: &str = "clusters.management.cattle.io";

pub struct Ways<'e> {
    estate: &'e Estate,
    clusters: HashMap<&'e str, &'e Cluster>,
    config: Result<Kubeconfig, InputError>,
    /// The context that the user named on the command line.
    named: Option<&'e str>,
    /// Rancher's ids for its clusters, by their names in lower case.
    ids: HashMap<String, String>,
    /// What they were read from, so that it is not read again.
    records: Option<(Connection, String)>,
}

impl<'e> Ways<'e> {
    pub fn find(estate: &'e Estate, questions: &Questions, request: &'e Request, runner: Runner) -> Self {
        let explain = |error: CommandError| error.explain(KUBECTL, "its configuration", runner.limit);
        let config = if questions.readings.is_empty() { Ok(Kubeconfig::default()) } else { Kubeconfig::read(runner) };
        let (clusters, named) =
            (estate.clusters.iter().map(|it| (&*it.name, it)).collect(), request.context.as_deref());
        let mut ways =
            Self { estate, clusters, config: config.map_err(explain), named, ids: HashMap::default(), records: None };
        let has_rancher = estate.rancher.is_some() && !questions.readings.is_empty();
        let Some(rancher) = ways.to(Place::Rancher(Side::Old)).ok().filter(|_| has_rancher) else { return ways };
        if request.may_ask {
            // A failure recurs in the next command, whose error output is read.
            let _ = runner.run(rancher.kubectl().args(["get", "--raw", "/readyz"]));
        }
        if estate.clusters.iter().any(|it| !it.local)
            && let Ok(json) = runner.capture(rancher.kubectl().args(["get", RECORDS, "-o", "json"]))
        {
            let list: Value = serde_json::from_str(&json).unwrap_or_default();
            let id = |it: &Value| {
                Some((it["spec"]["displayName"].as_str()?.to_lowercase(), it["metadata"]["name"].as_str()?.into()))
            };
            ways.ids = list["items"].as_array().into_iter().flatten().filter_map(id).collect();
            ways.records = Some((rancher, json));
        }
        ways
    }

    pub fn read_already(&self, connection: &Connection) -> Option<(&'static str, &str)> {
        self.records.as_ref().filter(|(own, _)| own == connection).map(|(_, json)| (RECORDS, &**json))
    }

    /// Rancher's id for a cluster.
    pub fn id(&self, name: &str) -> Result<&str, InputError> {
        let cluster = self.clusters[name];
        let of_context = || self.config.as_ref().ok()?.id_of(cluster.access.context.as_ref()?);
        let listed = || self.ids.get(&name.to_lowercase()).map(String::as_str).filter(|_| cluster.rancher == Side::Old);
        let id = cluster.local.then_some(LOCAL_ID).or(cluster.access.id.as_deref()).or_else(of_context).or_else(listed);
        let is_checked = self.records.is_some() && cluster.rancher == Side::Old && !cluster.local;
        let id = id.filter(|&id| !is_checked || self.ids.values().any(|listed| listed == id));
        id.ok_or_else(|| {
            let help = "give it the right `id`, or run import --live --into";
            InputError::new("Rancher is not known to have this cluster").help(help)
        })
    }

    pub fn to(&self, place: Place) -> Result<Connection, InputError> {
        let config = self.config.as_ref().map_err(Clone::clone)?;
        let lacks = |key: &str| {
            let help = format!("give it a `{key}` in the estate, or use a kubeconfig that Rancher issued");
            InputError::new("no kube context is known to lead to it").help(help)
        };
        let through_rancher = |side, id: &str| config.through_rancher(self.context_of(side)?, id);
        match place {
            Place::Rancher(side) => {
                let context = self.context_of(side).ok_or_else(|| lacks("context"))?;
                Ok(through_rancher(side, LOCAL_ID).unwrap_or_else(|| Connection::direct(context)))
            }
            Place::Successor(name) => {
                let Cluster { access, rancher, .. } = self.clusters[name];
                let side = if self.estate.new_rancher.is_some() { Side::New } else { *rancher };
                let own = access.new_context.as_deref().map(Connection::direct);
                own.or_else(|| through_rancher(side, access.new_id.as_ref()?)).ok_or_else(|| lacks("new_context"))
            }
            Place::Cluster(name) => match self.clusters[name] {
                cluster if cluster.local && self.estate.rancher.is_some() => self.to(Place::Rancher(cluster.rancher)),
                cluster if self.estate.rancher.is_none() && self.clusters.len() == 1 => {
                    let context = self.named.or(cluster.access.context.as_deref()).or(config.current());
                    context.map(Connection::direct).ok_or_else(|| lacks("context"))
                }
                cluster if let Some(context) = &cluster.access.context => Ok(Connection::direct(context)),
                cluster if self.context_of(cluster.rancher).and_then(|it| config.id_of(it)).is_some() => {
                    through_rancher(cluster.rancher, self.id(name)?).ok_or_else(|| lacks("context"))
                }
                _ => Err(lacks("context")),
            },
        }
    }

    /// The current context stands in only for the one Rancher that `[rancher]` describes.
    fn context_of(&self, side: Side) -> Option<&str> {
        let rancher = self.estate.rancher_of(side).filter(|_| side != Side::None)?;
        let local = || self.estate.clusters.iter().find(|it| it.local && it.rancher == side)?.access.context.as_deref();
        let stated = || rancher.access.context.as_deref().or_else(local);
        if side == Side::New {
            stated()
        } else {
            self.named.or_else(stated).or_else(|| self.config.as_ref().ok()?.current())
        }
    }
}
