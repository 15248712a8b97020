//! Add-ons and tools, by the Kubernetes minors that their lines support.

use super::{Cell, Grid, Mark, Matrix, Row, View};
use crate::catalog::{AddonLine, AddonName, Catalog, Product};
use crate::estate::Cluster;
use crate::rules::Component;
use crate::version::{Minor, Version};

pub fn matrices() -> Vec<Matrix> {
    let matrix = Matrix::new("addons", "Add-ons: the newest line for each minor", grid);
    vec![matrix.about(|catalog| catalog.addon_names().into_iter().map(Product::Addon).collect())]
}

fn grid<'a>(view: View<'a, '_>) -> Grid<'a> {
    let tables = &view.catalog.tables;
    let oldest = tables.addon_lines.iter().filter_map(AddonLine::ceiling).min();
    let out = view.kubernetes().filter(|row| !row.planned);
    let minors: Vec<Minor> = out.map(|row| row.minor).filter(|&minor| Some(minor) >= oldest).collect();
    let rows = tables.addons.iter().map(|addon| row(view, addon, &minors)).collect();
    let legend = &[
        (Mark::Supported, "supported"),
        (Mark::Unsupported, "outside its range"),
        (Mark::Refused, "will not install"),
        (Mark::Unknown, "unknown"),
    ];
    Grid::new("Add-on", &minors, rows, legend)
}

fn row<'a>(view: View<'a, '_>, addon: &AddonName, minors: &[Minor]) -> Row<'a> {
    let lines =
        view.catalog.addon_lines(&addon.name).iter().rev().filter(|line| line.is_released(view.catalog, view.as_of));
    let lines: Vec<Row> =
        lines.map(|line| Row::new(line.line, minors.iter().map(|&minor| cell(view, line, minor)).collect())).collect();
    let newest = |(column, &minor): (usize, &Minor)| {
        let clusters = view.clusters(|it| it.minor() == Some(minor) && it.addons.contains_key(&addon.name));
        match lines.iter().find(|line| line.cells[column].mark == Some(Mark::Supported)) {
            Some(line) => Cell { text: line.label.clone(), clusters, ..line.cells[column].clone() },
            None => {
                let details = vec![format!("No line of {} is known to support Kubernetes {minor}.", addon.title)];
                Cell { details, clusters, ..Cell::marked(Mark::Unknown) }
            }
        }
    };
    let cells = minors.iter().enumerate().map(newest).collect();
    Row { patches: lines, ..Row::new(&addon.name, cells) }
}

/// How a line stands to a minor, and that in sentences.
pub fn addon_on(catalog: &Catalog, row: &AddonLine, minor: Minor) -> (Mark, Vec<String>) {
    let (mark, verdict) = match &row.kubernetes {
        _ if !row.installs_on(minor) => (Mark::Refused, "will not install on"),
        Some(span) if !span.has_minor(minor) => (Mark::Unsupported, "does not support"),
        Some(_) if row.suits(catalog, &minor.into()) => (Mark::Supported, "supports"),
        _ => (Mark::Unknown, "is not known to support"),
    };
    let mut details = vec![format!("{} {} {verdict} Kubernetes {minor}.", catalog.addon_title(&row.addon), row.line)];
    details.extend(row.kubernetes.as_ref().map(|span| format!("Its range is {}.", span.in_words())));
    details.extend(row.enforced.as_ref().map(|span| format!("It installs on {}.", span.in_words())));
    (mark, details)
}

fn cell<'a>(view: View<'a, '_>, row: &'a AddonLine, minor: Minor) -> Cell<'a> {
    let (mark, mut details) = addon_on(view.catalog, row, minor);
    if let (Some(chart), Some(image)) = (&row.chart, &row.image) {
        details.push(format!("Its chart is {chart}, and its image {image}."));
    }
    details.extend([view.dated("Released", row.released), view.dated("End of life", row.eol)]);
    let line = |cluster: &Cluster| cluster.addons.get(&row.addon)?.application().map(Version::minor);
    let clusters = view.clusters(|it| it.minor() == Some(minor) && line(it) == Some(row.line));
    Cell::explained(&row.basis, details).with_mark(mark).with_clusters(clusters)
}
