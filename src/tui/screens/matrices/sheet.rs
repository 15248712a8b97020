//! A grid with fixed headers, which scrolls both ways.

use std::collections::HashSet;
use std::iter::once;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::matrix::{self, Cell, Filter, Grid, Mark, Row};
use crate::tui::keys::Motion;
use crate::tui::theme;
use crate::tui::widgets::{self, Cursor, Lines};

/// A row of the grid, or one of its patches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Place {
    row: usize,
    patch: Option<usize>,
}

#[derive(Default)]
pub struct Sheet {
    grid: Arc<Grid<'static>>,
    widths: Vec<usize>,
    key: Vec<(Option<Mark>, &'static str, &'static str)>,
    filter: Filter,
    open: HashSet<String>,
    places: Vec<Place>,
    rows: Cursor,
    /// This and the next count among the filter's columns.
    column: usize,
    first_column: usize,
    label_width: usize,
    legend: Lines,
    area: Rect,
}

impl Sheet {
    pub fn new(grid: Arc<Grid<'static>>, words: &str, before: Option<Self>) -> Self {
        let (widths, key, filter) = (grid.column_widths(), grid.key(), Filter::new(&grid, words));
        let mut sheet = Self { grid, widths, key, filter, ..Self::default() };
        match before {
            Some(before) => {
                let column = before
                    .filter
                    .columns
                    .get(before.column)
                    .and_then(|old| sheet.filter.columns.iter().position(|new| new == old));
                (sheet.open, sheet.rows, sheet.first_column) = (before.open, before.rows, before.first_column);
                sheet.column = column.unwrap_or_default();
                sheet.list_rows();
            }
            None => {
                sheet.list_rows();
                sheet.start_somewhere_useful();
            }
        }
        sheet
    }

    fn list_rows(&mut self) {
        self.places.clear();
        for (index, row) in self.grid.rows.iter().enumerate() {
            if let Some(patches) = self.filter.patches(row, self.open.contains(&row.label)) {
                self.places
                    .extend(once(None).chain(patches.into_iter().map(Some)).map(|patch| Place { row: index, patch }));
            }
        }
        let labels = self.places.iter().map(|&place| self.label(place).width());
        self.label_width = labels.chain([self.grid.corner.width()]).max().unwrap_or_default() + 2;
    }

    /// On the user's own cluster, or else on the newest of the best cells.
    fn start_somewhere_useful(&mut self) {
        let spots =
            (0..self.places.len()).flat_map(|row| (0..self.filter.columns.len()).map(move |column| (row, column)));
        let has_versions_across = self.grid.columns.iter().all(|name| name.starts_with(|it: char| it.is_ascii_digit()));
        let rank = |&(row, column): &(usize, usize)| {
            let cell = &self.row(self.places[row]).cells[self.filter.columns[column]];
            let from_best_end = if has_versions_across { self.filter.columns.len() - column } else { column };
            (cell.clusters.is_empty(), cell.mark.is_none(), cell.mark, row, from_best_end)
        };
        (self.rows.index, self.column) = spots.min_by_key(rank).unwrap_or_default();
    }

    /// Selects a cell, as far as its labels are found.
    pub fn go_to(&mut self, matrix::Place { row, patch, column, .. }: &matrix::Place) {
        self.open.extend(patch.as_ref().map(|_| row.clone()));
        self.list_rows();
        let is_there = |&place: &Place| {
            let label = &self.grid.rows[place.row].label;
            let is_row = label.strip_prefix(row).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            is_row && place.patch.map(|_| &self.row(place).label) == patch.as_ref()
        };
        self.rows.index = self.places.iter().position(is_there).unwrap_or(self.rows.index);
        self.column =
            self.filter.columns.iter().position(|&it| self.grid.columns[it] == *column).unwrap_or(self.column);
    }

