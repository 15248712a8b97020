//! The keys that work on every screen.

use strum::VariantNames;

use super::App;
use crate::tui::dialogs::{Filter, Question, Reader, forms, pickers, prompts};
use crate::tui::effect::Effect;
use crate::tui::keys::Press::{self, Char, Ctrl};
use crate::tui::keys::{self, BACK_TAB, Binding, ESC, Label, MOTIONS, TAB, bind};
use crate::tui::screens::{self, WELCOME};
use crate::tui::view::{Tab, View};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Global {
    Next,
    Previous,
    Ask,
    Filter,
    ClearFilter,
    Rancher,
    Schedule,
    Example,
    Date,
    Undo,
    Save,
    Reload,
    Help,
    Suspend,
    Quit,
}

pub const INTERRUPT: Press = Ctrl('c');
pub const SUSPEND: Press = Ctrl('z');

pub const GLOBALS: &[Binding<Global>] = &[
    bind(&[TAB], Global::Next, "", "next screen, or its number"),
    bind(&[BACK_TAB], Global::Previous, "", "the screen before"),
    bind(&[Char('s')], Global::Ask, "supports", "ask what supports what"),
    bind(&[Char('/')], Global::Filter, "filter", "filter the rows"),
    bind(&[ESC], Global::ClearFilter, "", "clear the filter"),
    bind(&[Char('n')], Global::Rancher, "", "enter or change Rancher"),
    bind(&[Char('W')], Global::Schedule, "", "change the schedule"),
    bind(&[Char('o')], Global::Example, "", "open an example"),
    bind(&[Char('t')], Global::Date, "", "change the date"),
    bind(&[Char('u')], Global::Undo, "", "undo"),
    bind(&[Ctrl('s')], Global::Save, "", "save the estate"),
    bind(&[Ctrl('r')], Global::Reload, "", "read its file again"),
    bind(&[Char('?')], Global::Help, "help", "this help"),
    bind(&[SUSPEND], Global::Suspend, "", "go to the shell until fg"),
    bind(&[Char('q'), INTERRUPT], Global::Quit, "quit", "quit, as :q does"),
];

/// A heading, and the keys under it.
type Section = (&'static str, Vec<Label>);

/// The keys of each screen, and then those that work everywhere.
pub fn key_sections() -> Vec<Section> {
    with_general_keys(screens::all().iter().enumerate().map(|(place, screen)| section(place, &**screen)).collect())
}

fn section(place: usize, screen: &dyn View) -> Section {
    (Tab::VARIANTS.get(place).unwrap_or(&"The first screen"), screen.labels())
}

fn with_general_keys(mut sections: Vec<Section>) -> Vec<Section> {
    sections.extend([("Everywhere", keys::labels(GLOBALS)), ("Moving", keys::labels(MOTIONS))]);
    sections
}

impl App {
    pub(super) fn act(&mut self, action: Global) {
        let (count, cx) = (Tab::VARIANTS.len(), &mut self.cx);
        let is_unsaved = cx.session.has_unsaved_edits();
        match action {
            Global::Next if self.current == WELCOME => self.select(0),
            Global::Next => self.select((self.current + 1) % count),
            Global::Previous => self.select((self.current + count - 1) % count),
            Global::Ask => cx.open(prompts::supports()),
            Global::Filter => cx.open(Filter::new(&cx.filter)),
            Global::ClearFilter if cx.filter.is_empty() && cx.reading.take().is_some() => cx.say("Stopped reading."),
            Global::ClearFilter if cx.filter.is_empty() && cx.asking.take().is_some() => {
                (cx.readiness, cx.readiness_revision) = (None, cx.readiness_revision + 1);
                cx.say("Stopped asking.");
            }
            Global::ClearFilter => cx.filter.clear(),
            Global::Rancher => cx.open(forms::rancher(&cx.session)),
            Global::Schedule => cx.open(forms::schedule(&cx.session)),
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
                let own = section(self.current, &*self.screens[self.current]);
                cx.open(Reader::help(&with_general_keys(vec![own])));
            }
            Global::Suspend => cx.run(Effect::Suspend),
            Global::Quit if !cx.jobs.is_empty() => cx.defer(),
            Global::Quit if is_unsaved => cx.open(Question::quit()),
            Global::Quit => cx.run(Effect::Quit),
        }
    }
}
