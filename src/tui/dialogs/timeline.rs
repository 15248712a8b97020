//! The plan's windows over time, with their teams and waves, the freezes, and the deadlines that they race.

use chrono::{Datelike, Days, NaiveDate};
use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::forms;
use crate::plan::{Fold, Plan, Race, Window, races};
use crate::report::overview;
use crate::report::wordings::in_short;
use crate::sorting::{SortIterator, SortSlice};
use crate::text::{grouped, list};
use crate::tui::background::Derived;
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ESC, Motion, bind};
use crate::tui::revision::Revision;
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View};
use crate::tui::widgets::{self, Cursor, Lines};

/// A deadline that is longer after the last window is in no race.
const MARGIN: Days = Days::new(90);
const MAX_LANES: usize = 8;
const MAX_LABEL: usize = 14;

/// A window, a freeze or a deadline.
struct Entry {
    first: NaiveDate,
    last: NaiveDate,
    /// Its team, or its kind.
    lane: String,
    sign: &'static str,
    style: Style,
    text: String,
}

#[derive(Default)]
struct Chart {
    title: String,
    /// In the order of their days.
    entries: Vec<Entry>,
    lanes: Vec<String>,
}

#[derive(Default)]
pub struct Timeline {
    chart: Derived<(), Chart>,
    cursor: Cursor,
    details: Lines,
    area: Rect,
    lanes_area: Rect,
    details_area: Rect,
}

#[derive(Clone, Copy)]
pub enum Action {
    Edit,
    Close,
}

fn window(plan: &Plan, window: &Window) -> Entry {
    let steps = window.steps.iter().map(|id| &plan.steps[id - 1]).collect_vec();
    let waves = steps.iter().filter_map(|step| step.wave).ordered_set();
    let wave = waves.first().map(|_| format!("wave {}: ", list(&waves, "and"))).unwrap_or_default();
    let hours = f64::from(window.minutes) / 60.0;
    let team = window.team.as_ref().map(|team| format!("{team}: ")).unwrap_or_default();
    let like = grouped(steps.iter().map(|it| ((it.action, &it.to, &it.rule, &it.addon), it.id - 1)));
    let piece = |(_, like): (_, Vec<usize>)| {
        let fold = Fold::of(plan, &like);
        let last = if fold.first()[0].irreversible { " (no way back)" } else { "" };
        in_short(&fold) + last
    };
    let pieces = like.into_iter().map(piece).collect_vec();
    let more = pieces.get(1).map(|_| format!("({} steps) ", steps.len())).unwrap_or_default();
    let text = format!("{hours:.1} h  {team}{wave}{more}{}", pieces.join("; "));
    let (lane, sign) = (window.team.clone().unwrap_or("Work".into()), if waves.is_empty() { "■" } else { "≡" });
    Entry { first: window.day, last: window.day, lane, sign, style: theme::ACCENT, text }
}

fn deadline(Race { what, date, left_on }: Race) -> Entry {
    let (sign, style, text) = match left_on {
        Some(day) if day <= date => ("◇", theme::GOOD, format!("{what}. Left in time, on {day}.")),
        Some(day) => ("◆", theme::BAD, format!("{what}. Left late, on {day}.")),
        None => ("◆", theme::BAD, format!("{what}. The plan ends on it.")),
    };
    Entry { first: date, last: date, lane: "Deadlines".into(), sign, style, text }
}

impl Chart {
    fn of(revision: &Revision) -> Self {
        let Some((plan, end)) = revision.plan().as_ref().ok().and_then(|plan| Some((plan, plan.schedule.end?))) else {
            return Self { title: "There is no window".into(), ..Self::default() };
        };
        let freezes = plan.start.pace.freezes.iter().flatten().filter(|it| plan.as_of <= it.last && it.first <= end);
        let freezes = freezes.map(|it| {
            let (first, text) = (it.first.max(plan.as_of), format!("Nothing may change until {}", it.last));
            Entry { first, last: it.last.min(end), lane: "Freezes".into(), sign: "░", style: theme::CAUTION, text }
        });
        let deadlines = races(revision.catalog, plan).into_iter().filter(|it| it.date <= end + MARGIN).map(deadline);
        let mut entries =
            plan.schedule.windows.iter().map(|it| window(plan, it)).chain(freezes).chain(deadlines).collect_vec();
        let lanes = entries.iter().map(|it| it.lane.clone()).unique().collect();
        entries.order_by_key(|it| it.first);
        Self { title: overview::effort(plan), entries, lanes }
    }

    fn label_width(&self) -> usize {
        self.lanes.iter().map(|it| it.width()).max().unwrap_or_default().min(MAX_LABEL)
    }

