//! Rancher's own charts, by the line of Rancher that offers them.

use super::{Cell, Grid, Mark, Matrix, Row, View};
use crate::catalog::Chart;
use crate::version::Minor;

pub fn matrices() -> Vec<Matrix> {
    vec![Matrix::new("charts", "Rancher's charts by Rancher", grid)]
}

fn grid<'a>(view: View<'a, '_>) -> Grid<'a> {
    let is_out = |&line: &Minor| view.catalog.rancher_releases(line).iter().any(|it| it.is_out_by(view.as_of));
    let lines = Vec::from_iter(view.catalog.tables.companions.iter().map(|row| row.line).filter(is_out));
    let row = |chart: &'a Chart| Row::new(&chart.name, lines.iter().map(|&line| cell(view, chart, line)).collect());
    let rows = view.catalog.tables.charts.iter().filter(|chart| chart.is_ranchers()).map(row).collect();
    let legend = &[
        (Mark::Supported, "offered"),
        (Mark::Ended, "deprecated or frozen"),
        (Mark::Unknown, "its range is not known"),
        (Mark::Unsupported, "not offered"),
    ];
    Grid::new("Chart", &lines, rows, legend)
}

fn cell<'a>(view: View<'a, '_>, chart: &'a Chart, line: Minor) -> Cell<'a> {
    let way_out = chart.way_out.clone().filter(|_| chart.is_ending_by(Some(line)));
    let mut lines = view.catalog.chart_lines(&chart.name).iter();
    let Some(row) = lines.rfind(|row| row.rancher.iter().any(|span| span.has_minor(line))) else {
        let details = [format!("Rancher {line} is not known to offer {}.", chart.title)].into_iter().chain(way_out);
        return Cell::explained(&chart.basis, details.collect()).with_mark(Mark::Unsupported);
    };
    let (mark, range) = match &row.kubernetes {
        Some(span) => (Mark::Supported, format!("for Kubernetes {}", span.in_words())),
        None => (Mark::Unknown, "for a range of Kubernetes that is not known".into()),
    };
    let mark = if way_out.is_some() { Mark::Ended } else { mark };
    let details =
        [format!("Rancher {line} offers {} {}.x, {range}.", chart.title, row.line)].into_iter().chain(way_out);
    let clusters =
        view.clusters(|it| it.addons.get(&chart.name).and_then(|it| it.version.as_ref()).is_some_and(|it| row.has(it)));
    Cell { text: row.line.to_string(), ..Cell::explained(&row.basis, details.collect()) }
        .with_mark(mark)
        .with_clusters(clusters)
}
