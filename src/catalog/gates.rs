//! What has to be done or checked around a step. A known risk is a gate that says which releases it affects.
//! `data/gates.toml` says what each field means.

use serde::Deserialize;

use super::{Basis, Catalog, Probe, Strength};
use crate::action::Action;
use crate::conditions::{Condition, Truth};
use crate::finding::Harm;
use crate::text::list;
use crate::version::{Distribution, Minor, Span, Version};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub id: String,
    pub guards: Vec<Action>,
    pub at: Option<Version>,
    pub each: Option<Each>,
    pub leaving: Option<Version>,
    #[serde(default)]
    pub affects: Vec<Span>,
    #[serde(default)]
    pub bug: bool,
    #[serde(default)]
    pub from: Vec<Span>,
    #[serde(default)]
    pub fixed_in: Vec<Version>,
    #[serde(default)]
    pub distributions: Vec<Distribution>,
    pub addon: Option<String>,
    #[serde(default)]
    pub only: Condition,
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
    pub probe: Option<Probe>,
    pub template: Option<String>,
    pub mirror: Option<String>,
    pub during: Option<String>,
    pub tool_version: Option<Version>,
    #[serde(default)]
    pub strength: Strength,
    pub harm: Option<Harm>,
    pub title: String,
    pub text: String,
    pub action: Option<String>,
    pub afterwards: Option<String>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Each {
    Step,
    Line,
}

impl Catalog {
    /// The gates, and then the risks.
    pub(crate) fn gates(&self) -> impl Iterator<Item = &Gate> + Clone {
        self.tables.gates.iter().chain(&self.tables.risks)
    }
}

impl Gate {
    /// The paths of its `template`, `mirror` and `during`.
    pub fn template_paths(&self) -> [Option<String>; 3] {
        [("gates", &self.template, "md"), ("mirrors", &self.mirror, "md"), ("gates", &self.during, "sh")]
            .map(|(folder, name, extension)| Some(format!("{folder}/{}.{extension}", name.as_ref()?)))
    }

    /// Whether it is a note on the step that it guards, and no step of its own.
    pub fn is_note(&self, applies: Truth) -> bool {
        self.quiet && self.harm.is_none() && applies == Truth::Unknown
    }

    /// Whether it is a step of its own. Work that follows a step always is, so that it cannot be forgotten.
    pub fn is_step(&self, applies: Truth) -> bool {
        match applies {
            Truth::Yes => !self.quiet || self.harm.is_none(),
            _ => self.after && !self.is_note(applies),
        }
    }

    /// Whether it is in the list of risks of the step that it guards.
    pub fn is_listed(&self, applies: Truth) -> bool {
        !self.after && !self.is_note(applies) && (self.harm.is_some() || applies == Truth::Unknown)
    }

    pub fn harm(&self) -> Harm {
        self.harm.unwrap_or(if self.strength == Strength::Hard { Harm::Blocked } else { Harm::Degraded })
    }

    /// How often it is due, if more than once.
    pub fn repetition(&self) -> Option<Each> {
        self.each.or(self.bug.then_some(Each::Step))
    }

    /// `before Rancher 2.12`, `after each upgrade of longhorn`.
    pub fn when_in_words(&self) -> String {
        let (side, product) = (if self.after { "after" } else { "before" }, self.product_in_words());
        match (self.each, &self.at) {
            (None, None) => format!("{side} {product} {}", list(self.affects.iter().map(Span::in_words), "or")),
            (None, Some(at)) => format!("{side} {product} {at}"),
            (Some(Each::Line), _) => format!("{side} each minor of {product}"),
            _ => format!("{side} each upgrade of {product}"),
        }
    }

    /// Its text, for no step in particular.
    pub fn text_in_general(&self) -> String {
        let text = self.text.replace("{to}", "X").replace("{line}", "X").replace("{addon}", "the add-on");
        let text = text.replace("{charts}", "its own major").replace("{terraform}", "its own major");
        text.replace("{flags}", "some flags and feature gates")
    }

    pub fn product_in_words(&self) -> String {
        match (self.guards.first(), &self.addon, self.distributions.as_slice()) {
            (Some(Action::UpgradeRancher), ..) => "Rancher".into(),
            (Some(Action::UpgradeAddon), addon, _) => addon.clone().unwrap_or("an add-on".into()),
            (Some(Action::ProvisionCluster), ..) => "a new RKE2".into(),
            (_, _, few @ ([_] | [_, _])) => list(few, "or"),
            _ => "Kubernetes".into(),
        }
    }
}
