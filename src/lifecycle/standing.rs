//! Where one thing in an estate stands in its support.

use chrono::NaiveDate;
use indexmap::IndexMap;
use serde::Serialize;
use strum::Display;

use super::Period;
use crate::catalog::{Catalog, Edition};
use crate::date::Date;
use crate::estate::{Cluster, Estate, Install, Rancher};
use crate::finding::Confidence;
use crate::version::{Distribution, Minor};

/// A Rancher, a cluster's minor or distribution, a Windows release or an add-on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Such as `Rancher 2.8` or `EKS 1.31`.
    pub name: String,
    /// The clusters that run it. A Rancher has none.
    pub clusters: Vec<String>,
    /// On the day that was asked about.
    pub support: Support,
    /// The last day of standard support, if that is known.
    pub until: Option<NaiveDate>,
    /// The first of its deadlines that has not passed.
    pub next: Option<Deadline>,
    /// All of them, in order.
    pub deadlines: Vec<Deadline>,
    /// The address of the dates' source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// How sure they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
}

/// How far something is supported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Support {
    /// In standard support.
    Supported,
    /// Past that, in the time of a cloud's extended support. On AKS and GKE a cluster has to opt in to that.
    Extended,
    /// Out of support.
    Ended,
    /// A version or a date is missing.
    Unknown,
}

/// The last day before something changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Deadline {
    /// What changes.
    pub kind: DeadlineKind,
    /// One that is known only to the month counts as the month's last day.
    pub date: NaiveDate,
    /// Whether it is one of those.
    pub month_only: bool,
}

/// What changes after a deadline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DeadlineKind {
    /// The line's later patches are for Rancher Prime only.
    #[strum(to_string = "last community patch")]
    CommunityPatchesEnd,
    /// From then on it gets only security and critical fixes.
    #[strum(to_string = "end of full support")]
    FullSupportEnds,
    /// From then on a cloud charges for extended support.
    #[strum(to_string = "end of standard support")]
    StandardSupportEnds,
    /// Its end of life.
    #[strum(to_string = "end of support")]
    SupportEnds,
    /// From then on a cloud may upgrade the cluster by force.
    #[strum(to_string = "forced upgrade")]
    ForcedUpgrade,
    /// The end of the extended support that a cluster gets only by opting in.
    #[strum(to_string = "end of opt-in support")]
    OptionalSupportEnds,
}

impl Deadline {
    pub(super) fn new(kind: DeadlineKind, date: Date) -> Self {
        Self { kind, date: date.day, month_only: date.month_only }
    }

    pub(crate) fn when(&self) -> Date {
        Date { day: self.date, month_only: self.month_only }
    }
}

impl Standing {
    pub(crate) fn of(catalog: &Catalog, period: &Period, clusters: Vec<String>, day: NaiveDate) -> Self {
        let support = match period.lifetime.is_over(day) {
            Some(false) if period.start.or(period.lifetime.end()).is_none() => Support::Unknown,
            Some(false) => Support::Supported,
            Some(true) if period.extended_end.is_some_and(|end| day <= end.day) => Support::Extended,
            Some(true) => Support::Ended,
            None => Support::Unknown,
        };
        let (deadlines, basis) = (period.deadlines(), period.lifetime.basis());
        Self {
            name: period.name.clone(),
            clusters,
            support,
            until: period.lifetime.end().map(|end| end.day),
            next: deadlines.iter().find(|it| it.date >= day && it.kind != DeadlineKind::CommunityPatchesEnd).cloned(),
            deadlines,
            source: basis.map(|basis| catalog.address(basis)),
            confidence: basis.map(|basis| basis.confidence),
        }
    }

    /// The end of standard support, as exactly as it is known.
    pub(crate) fn end(&self) -> Option<Date> {
        let is_end = |it: &&Deadline| matches!(it.kind, DeadlineKind::SupportEnds | DeadlineKind::StandardSupportEnds);
        self.deadlines.iter().find(is_end).map(Deadline::when)
    }
}

impl<'a> Period<'a> {
    /// Each thing that an estate runs, once, with the clusters that run it.
    pub fn in_estate(catalog: &'a Catalog, estate: &Estate, day: NaiveDate) -> Vec<(Self, Vec<String>)> {
        let is_embedded = |cluster: &Cluster| {
            cluster.local && estate.rancher_of(cluster.rancher).is_some_and(|it| it.install == Install::Docker)
        };
        let mut shared = IndexMap::<String, (Self, Vec<String>)>::new();
        for cluster in estate.clusters.iter().filter(|cluster| !is_embedded(cluster)) {
            for period in Self::in_cluster(catalog, cluster) {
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

    fn in_cluster(catalog: &'a Catalog, cluster: &Cluster) -> Vec<Self> {
        let mut windows = cluster.all_windows().unwrap_or_default();
        let own = match (cluster.distribution, &cluster.version) {
            (Some(distribution), Some(version)) => Self::cluster(catalog, distribution, version.minor()),
            (Some(distribution), None) => Self::unknown(format!("{distribution}, version unknown")),
            (None, _) => Self::unknown("Distribution unknown".into()),
        };
        let whole = cluster.distribution.and_then(|it| Self::distribution(catalog, it, !windows.is_empty()));
        let successor =
            cluster.successor.as_ref().map(|it| Self::cluster(catalog, Distribution::Rke2, it.version.minor()));
        windows.extend(cluster.successor.iter().flat_map(|it| it.windows.iter().cloned()));
        let addon = |name: &str, line: Option<Minor>| match line {
            Some(line) => Self::addon(catalog, name, line),
            None => Self::unknown(format!("{}, version unknown", catalog.addon_title(name))),
        };
        (whole.into_iter().chain([own]).chain(successor))
            .chain(windows.iter().map(|release| {
                let on_cloud = cluster.distribution.and_then(|it| Self::windows_on(catalog, it, release));
                on_cloud.unwrap_or_else(|| Self::windows(catalog, release))
            }))
            .chain(cluster.addons.iter().map(|(name, it)| addon(name, it.version.as_ref().map(|it| it.minor()))))
            .collect()
    }
}
