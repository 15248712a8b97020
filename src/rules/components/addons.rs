//! An add-on stays on the minors that suit it, and moves by the steps that its makers allow.

use chrono::NaiveDate;

use super::{Component, ComponentKind, Host, Kind};
use crate::action::Action;
use crate::catalog::{AddonLine, Basis, Catalog, Skipping};
use crate::estate::{Addon, Cluster, Targets};
use crate::finding::{Breach, Reason, Rule};
use crate::rules::{ClusterState, Gap, Objections, RancherRules, Role, Weight};
use crate::text::{list, nearest};
use crate::version::{Distribution, Minor, Span, Version};

pub struct Addons;

impl ComponentKind for Addons {
    fn installed<'a>(
        &self,
        rules: &RancherRules<'a>,
        cluster: &Cluster,
        out: &mut Objections,
    ) -> Vec<&'a dyn Component> {
        let (catalog, is_harvester) = (rules.catalog, cluster.distribution == Some(Distribution::Harvester));
        let (mut lines, mut unknown) = (Vec::new(), Vec::new());
        for (name, addon) in cluster.addons.iter().filter(|(name, _)| !catalog.is_bundled(name)) {
            let cause = match addon.application().map(Version::minor) {
                _ if is_harvester => "it runs in Harvester, where only Harvester itself is planned".into(),
                _ if catalog.addon(name).is_none() && catalog.chart(name).is_some() => continue,
                _ if catalog.addon(name).is_none_or(|it| it.tool) => {
                    let Some(meant) = nearest(name, &catalog.addon_and_chart_names()) else {
                        unknown.push(name);
                        continue;
                    };
                    format!("the catalog has no such add-on. Perhaps it is {meant}")
                }
                None if addon.is_ranchers() => "its version lacks the part after +up".into(),
                None => "its version is unknown".into(),
                Some(line) if let Some(row) = catalog.addon_line(name, line) => {
                    lines.push(row as _);
                    continue;
                }
                Some(line) => {
                    format!("the catalog has no line {line}. The version has to be the application's, not the chart's")
                }
            };
            let text = || format!("{} gets no steps, because {cause}.", catalog.addon_title(name));
            out.raise(if is_harvester { Weight::Note } else { Weight::Warning }, Rule::NotPlanned, None, text);
        }
        if !unknown.is_empty() {
            out.raise(Weight::Note, Rule::NotPlanned, None, || {
                format!("The catalog has no such add-on as {}, so there are no steps for that.", list(&unknown, "or"))
            });
        }
        lines
    }

    fn lines<'a>(&self, catalog: &'a Catalog, name: &str) -> Vec<&'a dyn Component> {
        catalog.addon_lines(name).iter().map(|row| row as _).collect()
    }
}

impl Component for AddonLine {
    fn kind(&self) -> Kind {
        Kind::Addon
    }

    fn name(&self) -> &str {
        &self.addon
    }

    fn title<'a>(&'a self, catalog: &'a Catalog) -> &'a str {
        catalog.addon_title(&self.addon)
    }

    fn line(&self) -> Minor {
        self.line
    }

    fn version_in(&self, _: &Catalog, cluster: Option<&Cluster>) -> String {
        let stated = cluster.and_then(|cluster| cluster.addons.get(&self.addon)?.application());
        stated.filter(|it| it.minor() == self.line).map_or(self.line.to_string(), Version::to_string)
    }

    fn basis(&self) -> &Basis {
        &self.basis
    }

    fn rules(&self) -> [Rule; 2] {
        [Rule::AddonLimit, Rule::AddonRange]
    }

    /// Rancher's chart of an add-on comes from the running Rancher.
    fn host(&self, rules: &RancherRules, cluster: &Cluster, state: &ClusterState) -> Host {
        let is_ranchers = cluster.addons.get(&self.addon).is_some_and(Addon::is_ranchers);
        Host { rancher: rules.rancher.as_ref().filter(|_| is_ranchers).map(Version::minor), ..state.minor().into() }
    }

