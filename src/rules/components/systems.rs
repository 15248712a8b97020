//! The nodes' operating system, and RKE1's Docker, move only for a hard limit or a goal, and along their makers' own path.

use chrono::{Months, NaiveDate};
use itertools::Itertools;

use super::{Component, ComponentKind, Host, Kind};
use crate::catalog::{Basis, Catalog, Cgroup, System, SystemLimit, SystemLine, SystemRelease};
use crate::conditions::Truth;
use crate::estate::{Cluster, Node, Targets};
use crate::finding::{Reason, Rule};
use crate::rules::{ClusterState, Gap, Objections, RancherRules, Weight};
use crate::sorting::SortIterator;
use crate::text::{list, quoted};
use crate::version::Minor;

/// How long the system of a new cluster has to stay in support. A plan for a large estate can take as long.
const MONTHS_TO_LAST: Months = Months::new(24);

pub struct Systems;

/// The oldest line of each system in a cluster. The nodes of later lines join its steps when it gets to them.
fn oldest_lines<'a>(catalog: &'a Catalog, cluster: &Cluster) -> Vec<&'a SystemLine> {
    let lines = cluster.systems(catalog).into_iter().filter_map(|it| it.line);
    lines.ordered_by_key(|row| (&row.system, row.line.order)).dedup_by(|a, b| a.system == b.system).collect()
}

/// The line that a component is, if it is a system's.
pub fn line_of<'a>(catalog: &'a Catalog, component: &dyn Component) -> Option<&'a SystemLine> {
    let lines = catalog.system_lines(component.name()).iter();
    lines.filter(|_| component.kind() == Kind::System).find(|row| row.line.order == component.line())
}

impl ComponentKind for Systems {
    fn installed<'a>(
        &self,
        rules: &RancherRules<'a>,
        cluster: &Cluster,
        out: &mut Objections,
    ) -> Vec<&'a dyn Component> {
        let catalog = rules.catalog;
        let is_unknown = |it: SystemRelease| {
            it.line.is_none() && it.version.is_some() && !catalog.system_lines(&it.system.name).is_empty()
        };
        let unknown = Vec::from_iter(
            cluster.system_names().filter(|it| catalog.read_system(it).is_none_or(is_unknown)).map(quoted),
        );
        if !unknown.is_empty() {
            out.raise(Weight::Note, Rule::NotPlanned, None, || {
                format!(
                    "The catalog does not have the operating system {}, so that counts as unknown.",
                    list(&unknown, "or")
                )
            });
        }
        oldest_lines(catalog, cluster).into_iter().map(|row| row as _).collect()
    }

    fn lines<'a>(&self, catalog: &'a Catalog, name: &str) -> Vec<&'a dyn Component> {
        catalog.system_lines(name).iter().map(|row| row as _).collect()
    }
}

/// The limits that a cluster is past already, and runs all the same. So something that the estate does not say meets them:
/// the nodes were switched to cgroup v2, or RKE2 came from its tarball.
pub fn limits_disproved<'a>(catalog: &'a Catalog, cluster: &Cluster, state: &ClusterState) -> Vec<&'a str> {
    let lines = oldest_lines(catalog, cluster);
    let is_disproved = |limit: &&SystemLimit| {
        !limit.on_upgrade
            && limit.distributions.contains(&state.distribution)
            && lines.iter().any(|row| limit.excludes(catalog, row, row.reported_kernel(catalog, cluster)))
            && limit.affects.iter().any(|span| span.surely_has(&state.version))
    };
    catalog.tables.system_limits.iter().filter(is_disproved).map(|limit| &*limit.id).collect()
}

/// The system that the RKE2 cluster `new` is built on, in place of `old`: the first that works there, that no later release
/// refuses, and that stays in support. Failing that, the newest that works there.
pub fn for_successor<'a>(
    rules: &RancherRules<'a>,
    old: &dyn Component,
    new: &ClusterState,
) -> Option<&'a dyn Component> {
    let catalog = rules.catalog;
    let old = line_of(catalog, old).filter(|row| row.system != System::DOCKER)?;
    let host = Host { limits: limits_on(rules, new), ..new.minor().into() };
    let later = super::later(catalog, old).into_iter().filter_map(|it| line_of(catalog, it));
    let possible =
        [old].into_iter().chain(later).filter(|it| it.is_released(catalog, rules.as_of) && it.works_on(catalog, &host));
    let possible = Vec::from_iter(possible);
    let lasts = |row: &&&SystemLine| {
        let is_ahead = |limit: &&SystemLimit| {
            limit.distributions.contains(&new.distribution) && limit.affects.iter().any(|span| span.last.is_none())
        };
        let mut ahead = catalog.tables.system_limits.iter().filter(is_ahead);
        !ahead.any(|limit| limit.excludes(catalog, row, None))
            && !row.lifetime().has_ended(rules.as_of + MONTHS_TO_LAST)
    };
    Some(*possible.iter().find(lasts).or(possible.last()).unwrap_or(&old))
}

