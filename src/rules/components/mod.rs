//! Things in a cluster that have versions of their own. Each kind is one file, and is listed in [`KINDS`].
//!
//! The search for clusters knows only their `ComponentBounds`. `plan/components/` fits their steps in afterwards.

mod addons;
mod charts;
pub mod systems;

use std::fmt::Debug;

use chrono::NaiveDate;

use super::{ClusterState, Objections, RancherRules};
use crate::action::Action;
use crate::catalog::{Basis, Catalog};
use crate::conditions::Truth;
use crate::estate::{Cluster, Targets};
use crate::finding::{Reason, Rule};
use crate::version::{Minor, Span, Version};

const KINDS: &[&dyn ComponentKind] = &[&addons::Addons, &charts::Charts, &systems::Systems];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It is planned by its application's version, and upgraded as late as possible.
    Addon,
    /// It is planned by its chart's version. One of Rancher's follows each line of Rancher at once.
    Chart,
    /// It belongs to the nodes, and stays behind when the workloads move.
    System,
}

/// What a component runs on. Each kind fills in only what matters to it, so two hosts differ only if that does.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Host {
    pub minor: Minor,
    pub rancher: Option<Minor>,
    /// The limits on systems that are in force, or may be, by their place in the catalog.
    limits: Vec<(usize, Truth)>,
    /// The line that the nodes run at the start, with the oldest kernel that they report.
    kernel: Option<(Minor, Minor)>,
    /// The minors that the chart which is installed at the start is offered on.
    installed_range: Option<Span>,
}

impl From<Minor> for Host {
    fn from(minor: Minor) -> Self {
        Self { minor, rancher: None, limits: Vec::new(), kernel: None, installed_range: None }
    }
}

trait ComponentKind {
    /// The components of this kind in a cluster. It says why each that is left out gets no steps.
    fn installed<'a>(
        &self,
        rules: &RancherRules<'a>,
        cluster: &Cluster,
        out: &mut Objections,
    ) -> Vec<&'a dyn Component>;

    /// Every line of the component with this name, oldest first.
    fn lines<'a>(&self, catalog: &'a Catalog, name: &str) -> Vec<&'a dyn Component>;
}

/// One line of a component, such as Longhorn 1.6.
pub trait Component: Debug {
    fn kind(&self) -> Kind;

    fn name(&self) -> &str;

    fn title<'a>(&'a self, catalog: &'a Catalog) -> &'a str;

    /// Its place among the lines of its component.
    fn line(&self) -> Minor;

    /// Its line as people write it, or the exact version if `cluster` states one of this line.
    fn version_in(&self, catalog: &Catalog, cluster: Option<&Cluster>) -> String;

    fn basis(&self) -> &Basis;

    /// The rule that its limits belong to, and the rule of its range.
    fn rules(&self) -> [Rule; 2];

    /// `rules` are those of the Rancher that `state` is under.
    fn host(&self, _rules: &RancherRules, _cluster: &Cluster, state: &ClusterState) -> Host {
        state.minor().into()
    }

    /// The Kubernetes minors outside which it cannot be installed.
    fn limits(&self) -> Option<&Span> {
        None
    }

    /// The Kubernetes minors that its makers support.
    fn range(&self) -> Option<&Span> {
        None
    }

    /// Whether no hard limit speaks against it.
    fn works_on(&self, _: &Catalog, host: &Host) -> bool {
        self.installs_on(host.minor)
    }

    /// Whether nothing speaks against it that is worth a step.
    fn suits(&self, catalog: &Catalog, host: &Host) -> bool;

    /// Whether a step can lead to it there.
    fn is_offered_on(&self, catalog: &Catalog, host: &Host) -> bool {
        self.works_on(catalog, host)
    }

    /// Whether a step should lead to it there, rather than to another line.
    fn is_good_target(&self, rules: &RancherRules, host: &Host) -> bool {
        self.suits(rules.catalog, host)
    }

    /// The lines that a Rancher works with in this cluster, if it does not work with all.
    fn lines_for(&self, _: &Catalog, _rancher: &Version, _: &ClusterState) -> Option<Span> {
        None
    }

