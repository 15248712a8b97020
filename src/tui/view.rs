//! What screens and dialogs have in common, and what they may read, change and ask for.

use std::cell::Cell;
use std::path::PathBuf;

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::asking::{Asking, Update};
use super::background::Job;
use super::effect::Effect;
use super::importing::Reading;
use super::keys::{self, Binding, Label, Motion, Press};
use super::revision::{Contents, Revision};
use super::session::Session;
use super::unsaved::Edits;
use crate::estate::Edit;
use crate::finding::Severity;
use crate::io::InputError;
use crate::matrix::Place;
use crate::text::{has_words, printable};

/// A view's own keys.
pub trait Keyed {
    type Action: Copy + 'static;

    const BINDINGS: &[Binding<Self::Action>];

    fn act(&mut self, action: Self::Action, cx: &mut Context);
}

/// [`Keyed`] without its type of action, so that unlike views fit in one list.
pub trait Pressable {
    fn labels(&self) -> Vec<Label>;

    /// Whether the key was one of its own.
    fn press(&mut self, press: Press, cx: &mut Context) -> bool;
}

impl<T: Keyed> Pressable for T {
    fn labels(&self) -> Vec<Label> {
        keys::labels(T::BINDINGS)
    }

    fn press(&mut self, press: Press, cx: &mut Context) -> bool {
        keys::action(T::BINDINGS, press).map(|action| self.act(action, cx)).is_some()
    }
}

pub trait View: Pressable {
    /// Brings layout, scrolling and whatever is derived from the session up to date. It runs after every event, so
    /// that drawing changes nothing.
    fn arrange(&mut self, area: Rect, cx: &Context);

    fn draw(&self, frame: &mut Frame, cx: &Context);

    /// Whether it shows something from before the last change.
    fn is_stale(&self) -> bool {
        false
    }

    /// Whether something is still being made for it.
    fn is_busy(&self) -> bool {
        self.is_stale()
    }

    fn step(&mut self, _motion: Motion, _cx: &mut Context) {}

    fn click(&mut self, _at: Position, _cx: &mut Context) {}

    /// Offers it a paste, or a key that it does not bind. It says whether it takes text.
    fn type_in(&mut self, _event: &Event, _cx: &mut Context) -> bool {
        false
    }
}

/// The screens, in the order of their digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumIter, strum::VariantNames)]
pub enum Tab {
    Matrices,
    Estate,
    Plan,
    Calendar,
    Workloads,
    Readiness,
}

pub struct Context {
    pub session: Session,
    /// The words that the present screen's rows have to match.
    pub filter: String,
    /// Shown until the next key.
    pub message: Option<(Severity, String)>,
    /// The cell that the Matrices screen is to go to.
    pub(super) place: Cell<Option<Place>>,
    pub(super) jobs: Vec<Job>,
    /// Whether the last key has to be given again later.
    pub(super) is_deferred: bool,
    pub(super) reading: Option<Reading>,
    pub(super) asking: Option<Asking>,
    /// What the live estate has said, and a number that grows with each change of that.
    pub(super) readiness: Option<Update>,
    pub(super) readiness_revision: u64,
    /// Edits that an earlier run left, with their file, while the user is asked about them.
    pub(super) offered: Option<(PathBuf, Edits)>,
    /// That file, once they are taken back or dropped.
    pub(super) settled: Option<PathBuf>,
    pub(super) has_quit: bool,
    pub(super) requests: Vec<Request>,
}

pub(super) enum Request {
    Open(Box<dyn View>),
    Close,
    Show(Tab),
    Run(Effect),
}

impl Context {
    pub(super) fn new(session: Session) -> Self {
        let (filter, message, reading, offered, settled, requests) = Default::default();
        let (asking, readiness, readiness_revision, place, jobs, is_deferred) = Default::default();
        Self {
            session,
            filter,
            message,
            place,
            jobs,
            is_deferred,
            reading,
            asking,
            readiness,
            readiness_revision,
            offered,
            settled,
            has_quit: false,
            requests,
        }
    }

    pub fn open(&mut self, dialog: impl View + 'static) {
        self.requests.push(Request::Open(Box::new(dialog)));
    }

    /// Closes the dialog on top.
    pub fn close(&mut self) {
        self.requests.push(Request::Close);
    }

    pub fn show(&mut self, tab: Tab) {
        self.requests.push(Request::Show(tab));
    }

    pub fn run(&mut self, effect: Effect) {
        self.requests.push(Request::Run(effect));
    }

    pub fn say(&mut self, text: impl AsRef<str>) {
        self.message = Some((Severity::Note, printable(text.as_ref()).into()));
    }

    pub fn complain(&mut self, text: impl ToString) {
        self.message = Some((Severity::Error, printable(&text.to_string()).into()));
    }

    /// Has the present key given again once the screen is up to date, so that no key acts on stale rows.
    pub fn defer(&mut self) {
        self.is_deferred = true;
    }

    pub fn go_to(&mut self, place: Place) {
        self.place.set(Some(place));
        self.filter.clear();
        self.show(Tab::Matrices);
    }

    /// Changes the estate, and says `done`, or else why it could not.
    pub fn edit(&mut self, edit: Edit, done: impl Into<String>) {
        self.edit_by(|_| edit, done);
    }

    /// The same for an edit that takes time to work out.
    pub fn edit_by(&mut self, edit: impl FnOnce(&Revision) -> Edit + Send + 'static, done: impl Into<String>) {
        let apply = |revision: &Revision| -> Result<_, InputError> {
            let (edit, Contents { text, estate, .. }) = (edit(revision), &revision.contents);
            let contents = Contents::parse(&edit.apply(text, estate)?, revision.catalog);
            Ok((contents.map_err(|error| InputError { line: None, ..error })?, edit.describe(estate)))
        };
        let done = done.into();
        self.work("Changing the estate", apply, |outcome, cx| match outcome {
            Ok((contents, change)) => {
                cx.session.replace(contents, change);
                cx.say(done);
            }
            Err(error) => cx.complain(error),
        });
    }
}

/// Whether `text` holds every word of the filter, in any letter case.
pub fn passes(filter: &str, text: impl FnOnce() -> String) -> bool {
    filter.is_empty() || has_words(&text(), filter)
}
