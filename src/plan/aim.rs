//! What a goal asks of Rancher and of each cluster.

use std::iter::successors;

use chrono::{Days, NaiveDate};

use crate::catalog::Lifetime;
use crate::error::InputError;
use crate::estate::Estate;
use crate::goal::{Goal, Targets};
use crate::rules::{Rules, State};
use crate::version::{Minor, Version};

#[derive(Debug, Clone, Copy)]
pub struct Aim<'a> {
    pub goal: &'a Goal,
    /// The day on which everything has to be in support still.
    pub through: Option<NaiveDate>,
    pub rancher: Option<&'a Version>,
    pub kubernetes: Option<Minor>,
}

impl<'a> Aim<'a> {
    pub fn new(goal: &'a Goal, as_of: NaiveDate) -> Self {
        let aim = Self { goal, through: None, rancher: None, kubernetes: None };
        match goal {
            Goal::Latest | Goal::LeaveRke1 => aim,
            Goal::Supported { within } => {
                Self { through: as_of.checked_add_days(Days::new(u64::from(*within) + 1)), ..aim }
            }
            Goal::Versions(Targets { rancher, kubernetes }) => {
                Self { rancher: rancher.as_ref(), kubernetes: *kubernetes, ..aim }
            }
        }
    }

    /// Whether it asks for as much as can be had, and so is never out of reach.
    pub fn is_open_ended(&self) -> bool {
        *self.goal == Goal::Latest
    }

    /// The release on which Rancher is to end its time in a line.
    pub fn last_of_line(&self, rules: &Rules, line: Minor) -> Option<Version> {
        let named = self.rancher.filter(|named| named.minor() == line);
        if let Some(exact) = named.filter(|named| named.patch().is_some()) {
            return Some(exact.bare());
        }
        let newest =
            rules.sound_ranchers(line).next_back().or_else(|| named.and(rules.obtainable_ranchers(line).next_back()));
        newest.map(|release| release.version.clone())
    }

    /// How far Rancher is from the goal. Only zero and the order mean anything.
    pub fn rancher_shortfall(&self, rules: &Rules) -> u32 {
        let Some(now) = &rules.rancher else { return 0 };
        match self.rancher {
            Some(target) if now.minor() <= target.minor() => {
                let last = self.last_of_line(rules, target.minor());
                let is_before_goal =
                    |version: &Version| version.minor() < target.minor() || Some(version) < last.as_ref();
                let between = rules
                    .catalog
                    .tables
                    .rancher_releases
                    .iter()
                    .filter(|it| it.version > *now && is_before_goal(&it.version));
                u32::from(is_before_goal(now)) + between.map(|_| 1).sum::<u32>()
            }
            _ => self.minors_out_of_support(now.minor(), |line| rules.catalog.rancher_lifetime(line)),
        }
    }

    /// The same for a cluster.
    pub fn shortfall(&self, rules: &Rules, state: &State) -> u32 {
        let has_to_leave = |day| rules.distribution_ending(state).is_some_and(|ending| ending.lifetime.has_ended(day));
        let own = match (self.goal, self.through) {
            (Goal::Latest, _) => has_to_leave(rules.as_of).into(),
            (Goal::LeaveRke1, _) => state.is_rke1().into(),
            (_, Some(day)) => {
                let windows =
                    state.windows.iter().any(|release| rules.catalog.windows_lifetime(release).has_ended(day));
                let lifetime = |minor| rules.catalog.cluster_lifetime(state.distribution, minor);
                u32::from(has_to_leave(day)) + u32::from(windows) + self.minors_out_of_support(state.minor(), lifetime)
            }
            _ => self.kubernetes.map_or(0, |target| state.minor().short_of(target)),
        };
        // A migration that has begun is finished, whatever the goal.
        own + u32::from(state.successor.is_some())
    }

    fn minors_out_of_support<'c>(&self, first: Minor, lifetime: impl Fn(Minor) -> Lifetime<'c>) -> u32 {
        let Some(day) = self.through else { return 0 };
        let minors = successors(Some(first), |minor| Some(minor.next()).filter(|next| next != minor));
        minors.take_while(|&minor| lifetime(minor).has_ended(day)).map(|_| 1).sum()
    }
}

/// Refuses a goal that names a Rancher where there is none, or that everything is past.
pub fn require_ahead(rules: &Rules, estate: &Estate, goal: &Goal) -> Result<(), InputError> {
    let Goal::Versions(targets) = goal else { return Ok(()) };
    let rancher = match (&targets.rancher, &rules.stated_rancher) {
        (Some(target), None) => {
            let error = InputError::new(format!("the goal is Rancher {target}, and the estate has no Rancher"));
            return Err(error.help("give the version of Rancher that runs now"));
        }
        (Some(target), Some(now)) => Some((now > target && !target.could_be(now), format!("Rancher is at {now}"))),
        (None, _) => None,
    };
    let oldest = targets
        .kubernetes
        .zip(estate.clusters.iter().filter_map(|it| State::of(it, rules).ok()).map(|it| it.minor()).min());
    let kubernetes = oldest.map(|(target, oldest)| (oldest > target, format!("the oldest cluster is at {oldest}")));
    let (are_past, facts): (Vec<bool>, Vec<String>) = rancher.into_iter().chain(kubernetes).unzip();
    if !facts.is_empty() && are_past.iter().all(|&is_past| is_past) {
        let error = InputError::new(format!("the goal, {goal}, lies behind: {}", facts.join(" and ")));
        return Err(error.help("name a later version, since going back is a restore from backup and not an upgrade"));
    }
    Ok(())
}
