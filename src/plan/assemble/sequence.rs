//! Turns changes into the steps of a plan: puts the gates around each, and says what each has to wait for.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::action::Action;
use crate::plan::draft::{DraftStep, Task};
use crate::plan::gates::{Due, follow_ups};
use crate::plan::{Change, EstateState, GateContext, Gates, RemovedApi, Step, StepKey};
use crate::sorting::SortIterator;
use crate::version::Minor;

pub fn arrange(
    mut estate: EstateState,
    mut drafts: Vec<DraftStep>,
    done: &HashSet<StepKey>,
    is_shown: bool,
) -> Vec<Step> {
    let installs = |draft: &DraftStep| draft.operation.change.action() == Action::InstallRancher;
    let has_two = estate.ranchers.new.rancher.is_some() || drafts.iter().any(installs);
    let mut sequence = Sequence { steps: Vec::with_capacity(drafts.len() * 3 / 2), is_shown, ..Sequence::default() };
    let mut gates = Gates::default();
    for task in follow_ups::find(&estate, done).open {
        sequence.push_task(&estate, task);
    }
    drafts.retain(|it| it.operation.task_key().is_none_or(|key| !done.contains(&key)));
    let mut taken = HashSet::default();
    for draft in drafts {
        let following = estate.replay(&draft.operation.clone(), |before| {
            let context = GateContext::of(before, &draft.operation);
            let Due { mut tasks, listed, .. } = gates.due(before, &draft.operation, context.as_ref(), done);
            let risks = context.filter(|_| is_shown).map(|context| gates.risks(&context, &listed)).unwrap_or_default();
            for task in tasks.extract_if(.., |task| !task.follows()) {
                // A path can leave the releases of a change and enter them again.
                if task.gate.is_none_or(|gate| gate.affects.is_empty()) || taken.insert(task.key()) {
                    sequence.push_task(before, task);
                }
            }
            let step = sequence.described(before, Step { risks, ..Step::of_change(before, draft) });
            sequence.steps.push(step);
            tasks
        });
        following.into_iter().for_each(|task| sequence.push_task(&estate, task));
    }
    let mut steps = sequence.finish();
    steps.iter_mut().filter(|_| !has_two).for_each(|step| step.rancher = None);
    steps
}

#[derive(Default)]
struct Sequence {
    steps: Vec<Step>,
    /// The steps of a plan that is only compared need no names.
    is_shown: bool,
    /// By the key of the step that will stand for them: its place among the steps, and the tasks that mirror something.
    mirrors: IndexMap<StepKey, (usize, Vec<Step>)>,
    /// The APIs that are lost between two minors, shared by every such step.
    removed: HashMap<(Minor, Minor), Arc<[RemovedApi]>>,
}

impl Sequence {
    fn push_task(&mut self, estate: &EstateState, task: Task) {
        let (gate, is_for_upgrade) = (task.gate, task.guarded.change.action() == Action::UpgradeCluster);
        let mirror = gate.filter(|it| it.mirror.is_some() && !it.after).map(|_| estate.mirror_key(&task.guarded));
        let mut step = self.described(estate, Step::of_task(task));
        step.is_automated = is_for_upgrade
            && gate.is_some_and(|gate| gate.template.is_none() && !gate.after)
            && estate.subject(&step.operation).is_some_and(|it| it.state.is_automated());
        let Some(key) = mirror else { return self.steps.push(step) };
        step.id = self.steps.len() + 1;
        // It comes straight after Rancher's last step, so that it holds up no cluster's work half way.
        let place = || self.steps.iter().rposition(|it| it.cluster.is_none() && !it.prepares()).map_or(0, |it| it + 1);
        self.mirrors.entry(key).or_insert_with(|| (place(), Vec::new())).1.push(step);
    }

    fn described(&mut self, estate: &EstateState, mut step: Step) -> Step {
        let cluster = estate.subject(&step.operation);
        if self.is_shown {
            step.name(&estate.key_of(&step.operation));
        }
        if let (Some(before), Change::Cluster(change)) = (cluster, &step.operation.change)
            && !before.state.is_harvester()
        {
            let (from, to) = (before.state.serving_minor(), before.state.after(change).serving_minor());
            let removed = self.removed.entry((from, to));
            step.removes = Arc::clone(removed.or_insert_with(|| RemovedApi::between(estate.catalog(), from, to)));
        }
        step.on_rancher.clone_from(&estate.ranchers.of(step.side()).stated_rancher);
        step.cluster_kind = cluster.map(|it| (it.state.distribution, it.state.role, it.state.method()));
        step.is_automated = step.action == Action::UpgradeCluster && cluster.is_some_and(|it| it.state.is_automated());
        step
    }

    /// Numbers the steps. Between two that are barriers, the clusters are independent.
    fn finish(mut self) -> Vec<Step> {
        let places = self.mirrors.values().map(|(place, _)| *place).collect_vec();
        for (key, (place, mut tasks)) in self.mirrors.into_iter().rev() {
            tasks.iter_mut().for_each(|task| task.id += places.partition_point(|&place| place < task.id));
            self.steps.insert(place, Step::of_mirrors(key, tasks));
        }
        let (mut barrier, mut tails) = (None, HashMap::<Arc<str>, usize>::default());
        for (id, step) in (1..).zip(&mut self.steps) {
            step.after = match step.operation.cluster.clone().filter(|_| !step.is_barrier()) {
                Some(cluster) => tails.insert(cluster, id).or(barrier).into_iter().collect(),
                None => {
                    let earlier = barrier.replace(id).filter(|_| tails.is_empty());
                    tails.drain().map(|(_, tail)| tail).chain(earlier).ordered().collect()
                }
            };
            step.id = id;
        }
        self.steps
    }
}
