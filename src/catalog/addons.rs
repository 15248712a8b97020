//! What runs beside Kubernetes and has a range of its own.

use std::cmp::Ordering;

use serde::Deserialize;

use super::{Basis, Catalog, run};
use crate::date::Date;
use crate::version::{Minor, Span};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddonName {
    pub name: String,
    pub title: String,
    pub repository: Option<String>,
    #[serde(default)]
    pub irreversible: bool,
    #[serde(default)]
    pub tool: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddonLine {
    pub addon: String,
    pub line: Minor,
    pub released: Option<Date>,
    pub eol: Option<Date>,
    pub kubernetes: Option<Span>,
    pub enforced: Option<Span>,
    #[serde(rename = "from")]
    pub upgradable_from: Option<Span>,
    #[serde(default)]
    pub skipping: Skipping,
    pub avoid: Option<String>,
    pub chart: Option<String>,
    pub repository: Option<String>,
    pub image: Option<String>,
    #[serde(flatten)]
    pub basis: Basis,
}

/// What an add-on's upgrade takes besides `helm upgrade`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddonProcedure {
    pub addon: String,
    pub notice: Option<String>,
    pub first: Option<String>,
    pub then: Option<String>,
    #[serde(default)]
    pub has_crd_chart: bool,
    pub image_list: Option<String>,
    pub template: Option<String>,
    #[serde(flatten)]
    pub basis: Basis,
}

/// What the makers say about skipping lines to reach this one. A plan skips only where `upgradable_from` allows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Skipping {
    #[default]
    Discouraged,
    /// One line may be skipped, by a canary revision.
    Canary,
    Unsupported,
    Refused,
}

impl AddonProcedure {
    pub fn template_path(&self) -> Option<String> {
        self.template.as_ref().map(|name| format!("addons/{name}.md"))
    }
}

impl AddonLine {
    /// The newest Kubernetes minor that its makers support.
    pub fn newest_minor(&self) -> Option<Minor> {
        self.kubernetes.as_ref()?.last_minor()
    }
}

impl Catalog {
    pub(crate) fn addon(&self, name: &str) -> Option<&AddonName> {
        self.tables.addons.iter().find(|row| row.name == name)
    }

    pub(crate) fn addon_procedure(&self, name: &str) -> Option<&AddonProcedure> {
        self.tables.addon_procedures.iter().find(|row| row.addon == name)
    }

    /// `Argo CD` for `argo-cd`.
    pub(crate) fn addon_title<'a>(&'a self, name: &'a str) -> &'a str {
        self.addon(name).map(|row| &*row.title).or_else(|| Some(&*self.chart(name)?.title)).unwrap_or(name)
    }

    /// The names of those that run in a cluster.
    pub(crate) fn addon_names(&self) -> Vec<&str> {
        self.tables.addons.iter().filter(|row| !row.tool).map(|row| row.name.as_str()).collect()
    }

    /// Those, and the charts. Both stand in an estate's `addons`.
    pub(crate) fn addon_and_chart_names(&self) -> Vec<&str> {
        self.addon_names().into_iter().chain(self.tables.charts.iter().map(|row| &*row.name)).collect()
    }

    /// An add-on's lines, oldest first.
    pub(crate) fn addon_lines(&self, name: &str) -> &[AddonLine] {
        run(&self.tables.addon_lines, Ordering::Equal, |row| row.addon.as_str().cmp(name))
    }

    pub(crate) fn addon_line(&self, name: &str, line: Minor) -> Option<&AddonLine> {
        self.addon_lines(name).iter().find(|row| row.line == line)
    }

    /// Whether a line that states no newest Kubernetes was out of support before `minor` came out. One without an end
    /// of life lasts no longer than the next that has one.
    pub(crate) fn ended_before(&self, line: &AddonLine, minor: Minor) -> bool {
        let eol = || self.addon_lines(&line.addon).iter().filter(|row| row.line >= line.line).find_map(|row| row.eol);
        let upstream = || self.tables.kubernetes.iter().rfind(|row| row.minor <= minor);
        line.newest_minor().is_none() && eol().zip(upstream()).is_some_and(|(eol, it)| eol < it.released)
    }
}
