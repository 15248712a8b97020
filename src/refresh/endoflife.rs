//! Version 1 of the endoflife.date API. Its flags go stale between builds of the site, so only its dates are read.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Deserialize;

use super::fact::{Batch, Fact, Feed, MergePolicy};
use super::fetch::{Document, Layout};
use crate::catalog::{self, Catalog, System};
use crate::finding::Confidence;
use crate::io::{InputError, json};
use crate::text::quoted;
use crate::version::{Distribution, Minor, Span, Version, WindowsRelease};

pub const ADDRESS: &str = "https://endoflife.date/api/v1/products";
pub const LAYOUT: Layout = Layout { files: &[".json"], only: None };
pub const PRODUCTS: [&str; 14] = [
    "kubernetes",
    "rancher",
    "amazon-eks",
    "azure-kubernetes-service",
    "google-kubernetes-engine",
    "windows-server",
    "argo-cd",
    "calico",
    "cert-manager",
    "cilium",
    "istio",
    "keda",
    "kyverno",
    "longhorn",
];
/// An update is complete only if it includes this many leading entries of `PRODUCTS`.
pub const CORE_PRODUCTS: usize = 5;
const FEED: Feed =
    Feed { name: "endoflife", source: "endoflife-api", title: "endoflife.date", url: "https://endoflife.date" };

#[derive(Deserialize)]
struct Response {
    #[serde(default)]
    generated_at: String,
    result: Product,
}

#[derive(Deserialize)]
struct Product {
    name: String,
    releases: Vec<Cycle>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cycle {
    name: String,
    release_date: Option<NaiveDate>,
    /// The end of active support.
    eoas_from: Option<NaiveDate>,
    eol_from: Option<NaiveDate>,
    /// The end of extended support.
    eoes_from: Option<NaiveDate>,
    latest: Option<Latest>,
    custom: Option<BTreeMap<String, serde_json::Value>>,
}

#[derive(Deserialize)]
struct Latest {
    name: String,
}

fn parse(document: &Document) -> Result<Response, InputError> {
    json::documents(&document.text)?.pop().ok_or_else(|| InputError::new("it is empty"))
}

/// The product whose releases a document of this name lists in full.
pub fn product(name: &str) -> Option<catalog::Product<'_>> {
    match name {
        "kubernetes" | "rancher" | "windows-server" => None,
        "amazon-eks" => Some(catalog::Product::Distribution(Distribution::Eks)),
        "azure-kubernetes-service" => Some(catalog::Product::Distribution(Distribution::Aks)),
        "google-kubernetes-engine" => Some(catalog::Product::Distribution(Distribution::Gke)),
        addon => Some(catalog::Product::Addon(addon)),
    }
}

pub fn is_of_kubernetes(document: &Document) -> bool {
    parse(document).is_ok_and(|answer| answer.result.name == PRODUCTS[0])
}

pub fn read(document: &Document, catalog: &Catalog, today: NaiveDate) -> Result<Batch, InputError> {
    let Response { generated_at, result: Product { name, releases } } = parse(document)?;
    if releases.is_empty() {
        return Err(InputError::new("it lists no release"));
    }
    let mut batch = Batch::new(&FEED, &name, Confidence::Secondary, super::day_of(&generated_at, today));
    let day = batch.day.unwrap_or(today);
    for cycle in releases.iter().filter(|cycle| cycle.release_date.is_some_and(|released| released <= day)) {
        batch.facts.extend(match (name.as_str(), cycle.name.parse::<Minor>()) {
            ("windows-server", _) => cycle.of_windows(catalog),
            _ if let Some(system) = catalog.tables.systems.iter().find(|it| it.feed.as_ref() == Some(&name)) => {
                cycle.of_system(catalog, system)
            }
            (_, Err(_)) => None,
            ("kubernetes", Ok(minor)) => Some(cycle.of_kubernetes(minor)),
            ("rancher", Ok(line)) => catalog.rancher_line(line).map(|_| cycle.of_rancher(line)),
            (_, Ok(minor)) if let Some(catalog::Product::Distribution(cloud)) = product(&name) => {
                cycle.of_cloud(catalog, cloud, minor)
            }
            (addon, Ok(line)) if catalog.addon(addon).is_some() => cycle.of_addon(catalog, addon, line),
            _ => return Err(InputError::new(format!("the catalog has no product {}", quoted(&name)))),
        });
    }
    Ok(batch)
}

