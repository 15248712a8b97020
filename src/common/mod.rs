//! The Kubernetes minors that several providers all support.

mod provider;

use chrono::NaiveDate;
use itertools::Itertools;
use serde::Serialize;

pub use self::provider::Provider;
use crate::catalog::Catalog;
use crate::date::{Date, relative};
use crate::finding::{Finding, Rule, Severity, put_first};
use crate::io::InputError;
use crate::io::json::FORMAT;
use crate::lifecycle::Period;
use crate::sorting::SortSlice;
use crate::text::list;
use crate::version::Minor;

/// An end of support within this many days gets a warning even if the next minor has no date.
const NEAR_DAYS: i64 = 90;

/// What some providers have in common on one day. It serializes to the JSON that `ranchpath common` prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "common")]
#[non_exhaustive]
pub struct Common {
    format: u32,
    /// The day.
    pub as_of: NaiveDate,
    /// The day up to which the catalog knows the releases that it rests on.
    pub catalog_date: NaiveDate,
    /// Each once.
    pub providers: Vec<Provider>,
    /// The minors that are in standard support on all of them, ascending.
    pub common: Vec<Minor>,
    /// The newest of those.
    pub recommended: Option<Minor>,
    /// The last day on which all of them are known to support it.
    pub until: Option<NaiveDate>,
    /// Who is the first to drop it.
    pub dropped_by: Option<Provider>,
    /// The minor after it.
    pub next: Option<Next>,
    /// The gravest first.
    pub findings: Vec<Finding>,
}

/// The minor after the recommended one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Next {
    /// The minor.
    pub minor: Minor,
    /// Those that do not offer it yet.
    pub held_back_by: Vec<Holdout>,
}

/// A provider that lacks a minor.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Holdout {
    /// The provider.
    pub provider: Provider,
    /// The day on which it gets it, if that is known.
    pub from: Option<NaiveDate>,
}

struct Calendar<'a> {
    catalog: &'a Catalog,
    providers: &'a [Provider],
    as_of: NaiveDate,
}

/// Finds the minors that all of `providers` support on `as_of`.
pub fn common(catalog: &Catalog, providers: &[Provider], as_of: NaiveDate) -> Result<Common, InputError> {
    let is_unknown =
        |it: &&Provider| matches!(it, Provider::Rancher(line) if catalog.rancher_releases(*line).is_empty());
    if let Some(provider) = providers.iter().find(is_unknown) {
        return Err(InputError::new(format!("the catalog has no {}", provider.title())).help("see `ranchpath matrix`"));
    }
    let distinct: Vec<Provider> = providers.iter().copied().unique().collect();
    if distinct.is_empty() {
        return Err(InputError::new("no provider is named").help("name some, such as eks aks gke"));
    }
    let find = |catalog: &Catalog| Calendar { catalog, providers: &distinct, as_of }.common();
    let (mut common, products) = (find(catalog), Provider::products(&distinct));
    let caveats = catalog
        .caveats(&products, as_of, |other| Common { catalog_date: common.catalog_date, ..find(other) } != common);
    put_first(caveats, &mut common.findings);
    Ok(common)
}

impl Provider {
    /// A Rancher line keeps its range after its end of life, which gets a separate warning.
    fn supports(self, period: &Period, day: NaiveDate) -> bool {
        let is_out = period.start.is_some_and(|start| start.day <= day);
        is_out && (matches!(self, Self::Rancher(_)) || !period.lifetime.has_ended(day))
    }

    pub(crate) fn minors(self, catalog: &Catalog, day: NaiveDate) -> Vec<Minor> {
        let all = catalog.tables.kubernetes.iter().map(|row| row.minor);
        all.filter(|&minor| self.supports(&self.period(catalog, minor, day), day)).collect()
    }
}

impl<'a> Calendar<'a> {
    fn periods(&self, minor: Minor) -> impl Iterator<Item = (Provider, Period<'a>)> {
        self.providers.iter().map(move |&provider| (provider, provider.period(self.catalog, minor, self.as_of)))
    }

    /// The first provider to drop a minor, and when.
    fn first_drop(&self, minor: Minor) -> Option<(Date, Provider)> {
        let ends = self.periods(minor).filter_map(|(provider, period)| Some((period.lifetime.end()?, provider)));
        ends.filter(|(end, _)| end.day >= self.as_of).min()
    }

