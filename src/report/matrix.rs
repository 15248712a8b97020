//! Matrices as text, Markdown and JSON.

use std::iter::once;
use std::ops::Range;

use chrono::NaiveDate;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::markdown::escape;
use super::{Format, Layout, Page};
use crate::catalog::Basis;
use crate::finding::{Confidence, Finding};
use crate::io::json::FORMAT;
use crate::matrix::{Cell, Grid, Mark, Matrix, Row, View};
use crate::text::{join, pad};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "matrices")]
pub(super) struct MatrixList<'a> {
    format: u32,
    matrices: Vec<MatrixName<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MatrixName<'a> {
    /// What `ranchpath matrix` takes.
    name: &'a str,
    title: &'a str,
    /// What it is about. Matrices of one subject stand together.
    #[cfg_attr(test, schemars(skip_serializing_if = "Option::is_none"))]
    subject: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "matrix")]
pub(super) struct MatrixJson<'a> {
    format: u32,
    #[serde(flatten)]
    name: MatrixName<'a>,
    as_of: NaiveDate,
    /// The day up to which the catalog knows the releases that it rests on.
    catalog_date: NaiveDate,
    columns: &'a [String],
    #[cfg_attr(test, schemars(skip_serializing_if = "<[_]>::is_empty"))]
    findings: &'a [Finding],
    rows: Vec<MatrixRow<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MatrixRow<'a> {
    label: &'a str,
    cells: Vec<MatrixCell<'a>>,
    /// The rows of its patches, with `--patches`.
    patches: Vec<Self>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MatrixCell<'a> {
    status: Option<String>,
    text: &'a str,
    /// Whether the status holds for only some of the row's patches.
    partial: bool,
    /// The estate's clusters that stand here.
    clusters: &'a [String],
    details: &'a [String],
    facts: Vec<MatrixFact<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MatrixFact<'a> {
    source: String,
    confidence: Confidence,
    note: Option<&'a str>,
}

pub fn list(matrices: &[Matrix], format: Format) -> String {
    let mut page = Page::default();
    match format {
        Format::Text => {
            let widest = |text: fn(&Matrix) -> &str| matrices.iter().map(|it| text(it).len()).max().unwrap_or_default();
            let (names, titles) = (widest(|it| &it.name), widest(|it| &it.title));
            page.lines(matrices.iter().map(|it| format!("{:names$}  {:titles$}  {}", it.name, it.title, it.subject)));
        }
        Format::Markdown => {
            page.line("# Matrices");
            for own in matrices.chunk_by(|a, b| a.subject == b.subject) {
                page.paragraph(format!("## {}\n", own[0].subject));
                page.lines(own.iter().map(|matrix| format!("- `{}`: {}", matrix.name, matrix.title)));
            }
        }
        Format::Json => {
            let matrices = matrices
                .iter()
                .map(|it| MatrixName { name: &it.name, title: &it.title, subject: it.subject })
                .collect();
            return super::json(&MatrixList { format: FORMAT, matrices });
        }
    }
    page.0
}

pub fn one(matrix: &Matrix, grid: &Grid, view: View, format: Format, layout: Layout) -> String {
    let title =
        format!("{}, as of {} (releases known to {})", matrix.title, view.as_of, matrix.known_through(view.catalog));
    let mut rows: Vec<(String, &Row)> = Vec::new();
    for row in &grid.rows {
        rows.push((row.label.clone(), row));
        rows.extend(row.patches.iter().map(|patch| (format!("  {}", patch.label), patch)));
    }
    let key = grid.key().into_iter().map(|(_, symbol, meaning)| format!("{symbol} {meaning}"));
    let (mut page, stale) = (Page::default(), matrix.staleness(view));
    match format {
        Format::Text => {
            page.line(title);
            text(&mut page, grid, &rows, layout.width);
            page.paragraph(join(key, "   "));
            stale.iter().for_each(|it| page.paragraph(format!("warning: {}", it.text)));
        }
        Format::Markdown => {
            page.line(format!("# {title}\n"));
            markdown(&mut page, grid, &rows);
            page.paragraph(escape(&join(key, ", ")));
            stale.iter().for_each(|it| page.paragraph(format!("**Warning:** {}", escape(&it.text))));
        }
        Format::Json => {
            return super::json(&MatrixJson {
                format: FORMAT,
                name: MatrixName { name: &matrix.name, title: &matrix.title, subject: matrix.subject },
                as_of: view.as_of,
                catalog_date: matrix.known_through(view.catalog),
                columns: &grid.columns,
                findings: stale.as_slice(),
                rows: grid.rows.iter().map(|row| row_json(row, view)).collect(),
            });
        }
    }
    page.0
}

/// A grid that is wider than the page is cut into bands, each without the rows that have nothing in it.
fn text(page: &mut Page, grid: &Grid, rows: &[(String, &Row)], page_width: usize) {
    let label_width =
        rows.iter().map(|(label, _)| label.width()).chain([grid.corner.width()]).max().unwrap_or_default() + 1;
    let widths = grid.column_widths();
    let bands = bands(&widths, page_width.saturating_sub(label_width));
    for band in &bands {
        let line = |label: &str, face: &dyn Fn(usize) -> String| {
            once(pad(label, label_width))
                .chain(band.clone().map(|column| pad(&face(column), widths[column])))
                .collect::<String>()
        };
        let is_blank = |cell: &Cell| cell.mark == Some(Mark::Unsupported) && cell.clusters.is_empty();
        page.paragraph(line(grid.corner, &|column| grid.heading(column)));
        for (label, row) in
            rows.iter().filter(|(_, row)| bands.len() == 1 || !row.cells[band.clone()].iter().all(is_blank))
        {
            page.line(line(label, &|column| row.cells[column].face()));
        }
    }
}

fn bands(widths: &[usize], room: usize) -> Vec<Range<usize>> {
    let mut bands: Vec<Range<usize>> = Vec::new();
    for column in 0..widths.len() {
        match bands.last_mut().filter(|band| widths[band.start..=column].iter().sum::<usize>() <= room) {
            Some(band) => band.end += 1,
            None => bands.push(column..column + 1),
        }
    }
    bands
}

fn markdown(page: &mut Page, grid: &Grid, rows: &[(String, &Row)]) {
    let line = |cells: Vec<String>| format!("| {} |", join(cells.iter().map(|cell| escape(cell.trim())), " | "));
    page.line(line(once(grid.corner.into()).chain(grid.columns.clone()).collect()));
    page.line(line(vec!["---".into(); grid.columns.len() + 1]));
    page.lines(
        rows.iter().map(|(label, row)| line(once(label.clone()).chain(row.cells.iter().map(Cell::face)).collect())),
    );
}

fn row_json<'a>(row: &'a Row, view: View) -> MatrixRow<'a> {
    let fact = |basis: &&'a Basis| MatrixFact {
        source: view.catalog.address(basis),
        confidence: basis.confidence,
        note: basis.note.as_deref(),
    };
    let cell = |cell @ Cell { text, clusters, details, .. }: &'a Cell| {
        let (status, facts) = (cell.mark.map(|mark| mark.to_string()), cell.bases.iter().map(fact).collect());
        MatrixCell { status, text, partial: cell.is_partial, clusters, details, facts }
    };
    let patches = row.patches.iter().map(|patch| row_json(patch, view));
    MatrixRow { label: &row.label, cells: row.cells.iter().map(cell).collect(), patches: patches.collect() }
}
