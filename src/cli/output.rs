//! Where a command's result goes, and in what form.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use strum::VariantNames;

use super::input::{in_input, is_standard_stream};
use super::{Failure, say};
use crate::catalog::Catalog;
use crate::io::{InputError, choose, files};
use crate::report::overwrite::{Input, input_in};
use crate::report::{Format, Layout, format_named_by};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// text, markdown or json; csv for plan, ics for plan and status, and sarif for scan [default: by the output file's extension, or else text]
    #[arg(long)]
    format: Option<String>,
    /// Write to this file, and not to standard output; for a runbook, a folder gets a file for each window
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard_stream(path))
    }

    /// The folder that `-o` names, if it ends in a slash or is a folder already.
    pub fn folder(&self) -> Option<&Path> {
        self.file().filter(|path| crate::report::folder::is_named_by(path))
    }

    /// Which of `formats` the flag names, or else the file's extension.
    pub fn among<'f>(&self, formats: &[&'f str]) -> Result<Option<&'f str>, InputError> {
        match (&self.format, self.file()) {
            (Some(word), _) => {
                let plain = choose("format", word).map_or(word.trim().to_lowercase(), |it: Format| it.to_string());
                let unknown = || InputError::unknown("format", word, formats).origin("--format");
                formats.iter().find(|&&it| it == plain).map(|&it| Some(it)).ok_or_else(unknown)
            }
            (None, Some(file)) if self.folder().is_none() => {
                format_named_by(file, formats).map_err(|error| in_input(error, file))
            }
            (None, _) => Ok(None),
        }
    }

    /// `None` if it is the command's `own` format.
    pub fn format_unless(&self, own: &str) -> Result<Option<Format>, InputError> {
        Ok(self.among(&[Format::VARIANTS, &[own]].concat())?.map_or(Some(Format::Text), |word| word.parse().ok()))
    }

    pub fn format(&self) -> Result<Format, InputError> {
        self.format_or(Format::Text)
    }

    pub fn format_or(&self, default: Format) -> Result<Format, InputError> {
        Ok(self.among(Format::VARIANTS)?.and_then(|word| word.parse().ok()).unwrap_or(default))
    }

    /// The terminal's width, if that is where the result goes.
    pub fn terminal_width(&self) -> Option<usize> {
        let is_terminal = self.file().is_none() && io::stdout().is_terminal();
        is_terminal.then(crossterm::terminal::size)?.ok().map(|(columns, _)| columns.into()).filter(|&width| width > 0)
    }

    pub fn prose_layout(&self) -> Layout {
        let comfortable = Layout::default().width;
        Layout { width: self.terminal_width().unwrap_or(comfortable).min(comfortable), is_brief: false }
    }

    /// Where the result goes. `inputs` are what it is made from.
    pub fn destination(&self, inputs: &[&PathBuf], catalog: &Catalog) -> Result<Destination<'_>, InputError> {
        Destination::checked(self.file(), &Vec::from_iter(inputs.iter().map(|it| it.as_path())), catalog)
    }
}

/// A place to which a result can be written without a loss.
pub enum Destination<'p> {
    StandardOutput,
    Stream(&'p Path),
    File(&'p Path),
}

impl<'p> Destination<'p> {
    /// Refuses a file that is among `inputs`, or of a kind that ranchpath reads.
    pub fn checked(file: Option<&'p Path>, inputs: &[&Path], catalog: &Catalog) -> Result<Self, InputError> {
        let Some(file) = file.filter(|path| !is_standard_stream(path)) else { return Ok(Self::StandardOutput) };
        if files::is_stream(file) {
            return Ok(Self::Stream(file));
        }
        let is_it = |input: &Path| {
            files::are_same(if is_standard_stream(input) { Path::new("/dev/stdin") } else { input }, file)
        };
        let (cause, help) = match input_in(file, catalog) {
            _ if inputs.iter().copied().any(is_it) => ("this is a file that the command reads".into(), "name another"),
            Some(Input::Estate) => (
                "it holds an estate already".into(),
                "name another file, or bring this one up to date with `import --into`",
            ),
            Some(input) => (format!("it holds {input}"), "name another file, or delete this one first"),
            None => return Ok(Self::File(file)),
        };
        Err(in_input(InputError::new(cause).help(help), file))
    }

    pub fn write(&self, result: &str) -> Result<(), Failure> {
        let send = |stream: &mut dyn Write| stream.write_all(result.as_bytes()).and_then(|()| stream.flush());
        let (outcome, name) = match self {
            Self::StandardOutput => (send(&mut io::stdout().lock()), "to standard output".into()),
            Self::Stream(path) => {
                (File::options().append(true).open(path).and_then(|mut it| send(&mut it)), path.display().to_string())
            }
            Self::File(path) => {
                let written = files::write(path, result).map(|()| say(&format!("Wrote {}", path.display())));
                (written, path.display().to_string())
            }
        };
        match outcome {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::Unfinished(format!("cannot write {name}: {error}")))
            }
            _ => Ok(()),
        }
    }
}
