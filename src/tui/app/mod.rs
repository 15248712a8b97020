//! Routes events to the view on top, and holds back those that have to wait.

mod globals;

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chrono::NaiveDate;
use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use strum::VariantNames;

pub use self::globals::key_sections;
use self::globals::{GLOBALS, Global, INTERRUPT, SUSPEND};
use super::dialogs::Question;
use super::effect::{self, Effect};
use super::frame::{self, Regions};
use super::keys::Press::{self, Char};
use super::keys::{self, MOTIONS, Motion};
use super::revision::Contents;
use super::screens::{self, WELCOME};
use super::session::{Session, USUAL_FILE};
use super::unsaved::Unsaved;
use super::view::{Context, Request, Tab, View};
use super::{asking, importing};
use crate::catalog::Catalog;

/// How long keys that have waited may hold up the next frame.
const CATCHING_UP: Duration = Duration::from_millis(5);

/// The whole app, without its terminal.
pub struct App {
    cx: Context,
    screens: Vec<Box<dyn View>>,
    current: usize,
    dialogs: Vec<Box<dyn View>>,
    /// The events that wait for a change to be made, or for the screen to be up to date.
    held: VecDeque<Event>,
    area: Rect,
    has_colour: bool,
}

impl App {
    /// Opens on the plan of the estate at `path`, on its error if it has one, or else on the ways in.
    pub fn new(catalog: &'static Catalog, path: Option<PathBuf>, as_of: NaiveDate, has_colour: bool) -> Self {
        let mut session = Session::new(catalog, path, as_of);
        if let Some(path) = session.path().filter(|path| path.try_exists().unwrap_or(true)) {
            session.loaded(crate::io::files::read(path).and_then(|text| Contents::parse(&text, catalog)));
        }
        let mut cx = Context::new(session);
        if cx.session.problem().is_some() {
            cx.show(Tab::Estate);
        } else if !cx.session.estate().is_empty() {
            cx.show(Tab::Plan);
        } else if let Some(path) = cx.session.path().filter(|_| !cx.session.has_file()) {
            cx.say(format!("{} does not exist. It is created when you save.", path.display()));
        } else if cx.session.path().is_none() && Path::new(USUAL_FILE).is_file() {
            cx.say(format!("This folder has {USUAL_FILE}. To open it, run: ranchpath {USUAL_FILE}"));
        }
        let (screens, dialogs, area) = (screens::all(), Vec::new(), Rect::ZERO);
        let mut app = Self { cx, screens, current: WELCOME, dialogs, held: VecDeque::new(), area, has_colour };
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

    /// Whether something is being read or made, so that [`Self::poll`] will have news.
    pub fn is_busy(&self) -> bool {
        let Context { reading, asking, jobs, .. } = &self.cx;
        let mut views = self.dialogs.iter().chain([&self.screens[self.current]]);
        let is_laid_out = Regions::of(self.area).is_some();
        reading.is_some()
            || asking.is_some()
            || !jobs.is_empty()
            || !self.held.is_empty()
            || is_laid_out && views.any(|it| it.is_busy())
    }

    /// Whether the screen is behind the keys that were pressed.
    pub fn is_stale(&self) -> bool {
        self.has_to_wait() || !self.held.is_empty() || self.screens[self.current].is_stale()
    }

    /// Takes what has become ready, and gives the events that waited for it.
    pub fn poll(&mut self) -> Vec<Effect> {
        if !self.has_to_wait() {
            importing::poll(&mut self.cx, !self.dialogs.is_empty());
        }
        asking::poll(&mut self.cx);
        self.cx.finish_jobs();
        let (mut effects, start) = (self.settle(), Instant::now());
        while effects.is_empty() && !self.has_to_wait() && start.elapsed() < CATCHING_UP {
            let Some(event) = self.held.pop_front() else { break };
            self.take(&event);
            if std::mem::take(&mut self.cx.is_deferred) {
                self.held.push_front(event);
                break;
            }
            effects = self.settle();
        }
        effects
    }

    fn has_to_wait(&self) -> bool {
        self.cx.jobs.iter().any(|job| job.holds_keys)
    }

    /// Lays the app out in `area`.
    pub fn resize(&mut self, area: Rect) {
        self.area = area;
        self.settle();
    }

    /// What has to be done about an event, or `None` if it changes nothing on the screen either.
    pub fn handle(&mut self, event: &Event) -> Option<Vec<Effect>> {
        let is_waiting = self.has_to_wait() || !self.held.is_empty();
        match event {
            &Event::Resize(width, height) => self.area = Rect::new(0, 0, width, height),
            Event::Key(key) if is_waiting && Press::of(key) == Some(INTERRUPT) => {
                self.held.clear();
                self.cx.jobs.retain(|job| !job.holds_keys);
                self.cx.say("Stopped waiting. The keys that waited are dropped.");
            }
            // By the time that it counted, a click would land on something else.
            Event::Mouse(_) if is_waiting => return None,
            _ if is_waiting => self.held.push_back(event.clone()),
            _ => {
                self.take(event)?;
                self.held.extend(
                    std::mem::take(&mut self.cx.is_deferred).then(|| event.clone()).filter(|it| !it.is_mouse()),
                );
            }
        }
        Some(self.settle())
    }

    fn take(&mut self, event: &Event) -> Option<()> {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Paste(_) => self.paste(event),
            Event::Mouse(mouse) => self.mouse(mouse)?,
            _ => return None,
        }
        Some(())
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
                regions.draw_tabs(frame, self.current, screen.is_stale(), &self.cx);
                screen.draw(frame, &self.cx);
                match self.dialogs.last() {
                    Some(dialog) => regions.draw_hints(frame, &dialog.labels(), &[]),
                    None => regions.draw_hints(frame, &screen.labels(), &keys::labels(GLOBALS)),
                }
                regions.draw_filter(frame, &self.cx);
                self.dialogs.iter().for_each(|dialog| dialog.draw(frame, &self.cx));
                regions.draw_message(frame, !self.held.is_empty(), &self.cx);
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

    fn select(&mut self, screen: usize) {
        if screen < Tab::VARIANTS.len() && screen != self.current {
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
        if self.current == WELCOME && !self.cx.session.estate().is_empty() {
            self.select(Tab::Estate as usize);
        }
        if let Some(Regions { body, .. }) = Regions::of(self.area) {
            self.screens[self.current].arrange(body, &self.cx);
            self.dialogs.iter_mut().for_each(|dialog| dialog.arrange(body, &self.cx));
        }
        effects
    }
}
