//! Finds the sightings that are of one cluster.

use std::collections::HashMap;

use super::sighting::{Sighting, Source};
use crate::estate::Key;
use crate::text::list;
use crate::version::Version;

/// Adds a sighting. Outputs that say nothing of their cluster are of the one before them, unless they contradict it.
pub fn to_the_last(sightings: &mut Vec<Sighting>, next: Sighting) {
    let is_loose = |it: &Sighting| !it.sources.is_empty() && it.given_name().is_none() && it.context().is_none();
    let last = sightings.iter_mut().rev().find(|it| !it.is_of_rancher() && it.id().is_none());
    match last.filter(|last| is_loose(last) && is_loose(&next) && could_be_one(last, &next)) {
        Some(last) => {
            last.is_joined_by_order = true;
            last.absorb(next);
        }
        None => sightings.push(next),
    }
}

fn could_be_one(one: &Sighting, other: &Sighting) -> bool {
    let minors = |it: &Sighting| it.servers.iter().chain(&it.wanted).map(Version::minor).collect::<Vec<_>>();
    let (own, others) = (minors(one), minors(other));
    let repeats = |source: &Source| *source != Source::Nodes || fingerprint(one) != fingerprint(other);
    !one.sources.intersection(&other.sources).any(repeats)
        && one.could_run(other.distribution())
        && (own.is_empty() || others.is_empty() || own.iter().any(|minor| others.contains(minor)))
}

/// What it says of a cluster that was put together from loose outputs.
pub fn doubt(sighting: &mut Sighting) {
    if sighting.is_joined_by_order && sighting.given_name().is_none() {
        sighting.origins.dedup();
        let text = format!(
            "The outputs in {} are taken to be of one cluster, since they do not contradict each other. To say which \
             cluster each is from, write NAME=FILE.",
            list(&sighting.origins, "and")
        );
        sighting.claims.warn(Key::Name, text);
    }
}

/// What two sightings can have in common, the most telling first.
#[derive(PartialEq, Eq, Hash)]
enum Mark {
    Id(String),
    Context(String),
    Local,
    Nodes(Vec<(String, Option<Version>)>),
    Name(String),
}

/// Many clusters have a `node-1`, so it takes all the nodes and their versions.
fn fingerprint(sighting: &Sighting) -> Option<Mark> {
    let mut nodes: Vec<_> = sighting.nodes.iter().map(|node| (node.name.clone(), node.version.clone())).collect();
    nodes.sort();
    (!nodes.is_empty()).then_some(Mark::Nodes(nodes))
}

fn marks(sighting: &Sighting) -> Vec<Mark> {
    let name = |name: &str| Mark::Name(name.to_lowercase());
    let marks = [
        sighting.id().map(|id| Mark::Id(id.into())),
        sighting.context().map(|context| Mark::Context(context.into())),
        sighting.given_name().map(name),
        sighting.is_local().then_some(Mark::Local),
        fingerprint(sighting),
        sighting.name().map(name),
    ];
    marks.into_iter().flatten().collect()
}

fn are_apart(one: &Sighting, other: &Sighting) -> bool {
    let differ =
        |of: fn(&Sighting) -> Option<&str>| of(one).zip(of(other)).is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b));
    let is_row = |it: &Sighting| it.sources.is_empty() && it.id().is_none();
    (is_row(one) && is_row(other) && differ(Sighting::name))
        || differ(Sighting::id)
        || differ(Sighting::context)
        || differ(Sighting::given_name)
}

/// One sighting for each cluster.
pub fn all(mut sightings: Vec<Sighting>) -> Vec<Sighting> {
    sightings.retain(|it| !it.is_of_rancher());
    sightings.sort_by_key(|it| it.id().is_none());
    // The first round gathers what is of one context or name, which may then prove to be one of Rancher's clusters.
    by_marks(by_marks(sightings))
}

fn by_marks(sightings: Vec<Sighting>) -> Vec<Sighting> {
    let (mut joined, mut places) = (Vec::<Sighting>::new(), HashMap::new());
    for sighting in sightings {
        let marks = marks(&sighting);
        let mut candidates = marks.iter().filter_map(|mark| places.get(mark).copied());
        let place = candidates.find(|&place: &usize| !are_apart(&joined[place], &sighting)).unwrap_or(joined.len());
        match joined.get_mut(place) {
            Some(same) => same.absorb(sighting),
            None => joined.push(sighting),
        }
        marks.into_iter().for_each(|mark| _ = places.entry(mark).or_insert(place));
    }
    joined
}
