//! The I/O that a view can ask for, and the code that performs it.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};

use crossterm::clipboard::CopyToClipboard;
use crossterm::execute;
use strum::VariantNames;

use super::dialogs::{Question, prompts};
use super::importing::{self, Reading};
use super::revision::{Contents, Revision};
use super::unsaved::Edits;
use super::view::Context;
use crate::io::files;
use crate::report::overwrite::{Input, input_in};
use crate::report::{self, Detail, Layout, PlanFormat, folder, runbook};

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
    /// Write the plan, in the format that the name promises.
    Export {
        /// Where.
        path: PathBuf,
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
        Effect::Export { path, may_replace } => export(path, may_replace, cx),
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
    let Some(path) = cx.session.path().map(PathBuf::from) else {
        return cx.complain("The estate has no file to read.");
    };
    let read = move |revision: &Revision| Contents::parse(&files::read(&path)?, revision.catalog);
    cx.work("Reading the file", read, |contents, cx| {
        cx.session.loaded(contents);
        match cx.session.problem() {
            Some(problem) => cx.complain(problem.clone()),
            None => cx.say("Read the file again."),
        }
    });
}

fn recover(is_wanted: bool, cx: &mut Context) {
    let Some((file, Edits { text, on_disk })) = cx.offered.take() else { return };
    if !is_wanted {
        return cx.settled = Some(file);
    }
    cx.work(
        "Reading the edits",
        move |revision| Contents::parse(&text, revision.catalog),
        |contents, cx| match contents {
            Ok(contents) => {
                cx.session.recover(contents, on_disk);
                cx.say("The edits are back. Ctrl-S saves them, and u undoes this.");
                cx.settled = Some(file);
            }
            Err(error) => {
                cx.complain(format!("The edits stay in {}, since they cannot be read: {error}", file.display()))
            }
        },
    );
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
    match files::write(&path, &**cx.session.text()) {
        Ok(()) => {
            cx.say(format!("Saved {}", path.display()));
            cx.session.saved(path);
            cx.has_quit = then_quit;
        }
        Err(error) => cx.open(prompts::save_as(then_quit).after_failure(&path, format!("cannot be written: {error}"))),
    }
}

fn export(path: PathBuf, may_replace: bool, cx: &mut Context) {
    let ask_again = |path: &Path, cause, cx: &mut Context| cx.open(prompts::export().after_failure(path, cause));
    if cx.session.path().is_some_and(|estate| estate == path || files::are_same(estate, &path)) {
        return ask_again(&path, "this is the estate's own file".into(), cx);
    }
    let target = path.clone();
    let write = move |revision: &Revision| write_plan(revision, &target, may_replace);
    cx.work_aside("Writing the plan", write, move |outcome, cx| match outcome {
        Ok(Some(done)) => cx.say(done),
        Ok(None) => {
            let text = format!("{} exists already.", path.display());
            cx.open(Question::replace(text, Effect::Export { path, may_replace: true }));
        }
        Err(cause) => ask_again(&path, cause.to_string(), cx),
    });
}

/// Says what it wrote, or nothing if a file is in the way.
fn write_plan(
    revision: &Revision,
    path: &Path,
    may_replace: bool,
) -> Result<Option<String>, Box<dyn Error + Send + Sync>> {
    let (catalog, plan) = (revision.catalog, || revision.whole_plan().clone());
    if folder::is_named_by(path) {
        return Ok(Some(folder::write(path, runbook::folder(catalog, &*plan()?, None)?)?));
    }
    let format = report::format_named_by(path, PlanFormat::VARIANTS)?.and_then(|word| word.parse().ok());
    if let Some(input) = input_in(path, catalog) {
        return Err(format!("it holds {input}").into());
    } else if path.exists() && !may_replace {
        return Ok(None);
    }
    let text =
        report::plan(catalog, &*plan()?, format.unwrap_or(PlanFormat::Markdown), Layout::default(), Detail::Verbose)?;
    files::write(path, &text).map_err(|error| format!("cannot be written: {error}"))?;
    Ok(Some(format!("Wrote {}", path.display())))
}
