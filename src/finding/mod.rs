//! What every check returns, and what every step rests on.

mod risk;
mod rule;
mod site;

use crate::sorting::SortSlice;
use serde::{Deserialize, Serialize};
use strum::Display;

pub use self::risk::{Applies, Harm, Risk};
pub use self::rule::Rule;
pub use self::site::{Fidelity, Fix, Site, Translation};

/// How sure a fact is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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

/// What comes of breaking a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Breach {
    /// Nothing stops it, and the vendor does not stand behind it.
    #[strum(to_string = "unsupported")]
    Unsupported,
    /// The software refuses it.
    #[strum(to_string = "will be refused")]
    Refused,
    /// Nothing stops it, and the cluster or its workloads fail.
    #[strum(to_string = "will break")]
    Damaging,
}

/// A change to the estate or the request that removes a cause of a blocked plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Remedy {
    /// What kind of change it is.
    pub kind: RemedyKind,
    /// The cluster to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// The day, route, add-on or key that it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// What to do, in a sentence.
    pub text: String,
}

/// The kinds of remedy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RemedyKind {
    /// Release the cluster's hold.
    ReleaseHold,
    /// Let the plan choose the cluster's overlap.
    AnyOverlap,
    /// Mark the cluster as imported.
    Imported,
    /// Upgrade the cluster with its cloud's own tools.
    CloudCli,
    /// Use Rancher Prime.
    Prime,
    /// Plan for the day in `value`.
    LaterDate,
    /// Take the route in `value`.
    Route,
    /// Let the add-on in `value` go past the line that the goal names.
    NewerAddon,
    /// Leave the key in `value` out of the goal.
    LooserGoal,
    /// Uninstall the add-on in `value` from the cluster.
    RemoveAddon,
    /// Take the cluster out of the estate.
    RemoveCluster,
    /// Give the node in `value` a zone of its own.
    OwnZone,
}

/// Why a step is there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
    /// The nodes that it is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<String>,
    /// The line of a step list or of a manifest that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// What comes of the rule's being broken, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breach: Option<Breach>,
    /// What would remove it, if it is a cause of a blocked plan.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remedies: Vec<Remedy>,
    /// The address of the fact's source, unless the estate itself is the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// How sure the fact is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// Where it is in a manifest, and how to mend it.
    #[serde(flatten)]
    pub site: Option<Box<Site>>,
}

impl Finding {
    pub(crate) fn new(severity: Severity, rule: impl ToString, text: String) -> Self {
        let (cluster, step, nodes, line, breach, remedies, source, confidence, site) = Default::default();
        let rule = rule.to_string();
        Self { rule, severity, text, cluster, step, nodes, line, breach, remedies, source, confidence, site }
    }

    pub(crate) fn is(&self, rule: Rule) -> bool {
        self.rule == <&str>::from(rule)
    }

    pub(crate) fn about(self, cluster: Option<&str>, step: Option<usize>) -> Self {
        Self { cluster: cluster.map(String::from), step, ..self }
    }
}

/// Adds `first` to `findings`, each before the others of its severity.
pub fn put_first(first: Vec<Finding>, findings: &mut Vec<Finding>) {
    findings.splice(..0, first);
    findings.order_by_key(|finding| finding.severity);
}