/// The limit that the system of a new cluster breaks, where no line would do.
pub fn limit_on_successor<'a>(
    rules: &RancherRules<'a>,
    system: &dyn Component,
    new: &ClusterState,
) -> Option<&'a SystemLimit> {
    let host = Host { limits: limits_on(rules, new), ..new.minor().into() };
    let mut broken = line_of(rules.catalog, system)?.broken(rules.catalog, &host);
    broken.find(|&(_, holds)| holds == Truth::Yes).map(|(limit, _)| limit)
}

fn limits_on(rules: &RancherRules, state: &ClusterState) -> Vec<(usize, Truth)> {
    let (facts, limits) = (rules.facts(Some(state)), rules.catalog.tables.system_limits.iter().enumerate());
    let holds = |limit: &SystemLimit| facts.answer(&limit.id).map_or_else(|| facts.decide(&limit.when), Truth::from);
    let own = limits.filter(|(_, limit)| limit.covers(state.distribution, &state.version));
    own.map(|(place, limit)| (place, holds(limit))).filter(|&(_, holds)| holds != Truth::No).collect()
}

impl SystemLine {
    fn is_on(&self, catalog: &Catalog, text: Option<&String>) -> bool {
        text.and_then(|text| catalog.read_system(text)?.line).is_some_and(|row| std::ptr::eq(row, self))
    }

    /// The oldest kernel of the nodes that run it. A node that names no system runs what the cluster names.
    fn reported_kernel(&self, catalog: &Catalog, cluster: &Cluster) -> Option<Minor> {
        let is_stated = cluster.node_os.0.iter().any(|name| self.is_on(catalog, Some(name)));
        let distinct = cluster.linux_nodes().map(|node| (node.os_image.as_ref(), node.kernel_line())).unique();
        let own = distinct.filter(|&(image, _)| if image.is_some() { self.is_on(catalog, image) } else { is_stated });
        own.map(|(_, kernel)| kernel).min().flatten().filter(|_| self.system != System::DOCKER)
    }

    /// The limits that speak against it on a host, each with whether it is known to hold.
    fn broken<'a>(&self, catalog: &'a Catalog, host: &Host) -> impl Iterator<Item = (&'a SystemLimit, Truth)> {
        let kernel = host.kernel.filter(|&(line, _)| line == self.line.order).map(|(_, kernel)| kernel);
        let limits = host.limits.iter().map(|&(place, holds)| (&catalog.tables.system_limits[place], holds));
        limits.filter(move |(limit, _)| limit.excludes(catalog, self, kernel))
    }
}

impl Component for SystemLine {
    fn kind(&self) -> Kind {
        Kind::System
    }

    fn name(&self) -> &str {
        &self.system
    }

    fn title<'a>(&'a self, catalog: &'a Catalog) -> &'a str {
        &catalog.release_of(self).system.title
    }

    fn line(&self) -> Minor {
        self.line.order
    }

    fn version_in(&self, catalog: &Catalog, cluster: Option<&Cluster>) -> String {
        let stated = cluster.into_iter().flat_map(|cluster| cluster.systems(catalog));
        let own = stated.filter(|it| it.line.is_some_and(|row| std::ptr::eq(row, self))).min_by_key(|it| it.version);
        own.map_or(self.line.to_string(), |it| it.number())
    }

    fn basis(&self) -> &Basis {
        &self.basis
    }

    fn rules(&self) -> [Rule; 2] {
        [Rule::NodeSystemLimit; 2]
    }

    fn host(&self, rules: &RancherRules, cluster: &Cluster, state: &ClusterState) -> Host {
        let limits = limits_on(rules, state);
        let asks_kernel =
            limits.iter().any(|&(place, _)| rules.catalog.tables.system_limits[place].kernel_below.is_some());
        let is_reported = asks_kernel && cluster.distribution == Some(state.distribution);
        let kernel = is_reported.then(|| self.reported_kernel(rules.catalog, cluster)).flatten();
        Host { limits, kernel: kernel.map(|kernel| (self.line.order, kernel)), ..state.minor().into() }
    }

    fn works_on(&self, catalog: &Catalog, host: &Host) -> bool {
        self.broken(catalog, host).all(|(_, holds)| holds != Truth::Yes)
    }

    fn suits(&self, catalog: &Catalog, host: &Host) -> bool {
        self.works_on(catalog, host)
    }

    fn is_good_target(&self, rules: &RancherRules, _: &Host) -> bool {
        !self.lifetime().has_ended(rules.as_of) && self.cgroup != Some(Cgroup::V1)
    }

