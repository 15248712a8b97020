//! The Calendar screen.

mod axis;
mod rows;

use chrono::{Datelike, Months, NaiveDate};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::text::{Line, Span};

use self::axis::Axis;
use self::rows::{Bar, Row};
use crate::date::{self, relative};
use crate::lifecycle::Deadline;
use crate::matrix::Mark;
use crate::status::Support;
use crate::tui::background::Derived;
use crate::tui::dialogs::Reader;
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, LEFT, Motion, RIGHT, bind};
use crate::tui::revision::Revision;
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View, passes};
use crate::tui::widgets::{self, Cursor, Lines};

const LABEL: usize = 22;
/// The days that the axis spans, from the closest view to the widest.
const SPANS: [i64; 4] = [365, 730, 1_460, 3_650];
const LEGEND: &str = " ━ supported  ╌ extended  · unknown  ▼ the date  ▽ today  ◆ next ";

#[derive(Clone, Copy)]
pub enum Action {
    AddMonths(i32),
    NextDeadline,
    Today,
    Zoom(isize),
    Describe,
}

struct Chart {
    rows: Vec<Row>,
    /// The row with the next deadline, of the user's own if there are any.
    next: Option<(usize, Deadline)>,
}

pub struct Calendar {
    /// By the axis and the filter.
    chart: Derived<(Axis, String), Chart>,
    zoom: usize,
    axis: Axis,
    cursor: Cursor,
    description: Lines,
    chart_area: Rect,
    description_area: Rect,
}

impl Default for Calendar {
    fn default() -> Self {
        let (chart, axis, description, chart_area, description_area) = Default::default();
        Self { chart, zoom: 2, axis, cursor: Cursor::at(1), description, chart_area, description_area }
    }
}

fn bars(rows: &[Row]) -> impl Iterator<Item = (usize, &Bar)> {
    rows.iter()
        .enumerate()
        .filter_map(|(index, row)| if let Row::Bar(bar) = row { Some((index, &**bar)) } else { None })
}

impl Chart {
    fn of(revision: &Revision, (axis, filter): (Axis, String)) -> Self {
        let (first, last, mut rows) = (axis.day_at(0), axis.day_at(axis.columns), Vec::new());
        for (heading, mut bars) in rows::all(revision, |start, end| start < last && first <= end) {
            bars.retain(|bar| {
                passes(&filter, || format!("{heading} {} {}", bar.period.name, bar.standing.clusters.join(" ")))
            });
            rows.extend(bars.first().map(|_| Row::Heading(heading)));
            rows.extend(bars.into_iter().map(|bar| Row::Bar(Box::new(bar))));
        }
        let deadlines = bars(&rows).filter_map(|(index, bar)| Some((!bar.is_own, index, bar.standing.next.clone()?)));
        let next = deadlines.min_by_key(|(is_others, _, next)| (*is_others, next.date));
        Self { rows, next: next.map(|(_, index, next)| (index, next)) }
    }
}

impl Calendar {
    fn rows(&self) -> &[Row] {
        self.chart.get().map_or(&[], |chart| &chart.rows)
    }

    fn next(&self) -> Option<&(usize, Deadline)> {
        self.chart.get()?.next.as_ref()
    }

    fn bar(&self, index: usize) -> Option<&Bar> {
        if let Row::Bar(bar) = self.rows().get(index)? { Some(bar) } else { None }
    }

    fn line(&self, index: usize) -> Line<'static> {
        let bar = match &self.rows()[index] {
            Row::Heading(text) => return Span::styled(text.clone(), theme::STRONG).into(),
            Row::Bar(bar) => bar,
        };
        let mark = match bar.standing.support {
            _ if bar.period.start.is_some_and(|start| start.day > self.axis.day) => Mark::Planned,
            Support::Supported => Mark::Supported,
            Support::Extended => Mark::Extended,
            Support::Ended => Mark::Ended,
            Support::Unknown => Mark::Unknown,
        };
        let style = if bar.is_own { theme::ACCENT } else { theme::PLAIN };
        let sign = Span::styled(format!("{} ", mark.symbol()), theme::mark(Some(mark)));
        let name = Span::styled(widgets::fit(&bar.period.name, LABEL - 3) + " ", style);
        let next = self.next().filter(|(own, _)| *own == index).map(|(_, next)| next.date);
        [sign, name].into_iter().chain(self.axis.draw(bar, next)).collect()
    }

    fn title(&self) -> String {
        let next = self.next().and_then(|(index, next)| Some((self.bar(*index)?, next)));
        let Some((bar, next)) = next else { return "No deadline is known".into() };
        let lead = if bar.is_own { "Next" } else { "Next, not yours" };
        let time_left = relative(next.date, self.axis.day);
        format!("{lead}: {}, {} {} ({time_left})", bar.period.name, next.kind, next.when().when())
    }
}

