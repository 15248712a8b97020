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
        let thread = || {
            let (repository, number) = key.split_once('#')?;
            let number: u32 = number.parse().ok()?;
            Some(Source { title: key.into(), url: format!("https://github.com/{repository}/issues/{number}") })
        };
        let file = || {
            let ((repository, commit), path) =
                key.split_once(':').and_then(|(at, path)| Some((at.split_once('@')?, path)))?;
            let url = format!("https://github.com/{repository}/blob/{commit}/{path}");
            Some(Source { title: format!("{repository}: {path} at {commit}"), url })
        };
        self.tables.sources.get(key).cloned().or_else(thread).or_else(file)
    }

    /// The address of the best source.
    pub(crate) fn address(&self, basis: &Basis) -> String {
        let url = |key: &String| {
            self.tables.sources.get(key).map(|it| it.url.clone()).or_else(|| Some(self.source(key)?.url))
        };
        basis.source.iter().find_map(url).unwrap_or_default()
    }
}
