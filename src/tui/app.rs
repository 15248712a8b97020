//! Routes events to the view on top, and keeps the keys that work everywhere.

use std::io::Write;
use std::path::PathBuf;

use chrono::NaiveDate;
use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use strum::VariantNames;

use super::dialogs::{Filter, Question, Reader, forms, pickers, prompts};
use super::effect::{self, Effect};
use super::frame::{self, Regions};
use super::keys::Press::{self, Char, Ctrl};
use super::keys::{self, BACK_TAB, Binding, ESC, MOTIONS, Motion, TAB, bind};
use super::screens;
use super::session::Session;
use super::unsaved::Unsaved;
use super::view::{Context, Request, Tab, View};
use super::{asking, importing};
use crate::catalog::Catalog;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Global {
    Next,
    Previous,
    Filter,
    ClearFilter,
    Rancher,
    Example,
    Date,
    Undo,
    Save,
    Reload,
    Help,
    Suspend,
    Quit,
}

const INTERRUPT: Press = Ctrl('c');
const SUSPEND: Press = Ctrl('z');

const GLOBALS: &[Binding<Global>] = &[
    bind(&[TAB], Global::Next, "", "next screen, or its number"),
    bind(&[BACK_TAB], Global::Previous, "", "the screen before"),
    bind(&[Char('/')], Global::Filter, "filter", "filter the rows"),
    bind(&[ESC], Global::ClearFilter, "", "clear the filter"),
    bind(&[Char('n')], Global::Rancher, "", "enter or change Rancher"),
    bind(&[Char('o')], Global::Example, "", "open an example"),
    bind(&[Char('t')], Global::Date, "", "change the date"),
    bind(&[Char('u')], Global::Undo, "", "undo"),
    bind(&[Ctrl('s')], Global::Save, "", "save the estate"),
    bind(&[Ctrl('r')], Global::Reload, "", "read its file again"),
    bind(&[Char('?')], Global::Help, "help", "this help"),
    bind(&[SUSPEND], Global::Suspend, "", "go to the shell until fg"),
    bind(&[Char('q'), INTERRUPT], Global::Quit, "quit", "quit, as :q does"),
];

/// The whole app, without its terminal.
pub struct App {
    cx: Context,
    screens: Vec<Box<dyn View>>,
    current: usize,
    dialogs: Vec<Box<dyn View>>,
    area: Rect,
    has_colour: bool,
}

impl App {
    /// Opens on the plan of the estate at `path`, on its error if it has one, or else on the matrices.
    pub fn new(catalog: &'static Catalog, path: Option<PathBuf>, as_of: NaiveDate, has_colour: bool) -> Self {
        let mut session = Session::new(catalog, path, as_of);
        if let Some(path) = session.path().filter(|path| path.try_exists().unwrap_or(true)) {
            session.loaded(crate::io::files::read(path));
        }
        let mut cx = Context::new(session);
        if cx.session.problem().is_some() {
            cx.show(Tab::Estate);
        } else if !cx.session.estate().is_empty() {
            cx.show(Tab::Plan);
        } else if let Some(path) = cx.session.path().filter(|_| !cx.session.has_file()) {
            cx.say(format!("{} does not exist. It is created when you save.", path.display()));
        }
        let (screens, dialogs, area) = (screens::all(), Vec::new(), Rect::ZERO);
        let mut app = Self { cx, screens, current: 0, dialogs, area, has_colour };
        app.settle();
        app
    }

    /// Offers the edits that an earlier run left for this estate.
    pub(super) fn offer(&mut self, unsaved: &Unsaved) {
        self.cx.offered = unsaved.left_for(self.cx.session.path());
        if let Some((_, edits)) = &self.cx.offered {
            self.cx.open(Question::recover(self.cx.session.has_changed_since(edits)));
        }
    }

