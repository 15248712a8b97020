//! The estate being worked on, and its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveDate;

use super::background::discard;
use super::revision::{Contents, Revision};
use super::unsaved::Edits;
use crate::catalog::Catalog;
use crate::estate::Estate;
use crate::io::InputError;
use crate::rules::RancherPair;

/// The name that the manual and the app suggest for an estate.
pub const USUAL_FILE: &str = "estate.toml";

/// The file's text is what is edited and undone. Everything else is read from it after each change.
pub struct Session {
    pub catalog: &'static Catalog,
    /// The as-of date that the app was started with.
    pub first_day: NaiveDate,
    revision: Arc<Revision>,
    /// The text that nothing would be lost by leaving.
    kept: Arc<str>,
    /// The contents before each change, and what the change was.
    earlier: Vec<(Contents, String)>,
    path: Option<PathBuf>,
    /// Why the file could not be opened.
    problem: Option<InputError>,
    /// What the file held when it was last read whole or written.
    on_disk: Option<String>,
}

impl Session {
    pub fn new(catalog: &'static Catalog, path: Option<PathBuf>, as_of: NaiveDate) -> Self {
        let revision = Revision::new(0, catalog, Contents::empty(catalog), as_of, PathBuf::new()).into();
        let (kept, earlier, problem, on_disk) = Default::default();
        Self { catalog, first_day: as_of, revision, kept, earlier, path, problem, on_disk }
    }

    pub fn revision(&self) -> &Arc<Revision> {
        &self.revision
    }

    pub fn as_of(&self) -> NaiveDate {
        self.revision.as_of
    }

    pub fn text(&self) -> &Arc<str> {
        &self.revision.contents.text
    }

    pub fn estate(&self) -> &Estate {
        self.revision.estate()
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn problem(&self) -> Option<&InputError> {
        self.problem.as_ref()
    }

    pub fn ranchers(&self) -> RancherPair<'static> {
        RancherPair::new(self.catalog, self.estate(), self.as_of())
    }

    /// Whether there is a file whose contents could be lost.
    pub fn has_file(&self) -> bool {
        self.on_disk.is_some() || self.problem.is_some()
    }

    pub fn has_unsaved_edits(&self) -> bool {
        *self.text() != self.kept
    }

    pub fn unsaved_edits(&self) -> Option<Edits> {
        self.has_unsaved_edits().then(|| Edits { text: self.text().to_string(), on_disk: self.on_disk.clone() })
    }

    /// Whether the file has changed since these edits were made to it.
    pub fn has_changed_since(&self, edits: &Edits) -> bool {
        self.on_disk != edits.on_disk
    }

    /// Takes back the edits of an earlier run, which it made when the file held `on_disk`.
    pub fn recover(&mut self, contents: Contents, on_disk: Option<String>) {
        self.replace(contents, "the return of the unsaved edits".into());
        self.on_disk = on_disk;
    }

    /// Whether `contents` is what the session's own file is expected to hold.
    pub fn expects(&self, path: &Path, contents: &str) -> bool {
        self.path() == Some(path) && self.on_disk.as_deref() == Some(contents)
    }

    pub fn set_as_of(&mut self, day: NaiveDate) {
        self.revise(self.revision.contents.clone(), day);
    }

    /// Starts from an example, which is not worth asking about on the way out unless it is changed.
    pub fn adopt(&mut self, example: &str) -> Result<(), InputError> {
        self.replace(Contents::parse(example, self.catalog)?, "the opening of the example".into());
        self.kept = example.into();
        Ok(())
    }

    /// Takes what was read from the file. If it cannot be used, the estate stays as it is.
    pub fn loaded(&mut self, contents: Result<Contents, InputError>) {
        match contents {
            Ok(contents) => {
                self.revise(contents, self.as_of());
                // Undoing past this point and saving would erase what someone else wrote.
                discard(std::mem::take(&mut self.earlier));
                self.mark_as_on_disk();
            }
            Err(error) => self.problem = Some(error),
        }
    }

    pub fn saved(&mut self, path: PathBuf) {
        self.path = Some(path);
        self.mark_as_on_disk();
    }

    /// Says what it undid.
    pub fn undo(&mut self) -> Option<String> {
        let (contents, change) = self.earlier.pop()?;
        self.revise(contents, self.as_of());
        Some(change)
    }

    fn mark_as_on_disk(&mut self) {
        (self.kept, self.on_disk, self.problem) = (Arc::clone(self.text()), Some(self.text().to_string()), None);
    }

    /// Takes new contents, as a `change` that can be undone.
    pub fn replace(&mut self, contents: Contents, change: String) {
        if contents.text != *self.text() {
            self.earlier.push((self.revision.contents.clone(), change));
            self.revise(contents, self.as_of());
        }
    }

    fn revise(&mut self, contents: Contents, as_of: NaiveDate) {
        let folder = self.path().and_then(Path::parent).map(PathBuf::from).unwrap_or_default();
        let next = Revision::new(self.revision.number + 1, self.catalog, contents, as_of, folder);
        discard(std::mem::replace(&mut self.revision, next.into()));
    }
}
