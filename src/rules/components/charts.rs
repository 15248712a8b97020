//! One of Rancher's charts takes the major of each Rancher line, as soon as Rancher is on that line. Another chart states
//! only its oldest Kubernetes, so it moves only when a goal names it.

use chrono::NaiveDate;

use super::{Component, ComponentKind, Host, Kind};
use crate::catalog::{Basis, Catalog, Chart, ChartLine};
use crate::estate::{Addon, Cluster, Targets};
use crate::finding::{Reason, Rule};
use crate::rules::{ClusterState, Objections, RancherRules, Weight};
use crate::sorting::SortIterator;
use crate::version::{Distribution, Minor, Span, Version};

/// A rollback of Rancher rests on it, so it goes first.
const BACKUP: &str = "rancher-backup";

pub struct Charts;

/// Longhorn is a chart of Rancher's too, but is planned as an add-on.
fn chart<'a>(catalog: &'a Catalog, name: &str) -> Option<&'a Chart> {
    catalog.chart(name).filter(|_| catalog.addon(name).is_none())
}

/// The minors that an installed chart is offered on, if that is known and they end before those of its line.
fn installed_range<'a>(catalog: &'a Catalog, row: &ChartLine, addon: &'a Addon) -> Option<&'a Span> {
    let known = || Some(&catalog.chart_release(&row.chart, addon.version.as_ref()?)?.kubernetes);
    let newest = row.kubernetes.as_ref().and_then(Span::last_minor);
    let ends_earlier = |span: &&Span| span.last_minor().is_some_and(|last| newest.is_none_or(|newest| last < newest));
    addon.kubernetes.as_ref().or_else(known).filter(ends_earlier)
}

/// The line that has this version of the chart, or else this version of its application.
fn line_of<'a>(rules: &RancherRules<'a>, name: &str, addon: &Addon) -> Option<&'a ChartLine> {
    let (lines, version) = (rules.catalog.chart_lines(name), addon.version.as_ref()?);
    let is_out = |row: &&ChartLine| rules.rancher.iter().zip(&row.rancher).all(|(now, span)| !span.starts_after(now));
    let of_application = || lines.iter().filter(is_out).rfind(|row| row.app.iter().any(|span| span.contains(version)));
    let own = lines.iter().rfind(|row| row.has(version)).or_else(of_application)?;
    let early =
        lines.iter().find(|row| row.line == own.line).filter(|_| installed_range(rules.catalog, own, addon).is_some());
    early.or(Some(own))
}

impl ComponentKind for Charts {
    fn installed<'a>(
        &self,
        rules: &RancherRules<'a>,
        cluster: &Cluster,
        out: &mut Objections,
    ) -> Vec<&'a dyn Component> {
        let is_planned = cluster.distribution != Some(Distribution::Harvester);
        let charts = cluster.addons.iter().filter(|(name, _)| is_planned && chart(rules.catalog, name).is_some());
        let known = |(name, addon): (&String, &Addon)| {
            let row = line_of(rules, name, addon);
            let (chart, version) = (chart(rules.catalog, name)?, addon.version.as_ref());
            if let Some((row, version)) = row.zip(version).filter(|(row, version)| !row.has(version)) {
                out.raise(Weight::Note, Rule::AddonRange, None, || {
                    format!(
                        "{name} {version} is taken to be from the chart {}. Write the chart's own version, as helm list shows it.",
                        row.line
                    )
                });
            }
            // RKE2 bundles the cloud drivers, under versions of its own.
            let is_bundled =
                chart.namespace.as_deref() == Some("kube-system") && version.is_some() && !addon.is_ranchers();
            if row.is_none() && !is_bundled {
                out.raise(Weight::Warning, Rule::NotPlanned, None, || match &addon.version {
                    Some(version) => {
                        format!("{name} gets no steps, because the catalog has no line with the chart {version}.")
                    }
                    None => format!("{name} gets no steps, because its version is unknown."),
                });
            }
            row.map(|row| row as _)
        };
        charts.ordered_by_key(|(name, _)| *name != BACKUP).filter_map(known).collect()
    }

    fn lines<'a>(&self, catalog: &'a Catalog, name: &str) -> Vec<&'a dyn Component> {
        let lines = chart(catalog, name).map_or(&[][..], |_| catalog.chart_lines(name));
        lines.iter().filter(|row| !row.is_early).map(|row| row as _).collect()
    }
}

impl ChartLine {
    fn range_on<'h>(&'h self, host: &'h Host) -> Option<&'h Span> {
        host.installed_range.as_ref().filter(|_| self.is_early).or(self.kubernetes.as_ref())
    }

    fn is_for_rancher(&self, host: &Host) -> bool {
        host.rancher.zip(self.rancher.as_ref()).is_none_or(|(line, span)| span.has_minor(line))
    }

    fn is_for_kubernetes(&self, host: &Host) -> bool {
        self.range_on(host).is_none_or(|span| span.has_minor(host.minor))
    }

    fn outside_range(&self, catalog: &Catalog, host: &Host) -> Option<String> {
        let span = self.range_on(host).filter(|_| !self.is_for_kubernetes(host))?;
        let which = if self.is_early { "The installed version of " } else { "" };
        Some(format!(
            "{which}{} is offered for Kubernetes {}, not {}.",
            self.in_words(catalog),
            span.in_words(),
            host.minor
        ))
    }
}

