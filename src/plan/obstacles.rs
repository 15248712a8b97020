//! Says what keeps a plan from going further.

use std::cmp::Reverse;

use super::chain::Link;
use super::graph::{Graph, StateId};
use crate::finding::{Finding, Rule, Severity};
use crate::rules::{Move, Objections, Rules, State};
use crate::version::{Distribution, Version};

/// The causes that concern Rancher itself, and those of each kind of cluster.
pub struct Obstacles {
    pub rancher: Vec<Finding>,
    pub kinds: Vec<Vec<Finding>>,
}

/// `last` is as far as Rancher can go, `refused` is what it cannot go on to, and `ends` is where each kind ends.
pub fn find(graph: &mut Graph, last: &Link, refused: Option<&Version>, ends: &[StateId]) -> Obstacles {
    let (aim, rules) = (graph.aim, graph.rules(last.stop).clone());
    let own = |(&end, reachable): (&StateId, &Vec<StateId>)| match graph.shortfall(end) {
        0 if aim.is_open_ended() => limits(graph, &rules, graph.state(end)),
        0 => Vec::new(),
        _ => settled(graph, reachable)
            .max_by_key(|&it| progress(it))
            .map(|it| dead_end(graph, &rules, it))
            .unwrap_or_default(),
    };
    let mut kinds: Vec<Vec<Finding>> = ends.iter().zip(&last.reachable).map(own).collect();
    let is_newer_rancher_wanted = aim.is_open_ended()
        || aim.rancher_shortfall(&rules) > 0
        || kinds.iter().any(|causes| newer_rancher_could_lift(causes));

    let mut rancher = Vec::new();
    match (refused, &rules.rancher) {
        (Some(target), _) if is_newer_rancher_wanted => {
            rancher = bars(&rules, |out| rules.judge_hop(target, out));
            for ((causes, reachable), &end) in kinds.iter_mut().zip(&last.reachable).zip(ends) {
                let in_the_way = in_the_way(graph, &rules, target, reachable, end);
                if !in_the_way.is_empty() {
                    *causes = in_the_way;
                }
            }
        }
        (None, Some(now)) if aim.is_open_ended() => {
            let newest = [now.minor().next(), now.minor()].into_iter().find_map(|line| rules.passed_over(now, line));
            rancher.extend(
                newest.map(|(release, text)| rules.catalog.note(Rule::ReleaseToAvoid, Some(&release.basis), text)),
            );
        }
        (None, Some(now)) if is_newer_rancher_wanted => rancher.push(no_newer_rancher(graph, &rules, now)),
        _ => {}
    }
    Obstacles { rancher, kinds }
}

/// The objections that the search obeys, as errors.
fn bars(rules: &Rules, judge: impl FnOnce(&mut Objections)) -> Vec<Finding> {
    Objections::barring(rules.catalog, judge).map(|finding| Finding { severity: Severity::Error, ..finding }).collect()
}

fn introduced(opening: &str, findings: Vec<Finding>) -> Vec<Finding> {
    findings.into_iter().map(|finding| Finding { text: format!("{opening} {}", finding.text), ..finding }).collect()
}

fn newer_rancher_could_lift(causes: &[Finding]) -> bool {
    let has = |rule| causes.iter().any(|cause| cause.is(rule));
    (has(Rule::KubernetesRange) || has(Rule::Rke1Overlap)) && !has(Rule::Hold) && !has(Rule::Goal)
}

/// The states in which no migration is under way.
fn settled<'g>(graph: &'g Graph, states: &[StateId]) -> impl Iterator<Item = &'g State> {
    states.iter().map(|&id| graph.state(id)).filter(|state| state.successor.is_none())
}

fn progress(state: &State) -> (bool, &Version) {
    (!state.is_rke1(), &state.version)
}

/// Why a cluster that meets an open-ended goal ends where it does, unless there is nothing newer.
fn limits(graph: &Graph, rules: &Rules, state: &State) -> Vec<Finding> {
    let causes = dead_end(graph, rules, state);
    if causes.iter().any(|cause| cause.is(Rule::PublishedRelease) || cause.is(Rule::CloudCalendar)) {
        return Vec::new();
    }
    causes.into_iter().map(|cause| Finding { severity: Severity::Note, ..cause }).collect()
}