    /// Keeps a copy of the unsaved edits until they are saved or dropped.
    pub(super) fn keep(&mut self, unsaved: &mut Unsaved) {
        let edits = self.cx.session.unsaved_edits().filter(|_| !self.has_quit());
        match unsaved.keep(self.cx.session.path(), edits) {
            // The earlier run's copy goes only once this run has its own.
            Ok(()) => drop(self.cx.settled.take().map(std::fs::remove_file)),
            Err(error) => self.cx.complain(format!("Save soon: no copy of the edits can be kept: {error}")),
        }
    }

    /// Whether the user is done.
    pub fn has_quit(&self) -> bool {
        self.cx.has_quit
    }

    /// Whether a cluster is being read, or a plan has yet to be finished.
    pub fn is_busy(&self) -> bool {
        self.cx.reading.is_some() || self.cx.asking.is_some() || !self.cx.session.is_finished()
    }

    /// Takes the news of either, and says whether the screen has changed.
    pub fn poll(&mut self) -> bool {
        let has_news = importing::poll(&mut self.cx, !self.dialogs.is_empty())
            | asking::poll(&mut self.cx)
            | self.cx.session.poll();
        self.settle();
        has_news
    }

    /// Lays the app out in `area`.
    pub fn resize(&mut self, area: Rect) {
        self.area = area;
        self.settle();
    }

