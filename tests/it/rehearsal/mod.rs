//! Follows exported runbooks block by block, against real control planes, kubectl and Helm.
//!
//! What no test can run has a stand-in: the kubelet and the operators are here, and the programs of nodes and clouds are
//! in `tests/stand-ins`.

mod api;
mod backups;
mod cluster_steps;
mod controllers;
mod hosted_steps;
mod kubelet;
mod lab;
mod migration_steps;
mod operator;
mod rancher;
mod rancher_steps;
mod release_steps;
mod waves;
mod whole;

use std::panic::{AssertUnwindSafe, catch_unwind};

use self::lab::Lab;
use crate::server::is_isolated;

type Case = (&'static str, fn(&Lab));

macro_rules! cases {
    ($($case:ident),+ $(,)?) => { &[$((stringify!($case), $case as fn(&Lab))),+] };
}
use cases;

/// Runs cases on one set of control planes, since those are slow to start. Each sets up what it needs.
fn rehearse(clusters: &[&str], cases: &[Case]) {
    if is_isolated() {
        let lab = Lab::start(clusters);
        let fails = |&&(name, case): &&Case| {
            eprintln!("Rehearsing {name}");
            lab.tidy();
            catch_unwind(AssertUnwindSafe(|| case(&lab))).is_err()
        };
        assert_eq!(cases.iter().filter(fails).map(|(name, _)| *name).collect::<Vec<_>>(), [""; 0]);
    }
}
