//! Reads clusters through the user's own kubectl and Helm. Every command is a `get` or a `list`.

use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Importer;
use super::claims::Trust;
use super::observation::{Observation, Source};
use super::sources::{self, Parsed};
use crate::catalog::{Catalog, Probe};
use crate::estate::Key;
use crate::io::InputError;
use crate::kube::{self, CommandError, Connection, HELM, KUBECTL, Kubeconfig, LOCAL_ID, Runner};
use crate::sorting::SortSlice;
use crate::text::quoted;
use crate::version::Distribution;

pub struct Live {
    /// Empty means the current context.
    pub contexts: Vec<String>,
    /// The time limit of each command.
    pub limit: Duration,
    pub uses_helm: bool,
    /// Whether kubectl may use the terminal to sign in.
    pub may_ask: bool,
}

/// Reads one cluster.
struct ContextReader<'v> {
    connection: &'v Connection,
    runner: Runner<'v>,
    catalog: &'v Catalog,
    progress: &'v dyn Fn(String),
    parsed: Parsed,
    /// Whether a fatal error or the user has stopped the reading.
    is_aborted: bool,
    is_unfinished: bool,
}

impl Live {
    pub fn read(
        &self,
        importer: &mut Importer,
        catalog: &Catalog,
        progress: &dyn Fn(String),
        is_cancelled: &AtomicBool,
    ) {
        let runner = Runner { limit: self.limit, is_cancelled };
        let current = || runner.capture(Command::new(KUBECTL).args(["config", "current-context"]));
        let contexts = match self.contexts.is_empty().then(current) {
            None => self.contexts.clone(),
            Some(Ok(current)) => vec![current.trim().into()],
            Some(Err(error)) => {
                importer.is_unfinished = true;
                return importer.fail(&error.explain(KUBECTL, "its configuration", self.limit));
            }
        };
        let (mut has_rancher, mut unanswered) = (false, Vec::new());
        for context in &contexts {
            let connection = Connection::direct(context);
            let mut reader = ContextReader::new(&connection, runner, catalog, progress);
            let mut observations = reader.read(self).unwrap_or_else(|exists| {
                unanswered.extend(exists.then(|| unread(context)));
                Vec::new()
            });
            if observations.iter().any(Observation::is_local) && std::mem::replace(&mut has_rancher, true) {
                let error = InputError::new("a Rancher runs here too, and an estate has one");
                reader.parsed.errors.push(error.help("import each by itself"));
                observations.clear();
            }
            let downstream = downstream(runner, context, &contexts, &observations);
            importer.is_unfinished |= reader.is_unfinished;
            importer.add(&format!("context {}", quoted(context)), Parsed { observations, ..reader.parsed });

            let mut all = Vec::new();
            let read = |(id, connection): &(String, Connection)| {
                ContextReader::new(connection, runner, catalog, &|_| {}).read_downstream(id, self)
            };
            kube::side_by_side(&downstream, read, |(id, _), parsed| {
                all.push((id.clone(), parsed));
                progress(format!("Read {} of {} clusters through Rancher", all.len(), downstream.len()));
            });
            all.order_by(|a, b| a.0.cmp(&b.0));
            all.into_iter().for_each(|(id, parsed)| importer.add(&format!("cluster {}", quoted(&id)), parsed));
        }
        if !importer.is_empty() {
            importer.observations.extend(unanswered);
        }
    }
}

/// The ways through Rancher's proxy to those of its clusters that none of `contexts` leads to, by their ids.
fn downstream(runner: Runner, context: &str, contexts: &[String], seen: &[Observation]) -> Vec<(String, Connection)> {
    let listed = seen.iter().filter(|it| it.is_in_ranchers_list).filter_map(Observation::id);
    let mut ids = Vec::from_iter(listed.filter(|&id| id != LOCAL_ID));
    let config = ids.first().and_then(|_| Kubeconfig::read(runner).ok()).unwrap_or_default();
    ids.retain(|&id| contexts.iter().all(|other| config.id_of(other) != Some(id)));
    ids.into_iter().filter_map(|id| Some((id.into(), config.through_rancher(context, id)?))).collect()
}

