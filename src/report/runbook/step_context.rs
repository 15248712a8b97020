//! All that the templates know of one step.

use chrono::NaiveDate;
use serde::Serialize;

use super::components::{ChartFacts, NewSystemFacts, SystemFacts};
use super::facts::{AddonFacts, ClusterFacts, FactLookup, RancherFacts, reported};
use super::gate::{GateFacts, RiskFacts};
use super::health::HealthFacts;
use super::variables::{quote, slug};
use super::{Item, RunbookWriter};
use crate::action::Action;
use crate::catalog::{Catalog, ChartValues, Product, WindowsServer};
use crate::finding::Reason;
use crate::plan::{Change, EstateState, GateContext, Plan, Step, TaskCause};
use crate::report::markdown::{code, escape, names};
use crate::report::outline;
use crate::rules::ClusterState;
use crate::text::join;
use crate::version::{Distribution, Minor, Span, Version, WindowsRelease};

#[derive(Serialize)]
pub struct StepContext<'a> {
    id: usize,
    action: Action,
    /// The file with its commands.
    template: String,
    gate: Option<GateFacts<'a>>,
    /// The files with the commands that the gates which may guard it add to it, whether they are done or not.
    during: Vec<String>,
    /// On the first of several steps that are one piece of work, its title and its extent.
    work: Option<[String; 2]>,
    subject: Option<String>,
    title: String,
    window: usize,
    date: Option<NaiveDate>,
    minutes: u32,
    after: Vec<String>,
    is_final: bool,
    may_be_past: bool,
    cautions: Vec<String>,
    warnings: Vec<Item>,
    reasons: Vec<Why>,
    notes: Vec<Item>,
    risks: Vec<RiskFacts<'a>>,
    health: HealthFacts,
    nodes: String,
    from: &'a str,
    to: &'a str,
    /// Names for what it saves: one of its subject's, and one of its own.
    owner: String,
    backup: String,
    /// What marks it as begun. Unlike its number, this is the same in a later plan.
    mark: String,
    values: Vec<Values>,
    rancher: Option<RancherFacts<'a>>,
    cluster: Option<ClusterFacts<'a>>,
    successor: Option<ClusterFacts<'a>>,
    addon: Option<AddonFacts<'a>>,
    chart: Option<ChartFacts<'a>>,
    system: Option<SystemFacts<'a>>,
    new_systems: Option<NewSystemFacts>,
    #[serde(flatten)]
    target: TargetFacts<'a>,
}

#[derive(Serialize)]
struct Why {
    text: String,
    source: String,
}

/// A row of the catalog's chart values. Each part is one word of the shell, but for the comment.
#[derive(Serialize)]
struct Values {
    found: String,
    change: Option<String>,
    message: String,
    comment: String,
}

/// What follows from the version or Windows release that a step leads to.
#[derive(Serialize)]
struct TargetFacts<'a> {
    /// As the API server will report it.
    target: Option<String>,
    to_minor: Option<Minor>,
    to_distribution: Option<Distribution>,
    /// The ids of quirks: those that it has, and those of them that are new.
    reached: Vec<&'a str>,
    crossed: Vec<&'a str>,
    rke_lines: Option<String>,
    windows: Vec<WindowsRelease>,
    windows_archives: Vec<&'a str>,
    cni: &'a str,
    from_build: Option<String>,
    to_build: Option<String>,
    to_tag: Option<&'a String>,
}

