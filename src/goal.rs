//! Where a plan is to end, and by which way.

use std::fmt;

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use crate::text::{count, list};
use crate::version::{Minor, Version};

/// Where a plan ends.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(tag = "goal", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Goal {
    /// As new as the rules and holds allow.
    #[default]
    Latest,
    /// Nothing reaches its end of life soon, by the fewest steps.
    Supported {
        /// How many days count as soon.
        within: u16,
    },
    /// No RKE1 cluster remains, by the fewest steps.
    LeaveRke1,
    /// The named versions are reached, and the rest moves only as far as they force it.
    Versions(Targets),
}

impl Goal {
    /// The days that [`Goal::Supported`] looks ahead unless told otherwise.
    pub const DEFAULT_WITHIN: u16 = 90;
}

/// Versions to reach and not to pass.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Targets {
    /// A release, or a line for its newest patch.
    #[serde(rename = "to_rancher", skip_serializing_if = "Option::is_none")]
    pub rancher: Option<Version>,
    /// The minor for every cluster.
    #[serde(rename = "to_kubernetes", skip_serializing_if = "Option::is_none")]
    pub kubernetes: Option<Minor>,
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest => f.write_str("latest"),
            Self::Supported { within } => write!(f, "in support for {}", count((*within).into(), "day")),
            Self::LeaveRke1 => f.write_str("leave RKE1"),
            Self::Versions(Targets { rancher, kubernetes }) => {
                let rancher = rancher.iter().map(|version| format!("Rancher {version}"));
                f.write_str(&list(rancher.chain(kubernetes.map(|minor| format!("Kubernetes {minor}"))), "and"))
            }
        }
    }
}

/// The way off RKE1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Route {
    /// Upgrade this Rancher, take RKE1 to the overlap, and build RKE2 beside it at the same version.
    #[default]
    InPlace,
}
