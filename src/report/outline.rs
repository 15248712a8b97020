//! A plan in the order in which people read it, for every format and for the app.

use foldhash::HashMap;

use crate::action::Action;
use crate::catalog::Catalog;
use crate::check::{Check, CheckedStep};
use crate::estate::{Side, UNKNOWN};
use crate::finding::{Applies, Confidence, Finding, Fix, Risk, Severity, Site};
use crate::plan::{Change, Fold, Overlap, Plan, RiskCount, RouteSummary, Step, Verdict};
use crate::rules::ClusterChange;
use crate::text::{count, list};
use crate::version::{Minor, Version};

/// `web.yaml:12`.
pub fn place(finding: &Finding, site: &Site) -> String {
    format!("{}:{}", site.file, finding.line.unwrap_or(1))
}

pub fn safety(fix: &Fix) -> &'static str {
    if fix.safe { "A safe fix, which scan --fix applies:" } else { "A fix to check first, which needs --unsafe:" }
}

fn line(step: &Step) -> (Option<Side>, Option<Minor>) {
    (step.rancher, step.on_rancher.as_ref().map(Version::minor))
}

/// Whether two steps start on the same line of the same Rancher.
pub fn is_under_one_line(one: &Step, other: &Step) -> bool {
    line(one) == line(other)
}

/// The heading of the steps that start on the same line as this one.
pub fn heading(step: &Step) -> String {
    match line(step) {
        (None, None) => "Without Rancher".into(),
        (None, Some(line)) => format!("On Rancher {line}"),
        (Some(_), None) => "A new Rancher".into(),
        (Some(side), Some(line)) => format!("On the {side} Rancher {line}"),
    }
}

/// What a step does, without its versions.
pub fn kind_of(catalog: &Catalog, step: &Step) -> String {
    match (step.change(), step.cluster_kind) {
        (Change::Cluster(ClusterChange::Upgrade(_)), Some((distribution, ..))) => format!("Upgrade {distribution}"),
        (Change::Cluster(ClusterChange::Provision { .. }), _) => "Build the RKE2 cluster".into(),
        (Change::UpgradeRancher(_), _) => "Upgrade Rancher".into(),
        (Change::Component { .. }, _) if step.action == Action::UpgradeNodeOs => "Upgrade the nodes' system".into(),
        (Change::Component { name, .. }, _) => format!("Upgrade {}", catalog.addon_title(name)),
        _ => {
            let title = step.rule.as_ref().and_then(|id| catalog.gate(id)).and_then(|gate| gate.title.split_once(" {"));
            title.and_then(|(start, _)| start.rsplit_once(' ')).map_or(&*step.text, |(start, _)| start).into()
        }
    }
}

/// What to do, and whether that is sure.
pub fn title(step: &Step) -> String {
    format!("{}{}", step.text, if step.check { ", if that applies" } else { "" })
}

/// The title of a piece of work, for like clusters. They may start from different patches.
pub fn title_of_fold(fold: &Fold) -> String {
    let name = |step: &Step| step.addon.clone().unwrap_or_default();
    match (fold.first(), fold.first()[0].cluster_kind) {
        ([step], _) if fold.steps().all(|other| other.text == step.text) => title(step),
        ([step], Some((distribution, ..))) if step.action == Action::UpgradeCluster => {
            format!("Upgrade {distribution} to {}", step.to)
        }
        ([step], _) if step.action == Action::UpgradeAddon => format!("Upgrade {} to {}", name(step), step.to),
        ([step], _) => title(step),
        (steps @ [first, ..], _) if steps.iter().all(|it| it.to == first.to) => {
            format!("Upgrade {} to {}.x", list(steps.iter().map(name), "and"), first.to)
        }
        (steps, _) => format!("Upgrade {}", list(steps.iter().map(|it| format!("{} to {}.x", name(it), it.to)), "and")),
    }
}

/// `shop`, or `12 clusters`.
pub fn subject_of(fold: &Fold) -> String {
    if let [only] = fold.ways[..] { only[0].subject().into() } else { count(fold.ways.len(), "cluster") }
}

/// What has to be known of a step before its reasons.
pub fn cautions(step: &Step) -> impl Iterator<Item = String> {
    let skip = step
        .skip_if_there
        .then(|| "Skip this step if that release runs already. If a later one does, record it and plan again.".into());
    let waiver = (!step.breaks.is_empty())
        .then(|| format!("Unsupported, though nothing refuses it: it waives {}.", list(&step.breaks, "and")));
    skip.into_iter().chain(waiver)
}

pub const ROUTE_HEADINGS: [&str; 6] = ["Route", "Verdict", "Steps", "Hours", "Ends", "APIs lost at once"];

pub fn route_cells(it: &RouteSummary) -> [String; 6] {
    let [steps, removals] = [it.steps, it.removals_at_once].map(|it| it.to_string());
    let end = it.end.map(|it| it.to_string()).unwrap_or_default();
    [it.route.to_string(), it.verdict.to_string(), steps, it.hours.to_string(), end, removals]
}

