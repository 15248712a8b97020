//! Says why a component is upgraded now, or why it cannot go on.

use super::choose::{Exit, Slot};
use crate::catalog::Catalog;
use crate::estate::Cluster;
use crate::finding::{Finding, Reason, Rule, Severity};
use crate::plan::ResolvedGoal;
use crate::plan::explain::stuck::introduced;
use crate::rules::components::{self, Host, Kind};
use crate::rules::{Component, RancherRules};
use crate::version::Minor;

pub fn text(catalog: &Catalog, cluster: &Cluster, slot: &Slot, from: &dyn Component, to: &dyn Component) -> String {
    let (title, before, line) =
        (from.title(catalog), from.version_in(catalog, Some(cluster)), to.version_in(catalog, None));
    let new = to.in_words(catalog);
    match to.kind() {
        _ if slot.is_fresh => format!("Install {new} on RKE2, in place of {before}"),
        Kind::System => format!("Take the nodes from {title} {before} to {new}"),
        _ if from.name() != to.name() => format!("Replace {title} {before} with {new}"),
        Kind::Chart if from.version_in(catalog, None) == line => {
            format!("Upgrade {title} from {before} to the newest {line}.x")
        }
        _ => format!("Upgrade {title} from {before} to {line}"),
    }
}

/// `old` is the line with which the component came into the slot.
pub fn purpose(catalog: &Catalog, goal: ResolvedGoal, slot: &Slot, old: &dyn Component) -> Reason {
    let next = if let Exit::To(host) = &slot.exit { host } else { &slot.host };
    old.explain_leaving(catalog, (!slot.is_fresh).then_some(&slot.host), next).unwrap_or_else(|| {
        let text = match &slot.exit {
            Exit::Rancher(lines) if !lines.has_minor(old.line()) => {
                format!("The next Rancher needs {} {}.", old.title(catalog), lines.in_words())
            }
            Exit::Open => format!("The goal is {}.", goal.requested),
            _ => "It has to be upgraded at some point, and later the lines on its way would be out of range.".into(),
        };
        catalog.reason(old.rules()[1], Some(old.basis()), text)
    })
}

/// Why a component ends on `last`, short of `target`.
pub fn obstacles(rules: &RancherRules, last: &dyn Component, target: Minor, host: &Host) -> Vec<Finding> {
    let mut on_the_way = components::later(rules.catalog, last);
    on_the_way.retain(|it| it.line() <= target);
    let Some((next, target)) = on_the_way.first().zip(on_the_way.last()) else { return Vec::new() };
    let mut causes = rules.blockers(|out| {
        next.judge_step(rules, Some(last), out);
        next.judge(rules, host, out);
    });
    if causes.is_empty() {
        let text = match next.is_offered_on(rules.catalog, host) {
            true => format!("The goal names {}.", last.version_in(rules.catalog, None)),
            false => format!("{} is not known to be offered where the plan ends.", next.in_words(rules.catalog)),
        };
        causes.push(Finding::new(Severity::Error, Rule::Goal, text));
    }
    introduced(&format!("{} is out of reach.", target.in_words(rules.catalog)), causes)
}
