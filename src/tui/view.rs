//! What screens and dialogs have in common.

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::context::Context;
use super::keys::{self, Binding, Label, Motion, Press};

/// A view's own keys.
pub trait Keyed {
    type Action: Copy + 'static;

    fn bindings(&self) -> &'static [Binding<Self::Action>];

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
        keys::labels(self.bindings())
    }

    fn press(&mut self, press: Press, cx: &mut Context) -> bool {
        keys::action(self.bindings(), press).map(|action| self.act(action, cx)).is_some()
    }
}

pub trait View: Pressable {
    /// Brings layout, scrolling and whatever is derived from the session up to date. It runs after every event, so
    /// that drawing changes nothing.
    fn arrange(&mut self, area: Rect, cx: &Context);

    fn draw(&self, frame: &mut Frame, cx: &Context);

    fn step(&mut self, _motion: Motion, _cx: &mut Context) {}

    fn click(&mut self, _at: Position, _cx: &mut Context) {}

    /// Offers it a paste, or a key that it does not bind. It says whether it takes text.
    fn type_in(&mut self, _event: &Event, _cx: &mut Context) -> bool {
        false
    }
}
