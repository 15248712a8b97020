//! Turns a cluster's moves into steps, each with its reasons.

use std::collections::HashMap;
use std::rc::Rc;

use super::graph::{Graph, StopId};
use super::path::{Leg, Path};
use super::step::{Action, Effect, Step};
use crate::catalog::{Basis, Catalog, Isolation};
use crate::finding::{Confidence, Reason, Rule};
use crate::rules::{Move, Objections, Role, Rules, State};
use crate::text::list;
use crate::version::{Distribution, Minor, Version, WindowsRelease};

/// A reason that rests on `basis`, or else on the rule's own source.
pub fn reason(catalog: &Catalog, rule: Rule, basis: Option<&Basis>, text: impl Into<String>) -> Reason {
    let basis = catalog.grounds(rule, basis);
    Reason {
        rule: rule.to_string(),
        text: text.into(),
        source: basis.map(|basis| catalog.address(basis)).unwrap_or_default(),
        confidence: basis.map_or(Confidence::Inferred, |basis| basis.confidence),
    }
}

/// The steps of each leg, with the overlap ahead of it. Most paths run together sooner or later.
#[derive(Default)]
pub struct Narrations(HashMap<(Leg, Option<Minor>), Rc<[Step]>>);

impl Narrations {
    /// The steps of a path's legs, by the stop at which they are taken.
    pub fn of(&mut self, graph: &Graph, stops: &[StopId], path: &Path) -> Vec<Vec<Rc<[Step]>>> {
        let provision = path.legs.iter().find(|leg| matches!(leg.step, Move::Provision { .. }));
        let mut stages = vec![Vec::new(); stops.len()];
        for leg in &path.legs {
            let state = graph.state(leg.from);
            let overlap = provision.filter(|_| state.is_rke1()).map(|leg| graph.state(leg.from).minor());
            let steps = self.0.entry((leg.clone(), overlap)).or_insert_with(|| {
                let rules = graph.rules(stops[leg.stage]);
                let next = stops.get(leg.stage + 1).map(|&next| graph.rules(next));
                Narrator { graph, rules, next, overlap, state }.steps(&leg.step).into()
            });
            stages[leg.stage].push(Rc::clone(steps));
        }
        stages
    }
}

struct Narrator<'n> {
    graph: &'n Graph<'n>,
    rules: &'n Rules<'n>,
    /// The rules under the Rancher that comes next.
    next: Option<&'n Rules<'n>>,
    /// The minor at which the cluster is going to leave RKE1.
    overlap: Option<Minor>,
    state: &'n State,
}

