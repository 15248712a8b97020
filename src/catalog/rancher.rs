//! Rancher's lines and releases.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::{Basis, Catalog, run};
use crate::date::Date;
use crate::version::{Minor, Version};

/// Which of Rancher's patches can be had.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Edition {
    /// The public releases.
    #[default]
    Community,
    /// SUSE's subscription, which has the later patches of each line.
    Prime,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RancherLine {
    pub line: Minor,
    pub first_release: Date,
    pub ga: Option<Date>,
    pub maintenance_end: Option<Date>,
    pub eol: Option<Date>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RancherRelease {
    pub version: Version,
    pub released: Option<Date>,
    pub seen: Option<Date>,
    #[serde(default)]
    pub unconfirmed: bool,
    pub editions: Option<Editions>,
    pub chart: Option<semver::VersionReq>,
    pub avoid: Option<String>,
    pub avoid_on: Option<Edition>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum Editions {
    #[strum(to_string = "everyone")]
    Community,
    #[strum(to_string = "community only")]
    CommunityOnly,
    #[strum(to_string = "community and Prime")]
    Both,
    #[strum(to_string = "Prime only")]
    PrimeOnly,
}

/// What is numbered after a line.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Companions {
    pub line: Minor,
    #[serde(default)]
    pub charts: Vec<u16>,
    pub terraform: Option<u16>,
    #[serde(flatten)]
    pub basis: Basis,
}

impl RancherRelease {
    pub fn date(&self) -> Option<Date> {
        self.released.or(self.seen)
    }

    pub fn is_out_by(&self, day: NaiveDate) -> bool {
        self.date().is_some_and(|date| date.day <= day)
    }

    /// Whether nothing is known to keep it from `edition`.
    pub fn is_for(&self, edition: Edition) -> bool {
        let other = match edition {
            Edition::Community => Editions::PrimeOnly,
            Edition::Prime => Editions::CommunityOnly,
        };
        self.editions != Some(other)
    }

    pub fn reason_to_avoid(&self, edition: Edition) -> Option<&str> {
        self.avoid.as_deref().filter(|_| self.avoid_on.is_none_or(|only| only == edition))
    }
}

impl Catalog {
    pub(crate) fn companions(&self, line: Minor) -> Option<&Companions> {
        self.tables.companions.iter().find(|row| row.line == line)
    }

    pub(crate) fn rancher_line(&self, line: Minor) -> Option<&RancherLine> {
        run(&self.tables.rancher_lines, line, |row| row.line).first()
    }

    /// A line's releases, oldest first.
    pub(crate) fn rancher_releases(&self, line: Minor) -> &[RancherRelease] {
        run(&self.tables.rancher_releases, line, |row| row.version.minor())
    }

    /// The release that `version` is, precedes or was built on.
    pub(crate) fn rancher_release(&self, version: &Version) -> Option<&RancherRelease> {
        self.rancher_releases(version.minor()).iter().find(|row| row.version.patch() == version.patch())
    }

    /// The `kubeVersion` of this release's chart, or of the last one before it that was seen.
    pub(crate) fn chart_constraint(&self, version: &Version) -> Option<(&semver::VersionReq, &Basis)> {
        let earlier = self.rancher_releases(version.minor()).iter().rev().filter(|row| row.version <= *version);
        earlier.filter_map(|row| Some((row.chart.as_ref()?, &row.basis))).next()
    }
}
