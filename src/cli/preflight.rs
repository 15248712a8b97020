//! `ranchpath preflight`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use clap::Args;

use super::estate::EstateFlags;
use super::goal::GoalFlags;
use super::input::{is_standard_stream, read_input};
use super::output::{Destination, Output};
use super::{Answer, AsOf, Failure, bad_flag, say};
use crate::catalog::Catalog;
use crate::estate::{Edit, Estate};
use crate::plan::{self, Verdict};
use crate::preflight::baseline::Baseline;
use crate::preflight::{self, Preflight, Progress, Readiness, Request, Scope};
use crate::report::runbook::Part;
use crate::text::count;
use crate::{kube, report};

#[derive(Args)]
#[command(after_help = "\
It only reads, through your kubectl. The exit status is 1 if something stands in the way, and otherwise 3 if something \
could not be read.

Examples:
  ranchpath preflight estate.toml
  ranchpath preflight estate.toml --record
  ranchpath preflight estate.toml --only shop -o ticket.md")]
pub struct Arguments {
    /// An estate file, or - for standard input
    #[arg(conflicts_with_all = EstateFlags::IDS)]
    estate: Option<PathBuf>,
    /// Judge this step alone, by its key, its ref or its number
    #[arg(long, value_name = "KEY", conflicts_with_all = ["after", "only"])]
    step: Option<String>,
    /// Say whether the step with this key worked
    #[arg(long, value_name = "KEY", conflicts_with_all = ["only", "record"])]
    after: Option<String>,
    /// Ask only about the steps of this cluster, or of rancher; it repeats
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Write into the estate which risks apply, and which do not
    #[arg(long)]
    record: bool,
    /// The kube context of Rancher, or of the only cluster [default: the estate's, or else the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// How long each command may take [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u16).range(1..))]
    timeout: Option<u16>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    flags: EstateFlags,
    #[command(flatten)]
    goal: GoalFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let Arguments { estate: path, step, after, only, record, context, timeout, as_of, flags, goal, output } = arguments;
    let (format, file) = (output.format()?, path.as_deref().filter(|it| !is_standard_stream(it)));
    if *record && file.is_none() {
        return Err(bad_flag("--record", "there is no file to write into", "name an estate file").into());
    }
    let mut estate = flags.or_file(path.as_deref(), catalog)?;
    goal.choose_routes(&mut estate)?;
    let Part(owners) = Part::named(only, &estate).map_err(|error| error.origin("--only"))?;
    let destination = output.destination(&Vec::from_iter(path), catalog)?;
    let plan = goal.plan(plan::draft, catalog, &estate, as_of)?;
    if after.is_none() && (plan.verdict == Verdict::Blocked || !plan.not_planned.is_empty()) {
        say("warning: The plan is blocked, or leaves a cluster out. `ranchpath plan` says why.");
    }

    for pattern in estate.silences.iter().filter_map(|it| it.cluster.as_ref()).filter(|it| !it.contains('*')) {
        estate.cluster_named(pattern).err().inspect(|error| say(&format!("warning: [[silence]]: {error}")));
    }

    let baseline = file.and_then(Baseline::of);
    let (scope, flag) = match (step, after) {
        (Some(key), _) => (Scope::Step(key.clone()), "--step"),
        (_, Some(key)) => (Scope::After(key.clone(), baseline.as_ref().and_then(|it| it.before(key))), "--after"),
        _ if owners.is_empty() => (Scope::Now, ""),
        _ => (Scope::Only(owners.into_iter().collect()), ""),
    };
    let limit = timeout.map_or(kube::DEFAULT_LIMIT, |seconds| Duration::from_secs(seconds.into()));
    let may_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
    let request = Request { scope, context: context.clone(), limit, may_ask };
    let result = preflight::run(catalog, &plan, &request, &AtomicBool::new(false), &mut draw_progress);
    let result = result.map_err(|error| error.origin(flag))?;
    destination.write(&report::preflight::render(&result, format, output.prose_layout()))?;
    if let Some(Err(error)) = baseline.map(|it| it.keep(&result)) {
        say(&format!("warning: --after will have nothing to compare with, since that cannot be kept: {error}"));
    }
    if let Some(file) = file.filter(|_| *record) {
        write_answers(file, &result, catalog)?;
    }
    Ok(match result.state() {
        Readiness::Ready => Answer::Done,
        Readiness::NotReady => Answer::No,
        Readiness::Unknown | Readiness::Reading => Answer::Unfinished,
    })
}

/// The file is read again, so that an edit made in the meantime is kept.
fn write_answers(file: &Path, result: &Preflight, catalog: &Catalog) -> Result<(), Failure> {
    let (text, before) = read_input(file, |text| Ok((text.to_owned(), Estate::parse(text, catalog)?)))?;
    let mut after = before.clone();
    let changed = result.record(&mut after);
    if changed > 0 {
        let text = Edit::Answers(after.into()).apply(&text, &before)?;
        Estate::require_readable(&text)?;
        Destination::File(file).write(&text)?;
    }
    say(&format!("Recorded {}.", count(changed, "new answer")));
    Ok(())
}

fn draw_progress(Progress { read, clusters, .. }: Progress) {
    const WIDTH: usize = 30;
    let filled = "#".repeat(WIDTH * read / clusters.max(1));
    let bar = format!("[{filled:WIDTH$}] {read} of {} read", count(clusters, "cluster"));
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "\r{}\r", if read < clusters { bar } else { " ".repeat(bar.len()) });
    }
}