    fn successor<'a>(&self, catalog: &'a Catalog) -> Option<&'a str> {
        catalog.system(&self.system)?.successor.as_deref()
    }

    fn is_released(&self, _: &Catalog, day: NaiveDate) -> bool {
        self.released.is_none_or(|date| date.day <= day)
    }

    fn judge(&self, &RancherRules { catalog, .. }: &RancherRules, host: &Host, out: &mut Objections) {
        for (limit, holds) in self.broken(catalog, host) {
            let text = |how| {
                format!("Nodes on {} {how} this release of {}. {}", self.in_words(catalog), host.minor, limit.text)
            };
            match holds {
                Truth::Yes => {
                    out.state_violation(Rule::NodeSystemLimit, Gap::Mismatch, Some(&limit.basis), || text("cannot run"))
                }
                _ => out.raise(Weight::Warning, Rule::NodeSystemLimit, Some(&limit.basis), || text("may not run")),
            }
        }
    }

    fn judge_step(
        &self,
        &RancherRules { catalog, as_of, .. }: &RancherRules,
        from: Option<&dyn Component>,
        out: &mut Objections,
    ) {
        let (own, basis) = (|| self.in_words(catalog), Some(&self.basis));
        if !self.is_released(catalog, as_of) {
            out.violation(Rule::PublishedRelease, basis, || format!("As of {as_of}, {} is not out yet.", own()));
        }
        match from.and_then(|from| line_of(catalog, from)) {
            Some(from) if from.line.order > self.line.order => {
                out.raise(Weight::Broken, Rule::NodeSystemOrder, basis, || {
                    format!("{} is no upgrade from {}.", own(), from.line)
                });
            }
            Some(from) if !from.to.is_empty() && !from.to.contains(&self.line) && from.line != self.line => {
                out.violation(Rule::NodeSystemOrder, Some(&from.basis), || {
                    let (from, next) = (from.in_words(catalog), list(&from.to, "or"));
                    format!("In place, {from} goes only to {next}. For {}, the nodes have to be replaced.", own())
                });
            }
            _ => {}
        }
    }

    fn explain_leaving(&self, catalog: &Catalog, now: Option<&Host>, next: &Host) -> Option<Reason> {
        let broken = |host| self.broken(catalog, host).find(|&(_, holds)| holds == Truth::Yes);
        let (limit, _) = now.and_then(broken).or_else(|| broken(next))?;
        let text = format!("This has to come before the cluster's next upgrade. {}", limit.text);
        Some(Reason { rule: limit.id.clone(), ..catalog.reason(Rule::NodeSystemLimit, Some(&limit.basis), text) })
    }

    fn explain_step(&self, catalog: &Catalog, from: Option<&dyn Component>) -> Reason {
        let from = from.and_then(|from| line_of(catalog, from)).unwrap_or(self);
        let (old, new) = (from.in_words(catalog), self.in_words(catalog));
        let text = match from.how {
            Some(_) => {
                format!("{old} can be upgraded to {new} in place, a node at a time. Replacing the nodes does as well.")
            }
            None => {
                format!("The catalog has no supported way from {old} to {new} in place, so the nodes are replaced.")
            }
        };
        catalog.reason(Rule::NodeSystemOrder, Some(&from.basis), text)
    }

    fn wanted(&self, catalog: &Catalog, goal: &Targets, through: Option<NaiveDate>) -> Option<Minor> {
        let mut named =
            goal.systems.iter().filter_map(|(name, line)| catalog.read_system(&format!("{name} {line}"))?.line);
        let is_own = |row: &&SystemLine| row.system == self.system || Some(&*row.system) == self.successor(catalog);
        let lasting = || {
            let day = through.filter(|&day| self.lifetime().has_ended(day))?;
            let mut later = super::later(catalog, self).into_iter().filter_map(|it| line_of(catalog, it));
            later.find(|row| !row.lifetime().has_ended(day))
        };
        named.find(is_own).or_else(lasting).map(Component::line)
    }

    /// What the nodes reported of an older line is out of date, and the next import brings it back.
    fn record(&self, catalog: &Catalog, cluster: &mut Cluster) {
        let is_older = |text: &mut String| {
            let row = catalog.read_system(text).and_then(|it| it.line).filter(|row| row.line.order < self.line.order);
            row.is_some_and(|row| row.system == self.system || row.successor(catalog) == Some(&self.system))
        };
        for Node { os_image, kernel, runtime, .. } in &mut cluster.nodes {
            if os_image.take_if(is_older).is_some() {
                *kernel = None;
            }
            runtime.take_if(is_older);
        }
        let (names, own) = (&mut cluster.node_os.0, format!("{} {}", self.system, self.line));
        names.retain_mut(|name| !is_older(name) && *name != own);
        names.push(own);
    }
}
