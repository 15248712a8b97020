//! A form whose fields complete from the catalog and are checked at every key.

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::{Line, Span};

use super::cost::Cost;
use crate::estate::{Edit, FieldError, Key, RawFields, UNKNOWN};
use crate::finding::Finding;
use crate::tui::keys::{BACK_TAB, Binding, DOWN, ENTER, ESC, Motion, RIGHT, TAB, UP, bind};
use crate::tui::session::Session;
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View};
use crate::tui::widgets::{self, Field, Lines};

const MAX_WIDTH: u16 = 72;
const LABEL: u16 = 16;
/// The rows kept for remarks, so that the box keeps its size as they come and go.
const SPARE: usize = 3;

#[derive(Clone, Copy)]
pub enum Action {
    Submit,
    Next,
    Previous,
    Complete,
    Cancel,
}

/// What a form is for.
pub trait Subject {
    type Value;

    /// Each field's key, label, and the words that stand in it while it is empty.
    const FIELDS: &[(Key, &str, &str)];

    fn choices(&self, key: Key, raw: &RawFields, session: &Session) -> Vec<String>;

    fn read(&self, raw: &RawFields, session: &Session) -> Result<Self::Value, FieldError>;

    /// What the rules make of a value that is good input. It is shown beside the version.
    fn advice(&self, _value: &Self::Value, _session: &Session) -> Option<Finding> {
        None
    }

    /// The change whose cost is shown below the fields.
    fn costed(&self, _value: Self::Value) -> Option<Edit> {
        None
    }

    fn submit(&self, value: Self::Value, cx: &mut Context);
}

enum Row {
    Field(usize),
    Remark(Line<'static>),
}

pub struct Form<S> {
    title: &'static str,
    subject: S,
    /// What it started from. The keys that it has no field for are kept.
    start: RawFields,
    fields: Vec<Field>,
    focus: usize,
    /// Until then a field that is missing, or half typed, is not held against the user.
    was_submitted: bool,
    cost: Cost,
    rows: Vec<Row>,
    /// How many rows are out of sight, above and below.
    hidden: [usize; 2],
    area: Rect,
}

fn is_required(key: Key) -> bool {
    matches!(key, Key::NAME | Key::DISTRIBUTION | Key::VERSION)
}

impl<S: Subject> Form<S> {
    pub fn new(title: &'static str, subject: S, start: RawFields) -> Self {
        let fields = S::FIELDS.iter().map(|&(key, ..)| Field::offering(start.get(key).unwrap_or_default())).collect();
        let (focus, was_submitted, cost, rows, hidden, area) = Default::default();
        Self { title, subject, start, fields, focus, was_submitted, cost, rows, hidden, area }
    }

    fn raw(&self) -> RawFields {
        let fields = S::FIELDS.iter().zip(&self.fields);
        let fields = fields.filter(|&(&(key, ..), field)| self.start.get(key) != Some(field.text()));
        fields.fold(self.start.clone(), |raw, (&(key, ..), field)| raw.with(key, Some(field.text())))
    }

    fn choices(&self, session: &Session) -> Vec<String> {
        self.subject.choices(S::FIELDS[self.focus].0, &self.raw(), session)
    }

    /// Reading stops at the first fault, so each is set aside in turn to find the next.
    fn errors(&self, session: &Session) -> Vec<FieldError> {
        let (mut raw, mut errors) = (self.raw(), Vec::<FieldError>::new());
        while let Err(error) = self.subject.read(&raw, session) {
            if errors.iter().any(|known| known.key == error.key || raw == RawFields::default()) {
                break;
            }
            raw.set(error.key, if is_required(error.key) { UNKNOWN } else { "" });
            errors.push(error);
        }
        errors
    }

    /// Text that is no value by itself, and starts only one, means that one.
    fn leave_field(&mut self, session: &Session) {
        let (key, choices) = (S::FIELDS[self.focus].0, self.choices(session));
        let is_wrong = self.errors(session).iter().any(|error| error.key == key);
        let field = &mut self.fields[self.focus];
        *field = Field::offering(match field.matches(&choices)[..] {
            [only] if is_wrong && !field.text().is_empty() => only,
            _ => field.text(),
        });
    }

    fn focus_on(&mut self, field: usize, session: &Session) {
        self.leave_field(session);
        self.focus = field % self.fields.len();
    }

