//! Finds the Rancher versions to stop at.
//!
//! Clusters constrain each other only through Rancher. So it is enough to carry, for each kind of cluster, the set of
//! states that it could be in, and to let Rancher move when every kind has one that can ride along.

use std::iter::once;

use foldhash::{HashMap, HashSet};

use super::graph::{Distance, Graph, StateId, StopId};
use crate::rules::Weight;
use crate::version::{Minor, Version};

/// A stop, with the states that each kind of cluster can get to by then.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Link {
    pub stop: StopId,
    pub reachable: Vec<Vec<StateId>>,
}

pub struct Chain {
    /// From the start to where the goal is met, or is nearest.
    pub stops: Vec<StopId>,
    /// Unless the goal was met: as far as Rancher can go, and the release that it cannot go on to.
    pub dead_end: Option<(Link, Option<Version>)>,
}

pub fn find(graph: &mut Graph, kinds: &[StateId]) -> Chain {
    let reachable = kinds.iter().map(|&kind| graph.reach(Graph::START, vec![kind])).collect();
    let mut links = vec![Link { stop: Graph::START, reachable }];
    let mut checked = 0;
    let refused = loop {
        if let Some(end) = (checked..links.len()).find(|&index| meets_goal(graph, &links[index])) {
            return Chain { stops: links[..=end].iter().map(|link| link.stop).collect(), dead_end: None };
        }
        checked = links.len();
        let last = &links[checked - 1];
        let Some(target) = next_target(graph, last.stop) else { break None };
        let patches = candidates(graph, &target);
        let reaches_target = |graph: &Graph, link: &Link| graph.rules(link.stop).rancher.as_ref() == Some(&target);
        let recovers =
            |graph: &Graph, link: &Link| distance(graph, last).outside > 0 && distance(graph, link).outside == 0;
        let onward = climb(graph, last, &patches, &reaches_target, &mut HashSet::default())
            .or_else(|| climb(graph, last, &patches, &meets_goal, &mut HashSet::default()))
            .or_else(|| climb(graph, last, &patches, &recovers, &mut HashSet::default()));
        match onward {
            Some(onward) => links.extend(onward),
            None => break Some(target),
        }
    };
    let nearest = || (0..links.len()).min_by_key(|&index| distance(graph, &links[index]));
    let end = (!graph.aim.is_open_ended()).then(nearest).flatten().unwrap_or(links.len() - 1);
    // Rancher may carry a cluster that is outside the rules only to where it gets back inside.
    let end = if distance(graph, &links[end]).outside > 0 { 0 } else { end };
    Chain {
        stops: links[..=end].iter().map(|link| link.stop).collect(),
        dead_end: links.pop().map(|last| (last, refused)),
    }
}

fn distance(graph: &Graph, link: &Link) -> Distance {
    let nearest =
        link.reachable.iter().filter_map(|states| states.iter().map(|&id| graph.distance(link.stop, id)).min());
    let own = Distance { outside: 0, shortfall: graph.aim.rancher_shortfall(graph.rules(link.stop)) };
    nearest.fold(own, |sum, it| Distance { outside: sum.outside + it.outside, shortfall: sum.shortfall + it.shortfall })
}

fn meets_goal(graph: &Graph, link: &Link) -> bool {
    !graph.aim.is_open_ended() && distance(graph, link) == Distance::default()
}

/// The last release of Rancher's line, or once it is there that of the next line.
fn next_target(graph: &Graph, stop: StopId) -> Option<Version> {
    let (rules, aim) = (graph.rules(stop), graph.aim);
    let now = rules.rancher.as_ref()?;
    let is_allowed = |line: &Minor| aim.named.rancher.as_ref().is_none_or(|named| *line <= named.minor());
    let lines = [now.minor(), now.minor().next()].into_iter().filter(is_allowed);
    // A named release that cannot be had is still approached as nearly as can be.
    let approach = |last: Version| {
        let can_be_had = rules.obtainable_ranchers(last.minor()).any(|release| release.version == last);
        let nearest = rules.sound_ranchers(last.minor()).rfind(|release| !can_be_had && release.version < last);
        nearest.map(|release| release.version.clone()).into_iter().chain([last])
    };
    let ahead: Vec<Version> = lines
        .filter_map(|line| aim.last_of_line(rules, line))
        .flat_map(approach)
        .filter(|target| target > now)
        .collect();
    // A line whose chart refuses the local cluster is left early.
    ahead.iter().find(|target| !rules.chart_refuses_local(target)).or(ahead.last()).cloned()
}

/// `target`, then the earlier patches of its line that could serve as a stop, newest first.
fn candidates(graph: &Graph, target: &Version) -> Vec<Version> {
    let earlier = graph.rules(Graph::START).sound_ranchers(target.minor()).rev().map(|release| &release.version);
    once(target).chain(earlier.filter(|&version| version < target)).cloned().collect()
}

/// Searches depth first through `patches`. Trying the newest first means that no stop of the result can be left out.
fn climb(
    graph: &mut Graph,
    from: &Link,
    patches: &[Version],
    is_end: &impl Fn(&Graph, &Link) -> bool,
    seen: &mut HashSet<Link>,
) -> Option<Vec<Link>> {
    patches.iter().enumerate().find_map(|(index, patch)| {
        let link = hop(graph, from, patch).filter(|link| seen.insert(link.clone()))?;
        let rest =
            if is_end(graph, &link) { Vec::new() } else { climb(graph, &link, &patches[..index], is_end, seen)? };
        Some(once(link).chain(rest).collect())
    })
}

fn hop(graph: &mut Graph, from: &Link, target: &Version) -> Option<Link> {
    if Weight::of(|out| graph.rules(from.stop).judge_hop(target, out)).stops_search() {
        return None;
    }
    let stop = graph.stop_at(target);
    // Kinds that start apart soon have the same states.
    let mut known = HashMap::default();
    let reachable = from.reachable.iter().map(|states| {
        let onward = known.entry(states).or_insert_with(|| {
            let riders = graph.riders(from.stop, stop, states);
            (!riders.is_empty()).then(|| graph.reach(stop, riders))
        });
        onward.clone()
    });
    Some(Link { stop, reachable: reachable.collect::<Option<_>>()? })
}
