//! `ranchpath next`.

use std::path::PathBuf;

use clap::Args;

use super::estate::EstateFlags;
use super::goal::GoalFlags;
use super::output::Output;
use super::plan::scan_and_answer;
use super::{Answer, AsOf, Failure};
use crate::catalog::Catalog;
use crate::plan::plan;
use crate::report;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ranchpath next estate.toml
  ranchpath next estate.toml -o today.md")]
pub struct Arguments {
    /// An estate file, or - for standard input
    #[arg(conflicts_with_all = EstateFlags::IDS)]
    estate: Option<PathBuf>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    flags: EstateFlags,
    #[command(flatten)]
    goal: GoalFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(
    Arguments { estate: path, as_of, flags, goal, output }: &Arguments,
    catalog: &Catalog,
) -> Result<Answer, Failure> {
    let (format, mut estate) = (output.format()?, flags.or_file(path.as_deref(), catalog)?);
    goal.choose_routes(&mut estate)?;
    let destination = output.destination(&Vec::from_iter(path), catalog)?;
    let mut plan = goal.plan(plan, catalog, &estate, as_of)?;
    let answer = scan_and_answer(catalog, &mut plan, path.as_deref());
    destination.write(&report::next::render(catalog, &plan, format, output.prose_layout())?)?;
    Ok(answer)
}
