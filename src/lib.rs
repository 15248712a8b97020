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

mod catalog;
mod cli;
mod date;
mod error;
mod estate;
mod files;
mod finding;
mod goal;
mod matrix;
mod plan;
mod report;
mod rules;
mod text;
mod tui;
mod version;

pub use catalog::{Catalog, Edition};
pub use chrono::NaiveDate;
#[doc(hidden)]
pub use cli::main;
pub use error::InputError;
pub use estate::{Cluster, Datastore, Estate, Install, Intent, Managed, MigrationStage, Rancher, Successor};
pub use finding::{Confidence, Finding, Reason, Severity};
pub use goal::{Goal, Route, Targets};
pub use plan::{Action, NotPlanned, Overlap, Plan, PlanError, PlanOptions, Step, Verdict, plan};
#[doc(hidden)]
pub use tui::{App, Effect};
pub use version::{Distribution, Minor, Version, WindowsRelease};
