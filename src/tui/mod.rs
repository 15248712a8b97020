//! The terminal app.
//!
//! [`App`] turns events into changes of state and [`Effect`]s, and draws that state. Only the loop here and
//! [`App::perform`] touch the terminal or a file, so a test is keys in, screen out.

mod app;
mod asking;
mod background;
mod dialogs;
mod effect;
mod frame;
mod importing;
mod keys;
mod revision;
mod screens;
mod session;
pub(crate) mod terminal;
mod theme;
mod unsaved;
mod view;
mod widgets;

use std::io;
use std::time::Duration;

use crossterm::event::{self, Event};
use ratatui::layout::Rect;

pub use self::app::{App, key_sections};
pub use self::effect::Effect;
use self::unsaved::Unsaved;

/// How often the loop looks up while the app is busy.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Runs the app until the user quits. It draws once for all the keys that are queued, and sleeps unless the app is busy.
pub fn run(mut app: App) -> io::Result<()> {
    let (mut terminal, _restore) = terminal::open()?;
    let mut unsaved = Unsaved::of_user();
    unsaved.iter().for_each(|unsaved| app.offer(unsaved));
    app.resize(Rect::from((Default::default(), terminal.size()?)));
    let mut is_stale = true;
    while !app.has_quit() {
        if is_stale && !event::poll(Duration::ZERO)? {
            unsaved.iter_mut().for_each(|unsaved| app.keep(unsaved));
            terminal.draw(|frame| app.draw(frame))?;
            is_stale = false;
        }
        if app.is_busy() && !event::poll(POLL_INTERVAL)? {
            app.poll().into_iter().for_each(|effect| app.perform(effect, &mut io::stdout()));
            is_stale = true;
            continue;
        }
        let event = event::read()?;
        // This clears the screen even at the same size, which is needed once the shell has had it.
        if let Event::Resize(columns, rows) = event {
            terminal.resize(Rect::new(0, 0, columns, rows))?;
        }
        if let Some(effects) = app.handle(&event) {
            is_stale = true;
            effects.into_iter().for_each(|effect| app.perform(effect, &mut io::stdout()));
        }
    }
    unsaved.iter_mut().for_each(|unsaved| app.keep(unsaved));
    Ok(())
}