impl<'a> StepContext<'a> {
    pub fn of(writer: &mut RunbookWriter<'a>, estate: &EstateState<'a>, step: &'a Step) -> Self {
        let (cluster, plan, catalog) = (estate.subject(&step.operation), writer.plan, writer.catalog);
        let state = cluster.map(|cluster| &cluster.state);
        let successor = state.and_then(ClusterState::successor_state);
        let successor = successor.or_else(|| estate.subject_after(&step.operation)?.state.successor_state());
        let (cause, owner) = (step.cause(), step.operation.owner());
        let context = GateContext::of(estate, step.guarded.as_deref().unwrap_or(&step.operation));
        let facts_of = |id: &str| catalog.gate(id).map(|gate| GateFacts::of(gate, context.as_ref()));
        let gate = if let Some(TaskCause::Gate(id)) = &cause { facts_of(id) } else { None };
        let template = match (cause, &gate) {
            (Some(TaskCause::Rule(rule)), _) => rule.into(),
            (_, Some(GateFacts { mirror: Some(_), .. })) => "mirror",
            (_, Some(_)) => "gate",
            _ if step.addon.as_ref().is_some_and(|name| catalog.addon(name).is_none()) => "upgrade-chart",
            _ => <&str>::from(step.action),
        };
        let owner = writer.variables.stem(&owner).to_owned();
        let what = match (&step.rule, step.action) {
            (Some(rule), _) => rule.clone(),
            (_, Action::RetireRancher) => "retirement".into(),
            _ => format!("{} {}", step.addon.as_deref().unwrap_or_default(), step.to),
        };
        let target = TargetFacts::of(writer.catalog, estate, step, successor.as_ref().or(state));

        let [warnings, notes] = writer
            .remarks
            .around(plan, step)
            .map(|all| all.iter().map(|it| Item::of(it, &mut writer.sources)).collect());
        let why = |reason: &Reason| Why {
            text: escape(&reason.text),
            source: writer.sources.link(Some(&reason.source), Some(reason.confidence)),
        };
        let reasons = step.reasons.iter().map(why).collect();
        let after = after(writer, step);
        let risks = step.risks.iter().filter_map(|it| Some(RiskFacts::of(it, facts_of(&it.id)?, &mut writer.sources)));
        let risks = risks.collect();
        let during =
            |context| writer.gates.of(context).filter_map(|(gate, _)| gate.template_paths()[2].take()).collect();
        let during = context.as_ref().filter(|_| step.guarded.is_none()).map(during).unwrap_or_default();
        let health = writer.checks.add(estate, step);
        let mut lookup =
            FactLookup { spec: &plan.start, estate, variables: &mut writer.variables, sources: &mut writer.sources };
        Self {
            id: step.id,
            action: step.action,
            template: format!("steps/{template}.md"),
            gate,
            during,
            work: work(plan, step),
            subject: step.cluster.as_deref().map(code),
            title: escape(&outline::title(step)),
            window: step.window,
            date: plan.schedule.date_of(step),
            minutes: plan.schedule.minutes_of(step),
            after,
            is_final: step.irreversible,
            may_be_past: step.skip_if_there,
            cautions: outline::cautions(step).collect(),
            warnings,
            reasons,
            notes,
            risks,
            health,
            nodes: names(&step.nodes, usize::MAX),
            from: &step.from,
            to: &step.to,
            backup: slug(&format!("{owner} before {what}")),
            mark: quote(&join([step.action.into(), what.trim()], " ")),
            values: Values::of(catalog, step).unwrap_or_default(),
            owner,
            rancher: plan.start.rancher.as_ref().map(|_| lookup.rancher(step.side())),
            cluster: cluster.map(|cluster| {
                lookup.cluster(cluster, &cluster.state).at_most(target.target.clone().filter(|_| step.skip_if_there))
            }),
            successor: cluster.zip(successor).map(|(cluster, state)| lookup.cluster(cluster, &state)),
            addon: cluster
                .zip(step.addon.as_deref())
                .zip(target.to_minor)
                .and_then(|((cluster, name), to)| lookup.addon(cluster, name, to)),
            chart: cluster.and_then(|cluster| ChartFacts::of(&mut lookup, cluster, step)),
            system: cluster.and_then(|cluster| SystemFacts::of(catalog, cluster, step)),
            new_systems: cluster.and_then(|cluster| NewSystemFacts::of(lookup.estate, cluster, step)),
            target,
        }
    }

