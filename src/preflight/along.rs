//! The questions before the steps of a plan: its checks of health, and the probes of its gates and risks.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::questions::{Place, Question, Questions, can_tell, running, version_pattern};
use super::{Scope, StepState};
use crate::action::Action;
use crate::catalog::{Catalog, Gate, Moment, Probe};
use crate::conditions::Truth;
use crate::estate::{Estate, Side};
use crate::finding::Harm;
use crate::io::InputError;
use crate::plan::{EstateState, GateContext, Gates, Plan, Start, Step, StepKind, TaskCause};

/// The resources from which `import` takes the facts that rule risks out. A probe of one of these reads the fact afresh.
const SOURCES_OF_FACTS: [&str; 3] = ["nodes", "persistentvolumes", "authconfigs.management.cattle.io"];

/// The estate without what earlier readings have settled, which may be out of date.
pub struct Unsettled {
    without_answers: Estate,
    without_facts: Estate,
}

impl Unsettled {
    pub fn of(estate: &Estate) -> Self {
        let mut without_answers = estate.clone();
        let Estate { rancher, new_rancher, clusters, .. } = &mut without_answers;
        rancher.iter_mut().chain(new_rancher).for_each(|it| it.risks.clear());
        clusters.iter_mut().for_each(|it| it.risks.clear());
        let mut without_facts = without_answers.clone();
        let Estate { rancher, new_rancher, clusters, .. } = &mut without_facts;
        rancher.iter_mut().chain(new_rancher).for_each(|it| it.sign_in = None);
        clusters.iter_mut().for_each(|it| (it.flags, it.volumes, it.profile) = Default::default());
        Self { without_answers, without_facts }
    }
}

struct Collector<'a> {
    plan: &'a Plan,
    now: EstateState<'a>,
    gates: Gates<'a>,
    questions: Questions<'a>,
    /// A later step does not ask again what an earlier one has.
    asked: HashSet<(&'a str, Option<&'a str>, Option<usize>)>,
}

pub fn questions<'a>(
    catalog: &'a Catalog,
    plan: &'a Plan,
    unsettled: &'a Unsettled,
    scope: &Scope,
) -> Result<Questions<'a>, InputError> {
    let (now, roles) = (plan.initial_state(catalog), roles(plan, scope)?);
    let [mut answered, mut stated] =
        [&unsettled.without_answers, &unsettled.without_facts].map(|it| Start::of(catalog, it, plan.as_of).estate);
    let (gates, questions, asked) = Default::default();
    let (mut estate, mut collector) = (now.clone(), Collector { plan, now, gates, questions, asked });
    for step in &plan.steps {
        if let Some(&is_judged) = roles.get(&step.id) {
            collector.questions.steps.push(StepState::of(plan, step, is_judged));
            collector.health(&estate, step);
            collector.probes(&answered, step, |_| true);
            collector.probes(&stated, step, |probe| SOURCES_OF_FACTS.contains(&&*probe.resource));
            collector.by_hand(step);
        }
        [&mut estate, &mut answered, &mut stated].into_iter().for_each(|it| it.replay(&step.operation, |_| {}));
    }
    Ok(collector.questions)
}

/// The steps to ask about, by id, and whether each is judged. A task counts as part of the step that it comes before.
fn roles(plan: &Plan, scope: &Scope) -> Result<HashMap<usize, bool>, InputError> {
    let mut can_start = Vec::<bool>::new();
    for step in &plan.steps {
        can_start.push(
            !step.is_held && step.after.iter().all(|&id| plan.steps[id - 1].guarded.is_some() && can_start[id - 1]),
        );
    }
    let is_own = |step: &&Step| step.guarded.is_none() || step.follows && can_start[step.id - 1];
    let steps = plan.steps.iter().filter(is_own);
    Ok(match scope {
        Scope::Step(key) => {
            let named = plan.step_named(key)?;
            [(steps.clone().find(|it| it.id >= named.id && !named.follows).unwrap_or(named).id, true)]
                .into_iter()
                .collect()
        }
        Scope::Only(owners) => {
            let own = steps.filter(|step| owners.contains(&step.cluster));
            let changes = own.clone().filter(|step| !step.follows);
            let firsts: HashSet<usize> = changes.unique_by(|step| &step.cluster).map(|step| step.id).collect();
            own.map(|step| (step.id, can_start[step.id - 1] || firsts.contains(&step.id))).collect()
        }
        _ => steps.map(|step| (step.id, can_start[step.id - 1])).collect(),
    })
}

impl<'a> Collector<'a> {
    fn is_judged(&self) -> bool {
        self.questions.steps.last().is_some_and(|step| step.judged)
    }

    fn ask(&mut self, question: Question<'a>) {
        let is_new = self.asked.insert((question.rule, question.cluster, question.reading));
        if is_new || self.is_judged() && !self.has_asked(question.rule) {
            self.questions.all.push(Question { step: Some(self.questions.steps.len() - 1), ..question });
        }
    }

    /// Whether the present step has a question of this rule.
    fn has_asked(&self, rule: &str) -> bool {
        let shown = self.questions.all.iter().rev().filter(|it| it.step.is_some());
        shown.take_while(|it| it.step == Some(self.questions.steps.len() - 1)).any(|it| it.rule == rule)
    }

