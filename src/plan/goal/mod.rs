//! What a goal asks of Rancher and of each cluster.

mod validate;

use std::iter::successors;

use chrono::{Days, NaiveDate};

pub use self::validate::{require_ahead, require_real_overlaps};
use crate::catalog::{Catalog, Lifetime};
use crate::estate::{Goal, Side, Targets};
use crate::lifecycle::Period;
use crate::rules::{ClusterChange, ClusterState, Component, RancherRules};
use crate::version::{Minor, Stage, Version};

#[derive(Debug, Clone, Copy)]
pub struct ResolvedGoal<'a> {
    pub requested: &'a Goal,
    /// The versions to reach, and not to pass.
    pub named: &'a Targets,
    /// The day on which everything has to be in support still.
    pub through: Option<NaiveDate>,
    /// The new Ranchers to choose from, newest first. While there are any, the only goal is to upgrade the RKE1
    /// clusters until one of these Ranchers can take over.
    pub candidate_ranchers: &'a [RancherRules<'a>],
}

impl<'a> ResolvedGoal<'a> {
    pub fn new(goal: &'a Goal, as_of: NaiveDate) -> Self {
        let resolved = Self { requested: goal, named: Targets::NONE, through: None, candidate_ranchers: &[] };
        match goal {
            Goal::Latest | Goal::LeaveRke1 => resolved,
            Goal::Supported { within } => {
                Self { through: as_of.checked_add_days(Days::new(u64::from(*within) + 1)), ..resolved }
            }
            Goal::Versions(named) => Self { named, ..resolved },
        }
    }

    pub fn is_preparing(&self) -> bool {
        !self.candidate_ranchers.is_empty()
    }

    /// Whether it asks for as much as can be had, and so is never out of reach.
    pub fn is_open_ended(&self) -> bool {
        *self.requested == Goal::Latest && !self.is_preparing()
    }

    /// The line that a component has to reach.
    pub fn line_of(&self, catalog: &Catalog, component: &dyn Component) -> Option<Minor> {
        component.wanted(catalog, self.named, self.through)
    }

