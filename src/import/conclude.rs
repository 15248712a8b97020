//! Turns the observation of a cluster into its estate entry, with warnings for what is uncertain.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::claims::{Claims, Trust, Warnings};
use super::observation::{Observation, Source, fill_from};
use crate::catalog::Catalog;
use crate::estate::{
    Addon, Cluster, Datastore, FieldError, Key, Node, NodeRole, Profile, RawFields, RawValue, Table, UNKNOWN,
};
use crate::io::InputError;
use crate::sorting::{SortIterator, SortSlice};
use crate::text::{join, some_of};
use crate::version::{Distribution, Version};

/// Applies the claims to `old` and reads the result. An invalid claim becomes an error, and the rest are kept.
pub fn read_valid<T>(
    claims: &mut Claims,
    old: &RawFields,
    errors: &mut Vec<InputError>,
    read: impl Fn(&RawFields) -> Result<T, FieldError>,
) -> Option<(T, Warnings)> {
    loop {
        let (raw, warnings) = claims.apply_to(old.clone());
        match read(&raw) {
            Ok(value) => return Some((value, warnings)),
            Err(FieldError { key, error }) if claims.withdraw(key, error.sentence()) => errors.push(error),
            Err(FieldError { error, .. }) => {
                let cause = format!("it is left as it was, since {}", error.cause);
                errors.push(InputError { cause, ..error });
                return None;
            }
        }
    }
}

/// `raw` holds the fields of the estate's entry `old`, or only a name for a new cluster.
pub fn cluster(
    mut seen: Observation,
    old: Option<&Cluster>,
    mut raw: RawFields,
    catalog: &Catalog,
    errors: &mut Vec<InputError>,
) -> Option<(Cluster, Warnings)> {
    let nodes = nodes(&seen, old.map_or(&[], |old| &old.nodes));
    distribution(&mut seen, old);
    let distribution = seen.distribution().or(old.and_then(|old| old.distribution));
    match distribution {
        Some(Distribution::Harvester) => harvester_version(&mut seen),
        _ => version(&mut seen, distribution, old),
    }
    windows(&mut seen, distribution, &nodes, old);
    datastore(&mut seen);
    flags(&mut seen, distribution);
    let addons = addons(&mut seen, old);

    raw.set(Key::ADDONS, "");
    if old.is_some_and(|old| old.windows == Some(Vec::new())) {
        raw.set(Key::WINDOWS, "none");
    }
    let (mut cluster, mut warnings) = read_valid(&mut seen.claims, &raw, errors, |raw| raw.cluster(catalog))?;
    let listed = std::mem::replace(&mut cluster.addons, addons);
    listed.into_iter().for_each(|(name, addon)| cluster.addons.entry(name).or_default().version = addon.version);
    cluster.successor = old.and_then(|old| old.successor.clone());
    cluster.nodes = nodes.iter().filter_map(|node| without_invalid_fields(node, &cluster, errors)).collect();
    if seen.sources.contains(&Source::Releases) {
        warnings.entry(Key::ADDONS).or_default();
    }
    let could_be_harvester =
        cluster.distribution == Some(Distribution::Rke2) && cluster.nodes.iter().all(|it| it.os_image.is_none());
    if could_be_harvester
        && !seen.claims.is_stated(Key::DISTRIBUTION)
        && old.is_some_and(|old| old.distribution == cluster.distribution)
    {
        warnings.retain(|&key, texts| key != Key::DISTRIBUTION || !texts.is_empty());
    }
    let has_new_minor = old.is_some_and(|old| old.minor() != cluster.minor() && old.nodes == cluster.nodes);
    if has_new_minor && seen.nodes.is_empty() && cluster.nodes.iter().any(|node| node.version.is_some()) {
        let text = "Its nodes were not read again, so their versions may be stale. Add `kubectl get nodes -o wide`.";
        warnings.entry(Key::VERSION).or_default().push(text.into());
    }
    if let Some(text) = old.and_then(|old| unlikely_change(old, &cluster)) {
        warnings.entry(Key::VERSION).or_default().push(text);
    }
    Some((cluster, warnings))
}

