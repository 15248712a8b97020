//! Plans, checks and matrices as text, Markdown and JSON.

mod calendar;
pub mod common;
pub mod data;
pub mod diff;
pub mod folder;
mod markdown;
pub mod matrix;
pub mod next;
pub mod outline;
pub mod overview;
pub mod overwrite;
mod plan_text;
pub mod preflight;
pub mod remarks;
pub mod runbook;
pub mod scan;
mod schedule;
pub mod schema;
pub mod status;
pub mod supports;
mod text;
pub mod wordings;

use std::path::Path;

use indexmap::IndexSet;
use strum::{Display, EnumString, VariantNames};

pub use self::plan_text::Detail;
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

/// A plan also has its schedule, for a spreadsheet and for a calendar.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum PlanFormat {
    Text,
    Markdown,
    Json,
    Csv,
    Ics,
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
    /// Whether findings go without their sources.
    pub is_brief: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self { width: 100, is_brief: false }
    }
}

pub fn plan(
    catalog: &Catalog,
    plan: &Plan,
    format: PlanFormat,
    layout: Layout,
    detail: Detail,
) -> Result<String, InputError> {
    Ok(match format {
        PlanFormat::Text => plan_text::plan(plan, layout, detail),
        PlanFormat::Markdown => runbook::whole(catalog, plan, None)?,
        PlanFormat::Json => json(plan),
        PlanFormat::Csv => schedule::csv(plan),
        PlanFormat::Ics => schedule::ics(plan),
    })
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
