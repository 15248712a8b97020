//! The time for which one line of a product is supported.

use chrono::NaiveDate;

use super::{Deadline, DeadlineKind};
use crate::catalog::{Catalog, CloudPrice, Lifetime, SystemLine};
use crate::date::Date;
use crate::sorting::SortSlice;
use crate::version::{Distribution, Minor, WindowsRelease};

const HOURS_IN_A_YEAR: f64 = 8_760.0;

#[derive(Debug, Clone)]
pub struct Period<'a> {
    /// `Rancher 2.8`.
    pub name: String,
    pub start: Option<Date>,
    /// Of standard support.
    pub lifetime: Lifetime<'a>,
    /// The last day of the support that a cloud sells after that.
    pub extended_end: Option<Date>,
    /// What a cluster has to be on to get that.
    pub opt_in: Option<&'a str>,
    /// The days before and after the end on which something else happens.
    milestones: Vec<Deadline>,
    price: Option<&'a CloudPrice>,
}

impl<'a> Period<'a> {
    fn new(name: String, start: Option<Date>, lifetime: Lifetime<'a>) -> Self {
        Self { name, start, lifetime, extended_end: None, opt_in: None, milestones: Vec::new(), price: None }
    }

    pub fn unknown(name: String) -> Self {
        Self::new(name, None, Lifetime::Between(None, None))
    }

    pub(super) fn with(mut self, kind: DeadlineKind, date: Option<Date>) -> Self {
        self.milestones.extend(date.map(|date| Deadline::new(kind, date)));
        self
    }

    pub fn rancher(catalog: &'a Catalog, line: Minor) -> Self {
        let row = catalog.rancher_line(line);
        Self::new(format!("Rancher {line}"), row.map(|it| it.first_release), catalog.rancher_lifetime(line))
            .with(DeadlineKind::FullSupportEnds, row.and_then(|it| it.maintenance_end))
    }

    pub fn kubernetes(catalog: &'a Catalog, minor: Minor) -> Self {
        let start = catalog.kubernetes(minor).filter(|row| !row.planned).map(|row| row.released);
        Self::new(format!("Kubernetes {minor}"), start, catalog.kubernetes_lifetime(minor))
    }

    /// RKE1, RKE2 and K3s support a minor for as long as Kubernetes does.
    pub fn cluster(catalog: &'a Catalog, distribution: Distribution, minor: Minor) -> Self {
        let period =
            |start| Self::new(format!("{distribution} {minor}"), start, catalog.cluster_lifetime(distribution, minor));
        let Some(row) = catalog.cloud_minor(distribution, minor) else {
            let line = catalog
                .tables
                .distribution_lines
                .iter()
                .find(|it| (it.distribution, it.minor) == (distribution, minor));
            let releases = catalog.releases(distribution, minor).iter().filter(|release| release.status.is_none());
            let first = releases.map(|release| catalog.publication(release)).min().map(Date::from);
            return period(line.and_then(|line| line.first_release).or(first));
        };
        let extended_end = row.extended_end.as_ref().and_then(|end| end.0);
        let price = catalog.tables.cloud_prices.iter().find(|price| price.provider == distribution);
        let start = row.available.or(row.available_by).filter(|_| !row.planned);
        let opt_in = catalog.cloud(distribution).and_then(|it| it.opt_in.as_deref()).filter(|_| extended_end.is_some());
        let forced = if opt_in.is_some() { row.standard_end } else { extended_end.or(row.standard_end) };
        Self { extended_end, opt_in, price: price.filter(|_| extended_end.is_some()), ..period(start) }
            .with(DeadlineKind::ForcedUpgrade, row.extended_end.as_ref().and(forced))
            .with(DeadlineKind::OptionalSupportEnds, opt_in.and(extended_end))
    }

    pub fn distribution(catalog: &'a Catalog, distribution: Distribution, has_windows: bool) -> Option<Self> {
        let end = catalog.distribution_end(distribution, has_windows)?;
        let name = format!("{distribution}{}", if end.windows { " with Windows nodes" } else { "" });
        Some(Self::new(name, None, Lifetime::Ends(end.eol, &end.basis)))
    }

    pub fn windows(catalog: &'a Catalog, release: &WindowsRelease) -> Self {
        let server = catalog.windows_server(release);
        let mainstream_end = server.filter(|it| it.extended_end.0.is_some()).map(|it| it.mainstream_end);
        Self::new(format!("Windows {release}"), server.map(|it| it.released), catalog.windows_lifetime(release))
            .with(DeadlineKind::FullSupportEnds, mainstream_end)
    }

