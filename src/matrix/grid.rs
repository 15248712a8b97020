//! A matrix's rows and cells.

use strum::Display;
use unicode_width::UnicodeWidthStr;

use crate::catalog::Basis;
use crate::estate::{Key, RawFields};

/// What a cell says at a glance. Each has its own shape, so none relies on colour. The best comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Mark {
    Overlap,
    Rke2Only,
    Rke1Only,
    /// In a range of Rancher's, with nothing past its end of life.
    #[strum(to_string = "supported")]
    Current,
    /// In such a range, and past an end of life.
    #[strum(to_string = "ended")]
    InRange,
    Supported,
    Ended,
    Preview,
    Extended,
    Planned,
    Unsupported,
    Refused,
    Unknown,
}

impl Mark {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Overlap => "◆",
            Self::Rke1Only => "1",
            Self::Rke2Only => "2",
            Self::Current => "●+",
            Self::Supported | Self::InRange => "●",
            Self::Ended => "○",
            Self::Preview => "△",
            Self::Extended => "$",
            Self::Planned => "»",
            Self::Unsupported => "·",
            Self::Refused => "✗",
            Self::Unknown => "?",
        }
    }
}

/// What each mark means in one matrix.
pub type Legend = &'static [(Mark, &'static str)];

#[derive(Debug, Clone, Default)]
pub struct Grid<'a> {
    /// The heading over the rows' labels.
    pub corner: &'static str,
    pub columns: Vec<String>,
    pub rows: Vec<Row<'a>>,
    pub legend: Legend,
}

#[derive(Debug, Clone)]
pub struct Row<'a> {
    pub label: String,
    pub cells: Vec<Cell<'a>>,
    /// What the row opens into.
    pub patches: Vec<Row<'a>>,
}

#[derive(Debug, Clone, Default)]
pub struct Cell<'a> {
    pub mark: Option<Mark>,
    pub text: String,
    /// The mark holds for only some of the row's patches.
    pub is_partial: bool,
    /// The user's clusters that stand here.
    pub clusters: Vec<String>,
    /// Sentences, the main one first.
    pub details: Vec<String>,
    pub bases: Vec<&'a Basis>,
    /// A cluster entry that would stand here.
    pub seed: RawFields,
}

impl<'a> Cell<'a> {
    pub(super) fn marked(mark: Mark) -> Self {
        Self { mark: Some(mark), ..Self::default() }
    }

    pub(super) fn text(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    /// A cell with only its details and their source.
    pub(super) fn explained(basis: &'a Basis, details: Vec<String>) -> Self {
        Self { details, bases: vec![basis], ..Self::default() }
    }

    pub(super) fn with_mark(self, mark: Mark) -> Self {
        Self { mark: Some(mark), ..self }
    }

    pub(super) fn with_clusters(self, clusters: Vec<String>) -> Self {
        Self { clusters, ..self }
    }

    /// Prefills a field of the form that adds a cluster like this cell.
    pub(super) fn prefill(self, key: Key, value: impl ToString) -> Self {
        Self { seed: self.seed.with(key, Some(value)), ..self }
    }

    pub(super) fn known(value: Option<impl ToString>) -> Self {
        value.map_or(Self::marked(Mark::Unknown), Self::text)
    }

    /// What the cell shows: `[●]*` for a partial mark under the user's clusters. A space keeps the others in line.
    pub fn face(&self) -> String {
        let content = match (self.mark.map(Mark::symbol), self.text.as_str()) {
            (Some(symbol), "") => symbol.into(),
            (Some(symbol), text) => format!("{symbol} {text}"),
            (None, text) => text.into(),
        };
        let partial = if self.is_partial { "*" } else { "" };
        if self.clusters.is_empty() { format!(" {content}{partial}") } else { format!("[{content}{partial}]") }
    }
}

impl<'a> Row<'a> {
    pub(super) fn new(label: impl ToString, cells: Vec<Cell<'a>>) -> Self {
        Self { label: label.to_string(), cells, patches: Vec::new() }
    }

    /// A row of a plain table, whose cells all open the same details. The user's clusters are marked on the last.
    pub(super) fn record(label: impl ToString, cells: Vec<Cell<'a>>, shared: &Cell<'a>) -> Self {
        let last = cells.len().saturating_sub(1);
        let share = |(index, Cell { mark, text, .. })| {
            let cell = Cell { mark, text, ..shared.clone() };
            if index == last { cell } else { Cell { clusters: Vec::new(), ..cell } }
        };
        Self::new(label, cells.into_iter().enumerate().map(share).collect())
    }
}

impl<'a> Grid<'a> {
    pub(super) fn new(corner: &'static str, columns: &[impl ToString], rows: Vec<Row<'a>>, legend: Legend) -> Self {
        Self { corner, columns: columns.iter().map(ToString::to_string).collect(), rows, legend }
    }

    fn all_rows(&self) -> impl Iterator<Item = &Row<'_>> {
        self.rows.iter().flat_map(|row| std::iter::once(row).chain(&row.patches))
    }

    /// A column's name, in line with its cells' faces.
    pub fn heading(&self, column: usize) -> String {
        let is_text = self.rows.iter().any(|row| !row.cells[column].text.is_empty());
        format!("{}{}", if is_text { " " } else { "" }, self.columns[column])
    }

    /// The room that each column needs, with its gap.
    pub fn column_widths(&self) -> Vec<usize> {
        let mut widths: Vec<usize> = (0..self.columns.len()).map(|column| self.heading(column).width() + 1).collect();
        for (index, cell) in self.all_rows().flat_map(|row| row.cells.iter().enumerate()) {
            widths[index] = widths[index].max(cell.face().width() + 1);
        }
        widths
    }

    pub fn marks_clusters(&self) -> bool {
        self.all_rows().flat_map(|row| &row.cells).any(|cell| !cell.clusters.is_empty())
    }

    /// The signs that some cell has, and their meanings.
    pub fn key(&self) -> Vec<(Option<Mark>, &'static str, &'static str)> {
        let any = |test: &dyn Fn(&Cell) -> bool| self.all_rows().flat_map(|row| &row.cells).any(test);
        let used = self.legend.iter().filter(|(mark, _)| any(&|cell| cell.mark == Some(*mark)));
        let marks = used.map(|&(mark, meaning)| (Some(mark), mark.symbol(), meaning));
        let partial = any(&|cell| cell.is_partial).then_some((None, "*", "some patches"));
        marks.chain(partial).chain(self.marks_clusters().then_some((None, "[ ]", "yours"))).collect()
    }
}
