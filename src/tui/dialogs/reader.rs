//! Text to read at length: the help, or all the details of a cell, cluster or step.

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};

use crate::text::{join, pad};
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, ESC, Label, Motion, bind};
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View};
use crate::tui::widgets::{self, Lines};

const MAX_WIDTH: u16 = 140;

/// Makes the lines for a width.
type Compose = dyn Fn(u16, &Context) -> Lines;

pub struct Reader {
    title: String,
    compose: Box<Compose>,
    composed_for: u16,
    lines: Lines,
    first_shown: usize,
    area: Rect,
}

impl Reader {
    pub fn new(title: impl Into<String>, compose: impl Fn(u16, &Context) -> Lines + 'static) -> Self {
        let (title, compose) = (title.into(), Box::new(compose));
        Self { title, compose, composed_for: 0, lines: Lines::new(), first_shown: 0, area: Rect::ZERO }
    }

    /// Each section goes into the shortest of as many columns as fit.
    pub fn help(sections: &[(&str, Vec<Label>)]) -> Self {
        const KEYS: usize = 10;
        const HELP: usize = 26;
        const COLUMN: usize = KEYS + HELP + 2;
        let binding = |label: &Label| {
            let keys = Span::styled(pad(&join(label.keys, " "), KEYS), theme::ACCENT);
            let lines = widgets::led(keys, label.help, theme::PLAIN, widgets::cells(KEYS + HELP)).into_iter();
            lines.map(|line| line.clone() + Span::raw(pad("", COLUMN.saturating_sub(line.width()))))
        };
        let section = |(name, labels): &(&str, Vec<Label>)| -> Lines {
            let heading = Span::styled(pad(name, COLUMN), theme::STRONG);
            [heading.into()]
                .into_iter()
                .chain(labels.iter().flat_map(binding))
                .chain([pad("", COLUMN).into()])
                .collect()
        };
        let sections: Vec<Lines> = sections.iter().map(section).collect();
        Self::new("Keys", move |width, _| {
            let mut columns = vec![Lines::new(); (usize::from(width) / COLUMN).max(1)];
            for section in &sections {
                if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
                    shortest.extend(section.clone());
                }
            }
            let height = columns.iter().map(Vec::len).max().unwrap_or_default().saturating_sub(1);
            columns.iter_mut().for_each(|column| column.resize(height, pad("", COLUMN).into()));
            (0..height).map(|row| columns.iter().flat_map(|column| column[row].spans.clone()).collect()).collect()
        })
    }

    fn height(&self) -> usize {
        widgets::inside(self.area).height.into()
    }
}

impl Keyed for Reader {
    type Action = ();
    const BINDINGS: &[Binding<()>] = &[bind(&[ESC, ENTER, Char('q'), Char('?')], (), "close", "close")];

    fn act(&mut self, (): (), cx: &mut Context) {
        cx.close();
    }
}

impl View for Reader {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        let room = widgets::inside(area).width.min(MAX_WIDTH);
        if room != self.composed_for {
            (self.lines, self.composed_for) = ((self.compose)(room, cx), room);
        }
        let widest = self.lines.iter().map(Line::width).chain([self.title.len()]).max().unwrap_or_default();
        self.area = widgets::centred(area, widgets::cells(widest), self.lines.len());
        self.first_shown = self.first_shown.min(self.lines.len().saturating_sub(self.height()));
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        widgets::draw_dialog(frame, self.area, &self.title);
        let rest = &self.lines[self.first_shown..];
        if rest.len() > self.height() {
            frame.render_widget(Line::from(" ↓ more ").centered(), widgets::bottom(self.area, 1));
        }
        widgets::draw_lines(frame, widgets::inside(self.area), &rest[..rest.len().min(self.height())]);
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.first_shown = motion.apply(self.first_shown, self.height(), self.lines.len());
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if !self.area.contains(at) {
            cx.close();
        }
    }
}
