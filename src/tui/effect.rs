//! The I/O that a view can ask for, and the code that performs it.

use std::io::Write;
use std::path::{Path, PathBuf};

use crossterm::clipboard::CopyToClipboard;
use crossterm::execute;

use super::dialogs::{Question, prompts};
use super::importing::{self, Reading};
use super::view::Context;
use crate::io::files;
use crate::report::overwrite::{Input, input_in};

/// Something for the loop to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// Write the estate.
    Save {
        /// Where.
        path: PathBuf,
        /// Whether the user has agreed to lose what is there.
        may_replace: bool,
        /// Whether to quit once it is written.
        then_quit: bool,
    },
    /// Write a plan.
    Export {
        /// Where.
        path: PathBuf,
        /// The plan, in its format.
        contents: String,
        /// Whether the user has agreed to lose what is there.
        may_replace: bool,
    },
    /// Read the estate's file again.
    Reload,
    /// Import a file into the estate.
    Import(PathBuf),
    /// Start to read the clusters of these kube contexts, or of the current one.
    ReadClusters(Vec<String>),
    /// Start to ask the live estate whether it is ready.
    Preflight,
    /// Ask the terminal to put text on the clipboard.
    Copy(String),
    /// Take back the edits that an earlier run did not save, or drop them.
    Recover(bool),
    /// Go back to the shell until it says `fg`.
    Suspend,
    /// End the app.
    Quit,
}

pub(super) fn perform(effect: Effect, cx: &mut Context, terminal: &mut impl Write) {
    match effect {
        Effect::Save { path, may_replace, then_quit } => save(path, may_replace, then_quit, cx),
        Effect::Export { path, contents, may_replace } => export(path, contents, may_replace, cx),
        Effect::Reload => reload(cx),
        Effect::Import(path) => importing::file(&path, cx),
        Effect::ReadClusters(contexts) => cx.reading = Some(Reading::start(contexts, cx.session.catalog)),
        Effect::Preflight => super::asking::start(cx),
        Effect::Copy(text) => match execute!(terminal, CopyToClipboard::to_clipboard_from(text)) {
            Ok(()) => cx.say("Sent to the terminal's clipboard, as Markdown."),
            Err(error) => cx.complain(format!("Cannot copy: {error}")),
        },
        Effect::Recover(is_wanted) => recover(is_wanted, cx),
        Effect::Suspend => super::terminal::suspend().unwrap_or_else(|error| cx.complain(error)),
        Effect::Quit => cx.has_quit = true,
    }
}

fn reload(cx: &mut Context) {
    let Some(path) = cx.session.path() else { return cx.complain("The estate has no file to read.") };
    cx.session.loaded(files::read(path));
    match cx.session.problem() {
        Some(problem) => cx.complain(problem.clone()),
        None => cx.say("Read the file again."),
    }
}

fn recover(is_wanted: bool, cx: &mut Context) {
    let Some((file, edits)) = cx.offered.take() else { return };
    if is_wanted {
        if let Err(error) = cx.session.recover(edits) {
            return cx.complain(format!("The edits stay in {}, since they cannot be read: {error}", file.display()));
        }
        cx.say("The edits are back. Ctrl-S saves them, and u undoes this.");
    }
    cx.settled = Some(file);
}

/// What would be lost by writing the estate to `path`, if anything.
fn loss(path: &Path, cx: &Context) -> Option<&'static str> {
    if !path.exists() || files::read(path).is_ok_and(|contents| cx.session.expects(path, &contents)) {
        return None;
    }
    Some(match (cx.session.path() == Some(path), cx.session.problem()) {
        (false, _) => "exists already",
        (true, Some(_)) => "has an error, and what it holds is not in this estate",
        (true, None) => "has changed on disk since it was read",
    })
}

fn save(path: PathBuf, may_replace: bool, then_quit: bool, cx: &mut Context) {
    let other = Some(&*path).filter(|&path| cx.session.path() != Some(path));
    if let Some(input) = other.and_then(|path| input_in(path, cx.session.catalog)).filter(|&it| it != Input::Estate) {
        return cx.open(prompts::save_as(then_quit).after_failure(&path, format!("it holds {input}")));
    }
    if let Some(loss) = loss(&path, cx).filter(|_| !may_replace) {
        let text = format!("{} {loss}.", path.display());
        return cx.open(Question::replace(text, Effect::Save { path, may_replace: true, then_quit }));
    }
    match files::write(&path, cx.session.text()) {
        Ok(()) => {
            cx.say(format!("Saved {}", path.display()));
            cx.session.saved(path);
            cx.has_quit = then_quit;
        }
        Err(error) => cx.open(prompts::save_as(then_quit).after_failure(&path, format!("cannot be written: {error}"))),
    }
}

fn export(path: PathBuf, contents: String, may_replace: bool, cx: &mut Context) {
    let failure = if cx.session.path().is_some_and(|estate| estate == path || files::are_same(estate, &path)) {
        "this is the estate's own file".into()
    } else if let Some(input) = input_in(&path, cx.session.catalog) {
        format!("it holds {input}")
    } else if path.exists() && !may_replace {
        let text = format!("{} exists already.", path.display());
        return cx.open(Question::replace(text, Effect::Export { path, contents, may_replace: true }));
    } else if let Err(error) = files::write(&path, &contents) {
        format!("cannot be written: {error}")
    } else {
        return cx.say(format!("Wrote {}", path.display()));
    };
    cx.open(prompts::export().after_failure(&path, failure));
}
