//! Keeps a change from a later environment or wave until it has soaked in the earlier ones.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};
use foldhash::HashMap;
use itertools::Itertools;

use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::Environment;
use crate::finding::{Finding, Rule, Severity};
use crate::plan::{Endpoint, Operation, Plan, PlannedCluster, Step};
use crate::text::some_of;
use crate::version::Version;

/// An environment, and a wave in it.
type Stage = (Environment, u16);

/// An action, its add-on, and the line or the Windows release that it leads to.
type ChangeKind<'p> = (Action, Option<&'p str>, Endpoint);

fn change_of(step: &Step) -> ChangeKind<'_> {
    let target = if step.action == Action::MigrateWorkloads { Endpoint::None } else { step.ends[1].line() };
    (step.action, step.addon.as_deref(), target)
}

pub struct Soaks<'p> {
    between_environments: Days,
    between_waves: Days,
    /// The last day on which each stage takes a change.
    same: HashMap<ChangeKind<'p>, BTreeMap<Stage, NaiveDate>>,
    /// The day on which each environment takes its first change under a Rancher.
    first: HashMap<Option<&'p Version>, BTreeMap<Environment, NaiveDate>>,
}

impl<'p> Soaks<'p> {
    pub fn new(between_environments: Days, between_waves: Days) -> Self {
        Self { between_environments, between_waves, same: HashMap::default(), first: HashMap::default() }
    }

    pub fn note(&mut self, step: &'p Step, stage: Stage, day: NaiveDate) {
        let last = self.same.entry(change_of(step)).or_default().entry(stage).or_insert(day);
        *last = day.max(*last);
        self.first.entry(step.on_rancher.as_ref()).or_default().entry(stage.0).or_insert(day);
    }

    /// Whether an earlier environment takes the same change first.
    pub fn has_soaked(&self, step: &'p Step, environment: Environment) -> bool {
        self.same.get(&change_of(step)).is_some_and(|stages| stages.keys().any(|stage| stage.0 < environment))
    }

    /// It waits for the same change in each earlier stage, and for at least one change in each earlier environment.
    pub fn earliest(&self, step: &'p Step, stage: Stage) -> Option<NaiveDate> {
        let wait = |environment| if environment < stage.0 { self.between_environments } else { self.between_waves };
        let same = self.same.get(&change_of(step)).into_iter().flat_map(|it| it.range(..stage));
        let first = self.first.get(&step.on_rancher.as_ref()).into_iter().flat_map(|it| it.range(..stage.0));
        same.map(|(stage, day)| (&stage.0, day)).chain(first).map(|(&environment, &day)| day + wait(environment)).max()
    }
}

/// `unsoaked` are the steps in production whose change no earlier environment takes first.
pub fn warn(catalog: &Catalog, plan: &mut Plan, unsoaked: &[usize]) {
    let start = plan.initial_state(catalog);
    let earlier = start.clusters.iter().filter(|it| !it.is_local() && it.spec.stage().0 < Environment::Production);
    let earlier = earlier.collect_vec();
    let has_had = |step: &Step, cluster: &PlannedCluster| match step.action {
        Action::MigrateWorkloads => !cluster.state.is_rke1(),
        Action::UpgradeCluster | Action::UpgradeNodes => {
            step.target_version().is_some_and(|to| to.minor() <= cluster.state.minor())
        }
        _ => start.is_past(&Operation { cluster: Some(cluster.name().into()), ..step.operation.clone() }),
    };
    let steps = unsoaked.iter().map(|&id| &plan.steps[id - 1]).unique_by(|step| change_of(step));
    let steps = steps.filter(|step| !earlier.is_empty() && !earlier.iter().any(|cluster| has_had(step, cluster)));
    let named = steps.map(|step| format!("step {} in {} ({})", step.id, step.subject(), step.text)).collect_vec();
    let text = format!(
        "Some changes reach production with no soak, since no earlier environment runs what they start from in time: {}. \
         Try each on a test cluster first.",
        some_of(&named, 3)
    );
    plan.findings.extend(named.first().map(|_| Finding::new(Severity::Warning, Rule::Soak, text)));
}
