//! What is to be asked of which cluster, and for the sake of which step.

use indexmap::IndexSet;
use serde_json::Value;

use super::StepState;
use crate::action::Action;
use crate::catalog::{Basis, HealthCheck, Probe, ReadOn};
use crate::estate::{Side, UpgradeWith};
use crate::io::InputError;
use crate::plan::{EstateState, PlannedCluster, StepKind};
use crate::rules::Role;
use crate::version::{Distribution, Version};

/// What a filter yielded, or why that is not known.
pub type Answer = Result<Vec<String>, InputError>;

/// A cluster to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place<'a> {
    /// The one that this Rancher runs on.
    Rancher(Side),
    Cluster(&'a str),
    /// The RKE2 cluster that is taking over from this one.
    Successor(&'a str),
}

#[derive(PartialEq, Eq, Hash)]
pub struct Reading<'a> {
    pub place: Place<'a>,
    pub probe: &'a Probe,
    /// The probe's filter for this step, on a list of what kubectl printed.
    pub filter: String,
}

#[derive(Clone)]
pub struct Question<'a> {
    pub rule: &'a str,
    /// Its place in [`Questions::steps`]. `None` for a risk that the plan has gone round, which is only recorded.
    pub step: Option<usize>,
    pub cluster: Option<&'a str>,
    /// `None` for what only a person can check.
    pub reading: Option<usize>,
    /// Whether the reading is of all Rancher's clusters, so that only the names with this one's id count.
    pub is_by_id: bool,
    /// A reading that yields the cluster's id if the question does not arise.
    pub unless: Option<usize>,
    pub blocks: bool,
    /// Whether the answer can be written into the estate's `risks`, and under which Rancher.
    pub settles: Option<Side>,
    pub text: String,
    pub remedy: String,
    pub basis: &'a Basis,
}

#[derive(Default)]
pub struct Questions<'a> {
    pub steps: Vec<StepState>,
    pub all: Vec<Question<'a>>,
    pub readings: IndexSet<Reading<'a>>,
}

impl<'a> Question<'a> {
    pub fn for_a_person(
        rule: &'a str,
        cluster: Option<&'a str>,
        text: String,
        remedy: String,
        basis: &'a Basis,
    ) -> Self {
        let (step, reading, is_by_id, unless, blocks, settles) = Default::default();
        Self { rule, step, cluster, reading, is_by_id, unless, blocks, settles, text, remedy, basis }
    }
}

impl<'a> Questions<'a> {
    pub fn reading(&mut self, place: Place<'a>, probe: &'a Probe, filter: &str) -> usize {
        self.readings.insert_full(Reading { place, probe, filter: narrowed(probe, filter) }).0
    }

    /// The questions of one check. `now` is the estate as it is today, and `fill` completes the check's filter.
    pub fn of_check(
        &mut self,
        now: &EstateState<'a>,
        kind: StepKind<'_, 'a>,
        check: &'a HealthCheck,
        fill: impl Fn(Place<'a>, &Probe) -> Option<String>,
    ) -> Vec<Question<'a>> {
        let name = kind.cluster.map(PlannedCluster::name);
        let text = check.probe.as_ref().map_or(&check.action, |probe| &probe.problem).clone();
        let question = Question::for_a_person(&check.id, name, text, String::new(), &check.basis);
        let Some(probe) = &check.probe else { return vec![question] };
        let places = places(now, kind, check.place).into_iter().filter(|&place| can_tell(now, place, probe));
        let ask = |place| {
            let reading = Some(self.reading(place, probe, &fill(place, probe)?));
            let is_by_id = check.place == ReadOn::Records && name.is_some();
            Some(Question {
                cluster: match place {
                    Place::Cluster(name) | Place::Successor(name) => Some(name),
                    Place::Rancher(_) => name.filter(|_| is_by_id),
                },
                reading,
                is_by_id,
                unless: check.drains.then(|| self.undrained(now, kind)).flatten(),
                blocks: !check.advice,
                remedy: check.action.clone(),
                ..question.clone()
            })
        };
        places.filter_map(ask).collect()
    }

