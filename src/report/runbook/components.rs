//! What the commands for a chart or for the nodes' system need to know.

use serde::Serialize;

use super::facts::FactLookup;
use super::procedure::Value;
use super::variables::quote;
use crate::catalog::{Catalog, System};
use crate::plan::{Change, EstateState, PlannedCluster, Step};
use crate::report::markdown::escape;
use crate::rules::ClusterChange;
use crate::rules::components::{self, Component, Kind, systems};
use crate::version::Version;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct ChartFacts<'a> {
    name: &'a str,
    release: String,
    namespace: String,
    crd_chart: Option<&'a str>,
    repository: Option<String>,
    is_ranchers: bool,
    /// The line that runs now.
    line: String,
    stepwise: bool,
    is_fresh: bool,
    /// The way out of the chart that it takes the place of.
    replaces: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct SystemFacts<'a> {
    title: &'a str,
    from_title: &'a str,
    from: String,
    to: String,
    /// The field of a node's `nodeInfo` that shows it, and the patterns of that field before and after, as words of the shell.
    field: &'static str,
    old: String,
    new: String,
    /// The files that say how to upgrade a node in place, and how to meet the limit `lifts` without an upgrade.
    template: Option<String>,
    lighter: Option<String>,
    lifts: Option<&'a str>,
}

/// The systems of a cluster that a step builds.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct NewSystemFacts {
    /// The old cluster's lines that the new one must not have, each with its pattern as a word of the shell.
    left: Vec<(String, String)>,
    needs_tarball: bool,
}

impl NewSystemFacts {
    pub fn of(estate: &EstateState, cluster: &PlannedCluster, step: &Step) -> Option<Self> {
        let Change::Cluster(ClusterChange::Provision { version, windows }) = step.change() else { return None };
        let (rules, new) = (estate.ranchers.of(step.side()), cluster.state.as_rke2(version, windows));
        let (catalog, built) = (rules.catalog, cluster.successor_systems(rules, &new));
        let is_left = |old: &&&dyn Component| built.iter().all(|it| (it.name(), it.line()) != (old.name(), old.line()));
        let left = cluster.components.iter().filter(is_left).filter_map(|&it| systems::line_of(catalog, it));
        Some(Self {
            left: (left.filter(|row| row.system != System::DOCKER))
                .map(|row| (row.in_words(catalog), quote(&catalog.system_pattern(row))))
                .collect(),
            needs_tarball: built.iter().any(|&it| systems::limit_on_successor(rules, it, &new).is_some()),
        })
    }
}

/// The lines that a step starts from and leads to, if they are of this kind.
fn ends<'a>(
    catalog: &'a Catalog,
    cluster: &PlannedCluster<'a>,
    step: &Step,
    kind: Kind,
) -> Option<[&'a dyn Component; 2]> {
    let Change::Component { name, to, .. } = step.change() else { return None };
    let ends = [cluster.component_before(catalog, name)?, components::find(catalog, name, to.minor())?];
    (ends[1].kind() == kind).then_some(ends)
}

impl<'a> ChartFacts<'a> {
    pub fn of(lookup: &mut FactLookup<'_, 'a>, cluster: &PlannedCluster<'a>, step: &Step) -> Option<Self> {
        let catalog = lookup.estate.catalog();
        let [from, to] = ends(catalog, cluster, step, Kind::Chart)?;
        let (old, chart) = (catalog.chart(from.name())?, catalog.chart(to.name())?);
        let own = cluster.spec.addons.get(&chart.name);
        // Rancher installs its own charts under fixed names. They are written out, since several are one piece of work.
        let release = own.and_then(|it| it.release.as_ref()).or(chart.is_ranchers().then_some(&chart.name));
        let namespace = own.and_then(|it| it.namespace.as_ref()).or(chart.namespace.as_ref());
        lookup.helm_release(cluster, &chart.name, &chart.title, [release, namespace]);
        let [release, namespace] = [Value::Release, Value::Namespace]
            .map(|value| if chart.is_ranchers() { lookup.values[&value].clone() } else { value.to_string() });
        let rancher = lookup.estate.ranchers.of(cluster.state.newest().side).rancher.as_ref();
        Some(Self {
            name: chart.chart(),
            release,
            namespace,
            crd_chart: chart.crd_chart.as_deref(),
            repository: chart
                .repository_for(rancher.map(Version::minor))
                .map(|it| lookup.version(Value::Repository, &it)),
            is_ranchers: chart.is_ranchers(),
            line: lookup.version(Value::Line, &from.version_in(catalog, None)),
            stepwise: chart.stepwise,
            is_fresh: cluster.state.successor.is_some(),
            replaces: old.way_out.as_deref().filter(|_| old.name != chart.name).map(escape),
        })
    }
}

impl<'a> SystemFacts<'a> {
    pub fn of(catalog: &'a Catalog, cluster: &PlannedCluster<'a>, step: &Step) -> Option<Self> {
        let [from, to] = ends(catalog, cluster, step, Kind::System)?;
        let (from, to) = (systems::line_of(catalog, from)?, systems::line_of(catalog, to)?);
        let path = |name: &String| format!("systems/{name}.md");
        let cause = catalog.tables.system_limits.iter().find(|limit| step.reasons.iter().any(|it| it.rule == limit.id));
        let lighter = cause.filter(|limit| catalog.is_among(from, &limit.lighter_for));
        Some(Self {
            title: to.title(catalog),
            from_title: from.title(catalog),
            from: from.line.to_string(),
            to: to.line.to_string(),
            field: if to.system == System::DOCKER { "containerRuntimeVersion" } else { "osImage" },
            old: quote(&catalog.system_pattern(from)),
            new: quote(&catalog.system_pattern(to)),
            template: from.how.as_ref().map(path),
            lighter: lighter.and_then(|limit| limit.lighter.as_ref()).map(path),
            lifts: lighter.map(|limit| &*limit.id),
        })
    }
}
