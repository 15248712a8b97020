//! The steps that were ticked in the app.

use chrono::NaiveDate;
use serde::Serialize;

use super::fields::{optional, required, table, values};

table! {
    /// A step, or like steps, that the app shows as done. The schedule keeps its soak, and no step depends on it.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Finished {
        /// The day on which it was ticked.
        on: NaiveDate = required("2027-01-09");
        /// Rancher, a cluster, or how many clusters.
        subject: String = required("shop").read_as(values::line);
        /// What was done.
        text: String = required("Upgrade RKE2 to v1.30.14+rke2r2").read_as(values::line);
        /// The keys of its steps.
        keys: Vec<String> = optional(), KEYS;
    }
}
