//! The soak that is left of the steps that were ticked in the app.

use chrono::{Days, NaiveDate};
use foldhash::HashMap;

use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Cluster, Environment};
use crate::plan::{Endpoint, Owner, Plan, Step, StepKey};

/// Each date is the day on which a soak ends.
#[derive(Default)]
pub struct Ticked<'p> {
    /// By cluster, and under `None` for Rancher and the cluster that it runs on.
    by_cluster: HashMap<Option<&'p str>, NaiveDate>,
    /// By action, add-on, the line that it led to if its key has one, and environment.
    by_change: HashMap<(Action, Option<String>, Option<Endpoint>, Environment), NaiveDate>,
}

impl<'p> Ticked<'p> {
    pub fn of(catalog: &Catalog, plan: &'p Plan, clusters: &HashMap<&'p str, &'p Cluster>, soak: Days) -> Self {
        let mut ticked = Self::default();
        for finished in plan.start.finished.iter().filter(|it| it.on + soak > plan.as_of) {
            let keys =
                finished.keys.iter().filter_map(|key| StepKey::parse(key, catalog, |name| clusters.contains_key(name)));
            for StepKey { owner, name } in keys.filter(|key| key.name.action.is_disruptive()) {
                let cluster = if let Owner::Cluster(name) = &owner { Some(clusters[&**name]) } else { None };
                let (cluster, end) = (cluster.filter(|it| !it.local), finished.on + soak);
                let extend = |day: &mut NaiveDate| *day = end.max(*day);
                extend(ticked.by_cluster.entry(cluster.map(|it| &*it.name)).or_default());
                if let Some(cluster) = cluster {
                    let change =
                        (name.action, name.component, name.target.as_ref().map(Endpoint::line), cluster.stage().0);
                    extend(ticked.by_change.entry(change).or_default());
                }
            }
        }
        ticked
    }

    /// A step waits for its own cluster, for Rancher, and for the same change in an earlier environment.
    pub fn soaked_for(&self, step: &Step, cluster: Option<&Cluster>) -> Option<NaiveDate> {
        let Some(cluster) = cluster.filter(|it| !it.local) else { return self.by_cluster.values().max().copied() };
        let earlier = self.by_change.iter().filter(|((action, addon, line, environment), _)| {
            let is_same =
                (*action, addon) == (step.action, &step.addon) && line.iter().all(|it| *it == step.ends[1].line());
            is_same && *environment < cluster.stage().0
        });
        let own = [None, Some(&*cluster.name)].map(|it| self.by_cluster.get(&it).copied());
        own.into_iter().flatten().chain(earlier.map(|(_, &day)| day)).max()
    }
}
