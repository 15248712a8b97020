//! `ranchpath diff`.

use std::path::PathBuf;

use clap::Args;

use super::estate::EstateFlags;
use super::input::{in_input, read_text, require_one_stream};
use super::output::Output;
use super::{Answer, AsOf, Failure};
use crate::catalog::Catalog;
use crate::check::MAX_PLAN_MIB;
use crate::check::diff::{Approved, diff};
use crate::report;

#[derive(Args)]
#[command(after_help = "\
The exit status is 1 if the approved plan is no longer the plan.

Examples:
  ranchpath diff plan.json estate.toml")]
pub struct Arguments {
    /// The JSON of the plan that was approved
    approved: PathBuf,
    /// The estate file as it is today, or - for standard input
    #[arg(conflicts_with_all = EstateFlags::IDS)]
    estate: Option<PathBuf>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    flags: EstateFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(
    Arguments { approved: path, estate, as_of, flags, output }: &Arguments,
    catalog: &Catalog,
) -> Result<Answer, Failure> {
    let (format, inputs) = (output.format()?, Vec::from_iter(estate.iter().chain([path])));
    require_one_stream(inputs.iter().copied())?;
    let approved = Approved::parse(&read_text(MAX_PLAN_MIB, path)?, catalog).map_err(|error| in_input(error, path))?;
    let (estate, destination) = (flags.or_file(estate.as_deref(), catalog)?, output.destination(&inputs, catalog)?);
    let diff = diff(catalog, &approved, &estate, as_of.day()?)?;
    destination.write(&report::diff::render(&diff, format, output.prose_layout()))?;
    Ok(if diff.holds { Answer::Done } else { Answer::No })
}
