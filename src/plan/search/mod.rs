//! Finds the Rancher versions to stop at, and each cluster's path along them.
//!
//! Clusters constrain each other only through Rancher, so the search never takes the product of their versions.

pub mod chain;
mod changes;
mod graph;
mod path;

pub use self::graph::{Distance, Graph, StateId, StopId};
pub use self::path::{Milestone, Path, PathStep, Paths};