    fn is_offered_on(&self, catalog: &Catalog, host: &Host) -> bool {
        let is_in_chart = |rancher| {
            let charts = catalog.chart_lines(&self.addon).iter();
            let mut own = charts.filter(|row| row.rancher.iter().any(|span| span.has_minor(rancher))).peekable();
            own.peek().is_none() || own.any(|row| row.app.as_ref().is_none_or(|span| span.has_minor(self.line)))
        };
        self.works_on(catalog, host) && host.rancher.is_none_or(is_in_chart)
    }

    fn limits(&self) -> Option<&Span> {
        self.enforced.as_ref()
    }

    fn range(&self) -> Option<&Span> {
        self.kubernetes.as_ref()
    }

    /// Where an end of its range is not known, it reaches no lower than the lines before it, and no higher than the
    /// first line after it whose end is known.
    fn suits(&self, catalog: &Catalog, &Host { minor, .. }: &Host) -> bool {
        let lines = catalog.addon_lines(&self.addon);
        let floor = lines.iter().rev().filter(|row| row.line <= self.line).find_map(Component::floor);
        let newest = lines.iter().filter(|row| row.line >= self.line).find_map(AddonLine::newest_minor);
        self.installs_on(minor)
            && floor <= Some(minor)
            && newest.is_none_or(|newest| minor <= newest)
            && !catalog.ended_before(self, minor)
    }

    /// A gate's `needs` gives the oldest line for Rancher's own cluster.
    fn lines_for(&self, catalog: &Catalog, rancher: &Version, state: &ClusterState) -> Option<Span> {
        let gates =
            catalog.gates_of((Action::UpgradeRancher, None)).filter(|gate| gate.addon.as_ref() == Some(&self.addon));
        let needed = gates.filter(|gate| state.role == Role::Local && gate.at.as_ref() <= Some(rancher));
        Some(Span { first: Some(needed.filter_map(|gate| gate.needs).max()?.into()), last: None })
    }

    /// An undated line is as old as the newest Kubernetes that it supports.
    fn is_released(&self, catalog: &Catalog, day: NaiveDate) -> bool {
        let date = self.released.or_else(|| Some(catalog.kubernetes(self.newest_minor()?)?.released));
        date.is_none_or(|date| date.day <= day)
    }

    fn judge(&self, &RancherRules { catalog, .. }: &RancherRules, host: &Host, out: &mut Objections) {
        let (title, line, basis, minor) = (self.title(catalog), self.line, Some(&self.basis), host.minor);
        let mut outside = |how: &dyn Fn() -> String| {
            let text = || format!("{title} {line} {}.", how());
            match catalog.is_raised(Rule::AddonRange) {
                true => out.state_violation(Rule::AddonRange, Gap::Mismatch, basis, text),
                false => out.raise(Weight::Warning, Rule::AddonRange, basis, text),
            }
        };
        match (&self.enforced, &self.kubernetes) {
            (Some(span), _) if !span.has_minor(minor) => {
                out.state_violation(Rule::AddonLimit, Gap::Mismatch, basis, || {
                    let limits = span.in_words();
                    format!(
                        "{title} {line} installs on Kubernetes {limits} only. On {minor} its Helm release is stuck."
                    )
                })
            }
            (_, None) => out.raise(Weight::Warning, Rule::AddonRange, basis, || {
                format!("The catalog does not say which Kubernetes minors {title} {line} supports.")
            }),
            (_, Some(span)) if !span.has_minor(minor) => {
                outside(&|| format!("supports Kubernetes {}, not {minor}", span.in_words()));
            }
            _ if catalog.ended_before(self, minor) => {
                outside(&|| format!("states no newest Kubernetes, and its support ended before {minor} came out"));
            }
            _ if !self.suits(catalog, host) => {
                outside(&|| format!("states no newest Kubernetes, but a later line of it ends before {minor}"));
            }
            _ => {}
        }
    }

