//! The lists of the clusters in each wave, and how each of those is reached.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use serde::Serialize;

use super::facts::{FactLookup, is_renamed};
use super::procedure::Value;
use super::variables::{Variables, claim, quote};
use crate::estate::UpgradeWith;
use crate::plan::{Owner, PlannedCluster, Step};
use crate::sorting::SortIterator;
use crate::version::Distribution;

/// A longer list stands once, in a variable.
const MAX_IN_PLACE: usize = 2;

#[derive(Default)]
pub struct Waves {
    /// By a cluster's stem and the assignments that it needs: what the lists call it.
    members: IndexMap<(String, String), String, foldhash::fast::RandomState>,
    names: HashSet<String>,
    /// By their places in `members`.
    owners: HashMap<usize, Owner>,
    /// The place in `members` of a cluster, before and after it is rebuilt or registered again.
    places: HashMap<(String, bool), usize>,
    by_step: HashMap<usize, usize>,
    lists: IndexSet<Vec<usize>, foldhash::fast::RandomState>,
}

/// What a document's setup needs for its waves.
#[derive(Default, Serialize)]
pub struct WaveSetup<'w> {
    /// Each variable, with its lines.
    lists: Vec<(String, Vec<String>)>,
    /// The clusters that need more than their name, each with its assignments.
    pub members: Vec<(&'w str, String)>,
}

fn variable(place: usize) -> String {
    format!("WAVE_{}", place + 1)
}

/// A word that is a variable of the setup stops the cluster's job while that is empty.
fn required(word: String) -> String {
    word.strip_prefix("\"$").map_or(word.clone(), |name| format!("${{{}:?}}", name.trim_end_matches('"')))
}

impl Waves {
    /// Without a `context` or an `id`, the cluster's name stands in for the one, and finds the other.
    pub fn enrol(&mut self, lookup: &mut FactLookup, cluster: &PlannedCluster, step: &Step) {
        let (name, is_renamed) = (cluster.name(), is_renamed(cluster));
        let place = *self.places.entry((name.into(), is_renamed)).or_insert_with(|| {
            let (stem, access) = (lookup.variables.stem(&Owner::Cluster(name.into())).to_owned(), &cluster.spec.access);
            let of_cloud: &[Value] = match cluster.state.distribution {
                _ if cluster.state.method() != UpgradeWith::CloudCli => &[],
                Distribution::Eks => &[Value::CloudName, Value::Region],
                Distribution::Aks => &[Value::CloudName, Value::ResourceGroup],
                _ => &[Value::CloudName, Value::Region, Value::CloudProject],
            };
            let has_own_context = is_renamed || access.context.as_ref().is_some_and(|it| it != name);
            let has_own_id = cluster.state.has_rancher() && (is_renamed || access.id.is_some());
            let own = [has_own_context.then_some(Value::Context), has_own_id.then_some(Value::ClusterId)];
            let own = own.into_iter().flatten().chain(of_cloud.iter().copied());
            let own = own.map(|value| format!("{}={}", value.name(), required(lookup.name(cluster, value))));
            let assignments = (stem != name).then(|| format!("NAME={}", quote(name))).into_iter().chain(own).join(" ");
            let entry = self.members.entry((stem, assignments));
            let place = entry.index();
            entry.or_insert_with_key(|(stem, _)| claim(&mut self.names, stem, '.'));
            place
        });
        self.owners.entry(place).or_insert_with(|| step.operation.owner());
        self.by_step.insert(step.id, place);
    }

    /// The word for the clusters of these steps.
    pub fn list<'s>(&mut self, steps: impl Iterator<Item = &'s Step>) -> String {
        let places = steps.map(|step| self.by_step[&step.id]).collect_vec();
        match places.len() {
            ..=MAX_IN_PLACE => quote(&places.iter().map(|&place| &self.members[place]).join(" ")),
            _ => format!("\"${}\"", variable(self.lists.insert_full(places).0)),
        }
    }

    /// For the waves of `steps`. `words` are those of the document's blocks.
    pub fn setup<'s>(
        &self,
        steps: impl Iterator<Item = &'s Step>,
        words: &BTreeSet<String>,
        variables: &Variables,
    ) -> WaveSetup<'_> {
        const NAMES_IN_A_LINE: usize = 8;
        let line = |places: &[usize]| places.iter().map(|&place| &self.members[place]).join(" ");
        let lists = self.lists.iter().enumerate().map(|(place, list)| (variable(place), list));
        let lists = lists.filter(|(name, _)| words.contains(name));
        let places = steps.filter_map(|step| self.by_step.get(&step.id)).copied().ordered_set();
        // What the operator has filled in for a cluster's own steps counts in its waves too.
        let members = places.into_iter().filter_map(|place| {
            let ((_, own), name) = self.members.get_index(place)?;
            let filled_in =
                [(Value::Context, "context"), (Value::ClusterId, "id")].into_iter().filter_map(|(value, key)| {
                    let variable =
                        variables.declared(&self.owners[&place], key).filter(|_| !own.contains(value.name()))?;
                    Some(format!("{}=${variable}", value.name()))
                });
            Some((&**name, filled_in.chain([own.clone()]).join(" ").trim().to_owned()))
        });
        WaveSetup {
            lists: lists.map(|(name, list)| (name, list.chunks(NAMES_IN_A_LINE).map(line).collect())).collect(),
            members: members.filter(|(_, own)| !own.is_empty()).collect(),
        }
    }
}
