//! `ranchpath supports`.

use clap::Args;

use super::output::Output;
use super::{Answer, AsOf, Failure};
use crate::catalog::Catalog;
use crate::report;
use crate::supports::{self, supports};

#[derive(Args)]
#[command(after_help = "\
The exit status is 1 if the answer is no or unknown.

Examples:
  ranchpath supports rke2:1.30
  ranchpath supports rancher:2.9 rke2:1.30 longhorn:1.6")]
pub struct Arguments {
    /// A product and its version, such as rancher:2.9, eks:1.33, ubuntu:24.04, windows:2022 or docker:24.0
    #[arg(required = true, value_name = "THING")]
    things: Vec<String>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    output: Output,
}

pub fn run(Arguments { things, as_of, output }: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let (format, result) = (output.format()?, supports(catalog, &things.join(" "), as_of.day()?)?);
    output.destination(&[], catalog)?.write(&report::supports::render(&result, format, output.prose_layout()))?;
    let holds = result.answer.map_or(!result.matches.is_empty(), |answer| answer == supports::Answer::Yes);
    Ok(if holds { Answer::Done } else { Answer::No })
}
