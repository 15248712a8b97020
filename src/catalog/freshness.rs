//! Up to which day each product's releases are known, and so how old a result's facts are.

use chrono::NaiveDate;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Catalog;
use crate::date::{Date, relative};
use crate::finding::{Finding, Rule, Severity};
use crate::sorting::SortIterator;
use crate::text::list;
use crate::version::Distribution;

/// Rancher and its distributions release every month.
const STALE_AFTER_DAYS: i64 = 30;

#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct KnownReleases {
    pub product: String,
    pub through: Date,
}

/// Something that has releases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product<'a> {
    Rancher,
    Distribution(Distribution),
    Addon(&'a str),
}

impl<'a> Product<'a> {
    /// What a result rests on if it is about no estate.
    pub const MAIN: [Self; 3] =
        [Self::Rancher, Self::Distribution(Distribution::Rke2), Self::Distribution(Distribution::K3s)];

    /// RKE1 gets no more releases, and its clusters go on as RKE2.
    pub fn key(self) -> &'a str {
        match self {
            Self::Rancher => "rancher",
            Self::Distribution(Distribution::Rke1) => Distribution::Rke2.key(),
            Self::Distribution(distribution) => distribution.key(),
            Self::Addon(name) => name,
        }
    }
}

impl Catalog {
    fn known_releases(&self, products: &[Product]) -> impl Iterator<Item = &KnownReleases> {
        self.tables.known_releases.iter().filter(|row| products.iter().any(|it| it.key() == row.product))
    }

    /// The day up to which the releases of all `products` are known.
    pub(crate) fn known_through(&self, products: &[Product]) -> NaiveDate {
        let earliest = |products| self.known_releases(products).map(|row| row.through.day).min();
        earliest(products).or_else(|| earliest(&Product::MAIN)).unwrap_or(self.date)
    }

    /// Whether a release that the catalog lacks can have come out by `day`.
    pub(crate) fn may_lack_releases(&self, product: Product, day: NaiveDate) -> bool {
        self.known_through(&[product]) < day
    }

    /// `Rancher`, `RKE2`, `Argo CD`.
    pub(crate) fn product_title(&self, key: &str) -> String {
        match key.parse::<Distribution>() {
            Ok(distribution) => distribution.to_string(),
            Err(_) if key == Product::Rancher.key() => "Rancher".into(),
            Err(_) => self.addon_title(key).into(),
        }
    }

    /// Names those of `products` that have probably had releases since.
    pub(crate) fn staleness(&self, products: &[Product], as_of: NaiveDate) -> Option<Finding> {
        let stale =
            self.known_releases(products).filter(|row| (as_of - row.through.day).num_days() >= STALE_AFTER_DAYS);
        let stale: Vec<_> = stale.ordered_by_key(|row| row.through).collect();
        let days = stale.chunk_by(|a, b| a.through == b.through).map(|rows| {
            let (titles, day) = (rows.iter().map(|row| self.product_title(&row.product)), rows[0].through.day);
            format!("{} up to {day} ({})", list(titles, "and"), relative(day, as_of))
        });
        let text = format!(
            "Newer releases are likely. The catalog knows those of {}. Run `ranchpath data update`, or upgrade ranchpath.",
            days.format(", and of ")
        );
        (!stale.is_empty()).then(|| Finding::new(Severity::Warning, Rule::StaleCatalog, text))
    }
}
