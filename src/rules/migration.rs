//! RKE1 cannot be converted. An RKE2 cluster is built beside it, at a minor that both offer.

use std::cmp::Reverse;

use super::upgrade::first_allowed;
use super::{Move, Objections, Role, Rules, State, Weight, listing};
use crate::catalog::{RangeRole, Release, Status};
use crate::estate::MigrationStage;
use crate::finding::Rule;
use crate::version::{Distribution, Minor, Version};

impl State {
    pub fn migration_rule(&self) -> Rule {
        if self.role == Role::Local { Rule::MoveRancher } else { Rule::Rke1Migration }
    }
}

impl Rules<'_> {
    /// Provisions RKE2 at the cluster's own patch, or else at the nearest that can be had.
    pub fn provision(&self, state: &State) -> Option<Move> {
        let patch = state.version.patch()?;
        let mut releases: Vec<_> = self.catalog.releases(Distribution::Rke2, state.minor()).iter().collect();
        let is_listed = |release: &Release| self.rancher.as_ref().is_some_and(|rancher| release.is_listed_by(rancher));
        releases.sort_by_key(|it| {
            (it.version.patch().map(|own| own.abs_diff(patch)), !is_listed(it), Reverse(&it.version))
        });
        let windows = self.successor_windows(state);
        let moves = releases.iter().map(|it| Move::Provision { version: it.version.clone(), windows: windows.clone() });
        first_allowed(moves, |step, out| self.judge_move(state, step, out))
    }

    /// Whether RKE2 is fit to take over from the cluster at its own minor.
    pub fn offers_rke2_for(&self, state: &State) -> bool {
        let new = state.as_rke2(&state.minor().into(), &self.successor_windows(state));
        !Weight::of(|out| generally_available(self, &new, out)).stops_search()
    }

    /// The newest usable RKE1 release of a minor whose patch RKE2 offers too.
    pub fn newest_in_common(&self, state: &State, minor: Minor) -> Option<Version> {
        let windows = self.successor_windows(state);
        let is_in_common = |target: &Version| {
            let (old, patch) = (State { version: target.clone(), ..state.clone() }, target.bare());
            self.catalog.releases_matching(Distribution::Rke2, &patch).any(|new| {
                let step = Move::Provision { version: new.version.clone(), windows: windows.clone() };
                !Weight::of(|out| self.judge_move(&old, &step, out)).stops_search()
            })
        };
        self.first_usable(state, self.targets(state, minor).filter(is_in_common))
    }
}

/// A successor that the user built has not been through the rule below. Once the move is made, it is too late to object.
pub fn start(state: &State, out: &mut Objections) {
    let Some(new) = state.successor.as_ref().filter(|it| it.stage == MigrationStage::Provisioned) else { return };
    let (old_minor, new_minor) = (state.minor(), new.version.minor());
    if new_minor != old_minor {
        let (weight, rule, risk) = match state.role {
            Role::Local => {
                (Weight::Broken, Rule::MoveRancher, "a restore of Rancher needs the same Kubernetes version")
            }
            _ => {
                (Weight::Warning, Rule::Rke1Overlap, "the workloads' manifests have to suit its APIs before they move")
            }
        };
        out.raise(weight, rule, None, || format!("The successor is at {new_minor}, not at {old_minor}, and {risk}."));
    }
    if let Some(hold) = state.hold.filter(|&hold| new_minor > hold) {
        out.raise(Weight::Broken, Rule::Hold, None, || format!("The successor is past the cluster's hold at {hold}."));
    }
    if state.has_windows() && new.windows.is_empty() {
        out.raise(Weight::Broken, Rule::Rke1Migration, None, || {
            "The successor has no Windows nodes to take the Windows workloads. If it has, give it `windows`.".into()
        });
    }
}

pub fn provision(rules: &Rules, state: &State, version: &Version, out: &mut Objections) {
    let (old, minor) = (&state.version, state.minor());
    if !state.is_rke1() || state.successor.is_some() {
        out.raise(Weight::Broken, Rule::Rke1Migration, None, || {
            "Only an RKE1 cluster is replaced, and only once.".into()
        });
    }
    if version.minor() != minor || old.patch().is_none() {
        out.raise(Weight::Advice, Rule::Rke1Overlap, None, || format!("{version} is not known to match {old}."));
    } else if version.patch() != old.patch() {
        out.raise(Weight::Warning, Rule::Rke1Overlap, None, || {
            format!("RKE1 and RKE2 have no usable patch of {minor} in common here, so {version} stands in for {old}.")
        });
    }
    let new = state.as_rke2(version, &rules.successor_windows(state));
    generally_available(rules, &new, out);
    // The others are built by hand, and for them the matching patch counts for more than Rancher's list.
    if new.role == Role::Provisioned {
        listing::arrival(rules, &new, out);
    }
    rules.judge_arrival(&new, out);
}

/// Nobody should move production onto a preview, or onto a guess.
fn generally_available(rules: &Rules, new: &State, out: &mut Objections) {
    let (rancher, minor) = (rules.rancher.as_ref(), new.minor());
    let role = if new.role == Role::Local { RangeRole::Local } else { RangeRole::Downstream };
    let range = rancher.map(|rancher| rules.catalog.range(rancher, role, Distribution::Rke2));
    let has_range =
        range.is_none_or(|range| range.is_some_and(|it| !it.imported_only && it.status_of(minor) == Status::Ga));
    let has_windows = new.windows.iter().all(|release| {
        rules
            .catalog
            .windows_admission(Distribution::Rke2, release, rancher, minor)
            .is_some_and(|row| row.status == Status::Ga)
    });
    if !(has_range && has_windows) {
        out.raise(Weight::Advice, Rule::Rke1Overlap, range.flatten().map(|range| &range.basis), || {
            let nodes = if has_range { " with these Windows nodes" } else { "" };
            let under = rancher.map(|rancher| format!(" under Rancher {rancher}")).unwrap_or_default();
            format!("RKE2 {minor}{nodes} is not generally available{under}, so {minor} is no overlap.")
        });
    }
}

pub fn progress(state: &State, step: &Move, out: &mut Objections) {
    if state.next_migration_move().as_ref() != Some(step) {
        out.raise(Weight::Broken, state.migration_rule(), None, || {
            "A migration provisions, moves, validates and retires, in that order.".into()
        });
    }
    let caution = match (step, state.role) {
        (Move::RestoreRancher, _) => {
            "Change nothing else in the move: keep Rancher's version and hostname, and the Kubernetes version. Restore the \
             backup before Rancher is installed on the new cluster."
        }
        (Move::Retire, Role::Provisioned) => {
            "This cannot be undone: deleting a cluster that Rancher created destroys it, with whatever is left on it."
        }
        (Move::Retire, _) => "This cannot be undone: whatever is left on the old cluster's machines goes with them.",
        _ => return,
    };
    out.raise(Weight::Warning, state.migration_rule(), None, || caution.into());
}

pub fn passenger(state: &State, out: &mut Objections) {
    if state.successor.is_some() {
        let weight = if state.role == Role::Local { Weight::Broken } else { Weight::Advice };
        out.raise(weight, state.migration_rule(), None, || {
            "Rancher keeps its version until the migration is finished.".into()
        });
    }
}
