//! Scans each cluster's manifests at every step of a plan that changes its platform.

use std::path::Path;

use super::rules::Transition;
use super::{Manifests, Platform, scan_transitions};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::MigrationStage;
use crate::finding::{Finding, Rule, Severity};
use crate::plan::{Plan, PlannedCluster, Step};
use crate::rules::Role;
use crate::sorting::SortSlice;

/// Adds to a plan what breaks in its clusters' `manifests`, each finding on the step that causes it. Manifest paths are
/// relative to `folder`. Returns whether every manifest could be read.
///
/// The findings are warnings or notes, since an error in a plan means that it is blocked.
pub fn scan_along(catalog: &Catalog, plan: &mut Plan, folder: &Path) -> bool {
    let (mut findings, mut is_complete) = (Vec::new(), true);
    for (name, changes) in platform_changes(catalog, plan) {
        let Some(cluster) = plan.start.clusters.iter().find(|cluster| cluster.name == name) else { continue };
        let manifests = Manifests::read(&cluster.manifests.iter().map(|path| folder.join(path)).collect::<Vec<_>>());
        // A cluster that does not change is checked against its current platform.
        let current = Platform::of(cluster).ok().filter(|_| changes.is_empty());
        let pairs: Vec<_> =
            changes.iter().map(|(_, from, to)| (from, to)).chain(current.iter().map(|it| (it, it))).collect();
        let transitions: Vec<_> =
            pairs.iter().map(|&(from, to)| Transition::new(catalog, &manifests, Some(from), to)).collect();
        let scan = scan_transitions(catalog, &manifests, &transitions, &|_| {});
        // Findings in Compose files have no transition. They go on the step that migrates the workloads.
        let migration = changes.iter().position(|(id, ..)| plan.steps[id - 1].action == Action::MigrateWorkloads);
        findings.extend(scan.findings.into_iter().map(|mut finding| {
            let index = finding.step.or(migration).unwrap_or_default();
            if let Some((site, (from, to))) = finding.site.as_mut().filter(|it| it.fix.is_some()).zip(pairs.get(index))
            {
                site.help += &format!(" For the fix, scan its file with --from {} --to {}.", from.spec(), to.spec());
            }
            let step = changes.get(index).map(|&(id, ..)| id);
            Finding { severity: finding.severity.max(Severity::Warning), ..finding.about(Some(&name), step) }
        }));
        is_complete &= scan.unread.is_empty();
        findings.extend(scan.unread.iter().map(|it| {
            Finding::new(Severity::Warning, Rule::Unread, format!("{} was not scanned: {}.", it.place(), it.cause))
                .about(Some(&name), None)
        }));
    }
    plan.findings.extend(findings);
    plan.findings.order_by_key(|finding| finding.severity);
    is_complete
}

/// A step's id, and what the workloads run on before and after it.
type StepPlatforms = (usize, Platform, Platform);

/// For each cluster that has manifests, the steps that change its platform.
fn platform_changes(catalog: &Catalog, plan: &Plan) -> Vec<(String, Vec<StepPlatforms>)> {
    let scanned = plan.start.clusters.iter().filter(|cluster| !cluster.manifests.is_empty());
    let mut all: Vec<_> = scanned.map(|cluster| (cluster.name.clone(), Vec::new())).collect();
    if all.is_empty() {
        return all;
    }
    let mut estate = plan.initial_state(catalog);
    for step @ Step { operation, .. } in &plan.steps {
        let before = estate.replay(operation, |before| before.subject(operation).and_then(workload_platform));
        let after = estate.subject(operation).and_then(workload_platform);
        if let Some((before, after)) = before.zip(after).filter(|(before, after)| before != after)
            && let Some((_, own)) = all.iter_mut().find(|(name, _)| Some(name) == step.cluster.as_ref())
        {
            own.push((step.id, before, after));
        }
    }
    all
}

fn workload_platform(PlannedCluster { state, components, .. }: &PlannedCluster) -> Option<Platform> {
    let has_moved = state.successor.as_ref().is_some_and(|it| it.stage != MigrationStage::Provisioned);
    let state = state.successor_state().filter(|_| has_moved).unwrap_or_else(|| state.clone());
    (!state.is_harvester()).then(|| Platform {
        distribution: Some(state.distribution),
        minor: state.minor(),
        is_provisioned: state.role == Role::Provisioned,
        windows: state.windows,
        addons: components.iter().map(|it| (it.name().into(), it.line())).collect(),
    })
}
