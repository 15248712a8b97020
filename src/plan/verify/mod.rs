//! Replays steps against the rules. It knows nothing of how they were found.

mod charts;
mod end;
mod gates;
mod log;
mod start;
mod systems;
mod unknowns;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

pub use self::end::Outcome;
use self::gates::GateTracker;
use self::log::FindingLog;
pub use self::start::findings_at_start;
use self::unknowns::Unknowns;
use super::{Change, EstateState, Operation, PlannedCluster, StepKey, explain};
use crate::estate::{MigrationStage, Side};
use crate::finding::Rule;
use crate::rules::components::{self, Kind};
use crate::rules::{ClusterChange, ClusterState, Objection, Objections, Weight};
use crate::text::some_of;
use crate::version::{Minor, Version};

pub struct Verifier<'a> {
    pub estate: EstateState<'a>,
    judge: StepJudge<'a>,
}

#[derive(Default)]
struct StepJudge<'a> {
    gates: GateTracker<'a>,
    log: FindingLog<'a>,
    /// What was said of each change under the present Ranchers. Identical clusters make the same changes.
    judged: HashMap<(ClusterState, ClusterChange), Vec<Objection>>,
    /// The same for the APIs that are lost between two minors, under any Rancher.
    removals: HashMap<(Minor, Minor), Vec<Objection>>,
    /// The Rancher lines and Kubernetes minors that the steps have passed through after their end of life.
    ended_lines: BTreeSet<Minor>,
    ended_minors: BTreeSet<Minor>,
    unknowns: Unknowns,
    /// Whether the steps are someone else's.
    is_order: bool,
}

impl<'a> Verifier<'a> {
    /// For the planner's own steps, which list their risks.
    pub fn of_plan(estate: EstateState<'a>, done: &HashSet<StepKey>) -> Self {
        Self::start(estate, done, false)
    }

    /// For someone else's steps, whose risks become findings.
    pub fn of_order(estate: EstateState<'a>, done: &HashSet<StepKey>) -> Self {
        Self::start(estate, done, true)
    }

    pub fn with_warnings(mut self, are_wanted: bool) -> Self {
        self.judge.log.skips_warnings = !are_wanted;
        self
    }

    fn start(estate: EstateState<'a>, done: &HashSet<StepKey>, is_order: bool) -> Self {
        let gates = GateTracker::new(&estate, done, is_order);
        let judge = StepJudge { log: start::judge(&estate), gates, is_order, ..StepJudge::default() };
        Self { estate, judge }
    }

    /// Whether the start breaks only rules that steps may mend.
    pub fn can_start(&self) -> bool {
        !self.judge.log.has_permanent_error()
    }

    /// Takes the step numbered `id`, whatever it breaks. It returns the rules that the step waives.
    pub fn replay(&mut self, operation: &Operation, id: usize) -> Vec<String> {
        self.estate.replay(operation, |before| self.judge.step(before, operation, id));
        self.judge.log.take_waived()
    }
}

impl<'a> StepJudge<'a> {
    fn step(&mut self, estate: &EstateState<'a>, operation: &Operation, id: usize) {
        self.gates.enter(estate, operation, id, &mut self.log);
        let (rules, cluster) = (estate.ranchers.of(operation.side), estate.subject(operation));
        let objections = match (&operation.change, cluster) {
            (Change::InstallRancher(to) | Change::UpgradeRancher(to), _) => self.rancher(estate, operation, to, id),
            (Change::RetireRancher, _) => rules.objections(|out| self.retirement(estate, out)),
            (Change::Cluster(change), Some(cluster)) => {
                self.note_unknown_system(estate, cluster, change, id);
                self.cluster(estate, cluster, change)
            }
            (Change::Component { name, to, .. }, Some(cluster)) => {
                self.unknowns.note_chart(rules.catalog, name, to.minor());
                rules.objections(|out| component(estate, cluster, name, to.minor(), out))
            }
            _ => return,
        };
        self.log.add(objections, cluster, Some(id));
    }

