//! RKE1 cannot be converted. An RKE2 cluster is built beside it, at a minor that both offer.

use super::{ClusterChange, ClusterState, Objections, RancherRules, Role, Violations, Weight, listing, upgrade};
use crate::catalog::{RangeRole, Status};
use crate::estate::{MigrationStage, Side};
use crate::finding::{Breach, Rule};
use crate::version::Distribution;

impl ClusterState {
    pub fn migration_rule(&self) -> Rule {
        if self.role == Role::Local { Rule::MoveRancher } else { Rule::Rke1Migration }
    }
}

/// A successor that the user built has not been through the rule below. Once the move is made, it is too late to object.
pub fn start(state: &ClusterState, out: &mut Objections) {
    let Some(new) = state.successor.as_ref().filter(|it| it.stage == MigrationStage::Provisioned) else { return };
    let (old_minor, new_minor) = (state.minor(), new.version.minor());
    if new_minor < old_minor || new_minor > old_minor && !state.route.is_newer() {
        let (rule, risk) = match state.role {
            Role::Local => (Rule::MoveRancher, "a restore of Rancher needs the same Kubernetes version"),
            _ => (Rule::Rke1Overlap, "the workloads' manifests have to suit its APIs before they move"),
        };
        let weight = if state.role == Role::Local { out.weight_of(rule) } else { Weight::Warning };
        out.deviation(weight, rule, None, || {
            format!("The successor is at {new_minor}, not at {old_minor}, and {risk}.")
        });
    }
    if let Some(hold) = state.hold.filter(|&hold| new_minor > hold) {
        out.violation(Rule::Hold, None, || format!("The successor is past the cluster's hold at {hold}."));
    }
    if state.has_windows() && new.windows.is_empty() {
        out.violation(Rule::Rke1Migration, None, || {
            "The successor has no Windows nodes to take the Windows workloads. If it has, list their releases in its windows.".into()
        });
    }
}

pub fn provision(
    rules: &RancherRules,
    old: &ClusterState,
    violations: &Violations,
    new: &ClusterState,
    out: &mut Objections,
) {
    if !old.can_be_replaced() || old.successor.is_some() {
        out.violation(Rule::Rke1Migration, None, || {
            "Only RKE1, or the K3s under Rancher, is replaced, and only once.".into()
        });
    }
    if old.has_windows() && !new.has_windows() {
        out.violation(Rule::Rke1Migration, None, || "The Windows workloads would have no nodes.".into());
    }
    if let Some(chosen) = old.overlap.filter(|&chosen| chosen != new.minor()) {
        out.violation(Rule::Route, None, || format!("The cluster was told to leave RKE1 at {chosen}."));
    }
    upgrade::hold(old, &new.version, out);
    let is_at_overlap = overlap(old, violations, new, out);
    can_provision(rules, new, out);
    generally_available(rules, new, out);
    // The others are built by hand, and for them the matching patch counts for more than Rancher's list.
    if new.role == Role::Provisioned || !is_at_overlap {
        listing::arrival(rules, new, out);
    }
    rules.judge_arrival(new, out);
}

/// Judges the new version against the old, and says whether they are known to be of one minor and a near patch.
fn overlap(old: &ClusterState, violations: &Violations, new: &ClusterState, out: &mut Objections) -> bool {
    let (from, to, minor) = (&old.version, &new.version, old.minor());
    if new.minor() == minor && from.patch().is_some() && !old.route.is_newer() {
        if to.patch() != from.patch() {
            out.deviation(Weight::Warning, Rule::Rke1Overlap, None, || {
                format!(
                    "{} and RKE2 have no usable patch of {minor} in common here, so {to} stands in for {from}.",
                    old.distribution
                )
            });
        }
        return true;
    }
    let may_leap = old.role != Role::Local && (old.route.is_newer() || violations.need_cluster_change());
    if old.role == Role::Local && new.minor() != minor {
        out.violation(Rule::MoveRancher, None, || {
            format!("A restore of Rancher needs the same Kubernetes version, and {to} is not {minor}.")
        });
    } else if !may_leap || new.minor() < minor {
        out.violation(Rule::Rke1Overlap, None, || match new.minor() == minor {
            true => format!("{to} is not known to match {from}."),
            false => format!("The new cluster is at {}, and the old one at {minor}.", new.minor()),
        });
    }
    false
}

fn can_provision(rules: &RancherRules, new: &ClusterState, out: &mut Objections) {
    let Some(rancher) = &rules.rancher else {
        if new.side == Side::New {
            out.violation(Rule::NewRancher, None, || "Its route needs a new Rancher, and there is none yet.".into());
        }
        return;
    };
    if let Some(range) = rules.range_for(new).filter(|range| range.imported_only && new.role == Role::Provisioned) {
        out.violation(Rule::KubernetesRange, Some(&range.basis), || {
            format!("Rancher {rancher} cannot provision RKE2.")
        });
        out.leads_to(Breach::Refused);
    }
}

/// Nobody should move production onto a preview, or onto a guess.
pub fn generally_available(rules: &RancherRules, new: &ClusterState, out: &mut Objections) {
    let (rancher, minor) = (rules.rancher.as_ref(), new.minor());
    let role = if new.role == Role::Local { RangeRole::Local } else { RangeRole::Downstream };
    let range = rancher.map(|rancher| rules.catalog.range(rancher, role, Distribution::Rke2));
    let has_range =
        range.is_none_or(|range| range.is_some_and(|it| !it.imported_only && it.status_of(minor) == Status::Ga));
    let admission = |release| rules.catalog.windows_admission(Distribution::Rke2, release, rancher, minor);
    let has_windows = new.windows.iter().all(|release| admission(release).is_some_and(|row| row.status == Status::Ga));
    if !(has_range && has_windows) {
        out.violation(Rule::Rke1Overlap, range.flatten().map(|range| &range.basis), || {
            let nodes = if has_range { " with these Windows nodes" } else { "" };
            let under = rancher.map(|rancher| format!(" under Rancher {rancher}")).unwrap_or_default();
            format!("RKE2 {minor}{nodes} is not generally available{under}, so {minor} is no overlap.")
        });
    }
}

pub fn progress(state: &ClusterState, change: &ClusterChange, out: &mut Objections) {
    if state.next_migration_change().as_ref() != Some(change) {
        out.violation(state.migration_rule(), None, || {
            "A migration provisions, moves, validates and retires, in that order.".into()
        });
    }
    let caution = match (change, state.role) {
        (ClusterChange::RestoreRancher, _) => {
            "Change nothing else in the move: keep Rancher's version and hostname, and the Kubernetes version. Restore the \
             backup before Rancher is installed on the new cluster."
        }
        (ClusterChange::Retire, Role::Provisioned) => {
            "This cannot be undone: deleting a cluster that Rancher created destroys it, with whatever is left on it."
        }
        (ClusterChange::Retire, _) => {
            "This cannot be undone: whatever is left on the old cluster's machines goes with them."
        }
        _ => return,
    };
    out.raise(Weight::Warning, state.migration_rule(), None, || caution.into());
}

pub fn during_rancher_upgrade(rules: &RancherRules, state: &ClusterState, out: &mut Objections) {
    if state.successor.is_some() && (rules.manages(state) || rules.side == state.successor_side()) {
        let weight = if state.role == Role::Local { out.weight_of(Rule::MoveRancher) } else { Weight::Advice };
        out.raise(weight, state.migration_rule(), None, || {
            "Rancher keeps its version until the migration is finished.".into()
        });
    }
}
