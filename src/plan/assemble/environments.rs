//! Has an earlier environment take a change under the same Rancher as a later one does, and not under the next.

use itertools::Itertools;

use crate::estate::Environment;
use crate::plan::search::{Milestone, Path, Paths, StateId};

/// `all` has each start with its environment, and its best path. A path that cannot be brought forward stays.
pub fn bring_forward(paths: &mut Paths, all: &mut [(StateId, Option<Environment>, Path)]) {
    for environment in [Environment::Staging, Environment::Development] {
        for place in all.iter().positions(|it| it.1 == Some(environment)).collect_vec() {
            let (graph, (start, _, own)) = (&*paths.graph, &all[place]);
            let end = graph.state(own.end);
            let is_followed = |(_, other, path): &&(_, _, Path)| {
                *other > Some(environment) && graph.state(path.end).distribution == end.distribution
            };
            let milestone = |stage: usize| {
                let later = all.iter().filter(is_followed);
                let changes =
                    later.map(|(start, _, path)| [*start, path.on_reaching(stage + 1)].map(|it| graph.state(it)));
                let minors =
                    changes.clone().map(|it| it.map(|it| it.serving_minor())).filter(|[start, now]| start < now);
                Milestone {
                    minor: minors.map(|[_, now]| now.min(end.minor())).max(),
                    has_left_rke1: changes.into_iter().any(|[start, now]| start.is_rke1() && !now.is_rke1()),
                }
            };
            let milestones = (0..paths.stops.len()).map(milestone).collect_vec();
            let is_behind = milestones
                .iter()
                .enumerate()
                .any(|(stage, it)| !it.is_reached_by(graph.state(own.on_reaching(stage + 1))));
            if is_behind && let Some(path) = paths.keeping_to(milestones, *start) {
                all[place].2 = path;
            }
        }
    }
}
