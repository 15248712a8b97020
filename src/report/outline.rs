//! A plan in the order in which people read it, for every format and for the app.

use std::collections::HashMap;

use crate::finding::{Confidence, Finding};
use crate::plan::{Effect, Overlap, Plan, Step, Verdict};
use crate::rules::Move;
use crate::text::list;
use crate::version::Version;

pub const SKIP_IF_THERE: &str = "Skip this step if that release, or a later one, runs already.";

/// A finding, with every cluster of which the same is said.
#[derive(Debug, Clone)]
pub struct Remark {
    pub finding: Finding,
    pub clusters: Vec<String>,
}

/// A plan's findings, by the step that they are about.
#[derive(Debug, Clone, Default)]
pub struct Remarks {
    by_step: HashMap<Option<usize>, Vec<Remark>>,
}

impl Remarks {
    pub fn of(plan: &Plan) -> Self {
        let (mut remarks, mut places) = (Self::default(), HashMap::new());
        for finding in &plan.findings {
            let list = remarks.by_step.entry(finding.step).or_default();
            let place = *places.entry((finding.step, finding.severity, &finding.text)).or_insert_with(|| {
                list.push(Remark { finding: finding.clone(), clusters: Vec::new() });
                list.len() - 1
            });
            // A step's own cluster goes without saying.
            let own = finding.step.and_then(|id| plan.steps.get(id - 1)?.cluster.as_ref());
            list[place].clusters.extend(finding.cluster.iter().filter(|&cluster| Some(cluster) != own).cloned());
        }
        remarks
    }

    /// Those about no step in particular, the gravest first.
    pub fn general(&self) -> &[Remark] {
        self.by_step.get(&None).map_or(&[], Vec::as_slice)
    }

    pub fn on(&self, step: &Step) -> &[Remark] {
        self.by_step.get(&Some(step.id)).map_or(&[], Vec::as_slice)
    }
}

/// The steps by the Rancher line that they start on, each run with its heading.
pub fn by_line(plan: &Plan) -> impl Iterator<Item = (String, &[Step])> {
    let line = |step: &Step| step.on_rancher.as_ref().map(Version::minor);
    let runs = plan.steps.chunk_by(move |a, b| line(a) == line(b));
    runs.map(move |steps| {
        (line(&steps[0]).map_or("Without Rancher".into(), |line| format!("On Rancher {line}")), steps)
    })
}

/// Where Rancher or a cluster starts, and where it ends if it moves.
pub struct Change<'a> {
    pub cluster: Option<&'a str>,
    pub from: String,
    pub to: Option<String>,
}

pub fn changes(plan: &Plan) -> Vec<Change<'_>> {
    let mut ends = HashMap::new();
    for step in &plan.steps {
        match &step.effect {
            Effect::Rancher(version) => ends.insert(None, version.to_string()),
            Effect::Cluster(Move::Upgrade(_) | Move::Retire, distribution, _) => {
                ends.insert(step.cluster.as_deref(), format!("{distribution} {}", step.to))
            }
            _ => None,
        };
    }
    let rancher = plan.start.rancher.iter().map(|rancher| (None, format!("{} ({})", rancher.version, rancher.edition)));
    let clusters = plan.start.clusters.iter().map(|cluster| (Some(cluster.name.as_str()), cluster.running()));
    rancher.chain(clusters).map(|(cluster, from)| Change { cluster, from, to: ends.remove(&cluster) }).collect()
}

pub fn verdict_meaning(plan: &Plan) -> &'static str {
    match (plan.verdict, plan.steps.is_empty()) {
        (Verdict::Supported, false) => "The start and every step keep every rule in the catalog.",
        (Verdict::Supported, true) => "There is nothing to do.",
        (Verdict::Unverified, _) => "No known rule is broken, but one could not be checked: read the warnings first.",
        (Verdict::Blocked, false) => "The goal is out of reach. The steps go as far as the rules allow.",
        (Verdict::Blocked, true) => "No step can be planned until the errors are dealt with.",
    }
}

/// `moves from RKE1 to RKE2 at 1.22, …`, to follow the cluster's name.
pub fn overlap_in_words(overlap: &Overlap) -> String {
    let Overlap { minor, rke1, rke2, alternatives, .. } = overlap;
    let others = match alternatives.as_slice() {
        [] => String::new(),
        [first, _, .., last] if first.short_of(*last) as usize == alternatives.len() - 1 => {
            format!(" It could also move at {first} to {last}.")
        }
        _ => format!(" It could also move at {}.", list(alternatives, "or")),
    };
    format!("moves to RKE2 at the overlap {minor}, from {rke1} to {rke2}.{others}")
}

/// ` (inferred)`, for a fact that is not the vendor's own word.
pub fn doubt(confidence: Option<Confidence>) -> String {
    confidence.filter(|&it| it != Confidence::Primary).map(|it| format!(" ({it})")).unwrap_or_default()
}
