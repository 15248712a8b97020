//! Predicts which nodes Harvester's controller will promote to management nodes.

use std::collections::HashSet;

use crate::catalog::Catalog;
use crate::estate::{Cluster, Node, NodeRole, Promotion};
use crate::finding::{Finding, Remedy, RemedyKind, Rule, Severity};
use crate::sorting::SortSlice;
use crate::text::{count, join, list};
use crate::version::Distribution;

const MANAGEMENT_NODES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Zone<'n> {
    Named(&'n str),
    /// A new zone that only the node at this index has.
    Unique(usize),
}

/// Candidates in order of priority. The controller considers only the first pool that is not empty.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pool {
    Preferred,
    Witness,
    Rest,
}

#[derive(Clone, Copy)]
struct Candidate<'n> {
    index: usize,
    name: &'n str,
    zone: Option<Zone<'n>>,
    pool: Pool,
}

/// Why promotion stops before there are three management nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StopReason {
    FewCandidates,
    FewZones(usize),
    PoolOutOfZones,
}

#[derive(Clone)]
struct Controller<'n> {
    managers: Vec<Candidate<'n>>,
    /// Oldest first.
    candidates: Vec<Candidate<'n>>,
    uses_zones: bool,
}

impl<'n> Controller<'n> {
    fn of(catalog: &Catalog, cluster: &'n Cluster) -> Self {
        let has_rule = |id| {
            let mut rules = catalog.tables.promotion_rules.iter().filter(|rule| rule.id == id);
            rules.any(|rule| cluster.version.as_ref().is_none_or(|it| it.release() >= rule.at || it.could_be(&rule.at)))
        };
        let (skips_cordoned, uses_zones) = (has_rule("skips-cordoned"), has_rule("zones"));
        let is_witness = |node: &Node| node.roles.contains(&NodeRole::Witness);
        let is_manager =
            |node: &Node| node.roles.iter().any(|role| matches!(role, NodeRole::ControlPlane | NodeRole::Etcd));
        let mut has_witness = cluster.nodes.iter().any(|node| is_witness(node) && is_manager(node));
        let (mut managers, mut candidates) = (Vec::new(), Vec::new());
        for (index, node) in cluster.nodes.iter().enumerate() {
            let pool = match node.promotion {
                Some(Promotion::Preferred) => Pool::Preferred,
                _ if is_witness(node) => Pool::Witness,
                _ => Pool::Rest,
            };
            let candidate = Candidate { index, name: &node.name, zone: node.zone.as_deref().map(Zone::Named), pool };
            let is_fit = node.ready != Some(false) && !(skips_cordoned && node.cordoned == Some(true));
            if is_manager(node) || node.promotion == Some(Promotion::Running) {
                managers.push(candidate);
            } else if is_fit
                && node.promotion != Some(Promotion::Never)
                && !(is_witness(node) && std::mem::replace(&mut has_witness, true))
            {
                candidates.push(candidate);
            }
        }
        Self { managers, candidates, uses_zones }
    }

    /// Promotes one node at a time, until there are three or no candidate qualifies.
    fn run(&mut self) -> Result<(), StopReason> {
        while self.managers.len() < MANAGEMENT_NODES {
            let next = self.choose()?;
            self.managers.push(self.candidates.remove(next));
        }
        Ok(())
    }

    fn choose(&self) -> Result<usize, StopReason> {
        if self.managers.len() + self.candidates.len() < MANAGEMENT_NODES {
            return Err(StopReason::FewCandidates);
        }
        let taken: HashSet<Zone> = self.managers.iter().filter_map(|it| it.zone).filter(|_| self.uses_zones).collect();
        let zones: HashSet<Zone> = self.managers.iter().chain(&self.candidates).filter_map(|it| it.zone).collect();
        if !taken.is_empty() && zones.len() < MANAGEMENT_NODES {
            return Err(StopReason::FewZones(zones.len()));
        }
        let pool = self.candidates.iter().map(|it| it.pool).min();
        let fits = |it: &Candidate| taken.is_empty() || it.zone.is_some_and(|zone| !taken.contains(&zone));
        self.candidates.iter().position(|it| Some(it.pool) == pool && fits(it)).ok_or(StopReason::PoolOutOfZones)
    }

    /// The smallest set of nodes that need new zones. Only the oldest nodes of each pool can matter.
    fn fewest_to_relabel(&self) -> Option<Vec<Candidate<'n>>> {
        let oldest = |pool| self.candidates.iter().filter(move |it| it.pool == pool).take(MANAGEMENT_NODES);
        let candidates = [Pool::Preferred, Pool::Witness, Pool::Rest].into_iter().flat_map(oldest);
        let choices: Vec<Candidate> = candidates.chain(&self.managers).copied().collect();
        let mut subsets: Vec<u32> =
            (1..1_u32 << choices.len()).filter(|it| it.count_ones() as usize <= MANAGEMENT_NODES).collect();
        subsets.order_by_key(|it| it.count_ones());
        let nodes_in =
            |subset: u32| (0..).zip(&choices).filter(|(bit, _)| subset >> bit & 1 == 1).map(|(_, &it)| it).collect();
        subsets.into_iter().map(nodes_in).find(|chosen: &Vec<Candidate>| {
            let mut trial = self.clone();
            let all = trial.managers.iter_mut().chain(&mut trial.candidates);
            all.filter(|it| chosen.iter().any(|own| own.index == it.index))
                .for_each(|it| it.zone = Some(Zone::Unique(it.index)));
            trial.run().is_ok()
        })
    }
}

