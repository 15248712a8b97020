//! `ranchpath matrix`.

use std::path::PathBuf;

use clap::Args;

use super::estate::EstateFlags;
use super::input::read_estate;
use super::output::Output;
use super::{Answer, AsOf, Failure};
use crate::catalog::Catalog;
use crate::io::InputError;
use crate::matrix::{self, View};
use crate::report::{self, Layout};
use crate::text::quoted;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ranchpath matrix
  ranchpath matrix overlap-windows
  ranchpath matrix rke2 2.9 1.30
  ranchpath matrix rke2 --patches --estate estate.toml")]
pub struct Arguments {
    /// The matrix to print; without it, the list of them
    name: Option<String>,
    /// Words that pick columns and rows, as in the app: 2.8 1.27
    words: Vec<String>,
    /// Open each line into its patches
    #[arg(long, requires = "name")]
    patches: bool,
    /// Mark the clusters of this estate file, or of standard input for -
    #[arg(long, value_name = "FILE", requires = "name", conflicts_with_all = EstateFlags::IDS)]
    estate: Option<PathBuf>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    flags: EstateFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let Arguments { name, words, patches, estate: path, as_of, flags, output } = arguments;
    let (format, as_of) = (output.format()?, as_of.day()?);
    let estate = &match path {
        Some(path) => read_estate(path, catalog)?,
        None => flags.describe_one().then(|| flags.or_file(None, catalog)).transpose()?.unwrap_or_default(),
    };
    let layout = Layout { width: output.terminal_width().unwrap_or(usize::MAX), ..Layout::default() };
    let result = match name {
        Some(name) => {
            let matrix = matrix::named(name).map_err(|error| with_advice_on_row(error, name, catalog))?;
            let (view, words) = (View { catalog, estate, as_of }, words.join(" "));
            let grid = matrix.grid(view).filtered(&words, *patches);
            if grid.rows.is_empty() && !words.is_empty() {
                let error = InputError::new(format!("no row of {} matches {}", matrix.name, quoted(&words)));
                return Err(error.help("leave the words out to see its rows and columns").into());
            }
            report::matrix::one(&matrix, &grid, view, format, layout)
        }
        None => report::matrix::list(&matrix::all(), format),
    };
    output.destination(&Vec::from_iter(path), catalog)?.write(&result).map(|()| Answer::Done)
}

/// An add-on, a chart or a system is a row of a matrix, and has none of its own.
fn with_advice_on_row(error: InputError, name: &str, catalog: &Catalog) -> InputError {
    let name = name.to_lowercase();
    let rows = [
        ("addons", catalog.addon(&name).is_some()),
        ("charts", catalog.chart(&name).is_some()),
        ("systems", catalog.system(&name).is_some()),
    ];
    match rows.into_iter().find(|&(_, has_it)| has_it) {
        Some((matrix, _)) => error.help(format!("did you mean `ranchpath matrix {matrix} {name}`?")),
        None => error,
    }
}
