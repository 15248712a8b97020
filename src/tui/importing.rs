//! Brings pasted text, files and live clusters into the estate.

use std::cell::RefCell;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use super::background::Worker;
use super::dialogs::{Reader, prompts};
use super::revision::{Contents, Revision};
use super::theme;
use super::view::Context;
use super::widgets::{self, Lines};
use crate::catalog::Catalog;
use crate::import::live::Live;
use crate::import::{Importer, MAX_INPUT_MIB, Message};
use crate::io::files;

/// Checks on the clusters that are being read. The result waits while a dialog is open.
pub fn poll(cx: &mut Context, has_dialog: bool) {
    let Some(reading) = &mut cx.reading else { return };
    reading.stages.try_iter().for_each(|stage| reading.stage = stage);
    if let Some(importer) = (!has_dialog).then(|| reading.take_result()).flatten() {
        cx.reading = None;
        take(importer, cx);
    }
}

pub fn file(path: &Path, cx: &mut Context) {
    match files::open(path).and_then(|file| files::read_lossy(MAX_INPUT_MIB, file)) {
        Ok(contents) => text(&path.display().to_string(), &contents, cx),
        Err(error) => cx.complain(error.origin(path.display())),
    }
}

pub fn text(origin: &str, text: &str, cx: &mut Context) {
    let mut importer = Importer::default();
    importer.read(origin, None, text, cx.session.catalog);
    let Some(likeliest) = importer.nameless(cx.session.estate()) else { return take(importer, cx) };
    let waiting = RefCell::new(importer);
    cx.open(prompts::cluster_name(cx.session.estate(), likeliest, move |name, cx| {
        let mut importer = waiting.take();
        importer.name(name);
        take(importer, cx);
    }));
}

fn take(importer: Importer, cx: &mut Context) {
    if importer.is_empty() {
        return show("Nothing was imported", Vec::new(), importer.messages().to_vec(), cx);
    }
    let merge = |revision: &Revision| {
        let import = importer.merge(&revision.contents.text, revision.estate(), revision.catalog)?;
        Contents::parse(&import.text, revision.catalog).map(|contents| (contents, import))
    };
    cx.work("Importing", merge, |outcome, cx| match outcome {
        Ok((contents, import)) => {
            cx.session.replace(contents, "the import".into());
            let title = if import.changes.is_empty() {
                "Nothing has changed"
            } else {
                "Imported: u undoes it, and Ctrl-S saves"
            };
            show(title, import.changes, import.messages, cx);
        }
        Err(error) => cx.complain(error),
    });
}

fn show(title: &str, changes: Vec<String>, messages: Vec<Message>, cx: &mut Context) {
    if changes.is_empty() && messages.is_empty() {
        return cx.say(format!("{title}."));
    }
    cx.open(Reader::new(title, move |width, _| -> Lines {
        let changes = changes.iter().flat_map(|change| widgets::led("• ".into(), change, theme::STRONG, width));
        let message = |it: &Message| widgets::led(theme::severity(it.severity), &it.in_words(), theme::PLAIN, width);
        changes.chain(messages.iter().flat_map(message)).collect()
    }));
}

/// Reads live clusters on a background thread.
pub struct Reading {
    pub stage: String,
    stages: mpsc::Receiver<String>,
    is_cancelled: Arc<AtomicBool>,
    thread: Option<Worker<Importer>>,
}

impl Reading {
    pub fn start(contexts: Vec<String>, catalog: &'static Catalog) -> Self {
        let ((sender, stages), is_cancelled) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let live = Live { contexts, limit: crate::kube::DEFAULT_LIMIT, uses_helm: true, may_ask: false };
        let flag = Arc::clone(&is_cancelled);
        let thread = Worker::start(move || {
            let mut importer = Importer::default();
            live.read(&mut importer, catalog, &|stage| drop(sender.send(stage)), &flag);
            importer
        });
        Self { stage: "Starting kubectl".into(), stages, is_cancelled, thread: Some(thread) }
    }

    /// What was read, once the thread has ended.
    fn take_result(&mut self) -> Option<Importer> {
        self.thread.take_if(|thread| thread.is_finished()).map(Worker::join)
    }
}

/// It waits, so that kubectl is stopped before the app ends.
impl Drop for Reading {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.thread.take().into_iter().for_each(Worker::wait);
    }
}