/// The outcome for a Harvester cluster that lists its nodes, and a warning if its management nodes share a zone.
pub fn findings(catalog: &Catalog, cluster: &Cluster) -> Vec<Finding> {
    if cluster.distribution != Some(Distribution::Harvester) || cluster.nodes.is_empty() {
        return Vec::new();
    }
    let finding =
        |severity, rule, text| Finding { severity, ..catalog.note(rule, None, text) }.about(Some(&cluster.name), None);
    let severity = catalog.severity(Rule::HarvesterPromotion);
    let stuck = |text| finding(severity, Rule::HarvesterPromotion, text);
    let note = |text| finding(Severity::Note, Rule::HarvesterPromotion, text);
    let before = Controller::of(catalog, cluster);
    let mut after = before.clone();
    let failed = cluster.nodes.iter().find(|node| node.promotion == Some(Promotion::Failed));
    let mut outcome = match failed {
        _ if before.managers.len() >= MANAGEMENT_NODES => {
            note("No node will be promoted, since there are three management nodes.".into())
        }
        _ if before.managers.is_empty() => stuck(
            "No node has the role control-plane, so promotion cannot be foreseen. Give each node its `roles`.".into(),
        ),
        _ if cluster.nodes.len() < MANAGEMENT_NODES => {
            stuck("No node will be promoted, since there are fewer than three nodes.".into())
        }
        Some(node) => {
            stuck(format!("No node will be promoted until the failed promotion of {} is cleared.", node.name))
        }
        None => {
            let stop = after.run().err();
            let nodes: Vec<String> = after.managers[before.managers.len()..].iter().map(|it| it.name.into()).collect();
            let text = in_words(&nodes, stop);
            let relabelled =
                stop.filter(|&it| it != StopReason::FewCandidates).and_then(|_| before.fewest_to_relabel());
            let remedies = relabelled.into_iter().flatten().map(|it| own_zone(cluster, it.name)).collect();
            Finding { remedies, nodes, ..if stop.is_some() { stuck(text) } else { note(text) } }
        }
    };
    if let Some(Node { name, .. }) = cluster.nodes.iter().find(|node| node.promotion == Some(Promotion::Running)) {
        let lead = format!("{name} is being promoted now, and counts as a management node in what follows. ");
        outcome.text.insert_str(0, &lead);
        outcome.nodes.insert(0, name.clone());
    }
    let shared = shared_zone(&after.managers).map(|(zone, nodes)| {
        let names = list(&nodes, "and");
        let text = format!("The management nodes {names} share the zone {zone}, so losing it loses etcd's quorum.");
        Finding { nodes, ..finding(catalog.severity(Rule::HarvesterZones), Rule::HarvesterZones, text) }
    });
    [outcome].into_iter().chain(shared).collect()
}

fn in_words(promoted: &[String], stop: Option<StopReason>) -> String {
    let cause = stop.map(|stop| match stop {
        StopReason::FewCandidates => "too few are eligible: one that is not ready, is cordoned, has the worker role or is a second witness is not".into(),
        StopReason::FewZones(zones) => format!("a management node has a zone, and the nodes span {} of the three that it then takes", count(zones, "zone")),
        StopReason::PoolOutOfZones => "none of the nodes whose role puts them first is in a zone without a management node".to_owned(),
    });
    match (promoted, cause) {
        ([], Some(cause)) => format!("No node will be promoted, since {cause}."),
        (_, Some(cause)) => format!("Only {} will be promoted, since after that {cause}.", list(promoted, "and")),
        ([only], None) => format!("{only} will be promoted."),
        (_, None) => format!("{} will be promoted, one at a time.", join(promoted, " and then ")),
    }
}

fn own_zone(cluster: &Cluster, node: &str) -> Remedy {
    let text = format!("Label {node} with a topology.kubernetes.io/zone that no other node has.");
    Remedy { kind: RemedyKind::OwnZone, cluster: Some(cluster.name.clone()), value: Some(node.into()), text }
}

fn shared_zone<'n>(managers: &[Candidate<'n>]) -> Option<(&'n str, Vec<String>)> {
    managers.iter().take(MANAGEMENT_NODES).find_map(|manager| {
        let Some(Zone::Named(zone)) = manager.zone else { return None };
        let nodes: Vec<String> =
            managers.iter().filter(|it| it.zone == manager.zone).map(|it| it.name.into()).collect();
        (nodes.len() > 1).then_some((zone, nodes))
    })
}
