//! Chooses the lines that a component takes, and when: as few, as low and as late as keeps it in range.

use crate::plan::ResolvedGoal;
use crate::rules::components::{self, Host, Kind};
use crate::rules::{ClusterState, Component, RancherRules, Upgrade};
use crate::version::{Minor, Span, Version};

/// A part of a cluster's path over which a component's host stays the same.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    pub host: Host,
    /// Whether the component is installed anew on a successor, at any line.
    pub is_fresh: bool,
    pub exit: Exit,
}

/// What ends a slot.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Exit {
    /// The component comes to this host.
    To(Host),
    /// Rancher is upgraded, and then works with these lines only.
    Rancher(Span),
    Open,
}

/// The fields are the preferences, the strongest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    stuck: u32,
    shortfall: usize,
    /// The slots that a chart spends out of range.
    stays_out_of_range: u32,
    exits_out_of_range: u32,
    landings_out_of_range: u32,
    /// The serious faults of lines that the steps meet, or may meet.
    faults: usize,
    last_line: usize,
    /// These two count only within the present slot.
    upgrades_now: u32,
    line_at_exit: usize,
}

/// The component's own line and those that it could go on to. It does not pass one that the goal names, unless it is a
/// system, whose limits leave no choice.
fn ahead<'a>(rules: &RancherRules<'a>, goal: ResolvedGoal, first: &'a dyn Component) -> Vec<&'a dyn Component> {
    let last = goal.line_of(rules.catalog, first).filter(|_| first.kind() != Kind::System);
    let wanted =
        components::later(rules.catalog, first).into_iter().filter(|it| last.is_none_or(|last| it.line() <= last));
    [first].into_iter().chain(wanted.filter(|it| it.is_released(rules.catalog, rules.as_of))).collect()
}

/// `from` is `None` on a new cluster.
fn can_step(
    rules: &RancherRules,
    goal: ResolvedGoal,
    from: Option<&dyn Component>,
    to: &dyn Component,
    host: &Host,
) -> bool {
    let is_named = || goal.line_of(rules.catalog, to) == Some(to.line());
    Some(to.line()) > from.map(Component::line)
        && to.is_offered_on(rules.catalog, host)
        && rules.allows_if_named(is_named(), |out| to.judge_step(rules, from, out))
}

/// The line that the goal asks for, if the cluster ends on `host`. The goal `latest` moves only add-ons of its own accord.
pub fn target(rules: &RancherRules, goal: ResolvedGoal, first: &dyn Component, host: &Host) -> Option<Minor> {
    if !goal.is_open_ended() || first.kind() != Kind::Addon {
        return goal.line_of(rules.catalog, first);
    }
    let (lines, minor) = (ahead(rules, goal, first), host.minor);
    let is_offered = |line: &dyn Component| line.is_offered_on(rules.catalog, host);
    let known_to_fit =
        lines.iter().rfind(|it| it.range().is_some() && it.suits(rules.catalog, host) && is_offered(**it));
    // Where every line is too old for the cluster, the newest is nearest.
    let is_too_old = |it: &&&dyn Component| lines.iter().all(|it| it.floor() <= Some(minor)) && is_offered(**it);
    known_to_fit.or(lines.last().filter(is_too_old)).map(|it| it.line())
}

/// The line at which a component gets stuck as its cluster rises from `minor`, if its charts' limits allow no further upgrade.
pub fn last_within_reach<'a>(
    rules: &RancherRules<'a>,
    goal: ResolvedGoal,
    first: &'a dyn Component,
    mut minor: Minor,
) -> Option<&'a dyn Component> {
    first.ceiling()?;
    let (lines, mut reached) = (ahead(rules, goal, first), vec![first]);
    loop {
        for &line in &lines {
            if reached.iter().any(|&from| can_step(rules, goal, Some(from), line, &minor.into())) {
                reached.push(line);
            }
        }
        let furthest = *reached.iter().max_by_key(|it| (it.ceiling().is_none(), it.ceiling(), it.line()))?;
        if furthest.ceiling()? <= minor {
            return Some(furthest);
        }
        minor = minor.next();
        reached.retain(|it| it.installs_on(minor));
    }
}

/// The lines to take in each slot.
pub fn find<'a>(
    rules: &RancherRules<'a>,
    goal: ResolvedGoal,
    state: &ClusterState,
    first: &'a dyn Component,
    target: Option<Minor>,
    slots: &[Slot],
) -> Vec<Vec<&'a dyn Component>> {
    let lines = ahead(rules, goal, first);
    let short_of_target = |index: usize| lines[index + 1..].iter().filter(|it| Some(it.line()) <= target).count();
    let mut costs: Vec<Cost> = (0..lines.len())
        .map(|index| Cost { shortfall: short_of_target(index), last_line: index, ..Cost::default() })
        .collect();
    let mut choices: Vec<_> =
        slots.iter().rev().map(|slot| choose(rules, goal, state, &lines, slot, &mut costs)).collect();
    choices.reverse();

    let mut at = 0;
    let mut follow =
        |next: &[Option<usize>]| std::iter::from_fn(|| next[at].inspect(|&to| at = to)).map(|to| lines[to]).collect();
    choices.iter().map(|next| follow(next)).collect()
}

/// The best line to go to from each line within a slot, if any is better than staying. It takes `costs` from the
/// slot's end to its start.
fn choose(
    rules: &RancherRules,
    goal: ResolvedGoal,
    state: &ClusterState,
    lines: &[&dyn Component],
    slot: &Slot,
    costs: &mut [Cost],
) -> Vec<Option<usize>> {
    let misses = |line: &dyn Component, host| u32::from(!line.suits(rules.catalog, host));
    let is_stuck = |line: &dyn Component, host| u32::from(!line.works_on(rules.catalog, host));
    let mut next = vec![None; lines.len()];
    for (index, &line) in lines.iter().enumerate().rev() {
        let mut best = Cost { upgrades_now: 0, line_at_exit: index, ..costs[index] };
        best.stuck += is_stuck(line, &slot.host);
        best.stays_out_of_range += if line.kind() == Kind::Chart { misses(line, &slot.host) } else { 0 };
        match &slot.exit {
            // No line of a chart suits both this Rancher and the next, and the cluster itself stays as it is.
            Exit::To(host) if host.rancher != slot.host.rancher && host.minor == slot.host.minor => {}
            Exit::To(host) => {
                best.stuck += is_stuck(line, host);
                best.exits_out_of_range += misses(line, host);
            }
            Exit::Rancher(lines) => best.exits_out_of_range += u32::from(!lines.has_minor(line.line())),
            Exit::Open => {}
        }
        for (later, &to) in lines.iter().enumerate().skip(index + 1) {
            if can_step(rules, goal, (!slot.is_fresh).then_some(line), to, &slot.host) {
                let [from, target] = [line, to].map(|it| Version::from(it.line()));
                let step = Upgrade {
                    action: to.action(),
                    addon: Some(to.name()),
                    from: Some(&from),
                    ..Upgrade::of_cluster(state, &target)
                };
                let faults =
                    costs[later].faults + if to.kind() == Kind::Addon { rules.faults(step).count() } else { 0 };
                let landings_out_of_range =
                    costs[later].landings_out_of_range + u32::from(!to.is_good_target(rules, &slot.host));
                let cost =
                    Cost { landings_out_of_range, faults, upgrades_now: costs[later].upgrades_now + 1, ..costs[later] };
                if cost < best {
                    (best, next[index]) = (cost, Some(later));
                }
            }
        }
        costs[index] = best;
    }
    next
}
