//! The steps that can start now, and what follows them.

use chrono::NaiveDate;
use foldhash::HashSet;
use itertools::Itertools;
use serde::Serialize;

use super::markdown::{escape, names};
use super::remarks::{Remark, Remarks};
use super::text::Writer;
use super::{Format, Layout, Page, Sources, outline, runbook};
use crate::catalog::Catalog;
use crate::finding::{Finding, Severity};
use crate::io::InputError;
use crate::io::json::FORMAT;
use crate::plan::{Fold, Plan, Step, Verdict};
use crate::sorting::SortIterator;
use crate::text::{count, some_of};

const MAX_NAMES: usize = 4;
const MAX_LATER: usize = 3;

/// The steps of a plan that can start now.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "next")]
pub struct NextSteps<'p> {
    format: u32,
    /// The day that the plan was made for.
    as_of: NaiveDate,
    /// That of the whole plan.
    verdict: Verdict,
    /// Those that wait for no other, with the tasks that prepare them.
    steps: Vec<&'p Step>,
    /// How many steps come after these.
    left: usize,
}

pub fn render<'p>(catalog: &Catalog, plan: &'p Plan, format: Format, layout: Layout) -> Result<String, InputError> {
    let steps = plan.first_steps();
    let (ids, left) = (steps.iter().map(|step| step.id).collect_vec(), plan.steps.len() - steps.len());
    if format == Format::Json {
        return Ok(super::json(&NextSteps { format: FORMAT, as_of: plan.as_of, verdict: plan.verdict, steps, left }));
    }
    let (is_now, work) = (HashSet::from_iter(&ids), plan.work());
    let part = |wanted: bool| {
        let own = |fold: &Fold<'p>| Fold {
            ways: fold.ways.iter().copied().filter(|way| is_now.contains(&way[0].id) == wanted).collect(),
        };
        work.iter().map(own).filter(|fold| !fold.ways.is_empty()).collect_vec()
    };
    let later = part(false).into_iter().ordered_by_key(|fold| fold.first()[0].window).take(MAX_LATER).collect_vec();
    let remarks = Remarks::of(&plan.findings);
    let serious = remarks.general().iter().filter(|it| it.finding.severity != Severity::Note).collect_vec();
    let rest = match ids.first() {
        Some(_) => format!(
            "{} left after this. Start only once your last disruptive step has soaked for {}.",
            count(left, "step"),
            count(plan.schedule.soak_days.into(), "day")
        ),
        None => outline::verdict_with_risks(plan),
    };
    let who = |fold: &Fold| fold.ways.iter().map(|way| way[0].subject().to_owned()).collect_vec();
    let lines = || {
        [("Now", part(true)), ("Then", later.clone())]
            .into_iter()
            .flat_map(|(lead, folds)| folds.into_iter().map(move |it| (lead, it)))
    };
    let commands = runbook::excerpt(catalog, plan, &ids)?;
    if format == Format::Markdown {
        let (mut page, mut sources) = (Page::default(), Sources::default());
        page.lines([&format!("# The next steps, as of {}", plan.as_of), ""]);
        page.lines(lines().map(|(lead, fold)| {
            format!("- **{lead}:** {}: {}", names(who(&fold), MAX_NAMES), escape(&outline::title_of_fold(&fold)))
        }));
        page.lines(serious.iter().map(|&it| {
            sources.item(&Remark { finding: Finding { source: None, ..it.finding.clone() }, ..it.clone() })
        }));
        page.paragraph(rest);
        return Ok(format!("{}\n{commands}", page.0));
    }
    let mut writer = Writer::new(Layout { is_brief: true, ..layout });
    for (lead, fold) in lines() {
        writer.wrapped(
            &format!("{:6}", format!("{lead}:")),
            &format!("{}: {}", some_of(&who(&fold), MAX_NAMES), outline::title_of_fold(&fold)),
        );
    }
    writer.wrapped("", &rest);
    writer.remarks(&serious);
    Ok(format!("{}\n{commands}", writer.finish()).trim_end().to_owned() + "\n")
}