    fn row(&self, place: Place) -> &Row<'static> {
        let row = &self.grid.rows[place.row];
        place.patch.map_or(row, |patch| &row.patches[patch])
    }

    fn label(&self, place: Place) -> String {
        let row = self.row(place);
        let lead = match (place.patch, row.patches.is_empty(), self.open.contains(&row.label)) {
            (Some(_), ..) => "   ",
            (None, true, _) => "",
            (None, false, true) => "▾ ",
            (None, false, false) => "▸ ",
        };
        format!("{lead}{}", row.label)
    }

    pub fn cell(&self) -> Option<&Cell<'static>> {
        Some(&self.row(*self.places.get(self.rows.index)?).cells[*self.filter.columns.get(self.column)?])
    }

    /// Opens or closes the line that the selection is in.
    pub fn fold(&mut self) {
        let Some(&Place { row, .. }) = self.places.get(self.rows.index) else { return };
        let label = &self.grid.rows[row].label;
        if !self.open.remove(label) {
            self.open.insert(label.clone());
        }
        self.list_rows();
        self.rows.index = self.places.iter().position(|place| place.row == row).unwrap_or_default();
        self.rows.reveal(self.places.iter().filter(|place| place.row == row).count());
    }

    pub fn step(&mut self, motion: Motion) {
        match motion {
            Motion::Left => self.column = self.column.saturating_sub(1),
            Motion::Right => self.column = (self.column + 1).min(self.filter.columns.len().saturating_sub(1)),
            _ => self.rows.step(motion),
        }
    }

    /// Selects a cell, and says whether it was selected already. A click on a label folds its line.
    pub fn click(&mut self, at: Position) -> Option<bool> {
        let is_same_row = self.rows.click(at)?;
        let Some((column, _)) = self.shown_columns().find(|(_, area)| area.columns().any(|it| it.x == at.x)) else {
            if usize::from(at.x - widgets::inside(self.area).x) < self.label_width {
                self.fold();
            }
            return Some(false);
        };
        Some(std::mem::replace(&mut self.column, column) == column && is_same_row)
    }

    /// The height at which no row is out of sight: the rows, the heading, two lines of legend and the box.
    pub fn height(&self) -> u16 {
        widgets::cells(self.places.len() + 5)
    }

    pub fn arrange(&mut self, area: Rect) {
        let inside = widgets::inside(area);
        self.area = area;
        self.legend = vec![Line::default()];
        for &(mark, symbol, meaning) in &self.key {
            let entry = Span::styled(symbol, theme::mark(mark)) + Span::styled(format!(" {meaning}  "), theme::FAINT);
            match self.legend.last_mut().filter(|line| line.width() + entry.width() <= usize::from(inside.width) + 2) {
                Some(line) => line.spans.extend(entry.spans),
                None => self.legend.push(entry),
            }
        }
        let legend_height = widgets::cells(self.legend.len());
        let [_heading, body, _legend] = Layout::vertical([Length(1), Fill(1), Length(legend_height)]).areas(inside);
        self.rows.arrange(self.places.len(), body);

        // The leftmost column from which `last` is still in sight.
        let room = usize::from(inside.width).saturating_sub(self.label_width);
        let reach = |last: usize| {
            let fits = |first: &usize| {
                self.filter.columns[*first..=last].iter().map(|&it| self.widths[it]).sum::<usize>() <= room
            };
            (0..last).find(fits).unwrap_or(last)
        };
        let last = self.filter.columns.len().saturating_sub(1);
        self.first_column = self.first_column.min(reach(last)).clamp(reach(self.column), self.column);
    }

    /// Each column in sight, with the place of its heading.
    fn shown_columns(&self) -> impl Iterator<Item = (usize, Rect)> {
        let mut rest =
            widgets::indented(Rect { height: 1, ..widgets::inside(self.area) }, widgets::cells(self.label_width));
        (self.first_column..self.filter.columns.len()).map_while(move |column| {
            let width = widgets::cells(self.widths[self.filter.columns[column]]);
            let area = (width <= rest.width || column == self.first_column)
                .then_some(Rect { width: width.min(rest.width), ..rest });
            rest = widgets::indented(rest, width);
            Some((column, area?))
        })
    }

    pub fn draw(&self, frame: &mut Frame, title: &str) {
        let (inside, shown) = (widgets::inside(self.area), self.shown_columns().collect::<Vec<_>>());
        let hidden = widgets::hidden([
            ("←", self.first_column),
            ("→", self.filter.columns.len() - self.first_column - shown.len()),
        ]);
        let pane = widgets::pane(title).title(Line::from(hidden).right_aligned()).title_bottom(self.rows.position());
        frame.render_widget(pane, self.area);
        widgets::draw_lines(frame, widgets::bottom(inside, self.legend.len()), &self.legend);

        let heading = |is_selected| if is_selected { theme::ACCENT } else { theme::STRONG };
        frame.render_widget(Span::styled(self.grid.corner, theme::FAINT), inside);
        self.rows.draw_rows(frame, &|index| {
            Span::styled(self.label(self.places[index]), heading(index == self.rows.index)).into()
        });
        if self.places.is_empty() {
            let notice = Span::styled("No row to show.", theme::FAINT).into_centered_line();
            frame.render_widget(notice, inside.centered_vertically(Length(1)));
        }
        for (column, top) in shown {
            let name = self.grid.heading(self.filter.columns[column]);
            frame.render_widget(Span::styled(name, heading(column == self.column)), top);
            for (y, index) in (top.y + 1..).zip(self.rows.shown()) {
                let (cell, area) =
                    (&self.row(self.places[index]).cells[self.filter.columns[column]], Rect { y, ..top });
                let style = if cell.clusters.is_empty() { theme::mark(cell.mark) } else { theme::ACCENT };
                frame.render_widget(Span::styled(cell.face(), style), area);
                if (index, column) == (self.rows.index, self.column) {
                    frame.buffer_mut().set_style(Rect { width: area.width.saturating_sub(1), ..area }, theme::SELECTED);
                }
            }
        }
    }
}
