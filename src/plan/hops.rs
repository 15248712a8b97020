//! Turns Rancher's moves into steps, each with its reasons.

use super::graph::Graph;
use super::narrate::reason;
use super::step::{Action, Effect, Step};
use crate::catalog::RangeRole;
use crate::estate::Install;
use crate::finding::{Reason, Rule};
use crate::rules::Rules;
use crate::text::{join, list};
use crate::version::{Distribution, Version};

/// The step from the Rancher of `rules` to `to`.
pub fn step(graph: &Graph, rules: &Rules, from: &Version, to: &Version, has_local: bool) -> Step {
    let mut reasons = vec![order(graph, rules, from, to)];
    if let Some(newest) = rules.newer_with_prime(to).filter(|_| is_newest(rules, to)) {
        let text = format!("The later patches of {}, up to {}, are for Prime only.", to.minor(), newest.version);
        reasons.push(reason(rules.catalog, Rule::PrimeOnly, Some(&newest.basis), text));
    }
    if let Some((release, text)) = rules.passed_over(to, to.minor()).filter(|(release, _)| !release.unconfirmed) {
        reasons.push(reason(rules.catalog, Rule::ReleaseToAvoid, Some(&release.basis), text));
    }
    if !has_local && rules.install == Install::Helm {
        reasons.extend(local_window(rules, from, to));
    }
    let step = Step::new(Action::UpgradeRancher, from, to, format!("Upgrade Rancher from {from} to {to}"), reasons);
    Step {
        skip_if_there: from.patch().is_none() && from.could_be(to),
        effect: Effect::Rancher(to.clone()),
        ..step.keyed_by(to)
    }
}

fn is_newest(rules: &Rules, version: &Version) -> bool {
    rules.sound_ranchers(version.minor()).next_back().is_none_or(|newest| newest.version <= *version)
}

fn order(graph: &Graph, rules: &Rules, from: &Version, to: &Version) -> Reason {
    let (line, edition) = (to.minor(), rules.edition);
    let which = if is_newest(rules, to) {
        let save = rules.passed_over(to, line).map_or("", |_| ", of those that are confirmed and not to be avoided");
        format!("{to} is the newest {edition} release of {line}{save}.")
    } else if graph.aim.rancher == Some(to) {
        format!("The goal names {to}.")
    } else if graph.aim.rancher.is_some_and(|named| named.minor() == line && named.patch().is_some()) {
        format!("{to} is on the way to the release that the goal names.")
    } else {
        format!("The newest patch of {line} does not take every cluster as it is, and {to} is the newest that does.")
    };
    let rule = if from.minor() == line {
        "Rancher takes the newest patch of a line before it goes on."
    } else {
        "Rancher moves one line at a time."
    };
    reason(rules.catalog, Rule::RancherOrder, None, format!("{rule} {which}"))
}

/// The minors that suit both Ranchers, for an estate that does not say what Rancher runs on.
fn local_window(rules: &Rules, from: &Version, to: &Version) -> Option<Reason> {
    let range = |rancher, distribution| rules.catalog.range(rancher, RangeRole::Local, distribution);
    let mut windows: Vec<(String, Vec<Distribution>)> = Vec::new();
    let mut weakest = None;
    for distribution in Distribution::SELF_HOSTED.into_iter().chain(Distribution::HOSTED) {
        let Some(next) = range(to, distribution) else { continue };
        let now = range(from, distribution).filter(|_| from.patch().is_some());
        let both = match (now.map(|now| now.kubernetes.as_ref()), &next.kubernetes) {
            (Some(now), Some(next)) => now.and_then(|now| now.intersection(next)),
            (_, next) => next.clone(),
        };
        let Some(both) = both.map(|both| both.in_words()) else { continue };
        weakest = weakest.into_iter().chain([&next.basis]).min_by_key(|basis| basis.confidence);
        match windows.iter_mut().find(|(window, _)| *window == both) {
            Some((_, distributions)) => distributions.push(distribution),
            None => windows.push((both, vec![distribution])),
        }
    }
    let windows = windows.iter().map(|(window, distributions)| format!("{window} on {}", list(distributions, "or")));
    let text = format!("The cluster that Rancher runs on has to be at {}.", join(windows, "; or "));
    Some(reason(rules.catalog, Rule::KubernetesRange, Some(weakest?), text))
}
