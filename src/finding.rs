//! What every check returns, and what every step rests on.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

/// How sure a fact is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Confidence {
    /// Worked out from other facts.
    Inferred,
    /// A third party's report.
    Secondary,
    /// The vendor's own code or words.
    Primary,
}

/// How much a finding matters, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// A rule is broken, or the goal is out of reach.
    Error,
    /// Something to check or to weigh before going on.
    Warning,
    /// Something to know.
    Note,
}

/// Why a step is there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The stable id of the rule.
    pub rule: String,
    /// The reason, in sentences.
    pub text: String,
    /// The address of the fact's source.
    pub source: String,
    /// How sure the fact is.
    pub confidence: Confidence,
}

/// Something that a rule has to say about an estate or a step.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The stable id of the rule.
    pub rule: String,
    /// How much it matters.
    pub severity: Severity,
    /// What was found, in sentences.
    pub text: String,
    /// The cluster that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// The id of the step that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// The address of the fact's source, unless the estate itself is the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// How sure the fact is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
}

impl Finding {
    pub(crate) fn new(severity: Severity, rule: impl ToString, text: String) -> Self {
        Self { rule: rule.to_string(), severity, text, cluster: None, step: None, source: None, confidence: None }
    }

    pub(crate) fn is(&self, rule: Rule) -> bool {
        self.rule == <&str>::from(rule)
    }

    pub(crate) fn about(self, cluster: Option<&str>, step: Option<usize>) -> Self {
        Self { cluster: cluster.map(String::from), step, ..self }
    }
}

/// The rules that the code states. `data/rules.toml` gives their strength and source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, Display, EnumIter, IntoStaticStr)]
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
    EtcdStop,
    CloudCalendar,
    Rke1Removed,
    Rke1Migration,
    Rke1Overlap,
    MoveRancher,
    WindowsSupport,
    WindowsNodeImages,
    WindowsImage,
    EndOfLife,
    BackUp,
    Hold,
    Goal,
    UnknownVersion,
    NotPlanned,
}

impl Rule {
    /// Whether it rests on a fact of the catalog, and not on the user's own input.
    pub fn has_source(self) -> bool {
        !matches!(self, Self::Hold | Self::Goal | Self::UnknownVersion | Self::NotPlanned)
    }
}
