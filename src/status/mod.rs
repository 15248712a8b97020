//! What in an estate is out of support, or soon will be.

mod advisories;
pub mod promotion;
mod standing;

use chrono::{Days, NaiveDate};
use serde::Serialize;

pub use self::advisories::OpenAdvisory;
pub use self::standing::{Standing, Support};
use crate::catalog::Catalog;
use crate::date::{Date, relative};
use crate::estate::Estate;
use crate::finding::{Finding, Rule, Severity, put_first};
use crate::io::json::FORMAT;
use crate::lifecycle::{DeadlineKind, Period};
use crate::plan::{Start, findings_at_start};
use crate::rules::RancherPair;
use crate::sorting::SortSlice;

/// How long before a cloud's extended-support price applies it is first mentioned.
const PRICE_NOTICE: Days = Days::new(180);

/// An estate's support on one day. It serializes to the JSON that `ranchpath status` prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "status")]
#[non_exhaustive]
pub struct Status {
    format: u32,
    /// The day.
    pub as_of: NaiveDate,
    /// The day up to which the catalog knows the releases that it rests on.
    pub catalog_date: NaiveDate,
    /// For how many days after it everything has to stay in standard support.
    pub within: u16,
    /// Whether no finding is an error.
    pub holds: bool,
    /// What has ended, and then the rest by their next deadlines.
    pub items: Vec<Standing>,
    /// The security advisories that are open on Rancher, the worst first. They do not count for `holds`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub advisories: Vec<OpenAdvisory>,
    /// The gravest first.
    pub findings: Vec<Finding>,
}

/// Checks the support of everything in `estate`, on `as_of` and for `within` days after it.
pub fn status(catalog: &Catalog, estate: &Estate, as_of: NaiveDate, within: u16) -> Status {
    let (items, mut findings) = judge(catalog, estate, as_of, within);
    let products = estate.products();
    let differs = |other: &Catalog| judge(other, estate, as_of, within) != (items.clone(), findings.clone());
    let caveats = catalog.caveats(&products, as_of, differs);
    put_first(caveats, &mut findings);
    let holds = findings.iter().all(|finding| finding.severity != Severity::Error);
    let RancherPair { old, new } = RancherPair::new(catalog, estate, as_of);
    let (advisories, catalog_date) =
        ([old, new].iter().flat_map(advisories::open).collect(), catalog.known_through(&products));
    Status { format: FORMAT, as_of, catalog_date, within, holds, items, advisories, findings }
}

fn judge(catalog: &Catalog, estate: &Estate, as_of: NaiveDate, within: u16) -> (Vec<Standing>, Vec<Finding>) {
    let last_day = as_of.checked_add_days(Days::new(within.into())).unwrap_or(NaiveDate::MAX);
    let periods = Period::in_estate(catalog, estate, as_of).into_iter();
    let mut items: Vec<_> =
        periods.map(|(period, clusters)| (Standing::of(catalog, &period, clusters, as_of), period)).collect();
    items.order_by_key(|(item, _)| match (item.support, &item.next) {
        (Support::Ended, _) => (0, item.until),
        (_, Some(next)) => (1, Some(next.date)),
        (_, None) => (2, None),
    });
    let mut findings = Vec::new();
    for (item, period) in &items {
        let clusters: Vec<Option<&str>> = item.clusters.iter().map(|name| Some(name.as_str())).collect();
        for finding in support_findings(catalog, item, period, as_of, last_day) {
            let about = if clusters.is_empty() { &[None][..] } else { &clusters };
            findings.extend(about.iter().map(|&cluster| finding.clone().about(cluster, None)));
        }
    }
    findings.extend(broken_rules(catalog, estate, as_of));
    findings.extend(estate.clusters.iter().flat_map(|cluster| promotion::findings(catalog, cluster)));
    (items.into_iter().map(|(item, _)| item).collect(), findings)
}

fn support_findings(
    catalog: &Catalog,
    item: &Standing,
    period: &Period,
    as_of: NaiveDate,
    last_day: NaiveDate,
) -> Vec<Finding> {
    let (name, mut findings) = (&item.name, Vec::new());
    let mut say = |severity, rule, basis, text| findings.push(catalog.cite(Finding::new(severity, rule, text), basis));
    let basis = period.lifetime.basis();
    let when = |date: Date| {
        format!("{} {} ({})", if date.day < as_of { "ended" } else { "ends" }, date.when(), relative(date.day, as_of))
    };
    match period.lifetime.is_over(last_day) {
        Some(true) => {
            let undated = if item.support == Support::Ended { "has ended" } else { "ends by then" };
            let kind = if period.extended_end.is_some() { "Standard support" } else { "Support" };
            let text = format!("{kind} for {name} {}.", item.end().map_or(undated.into(), when));
            say(Severity::Error, Rule::EndOfLife, basis, text);
        }
        None => {
            say(Severity::Note, Rule::EndOfLife, None, format!("{name}: it is not known until when it is supported."))
        }
        Some(false) => {}
    }
    for deadline in &item.deadlines {
        let date = deadline.when();
        match deadline.kind {
            DeadlineKind::CommunityPatchesEnd => {
                let when = date.when();
                let text =
                    format!("The community got its last patch of {name} {when}. The later ones are for Prime only.");
                say(Severity::Warning, Rule::PrimeOnly, catalog.grounds(Rule::PrimeOnly, None), text);
            }
            DeadlineKind::ForcedUpgrade if period.lifetime.has_ended(last_day) => {
                let mut text = format!("A cluster on {name} may be upgraded by force after {date}.");
                if let Some((plan, end)) = period.opt_in.zip(period.extended_end) {
                    text += &format!(" Only one on {plan} has extended support, until {end}.");
                }
                say(Severity::Warning, Rule::CloudCalendar, basis, text);
            }
            _ => {}
        }
    }
    let is_near = period.lifetime.has_ended(last_day.max(as_of.checked_add_days(PRICE_NOTICE).unwrap_or(as_of)));
    if let Some((text, price)) = period.price().filter(|_| is_near && item.support != Support::Ended) {
        let severity = if item.support == Support::Extended { Severity::Warning } else { Severity::Note };
        say(severity, Rule::CloudCalendar, Some(&price.basis), format!("{name}: {text}"));
    }
    findings
}

/// The rules that the estate breaks now, and warnings about nodes on different versions.
fn broken_rules(catalog: &Catalog, estate: &Estate, as_of: NaiveDate) -> Vec<Finding> {
    let mut findings = findings_at_start(&Start::of(catalog, estate, as_of).estate);
    findings.retain(|it| it.severity == Severity::Error || it.is(Rule::NodeSkew) || it.is(Rule::HalfUpgraded));
    findings
}
