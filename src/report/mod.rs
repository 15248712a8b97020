//! Plans, checks and matrices as text, Markdown and JSON.

pub mod common;
pub mod data;
mod markdown;
pub mod matrix;
pub mod outline;
pub mod overwrite;
pub mod preflight;
pub mod remarks;
pub mod runbook;
pub mod scan;
pub mod schema;
pub mod status;
mod text;

use std::path::Path;

use indexmap::IndexSet;
use strum::{Display, EnumString, VariantNames};

use crate::catalog::Catalog;
use crate::check::Check;
use crate::io::InputError;
use crate::plan::Plan;
use crate::text::list;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    #[strum(to_string = "text", serialize = "txt")]
    Text,
    #[strum(to_string = "markdown", serialize = "md")]
    Markdown,
    Json,
}

impl Format {
    /// The format that a file's extension asks for, if it asks for any.
    pub fn of(path: &Path) -> Result<Option<Self>, InputError> {
        Ok(format_named_by(path, Self::VARIANTS)?.and_then(|word| word.parse().ok()))
    }
}

/// Extensions that promise a format. Others, such as `.log` or what mktemp makes up, promise none.
const EXTENSIONS: &str = "adoc csv diff doc docx gz htm html ics jpeg jpg json markdown ods odt patch pdf png ppt pptx \
                          rst rtf sarif svg tex toml tsv xls xlsx xml yaml yml zip";

/// Which of `formats` a file's extension names. One that promises another format is refused.
pub fn format_named_by<'f>(path: &Path, formats: &[&'f str]) -> Result<Option<&'f str>, InputError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let word = extension.parse::<Format>().map_or(extension.clone(), |format| format.to_string());
    match formats.iter().find(|&&format| format == word) {
        None if EXTENSIONS.split(' ').any(|it| it == word) => {
            let error = InputError::new(format!("this cannot be written as .{extension}"));
            Err(error.help(format!("it can be written as {}", list(formats, "or"))))
        }
        format => Ok(format.copied()),
    }
}

/// How text is laid out.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub width: usize,
    /// Whether steps go without their reasons, and matrices without their patches.
    pub is_brief: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self { width: 100, is_brief: false }
    }
}

pub fn plan(catalog: &Catalog, plan: &Plan, format: Format, layout: Layout) -> Result<String, InputError> {
    match format {
        Format::Text => Ok(text::plan(plan, layout)),
        Format::Markdown => runbook::whole(catalog, plan, None),
        Format::Json => Ok(json(plan)),
    }
}

pub fn check(check: &Check, format: Format, layout: Layout) -> String {
    match format {
        Format::Text => text::check(check, layout),
        Format::Markdown => markdown::check(check),
        Format::Json => json(check),
    }
}

pub fn json(document: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(document).expect("every key is a string") + "\n"
}

/// Collects the lines of a document.
#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, line: impl AsRef<str>) {
        self.0.push_str(line.as_ref().trim_end());
        self.0.push('\n');
    }

    fn lines(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        lines.into_iter().for_each(|line| self.line(line));
    }

    /// A line with an empty one before it.
    fn paragraph(&mut self, line: impl AsRef<str>) {
        self.line("");
        self.line(line);
    }
}

/// The addresses that a document cites, numbered from 1 as they first appear.
#[derive(Default)]
struct Sources(IndexSet<String>);

impl Sources {
    fn number(&mut self, source: &str) -> usize {
        1 + self.0.get_index_of(source).unwrap_or_else(|| self.0.insert_full(source.into()).0)
    }

    fn numbered(&self) -> impl Iterator<Item = (usize, &String)> {
        (1..).zip(&self.0)
    }
}
