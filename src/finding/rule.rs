//! The stable id of every rule.

use serde::Deserialize;
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

/// The rules that the code states. `data/rules.toml` gives their strength and source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, Display, EnumIter, EnumString, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    RancherOrder,
    ReleaseToAvoid,
    PrimeOnly,
    ChartCeiling,
    KubernetesRange,
    ListedRelease,
    PublishedRelease,
    ImportedOnly,
    OneMinor,
    PatchStop,
    OlderBuild,
    EtcdStop,
    CloudCalendar,
    Rke1Removed,
    Rke1Migration,
    Rke1Overlap,
    MoveRancher,
    WindowsSupport,
    WindowsNodeImages,
    WindowsImage,
    NodeSkew,
    HalfUpgraded,
    DeadEnd,
    Recovery,
    NewRancher,
    CattleScheduling,
    RemovedApi,
    AddonLimit,
    AddonRange,
    AddonOrder,
    NodeSystemLimit,
    NodeSystemOrder,
    NodeSystemNotListed,
    NodeSystemNotSeen,
    NodeSystems,
    HarvesterOrder,
    HarvesterRancher,
    OsSelectorMissing,
    OsSelectorNegated,
    Rke1Toleration,
    NoNode,
    InvalidAffinity,
    NodeLabel,
    ProtectedCrdGroup,
    HarvesterPromotion,
    HarvesterZones,
    EndOfLife,
    Advisory,
    BackUp,
    Hold,
    Goal,
    Route,
    Deadline,
    UnknownVersion,
    NotPlanned,
    CommonMinor,
    Squeeze,
    StaleCatalog,
    Overlay,
    Unread,
    UnknownRisk,
    UnknownKey,
    Mirror,
    Soak,
    LongWindow,
}

impl Rule {
    /// The rules that ask for steps of their own, as gates do.
    pub const TASKS: [Self; 3] = [Self::WindowsImage, Self::CattleScheduling, Self::Mirror];

    /// What it says, if it rests on the user's own input and not on a fact of the catalog.
    pub fn own_text(self) -> Option<&'static str> {
        match self {
            Self::Hold => Some("A cluster does not pass its hold."),
            Self::Goal => Some("The steps reach the goal, and do not pass a version that it names."),
            Self::Route => Some("A cluster leaves RKE1 by the route and at the overlap that were chosen."),
            Self::Deadline => {
                Some("The schedule puts a step before the end of life or forced upgrade that it escapes.")
            }
            Self::UnknownVersion => Some("A version that the catalog lacks is neither supported nor wrong."),
            Self::NotPlanned => Some("What the estate says too little about is named, and left out."),
            Self::CommonMinor => Some("Some minor is in standard support on every provider that was named."),
            Self::Squeeze => Some("No provider drops a common minor before the next is on all of them."),
            Self::StaleCatalog => Some("A result says so if the releases that it rests on are 30 days old, or more."),
            Self::Overlay => Some("A result that your own data changes says so."),
            Self::Unread => Some("A manifest that cannot be read is named."),
            Self::UnknownRisk => Some("An id in the estate's `risks` that can settle nothing is named."),
            Self::UnknownKey => Some("A key in the estate's `done` that means nothing is named."),
            Self::Mirror => Some("All that a closed network needs under one line of Rancher is mirrored in one step."),
            Self::Soak => Some("A change reaches production only after it has soaked in an earlier environment."),
            Self::LongWindow => Some("Work that is longer than a window, and cannot be split, is named."),
            _ => None,
        }
    }
}