/// No upgrade lowers the minor version, and only a migration changes the distribution.
fn unlikely_change(old: &Cluster, new: &Cluster) -> Option<String> {
    let ((was, then), (is, now)) = (old.distribution.zip(old.minor())?, new.distribution.zip(new.minor())?);
    let is_likely = match (was, is) {
        (Distribution::Rke1, Distribution::Rke2) | (Distribution::Rke2, Distribution::Harvester) => true,
        _ => was == is && then <= now,
    };
    (!is_likely).then(|| {
        format!("It was {was} {then}, and now reads as {is} {now}. Check that the input is its own, and recent.")
    })
}

fn distribution(seen: &mut Observation, old: Option<&Cluster>) {
    if let Some(version) = claimed_version(seen) {
        seen.read_suffix(Trust::Recorded, &version);
    }
    let could_be_harvester = seen.distribution() == Some(Distribution::Rke2);
    if could_be_harvester && old.is_some_and(|old| old.distribution == Some(Distribution::Harvester)) {
        seen.claims.make(Trust::Recorded, Key::DISTRIBUTION, Distribution::Harvester.key());
    }
    let lacks_os_images = !seen.nodes.is_empty() && seen.nodes.iter().all(|node| node.os_image.is_none());
    if could_be_harvester && lacks_os_images && old.is_none() && !seen.claims.is_stated(Key::DISTRIBUTION) {
        let text =
            "Without -o wide, Harvester looks like this too. If that is what it is, give --distribution harvester.";
        seen.claims.warn(Key::DISTRIBUTION, text);
    }
    let doubt = "Its distribution is unknown, and a version without a suffix names none. Add \
                 `kubectl get nodes -o wide`, or give --distribution.";
    seen.claims.unknown(Key::DISTRIBUTION, doubt);
}

fn claimed_version(seen: &Observation) -> Option<Version> {
    seen.claims.get(Key::VERSION)?.parse().ok()
}

fn harvester_version(seen: &mut Observation) {
    // A spreadsheet may give the version of the embedded RKE2 instead.
    if claimed_version(seen).is_some_and(|it| it.distribution().is_some()) {
        seen.claims.forget(Key::VERSION);
    }
    if let Some(oldest) = seen.harvester.iter().min() {
        seen.claims.make(Trust::Seen, Key::VERSION, oldest);
    }
    let inside = seen.servers.iter().min().map(|it| format!(": {it} is the RKE2 inside it")).unwrap_or_default();
    let doubt =
        format!("Harvester's own version is unknown{inside}. Add `kubectl get nodes -o wide`, or give --version.");
    seen.claims.unknown(Key::VERSION, doubt);
}

fn version(seen: &mut Observation, distribution: Option<Distribution>, old: Option<&Cluster>) {
    let is_hosted = distribution.is_some_and(Distribution::is_hosted);
    // In a half-upgraded cluster, `kubectl version` may have reached the newer server.
    let is_server = |node: &&Node| node.roles.contains(&NodeRole::ControlPlane);
    let stored_servers: Vec<&Version> =
        old.iter().flat_map(|it| &it.nodes).filter(is_server).filter_map(|it| it.version.as_ref()).collect();
    if seen.nodes.is_empty() && seen.servers.iter().any(|it| stored_servers.contains(&it)) {
        seen.servers.extend(stored_servers.into_iter().cloned());
    }
    let running = seen.servers.iter().min_by_key(|it| (it.bare(), it.distribution().is_none(), *it)).cloned();
    if let Some((running, desired)) = running.as_ref().zip(seen.desired.as_ref())
        && (running.minor() != desired.minor()
            || !is_hosted && !running.could_be(desired) && !desired.could_be(running))
    {
        let risk = match desired.bare() < running.bare() {
            true => "A stale record like this has downgraded newly joined nodes: correct it first.",
            false => "An upgrade is under way, or has failed: finish it first.",
        };
        seen.claims.warn(Key::VERSION, format!("It runs {running}, and its record asks for {desired}. {risk}"));
    }
    let (listed, stored) = (claimed_version(seen), old.and_then(|old| old.version.clone()));
    let Some(found) = running.as_ref().or(listed.as_ref()).or(seen.desired.as_ref()) else {
        let floor = seen.nodes.iter().filter_map(|node| node.version.as_ref()).map(Version::minor).max();
        let floor = floor.map(|it| format!(", though at least {it} if no node is ahead of it")).unwrap_or_default();
        let doubt =
            format!("The version of its control plane is unknown{floor}. Add `kubectl version`, or give --version.");
        return seen.claims.unknown(Key::VERSION, doubt);
    };
    let is_same_kind = old.is_some_and(|old| old.distribution == distribution);
    let is_newer = |stored: &&Version| found.bare() < stored.bare() && !found.could_be(stored);
    if let Some(stored) = stored.as_ref().filter(is_newer).filter(|_| running.is_none() && is_same_kind) {
        let text =
            format!("An input gives the older version {found}, so {stored} is kept. Check with `kubectl version`.");
        seen.claims.warn(Key::VERSION, text);
        return seen.claims.make(Trust::Seen, Key::VERSION, stored);
    }
    let spellings = [&seen.desired, &listed, &stored].into_iter().flatten();
    let fits = |it: &&Version| found.could_be(it) && it.distribution().is_none_or(|own| Some(own) == distribution);
    let exact = spellings.filter(fits).max().unwrap_or(found);
    if running.is_none() && listed.is_none() {
        let doubt = "This is the configured version. `kubectl version` shows the running version.";
        seen.claims.make_with_doubt(Trust::Seen, Key::VERSION, exact, doubt);
    } else if distribution == Some(Distribution::Rke1) && running.is_some() && exact.distribution().is_none() {
        let doubt = "Its packaging revision, such as -rancher1-1, is unknown. Its cluster.yml or Rancher's record of \
                     it has that.";
        seen.claims.make_with_doubt(Trust::Seen, Key::VERSION, exact, doubt);
    } else {
        seen.claims.make(Trust::Seen, Key::VERSION, exact);
    }
}