/// A cluster that did not answer still belongs in the estate.
fn unread(context: &str) -> Observation {
    let mut cluster = Observation::of(Source::Server);
    cluster.claims.make(Trust::Offered, Key::CONTEXT, context);
    for key in [Key::DISTRIBUTION, Key::VERSION, Key::WINDOWS] {
        cluster.claims.unknown(key, "It could not be read. Run the import again with --into.");
    }
    cluster
}

impl<'v> ContextReader<'v> {
    fn new(connection: &'v Connection, runner: Runner<'v>, catalog: &'v Catalog, progress: &'v dyn Fn(String)) -> Self {
        let (parsed, is_aborted, is_unfinished) = Default::default();
        Self { connection, runner, catalog, progress, parsed, is_aborted, is_unfinished }
    }

    /// Rancher's own record describes the cluster already, so what cannot be read is only a note.
    fn read_downstream(mut self, id: &str, live: &Live) -> Parsed {
        let mut cluster = self.own(live, false).ok();
        cluster.iter_mut().for_each(|it| it.claims.make(Trust::Seen, Key::ID, id));
        let missed =
            self.parsed.errors.drain(..).map(|it| format!("Through Rancher, {}. Its record is used.", it.cause));
        Parsed { notes: missed.collect(), observations: Vec::from_iter(cluster), ..self.parsed }
    }

    /// If the server does not answer at all, the error tells whether the context exists.
    fn read(&mut self, live: &Live) -> Result<Vec<Observation>, bool> {
        if live.may_ask {
            (self.progress)(format!("Signing in to {}", quoted(&self.connection.context)));
            // Any other failure recurs in the next command, whose stderr is captured and classified.
            if self.runner.run(self.connection.kubectl().args(["get", "--raw", "/version"]))
                == Err(CommandError::TimedOut)
            {
                self.record_error(CommandError::TimedOut, KUBECTL, "its version");
                return Err(true);
            }
        }
        let mut cluster = self.own(live, true)?;
        cluster.claims.make(Trust::Offered, Key::CONTEXT, &self.connection.context);
        // Harvester's embedded Rancher is not the estate's Rancher.
        let is_harvester = cluster.distribution() == Some(Distribution::Harvester);
        let records = if is_harvester { Vec::new() } else { self.rancher(&mut cluster) };
        Ok(records.into_iter().chain([cluster]).collect())
    }

    /// What the cluster says of itself. Helm adds to Rancher's Apps only the release of Rancher itself.
    fn own(&mut self, live: &Live, may_run_rancher: bool) -> Result<Observation, bool> {
        let mut own = match self.query("its version", self.connection.kubectl().args(["version", "-o", "json"])) {
            Ok(version) => version,
            Err(CommandError::Forbidden) => Vec::new(),
            Err(CommandError::Absent) => {
                self.record_error(CommandError::Unreachable, KUBECTL, "its version");
                return Err(true);
            }
            Err(error) => return Err(!matches!(error, CommandError::NoContext | CommandError::NotInstalled)),
        };
        own.extend(self.get(&["nodes"]).unwrap_or_default());
        own.extend(self.get(&["podsecuritypolicies.policy"]).unwrap_or_default());
        let volumes = self.get_if_allowed(&["persistentvolumes"]);
        let apps = self.get_if_allowed(&[Probe::APPS, "-A"]);
        let needs_helm = may_run_rancher || apps.is_none();
        own.extend(apps.unwrap_or_default());
        if live.uses_helm && needs_helm {
            let mut helm = self.connection.helm();
            helm.args(["list", "-A", "--deployed", "--failed", "--pending", "--max", "100000", "-o", "json"]);
            own.extend(self.query("Helm's releases", &mut helm).unwrap_or_default());
        }
        let mut cluster = Observation::of(Source::Server);
        own.into_iter().for_each(|observation| cluster.merge(observation));
        if let Some(volumes) = volumes {
            volumes.into_iter().for_each(|observation| cluster.merge(observation));
            cluster.claims.make(Trust::Recorded, Key::VOLUMES, "none");
        }
        Ok(cluster)
    }

