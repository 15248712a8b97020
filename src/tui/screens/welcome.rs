//! The first screen, while there is no estate: the three ways in.

use ratatui::Frame;
use ratatui::layout::Constraint::Length;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};

use crate::text::pad;
use crate::tui::dialogs::{forms, prompts};
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, Motion, bind};
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, Tab, View};
use crate::tui::widgets::{self, Cursor};

const WIDTH: u16 = 58;
const HEIGHT: u16 = 11;
/// The row of the first way.
const TOP: u16 = 5;

#[derive(Clone, Copy)]
pub enum Action {
    Selected,
    Enter,
    Read,
    Browse,
}

const WAYS: [(Action, char, &str, &str); 3] = [
    (Action::Enter, 'n', "Enter what you run", "Rancher, then each cluster"),
    (Action::Read, 'r', "Read it from a cluster", "with kubectl; it only reads"),
    (Action::Browse, 'b', "Browse", "the support matrices"),
];

#[derive(Default)]
pub struct Welcome {
    cursor: Cursor,
    area: Rect,
}

impl Keyed for Welcome {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[ENTER], Action::Selected, "choose", "take the selected way"),
        bind(&[Char('r')], Action::Read, "", "read a cluster"),
        bind(&[Char('b')], Action::Browse, "", "browse the matrices"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        match action {
            Action::Selected => self.act(WAYS[self.cursor.index].0, cx),
            Action::Enter => cx.open(forms::rancher(&cx.session)),
            Action::Read => cx.open(prompts::contexts()),
            Action::Browse => cx.show(Tab::Matrices),
        }
    }
}

impl View for Welcome {
    fn arrange(&mut self, area: Rect, _: &Context) {
        self.area = area.centered(Length(WIDTH), Length(HEIGHT));
        self.cursor.arrange(WAYS.len(), Rect { height: widgets::cells(WAYS.len()), ..widgets::below(self.area, TOP) });
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        let about = "The order in which to upgrade Rancher and your Kubernetes clusters, what can break, and the commands to paste.";
        let top = [
            vec![Line::styled("ranchpath", theme::ACCENT), Line::default()],
            widgets::wrapped(about, theme::PLAIN, WIDTH),
        ];
        widgets::draw_lines(frame, self.area, &top.concat());
        let key = |key: char| Span::styled(format!(" {key}  "), theme::ACCENT);
        self.cursor.draw(frame, &|index| {
            let (_, letter, name, remark) = WAYS[index];
            key(letter) + Span::styled(pad(name, 25), theme::STRONG) + Span::raw(remark)
        });
        let others = [('o', "Open an example"), ('s', "Ask what supports what")];
        let others = others.map(|(letter, text)| key(letter) + Span::styled(text, theme::FAINT));
        widgets::draw_lines(frame, widgets::bottom(self.area, others.len()), &others);
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.cursor.step(motion);
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if self.cursor.click(at).is_some() {
            self.act(Action::Selected, cx);
        }
    }
}