    /// The Ranchers that could provision the cluster's successor.
    pub fn provisioners(&self, own: &'a RancherRules<'a>, state: &ClusterState) -> &'a [RancherRules<'a>] {
        if state.needs_new_rancher() { self.candidate_ranchers } else { std::slice::from_ref(own) }
    }

    /// The newest candidate that can provision the cluster's own patch (or else any patch), with that RKE2 release.
    pub fn new_rancher(&self, state: &ClusterState) -> Option<(&'a RancherRules<'a>, Version)> {
        let is_able = |new_rancher: &&RancherRules| state.route.is_newer() || new_rancher.offers_rke2_for(state);
        let mut offers = self.candidate_ranchers.iter().filter(is_able).filter_map(|new_rancher| {
            match new_rancher.provision(state, self.named)? {
                ClusterChange::Provision { version, .. } => Some((new_rancher, version)),
                _ => None,
            }
        });
        let newest = offers.next()?;
        let matches = |(_, offer): &(_, Version)| state.route.is_newer() || offer.patch() == state.version.patch();
        Some(if matches(&newest) { newest } else { offers.find(matches).unwrap_or(newest) })
    }

    /// The release of Harvester that the goal names, or the newest of the line that it names.
    pub fn harvester(&self, rules: &RancherRules) -> Option<Version> {
        let named = self.named.harvester.as_ref()?;
        let newest = rules.newest_harvester(named.minor()).filter(|_| named.patch().is_none());
        Some(newest.map_or(named, |release| &release.version).clone())
    }

    /// The release on which Rancher is to end its time in a line.
    pub fn last_of_line(&self, rules: &RancherRules, line: Minor) -> Option<Version> {
        let named = self.named.rancher.as_ref().filter(|named| named.minor() == line);
        if let Some(exact) = named.filter(|named| named.patch().is_some()) {
            return Some(exact.bare());
        }
        let newest = rules
            .recommended_ranchers(line)
            .next_back()
            .or_else(|| named.and(rules.obtainable_ranchers(line).next_back()));
        newest.map(|release| release.version.clone())
    }

    /// How far Rancher is from the goal. Only zero and the order mean anything.
    pub fn rancher_shortfall(&self, rules: &RancherRules) -> u32 {
        let Some(now) = rules.rancher.as_ref().filter(|_| !self.is_preparing()) else { return 0 };
        match &self.named.rancher {
            Some(target) if now.minor() <= target.minor() => {
                let last = self.last_of_line(rules, target.minor());
                // A goal that names only the line is met by a patch whose successors have a fault that it lacks.
                let is_safest = |last: &Version| rules.safer_ranchers(last).first() == Some(now);
                if target.patch().is_none() && last.as_ref().is_some_and(is_safest) {
                    return 0;
                }
                let is_before_goal =
                    |version: &Version| version.minor() < target.minor() || Some(version) < last.as_ref();
                let releases = rules.catalog.tables.rancher_releases.iter();
                let between = releases.filter(|it| it.version > *now && is_before_goal(&it.version));
                u32::from(is_before_goal(now)) + between.map(|_| 1).sum::<u32>()
            }
            _ => self.minors_out_of_support(now.minor(), |line| rules.catalog.rancher_lifetime(line)),
        }
    }

    /// The same for a cluster.
    pub fn shortfall(&self, rules: &RancherRules, state: &ClusterState) -> u32 {
        if self.is_preparing() {
            return (state.needs_new_rancher() && state.successor.is_none() && self.new_rancher(state).is_none())
                .into();
        }
        let has_to_leave = |day| rules.distribution_period(state).is_some_and(|period| period.lifetime.has_ended(day));
        let own = match (self.requested, self.through) {
            (Goal::Latest, _) => has_to_leave(rules.as_of).into(),
            (Goal::LeaveRke1, _) => state.is_rke1().into(),
            (_, Some(day)) => {
                let period = |release| Period::windows_on(rules.catalog, Some(state.distribution), release);
                let windows = state.windows.iter().any(|release| period(release).lifetime.has_ended(day));
                let lifetime = |minor| rules.catalog.cluster_lifetime(state.distribution, minor);
                u32::from(has_to_leave(day)) + u32::from(windows) + self.minors_out_of_support(state.minor(), lifetime)
            }
            _ if state.is_harvester() => self.harvester_shortfall(rules, state),
            _ => {
                self.named.kubernetes.map_or(0, |target| state.minor().short_of(target))
                    + self.windows_shortfall(rules, state)
            }
        };
        let for_addons = state.bounds.floor.map_or(0, |floor| state.minor().short_of(floor));
        // A migration or a change of Rancher that has begun is finished, whatever the goal.
        let is_under_way = state.successor.is_some() || state.side == Side::None || !rules.manages(state);
        own + for_addons + u32::from(is_under_way)
    }

    pub fn windows_shortfall(&self, rules: &RancherRules, state: &ClusterState) -> u32 {
        let is_short = |release: &_| self.named.windows.as_ref().is_some_and(|goal| rules.supersedes(goal, release));
        state.windows.iter().map(|release| u32::from(is_short(release))).sum()
    }

    fn harvester_shortfall(&self, rules: &RancherRules, state: &ClusterState) -> u32 {
        let known = rules.catalog.harvester(&state.version).filter(|_| *state.version.stage() == Stage::Released);
        let now = known.map_or(&state.version, |release| &release.version);
        let Some(goal) = self.harvester(rules).filter(|goal| now < goal) else { return 0 };
        1 + rules.harvesters().map(|release| u32::from(*now < release.version && release.version < goal)).sum::<u32>()
    }

    fn minors_out_of_support<'c>(&self, first: Minor, lifetime: impl Fn(Minor) -> Lifetime<'c>) -> u32 {
        let Some(day) = self.through else { return 0 };
        let minors = successors(Some(first), |minor| Some(minor.next()).filter(|next| next != minor));
        minors.take_while(|&minor| lifetime(minor).has_ended(day)).map(|_| 1).sum()
    }
}
