//! The index of Rancher's own charts: which majors each chart has, and what they are offered on.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use itertools::Itertools;
use serde::Deserialize;

use super::fact::{Batch, Fact, Feed};
use super::fetch::{Document, Layout};
use crate::catalog::{Catalog, Chart};
use crate::finding::Confidence;
use crate::io::{InputError, yaml};
use crate::sorting::SortIterator;
use crate::version::{LineName, Minor, Span, Stage, Version};

pub const LAYOUT: Layout = Layout { files: &["index.yaml"], only: None };
const FEED: Feed = Feed {
    name: "charts",
    source: "rancher-charts-index",
    title: "The index of Rancher's charts",
    url: "https://charts.rancher.io/index.yaml",
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Index {
    entries: BTreeMap<String, Vec<Entry>>,
    generated: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    version: String,
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Annotations {
    #[serde(rename = "catalog.cattle.io/kube-version")]
    kubernetes: String,
    #[serde(rename = "catalog.cattle.io/rancher-version")]
    rancher: String,
}

/// The index of each Rancher line that is in support. Each has the lines before it too.
pub fn branches(catalog: &Catalog, today: NaiveDate) -> Vec<String> {
    let lines = catalog.tables.rancher_lines.iter().filter(|row| !catalog.rancher_lifetime(row.line).has_ended(today));
    let is_out = |line: Minor| catalog.rancher_releases(line).iter().any(|it| !it.unconfirmed && it.is_out_by(today));
    lines.filter(|row| is_out(row.line)).map(|row| format!("release-v{}/index.yaml", row.line)).collect()
}

pub fn read(document: &Document, catalog: &Catalog, today: NaiveDate) -> Result<Batch, InputError> {
    let index: Index = yaml::documents(&document.text)?.pop().unwrap_or_default();
    let mut batch = Batch::new(&FEED, "the charts", Confidence::Primary, super::day_of(&index.generated, today));
    let known = index.entries.iter().filter(|(name, _)| catalog.chart(name).is_some_and(Chart::is_ranchers));
    for (name, entries) in known {
        let releases = entries.iter().filter_map(|entry| {
            let version: Version = entry.version.split('+').next()?.parse().ok()?;
            let rancher = Span::of_constraint(&entry.annotations.rancher).filter(|it| it.first.is_some())?;
            let is_release = *version.stage() == Stage::Released && !entry.version.contains("-rc");
            is_release.then(|| (version, rancher, Span::of_constraint(&entry.annotations.kubernetes)))
        });
        let by_major = releases.into_group_map_by(|(version, ..)| version.minor().major);
        for (major, releases) in by_major.into_iter().ordered_by_key(|(major, _)| *major) {
            // A major has one Rancher line. Some annotations have a slip in their upper end.
            let line = releases.iter().filter_map(|(_, rancher, _)| rancher.first_minor()).max();
            let ranges = releases.iter().filter_map(|(version, _, range)| Some((version, range.as_ref()?)));
            let widest = ranges
                .clone()
                .map(|(_, range)| range.clone())
                .reduce(|a, b| Span { first: a.first.min(b.first), last: a.last.zip(b.last).map(|(a, b)| a.max(b)) });
            let key: [(_, &dyn std::fmt::Display); 2] = [("chart", name), ("line", &LineName::from(major))];
            batch
                .facts
                .push(Fact::about("chart_lines", &key).if_new("rancher", line).set("kubernetes", widest.as_ref()));
            let is_early = |(version, range): &(&Version, &Span)| {
                range.last.is_some()
                    && Some(&range.last) != widest.as_ref().map(|it| &it.last)
                    && catalog.chart_release(name, version).is_none()
            };
            batch.facts.extend(ranges.filter(is_early).map(|(version, range)| {
                Fact::about("chart_releases", &[("chart", name), ("versions", version)]).set("kubernetes", Some(range))
            }));
        }
    }
    if batch.facts.is_empty() { Err(InputError::new("it lists none of Rancher's charts")) } else { Ok(batch) }
}
