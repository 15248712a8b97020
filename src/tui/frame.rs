//! What is drawn around every screen: the tabs, the hints and the message.

use std::path::Path;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect, Size};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};
use strum::VariantNames;

use super::keys::Label;
use super::theme;
use super::view::{Context, Tab};
use super::widgets::{self, Lines};
use crate::finding::Severity;
use crate::text::printable;

const MIN_SIZE: Size = Size::new(60, 16);
/// On a narrower screen the file and the date need the room of the name.
const BRANDED_WIDTH: u16 = 100;

pub struct Regions {
    tabs: Rect,
    pub body: Rect,
    hints: Rect,
}

impl Regions {
    /// `None` if there is too little room.
    pub fn of(area: Rect) -> Option<Self> {
        let [tabs, body, hints] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(area);
        (area.width >= MIN_SIZE.width && area.height >= MIN_SIZE.height).then_some(Self { tabs, body, hints })
    }

    fn brand(&self) -> &'static str {
        if self.tabs.width >= BRANDED_WIDTH { " ranchpath " } else { "" }
    }

    fn titles(&self) -> impl Iterator<Item = String> {
        let gap = if self.tabs.width >= BRANDED_WIDTH { " " } else { "" };
        (1..).zip(Tab::VARIANTS).map(move |(digit, name)| format!(" {digit} {name}{gap}"))
    }

    pub fn tab_at(&self, at: Position) -> Option<usize> {
        let mut x = usize::from(at.x).checked_sub(self.brand().len()).filter(|_| self.tabs.contains(at))?;
        self.titles().position(|tab| x.checked_sub(tab.len()).map(|rest| x = rest).is_none())
    }

    pub fn draw_tabs(&self, frame: &mut Frame, current: usize, is_stale: bool, cx: &Context) {
        let style = |index| if index == current { theme::SELECTED.bold() } else { theme::PLAIN };
        let tabs = self.titles().enumerate().map(|(index, tab)| Span::styled(tab, style(index)));
        let left = Line::from_iter([Span::styled(self.brand(), theme::ACCENT)].into_iter().chain(tabs));

        let session = &cx.session;
        let star = if session.has_unsaved_edits() { "*" } else { "" };
        let name = session.path().and_then(Path::file_name).map(|name| name.to_string_lossy());
        let name = name.or(session.has_unsaved_edits().then(|| "unsaved".into()));
        let file = name.map(|name| format!("{}{star}  ", printable(&name))).unwrap_or_default();
        let known = session.revision().contents.known_through;
        let (as_of, data) = (format!("as of {} ", session.as_of()), format!(" data of {known} "));
        let room = usize::from(self.tabs.width).saturating_sub(left.width() + 1);
        let unsaved = if session.has_unsaved_edits() { "* " } else { "" };
        let wordings = [
            format!("{file}{as_of}{data}"),
            format!("{file}{as_of}"),
            format!("{unsaved}{as_of}"),
            format!("{unsaved}{} ", session.as_of()),
            file,
        ];
        let right = wordings.into_iter().map(|text| Span::styled(text, theme::FAINT)).find(|it| it.width() <= room);
        let right = if is_stale { Some(Span::styled(" ↻ out of date ", theme::CAUTION.reversed())) } else { right };
        frame.render_widget(left, self.tabs);
        frame.render_widget(right.unwrap_or_default().into_right_aligned_line(), self.tabs);
    }

    /// The hints of `own` and then of `general` that fit, where those that end the list always do.
    pub fn draw_hints(&self, frame: &mut Frame, own: &[Label], general: &[Label]) {
        const ALWAYS: usize = 2;
        let hint = |label: &Label| {
            [Span::styled(format!(" {}", label.keys[0]), theme::ACCENT), Span::raw(format!(" {} ", label.hint))]
        };
        let mut hints: Vec<_> = own.iter().chain(general).filter(|label| !label.hint.is_empty()).map(hint).collect();
        while hints.len() > ALWAYS && hints.iter().flatten().map(Span::width).sum::<usize>() > self.hints.width.into() {
            hints.remove(hints.len() - ALWAYS - 1);
        }
        frame.render_widget(Line::from_iter(hints.into_iter().flatten()), self.hints);
    }

    pub fn draw_filter(&self, frame: &mut Frame, cx: &Context) {
        if !cx.filter.is_empty() {
            self.draw_last_rows(frame, status(format!("/{}", cx.filter), "  Esc clears"));
        }
    }

    pub fn draw_message(&self, frame: &mut Frame, has_held_keys: bool, cx: &Context) {
        let doing = cx.jobs.last().map(|job| job.doing).or(has_held_keys.then_some("Your key waits for the new rows"));
        let lines = match (&cx.message, doing, &cx.reading) {
            (Some((Severity::Error, text)), ..) => widgets::error(text, self.body.width - 1),
            (Some((_, text)), ..) => widgets::wrapped(text, theme::STRONG, self.body.width - 1),
            (None, Some(doing), _) => status(format!("{doing}…"), if has_held_keys { "  Ctrl-C stops" } else { "" }),
            (None, None, Some(reading)) if cx.filter.is_empty() => status(format!("{}…", reading.stage), "  Esc stops"),
            _ => return,
        };
        self.draw_last_rows(frame, lines);
    }

    /// They lie over the screen, so that the hints stay.
    fn draw_last_rows(&self, frame: &mut Frame, lines: Lines) {
        let area = widgets::bottom(self.body, lines.len());
        widgets::clear(frame, area);
        frame.render_widget(Paragraph::new(lines), widgets::indented(area, 1));
    }
}

fn status(text: String, hint: &'static str) -> Lines {
    vec![Span::styled(text, theme::ACCENT) + Span::styled(hint, theme::FAINT)]
}

pub fn draw_too_small(frame: &mut Frame) {
    let text = format!("Too little room: ranchpath needs {} columns and {} rows.", MIN_SIZE.width, MIN_SIZE.height);
    frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), frame.area());
}
