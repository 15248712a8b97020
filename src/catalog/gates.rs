//! What has to be done or checked around a step. `data/gates.toml` says what each field means.

use serde::Deserialize;

use super::{Basis, Strength};
use crate::action::Action;
use crate::version::{Distribution, Minor, Version};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub id: String,
    pub guards: Vec<Action>,
    pub at: Option<Version>,
    pub each: Option<Each>,
    pub leaving: Option<Version>,
    #[serde(default)]
    pub distributions: Vec<Distribution>,
    pub addon: Option<String>,
    #[serde(default)]
    pub only: Vec<Audience>,
    pub when: Option<Condition>,
    #[serde(default)]
    pub certain: bool,
    pub needs: Option<Minor>,
    #[serde(default)]
    pub after: bool,
    #[serde(default)]
    pub quiet: bool,
    #[serde(default)]
    pub moves_nodes: bool,
    #[serde(default)]
    pub irreversible: bool,
    pub strength: Strength,
    pub title: String,
    pub text: String,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Each {
    Step,
    Line,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Audience {
    Helm,
    Prime,
    Airgap,
    Local,
    Provisioned,
    Unprovisioned,
    ImportedWindows,
    Leaping,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub fact: Fact,
    #[serde(default)]
    pub is: Vec<String>,
    #[serde(default)]
    pub is_not: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    Airgap,
    Terraform,
    Cni,
    CloudProvider,
    Ingress,
    PodSecurityPolicy,
    OsImage,
}

impl Condition {
    /// Whether it holds for a value of its fact, if that can be told.
    pub fn holds_for(&self, value: &str) -> Option<bool> {
        // Amazon Linux 2023 is not Amazon Linux 2.
        let is_named_by = |name: &String| {
            let parts = value.split_at_checked(name.len());
            parts.is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(name)
                    && !rest.starts_with(|next: char| next.is_alphanumeric() || next == '-')
            })
        };
        if self.is.iter().any(is_named_by) {
            return Some(true);
        }
        (self.is_not.is_empty() || self.is_not.iter().any(is_named_by)).then_some(false)
    }
}

impl Gate {
    /// `before Rancher 2.12`, `after each upgrade of longhorn`.
    pub fn occasion_in_words(&self) -> String {
        let product = match (self.guards.first(), &self.addon, self.distributions.as_slice()) {
            (Some(Action::UpgradeRancher), ..) => "Rancher".into(),
            (Some(Action::UpgradeAddon), addon, _) => addon.clone().unwrap_or("an add-on".into()),
            (Some(Action::ProvisionCluster), ..) => "a new RKE2".into(),
            (_, _, [only]) => only.to_string(),
            _ => "Kubernetes".into(),
        };
        let side = if self.after { "after" } else { "before" };
        match (self.each, &self.at) {
            (None, Some(at)) => format!("{side} {product} {at}"),
            (Some(Each::Line), _) => format!("{side} each minor of {product}"),
            _ => format!("{side} each upgrade of {product}"),
        }
    }
}
