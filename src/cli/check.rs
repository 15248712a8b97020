//! `ranchpath check`.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;

use super::estate::EstateFlags;
use super::input::{in_input, open, read_estate, require_one_stream};
use super::output::Output;
use super::{Answer, AsOf, Failure};
use crate::catalog::Catalog;
use crate::check::{MAX_PLAN_MIB, Order, check};
use crate::io::{InputError, files};
use crate::report;

#[derive(Args)]
#[command(
    override_usage = "ranchpath check [OPTIONS] <ESTATE> <STEPS>\n       ranchpath check [OPTIONS] <PLAN.json>\n       ranchpath check [OPTIONS] [ESTATE] --step <STEP>...",
    after_help = "\
STEPS is a plan's JSON, or has one step on each line:
  rancher 2.8.5
  shop 1.26
  migrate shop 1.26
  addon shop longhorn 1.5
  prepare shop pod-security-policy

Examples:
  ranchpath check estate.toml steps.txt
  ranchpath check plan.json
  ranchpath check --rancher 2.9.3 --cluster shop=rke2:1.28 --step 'rancher 2.10.3'"
)]
pub struct Arguments {
    /// An estate file and its steps, or a plan's JSON alone; - is standard input
    #[arg(required_unless_present = "step", num_args = 1..=2, value_name = "FILES")]
    files: Vec<PathBuf>,
    /// A step, in place of a file of them; it repeats
    #[arg(long)]
    step: Vec<String>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    flags: EstateFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let Arguments { files, step, as_of, flags, output } = arguments;
    let (format, as_of) = (output.format()?, as_of.day()?);
    let (estates, steps) = match files.split_last() {
        Some((steps, estates)) if step.is_empty() => (estates, Some(steps)),
        _ => (&files[..], None),
    };
    require_one_stream(files)?;
    if estates.len() + usize::from(flags.describe_one()) > 1 {
        let error = InputError::new("the estate or the steps are given twice");
        return Err(error.help("give each either as a file or as flags").into());
    }
    let is_estate =
        |path: &&PathBuf| path.extension().is_some_and(|it| it == "toml") && read_estate(path, catalog).is_ok();
    if let Some(path) = steps.filter(|_| files.len() > 1).filter(is_estate) {
        let error = InputError::new("this is an estate").help("name it first, and then the steps");
        return Err(in_input(error, path).into());
    }
    let is_given = flags.describe_one() || !estates.is_empty() || steps.is_none();
    let given = is_given.then(|| flags.or_file(estates.first().map(|it| &**it), catalog)).transpose()?;
    let no_estate =
        || InputError::new("only a plan's JSON is checked by itself").help("name the estate file, and then the steps");
    let parse = |text: String| {
        if given.is_none() && !Order::is_json(&text) { Err(no_estate()) } else { Order::parse(&text, catalog) }
    };
    let in_steps = |error: InputError| match steps {
        Some(path) => in_input(error, path),
        None => error.origin("--step"),
    };
    let order = steps.map_or_else(|| Ok(step.join("\n")), |path| read_order(path)).and_then(parse).map_err(in_steps)?;
    let estate = given.as_ref().or(order.start()).ok_or_else(no_estate)?;
    let check = check(catalog, estate, &order, as_of).map_err(in_steps)?;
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
