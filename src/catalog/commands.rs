//! The versions on which a runbook's commands depend.

use serde::Deserialize;

use super::{Basis, Catalog};
use crate::version::{Minor, Span, Version};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quirk {
    pub id: String,
    pub at: Version,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RkeBinary {
    pub kubernetes: Span,
    pub rke: Span,
    #[serde(flatten)]
    pub basis: Basis,
}

impl Catalog {
    /// The ids of the quirks that Rancher `to` has and `from` has not.
    pub(crate) fn quirks(&self, from: Option<&Version>, to: &Version) -> Vec<&str> {
        self.tables.quirks.iter().filter(|row| from < Some(&row.at) && row.at <= *to).map(|row| &*row.id).collect()
    }

    pub(crate) fn rke_binaries(&self, minor: Minor) -> Option<&Span> {
        self.tables.rke_binaries.iter().find(|row| row.kubernetes.has_minor(minor)).map(|row| &row.rke)
    }
}
