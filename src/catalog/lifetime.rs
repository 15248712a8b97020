//! When support ends.

use chrono::NaiveDate;
use serde::Deserialize;

use super::{Basis, Catalog, run};
use crate::date::Date;
use crate::version::{Distribution, Minor, Version, WindowsRelease};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KubernetesMinor {
    pub minor: Minor,
    #[serde(default)]
    pub planned: bool,
    pub released: Date,
    pub active_end: Option<Date>,
    pub eol: Option<Date>,
    pub latest_patch: Option<Version>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DistributionEnd {
    pub distribution: Distribution,
    #[serde(default)]
    pub windows: bool,
    pub eol: Date,
    #[serde(flatten)]
    pub basis: Basis,
}

/// What is known of the last day of support.
#[derive(Debug, Clone, Copy)]
pub enum Lifetime<'a> {
    Ends(Date, &'a Basis),
    /// No date is known, but a line outlasts the older ones and does not outlast the newer.
    Between(Option<Date>, Option<Date>),
}

impl<'a> Lifetime<'a> {
    /// Whether support ended before `day`, if that can be told.
    pub fn is_over(self, day: NaiveDate) -> Option<bool> {
        match self {
            Self::Ends(end, _) => Some(end.day < day),
            Self::Between(Some(earliest), _) if day <= earliest.day => Some(false),
            Self::Between(_, Some(latest)) if latest.day < day => Some(true),
            Self::Between(..) => None,
        }
    }

    /// Whether support is known to have ended before `day`.
    pub fn has_ended(self, day: NaiveDate) -> bool {
        self.is_over(day) == Some(true)
    }

    pub fn end(self) -> Option<Date> {
        match self {
            Self::Ends(end, _) => Some(end),
            Self::Between(..) => None,
        }
    }

    pub fn basis(self) -> Option<&'a Basis> {
        match self {
            Self::Ends(_, basis) => Some(basis),
            Self::Between(..) => None,
        }
    }

    /// The lifetime of `wanted`, among lines given oldest first.
    fn among(wanted: Minor, lines: impl Iterator<Item = (Minor, Option<Date>, &'a Basis)>) -> Self {
        let mut earliest = None;
        for (line, end, basis) in lines {
            match end {
                Some(end) if line == wanted => return Self::Ends(end, basis),
                Some(_) if line > wanted => return Self::Between(earliest, end),
                _ => earliest = earliest.max(end),
            }
        }
        Self::Between(earliest, None)
    }
}

impl Catalog {
    pub(crate) fn kubernetes(&self, minor: Minor) -> Option<&KubernetesMinor> {
        run(&self.tables.kubernetes, minor, |row| row.minor).first()
    }

    pub(crate) fn rancher_lifetime(&self, line: Minor) -> Lifetime<'_> {
        Lifetime::among(line, self.tables.rancher_lines.iter().map(|row| (row.line, row.eol, &row.basis)))
    }

    pub(crate) fn kubernetes_lifetime(&self, minor: Minor) -> Lifetime<'_> {
        Lifetime::among(minor, self.tables.kubernetes.iter().map(|row| (row.minor, row.eol, &row.basis)))
    }

    /// A cloud's standard support of a minor; for RKE1, RKE2 and K3s, that of upstream. Harvester's is not known.
    pub(crate) fn cluster_lifetime(&self, distribution: Distribution, minor: Minor) -> Lifetime<'_> {
        if Distribution::SELF_HOSTED.contains(&distribution) {
            return self.kubernetes_lifetime(minor);
        }
        Lifetime::among(
            minor,
            self.cloud_minors(distribution).iter().map(|row| (row.minor, row.standard_end, &row.basis)),
        )
    }

    pub(crate) fn windows_lifetime(&self, release: &WindowsRelease) -> Lifetime<'_> {
        self.windows_server(release).map_or(Lifetime::Between(None, None), |row| Lifetime::Ends(row.end(), &row.basis))
    }

    /// The end of the distribution itself, which comes sooner for clusters with Windows nodes.
    pub(crate) fn distribution_end(&self, distribution: Distribution, has_windows: bool) -> Option<&DistributionEnd> {
        let applies = |row: &&DistributionEnd| row.distribution == distribution && (has_windows || !row.windows);
        self.tables.distribution_ends.iter().filter(applies).min_by_key(|row| row.eol)
    }
}
