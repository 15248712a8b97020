//! A plan's goal, and its route off RKE1.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use strum::{Display, EnumIter, EnumString, VariantNames};

use super::fields::{Flattened, Table, optional, table, values, word_value};
use super::{Field, FieldError, Key, RawFields};
use crate::io::{InputError, choose};
use crate::text::{count, list};
use crate::version::{Minor, Version, WindowsRelease};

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
    /// The named versions are reached. Everything else is upgraded only as far as they require.
    Versions(Targets),
}

impl Goal {
    /// The days that [`Goal::Supported`] looks ahead unless told otherwise.
    pub const DEFAULT_WITHIN: u16 = 90;
}

table! {
    /// Versions to reach and not to pass.
    #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Targets {
        /// A release, or a line for its newest patch.
        rancher as "to_rancher"?: Version = optional().read_by(values::rancher_target), TO_RANCHER;
        /// The minor for every cluster.
        kubernetes as "to_kubernetes"?: Minor = optional().read_by(values::kubernetes_minor), TO_KUBERNETES;
        /// The release for every Windows node.
        windows as "to_windows"?: WindowsRelease = optional(), TO_WINDOWS;
        /// A release of Harvester, or a line for its newest patch.
        harvester as "to_harvester"?: Version = optional().read_by(values::harvester_target), TO_HARVESTER;
        /// A line for each named add-on, in every cluster that has it.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        addons as "to_addon": BTreeMap<String, Minor> = optional(), TO_ADDON;
        /// A line for each named operating system, on every node that runs it.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        systems as "to_os": BTreeMap<String, String> = optional(), TO_OS;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum GoalName {
    Latest,
    Supported,
    LeaveRke1,
}

word_value!(GoalName, Route);

/// A plan's JSON gives this name to a goal of named versions.
const VERSIONS: &str = "versions";

table! {
    #[derive(Default)]
    struct GoalFields {
        /// Where plans end, unless versions to reach are named.
        goal: Option<GoalName> = optional().read_by(|it| choose("goal", it)).also(&[VERSIONS]), GOAL;
        targets: Targets = Flattened;
        /// How many days the goal `supported` looks ahead.
        within: Option<u16> = optional(), WITHIN;
    }
}

impl Table for Option<Goal> {
    fn fields() -> &'static [Field] {
        GoalFields::fields()
    }

    fn read(raw: &RawFields) -> Result<Self, FieldError> {
        let has_targets = Targets::read(raw)? != Targets::default();
        let name = raw.get(Key::GOAL).filter(|&name| name != VERSIONS || !has_targets);
        let GoalFields { goal, targets, within } = GoalFields::read(&raw.clone().with(Key::GOAL, name))?;
        if within.is_some() && goal != Some(GoalName::Supported) {
            let error = InputError::new("`within` belongs to the goal `supported`");
            return Err(Key::WITHIN.error(error.help("set that goal, or leave it out")));
        }
        Ok(match goal {
            None => has_targets.then_some(Goal::Versions(targets)),
            Some(_) if has_targets => {
                let error = InputError::new("a goal and versions to reach exclude each other");
                return Err(Key::GOAL.error(error.help("keep one of the two")));
            }
            Some(GoalName::Latest) => Some(Goal::Latest),
            Some(GoalName::Supported) => Some(Goal::Supported { within: within.unwrap_or(Goal::DEFAULT_WITHIN) }),
            Some(GoalName::LeaveRke1) => Some(Goal::LeaveRke1),
        })
    }

    fn write(&self, raw: &mut RawFields) {
        let named = |name| GoalFields { goal: Some(name), ..GoalFields::default() };
        let fields = match self.clone() {
            None => return,
            Some(Goal::Latest) => named(GoalName::Latest),
            Some(Goal::LeaveRke1) => named(GoalName::LeaveRke1),
            Some(Goal::Supported { within }) => GoalFields {
                within: Some(within).filter(|&it| it != Goal::DEFAULT_WITHIN),
                ..named(GoalName::Supported)
            },
            Some(Goal::Versions(targets)) => GoalFields { targets, ..GoalFields::default() },
        };
        fields.write(raw);
    }
}

impl Targets {
    pub(crate) const NONE: &Self = &Self {
        rancher: None,
        kubernetes: None,
        windows: None,
        harvester: None,
        addons: BTreeMap::new(),
        systems: BTreeMap::new(),
    };
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest => f.write_str("latest"),
            Self::Supported { within } => write!(f, "in support for {}", count((*within).into(), "day")),
            Self::LeaveRke1 => f.write_str("leave RKE1"),
            Self::Versions(Targets { rancher, kubernetes, windows, harvester, addons, systems }) => {
                let named = [
                    rancher.as_ref().map(|version| format!("Rancher {version}")),
                    kubernetes.map(|minor| format!("Kubernetes {minor}")),
                    windows.as_ref().map(|release| format!("Windows {release}")),
                    harvester.as_ref().map(|version| format!("Harvester {version}")),
                ];
                let addons = addons.iter().map(|(name, line)| format!("{name} {line}"));
                let systems = systems.iter().map(|(name, line)| format!("{name} {line}"));
                f.write_str(&list(named.into_iter().flatten().chain(addons).chain(systems), "and"))
            }
        }
    }
}

/// The way off RKE1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Display, EnumString, EnumIter, VariantNames)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Route {
    /// Upgrade this Rancher, take RKE1 to the overlap, and build RKE2 beside it at the same version.
    #[default]
    InPlace,
    /// Leave RKE1 as it is, and have this Rancher build its newest RKE2 beside it.
    InPlaceNewer,
    /// Take RKE1 to the overlap, and have a new Rancher build RKE2 at the same version.
    NewRancher,
    /// Leave RKE1 as it is, and build a new Rancher and RKE2 at the goal's versions.
    NewRancherNewer,
}

impl Route {
    /// Whether the workloads go straight to a later minor.
    pub fn is_newer(self) -> bool {
        matches!(self, Self::InPlaceNewer | Self::NewRancherNewer)
    }

    /// Whether a second Rancher is installed.
    pub fn has_new_rancher(self) -> bool {
        matches!(self, Self::NewRancher | Self::NewRancherNewer)
    }

    /// The route with the same choice of RKE2 version, with or without a second Rancher.
    pub(crate) fn with_new_rancher(self, has_one: bool) -> Self {
        match (has_one, self.is_newer()) {
            (false, false) => Self::InPlace,
            (false, true) => Self::InPlaceNewer,
            (true, false) => Self::NewRancher,
            (true, true) => Self::NewRancherNewer,
        }
    }

    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::InPlace => "this Rancher, same version",
            Self::InPlaceNewer => "this Rancher, newer RKE2",
            Self::NewRancher => "a new Rancher, same version",
            Self::NewRancherNewer => "a new Rancher, newer RKE2",
        }
    }
}