    /// Whether a place that a step is about is there today.
    fn exists(&self, before: &EstateState, place: Place) -> bool {
        match place {
            Place::Cluster(name) => {
                let [now, then] = [&self.now, before].map(|it| it.cluster(name).map(|it| it.state.distribution));
                now == then
            }
            _ => running(&self.now, place).is_some(),
        }
    }

    fn health(&mut self, before: &EstateState<'a>, step: &'a Step) {
        let kind = StepKind::of(before, step);
        let today = kind.cluster.and_then(|it| self.now.cluster(it.name())).map(|it| it.state.clone());
        if kind.cluster.zip(today.as_ref()).is_some_and(|(then, now)| then.state.distribution != now.distribution) {
            return;
        }
        for check in kind.checks(before, Moment::Before) {
            let fill = |place: Place<'a>, probe: &Probe| {
                let version = running(&self.now, place);
                let is_there = version.is_some() || matches!(place, Place::Cluster(_));
                let mut filter = match probe.is_for_removals() {
                    true => step.removal_filter(probe)?,
                    false => is_there.then(|| probe.filter.clone())?,
                };
                if let Some(version) = version {
                    let distribution =
                        today.as_ref().filter(|_| matches!(place, Place::Cluster(_))).map(|it| it.distribution);
                    filter = filter.replace("{version}", &version_pattern(&version.bare(), distribution));
                }
                let oldest = today.as_ref().map(|it| it.lag.unwrap_or(it.minor()));
                Some(filter.replace(
                    "{oldest}",
                    &oldest.map(|it| format!("[{}, {}]", it.major, it.number)).unwrap_or_default(),
                ))
            };
            for question in self.questions.of_check(&self.now, kind, check, fill) {
                if question.reading.is_some() || self.is_judged() {
                    self.ask(question);
                }
            }
        }
    }

    fn probes(&mut self, before: &EstateState<'a>, step: &'a Step, is_wanted: impl Fn(&Probe) -> bool) {
        let cluster = step.cluster.as_deref();
        let place = cluster.map_or(Place::Rancher(step.side()), Place::Cluster);
        let has_probes = step.action != Action::ProvisionCluster && self.exists(before, place);
        let Some(context) = GateContext::of(before, &step.operation).filter(|_| has_probes) else { return };
        let met = Vec::from_iter(self.gates.of(&context).filter(|(gate, _)| !gate.after).map(|(gate, _)| (gate, true)));
        let avoided = Vec::from_iter(self.gates.avoided(&context).map(|gate| (gate, false)));
        for (gate, is_met) in met.into_iter().chain(avoided) {
            let Some(probe) = gate.probe.as_ref().filter(|it| is_wanted(it) && can_tell(&self.now, place, it)) else {
                continue;
            };
            let risk = context.risk(gate, Truth::Unknown);
            let question = Question {
                reading: Some(self.questions.reading(place, probe, &context.filter(&probe.filter))),
                blocks: is_met && stands_in_the_way(gate) && !self.is_done(step, gate),
                // What such a probe finds is true of one step alone.
                settles: (!probe.needs("flags")).then_some(if cluster.is_some() { Side::None } else { step.side() }),
                ..Question::for_a_person(&gate.id, cluster, probe.problem.clone(), risk.in_full(), &gate.basis)
            };
            if is_met { self.ask(question) } else { self.questions.all.push(question) }
        }
    }

    /// Whether the estate's `done` has the work for a gate. Some probes show the exposure even then.
    fn is_done(&self, step: &Step, gate: &Gate) -> bool {
        let keys = self.plan.start.intent.done.iter().filter(|key| key.contains(&gate.id));
        let (owner, cause) = (step.operation.owner(), Some(TaskCause::Gate(gate.id.clone())));
        keys.filter_map(|key| self.now.read_key(key)).any(|key| {
            key.owner == owner
                && key.name.cause == cause
                && key.name.target.is_none_or(|it| it.line() == step.ends[1].line())
        })
    }

    /// The tasks of a judged step, and those of its risks, that no probe has asked about.
    fn by_hand(&mut self, step: &'a Step) {
        if !self.is_judged() {
            return;
        }
        let (catalog, steps) = (self.now.catalog(), &self.plan.steps);
        let is_for_it = |task: &&Step| !task.follows && task.guarded.as_deref() == Some(&step.operation);
        let tasks = steps[..step.id - 1].iter().rev().take_while(is_for_it).chain(step.follows.then_some(step));
        let tasks = tasks.map(|task| {
            (
                task.rule.as_deref().unwrap_or_default(),
                format!("Step {}: {}", task.id, task.text),
                &task.reasons[0].text,
            )
        });
        let risks = step.risks.iter().map(|risk| (&*risk.id, risk.title.clone(), &risk.text));
        for (rule, text, remedy) in tasks.chain(risks) {
            let basis =
                catalog.gate(rule).map(|gate| &gate.basis).or_else(|| Some(&catalog.rule(rule.parse().ok()?)?.basis));
            if let Some(basis) = basis.filter(|_| !self.has_asked(rule)) {
                self.ask(Question::for_a_person(rule, step.cluster.as_deref(), text, remedy.clone(), basis));
            }
        }
    }
}

/// A risk that needs no work, or that only makes something work less well, is worth knowing and no more.
fn stands_in_the_way(gate: &Gate) -> bool {
    gate.harm.is_none_or(|harm| !gate.quiet && harm != Harm::Degraded)
}
