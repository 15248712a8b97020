//! Ordered, verified upgrade paths for Rancher and the Kubernetes clusters around it.
//!
//! ```
//! use ranchpath::{Catalog, Estate, Goal, PlanOptions, Verdict};
//!
//! let catalog = Catalog::embedded();
//! let estate = Estate::parse(
//!     r#"
//!     [rancher]
//!     version = "2.5.9"
//!
//!     [[cluster]]
//!     name = "shop"
//!     distribution = "rke1"
//!     version = "1.19"
//!     windows = ["2019"]
//!     "#,
//!     &catalog,
//! )?;
//! let options = PlanOptions::new("2026-08-15".parse()?).goal(Goal::LeaveRke1);
//! let plan = ranchpath::plan(&catalog, &estate, &options)?;
//!
//! assert_eq!(plan.verdict, Verdict::Supported);
//! assert_eq!(plan.overlaps[0].rke2.to_string(), "v1.22.10+rke2r2");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod action;
mod catalog;
mod check;
mod cli;
mod common;
mod conditions;
mod date;
mod estate;
mod finding;
mod import;
mod io;
mod kube;
mod lifecycle;
mod matrix;
mod plan;
mod preflight;
mod refresh;
mod report;
mod rules;
mod scan;
mod sorting;
mod status;
mod supports;
mod templates;
#[doc(hidden)]
pub mod testing;
mod text;
mod tui;
mod version;

pub use action::Action;
pub use catalog::{AdvisorySeverity, Catalog, Edition};
pub use check::{Check, CheckedStep, Order, check};
pub use chrono::NaiveDate;
#[doc(hidden)]
pub use cli::main;
pub use common::{Common, Holdout, Next, Provider, common};
pub use estate::{
    Addon, CloudProvider, Cluster, ClusterAccess, Cni, Datastore, Day, Environment, Estate, Finished, Freeze, Goal,
    Ingress, Install, Intent, Managed, MigrationStage, Names, Node, NodeOs, NodeRole, Pace, Profile, Promotion,
    Rancher, RancherAccess, Route, Share, Side, Silence, Successor, Targets, UpgradeWith,
};
pub use finding::{
    Applies, Breach, Confidence, Fidelity, Finding, Fix, Harm, Reason, Remedy, RemedyKind, Risk, Severity, Site,
    Translation,
};
pub use io::InputError;
pub use lifecycle::{Deadline, DeadlineKind};
pub use plan::{
    NotPlanned, Overlap, Plan, PlanError, PlanOptions, RemovedApi, RiskCount, RouteSummary, Schedule, Step, Verdict,
    Window, plan,
};
pub use scan::{Manifests, Platform, Scan, Unread, scan, scan_along};
pub use status::{OpenAdvisory, Standing, Status, Support, status};
#[doc(hidden)]
pub use tui::{App, Effect};
pub use version::{Distribution, Minor, Version, WindowsRelease};
