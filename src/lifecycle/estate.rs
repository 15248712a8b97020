//! The periods of support of everything that an estate runs.

use chrono::NaiveDate;
use indexmap::IndexMap;

use super::{DeadlineKind, Period};
use crate::catalog::{Catalog, Edition};
use crate::estate::{Cluster, Estate, Install, Rancher, Successor};
use crate::version::{Distribution, Minor, Version, WindowsRelease};

impl<'a> Period<'a> {
    /// Each thing that an estate runs, once, with the clusters that run it.
    pub fn in_estate(catalog: &'a Catalog, estate: &Estate, day: NaiveDate) -> Vec<(Self, Vec<String>)> {
        let is_embedded = |cluster: &Cluster| {
            cluster.local && estate.rancher_of(cluster.rancher).is_some_and(|it| it.install == Install::Docker)
        };
        let mut shared = IndexMap::<String, (Self, Vec<String>)>::new();
        for cluster in estate.clusters.iter().filter(|cluster| !is_embedded(cluster)) {
            for period in Self::of_cluster(catalog, cluster) {
                let (_, clusters) = shared.entry(period.name.clone()).or_insert((period, Vec::new()));
                if clusters.last() != Some(&cluster.name) {
                    clusters.push(cluster.name.clone());
                }
            }
        }
        let ranchers = [&estate.rancher, &estate.new_rancher].into_iter().flatten();
        ranchers.map(|it| (Self::of_rancher(catalog, it, day), Vec::new())).chain(shared.into_values()).collect()
    }

    fn of_rancher(catalog: &'a Catalog, rancher: &Rancher, day: NaiveDate) -> Self {
        let Some(version) = &rancher.version else { return Self::unknown("Rancher, version unknown".into()) };
        let releases =
            catalog.rancher_releases(version.minor()).iter().filter(|it| it.is_out_by(day) && !it.unconfirmed);
        let has_gone_prime = releases.clone().next_back().is_some_and(|newest| !newest.is_for(Edition::Community));
        let last = releases.rev().find(|it| it.is_for(Edition::Community)).and_then(|it| it.date());
        let last = last.filter(|_| has_gone_prime && rancher.edition == Edition::Community);
        Self::rancher(catalog, version.minor()).with(DeadlineKind::CommunityPatchesEnd, last)
    }

    /// Those of a cluster's distribution, its minor version and its Windows releases.
    pub fn in_cluster(
        catalog: &'a Catalog,
        distribution: Option<Distribution>,
        minor: Option<Minor>,
        windows: &[WindowsRelease],
    ) -> Vec<Self> {
        let whole = distribution.and_then(|it| Self::distribution(catalog, it, !windows.is_empty()));
        let own = match (distribution, minor) {
            (Some(distribution), Some(minor)) => Self::cluster(catalog, distribution, minor),
            (Some(distribution), None) => Self::unknown(format!("{distribution}, version unknown")),
            (None, _) => Self::unknown("Distribution unknown".into()),
        };
        let of_windows = windows.iter().map(|release| Self::windows_on(catalog, distribution, release));
        whole.into_iter().chain([own]).chain(of_windows).collect()
    }

    /// The same, with those of its successor, its nodes' systems and its add-ons.
    fn of_cluster(catalog: &'a Catalog, cluster: &Cluster) -> Vec<Self> {
        let (minor, windows) =
            (cluster.version.as_ref().map(Version::minor), cluster.all_windows().unwrap_or_default());
        let mut periods = Self::in_cluster(catalog, cluster.distribution, minor, &windows);
        if let Some(Successor { version, windows, .. }) = &cluster.successor {
            periods.extend(Self::in_cluster(catalog, Some(Distribution::Rke2), Some(version.minor()), windows));
        }
        periods.extend(cluster.systems(catalog).into_iter().filter_map(|it| Self::system(catalog, it.line?)));
        // A chart has no end of life of its own.
        let is_addon =
            |name| catalog.addon(name).is_some() || catalog.chart(name).is_none() && !catalog.is_bundled(name);
        let addons = cluster.addons.iter().filter(|(name, _)| is_addon(name));
        periods.extend(addons.map(|(name, addon)| match addon.application() {
            Some(version) => Self::addon(catalog, name, version.minor()),
            None => Self::unknown(format!("{}, version unknown", catalog.addon_title(name))),
        }));
        periods
    }
}
