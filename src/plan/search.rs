//! From the estate's clusters to the steps, in one valid order.

use std::collections::HashMap;
use std::rc::Rc;

use super::aim::Aim;
use super::graph::{Graph, StateId, StopId};
use super::narrate::Narrations;
use super::path::{Path, Paths};
use super::step::Step;
use super::{Member, Overlap, chain, hops, obstacles};
use crate::finding::Finding;
use crate::rules::{Move, Role, Rules};
use crate::version::Minor;

#[derive(Default)]
pub struct Found {
    pub steps: Vec<Step>,
    pub overlaps: Vec<Overlap>,
    /// What keeps the plan from going further.
    pub obstacles: Vec<Finding>,
}

/// The way ahead of all the clusters that start in one state.
struct Kind {
    stages: Vec<Vec<Rc<[Step]>>>,
    overlap: Option<Overlap>,
    end: StateId,
}

/// `None` would be a bug: the chain only takes stops that every cluster can get to.
pub fn run(rules: &Rules, aim: Aim, members: &[Member], done: &[String]) -> Option<Found> {
    let mut graph = Graph::new(rules.clone(), aim);
    let mut starts = Vec::new();
    let mut indices = HashMap::new();
    let mut kind_of = |member: &Member| {
        *indices.entry(graph.id(member.state.clone())).or_insert_with_key(|&id| {
            starts.push(id);
            starts.len() - 1
        })
    };
    let members: Vec<(&Member, usize)> = members.iter().map(|member| (member, kind_of(member))).collect();

    let chain = chain::find(&mut graph, &starts);
    let mut paths = Paths::new(&mut graph, &chain.stops);
    let mut narrations = Narrations::default();
    let kinds: Vec<Kind> =
        starts.iter().map(|&start| kind(&mut paths, &mut narrations, start)).collect::<Option<_>>()?;

    let mut found = Found { steps: merge(&graph, &chain.stops, &members, &kinds, done), ..Found::default() };
    for &(member, kind) in &members {
        found
            .overlaps
            .extend(kinds[kind].overlap.clone().map(|overlap| Overlap { cluster: member.name.into(), ..overlap }));
    }
    if let Some((last, refused)) = &chain.dead_end {
        let ends: Vec<StateId> = kinds.iter().map(|kind| kind.end).collect();
        let obstacles = obstacles::find(&mut graph, last, refused.as_ref(), &ends);
        found.obstacles = obstacles.rancher;
        for &(member, kind) in &members {
            found
                .obstacles
                .extend(obstacles.kinds[kind].iter().map(|cause| cause.clone().about(Some(member.name), None)));
        }
    }
    Some(found)
}

fn kind(paths: &mut Paths, narrations: &mut Narrations, start: StateId) -> Option<Kind> {
    let path = paths.from(start)?;
    let overlap = overlap(paths, start, &path);
    Some(Kind { stages: narrations.of(paths.graph, paths.stops, &path), overlap, end: path.end })
}

fn overlap(paths: &mut Paths, start: StateId, path: &Path) -> Option<Overlap> {
    let leg = path.legs.iter().find(|leg| leg.step == Move::Retire)?;
    let state = paths.graph.state(leg.from);
    let (minor, rke1, rke2) = (state.minor(), state.version.clone(), state.successor.as_ref()?.version.clone());
    // A successor that the user built at another minor is at no overlap.
    if rke2.minor() != minor {
        return None;
    }
    let alternatives: Vec<Minor> = paths.overlaps(start).into_iter().filter(|&other| other != minor).collect();
    Some(Overlap { cluster: String::new(), minor, rke1, rke2, alternatives })
}

/// At each stop the local cluster moves first, then the others, each independent of the rest, and then Rancher.
fn merge(graph: &Graph, stops: &[StopId], members: &[(&Member, usize)], kinds: &[Kind], done: &[String]) -> Vec<Step> {
    let is_local = |member: &Member| member.state.role == Role::Local;
    let (local, downstream): (Vec<_>, Vec<_>) = members.iter().partition(|(member, _)| is_local(member));
    let mut steps: Vec<Step> = Vec::new();
    let mut barrier = None;
    for (stage, &stop) in stops.iter().enumerate() {
        let rules = graph.rules(stop);
        let mut push = |step: Step, after: Vec<usize>| {
            steps.push(Step { id: steps.len() + 1, after, on_rancher: rules.stated_rancher.clone(), ..step });
            Some(steps.len())
        };
        let mut tails = Vec::new();
        for &&(member, kind) in local.iter().chain(&downstream) {
            let mut previous = barrier;
            for step in kinds[kind].stages[stage].iter().flat_map(|leg| leg.iter()) {
                let key = format!("{}/{}", member.name, step.key);
                if step.rule.is_none() || !done.contains(&key) {
                    previous =
                        push(Step { key, cluster: Some(member.name.into()), ..step.clone() }, Vec::from_iter(previous));
                }
            }
            if is_local(member) {
                barrier = previous;
            } else if previous != barrier {
                tails.extend(previous);
            }
        }
        if let Some(from) = &rules.stated_rancher
            && let Some(to) = stops.get(stage + 1).and_then(|&next| graph.rules(next).rancher.as_ref())
        {
            let step = hops::step(graph, rules, from, to, !local.is_empty());
            let after = if tails.is_empty() { Vec::from_iter(barrier) } else { tails };
            barrier = push(Step { key: format!("rancher/{}", step.key), ..step }, after);
        }
    }
    steps
}