    pub fn is_mirror(&self) -> bool {
        self.gate.as_ref().is_some_and(|gate| gate.mirror.is_some())
    }

    /// The upgrade method that its commands are for, if the estate does not name it.
    pub fn assumed_method(&self) -> Option<String> {
        let cluster =
            self.cluster.as_ref().filter(|it| it.is_method_assumed && self.action == Action::UpgradeCluster)?;
        Some(cluster.method.to_string())
    }
}

fn work(plan: &Plan, step: &Step) -> Option<[String; 2]> {
    let (before, rest) = plan.steps.split_at(step.id - 1);
    let work = rest.chunk_by(|previous, step| step.goes_with(previous)).next()?;
    let is_first = work.len() > 1 && !before.last().is_some_and(|previous| step.goes_with(previous));
    is_first.then(|| [escape(&outline::title_of_work(work)), outline::extent_of_work(plan, work)])
}

/// The steps that it waits for. One that is not in this document is named with its owner.
fn after(writer: &RunbookWriter, step: &Step) -> Vec<String> {
    const MAX_STEPS: usize = 6;
    if step.after.len() > MAX_STEPS {
        return vec!["every step before it".into()];
    }
    let words = |&id: &usize| match writer.is_shown[id - 1] {
        true => format!("[step {id}](#step-{id})"),
        false => {
            format!("step {id} (of {})", writer.plan.steps[id - 1].cluster.as_deref().map_or("Rancher".into(), code))
        }
    };
    step.after.iter().map(words).collect()
}

impl Values {
    fn of(catalog: &Catalog, step: &Step) -> Option<Vec<Self>> {
        let (product, from) = match step.change() {
            Change::UpgradeRancher(_) => (Product::Rancher, step.source_version()?),
            Change::Component { name, .. } => (Product::Addon(name), &step.source_version()?.minor().into()),
            _ => return None,
        };
        let word = |filter: &String| quote(&filter.replace("{from}", &from.to_string()));
        let quoted = |row: &ChartValues| Self {
            found: word(&row.found),
            change: row.change.as_ref().map(word),
            message: quote(&row.text),
            comment: row.text.clone(),
        };
        Some(catalog.chart_values(product, from, step.target_version()?).into_iter().map(quoted).collect())
    }
}

impl<'a> TargetFacts<'a> {
    /// `state` is that of the cluster which is to run the target.
    fn of(catalog: &'a Catalog, estate: &EstateState, step: &Step, state: Option<&ClusterState>) -> Self {
        let (to, rancher) = (step.target_version(), estate.ranchers.of(step.side()).rancher.as_ref());
        let minor = to.map(Version::minor);
        let quirks = |from| to.map(|to| catalog.quirks(from, to)).unwrap_or_default();
        let [from_server, to_server] = step.ends.each_ref().map(|end| catalog.windows_server(end.windows()?));
        let build = |server: &WindowsServer| format!("10.0.{}", server.build);
        let windows = state.filter(|_| step.windows.is_empty()).map_or(&step.windows, |it| &it.windows).clone();
        let admitting = |(release, minor)| catalog.windows_admission(Distribution::Rke2, release, rancher, minor);
        let admission = windows.first().zip(minor).and_then(admitting);
        let archives = windows.iter().filter_map(|it| catalog.windows_server(it)?.rke2_archive.as_deref());
        Self {
            target: state.zip(to).map(|(state, to)| reported(state.distribution, to)),
            to_minor: minor,
            to_distribution: to.and_then(Version::distribution),
            reached: quirks(None),
            crossed: quirks(rancher),
            rke_lines: minor.and_then(|minor| catalog.rke_binaries(minor)).map(Span::in_words),
            cni: admission.and_then(|row| row.cni.as_deref()).unwrap_or("canal"),
            windows_archives: archives.collect(),
            windows,
            from_build: from_server.map(build),
            to_build: to_server.map(build),
            to_tag: to_server.and_then(|server| server.image_tags.first()),
        }
    }
}
