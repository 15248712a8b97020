//! Refuses a goal that names what the estate or the catalog lacks, or that everything in the estate is past.

use crate::catalog::{Catalog, SystemRelease};
use crate::estate::{Addon, Cluster, Estate, Goal, Targets};
use crate::io::InputError;
use crate::plan::EstateState;
use crate::rules::ClusterState;
use crate::rules::components::{self, Kind};
use crate::text::suggest;
use crate::version::{Distribution, Minor, Version, WindowsRelease};

/// Where the estate is, if that is past what the goal names of one thing.
type Past = Result<Option<String>, InputError>;

pub fn require_ahead(start: &EstateState, estate: &Estate, goal: &Goal) -> Result<(), InputError> {
    let Goal::Versions(Targets { rancher, kubernetes, windows, harvester, addons, systems }) = goal else {
        return Ok(());
    };
    let named = [
        rancher.as_ref().map(|target| past_rancher(start, target)),
        kubernetes.and_then(|target| past_kubernetes(start, target)),
        windows.as_ref().map(|target| past_windows(start, estate, target)),
        harvester.as_ref().map(|target| past_harvester(estate, target)),
    ];
    let addons = addons.iter().map(|(name, &line)| past_addon(start, estate, name, line));
    let systems = systems.iter().map(|(name, line)| past_system(start.catalog(), estate, name, line));
    let facts: Vec<Option<String>> =
        named.into_iter().flatten().chain(addons).chain(systems).collect::<Result<_, _>>()?;
    match facts.into_iter().collect::<Option<Vec<String>>>().filter(|facts| !facts.is_empty()) {
        Some(facts) => Err(InputError::new(format!("the goal, {goal}, lies behind: {}", facts.join(" and ")))
            .help("name a later version, since going back is a restore from backup and not an upgrade")),
        None => Ok(()),
    }
}

/// An open-ended goal would otherwise leave the cluster on RKE1, and call that a plan.
pub fn require_real_overlaps(catalog: &Catalog, estate: &Estate) -> Result<(), InputError> {
    let (mut real, rke2) = (catalog.minors(Distribution::Rke1), catalog.minors(Distribution::Rke2));
    real.retain(|minor| rke2.contains(minor));
    let leaving = estate.clusters.iter().filter(|cluster| cluster.distribution == Some(Distribution::Rke1));
    let mut chosen = leaving.filter_map(|cluster| cluster.overlap.or(estate.intent.overlap));
    match (chosen.find(|minor| !real.contains(minor)), real.last()) {
        (Some(minor), Some(last)) => {
            Err(InputError::new(format!("{minor} is no overlap, as RKE1 and RKE2 do not both have it"))
                .help(format!("the last is {last}, and `ranchpath matrix overlap-linux` shows them all")))
        }
        _ => Ok(()),
    }
}

fn is_past(now: &Version, target: &Version) -> bool {
    now > target && !target.could_be(now)
}

fn past_rancher(start: &EstateState, target: &Version) -> Past {
    let now = start.ranchers.old.stated_rancher.as_ref().ok_or_else(|| {
        InputError::new(format!("the goal is Rancher {target}, and the estate has no Rancher of a known version"))
            .help("give the version of Rancher that runs now")
    })?;
    Ok(is_past(now, target).then(|| format!("Rancher is at {now}")))
}

fn past_kubernetes(start: &EstateState, target: Minor) -> Option<Past> {
    let states = start.clusters.iter().map(|cluster| &cluster.state);
    let oldest = states.filter(|it| !it.is_harvester()).map(ClusterState::minor).min()?;
    Some(Ok((oldest > target).then(|| format!("the oldest cluster is at {oldest}"))))
}

fn past_windows(start: &EstateState, estate: &Estate, target: &WindowsRelease) -> Past {
    let rules = &start.ranchers.old;
    if rules.catalog.windows_server(target).is_none() {
        return Err(
            InputError::new(format!("the catalog has no Windows {target}")).help("see `ranchpath matrix windows`")
        );
    }
    let releases: Vec<WindowsRelease> = estate.clusters.iter().filter_map(Cluster::all_windows).flatten().collect();
    if releases.is_empty() {
        let error =
            InputError::new(format!("the goal is Windows {target}, and no cluster is known to have Windows nodes"));
        return Err(error.help("give a cluster its `windows`"));
    }
    let are_past = releases.iter().all(|now| now != target && !rules.supersedes(target, now));
    Ok(are_past.then(|| "every Windows node is newer".into()))
}

fn past_harvester(estate: &Estate, target: &Version) -> Past {
    let harvesters = estate.clusters.iter().filter(|cluster| cluster.distribution == Some(Distribution::Harvester));
    let oldest = harvesters.map(|cluster| cluster.version.as_ref()).min().ok_or_else(|| {
        InputError::new(format!("the goal is Harvester {target}, and the estate has no Harvester"))
            .help("add a cluster whose distribution is harvester")
    })?;
    Ok(oldest.filter(|now| is_past(now, target)).map(|now| format!("the oldest Harvester is at {now}")))
}

fn past_addon(start: &EstateState, estate: &Estate, name: &str, target: Minor) -> Past {
    let catalog = start.catalog();
    let (names, lines) = (catalog.addon_and_chart_names(), Vec::from_iter(components::lines(catalog, name)));
    let Some((first, last)) = lines.first().zip(lines.last()).filter(|_| names.contains(&name)) else {
        return Err(InputError::new(format!("the catalog has no add-on `{name}`")).help(suggest(name, &names)));
    };
    if components::named(catalog, name, &target.to_string()).is_none() {
        let [first, last] = [first, last].map(|it| it.version_in(catalog, None));
        let error = InputError::new(format!("the catalog has no {name} {target}"));
        return Err(error.help(format!("name one of its lines, from {first} to {last}")));
    }
    let installed = estate.clusters.iter().filter_map(|cluster| cluster.addons.get(name));
    let version = |addon| if first.kind() == Kind::Addon { Addon::application(addon) } else { addon.version.as_ref() };
    let oldest = installed.map(|addon| version(addon).map(Version::minor)).min().ok_or_else(|| {
        InputError::new(format!("the goal is {name} {target}, and no cluster has {name}"))
            .help("add it to a cluster's `addons`")
    })?;
    Ok(oldest.filter(|&now| now > target).map(|now| format!("the oldest {name} is at {now}")))
}

fn past_system(catalog: &Catalog, estate: &Estate, name: &str, line: &str) -> Past {
    let Some(SystemRelease { system, .. }) = catalog.read_system(name) else {
        let names = Vec::from_iter(catalog.tables.systems.iter().map(|it| &*it.name));
        return Err(InputError::unknown("operating system", name, &names));
    };
    let target = catalog.read_system(&format!("{name} {line}")).and_then(|it| it.line).ok_or_else(|| {
        InputError::new(format!("the catalog has no {} {line}", system.title)).help("see `ranchpath matrix systems`")
    })?;
    let running = estate.clusters.iter().flat_map(|cluster| cluster.systems(catalog));
    let own = running.filter(|it| it.system.name == system.name || it.system.successor.as_ref() == Some(&system.name));
    let oldest = own.filter_map(|it| it.line).min_by_key(|row| row.line.order).ok_or_else(|| {
        InputError::new(format!("the goal is {name} {line}, and no cluster is known to run {}", system.title))
            .help("give a cluster its `node_os`")
    })?;
    Ok((oldest.line.order > target.line.order).then(|| format!("the oldest {} is at {}", system.title, oldest.line)))
}
