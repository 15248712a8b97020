//! The Kubernetes minors that each Rancher supports.

use foldhash::HashMap;
use serde::Deserialize;
use strum::{Display, IntoEnumIterator};

use super::{Basis, Catalog};
use crate::sorting::SortSlice;
use crate::version::{Distribution, Minor, Span, Version};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Range {
    pub rancher: Span,
    pub role: RangeRole,
    #[serde(default)]
    pub distributions: Vec<Distribution>,
    pub kubernetes: Option<Span>,
    #[serde(default)]
    pub status: Status,
    pub experimental: Option<Minor>,
    #[serde(default)]
    pub imported_only: bool,
    pub metadata: Option<Span>,
    pub matrix: Option<Span>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RangeRole {
    Local,
    Downstream,
    /// Any conformant cluster, whatever its distribution.
    Imported,
}

/// How far a vendor stands behind something, the furthest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    #[default]
    Ga,
    Ended,
    Preview,
    Unsupported,
}

impl Range {
    pub fn status_of(&self, minor: Minor) -> Status {
        match &self.kubernetes {
            Some(span) if span.has_minor(minor) && self.experimental == Some(minor) => Status::Preview,
            Some(span) if span.has_minor(minor) => self.status,
            _ => Status::Unsupported,
        }
    }

    pub fn takes(&self, minor: Minor) -> bool {
        self.status_of(minor) != Status::Unsupported
    }

    pub fn floor(&self) -> Option<Minor> {
        self.kubernetes.as_ref()?.first_minor()
    }

    pub fn ceiling(&self) -> Option<Minor> {
        self.kubernetes.as_ref()?.last_minor()
    }

    pub fn line(&self) -> Option<Minor> {
        self.rancher.first_minor()
    }

    pub fn covers(&self, role: RangeRole, distribution: Distribution) -> bool {
        self.role == role && (self.distributions.is_empty() || self.distributions.contains(&distribution))
    }
}

/// Where the ranges of each line, role and distribution are in their table, the lowest layer first.
pub(super) type RangePlaces = HashMap<(Minor, RangeRole, Distribution), Vec<usize>>;

pub(super) fn range_places(ranges: &[Range]) -> RangePlaces {
    let mut places = RangePlaces::default();
    for (place, range) in ranges.iter().enumerate() {
        let covered = Distribution::iter().filter(|&it| range.covers(range.role, it));
        for key in covered.filter_map(|it| Some((range.line()?, range.role, it))) {
            places.entry(key).or_default().push(place);
        }
    }
    places.values_mut().for_each(|own| own.order_by_key(|&place| ranges[place].basis.layer));
    places
}

impl Catalog {
    pub(crate) fn range(&self, rancher: &Version, role: RangeRole, distribution: Distribution) -> Option<&Range> {
        let places = self.range_places.get(&(rancher.minor(), role, distribution))?;
        places.iter().map(|&place| &self.tables.ranges[place]).rfind(|range| range.rancher.contains(rancher))
    }

    /// Where `rancher` has no range: the highest minor that the ranges before and after it give grounds for.
    pub(crate) fn likely_ceiling(
        &self,
        rancher: &Version,
        role: RangeRole,
        distribution: Distribution,
    ) -> Option<Minor> {
        let ranges = || self.tables.ranges.iter().filter(|range| range.covers(role, distribution));
        let before = ranges().rfind(|range| range.rancher.ends_before(rancher));
        let after = ranges().find(|range| range.rancher.starts_after(rancher));
        before.and_then(Range::ceiling).max(after.and_then(Range::floor))
    }
}
