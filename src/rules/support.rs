//! End of life. Old estates have to pass through it, so it only gives a warning.

use chrono::NaiveDate;

use super::{ClusterState, Objections, RancherRules, Weight, advisories};
use crate::finding::Rule;
use crate::lifecycle::Period;
use crate::version::Version;

impl<'a> RancherRules<'a> {
    pub fn rancher_period(&self) -> Option<Period<'a>> {
        Some(Period::rancher(self.catalog, self.rancher.as_ref()?.minor()))
    }

    /// The period of the cluster's whole distribution, if that has an end.
    pub fn distribution_period(&self, state: &ClusterState) -> Option<Period<'a>> {
        Period::distribution(self.catalog, state.distribution, state.has_windows())
    }

    /// The periods of a cluster's distribution, minor version and Windows releases.
    pub fn periods(&self, state: &ClusterState) -> Vec<Period<'a>> {
        Period::in_cluster(self.catalog, Some(state.distribution), Some(state.minor()), &state.windows)
    }

    /// What is said of the Rancher that a plan ends on. It has to be in support on the day `through`, if one is given.
    pub fn judge_last_rancher(&self, through: Option<NaiveDate>, out: &mut Objections) {
        self.judge_periods(self.rancher_period(), through, out);
        advisories::at_end(self, out);
        if let Some(newest) = self.rancher.as_ref().and_then(|version| self.newer_with_prime(version)) {
            out.raise(Weight::Warning, Rule::PrimeOnly, Some(&newest.basis), || {
                let newest = &newest.version;
                format!("The later patches of Rancher {}, up to {newest}, are for Prime only.", newest.minor())
            });
        }
    }

    /// The same for the state that a cluster ends in.
    pub fn judge_last_state(&self, state: &ClusterState, through: Option<NaiveDate>, out: &mut Objections) {
        self.judge_periods(self.periods(state), through, out);
        if self.would_read_as_outside(state) {
            out.raise(Weight::Unverified, Rule::ImportedOnly, None, || {
                "The plan ends inside the rules only if the cluster is imported. Write managed = \"imported\".".into()
            });
        }
        if let Some(period) =
            self.distribution_period(state).filter(|it| it.lifetime.is_over(self.as_of) == Some(false))
        {
            out.raise(Weight::Warning, Rule::EndOfLife, period.lifetime.basis(), || {
                format!("The cluster stays on {}.", period.named(self.as_of))
            });
        }
    }

    pub fn judge_periods(
        &self,
        periods: impl IntoIterator<Item = Period<'a>>,
        through: Option<NaiveDate>,
        out: &mut Objections,
    ) {
        for period in periods {
            let (rule, basis) = (Rule::EndOfLife, period.lifetime.basis());
            let text = || format!("The plan ends with {}.", period.named(self.as_of));
            match period.lifetime.is_over(through.unwrap_or(self.as_of)) {
                Some(false) => {}
                Some(true) => out.deviation(Weight::Warning, rule, basis, text),
                None => out.raise(through.map_or(Weight::Note, |_| Weight::Unverified), rule, basis, text),
            }
        }
    }
}

/// Upgrading Windows nodes that their vendor no longer builds for is the riskiest step of an old estate's plan.
pub fn upgrade(rules: &RancherRules, state: &ClusterState, target: &Version, out: &mut Objections) {
    let end = rules.catalog.distribution_end(state.distribution, state.has_windows());
    let has_images = rules.catalog.release(target).is_some_and(|release| release.windows == Some(true));
    if let Some(end) = end.filter(|end| has_images && end.windows && end.eol.day < rules.as_of) {
        out.raise(Weight::Warning, Rule::WindowsNodeImages, None, || {
            let how = rules.rancher.as_ref().map_or("", |_| ", through Rancher's API or YAML editor if its list does not show it");
            format!(
                "Support for {} with Windows nodes ended on {}, and the newest patches have no Windows images. Set exactly \
                 this release{how}.",
                state.distribution, end.eol
            )
        });
    }
}
