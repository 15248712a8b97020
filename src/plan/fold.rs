//! Finds the clusters that go the same way, so that they are scheduled and shown together.

use foldhash::{HashMap, HashSet};

use super::{Plan, Step};
use crate::estate::Cluster;

/// The same steps, for each of some like clusters. They are of one environment, team and `wave`.
#[derive(Debug, Clone)]
pub struct Fold<'p> {
    pub ways: Vec<&'p [Step]>,
}

impl<'p> Fold<'p> {
    /// One step for each cluster, by their indexes in the plan.
    pub fn of(plan: &'p Plan, like: &[usize]) -> Self {
        Self { ways: like.iter().map(|&index| &plan.steps[index..=index]).collect() }
    }

    /// The steps of its first cluster, which stand for the others.
    pub fn first(&self) -> &'p [Step] {
        self.ways[0]
    }

    pub fn steps(&self) -> impl Iterator<Item = &'p Step> {
        self.ways.iter().copied().flatten()
    }

    /// Cuts every way at the same places, which are those between two steps that are not `joined`.
    pub fn split(self, joined: impl Fn(&Step, &Step) -> bool) -> impl Iterator<Item = Self> {
        self.first().chunk_by(move |a, b| joined(a, b)).scan(0, move |start, own| {
            let places = *start..*start + own.len();
            *start = places.end;
            Some(Self { ways: self.ways.iter().map(|way| &way[places.clone()]).collect() })
        })
    }
}

impl Plan {
    pub(crate) fn clusters_by_name(&self) -> HashMap<&str, &Cluster> {
        self.start.clusters.iter().map(|cluster| (&*cluster.name, cluster)).collect()
    }

    /// Every step, in a valid order. A fold ends at the next step of Rancher or of its cluster.
    pub(crate) fn folds(&self) -> Vec<Fold<'_>> {
        let clusters = self.clusters_by_name();
        let (mut folds, mut open, mut seen) = (Vec::<Fold>::new(), HashMap::default(), HashSet::default());
        for way in self.steps.chunk_by(|a, b| a.cluster == b.cluster) {
            let cluster = way[0].cluster.as_deref().map(|name| clusters[name]).filter(|it| !it.local);
            if cluster.is_none_or(|it| !seen.insert(&it.name)) {
                open.clear();
                seen = cluster.map(|it| &it.name).into_iter().collect();
            }
            let changes = way.iter().map(|it| {
                let marks = (it.check, it.is_automated, it.cluster_kind, &it.breaks, it.ends[0].line());
                (it.action, &it.to, &it.rule, &it.addon, &it.node_os, &it.windows, marks)
            });
            // One wave has one block, so its clusters have to agree in all that the commands depend on.
            let shape = cluster.map(|it| {
                let commands = (it.datastore, it.airgap, &it.windows, Vec::from_iter(it.addons.keys()));
                (it.stage(), &it.team, commands, Vec::from_iter(changes))
            });
            let place = shape.map_or(folds.len(), |shape| *open.entry(shape).or_insert(folds.len()));
            folds.resize_with(folds.len().max(place + 1), || Fold { ways: Vec::new() });
            folds[place].ways.push(way);
        }
        folds
    }

    /// The folds, cut into pieces of work: a step, or the charts of a cluster under one Rancher.
    pub(crate) fn work(&self) -> Vec<Fold<'_>> {
        self.folds().into_iter().flat_map(|fold| fold.split(|previous, step| step.goes_with(previous))).collect()
    }

    /// The steps that wait for nothing but the tasks that prepare them, with those tasks.
    pub(crate) fn first_steps(&self) -> Vec<&Step> {
        let mut is_first = vec![false; self.steps.len()];
        for step in &self.steps {
            let goes_on = |earlier: &Step| is_first[earlier.id - 1] && (earlier.prepares() || step.goes_with(earlier));
            is_first[step.id - 1] = !step.is_held && step.after.iter().all(|&id| goes_on(&self.steps[id - 1]));
        }
        self.steps.iter().filter(|step| is_first[step.id - 1]).collect()
    }
}
