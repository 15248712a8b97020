//! The serious faults of releases, which plans go round, and what would avoid a fault that they cannot go round.

use super::{ClusterChange, ClusterState, Facts, Objections, RancherRules, Weight};
use crate::action::Action;
use crate::catalog::{Edition, Gate};
use crate::conditions::Truth;
use crate::finding::Rule;
use crate::sorting::SortIterator;
use crate::text::list;
use crate::version::{Distribution, Version};

/// A step to a release of Rancher, of a cluster or of an add-on.
#[derive(Clone, Copy)]
pub struct Upgrade<'u> {
    pub action: Action,
    /// The cluster before the step.
    pub state: Option<&'u ClusterState>,
    pub addon: Option<&'u str>,
    /// `None` for a step that builds something.
    pub from: Option<&'u Version>,
    pub to: &'u Version,
}

impl<'u> Upgrade<'u> {
    pub fn of_rancher(from: Option<&'u Version>, to: &'u Version) -> Self {
        Self { action: Action::UpgradeRancher, state: None, addon: None, from, to }
    }

    pub fn of_cluster(state: &'u ClusterState, to: &'u Version) -> Self {
        Self { action: Action::UpgradeCluster, state: Some(state), addon: None, from: Some(&state.version), to }
    }

    pub fn of_successor(state: &'u ClusterState, to: &'u Version) -> Self {
        Self { action: Action::ProvisionCluster, from: None, ..Self::of_cluster(state, to) }
    }

    pub fn of_change(state: &'u ClusterState, change: &'u ClusterChange) -> Option<Self> {
        match change {
            ClusterChange::Upgrade(to) => Some(Self::of_cluster(state, to)),
            ClusterChange::Provision { version, .. } => Some(Self::of_successor(state, version)),
            _ => None,
        }
    }

    /// The catalog has add-ons and hosted clusters by their minor only.
    fn has_listed_patches(&self) -> bool {
        self.addon.is_none() && !self.distribution().is_some_and(Distribution::is_hosted)
    }

    pub fn distribution(&self) -> Option<Distribution> {
        let is_new = self.action == Action::ProvisionCluster;
        self.state.map(|state| if is_new { Distribution::Rke2 } else { state.distribution })
    }
}

