//! A choice from a list.

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::text::pad;
use crate::tui::context::Context;
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, ESC, Motion, bind};
use crate::tui::theme;
use crate::tui::view::{Keyed, View};
use crate::tui::widgets::{self, Cursor};

#[derive(Clone, Copy)]
pub enum Action {
    Choose,
    Cancel,
}

const BINDINGS: &[Binding<Action>] =
    &[bind(&[ENTER], Action::Choose, "choose", "choose"), bind(&[ESC, Char('q')], Action::Cancel, "cancel", "cancel")];

type Chosen = dyn Fn(usize, &mut Context);

pub struct Picker {
    title: &'static str,
    /// Each a name and a remark.
    items: Vec<(String, String)>,
    chosen: Box<Chosen>,
    cursor: Cursor,
    area: Rect,
}

impl Picker {
    pub fn new<N: Into<String>, R: Into<String>>(
        title: &'static str,
        items: impl IntoIterator<Item = (N, R)>,
        selected: usize,
        chosen: impl Fn(usize, &mut Context) + 'static,
    ) -> Self {
        let items = items.into_iter().map(|(name, remark)| (name.into(), remark.into())).collect();
        Self { title, items, chosen: Box::new(chosen), cursor: Cursor::at(selected), area: Rect::ZERO }
    }

    fn name_width(&self) -> usize {
        self.items.iter().map(|(name, _)| name.width() + 2).max().unwrap_or_default()
    }
}

impl Keyed for Picker {
    type Action = Action;

    fn bindings(&self) -> &'static [Binding<Action>] {
        BINDINGS
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        cx.close();
        if let Action::Choose = action {
            (self.chosen)(self.cursor.index, cx);
        }
    }
}

impl View for Picker {
    fn arrange(&mut self, area: Rect, _: &Context) {
        let width = self.name_width() + self.items.iter().map(|(_, remark)| remark.width()).max().unwrap_or_default();
        self.area = widgets::centred(area, widgets::cells(width), self.items.len());
        self.cursor.arrange(self.items.len(), widgets::inside(self.area));
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        widgets::draw_dialog(frame, self.area, self.title);
        frame.render_widget(self.cursor.position(), widgets::inside_foot(self.area));
        let name_width = self.name_width();
        self.cursor.draw_rows(frame, |index| {
            let (name, remark) = &self.items[index];
            Line::from(vec![Span::raw(pad(name, name_width)), Span::styled(remark, theme::FAINT)])
        });
        self.cursor.highlight(frame);
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.cursor.step(motion);
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        match self.cursor.click(at) {
            Some(_) => self.act(Action::Choose, cx),
            None if !self.area.contains(at) => cx.close(),
            None => {}
        }
    }
}
