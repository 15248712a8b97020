//! The command line: arguments in, an exit status out.

mod app;
mod check;
mod common;
mod data;
mod diff;
mod estate;
mod extras;
mod goal;
mod import;
mod input;
mod matrix;
mod next;
mod output;
mod plan;
mod preflight;
mod scan;
mod status;
mod supports;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use chrono::NaiveDate;
use clap::error::{ContextKind, ErrorKind};
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::date;
use crate::estate::{FieldError, Key};
use crate::io::InputError;
use crate::plan::PlanError;
use crate::report::folder;
use crate::text::printable;

/// Ordered, verified upgrade paths for Rancher, RKE1, RKE2, K3s and hosted Kubernetes.
///
/// Without a command, it opens the terminal app.
#[derive(Parser)]
#[command(
    name = "ranchpath",
    version,
    args_conflicts_with_subcommands = true,
    after_help = "\
The exit status is 0 when done, 1 when the answer is no, 2 for bad input, and 3 when it could not finish.

Examples:
  ranchpath example > example.toml
  ranchpath plan example.toml -o upgrade-plan.md
  ranchpath status example.toml"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    app: app::Arguments,
    #[command(flatten)]
    folders: data::Folders,
}

#[derive(Subcommand)]
enum Command {
    /// Print the ordered path from an estate to a goal
    Plan(Box<plan::Arguments>),
    /// Print the steps that can start now, ready to paste
    Next(Box<next::Arguments>),
    /// Show the progress against an approved plan, and how today's plan differs
    Diff(Box<diff::Arguments>),
    /// Judge an order that someone else wrote, or a plan that was exported earlier
    Check(check::Arguments),
    /// Ask the live clusters whether the next steps can start, or whether a step worked
    Preflight(Box<preflight::Arguments>),
    /// Print an estate read from tools' output, a spreadsheet or the cluster itself
    Import(Box<import::Arguments>),
    /// Say whether some versions go together, or what goes with one
    Supports(supports::Arguments),
    /// Print a support matrix, or the list of them
    Matrix(matrix::Arguments),
    /// Find what a move breaks in manifests, and fix it
    Scan(scan::Arguments),
    /// Show what is out of support, and what runs out next
    Status(status::Arguments),
    /// Find the Kubernetes minors that several providers all support
    Common(common::Arguments),
    /// Show the catalog's age and holes, or update it
    Data(data::Arguments),
    #[command(flatten)]
    Extra(extras::Extra),
}

#[derive(Args)]
struct AsOf {
    /// Hide releases published after this day, and judge end of life on it [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    as_of: Option<String>,
}

impl AsOf {
    fn day(&self) -> Result<NaiveDate, InputError> {
        let today = || Ok(chrono::Local::now().date_naive());
        self.as_of.as_deref().map_or_else(today, date::parse).map_err(|error| error.origin("--as-of"))
    }
}

/// The exit status.
enum Answer {
    Done = 0,
    No = 1,
    /// Some or all of the input could not be used.
    BadInput = 2,
    /// A cluster could not be reached, or a file could not be written.
    Unfinished = 3,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{0}")]
    Unfinished(String),
}

impl From<PlanError> for Failure {
    fn from(error: PlanError) -> Self {
        match error {
            PlanError::Input(error) => Self::Input(error),
            unsound => Self::Unfinished(unsound.to_string()),
        }
    }
}

impl From<folder::Error> for Failure {
    fn from(error: folder::Error) -> Self {
        match error {
            folder::Error::Taken(error) => Self::Input(error),
            unwritable => Self::Unfinished(unwritable.to_string()),
        }
    }
}

/// Runs the program on its own arguments.
pub fn main() -> ExitCode {
    // As a plugin of kubectl, its help has to name it as it is called.
    let arguments = std::env::args_os().enumerate().map(|(place, word)| match place {
        0 if Path::new(&word).ends_with("kubectl-ranchpath") => "kubectl ranchpath".into(),
        _ => word,
    });
    let answer = Cli::try_parse_from(arguments).map_or_else(usage_error, run).unwrap_or_else(|failure| {
        say(&format!("error: {failure}"));
        if matches!(failure, Failure::Input(_)) { Answer::BadInput } else { Answer::Unfinished }
    });
    ExitCode::from(answer as u8)
}

/// Reports arguments that clap rejects. For `--help` and `--version`, it prints the text and exits.
fn usage_error(error: clap::Error) -> Result<Answer, Failure> {
    if error.kind() == ErrorKind::ArgumentConflict && error.get(ContextKind::InvalidSubcommand).is_some() {
        return Err(no_command(&std::env::args_os().nth(1).unwrap_or_default().to_string_lossy()).into());
    }
    if !error.use_stderr() {
        error.exit();
    }
    // The message repeats the user's arguments, so control characters have to be escaped.
    error.to_string().lines().for_each(say);
    Ok(Answer::BadInput)
}

fn run(Cli { command, app, folders }: Cli) -> Result<Answer, Failure> {
    // It is needed until the process ends.
    let catalog = || folders.catalog().map(|catalog| &*Box::leak(Box::new(catalog)));
    match command {
        Some(Command::Plan(arguments)) => plan::run(&arguments, catalog()?),
        Some(Command::Next(arguments)) => next::run(&arguments, catalog()?),
        Some(Command::Diff(arguments)) => diff::run(&arguments, catalog()?),
        Some(Command::Check(arguments)) => check::run(&arguments, catalog()?),
        Some(Command::Preflight(arguments)) => preflight::run(&arguments, catalog()?),
        Some(Command::Import(arguments)) => import::run(&arguments, catalog()?),
        Some(Command::Matrix(arguments)) => matrix::run(&arguments, catalog()?),
        Some(Command::Supports(arguments)) => supports::run(&arguments, catalog()?),
        Some(Command::Scan(arguments)) => scan::run(&arguments, catalog()?),
        Some(Command::Status(arguments)) => status::run(&arguments, catalog()?),
        Some(Command::Common(arguments)) => common::run(&arguments, catalog()?),
        Some(Command::Data(arguments)) => data::run(&arguments, &folders),
        Some(Command::Extra(extra)) => extras::run(&extra),
        None => app::run(&app, catalog()?),
    }
}

/// For a first argument that is not the command which it should be.
fn no_command(word: &str) -> InputError {
    if word.starts_with('-') {
        return InputError::new("the command has to come first").help("put the flags after it");
    }
    let cli = Cli::command();
    InputError::unknown("command", word, &Vec::from_iter(cli.get_subcommands().map(clap::Command::get_name)))
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
fn say(message: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

/// The error, with the flag that stands for its field.
fn in_flag(FieldError { key, error }: FieldError) -> InputError {
    error.origin(if key == Key::VERSION { "--rancher".into() } else { format!("--{key}").replace('_', "-") })
}

/// Refuses the value of `flag`.
fn bad_flag(flag: &str, cause: &str, help: &str) -> InputError {
    InputError::new(cause).help(help).origin(flag)
}
