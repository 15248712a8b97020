//! Findings as they are read: by step, and what is said of many clusters only once.

use indexmap::IndexMap;

use super::outline::place;
use crate::finding::{Finding, Severity};
use crate::plan::{Fold, Plan};
use crate::sorting::SortSlice;

/// A finding, with every cluster of which the same is said.
#[derive(Debug, Clone)]
pub struct Remark {
    pub finding: Finding,
    pub clusters: Vec<String>,
}

/// An index of some findings. A step's remarks are made only when it is shown.
#[derive(Debug, Default)]
pub struct Remarks {
    general: Vec<Remark>,
    /// By the id of a step: the places of the findings about it.
    places: Vec<Vec<usize>>,
}

impl Remarks {
    pub fn of(findings: &[Finding]) -> Self {
        let (mut general, mut places) = (Vec::new(), Vec::new());
        for (place, finding) in findings.iter().enumerate() {
            match finding.step {
                Some(id) => {
                    places.resize_with(places.len().max(id + 1), Vec::new);
                    places[id].push(place);
                }
                None => general.push(finding),
            }
        }
        Self { general: merged(general, None), places }
    }

    /// Those about no step in particular, the gravest first.
    pub fn general(&self) -> &[Remark] {
        &self.general
    }

    /// Those to show above the steps of a check, and those below. Nothing lesser comes between a verdict and its errors.
    pub fn around_steps(&self, holds: bool) -> (&[Remark], &[Remark]) {
        self.general
            .split_at(self.general.iter().take_while(|it| holds || it.finding.severity == Severity::Error).count())
    }

    /// Those of the indexed `findings` that are about a step, the gravest first.
    pub fn on<'f>(&self, findings: &'f [Finding], step: usize) -> impl Iterator<Item = &'f Finding> {
        self.places.get(step).into_iter().flatten().map(|&place| &findings[place])
    }

    /// Those about some like steps, the gravest first. One names its clusters only if it is not about all of them.
    pub fn of_fold(&self, plan: &Plan, fold: &Fold) -> Vec<Remark> {
        let mut remarks = merged(fold.steps().flat_map(|step| self.on(&plan.findings, step.id)), None);
        for Remark { clusters, .. } in &mut remarks {
            clusters.dedup();
            if fold.first()[0].cluster.is_some() && clusters.len() == fold.ways.len() {
                clusters.clear();
            }
        }
        remarks.order_by_key(|it| it.finding.severity);
        remarks
    }
}

/// One remark for each thing that is said. The cluster `own` goes without saying.
pub fn merged<'f>(findings: impl IntoIterator<Item = &'f Finding>, own: Option<&String>) -> Vec<Remark> {
    let mut remarks = IndexMap::<_, _, foldhash::fast::RandomState>::default();
    for finding in findings {
        let remedies: Vec<&String> = finding.remedies.iter().map(|remedy| &remedy.text).collect();
        let site = finding.site.as_ref().map(|it| (&it.file, finding.line, it.column));
        let remark = remarks
            .entry((finding.severity, &finding.text, &finding.nodes, remedies, site))
            .or_insert_with(|| Remark { finding: with_site(finding), clusters: Vec::new() });
        remark.clusters.extend(finding.cluster.iter().filter(|&cluster| Some(cluster) != own).cloned());
    }
    remarks.into_values().collect()
}

/// A finding whose text says where in a manifest it is, and what to do there.
fn with_site(finding: &Finding) -> Finding {
    let Some(site) = &finding.site else { return finding.clone() };
    let text = format!("{}, {}: {} {}", place(finding, site), site.object, finding.text, site.help);
    Finding { text, ..finding.clone() }
}
