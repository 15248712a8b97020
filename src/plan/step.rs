//! A step as users and scripts see it. It is built once, from a typed change and the estate before that.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::draft::{DraftStep, Task};
use super::key::short_name;
use super::{Change, Endpoint, EstateState, Operation, PlannedCluster, StepKey, TaskCause};
use crate::action::Action;
use crate::catalog::{Catalog, Chart};
use crate::estate::{Side, UpgradeWith};
use crate::finding::{Reason, Risk, Rule};
use crate::rules::components::systems::limit_on_successor;
use crate::rules::components::{Component, Kind};
use crate::rules::{ClusterChange, ClusterState, RancherRules, Role};
use crate::text::list;
use crate::version::{Distribution, Minor, Version, WindowsRelease};

/// One thing to do, to Rancher or to one cluster.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Step {
    /// Its place in this plan, from 1.
    pub id: usize,
    /// A name for it that stays the same from one plan to the next.
    pub key: String,
    /// A short name that is made from its key, for a ticket to cite.
    #[serde(rename = "ref")]
    #[cfg_attr(test, schemars(skip_serializing_if = "Option::is_none"))]
    pub short_name: String,
    /// What kind of step it is.
    pub action: Action,
    /// The estate's name for the cluster, which it keeps through a migration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// The add-on that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub addon: Option<String>,
    /// Which Rancher it is about or is taken under, if there are two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rancher: Option<Side>,
    /// The gate or rule that it serves, if it is there for the sake of another step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The version or Windows release before it.
    pub from: String,
    /// The version or Windows release after it.
    pub to: String,
    /// What to do, in a few words.
    pub text: String,
    /// Whether the estate was too vague to tell that it is needed. Skip it if `to` or a later patch runs already.
    pub skip_if_there: bool,
    /// Whether the estate does not say if it applies, so that the operator has to find out.
    pub check: bool,
    /// The Windows releases of the cluster that it builds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub windows: Vec<WindowsRelease>,
    /// The operating systems to build that cluster's Linux nodes on, such as `rhel-9`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub node_os: Vec<String>,
    /// The nodes that it upgrades, if not all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<String>,
    /// The APIs that the workloads have before it, and not after.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub removes: Arc<[RemovedApi]>,
    /// The Rancher that runs when it starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_rancher: Option<Version>,
    /// The ids of the steps that have to come first.
    pub after: Vec<usize>,
    /// The number of its maintenance window.
    pub window: usize,
    /// How long it takes by itself.
    #[cfg_attr(test, schemars(skip_serializing_if = "Option::is_none"))]
    pub minutes: u32,
    /// The number of its wave, if like clusters take it side by side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wave: Option<u16>,
    /// For the mirroring of a closed network: the keys of the tasks that it stands for. Each counts in `done` too.
    // The `id` of each is that of the step which it would have come before.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "keys")]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub(crate) covers: Vec<Step>,
    /// Whether it cannot be rolled back.
    pub irreversible: bool,
    /// The rules that it waives.
    pub breaks: Vec<String>,
    /// Why it is there.
    pub reasons: Arc<[Reason]>,
    /// What is known to break at it: those that apply, and then those that may, each the worst first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub risks: Vec<Arc<Risk>>,
    #[serde(skip)]
    pub(crate) operation: Operation,
    /// For a task, the change that it is for.
    #[serde(skip)]
    pub(crate) guarded: Option<Box<Operation>>,
    /// `from` and `to`, typed.
    #[serde(skip)]
    pub(crate) ends: [Endpoint; 2],
    /// Whether it completes the step before it.
    #[serde(skip)]
    pub(crate) follows: bool,
    /// Whether it upgrades one of Rancher's charts. Those of a cluster that come together are one piece of work.
    #[serde(skip)]
    pub(crate) is_of_chart: bool,
    /// What decides the commands for its cluster.
    #[serde(skip)]
    pub(crate) cluster_kind: Option<(Distribution, Role, UpgradeWith)>,
    /// Whether many clusters can take it at once, with nobody on their nodes.
    #[serde(skip)]
    pub(crate) is_automated: bool,
    /// Whether it waits for the same change in an earlier environment or wave.
    #[serde(skip)]
    pub(crate) is_held: bool,
}

