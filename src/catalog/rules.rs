//! The sources of the rules, and the gates.

use serde::Deserialize;
use strum::Display;

use super::{Basis, Catalog};
use crate::finding::{Finding, Rule, Severity};
use crate::version::{Distribution, Minor, Version};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleSource {
    pub id: Rule,
    pub strength: Strength,
    pub text: String,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Strength {
    Hard,
    Policy,
    Advice,
}

/// Something to check before the step that first reaches a version.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub id: String,
    pub rancher: Option<Version>,
    pub leaving: Option<Version>,
    pub kubernetes: Option<Minor>,
    #[serde(default)]
    pub distributions: Vec<Distribution>,
    pub only: Option<Audience>,
    pub text: String,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Audience {
    Helm,
    Prime,
    Local,
    ImportedWindows,
}

impl Catalog {
    /// `basis`, or else the rule's own source.
    pub(crate) fn grounds<'a>(&'a self, rule: Rule, basis: Option<&'a Basis>) -> Option<&'a Basis> {
        basis.or_else(|| self.rule(rule).map(|row| &row.basis))
    }

    /// The finding with the source and confidence of `basis`.
    pub(crate) fn cite(&self, finding: Finding, basis: Option<&Basis>) -> Finding {
        Finding { source: basis.map(|it| self.address(it)), confidence: basis.map(|it| it.confidence), ..finding }
    }

    pub(crate) fn note(&self, rule: Rule, basis: Option<&Basis>, text: String) -> Finding {
        self.cite(Finding::new(Severity::Note, rule, text), self.grounds(rule, basis))
    }

    pub(crate) fn rule(&self, rule: Rule) -> Option<&RuleSource> {
        self.tables.rules.iter().find(|row| row.id == rule)
    }
}
