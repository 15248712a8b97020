//! The user's own files, over the catalog that is built in.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use super::{Catalog, Product, Rows};
use crate::finding::{Finding, Rule, Severity};
use crate::io::{InputError, files};
use crate::sorting::SortSlice;
use crate::text::list;

/// The file that `data update` writes. It lies beneath the user's own.
pub const UPDATES: &str = "updates.toml";

#[derive(Debug)]
pub(super) struct Overlay {
    files: Vec<String>,
    beneath: Box<Catalog>,
    /// The rules that it makes stronger.
    raised: Vec<Rule>,
    /// The rules that it tries to make weaker.
    lowered: Vec<Rule>,
}

/// The TOML files of some folders, each with its text, the lowest first.
pub fn read_layers(folders: &[impl AsRef<Path>]) -> Result<Vec<(String, String)>, InputError> {
    let mut paths: Vec<PathBuf> = Vec::new();
    for folder in folders.iter().map(AsRef::as_ref) {
        let unreadable =
            |error| InputError::new(format!("cannot be read as a folder: {error}")).origin(folder.display());
        let mut own: Vec<PathBuf> =
            fs::read_dir(folder).and_then(|it| it.map(|entry| Ok(entry?.path())).collect()).map_err(unreadable)?;
        own.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")));
        own.order();
        paths.extend(own);
    }
    paths.order_by_key(|path| !path.ends_with(UPDATES));
    paths.iter().map(|path| Ok((path.display().to_string(), files::read(path)?))).collect()
}

impl Catalog {
    /// Loads the built-in catalog, with the TOML files of these folders laid over it in the order of their names.
    pub fn with_overlays(folders: &[impl AsRef<Path>]) -> Result<Self, InputError> {
        let catalog = Self::layered(&read_layers(folders)?)?;
        if catalog.overlay.is_some() { catalog.require_valid().map(|()| catalog) } else { Ok(catalog) }
    }

    pub(crate) fn layered(layers: &[(String, String)]) -> Result<Self, InputError> {
        if layers.is_empty() {
            return Ok(Self::embedded());
        }
        let mut rows = Rows::embedded();
        layers.iter().try_for_each(|(name, text)| rows.lay(text).map_err(|error| error.origin(name)))?;
        Self::over(&rows, layers)
    }

    /// The catalog of rows that `layers` have been laid over.
    pub(crate) fn over(rows: &Rows, layers: &[(String, String)]) -> Result<Self, InputError> {
        let (mut catalog, beneath) = (Self::of_rows(rows)?, Box::new(Self::embedded()));
        let (mut raised, mut lowered) = (Vec::new(), Vec::new());
        for row in &mut catalog.tables.rules {
            let built_in = beneath.strength(row.id);
            raised.extend((row.strength > built_in).then_some(row.id));
            lowered.extend((row.strength < built_in).then_some(row.id));
            row.strength = row.strength.max(built_in);
        }
        let files = layers.iter().map(|(name, _)| name.clone()).collect();
        Ok(Self { overlay: Some(Overlay { files, beneath, raised, lowered }), ..catalog })
    }

    /// The rules that an overlay has made stronger.
    pub(crate) fn raised_rules(&self) -> &[Rule] {
        self.overlay.as_ref().map_or(&[], |overlay| &overlay.raised)
    }

    pub(crate) fn is_raised(&self, rule: Rule) -> bool {
        self.raised_rules().contains(&rule)
    }

    pub(crate) fn require_valid(&self) -> Result<(), InputError> {
        let problems = self.problems();
        let Some(first) = problems.first() else { return Ok(()) };
        let more = if problems.len() > 1 { format!(" (and {} more)", problems.len() - 1) } else { String::new() };
        let error = InputError::new(format!("{first}{more}"));
        Err(if self.overlay_files().is_empty() { error } else { error.origin(list(self.overlay_files(), "or")) })
    }

    /// The built-in catalog, if something is laid over it.
    pub(super) fn beneath(&self) -> Option<&Self> {
        self.overlay.as_ref().map(|overlay| &*overlay.beneath)
    }

    pub(crate) fn overlay_files(&self) -> &[String] {
        self.overlay.as_ref().map_or(&[], |overlay| &overlay.files)
    }

    /// What a result about `products` has to say of the catalog. `differs` tells whether another catalog would give
    /// another result.
    pub(crate) fn caveats(
        &self,
        products: &[Product],
        as_of: NaiveDate,
        differs: impl FnOnce(&Self) -> bool,
    ) -> Vec<Finding> {
        let overlaid =
            self.overlay.as_ref().filter(|overlay| differs(&overlay.beneath)).map(|Overlay { files, .. }| {
                let names =
                    files.iter().filter_map(|file| Path::new(file).file_name()).map(|name| name.to_string_lossy());
                let text = format!(
                    "This rests on your own data, in {}. The built-in catalog gives another result.",
                    list(names, "or")
                );
                Finding::new(Severity::Warning, Rule::Overlay, text)
            });
        let lowered = self.overlay.iter().flat_map(|overlay| &overlay.lowered).map(|&rule| {
            let strength = self.strength(rule);
            let text =
                format!("An overlay lowers the strength of the rule {rule}. That has no effect: it stays {strength}.");
            Finding::new(Severity::Warning, Rule::Overlay, text)
        });
        self.staleness(products, as_of).into_iter().chain(overlaid).chain(lowered).collect()
    }
}
