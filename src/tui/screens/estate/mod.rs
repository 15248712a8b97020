//! The Estate screen.

mod table;

use crossterm::event::Event;
use foldhash::HashMap;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use self::table::{Entry, HEADINGS, Order, SUPPORT, Sorting, TARGET, Table};
use crate::estate::{Edit, RawFields};
use crate::text::count;
use crate::tui::background::Derived;
use crate::tui::dialogs::{Reader, forms, prompts};
use crate::tui::keys::Press::{Char, Code};
use crate::tui::keys::{Binding, ENTER, Motion, bind};
use crate::tui::view::{Context, Keyed, View};
use crate::tui::widgets::{self, Cursor, Lines};
use crate::tui::{importing, theme};

const GAP: usize = 2;
/// With less room, a column of lists is left out.
const MIN_LIST_WIDTH: usize = 16;

#[derive(Clone, Copy)]
pub enum Action {
    Add,
    Edit,
    Copy,
    Delete,
    Describe,
    Import,
    ReadLive,
    Sort(Order),
}

#[derive(Default)]
pub struct Clusters {
    /// By the sorting and the filter.
    table: Derived<(Sorting, String), Table>,
    /// They need the plan, which takes longer than the table.
    targets: Derived<(), HashMap<Option<usize>, String>>,
    order: Sorting,
    cursor: Cursor,
    widths: [usize; HEADINGS.len()],
    description: Lines,
    table_area: Rect,
    description_area: Rect,
}

impl Clusters {
    fn entries(&self) -> &[Entry] {
        self.table.get().map_or(&[], |table| &table.entries)
    }

    fn entry(&self) -> Option<&Entry> {
        self.entries().get(self.cursor.index)
    }

    fn target(&self, entry: &Entry) -> &str {
        match self.targets.get().filter(|_| !self.targets.is_stale() && !self.table.is_stale()) {
            Some(targets) => targets.get(&entry.cluster).map_or("", |text| text),
            None => "…",
        }
    }

    /// The selection stays on its cluster, or goes to one that was just added.
    fn list(&mut self, cx: &Context) {
        let (selected, count) = (self.entry().map(|entry| entry.cluster), self.table.get().map(|it| it.clusters));
        if self.table.renew(cx.session.revision(), (self.order, cx.filter.clone()), Table::of) {
            let grew = count.is_some_and(|before| self.table.get().is_some_and(|it| it.clusters == before + 1));
            let wanted = if grew { Some(count) } else { selected };
            self.cursor.index =
                self.entries().iter().position(|it| Some(it.cluster) == wanted).unwrap_or(self.cursor.index);
        }
        self.targets.renew(cx.session.revision(), (), table::targets);
    }

    /// A long name gives way first, and then the last columns. The add-ons take what is left.
    fn share_out(&mut self, width: usize) {
        let mut wanted = self.table.get().map(|it| it.widths).unwrap_or_default();
        wanted[TARGET] = self
            .targets
            .get()
            .into_iter()
            .flatten()
            .map(|(_, it)| it.width())
            .max()
            .unwrap_or(self.targets.is_stale().into());
        let arrow = |column| usize::from(column <= SUPPORT);
        let mut wanted: [usize; HEADINGS.len()] =
            std::array::from_fn(
                |it| if wanted[it] == 0 { 0 } else { wanted[it].max(HEADINGS[it].len() + arrow(it)) + GAP },
            );
        let mut room = width + GAP;
        wanted[0] = wanted[0].min(room.saturating_sub(wanted[1..=TARGET].iter().sum()).max(10));
        self.widths = std::array::from_fn(|column| {
            let is_cut = column + 1 == HEADINGS.len() && room >= MIN_LIST_WIDTH;
            let granted = if wanted[column] <= room || is_cut { wanted[column].min(room) } else { 0 };
            room -= granted;
            granted
        });
    }

    fn line(&self, cells: impl IntoIterator<Item = (String, Style)>) -> Line<'static> {
        let span = |((text, style), &width): ((String, Style), &usize)| {
            Span::styled(crate::text::pad(&widgets::fit(&text, width.saturating_sub(GAP)), width), style)
        };
        cells.into_iter().zip(&self.widths).map(span).collect()
    }
}

