//! The checks of a live cluster. `data/checks.toml` says what each field means.

use serde::Deserialize;

use super::Basis;
use crate::action::Action;
use crate::conditions::Condition;
use crate::version::{Distribution, Minor};

/// What to read from a cluster, and a jq filter that yields what is wrong.
#[derive(Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    #[serde(default)]
    pub resource: String,
    pub name: Option<String>,
    /// `*` stands for every namespace.
    pub namespace: Option<String>,
    pub selector: Option<String>,
    pub path: Option<String>,
    #[serde(default)]
    pub lines: String,
    pub since: Option<Minor>,
    pub filter: String,
    /// What the filter's output is, such as `these nodes run Amazon Linux 2`.
    pub problem: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HealthCheck {
    pub id: String,
    pub guards: Vec<Action>,
    #[serde(default)]
    pub distributions: Vec<Distribution>,
    pub addon: Option<String>,
    #[serde(default)]
    pub only: Condition,
    pub moment: Option<Moment>,
    #[serde(default)]
    pub drains: bool,
    #[serde(default)]
    pub place: ReadOn,
    #[serde(default)]
    pub advice: bool,
    pub probe: Option<Probe>,
    pub action: String,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    Before,
    After,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReadOn {
    #[default]
    Cluster,
    Rancher,
    Records,
    Downstream,
}

/// How Rancher shows that it upgrades a cluster without draining it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Undrained {
    pub distributions: Vec<Distribution>,
    pub provisioned: bool,
    pub probe: Probe,
    #[expect(dead_code, reason = "every row states its source, and this one gives no result to show it in")]
    #[serde(flatten)]
    pub basis: Basis,
}

impl Probe {
    /// In a `path`, it stands for each Linux node.
    pub const NODE: &str = "NODE";
    /// Rancher's record of each Helm release.
    pub const APPS: &str = "apps.catalog.cattle.io";

    pub fn resources(&self) -> impl Iterator<Item = &str> {
        self.resource.split(',').filter(|it| !it.is_empty())
    }

    /// The arguments of `kubectl get` that follow the resource.
    pub fn scope(&self) -> Vec<String> {
        let namespace =
            self.namespace.as_ref().map(|it| if it == "*" { "-A".into() } else { format!("--namespace={it}") });
        let selector = self.selector.as_ref().map(|it| format!("--selector={it}"));
        let if_found = self.name.as_ref().map(|_| "--ignore-not-found".into());
        [self.name.clone(), if_found, namespace, selector].into_iter().flatten().collect()
    }

    /// The labels that its selector asks for, unless that has anything but `KEY=VALUE`.
    pub fn labels(&self) -> Option<Vec<(&str, &str)>> {
        let terms = self.selector.iter().flat_map(|it| it.split(','));
        terms
            .map(|it| it.split_once('=').filter(|(key, value)| !key.ends_with('!') && !value.starts_with('=')))
            .collect()
    }

    pub fn is_for_removals(&self) -> bool {
        self.needs("apis") || self.needs("removed_in")
    }

    /// Whether its filter has this `{word}` to be filled in.
    pub fn needs(&self, word: &str) -> bool {
        self.filter.contains(&format!("{{{word}}}"))
    }
}