    /// The same for the nodes of a cluster. A cloud may drop a release before Microsoft does.
    pub fn windows_on(catalog: &'a Catalog, distribution: Option<Distribution>, release: &WindowsRelease) -> Self {
        let mut rows = distribution.into_iter().flat_map(|it| catalog.windows_support(it, release));
        let Some((row, end)) = rows.find_map(|row| Some((row, row.eol?))) else {
            return Self::windows(catalog, release);
        };
        Self::new(format!("Windows {release} on {}", row.distribution), None, Lifetime::Ends(end, &row.basis))
    }

    /// Some have long-term lines, so one line's end says nothing of another's.
    pub fn addon(catalog: &'a Catalog, name: &str, line: Minor) -> Self {
        let row = catalog.addon_line(name, line);
        let end = row.and_then(|row| Some(Lifetime::Ends(row.eol?, &row.basis)));
        Self::new(
            format!("{} {line}", catalog.addon_title(name)),
            row.and_then(|it| it.released),
            end.unwrap_or(Lifetime::Between(None, None)),
        )
    }

    /// That of a line of the nodes' system, if its end is known.
    pub fn system(catalog: &'a Catalog, row: &'a SystemLine) -> Option<Self> {
        let period = Self::new(catalog.release_of(row).to_string(), row.released, row.lifetime());
        row.eol.map(|_| period.with(DeadlineKind::OptionalSupportEnds, row.extended_end))
    }

    /// The time that all of `each` are in standard support, if there is any.
    pub fn shared(name: String, each: &[Self]) -> Option<Self> {
        let start = each.iter().map(|it| it.start).collect::<Option<Vec<_>>>()?.into_iter().max()?;
        let lifetime =
            each.iter().map(|it| it.lifetime).min_by_key(|it| it.end().map_or(NaiveDate::MAX, |end| end.day))?;
        (!lifetime.has_ended(start.day)).then(|| Self::new(name, Some(start), lifetime))
    }

    /// `Support for Rancher 2.6 ended on 2024-04-30`.
    pub fn describe(&self, today: NaiveDate) -> String {
        let kind = if self.extended_end.is_some() { "Standard support" } else { "Support" };
        format!("{kind} for {} {}", self.name, self.end_in_words(today))
    }

    /// `Rancher 2.6, whose support ended on 2024-04-30`.
    pub fn named(&self, today: NaiveDate) -> String {
        let kind = if self.extended_end.is_some() { "standard support" } else { "support" };
        format!("{}, whose {kind} {}", self.name, self.end_in_words(today))
    }

    fn end_in_words(&self, today: NaiveDate) -> String {
        match (self.lifetime.end(), self.lifetime.has_ended(today)) {
            (Some(end), true) => format!("ended {}", end.when()),
            (Some(end), false) => format!("ends {}", end.when()),
            (None, true) => "has ended".into(),
            (None, false) => "ends on a day that is not known".into(),
        }
    }

    /// All its deadlines, past or not, in order.
    pub fn deadlines(&self) -> Vec<Deadline> {
        let kind =
            if self.extended_end.is_some() { DeadlineKind::StandardSupportEnds } else { DeadlineKind::SupportEnds };
        let end = self.lifetime.end().map(|date| Deadline::new(kind, date));
        let mut all: Vec<Deadline> = end.into_iter().chain(self.milestones.iter().cloned()).collect();
        all.order_by_key(|deadline| deadline.date);
        all
    }

    /// What staying on after standard support costs.
    pub fn price(&self) -> Option<(String, &'a CloudPrice)> {
        let price @ CloudPrice { standard, extended, listed, .. } = self.price?;
        let yearly = standard
            .parse::<f64>()
            .ok()
            .zip(extended.parse::<f64>().ok())
            .map(|(low, high)| (high - low) * HOURS_IN_A_YEAR);
        let yearly = yearly.map(|dollars| format!(", or {dollars:.0} more a year")).unwrap_or_default();
        let date = listed.map_or("An undated list price".into(), |date| format!("The list price of {date}"));
        Some((
            format!(
                "{date} for extended support is {extended} US dollars for each cluster and hour, in place of {standard}{yearly}."
            ),
            price,
        ))
    }
}
