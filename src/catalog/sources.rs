//! Where facts come from.

use serde::Deserialize;

use super::Catalog;
use crate::finding::Confidence;

/// What a row rests on.
#[derive(Debug, Clone, Deserialize)]
pub struct Basis {
    /// Keys of the `sources` table, the best first.
    pub source: Vec<String>,
    pub confidence: Confidence,
    pub note: Option<String>,
    /// Where rows overlap, the highest counts. That of the built-in ones is 0.
    #[serde(default)]
    pub layer: i32,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub title: String,
    pub url: String,
}

impl Source {
    /// Whether its address is one that a Markdown link can hold as it is.
    pub fn has_address(&self) -> bool {
        (self.url.starts_with("https://") || self.url.starts_with("http://"))
            && !self.url.contains(|it: char| it.is_whitespace() || "<>\"`\\".contains(it))
    }
}

impl Catalog {
    pub(crate) fn source(&self, key: &str) -> Option<Source> {
        let on_github = || {
            let title = file_of(key).map(|[repository, commit, path]| format!("{repository}: {path} at {commit}"));
            Some(Source { url: github_address(key)?, title: title.unwrap_or_else(|| key.into()) })
        };
        self.tables.sources.get(key).cloned().or_else(on_github)
    }

    /// The address of the best source.
    pub(crate) fn address(&self, basis: &Basis) -> String {
        let url = |key: &String| self.tables.sources.get(key).map(|it| it.url.clone()).or_else(|| github_address(key));
        basis.source.iter().find_map(url).unwrap_or_default()
    }
}

/// The parts of a key such as `rancher/rancher@v2.9.3:chart/Chart.yaml`.
fn file_of(key: &str) -> Option<[&str; 3]> {
    let (at, path) = key.split_once(':')?;
    at.split_once('@').map(|(repository, commit)| [repository, commit, path])
}

/// Of such a file, or of a thread such as `rancher/rancher#40000`.
fn github_address(key: &str) -> Option<String> {
    match key.split_once('#').filter(|(_, number)| number.parse::<u32>().is_ok()) {
        Some((repository, number)) => Some(["https://github.com", repository, "issues", number].join("/")),
        None => file_of(key)
            .map(|[repository, commit, path]| ["https://github.com", repository, "blob", commit, path].join("/")),
    }
}
