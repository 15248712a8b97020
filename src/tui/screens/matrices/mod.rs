//! The Matrices screen.

mod sheet;

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::text::Line;

use self::sheet::Sheet;
use crate::matrix::{self, Cell, Grid, Matrix, Place};
use crate::text::{join, some_of};
use crate::tui::background::Derived;
use crate::tui::dialogs::{Item, Picker, Reader, forms};
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, Motion, bind};
use crate::tui::revision::Revision;
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, Tab, View};
use crate::tui::widgets::{self, Cursor, Lines};

/// From this width the list of matrices stays in sight.
const WIDE: u16 = 130;
const LIST_WIDTH: u16 = 34;

#[derive(Clone, Copy)]
pub enum Action {
    Choose,
    Next,
    Previous,
    Fold,
    Details,
    Add,
}

#[derive(Default)]
pub struct Matrices {
    all: Vec<Matrix>,
    /// `None` until one is chosen, for the first that has a cluster of the user's.
    wanted: Option<usize>,
    grid: Derived<Option<usize>, (usize, Arc<Grid<'static>>)>,
    /// The cell to select once its grid is there.
    place: Option<Place>,
    /// The matrix and the filter that the sheet is of.
    shown: Option<(usize, String)>,
    /// The rows of the list: a subject, which has the index of its first matrix, or a matrix.
    rows: Vec<(usize, bool)>,
    list: Cursor,
    sheet: Sheet,
    summary: Lines,
    list_area: Rect,
    summary_area: Rect,
}

impl Matrices {
    pub fn new() -> Self {
        let (all, mut rows) = (matrix::all(), Vec::new());
        for (index, matrix) in all.iter().enumerate() {
            rows.extend((index == 0 || all[index - 1].subject != matrix.subject).then_some((index, true)));
            rows.push((index, false));
        }
        Self { all, rows, ..Self::default() }
    }

    fn current(&self) -> usize {
        self.shown.as_ref().map_or(0, |(index, _)| *index)
    }
}

fn grid(revision: &Revision, wanted: Option<usize>) -> (usize, Arc<Grid<'static>>) {
    let (all, estate) = (matrix::all(), revision.estate());
    let grid = |index: usize| {
        (index, all[index].grid(matrix::View { catalog: revision.catalog, estate, as_of: revision.as_of }))
    };
    let is_open = wanted.is_none() && !estate.clusters.is_empty();
    let own = (0..all.len()).filter(|_| is_open).map(grid).find(|(_, grid)| grid.marks_clusters());
    let (index, grid) = own.unwrap_or_else(|| grid(wanted.unwrap_or_default()));
    (index, grid.into())
}

impl Keyed for Matrices {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[Char('m')], Action::Choose, "matrix", "choose a matrix"),
        bind(&[Char(']')], Action::Next, "", "the next matrix"),
        bind(&[Char('[')], Action::Previous, "", "the matrix before"),
        bind(&[Char(' ')], Action::Fold, "patches", "open a line into patches"),
        bind(&[ENTER, Char('d')], Action::Details, "sources", "the cell, with sources"),
        bind(&[Char('a')], Action::Add, "add cluster", "add a cluster like this cell"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        let (now, count) = (self.wanted.unwrap_or(self.current()), self.all.len());
        match action {
            Action::Choose => {
                let item = |it: &Matrix| Item { group: it.subject, alias: it.name.clone(), ..Item::new(&it.title, "") };
                let choose = |index: usize, cx: &mut Context| {
                    cx.go_to(Place { matrix: matrix::all().swap_remove(index).name, ..Place::default() });
                };
                cx.open(Picker::new("Matrices", self.all.iter().map(item).collect(), now, Box::new(choose)));
            }
            Action::Next => self.wanted = Some((now + 1) % count),
            Action::Previous => self.wanted = Some((now + count - 1) % count),
            _ if self.is_stale() => cx.defer(),
            Action::Fold => self.sheet.fold(),
            Action::Details => {
                if let Some(cell) = self.sheet.cell().cloned() {
                    cx.open(Reader::new(&self.all[now].title, move |width, cx| details(&cell, width, cx)));
                }
            }
            Action::Add => {
                let seed = self.sheet.cell().map(|cell| cell.seed.clone()).unwrap_or_default();
                cx.show(Tab::Estate);
                cx.open(forms::new_cluster(seed, &cx.session));
            }
        }
    }
}

