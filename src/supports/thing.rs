//! A product at a version, as a question names it: `rke2:1.30`, or `RKE2 v1.30`.

use itertools::Itertools;
use strum::VariantNames;

use crate::catalog::{Catalog, Chart, Lifetime, Product, System, SystemRelease};
use crate::estate::{addon_name, plausible_minor, rancher_version, require_release};
use crate::io::{InputError, choose};
use crate::text::quoted;
use crate::version::{Distribution, Minor, Version, WindowsRelease};

const EXAMPLE: &str = "write things such as rancher:2.9, rke2:1.30, ubuntu:24.04 or longhorn:1.6";

#[derive(Debug, Clone)]
pub enum Thing<'a> {
    Rancher(Version),
    /// Without a distribution, it is any conformant cluster.
    Cluster(Option<Distribution>, Version),
    Harvester(Version),
    Windows(WindowsRelease),
    System(SystemRelease<'a>),
    Docker(SystemRelease<'a>),
    Addon(&'a str, Minor),
    Chart(&'a Chart, Version),
}

fn is_version(word: &str) -> bool {
    word.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit())
}

impl<'a> Thing<'a> {
    /// Each name is followed by its version, after a colon, a space, `=` or `-`.
    pub fn all_in(text: &str, catalog: &'a Catalog) -> Result<Vec<Self>, InputError> {
        let (text, mut named) = (text.to_lowercase(), Vec::<(String, String)>::new());
        for word in text.split(|it: char| it.is_whitespace() || ":=,;".contains(it)).filter(|it| !it.is_empty()) {
            let dash = word.match_indices('-').map(|(at, _)| at).find(|&at| is_version(&word[at + 1..]));
            let (name, version) = match dash {
                _ if is_version(word) || word.strip_prefix("sp").is_some_and(is_version) => ("", word),
                Some(at) => (&word[..at], &word[at + 1..]),
                None => (word, ""),
            };
            match named.last_mut().filter(|(_, version)| version.is_empty() || name.is_empty()) {
                Some(last) => {
                    *last = (format!("{} {name}", last.0).trim().into(), format!("{} {version}", last.1).trim().into())
                }
                None => named.push((name.into(), version.into())),
            }
        }
        named.first().ok_or_else(|| InputError::new("nothing is named").help(EXAMPLE))?;
        named.iter().map(|(name, version)| Self::read(name, version, catalog)).collect()
    }

    fn read(name: &str, version: &str, catalog: &'a Catalog) -> Result<Self, InputError> {
        if name.is_empty() || version.is_empty() {
            let lacks = if name.is_empty() { "name" } else { "version" };
            return Err(InputError::new(format!("{} has no {lacks}", quoted(&[name, version].concat()))).help(EXAMPLE));
        }
        if let Ok(distribution) = choose("distribution", if name == "rke" { "rke1" } else { name }) {
            let version: Version = version.parse()?;
            require_release(&version, distribution, catalog)?;
            let is_harvester = distribution == Distribution::Harvester;
            return Ok(if is_harvester {
                Self::Harvester(version)
            } else {
                Self::Cluster(Some(distribution), version)
            });
        }
        match name {
            "rancher" => return rancher_version(version).map(Self::Rancher),
            "kubernetes" | "k8s" => return Ok(Self::Cluster(None, plausible_minor(version, catalog)?.into())),
            "windows" | "windows server" => return version.parse().map(Self::Windows),
            _ => {}
        }
        if let Some(release) = catalog.read_system(&format!("{name} {version}")) {
            return Ok(Self::of_system(release));
        }
        let key = addon_name(name)?;
        let is_ranchers =
            version.parse::<Version>().map_or(true, |it| it.minor().major >= Chart::FIRST_MAJOR_OF_RANCHER);
        let parsed = || if version.contains('.') { version.parse() } else { format!("{version}.0").parse::<Version>() };
        match (catalog.chart(&key), catalog.addon(&key)) {
            (Some(chart), addon) if is_ranchers || addon.is_none() => Ok(Self::Chart(chart, parsed()?)),
            (_, Some(addon)) => Ok(Self::Addon(&addon.name, version.parse::<Version>()?.minor())),
            _ => {
                let systems = catalog.tables.systems.iter().map(|it| &*it.name).collect_vec();
                let main = ["rancher", "kubernetes", "windows"];
                let all = [&main, Distribution::VARIANTS, &systems, &catalog.addon_and_chart_names()].concat();
                Err(InputError::unknown("product", name, &all))
            }
        }
    }

    pub(super) fn of_system(release: SystemRelease<'a>) -> Self {
        if release.system.name == System::DOCKER { Self::Docker(release) } else { Self::System(release) }
    }

    pub(super) fn runs_on_a_cluster(&self) -> bool {
        !matches!(self, Self::Rancher(_) | Self::Cluster(..) | Self::Harvester(_))
    }

    /// The name that a question takes, and the one that people read.
    pub fn product(&self, catalog: &'a Catalog) -> (&'a str, String) {
        match *self {
            Self::Rancher(_) => ("rancher", "Rancher".into()),
            Self::Cluster(Some(distribution), _) => (distribution.key(), distribution.to_string()),
            Self::Cluster(None, _) => ("kubernetes", "Kubernetes".into()),
            Self::Harvester(_) => ("harvester", "Harvester".into()),
            Self::Windows(_) => ("windows", "Windows".into()),
            Self::System(release) | Self::Docker(release) => (&release.system.name, release.system.title.clone()),
            Self::Addon(name, _) => (name, catalog.addon_title(name).into()),
            Self::Chart(chart, _) => (&chart.name, chart.title.clone()),
        }
    }

    pub fn version(&self) -> String {
        match self {
            Self::Chart(_, version)
                if version.patch().is_none() && version.minor().major >= Chart::FIRST_MAJOR_OF_RANCHER =>
            {
                version.minor().major.to_string()
            }
            Self::Rancher(version) | Self::Cluster(_, version) | Self::Harvester(version) | Self::Chart(_, version) => {
                version.to_string()
            }
            Self::Windows(release) => release.to_string(),
            Self::System(release) | Self::Docker(release) => release.number(),
            Self::Addon(_, line) => line.to_string(),
        }
    }

    /// `rke2:1.30`.
    pub fn key(&self, catalog: &'a Catalog) -> String {
        format!("{}:{}", self.product(catalog).0, self.version().replace(' ', "-").to_lowercase())
    }

    /// `RKE2 1.30`.
    pub fn in_words(&self, catalog: &'a Catalog) -> String {
        format!("{} {}", self.product(catalog).1, self.version())
    }

    pub(super) fn lifetime(&self, catalog: &'a Catalog) -> Option<Lifetime<'a>> {
        match self {
            Self::Rancher(version) => Some(catalog.rancher_lifetime(version.minor())),
            Self::Cluster(Some(distribution), version) => {
                Some(catalog.cluster_lifetime(*distribution, version.minor()))
            }
            Self::Cluster(None, version) => Some(catalog.kubernetes_lifetime(version.minor())),
            Self::Windows(release) => Some(catalog.windows_lifetime(release)),
            Self::System(release) | Self::Docker(release) => release.line.map(|row| row.lifetime()),
            Self::Harvester(_) | Self::Addon(..) | Self::Chart(..) => None,
        }
    }

    /// The product whose newest releases the catalog may lack.
    pub(super) fn released_as(&self) -> Option<Product<'a>> {
        match *self {
            Self::Rancher(_) => Some(Product::Rancher),
            Self::Cluster(distribution, _) => distribution.map(Product::Distribution),
            Self::Harvester(_) => Some(Product::Distribution(Distribution::Harvester)),
            Self::Addon(name, _) => Some(Product::Addon(name)),
            _ => None,
        }
    }
}
