//! Helm refuses Rancher's chart on a local cluster that its `kubeVersion` excludes.

use super::{Objections, Role, Rules, State, Weight};
use crate::finding::Rule;

pub fn passenger(rules: &Rules, state: &State, out: &mut Objections) {
    let Some(rancher) = rules.rancher.as_ref().filter(|_| state.role == Role::Local) else { return };
    let Some((constraint, basis)) = rules.catalog.chart_constraint(rancher) else { return };
    // To semver a vendor's suffix is a pre-release, which no constraint matches.
    let (minor, patch) = (state.minor(), state.version.patch().unwrap_or_default());
    if !constraint.matches(&semver::Version::new(minor.major.into(), minor.number.into(), patch.into())) {
        out.raise(Weight::Broken, Rule::ChartCeiling, Some(basis), || {
            format!("The chart of Rancher {rancher} installs on Kubernetes {constraint} only, so Helm will refuse it on {minor}.")
        });
    }
}
