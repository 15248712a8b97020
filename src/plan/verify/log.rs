//! The findings of a replay.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::finding::{Breach, Finding, Rule, Severity};
use crate::plan::PlannedCluster;
use crate::rules::{ClusterState, Objection, Objections, RancherRules, Weight, nodes_named_by};
use crate::sorting::SortIterator;
use crate::text::some_of;

/// Rules that judge a state repeat themselves for as long as it lasts.
const SAID_ONCE: [Rule; 9] = [
    Rule::KubernetesRange,
    Rule::ListedRelease,
    Rule::Rke1Removed,
    Rule::WindowsSupport,
    Rule::WindowsNodeImages,
    Rule::AddonRange,
    Rule::NodeSystemLimit,
    Rule::NodeSystemNotListed,
    Rule::HarvesterRancher,
];

#[derive(Default)]
pub struct FindingLog<'a> {
    entries: Vec<Objection>,
    said: HashSet<(&'a str, String)>,
    /// The rules that the present step waives.
    waived: BTreeSet<String>,
    pub skips_warnings: bool,
}

impl<'a> FindingLog<'a> {
    pub fn add(
        &mut self,
        objections: impl IntoIterator<Item = Objection>,
        cluster: Option<&PlannedCluster<'a>>,
        step: Option<usize>,
    ) {
        for Objection { weight, is_of_state, mut finding } in objections {
            if self.skips_warnings && weight <= Weight::Warning {
                continue;
            }
            if weight == Weight::Waived {
                self.waived.insert(finding.rule.clone());
            }
            if let Some(cluster) = cluster.filter(|_| weight != Weight::Broken)
                && SAID_ONCE.iter().any(|&rule| finding.is(rule))
                && !self.said.insert((cluster.name(), finding.text.clone()))
            {
                continue;
            }
            finding.nodes =
                cluster.map(|cluster| nodes_named_by(&finding, cluster.spec, &cluster.state)).unwrap_or_default();
            (finding.cluster, finding.step) = (cluster.map(|it| it.name().into()), step);
            // What runs already is neither going to be refused nor going to break.
            if is_of_state && step.is_none() && !finding.is(Rule::AddonLimit) && !finding.is(Rule::NodeSystemLimit) {
                finding.breach = Some(Breach::Unsupported);
            }
            self.entries.push(Objection { weight, is_of_state, finding });
        }
    }

    /// Judges every cluster, and clusters in the same state only once.
    pub fn add_each<'m>(
        &mut self,
        rules: &RancherRules,
        clusters: impl IntoIterator<Item = &'m PlannedCluster<'a>>,
        step: Option<usize>,
        judge: impl Fn(&ClusterState, &mut Objections),
    ) where
        'a: 'm,
    {
        let mut judged = HashMap::default();
        for cluster in clusters {
            let own = judged.entry(&cluster.state).or_insert_with(|| rules.objections(|it| judge(&cluster.state, it)));
            self.add(own.iter().cloned(), Some(cluster), step);
        }
    }

    pub fn take_waived(&mut self) -> Vec<String> {
        std::mem::take(&mut self.waived).into_iter().collect()
    }

    pub fn has_permanent_error(&self) -> bool {
        self.entries.iter().any(|entry| entry.weight == Weight::Broken && !entry.is_of_state)
    }

    pub fn has_errors(&self) -> bool {
        self.entries.iter().any(|entry| entry.finding.severity == Severity::Error)
    }

    pub fn has_unverified(&self) -> bool {
        self.entries.iter().any(|entry| entry.weight == Weight::Unverified)
    }

    /// What the start broke, and steps may have mended.
    pub fn violations_at_start(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.entries.iter_mut().filter(|it| it.is_of_state && it.finding.step.is_none()).map(|it| &mut it.finding)
    }

    /// What could not be checked comes first. If that is about steps, the plan says so before them too.
    pub fn into_findings(mut self) -> Vec<Finding> {
        let unverified = || self.entries.iter().filter(|it| it.weight == Weight::Unverified);
        let on_steps = || unverified().filter_map(|entry| Some((entry.finding.step?, &entry.finding)));
        let ids: Vec<String> = on_steps().map(|(id, _)| id).ordered_set().iter().map(usize::to_string).collect();
        let summary = on_steps().next().map(|(id, first)| {
            let text = match ids.len() {
                1 => format!("Do not rely on step {id}. {}", first.text),
                _ => format!("Do not rely on steps {}. At step {id}: {}", some_of(&ids, 8), first.text),
            };
            Finding { text, ..first.clone().about(None, None) }
        });
        let first = Vec::from_iter(self.entries.extract_if(.., |entry| entry.weight == Weight::Unverified));
        summary.into_iter().chain(first.into_iter().chain(self.entries).map(|entry| entry.finding)).collect()
    }
}
