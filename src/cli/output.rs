//! Where a command's result goes, and in what form.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use strum::VariantNames;

use super::input::is_standard_stream;
use super::{Failure, say};
use crate::error::{InputError, choose};
use crate::files;
use crate::report::{Format, Layout};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// text, markdown or json; ics for status, and sarif for scan [default: by the output file's extension, or else text]
    #[arg(long)]
    format: Option<String>,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard_stream(path))
    }

    /// `None` if it is the command's `own` format.
    pub fn format_unless(&self, own: &str) -> Result<Option<Format>, InputError> {
        let word = self.format.as_deref().or_else(|| self.file()?.extension()?.to_str()).unwrap_or_default();
        let unknown = |_| InputError::unknown("format", word, &[Format::VARIANTS, &[own]].concat()).origin("--format");
        (!word.eq_ignore_ascii_case(own)).then(|| self.format().map_err(unknown)).transpose()
    }

    pub fn format(&self) -> Result<Format, InputError> {
        self.format_or(Format::Text)
    }

    pub fn format_or(&self, default: Format) -> Result<Format, InputError> {
        match &self.format {
            Some(word) => choose("format", word).map_err(|error| error.origin("--format")),
            None => Ok(self.file().and_then(Format::of).unwrap_or(default)),
        }
    }

    /// The terminal's width, if that is where the result goes.
    pub fn terminal_width(&self) -> Option<usize> {
        let is_terminal = self.file().is_none() && io::stdout().is_terminal();
        is_terminal.then(crossterm::terminal::size)?.ok().map(|(columns, _)| columns.into()).filter(|&width| width > 0)
    }

    pub fn prose_layout(&self, is_brief: bool) -> Layout {
        let comfortable = Layout::default().width;
        Layout { width: self.terminal_width().unwrap_or(comfortable).min(comfortable), is_brief }
    }

    pub fn deliver<'p>(&self, result: &str, inputs: impl IntoIterator<Item = &'p PathBuf>) -> Result<(), Failure> {
        deliver(self.file(), result, inputs.into_iter().map(PathBuf::as_path))
    }
}

/// Writes to a file, or to standard output. `inputs` are what the result was made from, which it must not replace.
pub fn deliver<'p>(
    file: Option<&Path>,
    result: &str,
    inputs: impl IntoIterator<Item = &'p Path>,
) -> Result<(), Failure> {
    let Some(file) = file.filter(|path| !is_standard_stream(path)) else {
        let mut stdout = io::stdout().lock();
        return match stdout.write_all(result.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::Unfinished(format!("cannot write to standard output: {error}")))
            }
            _ => Ok(()),
        };
    };
    if inputs.into_iter().any(|input| files::are_same(input, file)) {
        return Err(InputError::new("this is a file that the command reads")
            .help("name another")
            .origin("--output")
            .into());
    }
    files::write(file, result)
        .map_err(|error| Failure::Unfinished(format!("cannot write {}: {error}", file.display())))?;
    say(&format!("Wrote {}", file.display()));
    Ok(())
}
