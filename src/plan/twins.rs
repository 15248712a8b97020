//! Clusters that take the very same steps. For the verdict of a plan that is only compared, one stands for them all.

use foldhash::HashMap;

use super::{EstateState, Step};
use crate::estate::Estate;

/// By a cluster's name: the first cluster that is like it.
#[derive(Default)]
pub struct Twins<'a>(HashMap<&'a str, &'a str>);

impl<'a> Twins<'a> {
    pub fn of(start: &EstateState<'a>) -> Self {
        let mut first = HashMap::default();
        let plain = start.clusters.iter().filter(|it| it.is_bare() && it.spec.node_os.is_empty());
        let pairs = plain.map(|it| (it.name(), *first.entry((&it.state, it.spec.stage())).or_insert(it.name())));
        Self(pairs.filter(|(own, first)| own != first).collect())
    }

    /// The estate without the twins, if it has any.
    pub fn left_out_of(&self, estate: &Estate) -> Option<Estate> {
        let clusters = || estate.clusters.iter().filter(|it| !self.0.contains_key(&*it.name)).cloned().collect();
        let (rancher, new_rancher, intent) =
            (estate.rancher.clone(), estate.new_rancher.clone(), estate.intent.clone());
        (!self.0.is_empty()).then(|| Estate { rancher, new_rancher, intent, clusters: clusters(), ..Estate::default() })
    }

    /// Has `replay` judge each step but those of twins, which waive the same rules as the first of their like.
    pub fn judge(&self, steps: &mut [Step], mut replay: impl FnMut(&Step) -> Vec<String>) {
        let first_like = |step: &Step| self.0.get(step.cluster.as_deref()?).copied();
        let key = |cluster: &str, step: &Step| (cluster.to_owned(), step.action, step.to.clone());
        let mut waived = HashMap::default();
        for step in steps.iter_mut().filter(|step| first_like(step).is_none()) {
            step.breaks = replay(step);
            waived.extend(step.breaks.first().map(|_| (key(step.subject(), step), step.breaks.clone())));
        }
        for step in steps.iter_mut().filter(|_| !waived.is_empty()) {
            if let Some(breaks) = first_like(step).and_then(|first| waived.get(&key(first, step))) {
                step.breaks.clone_from(breaks);
            }
        }
    }
}