pub fn check_meaning(check: &Check) -> String {
    let tally = |severity| check.findings.iter().filter(|finding| finding.severity == severity).count();
    match (tally(Severity::Error), tally(Severity::Warning)) {
        (0, 0) => "The order holds.".into(),
        (0, warnings) => format!("The order holds, with {} to read.", count(warnings, "warning")),
        (errors, _) => format!("The order does not hold: {}.", count(errors, "error")),
    }
}

/// ` (read as v1.26.15+rke2r1)`.
pub fn reading(step: &CheckedStep) -> String {
    step.read_as.as_ref().map(|version| format!(" (read as {version})")).unwrap_or_default()
}

/// Where Rancher or a cluster starts, and where it ends if it moves.
pub struct Progression<'a> {
    pub subject: Subject<'a>,
    pub from: String,
    pub to: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject<'a> {
    Rancher(Side),
    Cluster(&'a str),
    Addon(&'a str, &'a str),
    /// The systems of a cluster's nodes.
    Systems(&'a str),
}

pub fn changes(plan: &Plan) -> Vec<Progression<'_>> {
    let (mut ends, mut systems) = (HashMap::default(), HashMap::default());
    for step in &plan.steps {
        let cluster = step.cluster.as_deref().unwrap_or_default();
        let distribution = step.target_version().and_then(Version::distribution).or(step.cluster_kind.map(|it| it.0));
        let distribution = distribution.map(|it| format!("{it} "));
        match step.change() {
            Change::InstallRancher(_) | Change::UpgradeRancher(_) => {
                ends.insert(Subject::Rancher(step.side()), step.to.clone())
            }
            Change::RetireRancher => ends.insert(Subject::Rancher(Side::Old), "retired".into()),
            Change::Cluster(ClusterChange::Upgrade(_) | ClusterChange::Retire) => {
                ends.insert(Subject::Cluster(cluster), distribution.unwrap_or_default() + &step.to)
            }
            Change::Component { .. } if step.action == Action::UpgradeNodeOs => {
                systems.entry(cluster).or_insert(&step.from);
                ends.insert(Subject::Systems(cluster), step.to.clone())
            }
            Change::Component { name, .. } => ends.insert(Subject::Addon(cluster, name), step.to.clone()),
            _ => None,
        };
    }
    let ranchers = [(Side::Old, &plan.start.rancher), (Side::New, &plan.start.new_rancher)].map(|(side, rancher)| {
        let running = rancher
            .as_ref()
            .map(|it| it.version.as_ref().map_or(UNKNOWN.into(), |version| format!("{version} ({})", it.edition)));
        let subject = Subject::Rancher(side);
        Some((subject, running.or(ends.contains_key(&subject).then(|| "none".into()))?))
    });
    let clusters = plan.start.clusters.iter().flat_map(|cluster| {
        let addons = cluster.addons.iter().filter_map(|(name, it)| {
            it.version.as_ref().map(|_| (Subject::Addon(&cluster.name, name), it.whole_version()))
        });
        let system = systems.get(&*cluster.name).map(|&from| (Subject::Systems(&cluster.name), from.clone()));
        [(Subject::Cluster(&cluster.name), cluster.running())].into_iter().chain(system).chain(addons)
    });
    let starts = ranchers.into_iter().flatten().chain(clusters);
    starts.map(|(subject, from)| Progression { subject, from, to: ends.remove(&subject) }).collect()
}

fn verdict_meaning(plan: &Plan) -> &'static str {
    match (plan.verdict, plan.steps.is_empty()) {
        (Verdict::Supported, false) => "The start and every step keep every rule in the catalog.",
        (Verdict::Supported, true) => "There is nothing to do.",
        (Verdict::Unverified, _) => "No known rule is broken, but one could not be checked: read the warnings first.",
        (Verdict::Recovery, _) => "The estate is outside the rules now. The plan takes it back inside first.",
        (Verdict::Blocked, false) => "The errors say what is in the way. The steps go as far as the rules allow.",
        (Verdict::Blocked, true) => "No step can be planned until the errors are dealt with.",
    }
}

/// What the verdict means. The risks come first, so that `supported` is never read as safe.
pub fn verdict_with_risks(plan: &Plan) -> String {
    let RiskCount { apply, unchecked } = plan.risks;
    let (applies, is) = (if apply == 1 { "applies" } else { "apply" }, if unchecked == 1 { "is" } else { "are" });
    let risks = format!("{} {applies}, and {unchecked} {is} unchecked. ", count(apply, "known risk"));
    format!("{}{}", if plan.steps.is_empty() { "" } else { &risks }, verdict_meaning(plan))
}

/// What a step's list says of a risk, unless its own step has said it all. Most that only may apply get their title.
pub fn risk_in_short(risk: &Risk) -> Option<String> {
    match risk.applies {
        Applies::Yes if risk.has_step => risk.afterwards.as_ref().map(|text| format!("Afterwards: {text}")),
        Applies::Yes => Some(risk.in_full()),
        Applies::Unknown if risk.stands_out() => Some(risk.in_full()),
        Applies::Unknown => Some(format!("{}.", risk.title)),
    }
}

/// `applies (outage)`.
pub fn risk_label(risk: &Risk) -> String {
    format!("{} ({})", if risk.applies == Applies::Yes { "applies" } else { "may apply" }, risk.harm)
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
