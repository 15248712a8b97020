//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, stdout};

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use ratatui::prelude::CrosstermBackend;
use ratatui::{DefaultTerminal, Terminal};

/// Restores the terminal when it is dropped.
pub struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        // After a panic the hook has done it, and doing it again would move the cursor back over the message.
        if !std::thread::panicking() {
            restore();
        }
    }
}

pub fn open() -> io::Result<(DefaultTerminal, Restore)> {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        report_panic(panic);
    }));
    #[cfg(unix)]
    restore_on_signal()?;
    let restore = Restore;
    enable_raw_mode()?;
    execute!(stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)?;
    Ok((Terminal::new(CrosstermBackend::new(stdout()))?, restore))
}

/// Errors are dropped: they mean that the terminal is gone.
fn restore() {
    let _ = execute!(stdout(), DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}

#[cfg(unix)]
fn restore_on_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // The lock is held to the end, so that the loop cannot draw on the restored screen.
            let _no_more_frames = stdout().lock();
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}
