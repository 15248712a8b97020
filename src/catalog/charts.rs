//! Helm charts that are planned by the chart's own version: Rancher's feature charts, and some others.

use std::cmp::Ordering;

use serde::Deserialize;

use super::{Basis, Catalog, Tables, run};
use crate::finding::Confidence;
use crate::sorting::SortSlice;
use crate::version::{LineName, Minor, Span, Version};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chart {
    pub name: String,
    pub title: String,
    /// Absent for Rancher's own charts.
    pub repository: Option<String>,
    pub(super) chart: Option<String>,
    pub crd_chart: Option<String>,
    pub namespace: Option<String>,
    pub last: Option<Minor>,
    pub way_out: Option<String>,
    pub way_out_from: Option<Minor>,
    pub successor: Option<String>,
    #[serde(default)]
    pub stepwise: bool,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChartLine {
    pub chart: String,
    pub line: LineName,
    pub rancher: Option<Span>,
    pub kubernetes: Option<Span>,
    pub app: Option<Span>,
    /// Whether it stands for the early versions of its line, which are offered on fewer minors than the newest.
    #[serde(skip)]
    pub is_early: bool,
    #[serde(flatten)]
    pub basis: Basis,
}

/// Early versions of a line, with their own range.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChartRelease {
    pub chart: String,
    pub versions: Span,
    pub kubernetes: Span,
    #[serde(flatten)]
    _basis: Basis,
}

/// A chart that moves with Rancher or with the distribution.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bundled {
    pub name: String,
    #[serde(flatten)]
    _basis: Basis,
}

impl Chart {
    /// From this major on, a chart's version is Rancher's and follows Rancher's line.
    pub const FIRST_MAJOR_OF_RANCHER: u16 = 100;

    pub const RANCHERS: &str = "https://raw.githubusercontent.com/rancher/charts";

    pub fn is_ranchers(&self) -> bool {
        self.repository.is_none()
    }

    /// Whether it is renamed, deprecated or frozen under this line of Rancher.
    pub fn is_ending_by(&self, rancher: Option<Minor>) -> bool {
        self.way_out.is_some() && self.way_out_from <= rancher
    }

    /// Where Helm finds it under a line of Rancher. Each line has a branch of its own.
    pub fn repository_for(&self, rancher: Option<Minor>) -> Option<String> {
        self.repository.clone().or_else(|| Some(format!("{}/release-v{}", Self::RANCHERS, rancher?)))
    }

    /// Its name in its repository.
    pub fn chart(&self) -> &str {
        self.chart.as_deref().unwrap_or(&self.name)
    }
}

impl ChartLine {
    pub fn has(&self, version: &Version) -> bool {
        let minor = version.minor();
        self.line.order == if self.line.is_major() { Minor::new(minor.major, 0) } else { minor }
    }

    /// The stated lines, those that are inferred for Rancher's charts, and the early versions of each. A chart is taken to
    /// have a major for every later Rancher line, until its `last`.
    pub(super) fn all(tables: &Tables) -> Vec<Self> {
        let mut all = tables.chart_lines.clone();
        for chart in tables.charts.iter().filter(|chart| chart.is_ranchers()) {
            let own = || tables.chart_lines.iter().filter(|row| row.chart == chart.name);
            let first = own().filter_map(|row| row.rancher.as_ref()?.first_minor()).min();
            let is_open = |line: Minor| {
                first.is_some_and(|first| first < line)
                    && chart.last.is_none_or(|last| line <= last)
                    && !own().any(|row| row.rancher.as_ref().is_some_and(|span| span.has_minor(line)))
            };
            all.extend(tables.companions.iter().filter(|row| is_open(row.line)).filter_map(|row| {
                let rancher = Some(Span { first: Some(row.line.into()), last: Some(row.line.into()) });
                let basis = Basis { confidence: Confidence::Inferred, note: None, ..row.basis.clone() };
                let (chart, line) = (chart.name.clone(), (*row.charts.last()?).into());
                Some(Self { chart, line, rancher, kubernetes: None, app: None, is_early: false, basis })
            }));
        }
        let early = all.iter().filter(|row| row.rancher.is_some()).map(|row| Self { is_early: true, ..row.clone() });
        all.extend(Vec::from_iter(early));
        all.order_by(|a, b| (&a.chart, a.line.order, b.is_early).cmp(&(&b.chart, b.line.order, a.is_early)));
        all
    }
}

impl Catalog {
    pub(crate) fn chart(&self, name: &str) -> Option<&Chart> {
        self.tables.charts.iter().find(|row| row.name == name)
    }

    /// A chart's lines, oldest first, each after its early versions.
    pub(crate) fn chart_lines(&self, name: &str) -> &[ChartLine] {
        run(self.chart_lines.get_or_init(|| ChartLine::all(&self.tables)), Ordering::Equal, |row| {
            row.chart.as_str().cmp(name)
        })
    }

    /// The range of an early version of a line.
    pub(crate) fn chart_release(&self, name: &str, version: &Version) -> Option<&ChartRelease> {
        let mut releases = self.tables.chart_releases.iter().filter(|_| version.patch().is_some());
        releases.find(|row| row.chart == name && row.versions.contains(version))
    }

    pub(crate) fn is_bundled(&self, name: &str) -> bool {
        let is_named = |own: &str| own.strip_suffix('*').map_or(own == name, |start| name.starts_with(start));
        self.tables.bundled.iter().any(|row| is_named(&row.name))
    }
}
