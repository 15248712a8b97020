//! All that the screen shows of a plan, and that takes a pass over its steps.

use std::sync::Arc;

use chrono::NaiveDate;
use foldhash::HashSet;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::header::{self, Figure};
use crate::estate::Finished;
use crate::plan::{Fold, Plan, PlanError};
use crate::report::remarks::Remarks;
use crate::report::{outline, overview};
use crate::text::count;
use crate::tui::revision::Revision;
use crate::tui::view::passes;

/// The steps in a row under one line of Rancher.
pub struct Phase {
    pub heading: String,
    pub work: String,
    pub until: NaiveDate,
    /// Each holds the like steps of some clusters, by their indexes in the plan.
    pub like: Vec<Arc<[usize]>>,
}

pub struct Contents {
    pub plan: Arc<Plan>,
    pub remarks: Remarks,
    pub figures: Vec<Figure>,
    pub finished: Vec<Finished>,
    pub phases: Vec<Phase>,
    pub is_filtered: bool,
    pub widest_name: usize,
}

impl Contents {
    pub fn of(revision: &Revision, filter: &str) -> Result<Arc<Self>, PlanError> {
        let plan = revision.plan().clone()?;
        // A step that is in the plan again was rolled back.
        let left: HashSet<&String> = plan.steps.iter().map(|step| &step.key).collect();
        let mut seen = HashSet::default();
        let finished = plan
            .start
            .finished
            .iter()
            .rev()
            .filter(|it| it.keys.iter().all(|key| !left.contains(key) && seen.insert(key)));
        let mut finished = finished.cloned().collect_vec();
        finished.reverse();
        let figures = header::figures(&plan, finished.iter().map(|it| it.keys.len()).sum());
        finished.retain(|it| passes(filter, || format!("{} {}", it.subject, it.text)));

        let like = plan.folds().into_iter().flat_map(|fold| fold.split(|_, _| false)).collect_vec();
        let runs = like.chunk_by(|a, b| outline::is_under_one_line(&a.first()[0], &b.first()[0]));
        let phases = runs.map(|under| Phase::of(&plan, under, filter)).filter(|it| !it.like.is_empty()).collect_vec();
        let width = |like: &Arc<[usize]>| match like[..] {
            [only] => plan.steps[only].subject().width(),
            _ => {
                like.iter()
                    .map(|&it| plan.steps[it].subject().width())
                    .fold(count(like.len(), "cluster").len(), usize::max)
                    + 2
            }
        };
        let widths =
            phases.iter().flat_map(|it| &it.like).map(width).chain(finished.iter().map(|it| it.subject.width()));
        let (widest_name, remarks) = (widths.max().unwrap_or_default(), Remarks::of(&plan.findings));
        Ok(Self { plan, remarks, figures, finished, phases, is_filtered: !filter.is_empty(), widest_name }.into())
    }
}

impl Phase {
    fn of(plan: &Plan, under: &[Fold], filter: &str) -> Self {
        let steps = under.iter().flat_map(Fold::steps).collect_vec();
        let shown = |fold: &Fold| -> Arc<[usize]> {
            let shown = fold
                .steps()
                .filter(|it| passes(filter, || format!("{} {} {} #{}", it.subject(), it.text, it.short_name, it.id)));
            shown.map(|step| step.id - 1).collect()
        };
        Self {
            heading: outline::heading(steps[0]),
            work: overview::work(&steps, &str::to_owned),
            until: plan.schedule.last_day(&steps).unwrap_or(plan.as_of),
            like: under.iter().map(shown).filter(|like| !like.is_empty()).collect(),
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = usize> {
        self.like.iter().flat_map(|like| like.iter().copied())
    }
}