impl Keyed for Clusters {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[Char('a')], Action::Add, "add", "add a cluster"),
        bind(&[ENTER, Char('e')], Action::Edit, "edit", "edit the row"),
        bind(&[Char('c')], Action::Copy, "copy", "add a copy of the cluster"),
        bind(&[Char('x'), Code(crossterm::event::KeyCode::Delete)], Action::Delete, "delete", "delete the row"),
        bind(&[Char('i')], Action::Import, "import", "import a file, or paste"),
        bind(&[Char('I')], Action::ReadLive, "", "import with kubectl"),
        bind(&[Char('d')], Action::Describe, "", "describe the row"),
        bind(&[Char('N')], Action::Sort(Order::Name), "", "sort by name"),
        bind(&[Char('K')], Action::Sort(Order::Kind), "", "sort by kind"),
        bind(&[Char('V')], Action::Sort(Order::Version), "", "sort by version"),
        bind(&[Char('S')], Action::Sort(Order::Support), "", "sort by end of support"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        let estate = cx.session.estate();
        let selected =
            self.entry().map(|entry| entry.cluster.and_then(|index| Some((index, estate.clusters.get(index)?))));
        match (action, selected) {
            (Action::Add, _) => cx.open(forms::new_cluster(RawFields::default(), &cx.session)),
            (Action::Sort(order), _) => {
                self.order = match self.order {
                    Some((same, is_reversed)) if same == order => (!is_reversed).then_some((order, true)),
                    _ => Some((order, false)),
                };
            }
            (Action::Import, _) => cx.open(prompts::import()),
            (Action::ReadLive, _) => cx.open(prompts::contexts()),
            _ if self.is_stale() => cx.defer(),
            (_, None) => {}
            (Action::Describe, _) => {
                if let Some(entry) = self.entry().cloned() {
                    let target = self.target(&entry).to_owned();
                    cx.open(Reader::new(entry.cells[0].clone(), move |width, _| {
                        describe(&entry, &target, width, true)
                    }));
                }
            }
            (Action::Edit, Some(None)) => cx.open(forms::rancher(&cx.session)),
            (Action::Edit, Some(Some((index, cluster)))) => cx.open(forms::cluster(index, cluster)),
            (Action::Copy, Some(None)) => cx.say("An estate has one Rancher."),
            (Action::Copy, Some(Some((_, cluster)))) => cx.open(forms::copy(cluster, &cx.session)),
            (Action::Delete, Some(None)) if estate.rancher.is_none() => {}
            (Action::Delete, Some(None)) => cx.edit(Edit::Rancher(None), "Deleted Rancher. Press u to undo."),
            (Action::Delete, Some(Some((index, cluster)))) => {
                cx.edit(Edit::Remove(index), format!("Deleted {}. Press u to undo.", cluster.name));
            }
        }
    }
}

impl View for Clusters {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.list(cx);
        let width = widgets::inside(area).width;
        self.description = problem(cx, width).unwrap_or_default();
        let height = (area.height / 4 + 1).clamp(5, 10).max(widgets::cells(self.description.len() + 2));
        [self.table_area, self.description_area] = Layout::vertical([Fill(1), Length(height)]).areas(area);
        let inside = widgets::inside(self.table_area);
        self.cursor.arrange(self.entries().len(), widgets::below(inside, 1));
        if self.description.is_empty() {
            self.description =
                self.entry().map(|entry| describe(entry, self.target(entry), width, false)).unwrap_or_default();
        }
        self.share_out(width.into());
    }

    fn draw(&self, frame: &mut Frame, cx: &Context) {
        let title = count(cx.session.estate().clusters.len(), "cluster");
        frame.render_widget(widgets::pane(title).title_bottom(self.cursor.position()), self.table_area);
        let arrow = |column| match self.order.filter(|&(order, _)| order as usize == column) {
            Some((_, true)) => "↓",
            Some((_, false)) => "↑",
            None => "",
        };
        let headings =
            HEADINGS.iter().enumerate().map(|(column, name)| (format!("{name}{}", arrow(column)), theme::STRONG));
        frame.render_widget(self.line(headings), widgets::inside(self.table_area));
        self.cursor.draw(frame, &|index| {
            let entry = &self.entries()[index];
            let style = |column| if column == SUPPORT { entry.support_style } else { theme::PLAIN };
            let text = |column: usize| if column == TARGET { self.target(entry) } else { &entry.cells[column] };
            self.line((0..HEADINGS.len()).map(|column| (text(column).into(), style(column))))
        });
        let title = match (cx.session.problem(), self.entry()) {
            (Some(_), _) => "The file was not opened",
            (None, None) if self.is_stale() => "Reading…",
            (None, entry) => entry.map_or("No row matches", |entry| &entry.cells[0]),
        };
        widgets::draw_text(frame, self.description_area, title, &self.description, "d");
    }

    fn is_stale(&self) -> bool {
        self.table.is_stale()
    }

    fn is_busy(&self) -> bool {
        self.table.is_stale() || self.targets.is_stale()
    }

    fn step(&mut self, motion: Motion, cx: &mut Context) {
        // The next key may delete the row, so the selection moves only among rows that will stay.
        if self.is_stale() { cx.defer() } else { self.cursor.step(motion) }
    }

    fn type_in(&mut self, event: &Event, cx: &mut Context) -> bool {
        let Event::Paste(text) = event else { return false };
        importing::text("the paste", text, cx);
        true
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if self.cursor.click(at) == Some(true) {
            self.act(Action::Edit, cx);
        }
    }
}

fn problem(cx: &Context, width: u16) -> Option<Lines> {
    let problem = cx.session.problem()?.clone().origin(cx.session.path()?.display());
    let advice =
        "Mend it in an editor, and press Ctrl-R to read it again. It is not written over unless you agree to that.";
    Some([widgets::error(&problem.to_string(), width), widgets::led("  ".into(), advice, theme::PLAIN, width)].concat())
}

fn describe(entry: &Entry, target: &str, width: u16, with_sources: bool) -> Lines {
    if entry.cluster.is_none() && entry.facts.is_empty() && entry.findings.is_empty() {
        return widgets::wrapped(
            "Press Enter if a Rancher manages the clusters, and a to add a cluster. Or paste what kubectl or Helm printed.",
            theme::PLAIN,
            width,
        );
    }
    let findings = entry.findings.iter().flat_map(|finding| widgets::finding(finding, "", width, with_sources));
    let facts = entry.facts.iter().flat_map(|fact| widgets::wrapped(fact, theme::PLAIN, width));
    widgets::wrapped(&entry.in_words(target), theme::STRONG, width).into_iter().chain(findings).chain(facts).collect()
}
