//! `ranchpath status`.

use std::path::PathBuf;

use clap::Args;

use super::estate::EstateFlags;
use super::output::Output;
use super::{Answer, AsOf, Failure, say};
use crate::catalog::Catalog;
use crate::report;

#[derive(Args)]
#[command(after_help = "\
It also takes --format ics. The exit status is 1 if something is out of standard support.

Examples:
  ranchpath status estate.toml
  ranchpath status --rancher 2.9.3 --cluster rke2:1.30 --within 90
  ranchpath status estate.toml -o deadlines.ics")]
pub struct Arguments {
    /// An estate file, or - for standard input
    #[arg(conflicts_with_all = EstateFlags::IDS)]
    estate: Option<PathBuf>,
    /// Also fail for what leaves standard support within this many days
    #[arg(long, value_name = "DAYS", default_value_t = 0)]
    within: u16,
    /// Also fail if a critical or high security advisory is open on Rancher
    #[arg(long)]
    fail_on_advisories: bool,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    flags: EstateFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let Arguments { estate: path, within, fail_on_advisories, as_of, flags, output } = arguments;
    let format = output.format_unless("ics")?;
    let estate = flags.or_file(path.as_deref(), catalog)?;
    let status = crate::status(catalog, &estate, as_of.day()?, *within);
    let result = match format {
        Some(format) => report::status::render(&status, format, output.prose_layout()),
        None => {
            if status.items.iter().flat_map(|item| &item.deadlines).all(|deadline| deadline.date < status.as_of) {
                say("note: The calendar is empty, as no known deadline lies ahead.");
            }
            report::status::calendar(&status)
        }
    };
    output.destination(&Vec::from_iter(path), catalog)?.write(&result)?;
    let is_exposed = *fail_on_advisories && !status.advisories.is_empty();
    Ok(if status.holds && !is_exposed { Answer::Done } else { Answer::No })
}
