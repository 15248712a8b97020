//! `ranchpath plan`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::estate::EstateFlags;
use super::goal::GoalFlags;
use super::output::Output;
use super::{Answer, AsOf, Failure, bad_flag, in_flag, say};
use crate::catalog::Catalog;
use crate::check::MAX_PLAN_MIB;
use crate::estate::{Key, RawFields, RawValue};
use crate::io::{InputError, files};
use crate::plan::{PlanOptions, Verdict, plan};
use crate::report::runbook::{self, Part};
use crate::report::{self, Format};
use crate::scan::scan_along;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ranchpath plan estate.toml -o upgrade-plan.md
  ranchpath plan --rancher 2.5.9 --cluster rke1:1.19:windows=2019 --goal leave-rke1
  ranchpath plan --rancher 2.8.5 --local k3s:1.27 --cluster shop=rke2:1.26 --to-rancher 2.11")]
pub struct Arguments {
    /// An estate file, or - for standard input
    #[arg(conflicts_with_all = ["rancher", "install", "local", "cluster"])]
    estate: Option<PathBuf>,
    #[command(flatten)]
    as_of: AsOf,
    /// Print one line for each step, without reasons (text only)
    #[arg(long)]
    brief: bool,
    /// Write only the part of this cluster, or of rancher, as a runbook; it repeats
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    flags: EstateFlags,
    #[command(flatten)]
    goal: GoalFlags,
    #[command(flatten)]
    pace: PaceFlags,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
#[command(next_help_heading = "The schedule")]
struct PaceFlags {
    /// The day of the first maintenance window
    #[arg(long, value_name = "YYYY-MM-DD")]
    start: Option<String>,
    /// How long a window lasts [default: 4]
    #[arg(long, value_name = "HOURS")]
    window: Option<String>,
    /// How long to wait after a disruptive step [default: 7]
    #[arg(long, value_name = "DAYS")]
    soak: Option<String>,
    /// How long a kind of step takes, as in upgrade-cluster=120; it repeats
    #[arg(long, value_name = "ACTION=MINUTES")]
    minutes: Vec<String>,
}

pub fn run(arguments: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let format = arguments.output.format_or(if arguments.only.is_empty() { Format::Text } else { Format::Markdown })?;
    if format != Format::Markdown && !arguments.only.is_empty() {
        return Err(bad_flag("--only", "only a runbook has parts", "write Markdown").into());
    }
    if arguments.brief && format != Format::Text {
        say("note: --brief shortens only text");
    }
    let mut estate = arguments.flags.or_file(arguments.estate.as_deref(), catalog)?;
    arguments.goal.choose_routes(&mut estate)?;
    estate.pace = estate.pace.overridden_by(&arguments.pace.raw()).map_err(in_flag)?;
    let part = Part::named(&arguments.only, &estate).map_err(|error| error.origin("--only"))?;
    let goal = arguments.goal.over(estate.intent.goal.as_ref())?;
    let destination = arguments.output.destination(&Vec::from_iter(&arguments.estate), catalog)?;
    let mut plan = plan(catalog, &estate, &PlanOptions { goal, ..PlanOptions::new(arguments.as_of.day()?) })?;
    arguments.goal.require_effect(&plan)?;
    let PaceFlags { window, soak, minutes, .. } = &arguments.pace;
    let has_pace_flags = window.is_some() || soak.is_some() || !minutes.is_empty();
    if format == Format::Text && estate.pace.start.is_none() && has_pace_flags {
        say("note: text shows the schedule only with --start");
    }
    let is_whole =
        scan_along(catalog, &mut plan, arguments.estate.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
    let result = match arguments.only.is_empty() {
        true => report::plan(catalog, &plan, format, arguments.output.prose_layout(arguments.brief)),
        false => runbook::whole(catalog, &plan, Some(&part)),
    }?;
    if format == Format::Json {
        let help = "write Markdown, or plan the estate in parts";
        let too_large = |error: InputError| InputError::new(format!("the JSON would be {}", error.cause)).help(help);
        files::require_within(MAX_PLAN_MIB, result.len() as u64).map_err(too_large)?;
    }
    destination.write(&result)?;
    Ok(match plan.verdict {
        _ if !is_whole => Answer::BadInput,
        Verdict::Blocked => Answer::No,
        _ => Answer::Done,
    })
}

impl PaceFlags {
    fn raw(&self) -> RawFields {
        let mut raw = RawFields::default().with(Key::START, self.start.as_ref());
        raw.put(Key::MINUTES, RawValue::list(&self.minutes));
        raw.with(Key::WINDOW, self.window.as_ref()).with(Key::SOAK, self.soak.as_ref())
    }
}