    /// The months, and a row for each lane that fits. Freezes and deadlines come last, and always fit.
    fn lines(&self, area: Rect, selected: &Entry) -> Lines {
        let (label, start) = (self.label_width() + 2, self.entries[0].first);
        let days = self.entries.iter().map(|it| (it.last - start).num_days()).max().unwrap_or_default() as usize + 1;
        let columns = usize::from(area.width).saturating_sub(label).max(1);
        let column = |day: NaiveDate| (day - start).num_days() as usize * columns / days;
        let mut months = format!("{:label$}{} ", "", start.format("%b %Y"));
        for day in start.iter_days().take(days).skip(1).filter(|day| day.day() == 1) {
            let name = day.format(if day.month() == 1 || days > 730 { "%b %Y" } else { "%b" }).to_string();
            if let Some(gap) =
                (label + column(day)).checked_sub(months.len()).filter(|_| column(day) + name.len() <= columns)
            {
                months += &format!("{:gap$}{name} ", "");
            }
        }
        let lane = |name: &String| {
            let mut cells = vec![Span::styled("·", theme::FAINT); columns];
            // A missed deadline is drawn last, so that none in time hides it.
            for entry in self.entries.iter().filter(|it| it.lane == *name).ordered_by_key(|it| it.style == theme::BAD) {
                cells[column(entry.first)..=column(entry.last)].fill(Span::styled(entry.sign, entry.style));
            }
            let here = &mut cells[column(selected.first)];
            *here = if *name == selected.lane {
                here.clone().style(selected.style.reversed())
            } else if here.content == "·" {
                "│".into()
            } else {
                here.clone()
            };
            Line::from_iter([Span::raw(widgets::fit(name, label - 2) + "  ")].into_iter().chain(cells))
        };
        let lanes = self.lanes.iter().tail(usize::from(area.height).saturating_sub(1)).map(lane);
        [Line::styled(months, theme::FAINT)].into_iter().chain(lanes).collect()
    }
}

impl Keyed for Timeline {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[Char('e'), Char('W')], Action::Edit, "edit the schedule", "change the schedule"),
        bind(&[ESC, Char('w'), Char('q')], Action::Close, "close", "close"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        match action {
            Action::Edit => cx.open(forms::schedule(&cx.session)),
            Action::Close => cx.close(),
        }
    }
}

impl View for Timeline {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.chart.renew(cx.session.revision(), (), |revision, ()| Chart::of(revision));
        self.area = area;
        let Some(chart) = self.chart.get() else { return };
        let (inside, lanes) = (widgets::inside(area), widgets::cells(chart.lanes.len().min(MAX_LANES)));
        let [lanes_area, list_area, details_area] =
            Layout::vertical([Length(1 + lanes.min(inside.height / 3)), Fill(1), Length(inside.height / 5)])
                .spacing(1)
                .areas(inside);
        (self.lanes_area, self.details_area) = (lanes_area, details_area);
        self.cursor.arrange(chart.entries.len(), list_area);
        let selected = chart.entries.get(self.cursor.index);
        self.details = selected.map(|it| widgets::wrapped(&it.text, theme::STRONG, inside.width)).unwrap_or_default();
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        let chart = self.chart.get().filter(|_| !self.chart.is_stale());
        widgets::draw_dialog(frame, self.area, chart.map_or("Planning…", |it| &it.title));
        let Some((chart, selected)) = chart.and_then(|it| Some((it, it.entries.get(self.cursor.index)?))) else {
            return;
        };
        let foot = widgets::bottom(self.area, 1).inner(Margin::new(1, 0));
        frame.render_widget(
            Line::styled(" ■ window  ≡ waves  ░ freeze  ◇ deadline met  ◆ missed ", Style::reset()),
            foot,
        );
        frame.render_widget(self.cursor.position(), foot);
        widgets::draw_lines(frame, self.lanes_area, &chart.lines(self.lanes_area, selected));
        self.cursor.draw(frame, &|index| {
            let Entry { first, sign, style, text, .. } = &chart.entries[index];
            let day = Span::raw(first.format("%a %F  ").to_string());
            let room = usize::from(self.lanes_area.width).saturating_sub(day.width() + 2);
            Span::styled(format!("{sign} "), *style) + day + Span::raw(widgets::fit(text, room))
        });
        widgets::draw_lines(frame, self.details_area, &self.details);
    }

    fn is_stale(&self) -> bool {
        self.chart.is_stale()
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.cursor.step(match motion {
            Motion::Left => Motion::Up,
            Motion::Right => Motion::Down,
            other => other,
        });
    }

    fn click(&mut self, at: Position, _: &mut Context) {
        self.cursor.click(at);
    }
}
