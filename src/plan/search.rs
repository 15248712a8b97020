//! The way of one Rancher and its clusters to an aim, as steps in one valid order.

use std::rc::Rc;

use foldhash::HashMap;

use super::graph::{Graph, StateId, StopId};
use super::narrate::{self, Narrations};
use super::path::{Path, Paths};
use super::{Aim, Member, Overlap, Step, chain, obstacles};
use crate::finding::Finding;
use crate::rules::{Move, Rules};
use crate::version::Minor;

/// Steps that have yet to be given their gates and their places.
#[derive(Default)]
pub struct Way {
    pub steps: Vec<Step>,
    pub overlaps: Vec<Overlap>,
    /// What keeps it from going further.
    pub obstacles: Vec<Finding>,
}

impl Way {
    pub fn append(&mut self, rest: Self) {
        self.steps.extend(rest.steps);
        self.overlaps.extend(rest.overlaps);
        self.obstacles.extend(rest.obstacles);
    }
}

/// The way ahead of all the clusters that start in one state.
struct Kind {
    stages: Vec<Stage>,
    overlap: Option<Overlap>,
    end: StateId,
}

/// What a kind does at one stop.
#[derive(Clone, Default)]
struct Stage {
    legs: Vec<Rc<Step>>,
    arrives_outside: bool,
    leaves_outside: bool,
}

/// Takes `rules` and `members` to where the way ends. `None` would be a bug: the chain only takes stops that every
/// cluster can get to.
pub fn run<'a>(rules: &mut Rules<'a>, aim: Aim, members: &mut [Member<'a>]) -> Option<Way> {
    let mut graph = Graph::new(rules.clone(), aim);
    let (mut starts, mut indices) = (Vec::new(), HashMap::default());
    let kind_of = |member: &Member| {
        *indices.entry(graph.id(member.state.clone())).or_insert_with_key(|&id| {
            starts.push(id);
            starts.len() - 1
        })
    };
    let places: Vec<usize> = members.iter().map(kind_of).collect();

    let chain = chain::find(&mut graph, &starts);
    let mut paths = Paths::new(&mut graph, &chain.stops);
    let mut narrations = Narrations::default();
    let kinds: Vec<Kind> =
        starts.iter().map(|&start| kind(&mut paths, &mut narrations, start)).collect::<Option<_>>()?;

    let travellers: Vec<(&Member, &Kind)> = members.iter().zip(places.iter().map(|&place| &kinds[place])).collect();
    let overlap =
        |&(member, kind): &(&Member, &Kind)| Some(Overlap { cluster: member.name().into(), ..kind.overlap.clone()? });
    let overlaps = travellers.iter().filter_map(overlap).collect();
    let mut way = Way { steps: merge(&graph, &chain.stops, travellers), overlaps, obstacles: Vec::new() };
    if let Some((last, refused)) = &chain.dead_end {
        let ends: Vec<StateId> = kinds.iter().map(|kind| kind.end).collect();
        let obstacles = obstacles::find(&mut graph, last, refused.as_ref(), &ends);
        way.obstacles = obstacles.rancher;
        for (member, &place) in members.iter().zip(&places) {
            way.obstacles
                .extend(obstacles.kinds[place].iter().map(|cause| cause.clone().about(Some(member.name()), None)));
        }
    }
    for (member, &place) in members.iter_mut().zip(&places) {
        member.state = graph.state(kinds[place].end).clone();
    }
    if let [_, .., last] = chain.stops[..] {
        *rules = rules.under(graph.rules(last).rancher.as_ref()?);
    }
    Some(way)
}

fn kind(paths: &mut Paths, narrations: &mut Narrations, start: StateId) -> Option<Kind> {
    let path = paths.from(start)?;
    let mut stages = vec![Stage::default(); paths.stops.len()];
    for leg in &path.legs {
        stages[leg.stage].legs.push(narrations.of(paths.graph, paths.stops, &path, leg));
    }
    // The state in which the cluster comes to a stop is the one that its next leg starts from.
    let on_reaching = |stage| path.legs.iter().find(|leg| leg.stage >= stage).map_or(path.end, |leg| leg.from);
    for (index, (stage, &stop)) in stages.iter_mut().zip(paths.stops).enumerate() {
        stage.arrives_outside = paths.graph.is_outside(stop, on_reaching(index));
        stage.leaves_outside = paths.graph.is_outside(stop, on_reaching(index + 1));
    }
    Some(Kind { stages, overlap: overlap(paths, start, &path), end: path.end })
}

fn overlap(paths: &mut Paths, start: StateId, path: &Path) -> Option<Overlap> {
    let leg = path.legs.iter().find(|leg| leg.step == Move::Retire)?;
    let state = paths.graph.state(leg.from);
    let (minor, rke1, rke2) = (state.minor(), state.version.clone(), state.successor.as_ref()?.version.clone());
    if rke2.minor() != minor || state.route.is_newer() || paths.graph.is_outside(paths.stops[leg.stage], leg.from) {
        return None;
    }
    let alternatives: Vec<Minor> = paths.overlaps(start).into_iter().filter(|&other| other != minor).collect();
    Some(Overlap { cluster: String::new(), minor, rke1, rke2, alternatives })
}

/// At each stop the local cluster moves first, then each environment with those outside the rules ahead, and then Rancher.
fn merge(graph: &Graph, stops: &[StopId], travellers: Vec<(&Member, &Kind)>) -> Vec<Step> {
    let has_local = travellers.iter().any(|(member, _)| member.is_local());
    let legs = travellers.iter().flat_map(|(_, kind)| &kind.stages).map(|stage| stage.legs.len());
    let mut steps = Vec::with_capacity(legs.sum::<usize>() + stops.len());
    for (index, &stop) in stops.iter().enumerate() {
        let rules = graph.rules(stop);
        let mut stages: Vec<(&Member, &Stage)> =
            travellers.iter().map(|&(it, kind)| (it, &kind.stages[index])).collect();
        stages.sort_by_key(|(member, stage)| {
            (!member.is_local(), member.cluster.environment.unwrap_or_default(), !stage.arrives_outside)
        });
        for (member, stage) in &stages {
            steps.extend(stage.legs.iter().map(|step| narrate::for_member(step, member, rules.side)));
        }
        if let Some(to) = stops.get(index + 1).and_then(|&next| graph.rules(next).rancher.as_ref()) {
            let is_recovery = stages.iter().any(|(_, stage)| stage.leaves_outside);
            steps.push(narrate::rancher::upgrade(graph.aim, rules, to, has_local, is_recovery));
        }
    }
    steps
}