    fn rancher(&mut self, estate: &EstateState<'a>, operation: &Operation, to: &Version, id: usize) -> Vec<Objection> {
        let rules = estate.ranchers.of(operation.side);
        let line = rules.rancher.as_ref().map(Version::minor).filter(|&line| line < to.minor());
        self.ended_lines.extend(line.filter(|&line| rules.catalog.rancher_lifetime(line).has_ended(rules.as_of)));
        self.judged.clear();

        let is_managed = |PlannedCluster { state, .. }: &&PlannedCluster| {
            rules.manages(state) || state.successor_state().is_some_and(|it| rules.manages(&it))
        };
        for cluster in estate.clusters.iter().filter(is_managed) {
            self.judge_listing(estate, cluster);
        }
        let next = rules.under(to);
        self.log.add_each(rules, estate.clusters.iter().filter(is_managed), Some(id), |state, out| {
            next.judge_during_rancher_upgrade(state, &rules.violations(state), out);
        });
        rules.objections(|out| match (&operation.change, estate.is_running(operation.side)) {
            (Change::InstallRancher(_), true) => {
                out.violation(Rule::NewRancher, None, || "It is installed already.".into())
            }
            (Change::UpgradeRancher(_), false) => {
                out.violation(Rule::NewRancher, None, || "There is no such Rancher to upgrade.".into());
            }
            _ => rules.judge_rancher_upgrade(to, out),
        })
    }

    fn retirement(&self, EstateState { ranchers, clusters, .. }: &EstateState, out: &mut Objections) {
        let dependants = clusters.iter().filter(|it| it.state.side == Side::Old && !it.is_local());
        let names: Vec<String> = dependants.map(|cluster| cluster.name().into()).collect();
        let services = explain::rancher::leave_first_generation(&ranchers.old, None);
        let text =
            match services.iter().find(|it| ranchers.old.is_first_generation() && !self.gates.is_done(&it.operation)) {
                _ if ranchers.new.rancher.is_none() => "There is no new Rancher to take over.".into(),
                _ if !names.is_empty() => format!("The old Rancher still manages {}.", some_of(&names, 8)),
                Some(step) => format!("This has to come first: {}.", step.text),
                None => return,
            };
        out.violation(Rule::NewRancher, None, || text);
    }

    fn cluster(&mut self, estate: &EstateState, cluster: &PlannedCluster, change: &ClusterChange) -> Vec<Objection> {
        let before = &cluster.state;
        let rules = estate.ranchers.host(before, change).over(before, Some(change));
        let own = self.judged.entry((before.clone(), change.clone()));
        let mut objections =
            own.or_insert_with(|| rules.objections(|out| rules.judge_change(before, change, out))).clone();
        let after = before.after(change);
        objections.extend(rules.objections(|out| {
            for &component in cluster.components.iter() {
                let [now, next] =
                    [before, &after].map(|it| estate.ranchers.host_of(component, cluster.spec, &it.serving()));
                if now != next
                    && now.minor <= next.minor
                    && (component.kind() != Kind::System || before.successor.is_none())
                {
                    let earlier = rules.violations_in(|out| component.judge(&rules, &now, out));
                    out.waiving(earlier, |out| component.judge(&rules, &next, out));
                }
            }
        }));
        let (from, to) = (before.serving_minor(), after.serving_minor());
        if from >= to || before.is_harvester() {
            return objections;
        }
        let has_ended = || rules.catalog.cluster_lifetime(before.distribution, from).has_ended(rules.as_of);
        if before.successor.is_none() && !self.ended_minors.contains(&from) && has_ended() {
            self.ended_minors.insert(from);
        }
        let removals = self.removals.entry((from, to));
        objections
            .extend_from_slice(removals.or_insert_with(|| rules.objections(|out| rules.judge_removals(from, to, out))));
        objections
    }
}

fn component(estate: &EstateState, cluster: &PlannedCluster, name: &str, line: Minor, out: &mut Objections) {
    let (rules, catalog) = (&estate.ranchers.old, estate.catalog());
    let Some(next) = components::find(catalog, name, line) else {
        let text = || format!("The catalog has no {} {line}.", catalog.addon_title(name));
        return out.raise(Weight::Unverified, Rule::UnknownVersion, None, text);
    };
    let is_fresh = cluster.state.successor.as_ref().is_some_and(|it| it.stage == MigrationStage::Provisioned);
    let from = cluster.component_before(catalog, name);
    if from.is_none() && !is_fresh {
        out.raise(Weight::Unverified, Rule::UnknownVersion, None, || {
            format!("The line that {} comes from is not known.", next.title(catalog))
        });
    }
    next.judge_step(rules, from.filter(|_| !is_fresh), out);
    let host = estate.ranchers.host_of(next, cluster.spec, &cluster.state.newest());
    next.judge(rules, &host, out);
    charts::judge_step(catalog, next, &host, out);
}