fn keys<S: serde::Serializer>(steps: &[Step], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(steps.iter().map(|step| &step.key))
}

/// An API that Kubernetes has stopped serving.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RemovedApi {
    /// Its group and version.
    pub api_version: String,
    /// Its kind.
    pub kind: String,
    /// The group and version that serve the kind now, if any does.
    pub replacement: Option<String>,
}

impl RemovedApi {
    pub(super) fn between(catalog: &Catalog, from: Minor, to: Minor) -> Arc<[Self]> {
        let rows = catalog.removals(from, to).iter();
        rows.map(|it| Self {
            api_version: it.api_version.clone(),
            kind: it.kind.clone(),
            replacement: it.replacement.clone(),
        })
        .collect()
    }
}

impl Step {
    /// The step for a change, in the estate as it is before that. It has no place in the order yet.
    pub(super) fn of_change(before: &EstateState, DraftStep { operation, text, reasons }: DraftStep) -> Self {
        let (cluster, catalog) = (before.subject(&operation), before.catalog());
        let step = Self::new(&before.key_of(&operation), before.ends(&operation), operation, text, reasons);
        let vague =
            step.source_version().zip(step.target_version()).filter(|(from, to)| from.could_be(to)).map(|it| it.0);
        match (&step.operation.change, cluster) {
            (Change::UpgradeRancher(_), _) => {
                Self { skip_if_there: vague.is_some_and(|it| it.patch().is_none()), ..step }
            }
            (Change::RetireRancher | Change::Cluster(ClusterChange::Retire), _) => Self { irreversible: true, ..step },
            (Change::Cluster(ClusterChange::Upgrade(_)), Some(PlannedCluster { state, .. })) => Self {
                irreversible: state.distribution.is_hosted() || state.is_harvester(),
                skip_if_there: vague.is_some_and(|from| from.release() == *from),
                ..step
            },
            (Change::Cluster(ClusterChange::LevelNodes), Some(cluster)) => {
                Self { nodes: cluster.spec.nodes_behind().map(|node| node.name.clone()).collect(), ..step }
            }
            (Change::Component { name, .. }, Some(cluster)) => {
                let old = cluster.component_before(catalog, name);
                let is_final = old.is_some_and(|it| it.is_irreversible(catalog));
                let is_of_chart = old.is_some_and(|it| it.kind() == Kind::Chart)
                    && catalog.chart(name).is_some_and(Chart::is_ranchers);
                Self { irreversible: is_final && !cluster.is_moving_to_newer_minor(), is_of_chart, ..step }
            }
            (Change::Cluster(ClusterChange::Provision { version, windows }), Some(cluster)) => {
                let (rules, new) = (before.ranchers.of(step.side()), cluster.state.as_rke2(version, windows));
                step.built_on(rules, &new, &cluster.successor_systems(rules, &new))
            }
            _ => step,
        }
    }

    fn built_on(self, rules: &RancherRules, new: &ClusterState, systems: &[&dyn Component]) -> Self {
        let (catalog, Some(first)) = (rules.catalog, systems.first()) else { return self };
        let titles = list(systems.iter().map(|it| it.in_words(catalog)), "and");
        let why = format!(
            "Build its Linux nodes on {titles}. Of the lines that this release runs on, that is the first to last."
        );
        let reason = match systems.iter().find_map(|&it| limit_on_successor(rules, it, new)) {
            Some(limit) => catalog.reason(Rule::NodeSystemLimit, Some(&limit.basis), limit.text.clone()),
            None => catalog.reason(Rule::NodeSystemLimit, Some(first.basis()), why),
        };
        Self {
            text: format!(
                "{}{} {titles}",
                self.text,
                if self.windows.is_empty() { " on" } else { ", and Linux nodes on" }
            ),
            node_os: systems.iter().map(|&it| Endpoint::of(catalog, it, None).to_string()).collect(),
            reasons: self.reasons.iter().cloned().chain([reason]).collect(),
            ..self
        }
    }

    /// Whether it and the step before it are one piece of work.
    pub(crate) fn goes_with(&self, previous: &Self) -> bool {
        self.is_of_chart && previous.is_of_chart && self.cluster == previous.cluster
    }

