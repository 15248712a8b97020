//! Some etcd minors are safe to reach only through a certain patch of the one before.

use super::{Objections, Rules, State, Weight};
use crate::catalog::EtcdStop;
use crate::finding::Rule;
use crate::version::Version;

impl<'a> Rules<'a> {
    /// The stop that the cluster has yet to make.
    pub fn pending_etcd_stop(&self, state: &State) -> Option<&'a EtcdStop> {
        let etcd = self.catalog.etcd(state.distribution, &state.version).filter(|_| state.has_etcd)?;
        self.catalog.tables.etcd_stops.iter().filter(|stop| *etcd < stop.through).min_by_key(|stop| stop.before)
    }
}

pub fn target(rules: &Rules, state: &State, target: &Version, out: &mut Objections) {
    if let Some(stop) = rules.pending_etcd_stop(state)
        && let Some(etcd) = rules.catalog.etcd(state.distribution, target).filter(|etcd| etcd.minor() >= stop.before)
    {
        out.raise(Weight::Broken, Rule::EtcdStop, Some(&stop.basis), || {
            format!("{target} has etcd {etcd}, and the only safe way there is through etcd {}.", stop.through)
        });
    }
}
