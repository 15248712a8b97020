//! Uses the app without a terminal: keys in, screen out.

use std::path::Path;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ranchpath::{App, Effect};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use unicode_width::UnicodeWidthStr;

use crate::support::{AS_OF, CATALOG};

/// Enters the estate of Rancher's Windows migration guide from an empty start, and plans to leave RKE1.
pub const ENTER_WINDOWS_SHOP: &str = "n2.5.9<Enter>shop<Tab>rke1<Tab>1.19<Tab>2019<Enter>3g<Down><Down><Enter>";

/// Reads a script in which `<Enter>` and the like name keys, `<C-s>` is Ctrl-S, and any other character is typed.
pub fn keys(script: &str) -> Vec<KeyEvent> {
    let typed = |text: &str| text.chars().map(|character| KeyCode::Char(character).into()).collect::<Vec<KeyEvent>>();
    let named = |name: &str| match name {
        "Enter" => KeyCode::Enter.into(),
        "Esc" => KeyCode::Esc.into(),
        "Tab" => KeyCode::Tab.into(),
        "Up" => KeyCode::Up.into(),
        "Down" => KeyCode::Down.into(),
        "Left" => KeyCode::Left.into(),
        "Right" => KeyCode::Right.into(),
        "Home" => KeyCode::Home.into(),
        "End" => KeyCode::End.into(),
        "Backspace" => KeyCode::Backspace.into(),
        _ => KeyEvent::new(KeyCode::Char(name.strip_prefix("C-").unwrap().parse().unwrap()), KeyModifiers::CONTROL),
    };
    let piece = |piece: &str| match piece.split_once('>') {
        Some((name, text)) => [vec![named(name)], typed(text)].concat(),
        None => typed(piece),
    };
    script.split('<').flat_map(piece).collect()
}

pub struct User {
    pub app: App,
    /// What the app has written to the terminal, frames aside.
    pub written: Vec<u8>,
    size: (u16, u16),
}

impl User {
    pub fn new(path: Option<&Path>) -> Self {
        Self::of(App::new(&CATALOG, path.map(Into::into), AS_OF.parse().unwrap(), true))
    }

    pub fn of(app: App) -> Self {
        let mut user = Self { app, written: Vec::new(), size: (0, 0) };
        user.resize(80, 24);
        user
    }

    pub fn example(name: &str) -> Self {
        Self::new(Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("assets/{name}.toml"))))
    }

    pub fn send(&mut self, event: &Event) -> &mut Self {
        for effect in self.app.handle(event).unwrap_or_default() {
            // Random keys must not reach the clusters of whoever runs the tests.
            if !matches!(effect, Effect::ReadClusters(_)) {
                self.app.perform(effect, &mut self.written);
            }
        }
        while self.app.is_busy() {
            self.app.poll().into_iter().for_each(|effect| self.app.perform(effect, &mut self.written));
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        self
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.size = (width, height);
        self.send(&Event::Resize(width, height))
    }

    pub fn press(&mut self, script: &str) -> &mut Self {
        keys(script).into_iter().fold(self, |user, key| user.send(&Event::Key(key)))
    }

    pub fn paste(&mut self, text: impl ToString) -> &mut Self {
        self.send(&Event::Paste(text.to_string()))
    }

    pub fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.send(&Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    /// Clicks on the first place where the screen shows `text`.
    pub fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        let (row, before) =
            (0..).zip(screen.lines()).find_map(|(row, line)| Some((row, line.split_once(text)?.0))).unwrap();
        self.mouse(MouseEventKind::Down(MouseButton::Left), before.width() as u16, row)
    }

    pub fn buffer(&self) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        terminal.draw(|frame| self.app.draw(frame)).unwrap().buffer.clone()
    }

    pub fn screen(&self) -> String {
        let buffer = self.buffer();
        let line = |cells: &[ratatui::buffer::Cell]| {
            let mut line = String::new();
            for (column, cell) in cells.iter().enumerate() {
                // A wide character covers the cell after it.
                if line.width() <= column {
                    line += cell.symbol();
                }
            }
            line.trim_end().to_owned() + "\n"
        };
        buffer.content.chunks(self.size.0.into()).map(line).collect()
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "`{text}` is not in\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn misses(&mut self, text: &str) -> &mut Self {
        assert!(!self.screen().contains(text), "`{text}` is in\n{}", self.screen());
        self
    }
}
