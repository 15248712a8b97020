//! The estate being worked on, its file and its plan.

use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use crate::catalog::Catalog;
use crate::error::InputError;
use crate::estate::{Edit, Estate};
use crate::plan::{Plan, PlanError, PlanOptions, plan};
use crate::rules::Ranchers;
use crate::scan::scan_along;

/// The file's text is what is edited and undone. The estate and the plan are read from it after each change.
pub struct Session {
    pub catalog: &'static Catalog,
    /// The as-of date that the app was started with.
    pub first_day: NaiveDate,
    as_of: NaiveDate,
    text: String,
    /// The text that nothing would be lost by leaving.
    kept: String,
    /// The text before each change, and what the change was.
    earlier: Vec<(String, String)>,
    path: Option<PathBuf>,
    /// Why the file could not be opened.
    problem: Option<InputError>,
    /// What the file held when it was last read whole or written.
    on_disk: Option<String>,
    estate: Estate,
    plan: Result<Plan, PlanError>,
    revision: u64,
}

impl Session {
    pub fn new(catalog: &'static Catalog, path: Option<PathBuf>, as_of: NaiveDate) -> Self {
        let (text, kept, earlier, estate) = Default::default();
        let plan = plan(catalog, &estate, &PlanOptions::new(as_of));
        Self {
            catalog,
            first_day: as_of,
            as_of,
            text,
            kept,
            earlier,
            path,
            problem: None,
            on_disk: None,
            estate,
            plan,
            revision: 0,
        }
    }

    pub fn as_of(&self) -> NaiveDate {
        self.as_of
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn problem(&self) -> Option<&InputError> {
        self.problem.as_ref()
    }

    pub fn estate(&self) -> &Estate {
        &self.estate
    }

    pub fn plan(&self) -> Result<&Plan, &PlanError> {
        self.plan.as_ref()
    }

    pub fn ranchers(&self) -> Ranchers<'static> {
        Ranchers::new(self.catalog, &self.estate, self.as_of)
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether there is a file whose contents could be lost.
    pub fn has_file(&self) -> bool {
        self.on_disk.is_some() || self.problem.is_some()
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.text != self.kept
    }

    /// Whether `contents` is what the session's own file is expected to hold.
    pub fn expects(&self, path: &Path, contents: &str) -> bool {
        self.path() == Some(path) && self.on_disk.as_deref() == Some(contents)
    }

    pub fn set_as_of(&mut self, day: NaiveDate) {
        self.as_of = day;
        self.replan();
    }

    pub fn apply(&mut self, edit: &Edit) -> Result<(), InputError> {
        let text = edit.apply(&self.text, &self.estate)?;
        self.replace(text, edit.describe(&self.estate)).map_err(|error| InputError { line: None, ..error })
    }

    /// Starts from an example, which is not worth asking about on the way out unless it is changed.
    pub fn adopt(&mut self, example: &str) -> Result<(), InputError> {
        self.replace(example.into(), "the opening of the example".into())?;
        self.kept = example.into();
        Ok(())
    }

    /// Takes what was read from the file. If it cannot be used, the estate stays as it is.
    pub fn loaded(&mut self, contents: Result<String, InputError>) {
        match contents.and_then(|text| self.take(text)) {
            Ok(_) => {
                // Undoing past this point and saving would erase what someone else wrote.
                self.earlier.clear();
                self.mark_as_on_disk();
            }
            Err(error) => {
                self.problem = Some(error);
                self.revision += 1;
            }
        }
    }

    pub fn saved(&mut self, path: PathBuf) {
        self.path = Some(path);
        self.mark_as_on_disk();
    }

    /// Says what it undid.
    pub fn undo(&mut self) -> Option<String> {
        let (text, change) = self.earlier.pop()?;
        self.take(text).ok().map(|_| change)
    }

    fn mark_as_on_disk(&mut self) {
        (self.kept, self.on_disk, self.problem) = (self.text.clone(), Some(self.text.clone()), None);
    }

    /// Takes a new text, as a `change` that can be undone.
    pub fn replace(&mut self, text: String, change: String) -> Result<(), InputError> {
        if text != self.text {
            let before = self.take(text)?;
            self.earlier.push((before, change));
        }
        Ok(())
    }

    /// Gives back the text that was there.
    fn take(&mut self, text: String) -> Result<String, InputError> {
        self.estate = Estate::parse(&text, self.catalog)?;
        self.replan();
        Ok(std::mem::replace(&mut self.text, text))
    }

    fn replan(&mut self) {
        self.plan = plan(self.catalog, &self.estate, &PlanOptions::new(self.as_of));
        if let Ok(plan) = &mut self.plan {
            scan_along(self.catalog, plan, self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
        }
        self.revision += 1;
    }
}