    fn common(&self) -> Common {
        let &Self { catalog, providers, as_of } = self;
        let each: Vec<Vec<Minor>> = providers.iter().map(|provider| provider.minors(catalog, as_of)).collect();
        let common: Vec<Minor> =
            each[0].iter().copied().filter(|minor| each.iter().all(|own| own.contains(minor))).collect();
        let recommended = common.last().copied();
        let next = recommended.map(Minor::next).map(|minor| {
            let lacking = self.periods(minor).filter(|(provider, period)| !provider.supports(period, as_of));
            let held_back_by = lacking.map(|(provider, period)| Holdout {
                provider,
                from: period.start.map(|it| it.day).filter(|&it| it > as_of),
            });
            Next { minor, held_back_by: held_back_by.collect() }
        });
        let mut findings = self.support_caveats(recommended);
        match &next {
            Some(next) => findings.extend(common.iter().filter_map(|&minor| self.gap_warning(minor, next))),
            None => findings.push(none_in_common(providers, &each)),
        }
        findings.order_by_key(|finding| finding.severity);
        let (until, dropped_by) =
            recommended.and_then(|minor| self.first_drop(minor)).map(|(end, by)| (end.day, by)).unzip();
        let (catalog_date, providers) = (catalog.known_through(&Provider::products(providers)), providers.to_vec());
        let format = FORMAT;
        Common { format, as_of, catalog_date, providers, common, recommended, until, dropped_by, next, findings }
    }

    /// Warns if one provider drops `minor` before another offers the next minor.
    fn gap_warning(&self, minor: Minor, next: &Next) -> Option<Finding> {
        let (end, dropper) = self.first_drop(minor)?;
        let lateness = |it: &&Holdout| (it.from.unwrap_or(NaiveDate::MAX), matches!(it.provider, Provider::Rancher(_)));
        let last = next.held_back_by.iter().max_by_key(lateness)?;
        let lack = match last.from {
            Some(from) if from > end.day => format!("{} lacks {} until {from}", last.provider.title(), next.minor),
            None if (end.day - self.as_of).num_days() <= NEAR_DAYS && minor.short_of(next.minor) <= 2 => {
                format!("no day is known for {} on {}", next.minor, last.provider.title())
            }
            None if matches!(last.provider, Provider::Rancher(_)) && minor.next() == next.minor => {
                format!("{} does not take {}", last.provider.title(), next.minor)
            }
            _ => return None,
        };
        let left =
            if minor.next() == next.minor { "That leaves no minor on all of them" } else { "Move off it before then" };
        let (when, distance) = (end.when(), relative(end.day, self.as_of));
        let text = format!("{} drops {minor} {when} ({distance}), and {lack}. {left}.", dropper.title());
        let basis = dropper.period(self.catalog, minor, self.as_of).lifetime.basis();
        Some(self.catalog.cite(Finding::new(Severity::Warning, Rule::Squeeze, text), basis))
    }

    fn support_caveats(&self, recommended: Option<Minor>) -> Vec<Finding> {
        let Some(minor) = recommended else { return Vec::new() };
        let caveat = |(provider, period): (Provider, Period)| {
            let (severity, text) = match period.lifetime.end() {
                _ if period.lifetime.has_ended(self.as_of) => {
                    (Severity::Warning, format!("{} is itself out of support.", provider.title()))
                }
                None => (
                    Severity::Note,
                    format!("It is not known until when {} is supported, so the choice may end sooner.", period.name),
                ),
                Some(_) => return None,
            };
            Some(self.catalog.cite(Finding::new(severity, Rule::EndOfLife, text), period.lifetime.basis()))
        };
        let mut caveats: Vec<Finding> = self.periods(minor).filter_map(caveat).collect();
        if self.providers.iter().any(|it| matches!(it, Provider::Distribution(it) if it.is_hosted())) {
            let text = "A region can lag its provider's calendar, so check those that you use.";
            caveats.push(Finding::new(Severity::Note, Rule::CloudCalendar, text.into()));
        }
        caveats
    }
}

fn none_in_common(providers: &[Provider], each: &[Vec<Minor>]) -> Finding {
    let own = providers.iter().zip(each).map(|(provider, minors)| match &minors[..] {
        [] => format!("{} has none that is known", provider.title()),
        [only] => format!("{} has {only}", provider.title()),
        [first, .., last] => format!("{} has {first} to {last}", provider.title()),
    });
    let text = format!("No minor is in standard support on all of them: {}.", list(own, "and"));
    Finding::new(Severity::Error, Rule::CommonMinor, text)
}
