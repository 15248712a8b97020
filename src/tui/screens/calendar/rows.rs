//! The calendar's rows: the user's own versions, the common window, and each product's lines.

use chrono::NaiveDate;

use crate::catalog::Lifetime;
use crate::common::Provider;
use crate::date::relative;
use crate::lifecycle::Period;
use crate::sorting::SortSlice;
use crate::status::Standing;
use crate::text::{list, some_of};
use crate::tui::revision::Revision;
use crate::version::Distribution;

pub enum Row {
    Heading(String),
    Bar(Box<Bar>),
}

pub struct Bar {
    pub period: Period<'static>,
    pub standing: Standing,
    pub is_own: bool,
}

/// `is_in_sight` tells whether any of the days from one to another is on the axis.
pub fn all(revision: &Revision, is_in_sight: impl Fn(NaiveDate, NaiveDate) -> bool) -> Vec<(String, Vec<Bar>)> {
    let (catalog, day, tables) = (revision.catalog, revision.as_of, &revision.catalog.tables);
    let bar = |period: Period<'static>, clusters, is_own| Bar {
        standing: Standing::of(catalog, &period, clusters, day),
        period,
        is_own,
    };
    let mut own: Vec<Bar> = Period::in_estate(catalog, revision.estate(), day)
        .into_iter()
        .map(|(it, names)| bar(it, names, true))
        .collect();
    own.order_by_key(|bar| bar.standing.until.unwrap_or(NaiveDate::MAX));
    let names: Vec<String> = own.iter().map(|bar| bar.period.name.clone()).collect();
    let newest_first = |periods: Vec<Period<'static>>| -> Vec<Bar> {
        let end = |it: &Period| match it.lifetime {
            Lifetime::Between(_, latest) => latest,
            known => it.extended_end.or(known.end()),
        };
        let shown = periods.into_iter().rev().filter(|it| {
            it.start.is_some_and(|start| is_in_sight(start.day, end(it).map_or(NaiveDate::MAX, |end| end.day)))
        });
        shown.map(|period| Bar { is_own: names.contains(&period.name), ..bar(period, Vec::new(), false) }).collect()
    };
    let (providers, minors) = (providers(revision), || tables.kubernetes.iter().map(|row| row.minor));
    let common = minors().filter_map(|minor| {
        let each: Vec<Period> =
            providers.iter().map(|&it| Provider::Distribution(it).period(catalog, minor, day)).collect();
        Period::shared(format!("{minor} on all"), &each)
    });
    let ranchers = tables.rancher_lines.iter().map(|row| Period::rancher(catalog, row.line));
    let windows = tables.windows_releases.iter().map(|it| Period::windows(catalog, &it.release));
    let mut groups = vec![
        ("Yours".into(), own),
        (format!("Common to {}", list(&providers, "and")), newest_first(common.collect())),
        ("Rancher".into(), newest_first(ranchers.collect())),
        ("Kubernetes".into(), newest_first(minors().map(|minor| Period::kubernetes(catalog, minor)).collect())),
    ];
    for cloud in Distribution::HOSTED {
        groups
            .push((cloud.to_string(), newest_first(minors().map(|it| Period::cluster(catalog, cloud, it)).collect())));
    }
    groups.push(("Windows Server".into(), newest_first(windows.collect())));
    groups
}

/// Those of the estate, if it has several, and otherwise the clouds.
fn providers(revision: &Revision) -> Vec<Distribution> {
    let used = |distribution: &Distribution| {
        revision.estate().clusters.iter().any(|it| it.distribution == Some(*distribution))
    };
    let own: Vec<Distribution> =
        [Distribution::Rke2, Distribution::K3s].into_iter().chain(Distribution::HOSTED).filter(used).collect();
    if own.len() > 1 { own } else { Distribution::HOSTED.into() }
}

impl Bar {
    /// Its dates and who runs it, in sentences.
    pub fn in_words(&self, day: NaiveDate) -> Vec<String> {
        let Standing { clusters, deadlines, until, .. } = &self.standing;
        let mut sentences = Vec::from_iter(clusters.first().map(|_| format!("In {}.", some_of(clusters, 8))));
        sentences
            .extend(deadlines.iter().map(|it| format!("{}: {} ({}).", it.when(), it.kind, relative(it.date, day))));
        sentences.extend(until.is_none().then(|| "The end of its support is not known.".into()));
        sentences.extend(self.period.start.map(|start| format!("Out {}.", start.when())));
        sentences.extend(self.period.price().map(|(text, _)| text));
        sentences
    }
}
