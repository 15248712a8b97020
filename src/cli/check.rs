//! `ranchpath check`.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;

use super::input::{in_input, is_standard_stream, open, read_estate};
use super::output::Output;
use super::{Answer, AsOf, Failure};
use crate::catalog::Catalog;
use crate::check::{MAX_PLAN_MIB, Order, check};
use crate::io::{InputError, files};
use crate::report;

#[derive(Args)]
#[command(
    override_usage = "ranchpath check [OPTIONS] <ESTATE> <STEPS>\n       ranchpath check [OPTIONS] <PLAN.json>",
    after_help = "\
STEPS is a plan's JSON, or has one step on each line:
  rancher 2.8.5
  shop 1.26
  migrate shop 1.26
  addon shop longhorn 1.5
  prepare shop pod-security-policy

Examples:
  ranchpath check estate.toml steps.txt
  ranchpath check plan.json"
)]
pub struct Arguments {
    /// An estate file and its steps, or a plan's JSON alone; - is standard input
    #[arg(required = true, num_args = 1..=2, value_name = "FILES")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let Arguments { files, as_of, output } = arguments;
    let (format, as_of, steps) = (output.format()?, as_of.day()?, &files[files.len() - 1]);
    if files.iter().filter(|file| is_standard_stream(file)).count() > 1 {
        return Err(InputError::new("standard input can be only one of the two files").into());
    }
    if files.len() > 1 && steps.extension().is_some_and(|it| it == "toml") && read_estate(steps, catalog).is_ok() {
        let error = InputError::new("this is an estate").help("name it first, and then the steps");
        return Err(in_input(error, steps).into());
    }
    let given = files[..files.len() - 1].first().map(|path| read_estate(path, catalog)).transpose()?;
    let no_estate =
        || InputError::new("only a plan's JSON is checked by itself").help("name the estate file, and then the steps");
    let parse = |text: String| {
        if given.is_none() && !Order::is_json(&text) { Err(no_estate()) } else { Order::parse(&text, catalog) }
    };
    let order = read_order(steps).and_then(parse).map_err(|error| in_input(error, steps))?;
    let estate = given.as_ref().or(order.start()).ok_or_else(no_estate)?;
    let check = check(catalog, estate, &order, as_of).map_err(|error| in_input(error, steps))?;
    output.destination(&Vec::from_iter(files), catalog)?.write(&report::check(
        &check,
        format,
        output.prose_layout(),
    ))?;
    Ok(if check.holds { Answer::Done } else { Answer::No })
}

/// A plan's JSON may be far larger than what people write.
fn read_order(path: &Path) -> Result<String, InputError> {
    let (mut input, mut head) = (open(path)?, Vec::new());
    input.by_ref().take(1_024).read_to_end(&mut head).map_err(files::unreadable)?;
    let is_json = Order::is_json(&files::read_lossy(1, &head[..])?);
    let limit = if is_json { MAX_PLAN_MIB } else { files::MAX_INPUT_MIB };
    files::require_within(limit, path.metadata().map_or(0, |it| it.len()))?;
    files::read_lossy(limit, head.chain(input))
}
