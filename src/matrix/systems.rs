//! The nodes' operating systems: their dates, who lists them, and RKE1's Docker.

use itertools::Itertools;

use super::{Cell, Grid, Mark, Matrix, Row, View};
use crate::catalog::{Catalog, System, SystemLine, SystemListing, SystemRelease};
use crate::estate::Key;
use crate::rules::Component;
use crate::sorting::SortIterator;
use crate::version::{Distribution, Version};

pub fn matrices() -> Vec<Matrix> {
    let listed = [Distribution::Rke2, Distribution::K3s, Distribution::Rke1].map(|own| {
        let (name, title) = (format!("systems-{}", own.key()), format!("Node systems for {own}, by Rancher"));
        Matrix::new(&name, &title, move |view| listings(view, own))
    });
    let others = [Matrix::new("systems", "Node system dates", dates), Matrix::new("docker", "Docker by RKE1", docker)];
    listed.into_iter().chain(others).collect()
}

fn running(view: View, release: &SystemRelease) -> Vec<String> {
    view.clusters(|cluster| cluster.systems(view.catalog).iter().any(|own| release.covers(own)))
}

fn dates<'a>(view: View<'a, '_>) -> Grid<'a> {
    let row = |row: &'a SystemLine| {
        let release = view.catalog.release_of(row);
        let next = match (&row.how, row.to.as_slice()) {
            (Some(_), to @ [_, ..]) => format!("In place, it goes to {}.", crate::text::list(to, "or")),
            _ => "To leave it, the nodes are replaced.".into(),
        };
        let details =
            vec![view.dated("End of support", row.eol), view.dated("End of extended support", row.extended_end), next];
        let shared = Cell::explained(&row.basis, details).with_clusters(running(view, &release));
        let [released, eol] = [row.released, row.eol].map(Cell::known);
        let cells =
            vec![Cell::known(row.kernel), Cell::known(row.cgroup), released, eol, view.time_left(row.lifetime())];
        Row::record(release, cells, &shared.prefill(Key::NODE_OS, release))
    };
    let lines = view.catalog.tables.system_lines.iter();
    let rows =
        lines.filter(|it| it.system != System::DOCKER && it.is_released(view.catalog, view.as_of)).map(row).collect();
    let legend = &[(Mark::Supported, "supported"), (Mark::Ended, "ended"), (Mark::Unknown, "unknown")];
    Grid::new("System", &["Kernel", "cgroup", "Released", "End", "Time left"], rows, legend)
}

/// What one of SUSE's pages says of a system, and that in a sentence.
pub fn system_on(
    catalog: &Catalog,
    page: &SystemListing,
    release: &SystemRelease,
    distribution: Distribution,
) -> (Mark, String) {
    let (mark, verdict) = match (catalog.lists(&page.systems, release), catalog.lists(&page.imported_only, release)) {
        (true, _) => (Mark::Supported, "lists"),
        (_, true) => (Mark::Preview, "lists, for imported clusters only,"),
        _ => (Mark::Unsupported, "does not list"),
    };
    (mark, format!("SUSE's page for Rancher {} {verdict} {release} for {distribution}.", page.rancher))
}

/// Only the Ranchers whose page was seen have a column.
fn listings<'a>(view: View<'a, '_>, distribution: Distribution) -> Grid<'a> {
    let catalog = view.catalog;
    let pages = catalog.tables.system_listings.iter().filter(|page| page.distributions.contains(&distribution));
    let pages = pages.ordered_by_key(|page| &page.rancher).collect_vec();
    let names = pages.iter().flat_map(|page| page.systems.iter().chain(&page.imported_only)).unique();
    let releases =
        names.filter_map(|name| catalog.read_system(name)).ordered_by_key(|it| (&it.system.name, it.version));
    let row = |release: SystemRelease<'a>| {
        let cells = pages.iter().map(|page| {
            let (mark, text) = system_on(catalog, page, &release, distribution);
            let details = vec![text, "The pages of Rancher releases that have no column were not seen.".into()];
            let is_own = view.rancher_in(page.rancher.minor()) == Some(&page.rancher);
            let clusters = if is_own { running(view, &release) } else { Vec::new() };
            let cell = Cell::explained(&page.basis, details).with_mark(mark).with_clusters(clusters);
            cell.prefill(Key::DISTRIBUTION, distribution.key()).prefill(Key::NODE_OS, release)
        });
        Row::new(release, cells.collect())
    };
    let legend = &[(Mark::Supported, "listed"), (Mark::Preview, "imported only"), (Mark::Unsupported, "not listed")];
    Grid::new("System", &pages.iter().map(|page| &page.rancher).collect_vec(), releases.map(row).collect(), legend)
}

fn docker<'a>(view: View<'a, '_>) -> Grid<'a> {
    let rancher = view.estate.rancher.as_ref().and_then(|it| it.version.as_ref()).map(Version::minor);
    let list_for = |minor| Some((minor, view.catalog.docker_list(rancher, minor)?));
    let minors = view.catalog.minors(Distribution::Rke1).into_iter().filter_map(list_for).collect_vec();
    let row = |row: &SystemLine| {
        let cells = minors.iter().map(|&(minor, list)| {
            let (mark, verdict) =
                if list.docker.contains(&row.line) { (Mark::Supported, "takes") } else { (Mark::Refused, "refuses") };
            let metadata =
                list.rancher.map_or("the newest metadata".into(), |line| format!("the metadata of Rancher {line}"));
            let details = vec![format!(
                "With {metadata}, rke up {verdict} Docker {} on {minor}. Rancher skips that check.",
                row.line
            )];
            Cell::explained(&list.basis, details).with_mark(mark)
        });
        Row::new(&row.line, cells.collect())
    };
    let rows = view.catalog.system_lines(System::DOCKER).iter().rev().map(row).collect();
    let legend = &[(Mark::Supported, "in the list"), (Mark::Refused, "refused")];
    Grid::new("Docker", &minors.iter().map(|(minor, _)| minor).collect_vec(), rows, legend)
}