/// Why none of the states that a cluster can get to lets Rancher move to `target`.
fn in_the_way(graph: &mut Graph, rules: &Rules, target: &Version, reachable: &[StateId], end: StateId) -> Vec<Finding> {
    let stop = graph.stop_at(target);
    if reachable.iter().any(|&id| graph.can_ride_to(stop, id)) {
        return Vec::new();
    }
    let refusals = settled(graph, reachable)
        .map(|state| (state, bars(rules, |out| graph.rules(stop).judge_passenger(state, out))));
    let furthest = refusals.max_by_key(|(state, refusals)| (progress(state), Reverse(refusals.len())));
    let Some((state, refusals)) = furthest else { return Vec::new() };
    let even_so = if state.distribution == graph.state(end).distribution { "" } else { ", even after a move to RKE2" };
    let mut causes = introduced(&format!("Rancher cannot go on to {target}{even_so}."), refusals);
    causes.extend(dead_end(graph, rules, state));
    causes
}

/// Why a cluster can neither take the next minor nor leave RKE1.
fn dead_end(graph: &Graph, rules: &Rules, state: &State) -> Vec<Finding> {
    let next = state.minor().next();
    let refusal = |step: Move| {
        let mut causes = bars(rules, |out| rules.judge_move(state, &step, out));
        causes.retain(|cause| !cause.is(Rule::PatchStop));
        // A release outside the range is not listed either, and saying so twice would hide the cause.
        if causes.iter().any(|cause| !cause.is(Rule::ListedRelease)) {
            causes.retain(|cause| !cause.is(Rule::ListedRelease));
        }
        causes
    };
    let is_out = |target: &Version| rules.catalog.release(target).is_none_or(|release| rules.can_obtain(release));
    let upgrades = rules.targets(state, next).filter(is_out).map(|target| refusal(Move::Upgrade(target)));
    let mut causes = upgrades.min_by_key(Vec::len).unwrap_or_else(|| refusal(Move::Upgrade(next.into())));
    // Whatever patch the stop is at, the cluster would have taken it if it could.
    causes
        .iter_mut()
        .filter(|cause| cause.is(Rule::EtcdStop))
        .for_each(|cause| cause.text += " No usable release has that.");
    if let Some(last) = graph.aim.kubernetes.filter(|&last| next > last) {
        causes = vec![Finding::new(Severity::Error, Rule::Goal, format!("The goal names Kubernetes {last}."))];
    }
    let mut causes = introduced(&format!("Kubernetes {next} is out of reach."), causes);
    if state.is_rke1() && rules.provision(state).is_none() {
        let windows = rules.successor_windows(state);
        let attempts = rules.catalog.releases(Distribution::Rke2, state.minor()).iter().rev();
        let attempts = attempts
            .map(|release| refusal(Move::Provision { version: release.version.clone(), windows: windows.clone() }));
        let none =
            || vec![Finding::new(Severity::Error, Rule::Rke1Overlap, format!("There is no RKE2 {}.", state.minor()))];
        let mut refusals = attempts.min_by_key(Vec::len).unwrap_or_else(none);
        refusals.truncate(1);
        causes.extend(introduced("There is no way off RKE1 here.", refusals));
    }
    causes
}

fn no_newer_rancher(graph: &Graph, rules: &Rules, now: &Version) -> Finding {
    let (rule, text) = match graph.aim.rancher.filter(|_| graph.aim.rancher_shortfall(rules) == 0) {
        Some(named) => (Rule::Goal, format!("The goal names Rancher {named}, so Rancher goes no further than {now}.")),
        None => {
            let (date, edition, as_of) = (rules.catalog.date(), rules.edition, rules.as_of);
            let text = format!(
                "As of {as_of}, the catalog of {date} has no confirmed {edition} release for Rancher after {now}."
            );
            (Rule::PublishedRelease, text)
        }
    };
    Finding::new(Severity::Error, rule, text)
}
