//! What may be, and what may be done. Each rule is stated once, in a file of its own, for the search and the verifier.

mod chart;
mod cloud;
mod etcd;
mod gates;
mod listing;
mod migration;
mod objection;
mod rancher;
mod range;
mod state;
mod support;
mod unknown;
mod unplanned;
mod upgrade;
mod windows;

use std::collections::HashSet;
use std::rc::Rc;

use chrono::NaiveDate;

pub use self::objection::{Objection, Objections, Weight};
pub use self::state::{LeftOut, Move, Role, State};
pub use self::support::Ending;
use self::unplanned::Unplanned;
use crate::catalog::{Catalog, Edition};
use crate::estate::{Estate, Install};
use crate::version::Version;

/// The rules as they stand on one day, under one Rancher or none.
#[derive(Debug, Clone)]
pub struct Rules<'a> {
    pub catalog: &'a Catalog,
    pub as_of: NaiveDate,
    pub edition: Edition,
    pub install: Install,
    /// The release that clusters are judged under.
    pub rancher: Option<Version>,
    /// Rancher's version as it is known, which at the start may be only its line.
    pub stated_rancher: Option<Version>,
    unplanned: Rc<[Unplanned]>,
}

impl<'a> Rules<'a> {
    pub fn new(catalog: &'a Catalog, estate: &Estate, as_of: NaiveDate) -> Self {
        let install = estate.rancher.as_ref().map(|rancher| rancher.install).unwrap_or_default();
        let rancher = estate.rancher.as_ref().map(|rancher| rancher.version.clone());
        let (edition, stated_rancher) = (estate.edition(), rancher.clone());
        let mut rules = Self { catalog, as_of, edition, install, rancher, stated_rancher, unplanned: Rc::default() };
        rules.unplanned = unplanned::of(estate, &rules).into();
        rules.rancher = rules.assumed_patch(estate).or(rules.rancher);
        rules
    }

    pub fn under(&self, rancher: &Version) -> Self {
        let unplanned = Rc::clone(&self.unplanned);
        Self { rancher: Some(rancher.clone()), stated_rancher: Some(rancher.clone()), unplanned, ..*self }
    }

    /// A Rancher known only by its line is taken to be the oldest patch that suits the clusters best, which allows least.
    fn assumed_patch(&self, estate: &Estate) -> Option<Version> {
        let line = self.rancher.as_ref().filter(|version| version.patch().is_none())?.minor();
        let states: HashSet<State> =
            estate.clusters.iter().filter_map(|cluster| State::of(cluster, self).ok()).collect();
        let objections = |patch: &&Version| {
            let rules = self.under(patch);
            let weights: Vec<Weight> = states.iter().map(|it| Weight::of(|out| rules.judge_state(it, out))).collect();
            [Weight::Broken, Weight::Unverified].map(|weight| weights.iter().filter(|&&it| it == weight).count())
        };
        self.catalog.rancher_releases(line).iter().map(|release| &release.version).min_by_key(objections).cloned()
    }

    /// What is said of a cluster once, as it is found.
    pub fn judge_start(&self, state: &State, out: &mut Objections) {
        self.judge_state(state, out);
        unknown::cluster(self, state, out);
        listing::start(self, state, out);
        cloud::start(self, state, out);
        migration::start(state, out);
    }

    /// Whether a cluster may be as it is.
    pub fn judge_state(&self, state: &State, out: &mut Objections) {
        range::state(self, state, out);
        listing::state(self, state, out);
        windows::state(self, state, out);
        if let Some(successor) = state.successor_state() {
            self.judge_state(&successor, out);
        }
    }

    /// Whether a cluster may make a move, and be as that leaves it.
    pub fn judge_move(&self, state: &State, step: &Move, out: &mut Objections) {
        match step {
            Move::Upgrade(target) => {
                self.judge_target(state, target, out);
                upgrade::patch_stop(self, state, target, out);
                etcd::upgrade(self, state, target, out);
                support::upgrade(self, state, out);
                gates::upgrade(self, state, target, out);
            }
            Move::ReplaceWindows { to, .. } => windows::replacement(self, to, out),
            Move::Provision { version, .. } => migration::provision(self, state, version, out),
            Move::MigrateWorkloads | Move::RestoreRancher | Move::Validate | Move::Retire => {
                migration::progress(state, step, out)
            }
        }
        if !matches!(step, Move::Upgrade(_)) {
            self.judge_state(&state.after(step), out);
        }
    }

    /// Whether a release is usable as the cluster's next.
    fn judge_target(&self, state: &State, target: &Version, out: &mut Objections) {
        upgrade::order(state, target, out);
        etcd::target(self, state, target, out);
        let arrived = State { version: target.clone(), ..state.clone() };
        listing::arrival(self, &arrived, out);
        self.judge_arrival(&arrived, out);
    }

    /// Whether a cluster may be brought to this state, by an upgrade or by being built.
    fn judge_arrival(&self, state: &State, out: &mut Objections) {
        upgrade::published(self, state, out);
        cloud::arrival(self, state, out);
        range::arrival(self, state, out);
        windows::arrival(self, state, out);
        self.judge_state(state, out);
    }

    /// Whether Rancher itself may be as it is found.
    pub fn judge_rancher(&self, out: &mut Objections) {
        rancher::start(self, out);
        unknown::rancher(self, out);
        unplanned::judge(self, out);
    }

    /// Whether Rancher may move to `target`, its clusters aside.
    pub fn judge_hop(&self, target: &Version, out: &mut Objections) {
        rancher::hop(self, target, out);
        unplanned::judge(&self.under(target), out);
        gates::hop(self, target, out);
    }

    /// Whether a cluster may be as it is while Rancher moves to the one of these rules.
    pub fn judge_passenger(&self, state: &State, out: &mut Objections) {
        chart::passenger(self, state, out);
        listing::passenger(self, state, out);
        migration::passenger(state, out);
        self.judge_state(state, out);
    }
}