impl Cycle {
    fn of_kubernetes(&self, minor: Minor) -> Fact {
        let patch = self.latest.as_ref().and_then(|it| it.name.parse::<Version>().ok());
        Fact::about("kubernetes", &[("minor", &minor)])
            .set("released", self.release_date)
            .set("active_end", self.eoas_from)
            .set("eol", self.eol_from)
            .if_new("latest_patch", patch)
            .clear_if("planned", true)
    }

    /// Until SUSE publishes a line's dates, endoflife.date gives its first tag as the release date.
    fn of_rancher(&self, line: Minor) -> Fact {
        Fact::about("rancher_lines", &[("line", &line)])
            .set("ga", self.eol_from.and(self.release_date))
            .set("maintenance_end", self.eoas_from)
            .set("eol", self.eol_from)
    }

    fn of_cloud(&self, catalog: &Catalog, provider: Distribution, minor: Minor) -> Option<Fact> {
        catalog.kubernetes(minor)?;
        let fact = Fact::about("cloud_minors", &[("provider", &provider.key()), ("minor", &minor)])
            .set("available", self.release_date)
            .set("standard_end", self.eol_from)
            .set("extended_end", self.eoes_from);
        Some(fact.clear_if("planned", true))
    }

    /// Skips releases that predate Windows containers. Only LTSC releases have extended support.
    fn of_windows(&self, catalog: &Catalog) -> Option<Fact> {
        let (name, channel) = self.name.split_once('-').unwrap_or((&self.name, "ltsc"));
        let release: WindowsRelease = name.parse().ok().filter(|_| ["ltsc", "sac", "ac"].contains(&channel))?;
        let build: i64 = self.latest.as_ref()?.name.strip_prefix("10.0.")?.split('.').next()?.parse().ok()?;
        let (mainstream_end, extended_end) = match channel {
            "ltsc" => (self.eoas_from?, self.eol_from?.to_string()),
            _ => (self.eol_from?, "none".into()),
        };
        let is_newest = catalog.tables.windows_releases.iter().all(|it| i64::from(it.build) < build);
        let fact = Fact::about("windows_releases", &[("release", &release)])
            .if_new("channel", Some(channel.to_uppercase()))
            .with(MergePolicy::IfNew, "build", Some(build))
            .set("released", self.release_date)
            .set("mainstream_end", Some(mainstream_end))
            .set("extended_end", Some(extended_end));
        (is_newest || catalog.windows_server(&release).is_some()).then_some(fact)
    }

    /// Only the dates of known lines are read. A plan could not use a new line without its cgroup and its upgrade path.
    fn of_system(&self, catalog: &Catalog, system: &System) -> Option<Fact> {
        let is_line = !system.by_major || !self.name.contains('.');
        let row = catalog.read_system(&format!("{} {}", system.name, self.name)).filter(|_| is_line)?.line?;
        let fact = Fact::about("system_lines", &[("system", &system.name), ("line", &row.line)]);
        Some(fact.set("released", self.release_date).set("eol", self.eol_from).set("extended_end", self.eoes_from))
    }

    /// A new line inherits its chart, repository and image from the line before it.
    fn of_addon(&self, catalog: &Catalog, addon: &str, line: Minor) -> Option<Fact> {
        let before = catalog.addon_lines(addon).iter().rfind(|row| row.line <= line)?;
        let supported = self.custom.iter().flatten().find(|(field, _)| field.starts_with("supportedK"));
        let range = supported.and_then(|(_, it)| span(it.as_str()?));
        let fact = Fact::about("addon_lines", &[("addon", &addon), ("line", &line)])
            .set("released", self.release_date)
            .set("eol", self.eol_from)
            .set("kubernetes", range.filter(|it| before.line != line || before.kubernetes.as_ref() != Some(it)))
            .if_new("skipping", Some(before.skipping))
            .if_new("chart", before.chart.as_ref())
            .if_new("repository", before.repository.as_ref())
            .if_new("image", before.image.as_ref());
        Some(fact)
    }
}

/// `1.32 - 1.36`, `1.16+` or `1.23.3 - 1.25`, as minors.
fn span(text: &str) -> Option<Span> {
    let minor = |text: &str| text.parse::<Version>().ok().map(|it| Version::from(it.minor()));
    match (text.split_once('-'), text.trim().strip_suffix('+')) {
        (Some((first, last)), _) => {
            Some(Span { first: Some(minor(first)?), last: Some(minor(last)?) }).filter(Span::is_in_order)
        }
        (_, Some(first)) => Some(Span { first: Some(minor(first)?), last: None }),
        _ => None,
    }
}
