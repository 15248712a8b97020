//! Replays a plan once, and finds for each step its procedures and the values that it gives them.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use itertools::Itertools;
use minijinja::context;
use minijinja::value::Serde;

use super::facts::FactLookup;
use super::mirror::Mirrors;
use super::probes::{Checks, Probes};
use super::procedure::{Procedure, Value, Values};
use super::step_context::{GateFacts, StepContext, ValueRule, template_of};
use super::variables::{Variables, quote};
use super::waves::Waves;
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::UpgradeWith;
use crate::finding::Applies;
use crate::io::InputError;
use crate::plan::{EstateState, GateContext, Gates, Plan, Step, TaskCause};
use crate::report::outline;
use crate::sorting::SortIterator;
use crate::templates;
use crate::text::grouped;

/// What one cluster, or one wave, does in one go.
pub struct Work<'a> {
    /// Like work has the same number.
    pub fold: usize,
    /// For each cluster, its steps.
    pub ways: Vec<&'a [Step]>,
}

impl<'a> Work<'a> {
    pub fn first(&self) -> &'a Step {
        &self.ways[0][0]
    }

    pub fn steps(&self) -> impl Iterator<Item = &'a Step> {
        self.ways.iter().copied().flatten()
    }
}

/// What to do for a step, or for the wave that it is the first of.
#[derive(Default)]
pub struct Instruction {
    pub procedures: Vec<Rc<Procedure>>,
    pub values: Values,
    pub checks: Rc<Checks>,
}

pub struct Instructions<'a> {
    pub catalog: &'a Catalog,
    pub plan: &'a Plan,
    /// The work that is shown, in a valid order.
    pub work: Vec<Work<'a>>,
    pub by_step: HashMap<usize, Instruction>,
    pub variables: Variables,
    pub probes: Probes<'a>,
    pub waves: Waves,
    /// The clusters whose upgrade method was assumed, each with that method.
    pub assumed_methods: IndexSet<(UpgradeWith, &'a str)>,
    gates: Gates<'a>,
    rendered: HashMap<(String, StepContext<'a>), Rc<Procedure>>,
    by_text: HashMap<(String, String), Rc<Procedure>>,
}

fn work_of<'a>(plan: &'a Plan, shows: &dyn Fn(&Step) -> bool) -> Vec<Work<'a>> {
    let mut all = Vec::new();
    for (fold, like) in plan.work().into_iter().enumerate() {
        let shown = like.ways.into_iter().filter(|way| way.iter().any(shows));
        let by_wave = shown.chunk_by(|way| way[0].wave.ok_or(way[0].id));
        all.extend(by_wave.into_iter().map(|(_, ways)| Work { fold, ways: ways.collect() }));
    }
    all
}

impl<'a> Instructions<'a> {
    pub fn of(catalog: &'a Catalog, plan: &'a Plan, shows: &dyn Fn(&Step) -> bool) -> Result<Self, InputError> {
        let work = work_of(plan, shows);
        // A step of a wave is written once, for the first of them.
        let mut like = HashMap::<usize, Vec<&Step>>::default();
        for own in &work {
            like.extend(
                (0..own.ways[0].len()).map(|it| (own.ways[0][it].id, own.ways.iter().map(|way| &way[it]).collect())),
            );
        }
        let in_waves: HashSet<usize> =
            work.iter().flat_map(Work::steps).filter_map(|it| it.wave.map(|_| it.id)).collect();
        let (by_step, variables, probes, waves, assumed_methods, gates, rendered, by_text) = Default::default();
        let mut all =
            Self { catalog, plan, work, by_step, variables, probes, waves, assumed_methods, gates, rendered, by_text };
        let (mut estate, mut mirrors) = (plan.initial_state(catalog), Mirrors::of(plan));
        for step in &plan.steps {
            let written = estate.replay(&step.operation, |before| {
                let mut lookup = FactLookup::new(plan, before, &mut all.variables);
                mirrors.gather(&mut lookup, step)?;
                if let Some(cluster) = before
                    .subject(&step.operation)
                    .filter(|_| in_waves.contains(&step.id) || like.contains_key(&step.id))
                {
                    step.wave.inspect(|_| all.waves.enrol(&mut lookup, cluster, step));
                    let is_assumed = cluster.state.stated_method().is_none() && !cluster.state.is_harvester();
                    let method = (cluster.state.method(), cluster.name());
                    all.assumed_methods.extend((is_assumed && step.action == Action::UpgradeCluster).then_some(method));
                }
                like.get(&step.id).filter(|_| step.covers.is_empty()).map_or(Ok(()), |like| all.write(before, like))
            });
            written.map_err(|error| error.origin(&step.key).help("check the overlay that names its template"))?;
        }
        for (id, text) in mirrors.finish()? {
            let procedures = vec![Rc::new(Procedure::new(String::new(), false, text))];
            all.by_step.insert(id, Instruction { procedures, ..Instruction::default() });
        }
        for own in all.work.iter().filter(|it| it.first().wave.is_some()) {
            let word = all.waves.list(own.steps());
            all.by_step.entry(own.first().id).or_default().values.insert(Value::Wave, word);
        }
        Ok(all)
    }