impl<'a> RancherRules<'a> {
    /// The serious faults that a step meets, or may meet. A patch of a release that has a fault already does not count,
    /// or else a fault of a whole minor would hold back all of its patches.
    pub fn faults(&self, step: Upgrade) -> impl Iterator<Item = &'a Gate> {
        let Upgrade { action, state, addon, from, to } = step;
        let is_met = move |risk: &&Gate| {
            (addon.is_none() || risk.addon.is_none() || risk.addon.as_deref() == addon)
                && risk.is_met(from, to)
                && !from.is_some_and(|from| from.minor() == to.minor() && risk.affects(from))
        };
        self.catalog.faults_of((action, step.distribution())).filter(is_met).filter(move |risk| {
            let clusters = Vec::from_iter(self.clusters.iter().filter(|_| state.is_none()));
            Facts { clusters: &clusters, ..self.facts(state) }.applies(risk) != Truth::No
        })
    }

    /// The releases before `newest`, in its minor, that meet fewer faults than every later one and are no less usable.
    pub fn safer_releases(&self, state: &ClusterState, newest: &Version) -> Vec<Version> {
        let count = |to: &Version| self.faults(Upgrade::of_cluster(state, to)).count();
        let mut fewest = count(newest);
        if fewest == 0 {
            return Vec::new();
        }
        let violations = self.violations(state);
        let weight = |to: &Version| self.weigh(|out| self.judge_target(state, &violations, to, out));
        let heaviest = weight(newest).max(Weight::Warning);
        let is_safer = |to: &Version| {
            let is_safer = to < newest && count(to) < fewest && weight(to) <= heaviest;
            fewest = if is_safer { count(to) } else { fewest };
            is_safer
        };
        self.targets(state, newest.minor()).filter(is_safer).collect()
    }

    /// The patches before `newest`, from the running one on, that meet fewer faults. The safest and newest is first.
    pub fn safer_ranchers(&self, newest: &Version) -> Vec<Version> {
        let now = self.rancher.as_ref();
        let count = |to| if Some(to) == now { 0 } else { self.faults(Upgrade::of_rancher(now, to)).count() };
        let later = self.recommended_ranchers(newest.minor()).rev().map(|it| &it.version).filter(|&it| Some(it) > now);
        let patches = later.chain(now.filter(|now| now.minor() == newest.minor()));
        patches
            .filter(|&it| it < newest && count(it) < count(newest))
            .ordered_by_key(|&it| count(it))
            .cloned()
            .collect()
    }

    /// Whether a bug is known to apply to the step to `target`, and a patch that is not out yet has the fix.
    pub fn bug_to_wait_for(&self, target: &Version) -> Option<&'a Gate> {
        let (now, clusters) = (self.rancher.as_ref(), Vec::from_iter(self.clusters.iter()));
        let due = self.catalog.rancher_releases(target.minor()).iter();
        let due = due.filter(|it| !it.is_out_by(self.as_of) && !it.unconfirmed && it.is_for(self.edition));
        self.faults(Upgrade::of_rancher(now, target)).find(|risk| {
            Facts { clusters: &clusters, ..self.facts(None) }.applies(risk) == Truth::Yes
                && due.clone().any(|release| !risk.is_met(now, &release.version))
        })
    }

    /// Whether the search may go ahead. The user may name a release that is marked to avoid.
    pub fn allows_if_named(&self, is_named: bool, judge: impl FnOnce(&mut Objections)) -> bool {
        match is_named {
            true => self.blockers(judge).iter().all(|it| it.is(Rule::ReleaseToAvoid)),
            false => self.allows(judge),
        }
    }

    /// Whether another release of the same line, Prime or waiting would avoid a bug that a step meets.
    pub fn avoidance(&self, risk: &Gate, step: Upgrade) -> Option<String> {
        if !risk.bug || risk.fixed_in.is_empty() && !risk.steers() {
            return None;
        }
        let line = step.to.minor();
        let fixed = |rules: &Self| rules.later_releases(step).into_iter().find(|to| !risk.is_met(step.from, to));
        let with_prime = Self { edition: Edition::Prime, ..self.clone() };
        let later = Self { as_of: self.as_of.max(self.catalog.date()), ..self.clone() };
        let is_usable = |to: &Version| match step.state {
            Some(state) if step.action == Action::UpgradeCluster => {
                self.allows(|out| self.judge_change(state, &ClusterChange::Upgrade(to.clone()), out))
            }
            _ => true,
        };
        Some(match (fixed(self), fixed(&with_prime), fixed(&later)) {
            (Some(to), ..) if is_usable(to) => format!("{to} is not affected."),
            (Some(to), ..) => format!("{to} is not affected, but cannot be taken at this step."),
            (_, _, Some(to)) => format!("Waiting for {to} would avoid it."),
            (_, Some(to), _) => format!("With Prime, {to} would avoid it. Waiting would not."),
            _ => match Vec::from_iter(risk.fixed_in.iter().filter(|it| it.minor() >= line).take(2)).as_slice() {
                [] => "No fix is known, so neither Prime nor waiting is known to avoid it.".into(),
                [first, ..] if first.minor() == line && !step.has_listed_patches() => {
                    format!("It is fixed in {first}.")
                }
                [first, ..] if first.minor() == line => {
                    format!("It is fixed in {first}, which is not known to be out.")
                }
                fixes => format!(
                    "No release of {line} has the fix, with Prime or by waiting. It is in {}.",
                    list(fixes, "and")
                ),
            },
        })
    }

    /// The releases after a step's target, in its line, that can be had.
    fn later_releases(&self, step: Upgrade) -> Vec<&'a Version> {
        let line = step.to.minor();
        let mut releases: Vec<&Version> = match step.distribution() {
            _ if !step.has_listed_patches() => Vec::new(),
            None => self.recommended_ranchers(line).map(|it| &it.version).collect(),
            Some(Distribution::Harvester) => self.harvesters().map(|it| &it.version).collect(),
            Some(distribution) => {
                let releases = self.catalog.releases(distribution, line).iter();
                releases.filter(|it| self.can_obtain(it)).map(|it| &it.version).collect()
            }
        };
        releases.retain(|&it| it.minor() == line && it > step.to);
        releases
    }
}

pub fn avoided(rules: &RancherRules, state: &ClusterState, out: &mut Objections) {
    if let Some((cause, basis)) = rules.catalog.reason_to_avoid(state.distribution, &state.version) {
        out.raise(Weight::Advice, Rule::ReleaseToAvoid, Some(basis), || {
            format!("{} {} is one to avoid: {cause}.", state.distribution, state.version)
        });
    }
}