impl View for Matrices {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        if let Some(place) = cx.place.take() {
            (self.wanted, self.place) = (self.all.iter().position(|it| it.name == place.matrix), Some(place));
        }
        let is_new = self.grid.renew(cx.session.revision(), self.wanted, grid);
        if let Some((index, grid)) = self.grid.get() {
            let before = self.shown.replace((*index, cx.filter.clone()));
            if is_new || before != self.shown {
                let before = before.filter(|(own, _)| own == index).map(|_| std::mem::take(&mut self.sheet));
                self.sheet = Sheet::new(Arc::clone(grid), &cx.filter, before);
            }
        }
        if let Some(place) = self.place.take_if(|_| !self.grid.is_stale()).filter(|it| !it.row.is_empty()) {
            self.sheet.go_to(&place);
        }
        let list_width = if area.width >= WIDE { LIST_WIDTH } else { 0 };
        let [list_area, rest] = Layout::horizontal([Length(list_width), Fill(1)]).areas(area);
        let unused = rest.height.saturating_sub(self.sheet.height());
        let summary_height = (rest.height / 4).clamp(4, 14).max(unused);
        let [sheet_area, summary_area] = Layout::vertical([Fill(1), Length(summary_height)]).areas(rest);
        (self.list_area, self.summary_area) = (list_area, summary_area);
        self.list.index = self.rows.iter().position(|&row| row == (self.current(), false)).unwrap_or_default();
        self.list.arrange(self.rows.len(), widgets::inside(list_area));
        self.sheet.arrange(sheet_area);

        let inside = widgets::inside(summary_area);
        self.summary = self.sheet.cell().map_or_else(Lines::new, |cell| {
            Some(details(cell, inside.width, cx))
                .filter(|all| all.len() <= inside.height.into())
                .unwrap_or_else(|| summary(cell, inside.width))
        });
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        if !self.list_area.is_empty() {
            frame.render_widget(widgets::pane("Matrices").title_bottom(self.list.position()), self.list_area);
            self.list.draw(frame, &|row| match self.rows[row] {
                (index, true) => Line::styled(self.all[index].subject, theme::ACCENT),
                (index, false) => {
                    widgets::fit(&format!(" {}", self.all[index].title), usize::from(LIST_WIDTH) - 4).into()
                }
            });
        }
        let Matrix { subject, title, .. } = &self.all[self.current()];
        let title = format!("{subject} › {title}");
        self.sheet.draw(frame, &title);
        let weakest = self.sheet.cell().and_then(|cell| cell.bases.iter().map(|basis| basis.confidence).min());
        let title = weakest.map_or("Cell".into(), |confidence| format!("Cell · {confidence} source"));
        widgets::draw_text(frame, self.summary_area, &title, &self.summary, "Enter");
    }

    fn is_stale(&self) -> bool {
        self.grid.is_stale()
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.sheet.step(motion);
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if let Some(row) = self.list.row_at(at) {
            self.wanted = Some(self.rows[row].0);
        } else if self.sheet.click(at) == Some(true) {
            self.act(Action::Details, cx);
        }
    }
}

fn yours(cell: &Cell) -> Option<String> {
    (!cell.clusters.is_empty()).then(|| format!("Yours: {}.", some_of(&cell.clusters, 8)))
}

fn summary(cell: &Cell, width: u16) -> Lines {
    let Some((main, rest)) = cell.details.split_first() else { return Lines::new() };
    let rest = join(yours(cell).iter().chain(rest), " ");
    [widgets::wrapped(main, theme::STRONG, width), widgets::wrapped(&rest, theme::PLAIN, width)].concat()
}

fn details(cell: &Cell, width: u16, cx: &Context) -> Lines {
    let style = |index| if index == 0 { theme::STRONG } else { theme::PLAIN };
    let sentences = cell.details.iter().cloned().chain(yours(cell)).enumerate();
    let mut lines: Lines = sentences.flat_map(|(index, text)| widgets::wrapped(&text, style(index), width)).collect();
    for basis in &cell.bases {
        let note = basis.note.as_deref().unwrap_or_default();
        lines.push(Line::default());
        lines.extend(widgets::wrapped(&format!("Confidence: {}. {note}", basis.confidence), theme::PLAIN, width));
        for source in basis.source.iter().filter_map(|key| cx.session.catalog.source(key)) {
            lines.extend(widgets::led("Source: ".into(), &source.title, theme::PLAIN, width));
            lines.extend(widgets::led("  ".into(), &source.url, theme::FAINT, width));
        }
    }
    lines
}