    fn remarks(&self, index: usize, errors: &[FieldError], width: u16, session: &Session) -> Lines {
        let (key, field) = (S::FIELDS[index].0, &self.fields[index]);
        let choices = if index == self.focus { self.choices(session) } else { Vec::new() };
        let is_unfinished = field.text().is_empty() || !field.matches(&choices).is_empty() && !field.is_offer();
        let error = errors.iter().find(|error| error.key == key).filter(|_| self.was_submitted || !is_unfinished);
        let cause = error.map(|error| widgets::error(&error.error.to_string(), width));
        let value = (key == Key::VERSION).then(|| self.subject.read(&self.raw(), session).ok()).flatten();
        let advice = value.and_then(|value| self.subject.advice(&value, session));
        let advice = advice.map(|it| widgets::finding(&it, "", width, false));
        field.choices_line(&choices, width).into_iter().chain(cause.or(advice).into_iter().flatten()).collect()
    }
}

impl<S: Subject> Keyed for Form<S> {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[ENTER], Action::Submit, "OK", "accept the form"),
        bind(&[TAB, DOWN], Action::Next, "next field", "the next field"),
        bind(&[BACK_TAB, UP], Action::Previous, "", "the field before"),
        bind(&[RIGHT], Action::Complete, "next choice", "take the next choice"),
        bind(&[ESC], Action::Cancel, "cancel", "cancel"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        match action {
            Action::Next => self.focus_on(self.focus + 1, &cx.session),
            Action::Previous => self.focus_on(self.focus + self.fields.len() - 1, &cx.session),
            Action::Complete => {
                let choices = self.choices(&cx.session);
                self.fields[self.focus].advance(&choices);
            }
            Action::Cancel => cx.close(),
            Action::Submit => {
                self.leave_field(&cx.session);
                match self.subject.read(&self.raw(), &cx.session) {
                    Ok(value) => {
                        cx.close();
                        self.subject.submit(value, cx);
                    }
                    Err(error) => {
                        // Enter on the way to a needed field only moves on to it.
                        let wrong = S::FIELDS.iter().position(|&(key, ..)| key == error.key).unwrap_or(self.focus);
                        self.was_submitted =
                            wrong <= self.focus || !is_required(error.key) || !self.fields[wrong].text().is_empty();
                        self.focus = wrong;
                    }
                }
            }
        }
    }
}

impl<S: Subject> View for Form<S> {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = widgets::centred(area, MAX_WIDTH, self.fields.len() + SPARE);
        let (inside, session) = (widgets::inside(self.area), &cx.session);
        let (errors, width) = (self.errors(session), inside.width.saturating_sub(LABEL));
        let (mut rows, mut focus) = (Vec::new(), 0);
        for index in 0..self.fields.len() {
            if index == self.focus {
                focus = rows.len();
            }
            rows.push(Row::Field(index));
            rows.extend(self.remarks(index, &errors, width, session).into_iter().map(Row::Remark));
        }
        let value = self.subject.read(&self.raw(), session).ok();
        self.cost.edit = value.and_then(|value| self.subject.costed(value));
        if self.cost.renew(session.revision()).edit.is_some() {
            let lines = widgets::led(Span::styled("→ ", theme::ACCENT), self.cost.text(), theme::STRONG, width);
            rows.extend([Line::default()].into_iter().chain(lines).map(Row::Remark));
        }

        self.area = widgets::centred(area, MAX_WIDTH, rows.len().max(self.fields.len() + SPARE));
        let height = usize::from(widgets::inside(self.area).height);
        let above = rows.drain(..(focus + SPARE + 2).min(rows.len()).saturating_sub(height).min(focus)).count();
        self.hidden = [above, rows.len().saturating_sub(height)];
        self.rows = rows;
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        widgets::draw_dialog(frame, self.area, self.title);
        let hidden = Line::from(widgets::hidden([("↑", self.hidden[0]), ("↓", self.hidden[1])])).right_aligned();
        frame.render_widget(hidden, widgets::bottom(self.area, 1).inner(Margin::new(1, 0)));
        for (row, area) in self.rows.iter().zip(widgets::inside(self.area).rows()) {
            let value = widgets::indented(area, LABEL);
            match *row {
                Row::Remark(ref line) => frame.render_widget(line, value),
                Row::Field(index) => {
                    let ((_, label, placeholder), field, has_focus) =
                        (S::FIELDS[index], &self.fields[index], index == self.focus);
                    let (pointer, style) = if has_focus { ("▸", theme::ACCENT) } else { (" ", theme::STRONG) };
                    frame.render_widget(Span::styled(format!("{pointer} {label}"), style), area);
                    if field.text().is_empty() {
                        frame.render_widget(Span::styled(placeholder, theme::FAINT), value);
                    }
                    field.draw(frame, value, has_focus);
                }
            }
        }
    }

    fn is_busy(&self) -> bool {
        self.cost.is_stale()
    }

    fn step(&mut self, motion: Motion, cx: &mut Context) {
        match motion {
            Motion::Up => self.act(Action::Previous, cx),
            Motion::Down => self.act(Action::Next, cx),
            _ => {}
        }
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        let clicked = self.rows.iter().zip(widgets::inside(self.area).rows()).find(|(_, area)| area.contains(at));
        if let Some((&Row::Field(index), _)) = clicked {
            self.focus_on(index, &cx.session);
        }
    }

    fn type_in(&mut self, event: &Event, _: &mut Context) -> bool {
        // Typing adds to a list, which would be costly to type again.
        if matches!(S::FIELDS[self.focus].0, Key::ADDONS | Key::TO_ADDON | Key::FREEZES) {
            self.fields[self.focus].keep();
        }
        self.fields[self.focus].type_in(event);
        self.was_submitted = false;
        true
    }
}
