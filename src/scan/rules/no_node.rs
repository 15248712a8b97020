//! A pod that had a node, and will have none.

use super::{Issue, Trip};
use crate::finding::{Rule, Severity};

pub fn judge<'t>(trip: &Trip<'t>) -> Option<Issue<'t>> {
    let had_node = trip.before.as_ref().is_some_and(|before| !before.is_nowhere());
    let help = "Give the new cluster such nodes, or change what the pod asks for.";
    (had_node && trip.after.is_nowhere()).then(|| {
        Issue::new(
            Rule::NoNode,
            Severity::Error,
            trip.pod.key,
            format!("The pod will have no node. {}", trip.in_words()),
            help,
        )
    })
}
