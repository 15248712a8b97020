//! The known risks: how many each release brings, and the list of them all.

use itertools::Itertools;
use strum::IntoEnumIterator;

use super::{Cell, Grid, Matrix, Row, View};
use crate::action::Action;
use crate::catalog::Gate;
use crate::finding::Harm;
use crate::sorting::SortIterator;
use crate::text::{join, list};
use crate::version::{Distribution, Minor, Span, Version};

pub fn matrices() -> Vec<Matrix> {
    vec![
        Matrix::new("risks", "Known risks, by product and release", by_release),
        Matrix::new("risk-ids", "Known risks, by id", by_id),
    ]
}

/// A product's releases, oldest first, and the gates and risks that are tied to some of them.
struct Product<'a> {
    title: String,
    distribution: Option<Distribution>,
    releases: Vec<Version>,
    risks: Vec<&'a Gate>,
}

fn products<'a>(View { catalog, .. }: View<'a, '_>) -> Vec<Product<'a>> {
    let tables = &catalog.tables;
    let product = |title: String, action, distribution, addon: Option<&str>, releases| {
        let is_own =
            |gate: &&Gate| gate.guards(action, distribution) && (addon.is_none() || gate.addon.as_deref() == addon);
        let risks = catalog.gates().filter(|gate| gate.harm.is_some() && gate.each.is_none()).filter(is_own).collect();
        Product { title, distribution, releases, risks }
    };
    let ranchers = tables.rancher_releases.iter().map(|it| it.version.clone()).collect();
    let clusters = Distribution::iter().map(|own| {
        let releases = match own {
            Distribution::Harvester => tables.harvester_releases.iter().map(|it| it.version.clone()).collect(),
            _ if own.is_hosted() => catalog.minors(own).into_iter().map(Version::from).collect(),
            _ => tables
                .releases
                .iter()
                .map(|it| it.version.clone())
                .filter(|it| it.distribution() == Some(own))
                .collect(),
        };
        product(own.to_string(), Action::UpgradeCluster, Some(own), None, releases)
    });
    let addons = catalog.addon_names().into_iter().map(|name| {
        let lines = catalog.addon_lines(name).iter().map(|it| it.line.into()).collect();
        product(catalog.addon_title(name).into(), Action::UpgradeAddon, None, Some(name), lines)
    });
    [product("Rancher".into(), Action::UpgradeRancher, None, None, ranchers)]
        .into_iter()
        .chain(clusters)
        .chain(addons)
        .collect()
}

/// Whether a release has a bug, or is the first in its line with a change that the release before it lacks.
fn brings(risk: &Gate, before: Option<&Version>, release: &Version) -> bool {
    let has = |version: &Version| risk.affects(version) || risk.at.as_ref().is_some_and(|at| at <= version);
    has(release) && (risk.bug || before.is_some_and(|before| !has(before)))
}

fn by_release<'a>(view: View<'a, '_>) -> Grid<'a> {
    let mut rows = Vec::new();
    for product in products(view) {
        let befores = [None].into_iter().chain(product.releases.iter().map(Some));
        let brought = befores.zip(&product.releases).map(|(before, release)| {
            (release, Vec::from_iter(product.risks.iter().copied().filter(|risk| brings(risk, before, release))))
        });
        for line in Vec::from_iter(brought).chunk_by(|a, b| a.0.minor() == b.0.minor()).rev() {
            let all: Vec<&Gate> = line.iter().flat_map(|it| &it.1).copied().unique_by(|risk| &risk.id).collect();
            let patches = line.iter().rev().filter(|(release, risks)| release.patch().is_some() && !risks.is_empty());
            let minor: Minor = line[0].0.minor();
            let mut own = row(format!("{} {minor}", product.title), &all);
            own.patches = patches.map(|(release, risks)| row(release.to_string(), risks)).collect();
            own.cells[0].clusters = view.clusters(|it| {
                product.distribution.is_some()
                    && it.distribution == product.distribution
                    && it.version.as_ref().map(Version::minor) == Some(minor)
            });
            rows.extend((!all.is_empty()).then_some(own));
        }
    }
    Grid::new("Release", &Vec::from_iter(Harm::iter()), rows, &[])
}

fn row<'a>(label: String, risks: &[&'a Gate]) -> Row<'a> {
    let cell = |harm| {
        let own = || risks.iter().filter(move |risk| risk.harm() == harm);
        let text = if own().next().is_some() { own().count().to_string() } else { "-".into() };
        let details = own().map(|risk| format!("{}: {}", risk.id, risk.text_in_general())).collect();
        Cell { details, bases: own().map(|&risk| &risk.basis).collect(), ..Cell::text(text) }
    };
    Row::new(label, Harm::iter().map(cell).collect())
}

fn by_id<'a>(view: View<'a, '_>) -> Grid<'a> {
    let row = |risk: &'a Gate| {
        let releases = risk.affects.iter().map(Span::in_words);
        let details = [
            Some(risk.text_in_general()),
            risk.action.as_ref().map(|text| format!("Before: {text}")),
            risk.afterwards.as_ref().map(|text| format!("Afterwards: {text}")),
            risk.affects.first().map(|_| format!("It affects {}.", list(releases, "and"))),
            risk.from
                .first()
                .map(|_| format!("Only on a step from {}.", list(risk.from.iter().map(Span::in_words), "or"))),
            risk.fixed_in.first().map(|_| format!("It is fixed in {}.", list(&risk.fixed_in, "and"))),
        ];
        let minors = risk.affects.iter().filter_map(Span::first_minor).dedup();
        let cells = [
            risk.product_in_words(),
            join(minors.take(1), ""),
            risk.harm().to_string(),
            risk.basis.confidence.to_string(),
        ];
        Row::record(
            &risk.id,
            cells.map(Cell::text).into(),
            &Cell::explained(&risk.basis, details.into_iter().flatten().collect()),
        )
    };
    let risks = view.catalog.tables.risks.iter();
    let sorted = risks.ordered_by_key(|it| (it.product_in_words(), it.affects.first().map(|span| &span.first)));
    Grid::new("Id", &["Product", "Since", "Harm", "Confidence"], sorted.map(row).collect(), &[])
}