    /// What has to be done about an event, or `None` if it changes nothing on the screen either.
    pub fn handle(&mut self, event: &Event) -> Option<Vec<Effect>> {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Paste(_) => self.paste(event),
            Event::Mouse(mouse) => self.mouse(mouse)?,
            &Event::Resize(width, height) => self.area = Rect::new(0, 0, width, height),
            _ => return None,
        }
        Some(self.settle())
    }

    /// Carries an effect out. `terminal` takes the escape sequence that sets the clipboard.
    pub fn perform(&mut self, effect: Effect, terminal: &mut impl Write) {
        effect::perform(effect, &mut self.cx, terminal);
        self.settle().into_iter().for_each(|effect| self.perform(effect, terminal));
    }

    /// Draws the app as it stands.
    pub fn draw(&self, frame: &mut Frame) {
        match Regions::of(self.area).filter(|_| frame.area() == self.area) {
            Some(regions) => {
                let screen = &self.screens[self.current];
                regions.draw_tabs(frame, self.current, &self.cx);
                screen.draw(frame, &self.cx);
                match self.dialogs.last() {
                    Some(dialog) => regions.draw_hints(frame, &dialog.labels(), &[]),
                    None => regions.draw_hints(frame, &screen.labels(), &keys::labels(GLOBALS)),
                }
                regions.draw_message(frame, &self.cx);
                self.dialogs.iter().for_each(|dialog| dialog.draw(frame, &self.cx));
            }
            None => frame::draw_too_small(frame),
        }
        if !self.has_colour {
            frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
        }
    }

    fn top(&mut self) -> (&mut dyn View, &mut Context) {
        (self.dialogs.last_mut().unwrap_or(&mut self.screens[self.current]).as_mut(), &mut self.cx)
    }

    fn key(&mut self, key: &KeyEvent) {
        self.cx.message = None;
        let (press, has_room) = (Press::of(key), Regions::of(self.area).is_some());
        let global = press.and_then(|press| keys::action(GLOBALS, press));
        if press == Some(SUSPEND) {
            return self.act(Global::Suspend);
        }
        // Where nothing can be seen, no key may change anything.
        if !has_room {
            if global == Some(Global::Quit) && !self.cx.session.has_unsaved_edits() {
                self.cx.run(Effect::Quit);
            }
            return;
        }
        let (view, cx) = self.top();
        if press.is_some_and(|press| view.press(press, cx)) {
            return;
        }
        if press == Some(INTERRUPT) {
            return self.act(Global::Quit);
        }
        if view.type_in(&Event::Key(*key), cx) {
            return;
        }
        match (press.and_then(|press| keys::action(MOTIONS, press)), global, press) {
            (Some(motion), ..) => view.step(motion, cx),
            _ if !self.dialogs.is_empty() => {}
            (_, Some(global), _) => self.act(global),
            (_, _, Some(Char(digit @ '1'..='9'))) => self.select(digit as usize - '1' as usize),
            _ => {}
        }
    }

    fn paste(&mut self, event: &Event) {
        let (view, cx) = self.top();
        if !view.type_in(event, cx) {
            cx.say("There is no field here to paste into. The Estate screen takes the output of kubectl and Helm.");
        }
    }

    fn mouse(&mut self, mouse: &MouseEvent) -> Option<()> {
        let (regions, at) = (Regions::of(self.area)?, Position::new(mouse.column, mouse.row));
        let tab = regions.tab_at(at).filter(|_| self.dialogs.is_empty());
        let (view, cx) = self.top();
        match (mouse.kind, tab) {
            (MouseEventKind::ScrollUp, _) => view.step(Motion::Up, cx),
            (MouseEventKind::ScrollDown, _) => view.step(Motion::Down, cx),
            (MouseEventKind::ScrollLeft, _) => view.step(Motion::Left, cx),
            (MouseEventKind::ScrollRight, _) => view.step(Motion::Right, cx),
            (MouseEventKind::Down(MouseButton::Left), None) => view.click(at, cx),
            (MouseEventKind::Down(MouseButton::Left), Some(tab)) => self.select(tab),
            _ => return None,
        }
        self.cx.message = None;
        Some(())
    }

    fn act(&mut self, action: Global) {
        let (count, cx) = (self.screens.len(), &mut self.cx);
        let is_unsaved = cx.session.has_unsaved_edits();
        match action {
            Global::Next => self.select((self.current + 1) % count),
            Global::Previous => self.select((self.current + count - 1) % count),
            Global::Filter => cx.open(Filter::new(&cx.filter)),
            Global::ClearFilter if cx.filter.is_empty() && cx.reading.take().is_some() => cx.say("Stopped reading."),
            Global::ClearFilter if cx.filter.is_empty() && cx.asking.take().is_some() => {
                (cx.readiness, cx.readiness_revision) = (None, cx.readiness_revision + 1);
                cx.say("Stopped asking.");
            }
            Global::ClearFilter => cx.filter.clear(),
            Global::Rancher => cx.open(forms::rancher(&cx.session)),
            Global::Example if is_unsaved || cx.session.has_file() => {
                cx.say("An example would take the place of your estate. Start ranchpath without a file to open one.");
            }
            Global::Example => cx.open(pickers::examples()),
            Global::Date => cx.open(prompts::date(&cx.session)),
            Global::Undo => {
                let undone = cx.session.undo();
                cx.say(undone.map_or("There is nothing to undo.".into(), |change| format!("Undid {change}.")));
            }
            Global::Save => prompts::save(false, cx),
            Global::Reload if is_unsaved && cx.session.path().is_some() => cx.open(Question::reload()),
            Global::Reload => cx.run(Effect::Reload),
            Global::Help => {
                let own = (Tab::VARIANTS[self.current], self.screens[self.current].labels());
                cx.open(Reader::help(&[own, ("Everywhere", keys::labels(GLOBALS)), ("Moving", keys::labels(MOTIONS))]));
            }
            Global::Suspend => cx.run(Effect::Suspend),
            Global::Quit if is_unsaved => cx.open(Question::quit()),
            Global::Quit => cx.run(Effect::Quit),
        }
    }

    fn select(&mut self, screen: usize) {
        if screen < self.screens.len() && screen != self.current {
            self.current = screen;
            self.cx.filter.clear();
        }
    }

    /// Grants what the views have asked for, lays them out again, and hands over the effects.
    fn settle(&mut self) -> Vec<Effect> {
        let mut effects = Vec::new();
        for request in std::mem::take(&mut self.cx.requests) {
            match request {
                Request::Open(dialog) => self.dialogs.push(dialog),
                Request::Close => drop(self.dialogs.pop()),
                Request::Show(tab) => self.select(tab as usize),
                Request::Run(effect) => effects.push(effect),
            }
        }
        if let Some(Regions { body, .. }) = Regions::of(self.area) {
            self.screens[self.current].arrange(body, &self.cx);
            self.dialogs.iter_mut().for_each(|dialog| dialog.arrange(body, &self.cx));
        }
        effects
    }
}