    /// Whether it waits for every step before it, and holds up every step after it.
    pub(crate) fn is_barrier(&self) -> bool {
        self.cluster_kind.is_none_or(|(_, role, _)| role == Role::Local && self.addon.is_none())
    }

    /// Whether it is a task that is done just before the change that it is for.
    pub(crate) fn prepares(&self) -> bool {
        self.guarded.is_some() && !self.follows && self.covers.is_empty()
    }

    /// The one step for some tasks that each mirror something.
    pub(super) fn of_mirrors(key: StepKey, tasks: Vec<Self>) -> Self {
        let (first, ends) = (&tasks[0], [Endpoint::None, key.name.target.clone().unwrap_or(Endpoint::None)]);
        let text = match &key.name.target {
            Some(line) => format!("Mirror all that is needed under Rancher {line}"),
            None => "Mirror all that is needed".into(),
        };
        let reasons = tasks.iter().flat_map(|task| task.reasons.iter()).unique_by(|it| &it.rule).cloned().collect();
        let mut step = Self::new(&key, ends, Change::Task(key.name.clone()).of_rancher(first.side()), text, reasons);
        step.name(&key);
        Self { guarded: first.guarded.clone(), on_rancher: first.on_rancher.clone(), covers: tasks, ..step }
    }

    pub(super) fn of_task(task: Task) -> Self {
        let (key, follows) = (task.key(), task.follows());
        let Task { name, guarded, ends, gate, is_check, text, reason } = task;
        let step = Self::new(&key, ends, guarded, text, [reason].into());
        Self {
            action: if gate.is_some_and(|gate| gate.moves_nodes) { Action::UpgradeNodes } else { Action::Prepare },
            guarded: Some(step.operation.clone().into()),
            operation: Operation { change: Change::Task(name), ..step.operation },
            check: is_check,
            irreversible: gate.is_some_and(|gate| gate.irreversible),
            follows,
            ..step
        }
    }

    /// Writes what only a reader needs, which a plan that is only compared does without.
    pub(super) fn name(&mut self, key: &StepKey) {
        self.key = key.to_string();
        self.short_name = short_name(&self.key);
        self.from = self.ends[0].to_string();
    }

    fn new(key: &StepKey, ends: [Endpoint; 2], operation: Operation, text: String, reasons: Arc<[Reason]>) -> Self {
        Self {
            id: 0,
            short_name: String::new(),
            key: String::new(),
            action: key.name.action,
            cluster: operation.cluster.as_deref().map(String::from),
            addon: operation.change.addon().cloned(),
            rancher: Some(operation.side),
            rule: key.name.cause.as_ref().map(ToString::to_string),
            from: String::new(),
            to: ends[1].to_string(),
            text,
            skip_if_there: false,
            check: false,
            windows: operation.change.windows().into(),
            node_os: Vec::new(),
            nodes: Vec::new(),
            removes: Arc::default(),
            on_rancher: None,
            after: Vec::new(),
            window: 0,
            minutes: 0,
            wave: None,
            covers: Vec::new(),
            irreversible: false,
            breaks: Vec::new(),
            reasons,
            risks: Vec::new(),
            operation,
            guarded: None,
            ends,
            follows: false,
            is_of_chart: false,
            cluster_kind: None,
            is_automated: false,
            is_held: false,
        }
    }

    pub(crate) fn change(&self) -> &Change {
        &self.operation.change
    }

    /// The gate or rule that asks for it, if it changes no version.
    pub(crate) fn cause(&self) -> Option<TaskCause> {
        self.operation.task_key()?.name.cause
    }

    pub(crate) fn source_version(&self) -> Option<&Version> {
        self.ends[0].version()
    }

    pub(crate) fn target_version(&self) -> Option<&Version> {
        self.ends[1].version()
    }

    pub(crate) fn side(&self) -> Side {
        self.operation.side
    }

    /// The cluster's name, or `Rancher`, or `All` for the mirroring that every cluster needs.
    pub(crate) fn subject(&self) -> &str {
        self.cluster.as_deref().unwrap_or(if self.covers.is_empty() { "Rancher" } else { "All" })
    }
}
