//! Turns moves into steps, each with its reasons.

mod migration;
mod nodes;
pub mod rancher;
mod upgrade;

use std::rc::Rc;

use foldhash::HashMap;

use super::graph::{Graph, StopId};
use super::path::{Leg, Path};
use super::{Aim, Effect, Member, RemovedApi, Step};
use crate::catalog::{Basis, Catalog};
use crate::estate::Side;
use crate::finding::{Confidence, Reason, Rule};
use crate::rules::{Faults, Move, Objections, Rules, State};
use crate::version::Minor;

/// A reason that rests on `basis`, or else on the rule's own source.
pub fn reason(catalog: &Catalog, rule: Rule, basis: Option<&Basis>, text: impl Into<String>) -> Reason {
    let basis = catalog.grounds(rule, basis);
    Reason {
        rule: rule.to_string(),
        text: text.into(),
        source: basis.map(|basis| catalog.address(basis)).unwrap_or_default(),
        confidence: basis.map_or(Confidence::Inferred, |basis| basis.confidence),
    }
}

/// A kind's step, as one of its clusters takes it.
pub fn for_member(step: &Step, member: &Member, side: Side) -> Step {
    let levels_nodes = step.effect == Effect::Cluster(Move::LevelNodes);
    let nodes = member.cluster.nodes_behind().filter(|_| levels_nodes).map(|node| node.name.clone()).collect();
    Step { nodes, ..step.clone() }.given_to(Some(member.name()), side)
}

/// The step of each leg, with the overlap ahead of it. Most paths run together sooner or later.
#[derive(Default)]
pub struct Narrations(HashMap<(Leg, Option<Minor>), Rc<Step>>);

impl Narrations {
    pub fn of(&mut self, graph: &Graph, stops: &[StopId], path: &Path, leg: &Leg) -> Rc<Step> {
        let (state, stop) = (graph.state(leg.from), stops[leg.stage]);
        let provision = path.legs.iter().find(|leg| matches!(leg.step, Move::Provision { .. })).map(|leg| leg.from);
        let last_on_rke1 = provision.or(state.needs_new_rancher().then_some(path.end));
        let overlap =
            last_on_rke1.filter(|_| state.is_rke1() && !state.route.is_newer()).map(|id| graph.state(id).minor());
        let step = self.0.entry((leg.clone(), overlap)).or_insert_with(|| {
            let rules = &graph.rules(stop).over(state, Some(&leg.step));
            let next = stops.get(leg.stage + 1).map(|&next| graph.rules(next));
            let faults = graph.faults(stop, leg.from);
            Narrator { aim: graph.aim, rules, next, overlap, state, faults }.step(&leg.step).into()
        });
        Rc::clone(step)
    }
}

struct Narrator<'n> {
    aim: Aim<'n>,
    rules: &'n Rules<'n>,
    /// The rules under the Rancher that comes next.
    next: Option<&'n Rules<'n>>,
    /// The minor at which the cluster is going to leave RKE1.
    overlap: Option<Minor>,
    state: &'n State,
    faults: Faults,
}

impl Narrator<'_> {
    fn reason(&self, rule: Rule, basis: Option<&Basis>, text: impl Into<String>) -> Reason {
        reason(self.rules.catalog, rule, basis, text)
    }

    fn step(&self, action: &Move) -> Step {
        let after = self.state.after(action);
        let new = after.successor_state().unwrap_or_else(|| after.clone());
        let step = match action {
            Move::Upgrade(target) if self.state.is_harvester() => self.upgrade_harvester(target),
            Move::Upgrade(target) => self.upgrade(target),
            Move::LevelNodes => self.level_nodes(),
            Move::ReplaceWindows { from, to } => self.replace_windows(from, to),
            Move::Provision { .. } => self.provision(&new),
            Move::Detach | Move::Register => self.handover(action),
            Move::MigrateWorkloads | Move::RestoreRancher | Move::Validate | Move::Retire => {
                self.migration(action, &new.version)
            }
        };
        let (from, to) = (self.state.serving_minor(), after.serving_minor());
        let removes = RemovedApi::between(self.rules.catalog, from, if after.is_harvester() { from } else { to });
        let reasons = self.recovery(&after).into_iter().chain(step.reasons.iter().cloned()).collect();
        Step { effect: Effect::Cluster(action.clone()), removes, reasons, ..step }
    }

    /// Says of a step that leads back inside the rules that it does. Within a migration, its first step says so.
    fn recovery(&self, after: &State) -> Option<Reason> {
        let text = match self.rules.faults(after).is_empty() {
            _ if self.faults.is_empty() || self.state.successor.is_some() => return None,
            true => "The cluster is outside the rules, and this step takes it back inside.",
            false if after.successor.is_some() => {
                "The cluster is outside the rules. It is left as it is, and replaced."
            }
            false => "The cluster is outside the rules, and this step narrows the gap.",
        };
        Some(self.reason(Rule::Recovery, None, text))
    }

    /// What the next Rancher has against the cluster as it is, by any of these rules.
    fn deadline(&self, rules: &[Rule]) -> Option<Reason> {
        let next = self.next.filter(|_| self.faults.is_empty())?;
        let mut barring = Objections::barring(next.catalog, |out| next.judge_passenger(self.state, &Faults::NONE, out));
        let finding = barring.find(|finding| rules.iter().any(|&rule| finding.is(rule)))?;
        let text = format!("This has to come before Rancher moves. {}", finding.text);
        Some(Reason { rule: finding.rule, text, source: finding.source?, confidence: finding.confidence? })
    }
}