fn windows(seen: &mut Observation, distribution: Option<Distribution>, nodes: &[Node], old: Option<&Cluster>) {
    const HELP: &str = "Add `kubectl get nodes -o wide`, or give --windows.";
    let claims = &mut seen.claims;
    let had_windows = old.and_then(Cluster::all_windows).is_some_and(|it| !it.is_empty());
    let is_named = had_windows || claims.get(Key::WINDOWS).is_some_and(|it| it != "none");
    if !seen.nodes.is_empty() && !seen.lacks_nodes && nodes.iter().all(|node| node.os.is_some()) {
        let releases = join(nodes.iter().filter_map(Node::windows).ordered_set(), ", ");
        if releases.is_empty() && had_windows {
            let text = "Its Windows nodes are gone. If the list of nodes was filtered, import the whole one.";
            claims.warn(Key::NAME, text);
        }
        claims.make(Trust::Seen, Key::WINDOWS, if releases.is_empty() { "none" } else { &releases });
    } else if seen.has_windows && !is_named {
        let doubt = format!("It has Windows nodes, of releases that are not all known. {HELP}");
        claims.make_with_doubt(Trust::Seen, Key::WINDOWS, UNKNOWN, doubt);
    } else if matches!(distribution, Some(Distribution::K3s | Distribution::Harvester)) {
        claims.make(Trust::Offered, Key::WINDOWS, "none");
    }
    let is_bare =
        |node: &&Node| node.os.is_none() && node.version.as_ref().is_some_and(|it| it.distribution().is_none());
    let bare: Vec<String> = nodes.iter().filter(is_bare).map(|node| node.name.clone()).collect();
    if distribution == Some(Distribution::Rke2) && !bare.is_empty() {
        let doubt = format!("A node without +rke2 in its version is probably Windows: {}. {HELP}", some_of(&bare, 5));
        claims.unknown(Key::WINDOWS, doubt);
    }
    let doubt = format!("Its nodes' operating systems are unknown, so it may have Windows nodes. {HELP}");
    claims.unknown(Key::WINDOWS, doubt);
}

/// A list of flags rules risks out, so it is claimed only if it covers the servers and every node that was listed.
fn flags(seen: &mut Observation, distribution: Option<Distribution>) {
    let has_server = seen.nodes.iter().any(|node| node.roles.contains(&NodeRole::ControlPlane));
    let is_whole = has_server && !seen.lacks_nodes && !seen.lacks_node_flags;
    let trust = if is_whole && seen.node_flags.is_some() { Trust::Seen } else { Trust::Recorded };
    let Some(mut all) = seen.configured_flags.take().or_else(|| seen.node_flags.take_if(|_| is_whole)) else { return };
    all.merge(seen.node_flags.take().unwrap_or_default());
    seen.claims.make(trust, Key::FLAGS, RawValue::list_or_none(&all.names).text);
    if distribution == Some(Distribution::Rke2) {
        seen.claims.make(trust, Key::PROFILE, all.profile.unwrap_or(Profile::None));
    }
}

