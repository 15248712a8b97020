//! Windows nodes need a distribution and a Rancher that take their release, and images to run.

use super::{ClusterChange, ClusterState, Gap, Objections, RancherRules, Weight};
use crate::catalog::{Channel, Status, WindowsSupport};
use crate::finding::Rule;
use crate::sorting::SortSlice;
use crate::text::join;
use crate::version::{Distribution, WindowsRelease};

impl<'a> RancherRules<'a> {
    /// Whether `new` is a step forward from `old`. From a short-lived release, any other is.
    pub fn supersedes(&self, new: &WindowsRelease, old: &WindowsRelease) -> bool {
        let servers = self.catalog.windows_server(new).zip(self.catalog.windows_server(old));
        new != old && servers.is_some_and(|(new, old)| old.channel != Channel::Ltsc || new.build > old.build)
    }

    /// The long-term releases that could take the place of such nodes, oldest first.
    fn later_windows(
        &self,
        distribution: Distribution,
        old: &WindowsRelease,
    ) -> impl Iterator<Item = &'a WindowsRelease> {
        self.catalog
            .long_term_windows(distribution)
            .map(|new| &new.release)
            .filter(move |new| self.supersedes(new, old))
    }

    /// Replaces the nodes of one release by the nearest that will do, or by the `wanted` one, which is not passed.
    pub fn windows_replacements(
        &self,
        state: &ClusterState,
        from: &WindowsRelease,
        wanted: Option<&WindowsRelease>,
    ) -> Vec<ClusterChange> {
        let allowed = |releases: &mut dyn Iterator<Item = &WindowsRelease>| {
            let changes = releases.map(|to| ClusterChange::ReplaceWindows { from: from.clone(), to: to.clone() });
            self.first_allowed(changes, |change, out| self.judge_change(state, change, out))
        };
        let is_short_of_goal = |new: &&WindowsRelease| wanted.is_none_or(|wanted| self.supersedes(wanted, new));
        let nearest = allowed(&mut self.later_windows(state.distribution, from).filter(is_short_of_goal));
        nearest.into_iter().chain(allowed(&mut wanted.into_iter().filter(|new| self.supersedes(new, from)))).collect()
    }

    /// The Windows releases of the RKE2 cluster that takes over from this one.
    pub fn successor_windows(&self, state: &ClusterState, wanted: Option<&WindowsRelease>) -> Vec<WindowsRelease> {
        let is_taken = |release: &WindowsRelease| {
            self.catalog.long_term_windows(Distribution::Rke2).any(|it| it.release == *release)
        };
        let on_rke2 = |release: &WindowsRelease| {
            let wanted = wanted.filter(|new| is_taken(new) && self.supersedes(new, release));
            let needed = || self.later_windows(Distribution::Rke2, release).next().filter(|_| !is_taken(release));
            wanted.or_else(needed).unwrap_or(release).clone()
        };
        let mut releases: Vec<_> = state.windows.iter().map(on_rke2).collect();
        releases.order();
        releases.dedup();
        releases
    }
}

pub fn state(rules: &RancherRules, state: &ClusterState, out: &mut Objections) {
    for release in &state.windows {
        support(rules, state, release, out);
    }
    if state.has_windows() {
        node_images(rules, state, out);
    }
}

fn support(rules: &RancherRules, state: &ClusterState, release: &WindowsRelease, out: &mut Objections) {
    let (distribution, minor) = (state.distribution, state.minor());
    let rows = || rules.catalog.windows_support(distribution, release);
    let gap = || {
        let lies_ahead = |row: &WindowsSupport| {
            row.kubernetes
                .first
                .as_ref()
                .is_some_and(|first| minor < first.minor() && row.admits(rules.rancher.as_ref(), first.minor()))
        };
        if rows().any(lies_ahead) { Gap::Behind } else { Gap::Mismatch }
    };
    match (rules.catalog.windows_admission(distribution, release, rules.rancher.as_ref(), minor), rows().next()) {
        (Some(row), _) if row.status == Status::Preview => {
            out.raise(Weight::Warning, Rule::WindowsSupport, Some(&row.basis), || {
                format!("Windows {release} on {distribution} {minor} is only a preview here.")
            });
        }
        (Some(_), _) => {}
        (None, Some(row)) => out.state_violation(Rule::WindowsSupport, gap(), Some(&row.basis), || {
            let places: Vec<String> =
                rows().filter(|row| row.status != Status::Unsupported).map(WindowsSupport::bounds_in_words).collect();
            let rancher = rules.rancher.as_ref().map(|rancher| format!(" under Rancher {rancher}")).unwrap_or_default();
            match places.as_slice() {
                [] => format!("{distribution} does not take Windows {release} nodes."),
                _ => format!(
                    "{distribution} {minor}{rancher} does not take Windows {release} nodes. They need {}.",
                    join(places, ", or ")
                ),
            }
        }),
        (None, None) => {
            // A cloud refuses a node pool that it cannot run, so the gap cannot lead to harm there.
            let weight = if distribution.is_hosted() { Weight::Warning } else { Weight::Unverified };
            out.raise(weight, Rule::WindowsSupport, None, || {
                format!("The catalog does not say whether {distribution} takes Windows {release} nodes.")
            });
        }
    }
}

fn node_images(rules: &RancherRules, state: &ClusterState, out: &mut Objections) {
    let (catalog, version) = (rules.catalog, &state.version);
    let matching = || catalog.releases_matching(state.distribution, version);
    if matching().any(|release| release.windows != Some(false)) {
        return;
    }
    if matching().next().is_some() {
        out.state_violation(Rule::WindowsNodeImages, Gap::Mismatch, None, || {
            let last = catalog.releases(state.distribution, state.minor()).iter().rfind(|it| it.windows == Some(true));
            let last =
                last.map(|release| format!(" The last that has them is {}.", release.version)).unwrap_or_default();
            format!(
                "No Windows images were built for {} {version}, so its Windows nodes cannot start.{last}",
                state.distribution
            )
        });
    } else if catalog.nearest_fact(state.distribution, version, |release| release.windows) == Some(false) {
        out.raise(Weight::Unverified, Rule::WindowsNodeImages, None, || {
            format!("{version} probably has no Windows images: the release before it has none.")
        });
    }
}

pub fn arrival(rules: &RancherRules, state: &ClusterState, out: &mut Objections) {
    if state.has_windows()
        && let Some(release) = rules.catalog.release(&state.version).filter(|release| release.windows.is_none())
    {
        out.raise(Weight::Unverified, Rule::WindowsNodeImages, Some(&release.basis), || {
            format!("The catalog does not say whether Windows images were built for {}.", release.version)
        });
    }
}

pub fn replacement(
    rules: &RancherRules,
    state: &ClusterState,
    old: &WindowsRelease,
    release: &WindowsRelease,
    out: &mut Objections,
) {
    if !state.windows.contains(old) {
        out.violation(Rule::WindowsSupport, None, || format!("The cluster has no Windows {old} nodes."));
    }
    // The old nodes' violations do not excuse the new ones.
    if rules.violations(state).cover(Rule::WindowsSupport, Gap::Mismatch) {
        support(rules, state, release, out);
    }
    let server = rules.catalog.windows_server(release);
    if server.is_none_or(|server| server.released.day > rules.as_of) {
        out.violation(Rule::PublishedRelease, server.map(|server| &server.basis), || {
            format!("As of {}, Windows {release} is not known to be out.", rules.as_of)
        });
    }
}
