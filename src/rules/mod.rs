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
mod upgrade;
mod windows;

use chrono::NaiveDate;

pub use self::objection::{Objection, Objections, Weight};
pub use self::state::{LeftOut, Move, Role, State};
pub use self::support::Ending;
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
    pub rancher: Option<Version>,
}

impl<'a> Rules<'a> {
    pub fn new(catalog: &'a Catalog, estate: &Estate, as_of: NaiveDate) -> Self {
        let rancher = estate.rancher.as_ref();
        let install = rancher.map(|rancher| rancher.install).unwrap_or_default();
        Self { catalog, as_of, edition: estate.edition(), install, rancher: rancher.map(|it| it.version.clone()) }
    }

    pub fn under(&self, rancher: &Version) -> Self {
        Self { rancher: Some(rancher.clone()), ..*self }
    }

    /// A Rancher known only by its line is taken to be the oldest patch that admits the cluster, which allows least.
    pub fn pinned_for(&self, state: &State) -> Self {
        let Some(line) = self.rancher.as_ref().filter(|version| version.patch().is_none()) else { return self.clone() };
        let patches = self.catalog.rancher_releases(line.minor()).iter().map(|release| self.under(&release.version));
        let objects = |rules: &Self| Weight::of(|out| rules.judge_state(state, out)).max(Weight::Warning);
        patches.min_by_key(objects).unwrap_or_else(|| self.clone())
    }

    /// What is said of a cluster once, as it is found.
    pub fn judge_start(&self, state: &State, out: &mut Objections) {
        self.judge_state(state, out);
        unknown::cluster(self, state, out);
        listing::start(self, state, out);
        cloud::start(self, state, out);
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
        self.judge_arrival(&State { version: target.clone(), ..state.clone() }, out);
    }

    /// Whether a cluster may be brought to this state, by an upgrade or by being built.
    fn judge_arrival(&self, state: &State, out: &mut Objections) {
        upgrade::published(self, state, out);
        cloud::arrival(self, state, out);
        range::arrival(self, state, out);
        listing::arrival(self, state, out);
        windows::arrival(self, state, out);
        self.judge_state(state, out);
    }

    /// Whether Rancher itself may be as it is found.
    pub fn judge_rancher(&self, out: &mut Objections) {
        rancher::start(self, out);
        unknown::rancher(self, out);
    }

    /// Whether Rancher may move to `target`, its clusters aside.
    pub fn judge_hop(&self, target: &Version, out: &mut Objections) {
        rancher::hop(self, target, out);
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