impl Narrator<'_> {
    fn reason(&self, rule: Rule, basis: Option<&Basis>, text: impl Into<String>) -> Reason {
        reason(self.rules.catalog, rule, basis, text)
    }

    fn steps(&self, step: &Move) -> Vec<Step> {
        let after = self.state.after(step);
        let new = after.successor_state().unwrap_or_else(|| after.clone());
        let main = match step {
            Move::Upgrade(target) => self.upgrade(target),
            Move::ReplaceWindows { from, to } => self.replace_windows(from, to),
            Move::Provision { .. } => self.provision(&new),
            _ => self.migration(step, &new.version),
        };
        let mut steps: Vec<Step> = match step {
            Move::ReplaceWindows { from, to } => {
                self.rebuild_images(from, std::slice::from_ref(to)).into_iter().collect()
            }
            Move::MigrateWorkloads => {
                self.state.windows.iter().filter_map(|from| self.rebuild_images(from, &new.windows)).collect()
            }
            _ => Vec::new(),
        };
        steps.push(Step { effect: Effect::Cluster(step.clone(), new.distribution, new.minor()), ..main });
        steps
    }

    /// What the next Rancher has against the cluster as it is, by any of these rules.
    fn deadline(&self, rules: &[Rule]) -> Option<Reason> {
        let next = self.next?;
        let mut barring = Objections::barring(next.catalog, |out| next.judge_passenger(self.state, out));
        let finding = barring.find(|finding| rules.iter().any(|&rule| finding.is(rule)))?;
        let text = format!("This has to come before Rancher moves. {}", finding.text);
        Some(Reason { rule: finding.rule, text, source: finding.source?, confidence: finding.confidence? })
    }

    fn upgrade(&self, target: &Version) -> Step {
        let State { distribution, version: from, .. } = self.state;
        let reasons = [
            self.purpose(target),
            Some(self.order(target)),
            self.choice(target),
            self.etcd_stop(target),
            self.windows_images(target),
        ];
        let text = format!("Upgrade {distribution} from {from} to {target}");
        let step = Step::new(Action::UpgradeCluster, from, target, text, reasons.into_iter().flatten().collect());
        Step { skip_if_there: from.could_be(target), ..step.keyed_by(target) }
    }

    fn purpose(&self, target: &Version) -> Option<Reason> {
        let deadline = self.deadline(&[Rule::KubernetesRange, Rule::ListedRelease, Rule::WindowsSupport]);
        let to_overlap = self.overlap.map(|minor| {
            self.reason(
                Rule::Rke1Overlap,
                None,
                format!("RKE1 goes as far as {minor}, the overlap, where RKE2 takes over."),
            )
        });
        let for_goal = || {
            let arrived = State { version: target.clone(), ..self.state.clone() };
            let range = self.rules.range_for(&arrived)?;
            let text =
                format!("The goal is {}, and {}.", self.graph.aim.goal, self.rules.describe_range(&arrived, range));
            Some(self.reason(Rule::KubernetesRange, Some(&range.basis), text))
        };
        // A deadline that no release of RKE1 could meet is the reason to migrate, and not to upgrade.
        let is_met_by_rke1 = self.overlap.is_none() || !self.state.has_windows();
        deadline.filter(|_| is_met_by_rke1).or(to_overlap).or_else(for_goal)
    }

    /// Why this minor.
    fn order(&self, target: &Version) -> Reason {
        let (minor, distribution) = (target.minor(), self.state.distribution);
        let (rule, text) = match (minor == self.state.minor(), self.overlap == Some(minor)) {
            (true, true) => (Rule::Rke1Overlap, "Both clusters should run the same patch.".into()),
            (true, false) => {
                (Rule::PatchStop, "The newest patch of a minor has its fixes, and is the one to upgrade from.".into())
            }
            (false, _) if distribution.is_hosted() => {
                (Rule::OneMinor, format!("Kubernetes moves one minor at a time, and {distribution} picks the patch."))
            }
            (false, _) => (Rule::OneMinor, "Kubernetes moves one minor at a time.".into()),
        };
        self.reason(rule, None, text)
    }

    /// Why this release of it.
    fn choice(&self, target: &Version) -> Option<Reason> {
        let (release, minor) = (self.rules.catalog.release(target)?, target.minor());
        let lister = self.rules.rancher.as_ref().filter(|rancher| release.is_listed_by(rancher));
        let is = |chosen: Option<Version>| chosen.as_ref() == Some(target);
        let among = match lister {
            _ if self.overlap == Some(minor) && is(self.rules.newest_in_common(self.state, minor)) => {
                " whose patch RKE2 has too".into()
            }
            _ if !is(self.rules.newest_usable(self.state, minor)) => " that the next Rancher lists too".into(),
            Some(rancher) => format!(" that Rancher {rancher} lists"),
            None => String::new(),
        };
        let doubt = release.basis.note.as_deref().filter(|_| release.basis.confidence != Confidence::Primary);
        let text = format!("{target} is the newest usable release of {minor}{among}. {}", doubt.unwrap_or_default());
        let rule = if lister.is_some() { Rule::ListedRelease } else { Rule::PublishedRelease };
        Some(self.reason(rule, Some(&release.basis), text.trim_end()))
    }

    fn etcd_stop(&self, target: &Version) -> Option<Reason> {
        let stop = self.rules.pending_etcd_stop(self.state)?;
        let etcd = self.rules.catalog.etcd(self.state.distribution, target).filter(|&etcd| *etcd >= stop.through)?;
        let text = format!(
            "It has etcd {etcd}. A cluster that takes etcd {} without running {} first can lose its quorum.",
            stop.before, stop.through
        );
        Some(self.reason(Rule::EtcdStop, Some(&stop.basis), text))
    }

    fn windows_images(&self, target: &Version) -> Option<Reason> {
        let newest = self.rules.catalog.releases(self.state.distribution, target.minor()).last()?;
        (self.state.has_windows() && newest.windows == Some(false) && self.rules.can_obtain(newest)).then(|| {
            let text = format!("Do not take {}, the newest: it has no Windows images.", newest.version);
            self.reason(Rule::WindowsNodeImages, None, text)
        })
    }

    fn replace_windows(&self, from: &WindowsRelease, to: &WindowsRelease) -> Step {
        let (catalog, distribution) = (self.rules.catalog, self.state.distribution);
        let basis = catalog.windows_support(distribution, to).next().map(|row| &row.basis);
        let general = format!(
            "The way ahead has no place for Windows {from}, and {to} is the nearest long-term release that {distribution} takes."
        );
        let reasons = self.deadline(&[Rule::WindowsSupport]).into_iter().chain([self.reason(
            Rule::WindowsSupport,
            basis,
            general,
        )]);
        let text = format!("Replace the Windows {from} nodes with Windows {to} nodes");
        Step::new(Action::ReplaceWindowsNodes, from, to, text, reasons.collect()).keyed_by(from)
    }

    /// The step for images that were built for `from` and run on none of `hosts`.
    fn rebuild_images(&self, from: &WindowsRelease, hosts: &[WindowsRelease]) -> Option<Step> {
        let catalog = self.rules.catalog;
        let runs_on = |host| catalog.windows_image(host, from).is_some_and(|row| row.isolation == Isolation::Process);
        let to = hosts.first().filter(|_| !hosts.iter().any(runs_on))?;
        let why = format!(
            "An image built for Windows {from} does not run on a {to} node. Keep the old tags until the old nodes are gone."
        );
        let reason = self.reason(Rule::WindowsImage, catalog.windows_image(to, from).map(|row| &row.basis), why);
        let step =
            Step::new(Action::Prepare, from, to, format!("Rebuild the Windows {from} images for {to}"), vec![reason]);
        Some(Step { rule: Some(Rule::WindowsImage.to_string()), ..step.keyed_by(Rule::WindowsImage).keyed_by(from) })
    }

    fn provision(&self, new: &State) -> Step {
        let (old, minor) = (&self.state.version, new.minor());
        let nodes = if new.has_windows() {
            format!(" with Windows {} nodes", list(&new.windows, "and"))
        } else {
            String::new()
        };
        let text = match new.role {
            Role::Provisioned => format!("Provision RKE2 {}{nodes}", new.version),
            Role::Imported => format!("Build and register RKE2 {}{nodes}", new.version),
            Role::Local | Role::Standalone => format!("Build RKE2 {}{nodes}", new.version),
        };
        let which = match new.role {
            Role::Local => "the highest minor, of those that the goal takes it to anyway,",
            _ => "the lowest minor, from the cluster's own up,",
        };
        let windows = if new.has_windows() { " with Windows nodes" } else { "" };
        let overlap = format!(
            "RKE1 cannot be converted, so a new cluster is built beside it. {minor} is {which} that RKE1 and RKE2 both offer{windows}."
        );
        let cni = new.windows.first().and_then(|release| {
            let row = self.rules.catalog.windows_admission(
                Distribution::Rke2,
                release,
                self.rules.rancher.as_ref(),
                minor,
            )?;
            let text = format!(
                "Choose {} as its network plugin, which RKE2 {minor} supports on Windows nodes.",
                row.cni.as_ref()?
            );
            Some(self.reason(Rule::WindowsSupport, Some(&row.basis), text))
        });
        let ended = self.rules.distribution_ending(self.state).map(|ending| {
            self.reason(Rule::EndOfLife, ending.lifetime.basis(), format!("{}.", ending.describe(self.rules.as_of)))
        });
        let deadline = self.deadline(&[Rule::Rke1Removed, Rule::WindowsSupport]);
        let reasons = [Some(self.reason(Rule::Rke1Overlap, None, overlap)), deadline.or(ended), cni];
        Step::new(Action::ProvisionCluster, old, &new.version, text, reasons.into_iter().flatten().collect())
    }

    fn migration(&self, step: &Move, new: &Version) -> Step {
        let (action, text, why) = match (step, self.state.role) {
            (Move::RestoreRancher, _) => (
                Action::MoveRancher,
                "Move Rancher to RKE2 by backup and restore",
                "A restore is the supported way to give Rancher a new cluster. It carries no other application.",
            ),
            (Move::MigrateWorkloads, _) => (
                Action::MigrateWorkloads,
                "Move the workloads to RKE2",
                "Nothing follows by itself: not the workloads, their data, their scheduling rules or their access rights.",
            ),
            (Move::Validate, Role::Local) => (
                Action::Validate,
                "Validate Rancher on RKE2",
                "Until every downstream cluster is active again, the old cluster is the way back.",
            ),
            (Move::Validate, _) => (
                Action::Validate,
                "Validate the workloads on RKE2",
                "Until they have passed under real traffic, the RKE1 cluster is the way back.",
            ),
            _ => (Action::RetireCluster, "Retire the RKE1 cluster", "The RKE2 cluster now does all of its work."),
        };
        let rule = self.state.migration_rule();
        Step::new(action, &self.state.version, new, text.into(), vec![self.reason(rule, None, why)])
    }
}