fn go_to(day: Option<NaiveDate>, cx: &mut Context) {
    if let Some(day) = day.filter(|day| date::YEARS.contains(&day.year())) {
        cx.session.set_as_of(day);
    }
}

impl Keyed for Calendar {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[LEFT], Action::AddMonths(-1), "earlier", "a month earlier"),
        bind(&[RIGHT], Action::AddMonths(1), "later", "a month later"),
        bind(&[Char('[')], Action::AddMonths(-12), "", "a year earlier"),
        bind(&[Char(']')], Action::AddMonths(12), "", "a year later"),
        bind(&[Char('.')], Action::NextDeadline, "deadline", "past the next deadline"),
        bind(&[Char('T')], Action::Today, "today", "back to today"),
        bind(&[Char('+'), Char('=')], Action::Zoom(-1), "zoom", "fewer years"),
        bind(&[Char('-')], Action::Zoom(1), "", "more years"),
        bind(&[ENTER, Char('d')], Action::Describe, "", "the dates, with their source"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        let day = cx.session.as_of();
        match action {
            Action::AddMonths(months @ 0..) => go_to(day.checked_add_months(Months::new(months.unsigned_abs())), cx),
            Action::AddMonths(months) => go_to(day.checked_sub_months(Months::new(months.unsigned_abs())), cx),
            Action::NextDeadline | Action::Describe if self.is_stale() => cx.defer(),
            Action::NextDeadline => go_to(self.next().and_then(|(_, next)| next.date.succ_opt()), cx),
            Action::Today => go_to(Some(cx.session.first_day), cx),
            Action::Zoom(step) => self.zoom = self.zoom.saturating_add_signed(step).min(SPANS.len() - 1),
            Action::Describe => {
                let Some(bar) = self.bar(self.cursor.index) else { return };
                let source = bar.standing.source.as_ref().zip(bar.standing.confidence);
                let source = source.map(|(url, confidence)| format!("{url} ({confidence})"));
                let texts: Vec<String> = bar.in_words(day).into_iter().chain(source).collect();
                cx.open(Reader::new(&bar.period.name, move |width, _| {
                    texts.iter().flat_map(|it| widgets::wrapped(it, theme::PLAIN, width)).collect()
                }));
            }
        }
    }
}

impl View for Calendar {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        [self.chart_area, self.description_area] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(4)]).areas(area);
        let inside = widgets::inside(self.chart_area);
        let columns = (i64::from(inside.width) - LABEL as i64).max(1);
        let (day, today) = (cx.session.as_of(), cx.session.first_day);
        self.axis = Axis { day, today, days_in_column: (SPANS[self.zoom] / columns).max(1), columns };
        let identity = |bar: &Bar| (bar.period.name.clone(), bar.standing.clusters.is_empty());
        let selected = self.bar(self.cursor.index).map(identity);
        if self.chart.renew(cx.session.revision(), (self.axis, cx.filter.clone()), Chart::of) {
            let same = bars(self.rows()).find(|(_, bar)| selected == Some(identity(bar)));
            self.cursor.index = same.map_or(self.cursor.index, |(index, _)| index);
        }
        if self.chart.get().is_some() {
            self.cursor.arrange(self.rows().len(), widgets::below(inside, 2));
        }
        let text = self.bar(self.cursor.index).map(|bar| bar.in_words(day).join(" ")).unwrap_or_default();
        self.description = widgets::wrapped(&text, theme::PLAIN, inside.width);
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        let pane = widgets::pane(self.title()).title_bottom(LEGEND).title_bottom(self.cursor.position());
        frame.render_widget(pane, self.chart_area);
        let ruler_area = widgets::indented(widgets::inside(self.chart_area), widgets::cells(LABEL));
        widgets::draw_lines(frame, ruler_area, &self.axis.ruler().map(Line::from));
        self.cursor.draw(frame, &|index| self.line(index));
        let title = self.bar(self.cursor.index).map_or("Dates", |bar| &bar.period.name);
        widgets::draw_text(frame, self.description_area, title, &self.description, "d");
    }

    fn is_stale(&self) -> bool {
        self.chart.is_stale()
    }

    fn step(&mut self, motion: Motion, cx: &mut Context) {
        match motion {
            Motion::Left => self.act(Action::AddMonths(-1), cx),
            Motion::Right => self.act(Action::AddMonths(1), cx),
            _ => self.cursor.step(motion),
        }
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if self.cursor.click(at) == Some(true) {
            self.act(Action::Describe, cx);
        }
    }
}
