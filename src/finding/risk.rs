//! A known risk, as it is shown on the step that meets it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};

use super::Confidence;

/// What a risk can do, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumIter)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Harm {
    /// Data or objects are lost.
    #[strum(to_string = "data loss")]
    DataLoss,
    /// Workloads, a cluster or Rancher stop.
    Outage,
    /// People or automation cannot sign in.
    Lockout,
    /// The upgrade sticks, or is refused.
    Blocked,
    /// The rollback fails.
    Rollback,
    /// Something works less well.
    Degraded,
}

impl Harm {
    /// Whether it is worth a longer path to avoid.
    pub fn is_serious(self) -> bool {
        self <= Self::Lockout
    }
}

/// Whether a risk applies to the estate. One that is ruled out is not shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Applies {
    /// The estate shows that it does.
    Yes,
    /// The estate does not say.
    Unknown,
}

/// Something that is known to break at a step.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Risk {
    /// Its id in the catalog, and in the estate's `risks`.
    pub id: String,
    /// Whether it applies.
    pub applies: Applies,
    /// What it can do.
    pub harm: Harm,
    /// What to do, in a few words.
    pub title: String,
    /// What happens.
    pub text: String,
    /// What to do before the step.
    pub action: String,
    /// What to do after the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub afterwards: Option<String>,
    /// For the fault of some releases: whether Prime, waiting or another release would avoid it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub avoidance: Option<String>,
    /// The address of its source.
    pub source: String,
    /// How sure it is.
    pub confidence: Confidence,
    /// Whether its action is a step of its own.
    #[serde(skip)]
    pub(crate) has_step: bool,
}

impl Risk {
    /// Whether it is serious, has no step of its own, and either applies or is a bug that the plan could not go round.
    pub(crate) fn stands_out(&self) -> bool {
        self.harm.is_serious() && !self.has_step && (self.applies == Applies::Yes || self.avoidance.is_some())
    }

    /// What happens, what to do before, and what would avoid it.
    pub(crate) fn before_its_step(&self) -> String {
        Self { afterwards: None, ..self.clone() }.in_full()
    }

    /// What happens, what to do before and after, and what would avoid it.
    pub(crate) fn in_full(&self) -> String {
        let action = (self.action != self.title).then_some(&self.action);
        let afterwards = self.afterwards.as_ref().map(|text| format!("Afterwards: {text}"));
        itertools::join([Some(&self.text), action, afterwards.as_ref(), self.avoidance.as_ref()].iter().flatten(), " ")
    }
}
