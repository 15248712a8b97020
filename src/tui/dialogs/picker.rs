//! A choice from a list.

use crossterm::event::{Event, KeyCode};
use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::cost::Cost;
use crate::text::{has_words, pad};
use crate::tui::keys::{Binding, ENTER, ESC, Motion, bind};
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View};
use crate::tui::widgets::{self, Cursor, Field};

#[derive(Clone, Copy)]
pub enum Action {
    Choose,
    Cancel,
}

/// A longer list is searched by typing, so letters do not move in it.
const SHORT: usize = 9;

type Chosen = dyn Fn(usize, &mut Context);

#[derive(Clone, Default)]
pub struct Item {
    /// The heading of a run of items.
    pub group: &'static str,
    pub name: String,
    pub remark: String,
    /// A word that finds it too.
    pub alias: String,
}

impl Item {
    pub fn new(name: impl ToString, remark: impl ToString) -> Self {
        Self { name: name.to_string(), remark: remark.to_string(), ..Self::default() }
    }
}

pub struct Picker {
    title: &'static str,
    items: Vec<Item>,
    costs: Vec<Cost>,
    /// What was typed, and the items that hold it.
    search: Field,
    matching: Vec<usize>,
    chosen: Box<Chosen>,
    cursor: Cursor,
    area: Rect,
}

impl Picker {
    pub fn new(title: &'static str, items: Vec<Item>, selected: usize, chosen: Box<Chosen>) -> Self {
        let (search, matching, costs) = Default::default();
        Self { title, items, costs, search, matching, chosen, cursor: Cursor::at(selected), area: Rect::ZERO }
    }

    /// Has the first items say what they would come to, in place of their remarks.
    pub fn with_costs(self, costs: Vec<Cost>) -> Self {
        Self { costs, ..self }
    }

    fn remark(&self, item: usize) -> &str {
        self.costs.get(item).map_or(&self.items[item].remark, Cost::text)
    }

    /// Those of the groups and the names, each with its gap.
    fn widths(&self) -> [usize; 2] {
        let widest = |text: fn(&Item) -> &str| self.items.iter().map(|it| text(it).width()).max().unwrap_or_default();
        [widest(|it| it.group), widest(|it| &it.name)].map(|width| if width > 0 { width + 2 } else { 0 })
    }
}

impl Keyed for Picker {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] =
        &[bind(&[ENTER], Action::Choose, "choose", "choose"), bind(&[ESC], Action::Cancel, "cancel", "cancel")];

    fn act(&mut self, action: Action, cx: &mut Context) {
        cx.close();
        if let (Action::Choose, Some(&item)) = (action, self.matching.get(self.cursor.index)) {
            (self.chosen)(item, cx);
        }
    }
}

impl View for Picker {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        // One after the other, since each plan of a large estate takes much memory.
        self.costs.iter_mut().any(|cost| cost.renew(cx.session.revision()).is_stale());
        let remarks =
            (0..self.items.len()).map(|item| self.remark(item).width()).chain(self.costs.first().map(|_| Cost::WIDTH));
        let width = self.widths().iter().sum::<usize>() + remarks.max().unwrap_or_default();
        self.area = widgets::centred(area, widgets::cells(width.max(self.title.len())), self.items.len());
        let is_match = |it: &Item| has_words(&format!("{} {} {}", it.name, it.remark, it.alias), self.search.text());
        self.matching = self.items.iter().positions(is_match).collect();
        self.cursor.arrange(self.matching.len(), widgets::inside(self.area));
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        let title = match self.search.text() {
            _ if self.items.len() <= SHORT => self.title.into(),
            "" => format!("{}: type to search", self.title),
            words => format!("{}: {words}", self.title),
        };
        widgets::draw_dialog(frame, self.area, &title);
        frame.render_widget(self.cursor.position(), widgets::bottom(self.area, 1).inner(Margin::new(1, 0)));
        let [group_width, name_width] = self.widths();
        self.cursor.draw(frame, &|index| {
            let item = |index: usize| &self.items[self.matching[index]];
            let starts_group = index == self.cursor.shown().start || item(index - 1).group != item(index).group;
            let group =
                Span::styled(pad(if starts_group { item(index).group } else { "" }, group_width), theme::ACCENT);
            group + Span::raw(pad(&item(index).name, name_width)) + Span::raw(self.remark(self.matching[index]))
        });
    }

    fn is_busy(&self) -> bool {
        self.costs.iter().any(Cost::is_stale)
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.cursor.step(motion);
    }

    fn type_in(&mut self, event: &Event, _: &mut Context) -> bool {
        let is_text = event.as_key_event().is_none_or(|key| matches!(key.code, KeyCode::Char(_) | KeyCode::Backspace));
        let searches = is_text && self.items.len() > SHORT;
        if searches {
            self.search.type_in(event);
            self.cursor.index = 0;
        }
        searches
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        match self.cursor.click(at) {
            Some(_) => self.act(Action::Choose, cx),
            None if !self.area.contains(at) => cx.close(),
            None => {}
        }
    }
}