    fn judge_step(&self, rules: &RancherRules, from: Option<&dyn Component>, out: &mut Objections) {
        let (title, line, basis) = (self.title(rules.catalog), self.line, Some(&self.basis));
        if !self.is_released(rules.catalog, rules.as_of) {
            out.violation(Rule::PublishedRelease, basis, || {
                format!("As of {}, {title} {line} is not out yet.", rules.as_of)
            });
        }
        if let Some(cause) = &self.avoid {
            out.raise(Weight::Advice, Rule::ReleaseToAvoid, basis, || {
                format!("{title} {line} is one to avoid: {cause}.")
            });
        }
        let Some(from) = from.map(Component::line) else { return };
        if line < from {
            return out.violation(Rule::AddonOrder, basis, || format!("{title} {line} is no upgrade from {from}."));
        }
        let mut skipped =
            rules.catalog.addon_lines(&self.addon).iter().filter(|row| from < row.line && row.line < line);
        let Some(first) =
            skipped.next().filter(|_| !self.upgradable_from.as_ref().is_some_and(|span| span.has_minor(from)))
        else {
            return;
        };
        let broken = out.weight_of(Rule::AddonOrder);
        let (weight, outcome) = match self.skipping {
            Skipping::Discouraged => (Weight::Advice, "which its makers advise against"),
            Skipping::Canary if skipped.next().is_none() => (Weight::Advice, "which needs a canary revision"),
            Skipping::Canary | Skipping::Unsupported => (broken, "which its makers do not support"),
            Skipping::Refused => (broken, "and its upgrade checks for that"),
        };
        out.raise(weight, Rule::AddonOrder, basis, || {
            format!("From {title} {from} to {line} skips {}, {outcome}.", first.line)
        });
        if self.skipping == Skipping::Refused {
            out.leads_to(Breach::Refused);
        }
    }

    fn explain_leaving(&self, catalog: &Catalog, now: Option<&Host>, next: &Host) -> Option<Reason> {
        let (own, [limit, range], minor) = (self.in_words(catalog), self.rules(), next.minor);
        let (rule, text) = match () {
            _ if let Some(now) = now.filter(|now| !self.installs_on(now.minor)) => {
                let repair =
                    "If Helm cannot read its stored release any more, repair that first, with the mapkubeapis plugin.";
                (limit, format!("{own} does not install on {}. {repair}", now.minor))
            }
            _ if now == Some(next) => return None,
            _ if !self.installs_on(minor) => {
                (limit, format!("This has to come before {minor}, where {own} could no longer be upgraded."))
            }
            _ if !self.suits(catalog, next) => {
                (range, format!("The cluster goes on to {minor}, which {own} does not support."))
            }
            _ => return None,
        };
        Some(catalog.reason(rule, Some(&self.basis), text))
    }

    fn explain_step(&self, catalog: &Catalog, from: Option<&dyn Component>) -> Reason {
        let order = match self.skipping {
            _ if from.is_none() => {
                "A new cluster takes any line. The settings and data have to be brought over by hand."
            }
            _ if self.upgradable_from.is_some() => {
                "Its makers allow this step. Read the notes of every line that it passes."
            }
            Skipping::Refused => "It refuses to skip a line. Take the newest patch of each line.",
            _ => "It moves one line at a time. Take the newest patch of each line.",
        };
        let range = self.range().map(|span| format!(" {} supports Kubernetes {}.", self.line, span.in_words()));
        catalog.reason(Rule::AddonOrder, Some(&self.basis), format!("{order}{}", range.unwrap_or_default()))
    }

    fn is_irreversible(&self, catalog: &Catalog) -> bool {
        catalog.addon(&self.addon).is_some_and(|addon| addon.irreversible)
    }

    fn wanted(&self, _: &Catalog, goal: &Targets, _: Option<NaiveDate>) -> Option<Minor> {
        goal.addons.get(&self.addon).copied()
    }

    fn record(&self, _: &Catalog, cluster: &mut Cluster) {
        let addon = cluster.addons.entry(self.addon.clone()).or_default();
        *(if addon.is_ranchers() { &mut addon.upstream } else { &mut addon.version }) = Some(self.line.into());
        addon.kubernetes = None;
    }
}