impl Component for ChartLine {
    fn kind(&self) -> Kind {
        Kind::Chart
    }

    fn name(&self) -> &str {
        &self.chart
    }

    fn title<'a>(&'a self, catalog: &'a Catalog) -> &'a str {
        catalog.addon_title(&self.chart)
    }

    /// The early versions of a major come before its newest.
    fn line(&self) -> Minor {
        if self.rancher.is_none() || self.is_early { self.line.order } else { self.line.order.next() }
    }

    fn version_in(&self, catalog: &Catalog, cluster: Option<&Cluster>) -> String {
        let addon = cluster.and_then(|cluster| cluster.addons.get(&self.chart));
        let is_stated = |addon: &&Addon| self.is_early == installed_range(catalog, self, addon).is_some();
        let stated = addon.filter(is_stated).and_then(|addon| addon.version.as_ref());
        stated.filter(|it| self.has(it) && it.patch().is_some()).map_or(self.line.to_string(), Version::to_string)
    }

    fn basis(&self) -> &Basis {
        &self.basis
    }

    fn rules(&self) -> [Rule; 2] {
        [Rule::AddonLimit, Rule::AddonRange]
    }

    fn host(&self, rules: &RancherRules, cluster: &Cluster, state: &ClusterState) -> Host {
        let addon = cluster.addons.get(&self.chart).filter(|_| self.is_early);
        let installed_range = addon.and_then(|addon| installed_range(rules.catalog, self, addon)).cloned();
        let rancher = rules.rancher.as_ref().filter(|_| self.rancher.is_some()).map(Version::minor);
        Host { rancher, installed_range, ..state.minor().into() }
    }

    fn range(&self) -> Option<&Span> {
        self.kubernetes.as_ref()
    }

    fn suits(&self, _: &Catalog, host: &Host) -> bool {
        self.is_for_rancher(host) && self.is_for_kubernetes(host)
    }

    fn is_offered_on(&self, catalog: &Catalog, host: &Host) -> bool {
        self.suits(catalog, host) && self.rancher.is_some() == host.rancher.is_some()
    }

    fn successor<'a>(&self, catalog: &'a Catalog) -> Option<&'a str> {
        catalog.chart(&self.chart)?.successor.as_deref()
    }

    /// One of Rancher's is out when its Rancher is.
    fn is_released(&self, _: &Catalog, _: NaiveDate) -> bool {
        true
    }

    fn judge(&self, &RancherRules { catalog, .. }: &RancherRules, host: &Host, out: &mut Objections) {
        let chart = catalog.chart(&self.chart).filter(|it| it.is_ending_by(host.rancher));
        if let Some((chart, way_out)) = chart.and_then(|chart| Some((chart, chart.way_out.as_ref()?))) {
            out.raise(Weight::Warning, Rule::AddonRange, Some(&chart.basis), || format!("{}: {way_out}", chart.title));
        }
        // A chart that Rancher has left behind is outside its range sooner or later, which is said once above.
        if let Some(text) = self.outside_range(catalog, host).filter(|_| chart.is_none() || self.is_for_rancher(host)) {
            out.deviation(Weight::Warning, Rule::AddonRange, Some(&self.basis), || text);
        }
    }

    fn judge_step(&self, rules: &RancherRules, from: Option<&dyn Component>, out: &mut Objections) {
        if let Some(from) = from.filter(|from| from.line() > self.line()) {
            out.violation(Rule::AddonOrder, Some(&self.basis), || {
                format!("{} is no upgrade from {}.", self.in_words(rules.catalog), from.version_in(rules.catalog, None))
            });
        }
    }

    fn explain_leaving(&self, catalog: &Catalog, now: Option<&Host>, next: &Host) -> Option<Reason> {
        let now = now.unwrap_or(next);
        let text = match (now.rancher, &self.rancher) {
            (Some(line), Some(span)) if !span.has_minor(line) => {
                format!(
                    "Each line of Rancher has its own charts. {} is for Rancher {}, not {line}.",
                    self.in_words(catalog),
                    span.in_words()
                )
            }
            _ => self.outside_range(catalog, now).or_else(|| self.outside_range(catalog, next))?,
        };
        Some(catalog.reason(Rule::AddonRange, Some(&self.basis), text))
    }

    fn explain_step(&self, catalog: &Catalog, _: Option<&dyn Component>) -> Reason {
        let range =
            self.kubernetes.as_ref().map(|span| format!(", which is offered for Kubernetes {}", span.in_words()));
        let text = format!("Take the newest {}.x{}.", self.line, range.unwrap_or_default());
        catalog.reason(Rule::AddonOrder, Some(&self.basis), text)
    }

    fn wanted(&self, catalog: &Catalog, goal: &Targets, _: Option<NaiveDate>) -> Option<Minor> {
        let named = Version::from(*goal.addons.get(&self.chart)?);
        catalog.chart_lines(&self.chart).iter().rfind(|row| row.has(&named)).map(Component::line)
    }

    fn record(&self, catalog: &Catalog, cluster: &mut Cluster) {
        cluster
            .addons
            .retain(|name, _| catalog.chart(name).is_none_or(|it| it.successor.as_ref() != Some(&self.chart)));
        let addon = cluster.addons.entry(self.chart.clone()).or_default();
        (addon.version, addon.upstream, addon.kubernetes) = (Some(self.line.order.into()), None, None);
    }
}
