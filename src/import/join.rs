//! Combines the observations that describe the same cluster.

use std::collections::HashMap;

use super::observation::{Observation, Source};
use crate::estate::Key;
use crate::sorting::SortSlice;
use crate::text::list;
use crate::version::Version;

/// An output that names no cluster joins the unnamed output before it, unless the two contradict each other.
pub fn push_or_join(observations: &mut Vec<Observation>, next: Observation) {
    let is_unnamed = |it: &Observation| !it.sources.is_empty() && it.given_name().is_none() && it.context().is_none();
    let last = observations.iter_mut().rev().find(|it| !it.is_rancher_only() && it.id().is_none());
    match last.filter(|last| is_unnamed(last) && is_unnamed(&next) && could_be_one(last, &next)) {
        Some(last) => {
            last.is_joined_by_order = true;
            last.merge(next);
        }
        None => observations.push(next),
    }
}

fn could_be_one(one: &Observation, other: &Observation) -> bool {
    let minors = |it: &Observation| it.servers.iter().chain(&it.desired).map(Version::minor).collect::<Vec<_>>();
    let (own, others) = (minors(one), minors(other));
    let repeats = |source: &Source| *source != Source::Nodes || fingerprint(one) != fingerprint(other);
    !one.sources.intersection(&other.sources).any(repeats)
        && one.could_run(other.distribution())
        && (own.is_empty() || others.is_empty() || own.iter().any(|minor| others.contains(minor)))
}

/// Only the order of the outputs suggests that they describe one cluster, so the user is told.
pub fn warn_if_joined_by_order(observation: &mut Observation) {
    if observation.is_joined_by_order && observation.given_name().is_none() {
        observation.origins.dedup();
        let text = format!(
            "The outputs in {} are taken to be of one cluster, since they do not contradict each other. To say which \
             cluster each is from, write NAME=FILE.",
            list(&observation.origins, "and")
        );
        observation.claims.warn(Key::NAME, text);
    }
}

/// What can show that two observations describe one cluster, strongest first.
#[derive(PartialEq, Eq, Hash)]
enum Identifier {
    Id(String),
    Context(String),
    Local,
    Nodes(Vec<(String, Option<Version>)>),
    Name(String),
}

/// Many clusters have a `node-1`, so all node names and versions must match.
fn fingerprint(observation: &Observation) -> Option<Identifier> {
    let mut nodes: Vec<_> = observation.nodes.iter().map(|node| (node.name.clone(), node.version.clone())).collect();
    nodes.order();
    (!nodes.is_empty()).then_some(Identifier::Nodes(nodes))
}

fn identifiers(observation: &Observation) -> Vec<Identifier> {
    let name = |name: &str| Identifier::Name(name.to_lowercase());
    let identifiers = [
        observation.id().map(|id| Identifier::Id(id.into())),
        observation.context().map(|context| Identifier::Context(context.into())),
        observation.given_name().map(name),
        observation.is_local().then_some(Identifier::Local),
        fingerprint(observation),
        observation.name().map(name),
    ];
    identifiers.into_iter().flatten().collect()
}

fn conflict(one: &Observation, other: &Observation) -> bool {
    let differ =
        |of: fn(&Observation) -> Option<&str>| of(one).zip(of(other)).is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b));
    let is_row = |it: &Observation| it.sources.is_empty() && it.id().is_none();
    (is_row(one) && is_row(other) && differ(Observation::name))
        || differ(Observation::id)
        || differ(Observation::context)
        || differ(Observation::given_name)
}

/// Returns one observation for each cluster.
pub fn all(mut observations: Vec<Observation>) -> Vec<Observation> {
    observations.retain(|it| !it.is_rancher_only());
    observations.order_by_key(|it| it.id().is_none());
    // The first pass joins by context or name. The second can then match the result with one of Rancher's clusters.
    by_identifiers(by_identifiers(observations))
}

fn by_identifiers(observations: Vec<Observation>) -> Vec<Observation> {
    let (mut joined, mut indices) = (Vec::<Observation>::new(), HashMap::new());
    for observation in observations {
        let identifiers = identifiers(&observation);
        let mut candidates = identifiers.iter().filter_map(|key| indices.get(key).copied());
        let index = candidates.find(|&index: &usize| !conflict(&joined[index], &observation)).unwrap_or(joined.len());
        match joined.get_mut(index) {
            Some(same) => same.merge(observation),
            None => joined.push(observation),
        }
        identifiers.into_iter().for_each(|key| _ = indices.entry(key).or_insert(index));
    }
    joined
}