fn datastore(seen: &mut Observation) {
    let with = |role| seen.nodes.iter().filter(|node| node.roles.contains(&role)).count();
    if seen.distribution() != Some(Distribution::K3s) || seen.lacks_nodes {
        return;
    }
    match (with(NodeRole::Etcd), with(NodeRole::ControlPlane)) {
        (_, 0) => {}
        (0, 1) => {
            let doubt = "Its one server has no etcd, so it probably uses SQLite. If it has a datastore-endpoint, write external.";
            seen.claims.probable(Key::DATASTORE, Datastore::Sqlite, doubt);
        }
        (0, _) => seen.claims.make(Trust::Offered, Key::DATASTORE, Datastore::External),
        _ => seen.claims.make(Trust::Seen, Key::DATASTORE, Datastore::Etcd),
    }
}

/// Never drops an add-on, because it may have been installed without Helm.
fn addons(seen: &mut Observation, old: Option<&Cluster>) -> BTreeMap<String, Addon> {
    let mut addons = old.map(|old| old.addons.clone()).unwrap_or_default();
    for (name, addon) in addons.iter().filter(|_| seen.sources.contains(&Source::Releases)) {
        if addon.release.is_some() && !seen.addons.contains_key(name) {
            seen.claims.warn(Key::ADDONS, format!("Helm no longer lists {name}. Remove it here if it is gone."));
        }
    }
    for (name, new) in std::mem::take(&mut seen.addons) {
        let own = addons.entry(name).or_default();
        let new = Addon::read(&(&new).into()).unwrap_or(Addon { version: new.version, ..Addon::default() });
        if new.version.is_some() {
            let kept = own.kubernetes.take().filter(|_| own.version == new.version);
            (own.version, own.upstream, own.kubernetes) = (new.version, new.upstream, new.kubernetes.or(kept));
        }
        own.release = new.release.or(own.release.take());
        own.namespace = new.namespace.or(own.namespace.take());
    }
    addons
}

/// The current nodes. Nodes already in the estate keep their order, and any fields that the input lacks.
fn nodes(seen: &Observation, old: &[Node]) -> Vec<Node> {
    let indices: HashMap<&str, usize> = old.iter().map(|node| &*node.name).zip(0..).collect();
    let is_planned =
        |node: &Node| node.os.is_none() && (node.version.is_none() || node.pool.as_ref() == Some(&node.name));
    let has_same = seen.planned_nodes.iter().any(|node| indices.contains_key(&*node.name));
    let uses_planned = old.is_empty() || has_same && old.iter().all(is_planned);
    let new = if seen.nodes.is_empty() && uses_planned { &seen.planned_nodes } else { &seen.nodes };
    let mut nodes = fill_from(new.clone(), old);
    for node in &mut nodes {
        let before = indices.get(&*node.name).map(|&index| &old[index]);
        // Ready and uncordoned are the norm, so they are written only if the estate already has them.
        node.ready = node.ready.filter(|&ready| !ready || before.is_some_and(|it| it.ready == Some(true)));
        node.cordoned =
            node.cordoned.filter(|&cordoned| cordoned || before.is_some_and(|it| it.cordoned == Some(false)));
    }
    if new.is_empty() || seen.lacks_nodes {
        nodes.extend_from_slice(old);
    }
    let mut names = HashSet::new();
    nodes.retain(|node| names.insert(node.name.to_lowercase()));
    nodes.order_by_key(|node| indices.get(&*node.name).copied().unwrap_or(usize::MAX));
    nodes
}

/// Each field that the estate file would refuse becomes an error. A node with an invalid name is dropped.
fn without_invalid_fields(node: &Node, cluster: &Cluster, errors: &mut Vec<InputError>) -> Option<Node> {
    let mut raw = RawFields::from(node);
    loop {
        let FieldError { key, error } = match raw.node(cluster.distribution) {
            Ok(node) => return Some(node),
            Err(error) => error,
        };
        errors.push(error);
        raw.set(Some(key).filter(|&key| key != Key::NAME)?, "");
    }
}
