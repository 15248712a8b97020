//! Ordered, verified upgrade paths for Rancher and the Kubernetes clusters around it.

mod catalog;
mod date;
mod error;
mod files;
mod finding;
mod text;
mod version;

pub use catalog::{Catalog, Edition};
pub use error::InputError;
pub use finding::{Confidence, Finding, Reason, Severity};
pub use version::{Distribution, Minor, Version, WindowsRelease};
