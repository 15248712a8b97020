//! All that a procedure's template knows of a step. Like steps have the same, since what is their own is left as gaps.

use serde::Serialize;

use super::components::{ChartFacts, NewSystemFacts, SystemFacts};
use super::facts::{AddonFacts, ClusterFacts, FactLookup, RancherFacts, reported};
use super::procedure::Value;
use super::variables::{quote, slug};
use crate::action::Action;
use crate::catalog::{Catalog, ChartValues, Gate, Product, WindowsServer};
use crate::estate::{Pace, UpgradeWith};
use crate::plan::{Change, EstateState, Step, TaskCause};
use crate::rules::{ClusterState, Role};
use crate::templates::Quoting;
use crate::text::join;
use crate::version::{Distribution, Minor, Span, Version, WindowsRelease};

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct StepContext<'a> {
    action: Action,
    /// The gate that it is for, or the risk whose commands are being written.
    pub gate: Option<GateFacts<'a>>,
    /// The files with the commands that the gates which may guard it add to it, whether they are done or not.
    pub during: Vec<String>,
    is_final: bool,
    may_be_past: bool,
    pub wave: Option<WaveFacts>,
    from: String,
    to: String,
    tag: String,
    /// Names for what it saves: one of its subject's, one of its own, and one for what stays on a server.
    owner: Value,
    backup: String,
    snapshot: String,
    /// What marks it as begun. Unlike its number, this is the same in a later plan.
    mark: String,
    context: Value,
    risks: Value,
    adapt_values: Value,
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

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct GateFacts<'a> {
    id: &'a str,
    template: Option<String>,
    tool_version: Option<&'a Version>,
    is_final: bool,
    has_probe: bool,
    may_not_apply: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct WaveFacts {
    clusters: Value,
    /// How many at once, or 0 for all.
    parallel: u16,
    /// How many may fail, as a number or a percentage.
    tolerate: String,
    /// Whether one commit serves every wave, and a label says which clusters take it.
    pub is_by_label: bool,
}

/// A row of the catalog's chart values. Each part is one word of the shell, but for the comment.
#[derive(Serialize)]
pub struct ValueRule {
    found: String,
    change: Option<String>,
    message: String,
    comment: String,
}

/// What follows from the version or Windows release that a step leads to.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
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

impl<'a> GateFacts<'a> {
    pub fn of(gate: &'a Gate, may_not_apply: bool) -> Self {
        let ([template, ..], tool_version) = (gate.template_paths(), gate.tool_version.as_ref());
        let (is_final, has_probe) = (gate.irreversible, gate.probe.is_some());
        Self { id: &gate.id, template, tool_version, is_final, has_probe, may_not_apply }
    }
}

impl WaveFacts {
    fn of(pace: &Pace, state: &ClusterState) -> Self {
        let is_imported = state.role == Role::Imported && state.has_rancher() && !state.distribution.is_hosted();
        let is_by_label = is_imported && state.method() == UpgradeWith::Gitops;
        let tolerate = pace.tolerate.map_or("0".into(), |it| it.to_string());
        Self { clusters: Value::Wave, parallel: pace.parallel.unwrap_or_default(), tolerate, is_by_label }
    }
}

/// The file with a step's commands.
pub fn template_of(catalog: &Catalog, step: &Step) -> String {
    let name = match step.cause() {
        Some(TaskCause::Rule(rule)) => rule.into(),
        Some(TaskCause::Gate(_)) => "gate",
        _ if step.wave.is_some() => "wave",
        _ if step.addon.as_ref().is_some_and(|name| catalog.addon(name).is_none()) => "upgrade-chart",
        _ => <&str>::from(step.action),
    };
    format!("steps/{name}.md")
}

impl<'a> StepContext<'a> {
    /// `like` are the steps of its wave, or itself alone. The values of its gaps are left in `lookup`.
    pub fn of(lookup: &mut FactLookup<'_, 'a>, step: &'a Step, like: &[&Step]) -> Self {
        let (estate, catalog) = (lookup.estate, lookup.estate.catalog());
        let cluster = estate.subject(&step.operation);
        let state = cluster.map(|cluster| &cluster.state);
        let successor = state.and_then(ClusterState::successor_state);
        let successor = successor.or_else(|| estate.subject_after(&step.operation)?.state.successor_state());
        let mut target = TargetFacts::of(catalog, estate, step, successor.as_ref().or(state));

        // The clusters of a wave may start from different patches.
        let is_mixed = like.iter().any(|other| other.from != step.from);
        let version = state.map(|it| if is_mixed { it.minor().into() } else { it.version.clone() });
        let from = if is_mixed { step.ends[0].line().to_string() } else { step.from.clone() };
        let may_be_past = is_mixed || like.iter().any(|it| it.skip_if_there);
        let (from, to) = (lookup.version(Value::From, &from), lookup.version(Value::To, &step.to));
        let tag = lookup.version(Value::Tag, &slug(&step.to));
        target.target = target.target.map(|it| lookup.version(Value::Target, &it));

        let addon = step.addon.as_deref().map(slug);
        let (what, mark) = match (&step.rule, step.action) {
            (Some(rule), action) => (slug(rule), quote(&format!("{action} {rule}"))),
            (_, action @ Action::RetireRancher) => ("retirement".into(), quote(&format!("{action} retirement"))),
            (_, action) => {
                let words = join([action.to_string()].iter().chain(&addon), " ");
                (join(addon.iter().chain([&tag]), "-"), format!("\"{words} {}\"", Quoting::Double.of(&to)))
            }
        };
        let backup = format!("{}-before-{what}", Value::Cluster);
        let gate = if let Some(TaskCause::Gate(id)) = step.cause() { catalog.gate(&id) } else { None };
        Self {
            action: step.action,
            gate: gate.map(|gate| GateFacts::of(gate, step.check)),
            during: Vec::new(),
            is_final: step.irreversible,
            may_be_past,
            wave: step.wave.and(state).map(|state| WaveFacts::of(&lookup.spec.pace, state)),
            snapshot: if step.wave.is_some() { format!("before-{what}") } else { backup.clone() },
            owner: Value::Cluster,
            context: Value::Context,
            risks: Value::Risks,
            adapt_values: Value::AdaptValues,
            rancher: lookup.spec.rancher.as_ref().map(|_| lookup.rancher(step.side())),
            cluster: cluster.zip(version).map(|(cluster, version)| {
                lookup.cluster(cluster, &cluster.state, &version).at_most(target.target.clone().filter(|_| may_be_past))
            }),
            successor: cluster.zip(successor).map(|(cluster, state)| lookup.cluster(cluster, &state, &state.version)),
            addon: cluster
                .zip(step.addon.as_deref())
                .zip(target.to_minor)
                .and_then(|((cluster, name), to)| lookup.addon(cluster, name, to)),
            chart: cluster.and_then(|cluster| ChartFacts::of(lookup, cluster, step)),
            system: cluster.and_then(|cluster| SystemFacts::of(catalog, cluster, step)),
            new_systems: cluster.and_then(|cluster| NewSystemFacts::of(estate, cluster, step)),
            from,
            to,
            tag,
            backup,
            mark,
            target,
        }
    }
}

impl ValueRule {
    pub fn of(catalog: &Catalog, step: &Step) -> Option<Vec<Self>> {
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
