//! The routes on which a new Rancher takes over. Each is three searches: the old Rancher readies the RKE1 clusters, the
//! new one takes what it can, and the old one goes on with the rest or is retired.

use foldhash::HashSet;

use super::graph::Graph;
use super::search::{self, Way};
use super::{Aim, Member, Position, Step, addons, narrate};
use crate::action::Action;
use crate::estate::Side;
use crate::finding::{Finding, Rule, Severity};
use crate::goal::Route;
use crate::rules::{Ranchers, Role, Rules, State};
use crate::version::{Distribution, Version};

/// The whole way of an estate, whether or not it takes a new Rancher.
pub fn run(start: &Position, aim: Aim) -> Option<Way> {
    let bounded = |member| Member { state: addons::bounded(&start.ranchers.old, aim, member), ..member.clone() };
    from(start, aim, start.members.iter().map(bounded).collect())
}

fn from<'a>(start: &Position<'a>, aim: Aim, mut members: Vec<Member<'a>>) -> Option<Way> {
    let Ranchers { mut old, mut new } = start.ranchers.clone();
    let is_needed = old.is_first_generation() || members.iter().any(|member| member.state.needs_new_rancher());
    let homes = if is_needed || new.rancher.is_some() { homes(&old, &new, aim) } else { Vec::new() };
    if homes.is_empty() {
        members.iter_mut().for_each(keep_rancher);
        return search::run(&mut old, aim, &mut members);
    }
    let readying = Aim { homes: &homes, ..aim };
    let (mut with_old, mut with_new): (Vec<_>, Vec<_>) =
        members.iter().cloned().partition(|it| it.state.side == Side::Old);
    let mut way = Way { obstacles: Vec::new(), ..search::run(&mut old, readying, &mut with_old)? };

    // A cluster that the new Rancher cannot take over from leaves RKE1 under the old one, if at all.
    let again_without = |stuck: HashSet<&str>| {
        let mut members = members.clone();
        members.iter_mut().filter(|member| stuck.contains(&member.name())).for_each(keep_rancher);
        from(start, aim, members)
    };
    let unready: HashSet<&str> =
        with_old.iter().filter(|it| readying.shortfall(&old, &it.state) > 0).map(Member::name).collect();
    if !unready.is_empty() {
        return again_without(unready);
    }

    let services = old.is_first_generation().then(|| services(&old)).flatten();
    if new.rancher.is_none() {
        let movers = with_old.iter().map(|member| &member.state).filter(|it| it.needs_new_rancher()).chain(&services);
        let versions = movers.filter_map(|state| readying.home(state)?.0.rancher.as_ref());
        let version = versions.min().or(homes[0].rancher.as_ref())?;
        way.steps.push(narrate::rancher::install(aim, &new, version, Some(version) == homes[0].rancher.as_ref()));
        new = new.under(version);
    }
    if let Some(state) = &services {
        way.steps.extend(narrate::rancher::leave_first_generation(&old, new.provision(state, aim.named)));
    }
    let mut graph = Graph::new(new.clone(), aim);
    with_new.extend(with_old.extract_if(.., |member| can_leave(&mut graph, &member.state)));
    way.append(search::run(&mut new, aim, &mut with_new)?);
    let unreached: HashSet<&str> = with_new.iter().filter(|it| it.state.side == Side::Old).map(Member::name).collect();
    if !unreached.is_empty() {
        return again_without(unreached);
    }

    let is_old_needed =
        start.left_out.iter().any(|it| it.rancher == Side::Old && !it.local) || !with_old.iter().all(Member::is_local);
    if is_old_needed && old.is_first_generation() {
        let stayers =
            with_old.iter().filter(|member| !member.is_local()).map(|member| (member.cluster, member.state.hold));
        let unknown = start.left_out.iter().map(|&cluster| (cluster, None));
        way.obstacles.extend(stayers.chain(unknown).map(|(cluster, hold)| {
            let (rule, held) = hold
                .map_or((Rule::NewRancher, String::new()), |hold| (Rule::Hold, format!(", which is held at {hold}")));
            let text = format!("The old Rancher cannot be retired: the new one cannot take this cluster{held}.");
            Finding::new(Severity::Error, rule, text).about(Some(&cluster.name), None)
        }));
    } else if is_old_needed {
        way.append(search::run(&mut old, aim, &mut with_old)?);
    } else {
        way.steps.insert(after_departures(&way.steps), narrate::rancher::retire(&old));
    }
    Some(way)
}

fn keep_rancher(member: &mut Member) {
    member.state.route = member.state.route.with_new_rancher(false);
}

/// The releases that the new Rancher could be at, newest first. It is of no earlier line than the old one.
fn homes<'a>(old: &Rules, new: &Rules<'a>, aim: Aim) -> Vec<Rules<'a>> {
    let Some(first_line) = old.rancher.as_ref().map(Version::minor) else { return Vec::new() };
    let named = aim.named.rancher.as_ref().map(|named| named.minor().max(first_line));
    let last = named.map(|line| aim.last_of_line(new, line).unwrap_or(line.into()));
    let mut lines: Vec<_> = new.catalog.tables.rancher_releases.iter().rev().map(|it| it.version.minor()).collect();
    lines.dedup();
    let releases = lines.into_iter().filter(|&line| line >= first_line).flat_map(|line| {
        let named = new.obtainable_ranchers(line).filter(|it| Some(&it.version) == last.as_ref());
        named.chain(new.sound_ranchers(line).rev().filter(|it| last.as_ref().is_none_or(|last| it.version < *last)))
    });
    let ahead = releases.map(|release| &release.version).filter(|&version| Some(version) > new.rancher.as_ref());
    ahead.map(|version| new.under(version)).chain(new.rancher.is_some().then(|| new.clone())).collect()
}

/// To the rules, the services of Rancher 1.6 are the oldest RKE1 cluster that there could be.
fn services(rules: &Rules) -> Option<State> {
    let oldest = *rules.catalog.minors(Distribution::Rke1).first()?;
    Some(State { route: Route::NewRancherNewer, ..State::plain(Distribution::Rke1, oldest.into(), Role::Provisioned) })
}

fn can_leave(graph: &mut Graph, state: &State) -> bool {
    let mut can_join = || {
        let start = graph.id(state.clone());
        graph.reach(Graph::START, vec![start]).into_iter().any(|id| graph.state(id).side == Side::New)
    };
    state.needs_new_rancher() || state.follows_rancher() && can_join()
}

/// The place before the new Rancher's first upgrade after everything has left the old one.
fn after_departures(steps: &[Step]) -> usize {
    let concerns_old = |step: &Step| {
        step.side() == Side::Old
            || matches!(step.action, Action::Validate | Action::RetireCluster | Action::DetachCluster)
    };
    let free = steps.iter().rposition(concerns_old).map_or(0, |last| last + 1);
    steps[free..].iter().position(|step| step.action == Action::UpgradeRancher).map_or(steps.len(), |hop| free + hop)
}
