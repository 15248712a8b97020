//! Rancher by Kubernetes, for each distribution and role.

use super::lines::ByLine;
use super::{Cell, Grid, Legend, Mark, Matrix, View};
use crate::catalog::{Product, RangeRole, Status};
use crate::estate::{Cluster, Key, Managed, RawFields};
use crate::version::{Distribution, Minor, Version};

const LEGEND: Legend = &[
    (Mark::InRange, "in range"),
    (Mark::Current, "and still in support"),
    (Mark::Preview, "preview"),
    (Mark::Unsupported, "out of range"),
    (Mark::Planned, "unconfirmed"),
    (Mark::Unknown, "unknown"),
];

const ORDER: [Distribution; 3] = [Distribution::Rke2, Distribution::Rke1, Distribution::K3s];

pub fn downstream() -> Vec<Matrix> {
    let named = ORDER.into_iter().chain(Distribution::HOSTED).map(|it| matrix(it, RangeRole::Downstream));
    // These ranges name no distribution, so any one finds them.
    named.chain([matrix(Distribution::Rke2, RangeRole::Imported)]).collect()
}

pub fn local() -> Vec<Matrix> {
    ORDER.into_iter().chain(Distribution::HOSTED).map(|it| matrix(it, RangeRole::Local)).collect()
}

fn matrix(distribution: Distribution, role: RangeRole) -> Matrix {
    let (name, title): (String, String) = match role {
        RangeRole::Downstream => (distribution.key().into(), format!("{distribution} under Rancher")),
        RangeRole::Local => (format!("{}-local", distribution.key()), format!("Rancher on {distribution}")),
        RangeRole::Imported => ("imported".into(), "Any imported cluster".into()),
    };
    Matrix::new(&name, &title, move |view| grid(view, distribution, role))
        .about(move |_| vec![Product::Rancher, Product::Distribution(distribution)])
}

fn grid<'a>(view: View<'a, '_>, distribution: Distribution, role: RangeRole) -> Grid<'a> {
    let is_imported = |cluster: &Cluster| cluster.managed == Some(Managed::Imported) && !cluster.local;
    let shows = |cluster: &Cluster| match role {
        RangeRole::Imported => is_imported(cluster),
        _ => cluster.distribution == Some(distribution) && cluster.local == (role == RangeRole::Local),
    };
    let ranges = view.catalog.tables.ranges.iter().filter(|range| range.covers(role, distribution)).collect();
    let cell = &|rancher: &Version, minor| cell(view, distribution, role, rancher, minor);
    ByLine { ranges, legend: LEGEND, cell, shows: &shows }.grid(view)
}

fn cell<'a>(
    view: View<'a, '_>,
    distribution: Distribution,
    role: RangeRole,
    rancher: &Version,
    minor: Minor,
) -> Cell<'a> {
    let what = match role {
        RangeRole::Imported => format!("an imported cluster at {minor}"),
        _ => format!("{distribution} {minor} as a {role} cluster"),
    };
    let Some(range) = view.catalog.range(rancher, role, distribution) else {
        return Cell { details: vec![format!("nothing is known of {what}.")], ..Cell::marked(Mark::Unknown) };
    };
    let lifetimes =
        [view.catalog.rancher_lifetime(rancher.minor()), view.catalog.cluster_lifetime(distribution, minor)];
    let has_ended = lifetimes.into_iter().any(|lifetime| view.mark(lifetime) == Mark::Ended)
        || view.catalog.distribution_end(distribution, false).is_some_and(|end| end.eol.day < view.as_of);
    let (mark, verdict) = match range.status_of(minor) {
        Status::Unsupported => (Mark::Unsupported, "is out of range"),
        Status::Preview => (Mark::Preview, "is a preview"),
        _ if has_ended => (Mark::InRange, "is in range"),
        _ => (Mark::Current, "is in range, and in support"),
    };
    let spans = [
        ("The range is", &range.kubernetes),
        ("Rancher's metadata offers", &range.metadata),
        ("SUSE's matrix gives", &range.matrix),
    ];
    let differing = spans.iter().enumerate().filter(|&(index, (_, span))| index == 0 || **span != range.kubernetes);
    let mut details = vec![format!("{what} {verdict}.")];
    details.extend((mark == Mark::InRange).then(|| "It is past an end of life.".into()));
    details.extend(differing.filter_map(|(_, (who, span))| Some(format!("{who} {}.", span.as_ref()?.in_words()))));
    details.extend(range.imported_only.then(|| "Rancher imports such clusters, and cannot create them.".into()));
    let seed = (RawFields::default().with(Key::VERSION, Some(minor)))
        .with(Key::DISTRIBUTION, (role != RangeRole::Imported).then(|| distribution.key()))
        .with(Key::LOCAL, (role == RangeRole::Local).then_some("yes"))
        .with(Key::MANAGED, (role == RangeRole::Imported || range.imported_only).then_some(Managed::Imported));
    Cell { seed, ..Cell::explained(&range.basis, details).with_mark(mark) }
}
