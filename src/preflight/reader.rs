//! Reads one cluster through kubectl, each resource once, and runs the filters on what it read.

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::json;

use super::helm;
use super::questions::{Answer, Reading};
use crate::catalog::Probe;
use crate::io::InputError;
use crate::kube::jq::{Filter, Json};
use crate::kube::{CommandError, Connection, KUBECTL, Runner};
use crate::sorting::SortSlice;

const VERSION: &str = "/version";
const NODES: &str = "nodes";
const LINUX_NODES: &str = r#".items[] | select(.status.nodeInfo.operatingSystem != "windows").metadata.name"#;

/// What kubectl printed, or `None` if the cluster has no such kind.
type Read<T> = Result<Option<T>, InputError>;

pub struct Reader<'r> {
    connection: &'r Connection,
    runner: Runner<'r>,
    /// The arguments that narrow each resource as far as all its probes allow.
    scopes: HashMap<&'r str, Vec<String>>,
    lists: HashMap<&'r str, Read<Json>>,
    /// What the server's own paths gave. A node's is read by one probe, and not kept.
    paths: HashMap<&'r str, Result<String, InputError>>,
    /// Why no further command would do better.
    stopped: Option<InputError>,
}

impl<'r> Reader<'r> {
    /// `known` is a resource that has been read already.
    pub fn new(connection: &'r Connection, runner: Runner<'r>, known: Option<(&'r str, &str)>) -> Self {
        let lists = known.into_iter().map(|(resource, text)| (resource, parsed(text, resource).map(Some))).collect();
        let (scopes, paths, stopped) = Default::default();
        Self { connection, runner, scopes, lists, paths, stopped }
    }

    pub fn answer(
        mut self,
        mut readings: Vec<(usize, &'r Reading)>,
        filters: &HashMap<&str, Option<Filter>>,
    ) -> Vec<(usize, Answer)> {
        for probe in readings.iter().map(|(_, it)| it.probe) {
            for resource in probe.resources() {
                let scope = self.scopes.entry(resource).or_insert_with(|| probe.scope());
                if *scope != probe.scope() {
                    *scope = vec!["-A".into()];
                }
            }
        }
        // Where the server does not answer, kubectl may report every kind as absent, which would look like a pass.
        self.stopped = self.path(VERSION).err();
        // The metrics go first, since they count our own requests. A kubelet goes last, since it is likeliest to hang.
        readings.order_by_key(|(_, it)| {
            it.probe.path.as_ref().map_or(1, |path| 2 * usize::from(path.contains(Probe::NODE)))
        });
        let mut answer = |Reading { probe, filter, .. }: &'r Reading| {
            let filter =
                filters[&**filter].as_ref().ok_or_else(|| InputError::new("its filter has an unknown function"))?;
            // A cluster without Longhorn passes its checks, but one without Rancher does not run Rancher's version.
            let nothing = || Json::parse("[]").filter(|_| probe.needs("version"));
            let Some(input) = self.input(probe)?.or_else(nothing) else { return Ok(Vec::new()) };
            filter
                .run(input)
                .ok_or_else(|| InputError::new("what was read lacks what the check needs").help("check it by hand"))
        };
        readings.into_iter().map(|(index, reading)| (index, answer(reading))).collect()
    }

    fn input(&mut self, probe: &'r Probe) -> Read<Json> {
        let Some(path) = &probe.path else { return probe.resources().map(|it| self.list(it)).collect() };
        let nodes = if path.contains(Probe::NODE) { self.linux_nodes()? } else { vec![String::new()] };
        let item = |node: String| {
            let text = if node.is_empty() { self.path(path) } else { self.text(&path.replace(Probe::NODE, &node)) }?;
            Ok(json!({ "node": node, "lines": Vec::from_iter(text.lines().filter(|it| it.starts_with(&probe.lines))) }))
        };
        let items: Vec<_> = nodes.into_iter().map(item).collect::<Result<_, InputError>>()?;
        parsed(&json!([{ "items": items }]).to_string(), path).map(Some)
    }

    fn linux_nodes(&mut self) -> Answer {
        let names = self.list(NODES)?.and_then(|nodes| Filter::compile(LINUX_NODES)?.run(nodes));
        names.ok_or_else(|| InputError::new("the nodes could not be listed"))
    }

    fn list(&mut self, resource: &'r str) -> Read<Json> {
        if !self.lists.contains_key(resource) {
            let scope = self.scopes.get(resource).cloned().unwrap_or_default();
            let list = match self.get(resource, &scope) {
                Ok(Some(text)) if text.trim().is_empty() => Ok(None),
                Ok(Some(text)) => parsed(&text, resource).map(Some),
                Ok(None) if resource == Probe::APPS => self.helm_releases(),
                Err(error) if resource == Probe::APPS => self.helm_releases().map_err(|_| error),
                Ok(None) if is_in_every_cluster(resource) => Err(self.explain(CommandError::Other, resource)),
                other => other.map(|_| None),
            };
            self.lists.insert(resource, list);
        }
        self.lists[resource].clone()
    }

    /// Without Rancher's Apps, the releases come from the secrets in which Helm keeps them.
    fn helm_releases(&mut self) -> Read<Json> {
        let secrets = self.get("secrets", &["-A".into(), helm::SELECTOR.into()])?;
        let apps = secrets.and_then(|text| helm::as_apps(&text));
        parsed(&apps.ok_or_else(|| InputError::new("a Helm release is damaged, or too large to read"))?, "secrets")
            .map(Some)
    }

    /// kubectl asks for a long list in pages.
    fn get(&mut self, resource: &str, scope: &[String]) -> Read<String> {
        let arguments = ["get", resource].into_iter().chain(scope.iter().map(String::as_str)).chain(["-o", "json"]);
        let verb = if scope.first().is_some_and(|it| !it.starts_with('-')) { "get" } else { "list" };
        self.kubectl(&arguments.collect_vec(), resource, &format!("{verb} {resource}"))
    }

    fn path(&mut self, path: &'r str) -> Result<String, InputError> {
        if !self.paths.contains_key(path) {
            let text = self.text(path);
            self.paths.insert(path, text);
        }
        self.paths[path].clone()
    }

    fn text(&mut self, path: &str) -> Result<String, InputError> {
        let what = if path.contains("/proxy/") { "nodes/proxy" } else { path };
        let text = self.kubectl(&["get", "--raw", path], what, &format!("get {what}"))?;
        text.ok_or_else(|| {
            self.explain(if path == VERSION { CommandError::Unreachable } else { CommandError::Other }, what)
        })
    }

    fn kubectl(&mut self, arguments: &[&str], what: &str, right: &str) -> Read<String> {
        self.stopped.clone().map_or(Ok(()), Err)?;
        match self.runner.capture(self.connection.kubectl().args(arguments)) {
            Ok(text) => Ok(Some(text)),
            Err(CommandError::Absent) => Ok(None),
            Err(CommandError::Forbidden) => {
                Err(InputError::new(format!("reading {what} is forbidden")).help(format!("grant the right to {right}")))
            }
            Err(error @ (CommandError::TimedOut | CommandError::Cancelled)) => {
                Err(self.stopped.insert(self.explain(error, what)).clone())
            }
            Err(error) => Err(self.explain(error, what)),
        }
    }

    fn explain(&self, error: CommandError, what: &str) -> InputError {
        error.explain(KUBECTL, what, self.runner.limit)
    }
}

/// If one of these is reported as absent, the server's discovery has failed.
fn is_in_every_cluster(resource: &str) -> bool {
    let groups =
        ["apps", "batch", "policy", "apiregistration.k8s.io", "apiextensions.k8s.io", "admissionregistration.k8s.io"];
    resource.split_once('.').is_none_or(|(_, group)| groups.contains(&group))
}

fn parsed(text: &str, what: &str) -> Result<Json, InputError> {
    Json::parse(text).ok_or_else(|| InputError::new(format!("what kubectl printed for {what} is not JSON")))
}