    fn write(&mut self, before: &EstateState<'a>, like: &[&'a Step]) -> Result<(), InputError> {
        let (catalog, step) = (self.catalog, like[0]);
        let mut lookup = FactLookup::new(self.plan, before, &mut self.variables);
        lookup.has_version_gaps = !matches!(step.action, Action::UpgradeNodes | Action::ReplaceWindowsNodes)
            && (step.cluster.is_some() || step.rule.is_none());
        let mut context = StepContext::of(&mut lookup, step, like);
        let mut values = lookup.values;
        let guarded = GateContext::of(before, step.guarded.as_deref().unwrap_or(&step.operation));
        if let Some(guarded) = guarded.as_ref().filter(|_| step.guarded.is_none()) {
            context.during = self.gates.of(guarded).filter_map(|(gate, _)| gate.template_paths()[2].take()).collect();
        }

        let risks = like.iter().flat_map(|it| &it.risks).filter(|risk| !risk.has_step).unique_by(|risk| &risk.id);
        let risks = risks.filter_map(|risk| Some((risk, catalog.gate(&risk.id)?))).collect_vec();
        let own_gate = if let Some(TaskCause::Gate(id)) = step.cause() { catalog.gate(&id) } else { None };
        let listed = risks
            .iter()
            .map(|(_, gate)| *gate)
            .filter(|it| it.template.is_none() && step.action != Action::ProvisionCluster);
        let mut checks = self.probes.of_health(before, step);
        for (gate, probe) in listed.chain(own_gate).filter_map(|gate| Some((gate, gate.probe.as_ref()?))) {
            let filter = guarded.as_ref().map_or(probe.filter.clone(), |it| it.filter(&probe.filter));
            checks.of_risks.push(self.probes.add(&gate.id, probe, filter, step));
        }
        values.insert(Value::Risks, quote(&checks.of_risks.iter().map(|&it| &self.probes.get(it).name).join(" ")));

        let mut procedures = Vec::new();
        if !checks.of_risks.is_empty() && own_gate.is_none() {
            procedures.push(self.procedure("parts/check.md".into(), "Check the risks", &context)?);
        }
        for (risk, gate) in risks.into_iter().filter(|(_, gate)| gate.template.is_some()) {
            let mut own = context.clone();
            own.gate = Some(GateFacts::of(gate, risk.applies == Applies::Unknown));
            procedures.push(self.procedure("parts/risk.md".into(), &risk.title, &own)?);
        }
        let title = outline::kind_of(catalog, step);
        if context.wave.as_ref().is_some_and(|it| it.is_by_label) && own_gate.is_none() {
            procedures.push(self.procedure("upgrades/by-label.md".into(), "Commit by label", &context)?);
        }
        procedures.push(self.procedure(template_of(catalog, step), &title, &context)?);

        let (owner, mut lookup) = (step.operation.owner(), FactLookup::new(self.plan, before, &mut self.variables));
        values.insert(Value::Cluster, lookup.variables.stem(&owner).into());
        let used: Vec<Value> = procedures.iter().flat_map(|it| &it.used).copied().unique().collect();
        for &value in used.iter().filter(|it| step.wave.is_none() || !it.is_of_cluster()) {
            values.entry(value).or_insert_with(|| match before.subject(&step.operation) {
                Some(cluster) => lookup.name(cluster, value),
                None if value == Value::Context => lookup.rancher(step.side()).context,
                None => String::new(),
            });
        }
        if let Some(rules) =
            ValueRule::of(catalog, step).filter(|it| !it.is_empty() && used.contains(&Value::AdaptValues))
        {
            let code =
                templates::render("parts/values.sh", context! { step => Serde(&context), rules => Serde(rules) })?;
            values.insert(Value::AdaptValues, code);
        }
        values.retain(|value, _| used.contains(value) && (step.wave.is_none() || !value.is_of_cluster()));
        self.by_step.insert(step.id, Instruction { procedures, values, checks: checks.into() });
        Ok(())
    }

    /// The steps of the cluster that stands for each piece of work, by their ids.
    pub fn of_first_clusters(&self, work: &[&Work]) -> Vec<(usize, &Instruction)> {
        work.iter().flat_map(|it| it.ways[0]).map(|step| (step.id, &self.by_step[&step.id])).collect()
    }

    /// A template is rendered once for each context, and steps that get the same text share it.
    fn procedure(
        &mut self,
        template: String,
        title: &str,
        context: &StepContext<'a>,
    ) -> Result<Rc<Procedure>, InputError> {
        let key = (template, context.clone());
        if let Some(known) = self.rendered.get(&key).filter(|it| it.title == title) {
            return Ok(Rc::clone(known));
        }
        let text = templates::render(&key.0, context! { step => Serde(context), gate => Serde(&context.gate) })?;
        let new = |(title, text): &(String, String)| {
            Procedure::new(title.clone(), context.wave.is_some(), text.clone()).into()
        };
        let procedure = Rc::clone(self.by_text.entry((title.into(), text)).or_insert_with_key(new));
        self.rendered.insert(key, Rc::clone(&procedure));
        Ok(procedure)
    }

    /// The work of each window.
    pub fn by_window(&self) -> Vec<(usize, Vec<&Work<'a>>)> {
        let places = grouped(self.work.iter().enumerate().map(|(place, work)| (work.first().window, place)));
        let windows = places.into_iter().ordered();
        windows.map(|(number, places)| (number, places.into_iter().map(|it| &self.work[it]).collect())).collect()
    }
}