    /// Only an upgrade that Rancher makes can show that it does not drain.
    fn undrained(&mut self, now: &EstateState<'a>, kind: StepKind<'_, 'a>) -> Option<usize> {
        let state = kind.cluster.map(|it| &it.state).filter(|it| it.method() == UpgradeWith::Rancher)?;
        let mut rows = now.catalog().tables.undrained.iter().filter(|_| kind.action == Action::UpgradeCluster);
        let is_provisioned = state.role == Role::Provisioned;
        let row =
            rows.find(|row| row.distributions.contains(&state.distribution) && row.provisioned == is_provisioned)?;
        Some(self.reading(Place::Rancher(kind.side), &row.probe, &row.probe.filter))
    }
}

/// Whether a step's own cluster is the new one of a migration.
pub fn is_on_successor(action: Action) -> bool {
    matches!(action, Action::ProvisionCluster | Action::MigrateWorkloads | Action::MoveRancher | Action::Validate)
}

fn places<'a>(now: &EstateState<'a>, kind: StepKind<'_, 'a>, read_on: ReadOn) -> Vec<Place<'a>> {
    let rancher = Place::Rancher(kind.side);
    match (read_on, kind.cluster.map(PlannedCluster::name)) {
        (ReadOn::Rancher | ReadOn::Records, _) => vec![rancher],
        (ReadOn::Cluster, Some(name)) if is_on_successor(kind.action) => vec![Place::Successor(name)],
        (ReadOn::Cluster, Some(name)) => vec![Place::Cluster(name)],
        (ReadOn::Cluster, None) => vec![now.local(kind.side).map_or(rancher, |it| Place::Cluster(it.name()))],
        (ReadOn::Downstream, _) => {
            let all = now.clusters.iter().map(|it| it.spec).chain(now.left_out.iter().copied());
            all.filter(|it| !it.local && it.rancher == kind.side).map(|it| Place::Cluster(&it.name)).collect()
        }
    }
}

/// The release that a place runs, by the estate.
pub fn running(now: &EstateState, place: Place) -> Option<Version> {
    match place {
        Place::Rancher(side) => now.ranchers.of(side).stated_rancher.clone(),
        Place::Cluster(name) => Some(now.cluster(name)?.state.version.clone()),
        Place::Successor(name) => Some(now.cluster(name)?.state.successor.as_ref()?.version.clone()),
    }
}

/// Whether a place is new enough for a probe. Rancher's version says nothing of the cluster under it.
pub fn can_tell(now: &EstateState, place: Place, probe: &Probe) -> bool {
    let is_harvester =
        matches!(place, Place::Cluster(name) if now.cluster(name).is_some_and(|it| it.state.is_harvester()));
    is_harvester || running(now, place).zip(probe.since).is_none_or(|(version, since)| version.minor() >= since)
}

/// A regular expression, as a string of jq, for what runs `version`. A cloud chooses the patch itself.
pub fn version_pattern(version: &Version, distribution: Option<Distribution>) -> String {
    let bare = if distribution.is_some_and(Distribution::is_hosted) { version.minor().into() } else { version.bare() };
    let (literal, whole) = (bare.to_string().trim_start_matches('v').replace('.', "[.]"), version.to_string());
    // A Windows node leaves the revision out.
    let end = match (whole.split_once('+'), distribution) {
        (Some((_, revision)), _) => format!("([+]{revision})?$"),
        (_, Some(own @ (Distribution::Rke2 | Distribution::K3s))) => format!("([.-].*)?[+]{}", own.key()),
        _ => "([.+-]|$)".into(),
    };
    Value::from(format!("^v?{literal}{end}")).to_string()
}

/// Gives `filter` what kubectl would have given it. A resource that several probes need is read whole, and only once.
fn narrowed(probe: &Probe, filter: &str) -> String {
    let labels = probe.labels().unwrap_or_default().into_iter();
    let labels = labels.map(|(key, value)| (format!(".labels[{}]", Value::from(key)), value));
    let namespace = probe.namespace.as_deref().filter(|&it| it != "*").map(|it| (".namespace".into(), it));
    let tests = labels.chain(namespace).chain(probe.name.as_deref().map(|it| (".name".into(), it)));
    let tests: String =
        tests.map(|(field, value)| format!(" | select(.metadata{field} == {})", Value::from(value))).collect();
    match probe.name {
        Some(_) => format!(".[] | (.items // [.])[]{tests} | {filter}"),
        None => format!("{{items: [.[].items[]{tests}]}} | {filter}"),
    }
}