    /// The name of the component whose later lines take its place.
    fn successor<'a>(&self, _: &'a Catalog) -> Option<&'a str> {
        None
    }

    fn is_released(&self, catalog: &Catalog, day: NaiveDate) -> bool;

    /// Whether it may run on a host.
    fn judge(&self, rules: &RancherRules, host: &Host, out: &mut Objections);

    /// Whether it may be installed, or be upgraded to from `from`.
    fn judge_step(&self, rules: &RancherRules, from: Option<&dyn Component>, out: &mut Objections);

    /// Why it cannot stay as the cluster goes from `now` to `next`, if it cannot. A new cluster has no `now`.
    fn explain_leaving(&self, catalog: &Catalog, now: Option<&Host>, next: &Host) -> Option<Reason>;

    /// Why a step may lead to it, in place or else in a new cluster.
    fn explain_step(&self, catalog: &Catalog, from: Option<&dyn Component>) -> Reason;

    /// Whether an upgrade from it cannot be rolled back.
    fn is_irreversible(&self, _: &Catalog) -> bool {
        false
    }

    /// The line that a goal asks for. `through` is the day on which everything has to be in support.
    fn wanted(&self, catalog: &Catalog, goal: &Targets, through: Option<NaiveDate>) -> Option<Minor>;

    /// Writes into the estate that a cluster runs it.
    fn record(&self, catalog: &Catalog, cluster: &mut Cluster);

    fn action(&self) -> Action {
        if self.kind() == Kind::System { Action::UpgradeNodeOs } else { Action::UpgradeAddon }
    }

    /// `Longhorn 1.6`.
    fn in_words(&self, catalog: &Catalog) -> String {
        format!("{} {}", self.title(catalog), self.version_in(catalog, None))
    }

    fn installs_on(&self, minor: Minor) -> bool {
        self.limits().is_none_or(|span| span.has_minor(minor))
    }

    /// The oldest minor that its makers support.
    fn floor(&self) -> Option<Minor> {
        self.range()?.first_minor()
    }

    /// The newest minor on which it can be installed.
    fn ceiling(&self) -> Option<Minor> {
        self.limits()?.last_minor()
    }
}

pub fn installed<'a>(rules: &RancherRules<'a>, cluster: &Cluster, out: &mut Objections) -> Vec<&'a dyn Component> {
    KINDS.iter().flat_map(|kind| kind.installed(rules, cluster, out)).collect()
}

/// Every line of a component, oldest first.
pub fn lines<'a>(catalog: &'a Catalog, name: &str) -> impl Iterator<Item = &'a dyn Component> {
    KINDS.iter().flat_map(move |kind| kind.lines(catalog, name))
}

/// The lines that could follow one, oldest first. Its successor's come after its own.
pub fn later<'a>(catalog: &'a Catalog, first: &dyn Component) -> Vec<&'a dyn Component> {
    let own =
        lines(catalog, first.name()).filter(|_| first.kind() == Kind::Chart || first.successor(catalog).is_none());
    let successors = first.successor(catalog).into_iter().flat_map(|name| lines(catalog, name));
    own.chain(successors).filter(|it| it.line() > first.line()).collect()
}

pub fn find<'a>(catalog: &'a Catalog, name: &str, line: Minor) -> Option<&'a dyn Component> {
    lines(catalog, name).find(|it| it.line() == line)
}

/// The line that a step names by one of its versions: `1.6.2`, `103`, `103.1.0`.
pub fn named<'a>(catalog: &'a Catalog, name: &str, version: &str) -> Option<&'a dyn Component> {
    let is_named = |line: &&dyn Component| {
        let rest = version.trim_start_matches('v').strip_prefix(&line.version_in(catalog, None));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    lines(catalog, name).find(is_named)
}

pub(super) fn arrival(rules: &RancherRules, state: &ClusterState, out: &mut Objections) {
    if let Some((name, line)) = &state.bounds.cap
        && let Some(last) = find(rules.catalog, name, *line)
        && let Some(span) = last.limits().filter(|span| span.ends_before(&state.version))
    {
        out.violation(last.rules()[0], Some(last.basis()), || {
            let title = last.title(rules.catalog);
            format!("{title} gets no further than {line}, which installs on Kubernetes {} only.", span.in_words())
        });
    }
}
