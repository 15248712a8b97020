//! Judges where the steps have led.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::start::judge_components;
use super::{Verifier, charts};
use crate::finding::{Finding, Rule, Severity};
use crate::plan::{EstateState, PlannedCluster, ResolvedGoal, Verdict};
use crate::rules::{Objections, Weight};
use crate::text::list;
use crate::version::Minor;

pub struct Outcome {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// How far from the goal the steps end, and an error for each thing that is short of it.
    pub shortfall: u32,
    pub misses: Vec<Finding>,
}

impl Verifier<'_> {
    pub fn finish(mut self, goal: Option<ResolvedGoal>) -> Outcome {
        self.judge.gates.report_pending(&self.estate, &mut self.judge.log);
        self.judge.gates.report_unconfirmed(&self.estate, &mut self.judge.log);
        let is_recovery = self.downgrade_fixed();
        if self.can_start() {
            self.judge_end(goal);
        }
        let (shortfall, misses) = goal.map(|goal| misses(&self.estate, goal)).unwrap_or_default();
        let verdict = match self.judge.log.has_unverified() || !self.estate.left_out.is_empty() {
            _ if self.judge.log.has_errors() || !misses.is_empty() => Verdict::Blocked,
            _ if is_recovery => Verdict::Recovery,
            true => Verdict::Unverified,
            false => Verdict::Supported,
        };
        Outcome { verdict, findings: self.judge.log.into_findings(), shortfall, misses }
    }

    /// Makes a warning of each violation at the start that the steps fixed. Returns whether there were any violations.
    fn downgrade_fixed(&mut self) -> bool {
        let (estate, mut remaining) = (&self.estate, HashMap::default());
        let mut violations = self.judge.log.violations_at_start().peekable();
        let has_any = violations.peek().is_some();
        for violation in violations {
            let is_mended = match violation.cluster.as_deref().and_then(|name| estate.cluster(name)) {
                Some(cluster) => {
                    let [own, components] =
                        *remaining.entry(cluster.name()).or_insert_with(|| is_inside(estate, cluster));
                    let mut rules = cluster.components.iter().flat_map(|it| it.rules());
                    if rules.any(|rule| violation.is(rule)) { components } else { own }
                }
                None => estate.is_old_retired,
            };
            if is_mended {
                violation.severity = Severity::Warning;
            }
        }
        has_any
    }

    fn judge_end(&mut self, goal: Option<ResolvedGoal>) {
        for cluster in self.estate.remaining() {
            self.judge.judge_listing(&self.estate, cluster);
        }
        let (estate, through) = (&self.estate, goal.and_then(|goal| goal.through));
        let rules = &estate.ranchers.old;
        let general = rules.objections(|out| {
            estate.running().for_each(|rules| rules.judge_last_rancher(through, out));
            self.judge.unknowns.report(out);
            passing_through(&self.judge.ended_lines, &self.judge.ended_minors, out);
        });
        self.judge.log.add(general, None, None);
        self.judge.log.add_each(rules, estate.remaining(), None, |state, out| {
            estate.ranchers.of(state.side).judge_last_state(state, through, out);
        });
        for cluster in estate.remaining() {
            let named = goal.iter().flat_map(|goal| goal.named.addons.keys());
            let unknown = rules.objections(|out| {
                rules.judge_periods(cluster.system_periods(rules.catalog), through, out);
                charts::judge_end(estate, cluster, out);
                for name in
                    named.filter(|&name| cluster.spec.addons.contains_key(name) && cluster.component(name).is_none())
                {
                    out.raise(Weight::Unverified, Rule::Goal, None, || {
                        format!("It is not known whether {name} meets the goal.")
                    });
                }
            });
            self.judge.log.add(unknown, Some(cluster), None);
        }
    }
}

/// Whether a cluster is inside the rules or gone, and the same for its add-ons.
fn is_inside(estate: &EstateState, cluster: &PlannedCluster) -> [bool; 2] {
    let (rules, is_gone) = (estate.ranchers.over(&cluster.state), estate.is_gone(cluster));
    let components = rules.weigh(|out| judge_components(&estate.ranchers, cluster, out));
    [rules.violations(&cluster.state).is_empty(), components != Weight::Broken].map(|is_inside| is_inside || is_gone)
}

fn misses(estate: &EstateState, goal: ResolvedGoal) -> (u32, Vec<Finding>) {
    let ranchers = estate.running().map(|rules| (None, goal.rancher_shortfall(rules)));
    let clusters = estate.remaining().map(|cluster| {
        let components: u32 =
            cluster.components.iter().map(|it| u32::from(goal.line_of(estate.catalog(), *it) > Some(it.line()))).sum();
        (Some(cluster.name()), goal.shortfall(&estate.ranchers.over(&cluster.state), &cluster.state) + components)
    });
    let short: Vec<_> = ranchers.chain(clusters).filter(|&(_, shortfall)| shortfall > 0).collect();
    let miss = |&(cluster, _): &(Option<&str>, u32)| {
        let subject = if cluster.is_some() { "The cluster" } else { "Rancher" };
        let text = format!("{subject} ends short of the goal, {}.", goal.requested);
        Finding::new(Severity::Error, Rule::Goal, text).about(cluster, None)
    };
    let misses = short.iter().filter(|_| !goal.is_open_ended()).map(miss).collect();
    (short.iter().map(|(_, shortfall)| shortfall).sum(), misses)
}

fn passing_through(lines: &BTreeSet<Minor>, minors: &BTreeSet<Minor>, out: &mut Objections) {
    let run = |product, set: &BTreeSet<Minor>| match (set.first()?, set.last()?) {
        (first, last) if first == last => Some(format!("{product} {first}")),
        (first, last) => Some(format!("{product} {first} to {last}")),
    };
    let runs: Vec<String> = [run("Rancher", lines), run("Kubernetes", minors)].into_iter().flatten().collect();
    if !runs.is_empty() {
        out.raise(Weight::Warning, Rule::EndOfLife, None, || {
            let runs = list(&runs, "and");
            format!("The plan passes through releases past their end of life, so do not stay on them: {runs}.")
        });
    }
}
