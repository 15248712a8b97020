//! One thing to do.

use std::sync::Arc;

use serde::Serialize;
use strum::Display;

use crate::finding::Reason;
use crate::rules::Move;
use crate::version::{Distribution, Minor, Version};

/// One move of Rancher or of one cluster.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Its place in this plan, from 1.
    pub id: usize,
    /// A name for it that stays the same from one plan to the next.
    pub key: String,
    /// What kind of step it is.
    pub action: Action,
    /// The estate's name for the cluster, which it keeps through a migration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// The rule that a [`Action::Prepare`] step serves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The version or Windows release before it.
    pub from: String,
    /// The version or Windows release after it.
    pub to: String,
    /// What to do, in a few words.
    pub text: String,
    /// Whether the estate was too vague to tell that it is needed. Skip it if `to` or a later patch runs already.
    pub skip_if_there: bool,
    /// The Rancher that runs when it starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_rancher: Option<Version>,
    /// The ids of the steps that have to come first.
    pub after: Vec<usize>,
    /// The rules that it waives.
    pub breaks: Vec<String>,
    /// Why it is there.
    pub reasons: Arc<[Reason]>,
    #[serde(skip)]
    pub(crate) effect: Effect,
}

/// The kinds of step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// Upgrade Rancher.
    UpgradeRancher,
    /// Upgrade a cluster's Kubernetes.
    UpgradeCluster,
    /// Replace the nodes of one Windows release by those of another.
    ReplaceWindowsNodes,
    /// Build the RKE2 cluster that takes over from an RKE1 one.
    ProvisionCluster,
    /// Move the workloads to it.
    MigrateWorkloads,
    /// Move Rancher to it, by backup and restore.
    MoveRancher,
    /// Check that it does the old cluster's work.
    Validate,
    /// Delete the old cluster.
    RetireCluster,
    /// Anything else that has to be done first.
    Prepare,
}

/// What a step changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Effect {
    Rancher(Version),
    /// The cluster's move, and what its workloads run on afterwards.
    Cluster(Move, Distribution, Minor),
    Nothing,
}

impl Step {
    /// A step that has yet to be given its cluster and its place.
    pub(super) fn new(
        action: Action,
        from: &impl ToString,
        to: &impl ToString,
        text: String,
        reasons: Vec<Reason>,
    ) -> Self {
        Self {
            id: 0,
            key: action.to_string(),
            action,
            cluster: None,
            rule: None,
            from: from.to_string(),
            to: to.to_string(),
            text,
            skip_if_there: false,
            on_rancher: None,
            after: Vec::new(),
            breaks: Vec::new(),
            reasons: reasons.into(),
            effect: Effect::Nothing,
        }
    }

    /// Adds what tells it from the other steps of its kind.
    pub(super) fn keyed_by(self, detail: impl std::fmt::Display) -> Self {
        Self { key: format!("{}/{detail}", self.key), ..self }
    }

    /// The cluster's name, or `Rancher`.
    pub(crate) fn subject(&self) -> &str {
        self.cluster.as_deref().unwrap_or("Rancher")
    }
}
