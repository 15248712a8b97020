//! Writes into an estate that steps of its plan are done, so that planning again gives the rest.

use chrono::NaiveDate;

use super::gates::follow_ups;
use super::{EstateState, Owner, Plan, Start, Step, StepKey};
use crate::catalog::Catalog;
use crate::estate::{Cluster, ClusterAccess, Estate, Managed, Rancher, RancherAccess, Side, UpgradeWith};
use crate::rules::components::Kind;
use crate::rules::{ClusterState, Component, Role};
use crate::version::Version;

pub fn after<'p>(catalog: &Catalog, plan: &'p Plan, steps: impl IntoIterator<Item = &'p Step>) -> Estate {
    let (mut estate, start) = (plan.start.clone(), plan.initial_state(catalog));
    let mut end = start.clone();
    for step in steps {
        let has_followers = plan.steps.get(step.id).is_some_and(|next| next.follows);
        if step.cause().is_some() || has_followers {
            estate.intent.done.push(step.key.clone());
        }
        end.replay(&step.operation, |_| {});
    }
    for side in [Side::Old, Side::New] {
        let [before, after] = [&start, &end].map(|it| it.ranchers.of(side).stated_rancher.as_ref());
        after.filter(|_| after != before).into_iter().for_each(|version| write_rancher(&mut estate, side, version));
    }
    for cluster in &mut estate.clusters {
        let Some((before, after)) = start.cluster(&cluster.name).zip(end.cluster(&cluster.name)) else { continue };
        // Rancher's context was that of the cluster which is gone.
        if let Some(rancher) =
            estate.rancher.as_mut().filter(|_| cluster.local && before.state.distribution != after.state.distribution)
        {
            rancher.access.context = None;
        }
        write_state(cluster, &before.state, &after.state);
        let is_rebuilt = before.state.distribution != after.state.distribution;
        let is_new = |it: &&&dyn Component| {
            before.component(it.name()).map(Component::line) != Some(it.line())
                || is_rebuilt && it.kind() == Kind::System
        };
        after.components.iter().filter(is_new).for_each(|component| component.record(catalog, cluster));
    }
    if end.is_old_retired {
        retire_rancher(&mut estate, &start);
    }
    estate
}

/// Records in `done` each upgrade from `before` to `estate` that tasks follow, so that those tasks stay open.
pub fn note_upgrades(catalog: &Catalog, before: &Estate, estate: &mut Estate) {
    let start = |estate| Start::of(catalog, estate, NaiveDate::MAX).estate;
    let keys = follow_ups::keys_between(&start(before), &start(estate));
    let new: Vec<String> =
        keys.iter().map(StepKey::to_string).filter(|key| !estate.intent.done.contains(key)).collect();
    estate.intent.done.extend(new);
}

fn write_rancher(estate: &mut Estate, side: Side, version: &Version) {
    let version = Some(version.clone());
    match (side, &mut estate.rancher, &mut estate.new_rancher) {
        (Side::Old, Some(rancher), _) | (Side::New, _, Some(rancher)) => rancher.version = version,
        (Side::New, Some(old), new) => {
            let access = RancherAccess { registry: old.access.registry.clone(), ..RancherAccess::default() };
            let (install, sign_in, risks) = Default::default();
            *new = Some(Rancher { version, install, access, sign_in, risks, ..old.clone() });
        }
        _ => {}
    }
}

/// The new Rancher becomes the only one.
fn retire_rancher(estate: &mut Estate, start: &EstateState) {
    estate.rancher = estate.new_rancher.take();
    estate.clusters.retain(|cluster| cluster.rancher != Side::Old);
    estate.clusters.iter_mut().for_each(|cluster| cluster.rancher = Side::Old);
    estate.intent.route = estate.intent.route.with_new_rancher(false);
    estate.intent.done.retain_mut(|text| match start.read_key(text) {
        Some(StepKey { owner: Owner::NewRancher, name }) => {
            *text = StepKey { owner: Owner::Rancher, name }.to_string();
            true
        }
        key => key.is_none_or(|key| key.owner != Owner::Rancher),
    });
}

/// Writes what differs between two states of a cluster.
fn write_state(cluster: &mut Cluster, before: &ClusterState, after: &ClusterState) {
    // A later Rancher could have provisioned it, so the estate has to say that none did.
    if before.role == Role::Imported && !before.is_harvester() {
        cluster.managed = Some(Managed::Imported);
    }
    if before.distribution != after.distribution {
        // The successor takes the cluster's place, without what was true of the old cluster alone.
        let (context, id) = (cluster.access.new_context.take(), cluster.access.new_id.take());
        cluster.access = ClusterAccess { context, id, ..Default::default() };
        (cluster.distribution, cluster.windows) = (Some(after.distribution), Some(after.windows.clone()));
        (cluster.cni, cluster.datastore, cluster.overlap, cluster.nodes) = Default::default();
        (cluster.profile, cluster.flags, cluster.volumes, cluster.node_os) = Default::default();
        cluster.upgrade_with.take_if(|method| *method == UpgradeWith::Rke);
    } else if before.side != after.side {
        cluster.access.id = cluster.access.new_id.take_if(|_| after.side == Side::New);
    }
    if before.version != after.version {
        cluster.version = Some(after.version.clone());
    }
    for node in cluster.nodes.iter_mut().filter(|node| node.version.is_some()) {
        let has_caught_up = before.lag != after.lag && node.version.as_ref().map(Version::minor) < Some(after.minor());
        if before.version != after.version || has_caught_up {
            // Harvester's nodes report the RKE2 inside it.
            node.version = cluster.version.clone().filter(|_| !after.is_harvester());
        }
    }
    if before.windows != after.windows {
        cluster.windows = Some(after.windows.clone());
        cluster.nodes.retain(|node| node.windows().is_none_or(|release| after.windows.contains(release)));
    }
    if before.successor != after.successor {
        cluster.successor.clone_from(&after.successor);
    }
    cluster.rancher = after.side;
}
