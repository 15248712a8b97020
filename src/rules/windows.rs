//! Windows nodes need a distribution and a Rancher that take their release, and images to run.

use super::{Objections, Rules, State, Weight};
use crate::catalog::{Channel, Status, WindowsSupport};
use crate::finding::Rule;
use crate::text::join;
use crate::version::{Distribution, WindowsRelease};

impl<'a> Rules<'a> {
    /// What takes the place of such nodes: for a short-lived release the oldest long-term one, else the next.
    pub fn windows_replacement(
        &self,
        distribution: Distribution,
        release: &WindowsRelease,
    ) -> Option<&'a WindowsRelease> {
        let old = self.catalog.windows_server(release)?;
        let mut long_term = self.catalog.long_term_windows(distribution);
        long_term.find(|new| old.channel != Channel::Ltsc || new.build > old.build).map(|new| &new.release)
    }

    /// The Windows releases of the RKE2 cluster that takes over from this one.
    pub fn successor_windows(&self, state: &State) -> Vec<WindowsRelease> {
        let on_rke2 = |release: &WindowsRelease| {
            let is_kept = self.catalog.long_term_windows(Distribution::Rke2).any(|server| server.release == *release);
            self.windows_replacement(Distribution::Rke2, release).filter(|_| !is_kept).unwrap_or(release).clone()
        };
        let mut releases: Vec<_> = state.windows.iter().map(on_rke2).collect();
        releases.sort();
        releases.dedup();
        releases
    }
}

pub fn state(rules: &Rules, state: &State, out: &mut Objections) {
    for release in &state.windows {
        support(rules, state, release, out);
    }
    if state.has_windows() {
        node_images(rules, state, out);
    }
}

fn support(rules: &Rules, state: &State, release: &WindowsRelease, out: &mut Objections) {
    let (distribution, minor) = (state.distribution, state.minor());
    let rows = || rules.catalog.windows_support(distribution, release);
    match (rules.catalog.windows_admission(distribution, release, rules.rancher.as_ref(), minor), rows().next()) {
        (Some(row), _) if row.status == Status::Preview => {
            out.raise(Weight::Warning, Rule::WindowsSupport, Some(&row.basis), || {
                format!("Windows {release} on {distribution} {minor} is only a preview here.")
            });
        }
        (Some(_), _) => {}
        (None, Some(row)) => out.raise(Weight::Broken, Rule::WindowsSupport, Some(&row.basis), || {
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

fn node_images(rules: &Rules, state: &State, out: &mut Objections) {
    let (catalog, version) = (rules.catalog, &state.version);
    let matching = || catalog.releases_matching(state.distribution, version);
    if matching().any(|release| release.windows != Some(false)) {
        return;
    }
    if matching().next().is_some() {
        out.raise(Weight::Broken, Rule::WindowsNodeImages, None, || {
            format!(
                "No Windows images were built for {} {version}, so its Windows nodes cannot start.",
                state.distribution
            )
        });
    } else if catalog.nearest_fact(state.distribution, version, |release| release.windows) == Some(false) {
        out.raise(Weight::Unverified, Rule::WindowsNodeImages, None, || {
            format!("{version} probably has no Windows images: the release before it has none.")
        });
    }
}

pub fn arrival(rules: &Rules, state: &State, out: &mut Objections) {
    if state.has_windows()
        && let Some(release) = rules.catalog.release(&state.version).filter(|release| release.windows.is_none())
    {
        out.raise(Weight::Unverified, Rule::WindowsNodeImages, Some(&release.basis), || {
            format!("The catalog does not say whether Windows images were built for {}.", release.version)
        });
    }
}

pub fn replacement(rules: &Rules, release: &WindowsRelease, out: &mut Objections) {
    let server = rules.catalog.windows_server(release);
    if server.is_none_or(|server| server.released.day > rules.as_of) {
        out.raise(Weight::Broken, Rule::PublishedRelease, server.map(|server| &server.basis), || {
            format!("As of {}, Windows {release} is not known to be out.", rules.as_of)
        });
    }
}