    /// Rancher's records of its clusters, if Rancher runs on this cluster.
    fn rancher(&mut self, own: &mut Observation) -> Vec<Observation> {
        let clusters = self.get(&["clusters.management.cattle.io"]);
        if matches!(clusters, Err(CommandError::Absent)) || self.is_aborted {
            return Vec::new();
        }
        own.mark_under_rancher();
        let setting = self.get(&["settings.management.cattle.io", "server-version"]).unwrap_or_default();
        let nodes = self.get(&["nodes.management.cattle.io", "-A"]);
        // A downstream cluster's agent keeps a setting and a cluster named local too, but no records of nodes.
        let manages = clusters.as_ref().is_ok_and(|it| it.len() > 1) || nodes.is_ok();
        if !manages && !own.is_local() {
            let doubt =
                "This is the version of its agent. Import the cluster that Rancher runs on too, or give --rancher.";
            for version in setting.iter().filter_map(|it| it.rancher.get(Key::VERSION)) {
                own.rancher.probable(Key::VERSION, version, doubt);
            }
            if !matches!(nodes, Err(CommandError::Absent)) {
                let text = "Too little could be read to tell whether Rancher runs on it. If so, write local = true.";
                own.claims.warn(Key::NAME, text);
            }
            return Vec::new();
        }
        own.mark_as_local();
        let provisioning = self.get(&["clusters.provisioning.cattle.io", "-A"]);
        // Failing to read this setting is harmless: the runbook reads it again before relying on it.
        let needs_setting = clusters.iter().flatten().any(|it| it.follows_upgrade_setting);
        let upgrades =
            needs_setting.then(|| self.get_if_allowed(&["settings.management.cattle.io", sources::UPGRADE_SETTING]));
        let optional =
            [upgrades.flatten(), self.get_if_allowed(&["authconfigs.management.cattle.io"])].into_iter().flatten();
        [clusters, provisioning, nodes].into_iter().flatten().chain(optional).flatten().chain(setting).collect()
    }

    /// Reads something that the estate can do without, so a failure is no error.
    fn get_if_allowed(&self, what: &[&str]) -> Option<Vec<Observation>> {
        let json = (!self.is_aborted)
            .then(|| self.runner.capture(self.connection.kubectl().arg("get").args(what).args(["-o", "json"])))?;
        Some(sources::read_json(&json.ok()?, self.catalog)).filter(|it| it.errors.is_empty()).map(|it| it.observations)
    }

    fn get(&mut self, what: &[&str]) -> Result<Vec<Observation>, CommandError> {
        self.query(what[0], self.connection.kubectl().arg("get").args(what).args(["-o", "json"]))
    }

    fn query(&mut self, what: &str, command: &mut Command) -> Result<Vec<Observation>, CommandError> {
        if self.is_aborted {
            return Err(CommandError::Cancelled);
        }
        (self.progress)(format!("Reading {what} from {}", quoted(&self.connection.context)));
        let program = if command.get_program() == HELM { HELM } else { KUBECTL };
        let json = self.runner.capture(command).inspect_err(|error| self.record_error(error.clone(), program, what))?;
        let Parsed { observations, errors, .. } = sources::read_json(&json, self.catalog);
        let in_output = |it: InputError| InputError { line: None, cause: format!("in {what}, {}", it.cause), ..it };
        self.parsed.errors.extend(errors.into_iter().map(in_output));
        Ok(observations)
    }

    fn record_error(&mut self, error: CommandError, program: &str, what: &str) {
        match error {
            CommandError::Absent => return,
            CommandError::NotInstalled if program == HELM => {
                let note = "helm is not on the PATH, so the add-ons and Rancher's release were not read.";
                return self.parsed.notes.push(note.into());
            }
            CommandError::Forbidden | CommandError::Unreadable(_) => {}
            CommandError::Other => self.is_unfinished = true,
            _ => (self.is_unfinished, self.is_aborted) = (true, program == KUBECTL),
        }
        self.parsed.errors.push(error.explain(program, what, self.runner.limit));
    }
}
