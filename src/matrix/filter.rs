//! Picks a grid's columns and rows by words.

use super::{Grid, Row};
use crate::version::Version;

/// A word that starts a column's name picks columns, and any other picks rows.
#[derive(Default)]
pub struct Filter {
    pub columns: Vec<usize>,
    row_words: Vec<String>,
}

impl Filter {
    pub fn new(grid: &Grid, words: &str) -> Self {
        let names = |column: &usize, word: &str| grid.columns[*column].to_lowercase().starts_with(word);
        let all = || 0..grid.columns.len();
        let words = words.split_whitespace().map(str::to_lowercase);
        let (column_words, row_words): (Vec<_>, Vec<_>) =
            words.partition(|word| all().any(|column| names(&column, word)));
        let columns =
            all().filter(|it| column_words.is_empty() || column_words.iter().any(|word| names(it, word))).collect();
        Self { columns, row_words }
    }

    fn names(&self, row: &Row) -> bool {
        let label = row.label.to_lowercase();
        // A version is looked for in its own row, and not in every row that mentions it.
        let is_named_by_words = row.label.starts_with(char::is_alphabetic) && row.label.parse::<Version>().is_err();
        let starts_with =
            |word: &String| label.split([' ', '-']).any(|part| part.trim_start_matches('v').starts_with(word));
        let is_in_cell =
            |word: &String| is_named_by_words && row.cells.iter().any(|cell| cell.text.to_lowercase().contains(word));
        self.row_words.iter().any(|word| label.starts_with(word) || starts_with(word) || is_in_cell(word))
    }

    /// The patches to show under a row, or `None` if the row is left out too.
    pub fn patches(&self, row: &Row, is_open: bool) -> Option<Vec<usize>> {
        let is_whole = self.row_words.is_empty() || self.names(row);
        let is_shown = |patch: &usize| if is_whole { is_open } else { self.names(&row.patches[*patch]) };
        Some(Vec::from_iter((0..row.patches.len()).filter(is_shown))).filter(|patches| is_whole || !patches.is_empty())
    }
}

impl<'a> Grid<'a> {
    /// What the words leave of it, with every line open or closed.
    pub fn filtered(self, words: &str, is_open: bool) -> Self {
        let filter = Filter::new(&self, words);
        let cut =
            |row: &Row<'a>| Row::new(&row.label, filter.columns.iter().map(|&it| row.cells[it].clone()).collect());
        let rows = self.rows.iter().filter_map(|row| {
            let patches = filter.patches(row, is_open)?.into_iter().map(|it| cut(&row.patches[it])).collect();
            Some(Row { patches, ..cut(row) })
        });
        Self {
            columns: filter.columns.iter().map(|&it| self.columns[it].clone()).collect(),
            rows: rows.collect(),
            ..self
        }
    }
}
