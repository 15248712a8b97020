//! `ranchpath plan`.

use std::path::{Path, PathBuf};

use clap::Args;
use strum::VariantNames;

use super::estate::EstateFlags;
use super::goal::GoalFlags;
use super::output::Output;
use super::{Answer, AsOf, Failure, bad_flag, in_flag, say};
use crate::catalog::Catalog;
use crate::check::MAX_PLAN_MIB;
use crate::estate::{Key, RawFields, RawValue};
use crate::io::{InputError, files};
use crate::plan::{Plan, Verdict, plan};
use crate::report::runbook::{self, Part};
use crate::report::{self, Detail, PlanFormat};
use crate::scan::scan_along;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ranchpath plan estate.toml -o upgrade-plan.md
  ranchpath plan estate.toml --days sat,sun --freeze 2027-12-15..2028-01-05 -o runbook/
  ranchpath plan --rancher 2.5.9 --cluster rke1:1.19:windows=2019 --goal leave-rke1
  ranchpath plan --rancher 2.8.5 --local k3s:1.27 --cluster shop=rke2:1.26 --to-rancher 2.11")]
pub struct Arguments {
    /// An estate file, or - for standard input
    #[arg(conflicts_with_all = EstateFlags::IDS)]
    estate: Option<PathBuf>,
    #[command(flatten)]
    as_of: AsOf,
    /// Print only the outline (text only)
    #[arg(long, conflicts_with_all = ["brief", "verbose"])]
    outline: bool,
    /// Print one line for each step, without its warnings (text only)
    #[arg(long, conflicts_with = "verbose")]
    brief: bool,
    /// Print every reason, risk, note and source (text only)
    #[arg(long)]
    verbose: bool,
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
    /// The first day that can have a maintenance window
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
    /// The days of the week that can have a window, as in sat,sun or mon-thu [default: all]
    #[arg(long, value_name = "DAYS")]
    days: Option<String>,
    /// Days that can have none, as in 2027-12-15..2028-01-05; it repeats
    #[arg(long, value_name = "FIRST..LAST")]
    freeze: Vec<String>,
}

pub fn run(arguments: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let Arguments { output, only, outline, brief, verbose, .. } = arguments;
    let folder = output.folder();
    let usual = if only.is_empty() && folder.is_none() { PlanFormat::Text } else { PlanFormat::Markdown };
    let format = output.among(PlanFormat::VARIANTS)?.and_then(|word| word.parse().ok()).unwrap_or(usual);
    if format != PlanFormat::Markdown && usual == PlanFormat::Markdown {
        let (flag, cause) = if folder.is_some() {
            ("-o", "only a runbook is written as a folder")
        } else {
            ("--only", "only a runbook has parts")
        };
        return Err(bad_flag(flag, cause, "write Markdown").into());
    }
    let details = [(*outline, Detail::Outline), (*brief, Detail::Brief), (*verbose, Detail::Verbose)];
    let detail = details.into_iter().find_map(|(is_given, detail)| is_given.then_some(detail));
    if detail.is_some() && format != PlanFormat::Text {
        say("note: --outline, --brief and --verbose change only text");
    }
    let mut estate = arguments.flags.or_file(arguments.estate.as_deref(), catalog)?;
    arguments.goal.choose_routes(&mut estate)?;
    estate.pace = estate.pace.overridden_by(&arguments.pace.raw()).map_err(|it| match it.key {
        Key::FREEZES => it.error.origin("--freeze"),
        _ => in_flag(it),
    })?;
    let part = Part::named(only, &estate).map_err(|error| error.origin("--only"))?;
    let part = only.first().map(|_| &part);
    let destination = arguments.output.destination(&Vec::from_iter(&arguments.estate), catalog)?;
    let mut plan = arguments.goal.plan(plan, catalog, &estate, &arguments.as_of)?;
    if matches!(format, PlanFormat::Csv | PlanFormat::Ics) && !estate.pace.is_dated() {
        say(&format!("note: The windows start on {}. Give --start for another day.", plan.as_of));
    }
    let answer = scan_and_answer(catalog, &mut plan, arguments.estate.as_deref());
    match folder {
        Some(folder) => say(&report::folder::write(folder, runbook::folder(catalog, &plan, part)?)?),
        None if part.is_some() => destination.write(&runbook::whole(catalog, &plan, part)?)?,
        None => {
            let result = report::plan(catalog, &plan, format, output.prose_layout(), detail.unwrap_or_default())?;
            let help = "write Markdown, or plan the estate in parts";
            let too_large =
                |error: InputError| InputError::new(format!("the plan would be {}", error.cause)).help(help);
            files::require_within(MAX_PLAN_MIB, result.len() as u64).map_err(too_large)?;
            destination.write(&result)?;
        }
    }
    // The process is about to end, and a large plan is slow to free.
    std::mem::forget(plan);
    Ok(answer)
}

/// Adds what is found in the manifests of the estate at `path`, and gives the plan's exit status.
pub fn scan_and_answer(catalog: &Catalog, plan: &mut Plan, path: Option<&Path>) -> Answer {
    let is_whole = scan_along(catalog, plan, path.and_then(Path::parent).unwrap_or(Path::new("")));
    match plan.verdict {
        _ if !is_whole => Answer::BadInput,
        Verdict::Blocked => Answer::No,
        _ => Answer::Done,
    }
}

impl PaceFlags {
    fn raw(&self) -> RawFields {
        let mut raw = RawFields::default().with(Key::START, self.start.as_ref());
        raw.put(Key::MINUTES, RawValue::list(&self.minutes));
        raw.put(Key::FREEZES, RawValue::list(&self.freeze));
        raw.with(Key::DAYS, self.days.as_ref())
            .with(Key::WINDOW, self.window.as_ref())
            .with(Key::SOAK, self.soak.as_ref())
    }
}
