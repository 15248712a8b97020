//! One pass from an estate to a verified plan. Routes and remedies are found by making more of them.

use chrono::NaiveDate;
use foldhash::HashSet;

use super::assemble::{new_rancher, sequence};
use super::draft::PartialPlan;
use super::explain::staying;
use super::goal::require_real_overlaps;
use super::schedule::{self, deadlines, overruns, soak};
use super::twins::Twins;
use super::verify::Outcome;
use super::{
    Plan, PlanError, PlanOptions, ResolvedGoal, RiskCount, Schedule, Start, Step, StepKey, Verdict, Verifier,
    components, require_ahead,
};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Estate, Goal};
use crate::finding::{Finding, Rule, Severity};
use crate::io::InputError;
use crate::io::json::FORMAT;
use crate::sorting::SortSlice;

#[derive(Clone)]
pub struct Request<'a> {
    pub catalog: &'a Catalog,
    pub estate: Estate,
    pub goal: Goal,
    pub as_of: NaiveDate,
    /// A plan that is only compared does without the risks and the warnings of its steps.
    pub is_shown: bool,
}

impl<'a> Request<'a> {
    pub fn new(catalog: &'a Catalog, estate: &Estate, options: &PlanOptions) -> Self {
        let goal = options.goal.clone().or_else(|| estate.intent.goal.clone()).unwrap_or_default();
        Self { catalog, estate: estate.clone(), goal, as_of: options.as_of, is_shown: true }
    }

    pub fn draft(&self) -> Result<Plan, PlanError> {
        require_real_overlaps(self.catalog, &self.estate)?;
        let mut plan = self.attempt()?;
        let unsoaked = schedule::lay_out(self.catalog, &mut plan)?;
        plan.findings.extend(overruns::warning(&plan));
        soak::warn(self.catalog, &mut plan, &unsoaked);
        deadlines::warn(self.catalog, &mut plan);
        plan.findings.order_by_key(|finding| finding.severity);
        Ok(plan)
    }

    pub fn attempt(&self) -> Result<Plan, PlanError> {
        let &Self { catalog, ref estate, ref goal, as_of, is_shown } = self;
        if estate.is_empty() {
            return Err(InputError::new("the estate has no Rancher and no cluster").help("add one").into());
        }
        let Start { estate: start, not_planned, remarks } = Start::of(catalog, estate, as_of);
        require_ahead(&start, estate, goal)?;
        let resolved = ResolvedGoal::new(goal, as_of);
        let done: HashSet<StepKey> = estate.intent.done.iter().filter_map(|key| start.read_key(key)).collect();
        let twins = if is_shown { Twins::default() } else { Twins::of(&start) };
        let few = twins.left_out_of(estate);
        let judged = few.as_ref().map_or_else(|| start.clone(), |few| Start::of(catalog, few, as_of).estate);
        let verifier = Verifier::of_plan(judged, &done).with_warnings(is_shown);
        let (mut partial, mut steps) = (PartialPlan::default(), Vec::new());
        if verifier.can_start() {
            let unsound = || PlanError::Unsound("a cluster cannot follow Rancher".into());
            partial = new_rancher::run(&start, resolved).ok_or_else(unsound)?;
            components::insert(&start, resolved, &mut partial);
            steps = sequence::arrange(start.clone(), std::mem::take(&mut partial.steps), &done, is_shown);
        }
        let mut outcome = verify(verifier, &mut steps, &twins, resolved);
        let errors = outcome.findings.iter().filter(|it| it.severity == Severity::Error);
        if let Some((id, broken)) = errors.filter_map(|it| Some((it.step?, it.clone()))).min_by_key(|(id, _)| *id) {
            if !catalog.raised_rules().iter().chain(&[Rule::NodeSystemLimit]).any(|&rule| broken.is(rule)) {
                return Err(PlanError::Unsound(format!("step {id}: {}", broken.text)));
            }
            // The search found no path round advice that an overlay enforces, or round a limit that no line of a system
            // meets, so the plan ends before that step.
            let who = if broken.is(Rule::NodeSystemLimit) { "The nodes' system" } else { "An overlay" };
            let text = format!("{who} forbids the next step: {}. {}", steps[id - 1].text, broken.text);
            steps.truncate(id - 1);
            while steps.pop_if(|step| step.cause().is_some() && !step.follows).is_some() {}
            partial.overlaps.retain(|it| {
                steps.iter().any(|step| step.action == Action::RetireCluster && step.subject() == it.cluster)
            });
            partial.obstacles = vec![Finding { text, step: None, ..broken }];
            outcome = Outcome {
                verdict: Verdict::Blocked,
                ..verify(Verifier::of_plan(start.clone(), &done), &mut steps, &Twins::default(), resolved)
            };
        }
        let verdict = outcome.verdict;
        // What stops an open-ended goal is worth knowing, but is no failure.
        let worst = if verdict == Verdict::Blocked { Severity::Error } else { Severity::Warning };
        let obstacles =
            partial.obstacles.into_iter().map(|it| Finding { severity: it.severity.max(worst), breach: None, ..it });
        let reminder = (!steps.is_empty()).then(|| back_up(catalog));
        let staying = if verdict == Verdict::Blocked { Vec::new() } else { staying::notes(&start, &steps, resolved) };
        let mut findings: Vec<Finding> =
            remarks.into_iter().chain(reminder).chain(outcome.findings).chain(obstacles).chain(staying).collect();
        if !findings.iter().any(|finding| finding.severity == Severity::Error) {
            findings.extend(outcome.misses);
        }
        findings.order_by_cached_key(|finding| (finding.severity, finding.breach.is_none()));

        Ok(Plan {
            format: FORMAT,
            as_of,
            catalog_date: catalog.known_through(&estate.products()),
            verdict,
            risks: RiskCount::of(&steps),
            goal: goal.clone(),
            route: estate.default_route(),
            routes: Vec::new(),
            start: estate.clone(),
            overlaps: partial.overlaps,
            steps,
            schedule: Schedule::default(),
            not_planned,
            findings,
            shortfall: outcome.shortfall,
        })
    }
}

fn verify(mut verifier: Verifier, steps: &mut [Step], twins: &Twins, goal: ResolvedGoal) -> Outcome {
    twins.judge(steps, |step| verifier.replay(&step.operation, step.id));
    verifier.finish(Some(goal))
}

fn back_up(catalog: &Catalog) -> Finding {
    let text = "Back up before every step. A rollback is a restore: changing the version back is unsupported.";
    catalog.note(Rule::BackUp, None, text.into())
}
