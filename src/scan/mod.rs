//! Finds what breaks in manifests between one platform and another, where it is, and how to fix it.

mod along;
mod cattle;
mod edit;
mod fix;
pub(crate) mod helm_release;
mod kustomize;
mod manifests;
mod objects;
mod os;
pub(crate) mod patch;
mod platform;
mod pod;
mod rules;
mod silence;
mod site;
mod tree;

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use serde::Serialize;

pub use self::along::scan_along;
use self::edit::Editor;
pub(crate) use self::fix::Fixed;
pub(crate) use self::manifests::{File, MAX_FILE_MIB};
pub use self::manifests::{Manifests, Unread};
pub use self::platform::Platform;
use self::rules::{Issue, Transition, crd_group};
use self::tree::{Document, Node};
use crate::catalog::Catalog;
use crate::finding::{Finding, Severity};
use crate::io::json::FORMAT;

/// What a scan found. It serializes to the JSON that `ranchpath scan` prints.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "scan")]
#[non_exhaustive]
pub struct Scan {
    format: u32,
    /// How many files were read.
    pub files: usize,
    /// How many objects and Compose services were judged.
    pub objects: usize,
    /// How many documents were plainly no manifests.
    pub passed_over: usize,
    /// In the order of the files.
    pub findings: Vec<Finding>,
    /// Those that a manifest silences.
    pub silenced: Vec<Finding>,
    /// What could not be judged.
    pub unread: Vec<Unread>,
}

/// Checks manifests against the platform `to`. `from` is the current platform, if known.
pub fn scan(catalog: &Catalog, manifests: &Manifests, from: Option<&Platform>, to: &Platform) -> Scan {
    scan_with(catalog, manifests, from, to, &|_| {})
}

/// Like [`scan`], and calls `progress` with the size in bytes of each document.
pub(crate) fn scan_with(
    catalog: &Catalog,
    manifests: &Manifests,
    from: Option<&Platform>,
    to: &Platform,
    progress: &(dyn Fn(usize) + Sync),
) -> Scan {
    let mut scan = scan_transitions(catalog, manifests, &[Transition::new(catalog, manifests, from, to)], progress);
    scan.findings.iter_mut().chain(&mut scan.silenced).for_each(|finding| finding.step = None);
    scan
}

/// Each file that fixes would change, with its new text, or `None` if the result failed its check.
pub(crate) fn fixes<'m>(
    catalog: &Catalog,
    manifests: &'m Manifests,
    from: Option<&Platform>,
    to: &Platform,
    allows_unsafe: bool,
) -> Vec<(&'m File, Option<Fixed>)> {
    let transition = Transition::new(catalog, manifests, from, to);
    let fixed = manifests.files.par_iter().map(|file| (file, fix::file(file, &transition, allows_unsafe)));
    fixed.filter(|(_, fixed)| fixed.as_ref().is_none_or(|it| !it.changes.is_empty())).collect()
}

/// For each pod in `text`, the kinds of node on which it can be scheduled.
pub fn landings(catalog: &Catalog, text: &str, platform: &Platform) -> Vec<Vec<String>> {
    let (hosts, mut all) = (platform::Hosts::of(catalog, platform), Vec::new());
    objects::each_in_file(text, &mut |object| {
        for pod in pod::Pod::all_in(object.node) {
            all.push(pod.eligible_nodes(&hosts).0.iter().map(ToString::to_string).collect());
        }
    });
    all
}

/// The result of scanning one document.
#[derive(Default)]
struct DocumentScan<'t> {
    objects: usize,
    /// A finding that has an API group applies only if some CRD of that group is unapproved.
    findings: Vec<(Finding, Option<String>)>,
    unapproved: Vec<String>,
    rest: objects::NonObjects<'t>,
}

/// Sets each finding's `step` to the index of the first transition on which the finding is most severe.
fn scan_transitions<'m>(
    catalog: &Catalog,
    manifests: &'m Manifests,
    transitions: &[Transition],
    progress: &(dyn Fn(usize) + Sync),
) -> Scan {
    let documents =
        |file: &'m File| tree::documents(&file.contents.text).into_par_iter().map(move |document| (file, document));
    let judge = |(file, document): (_, Document<'m>)| {
        progress(document.text.len());
        (file, judge(file, document, transitions))
    };
    let parts: Vec<(&File, DocumentScan)> = manifests.files.par_iter().flat_map(documents).map(judge).collect();

    let mut scan =
        Scan { format: FORMAT, files: manifests.files.len(), unread: manifests.unread.clone(), ..Scan::default() };
    let patched = "its patches and other changes are not applied: scan the output of `kubectl kustomize`";
    scan.unread.extend(manifests.patching_kustomizations().map(|file| Unread::new(&file.name, None, patched.into())));
    scan.unread.extend(kustomize::Kustomizations::among(manifests).incomplete(manifests));
    let unapproved: HashSet<String> = parts.iter().flat_map(|(_, part)| part.unapproved.iter().cloned()).collect();
    let (mut findings, mut composed) = (Vec::new(), Vec::<(&File, Node)>::new());
    for (file, DocumentScan { objects, findings: own, rest, .. }) in parts {
        scan.objects += objects;
        scan.passed_over += rest.others.len();
        let applies = |group: Option<String>| group.is_none_or(|it| unapproved.contains(&it));
        findings.extend(own.into_iter().filter_map(|(finding, group)| applies(group).then_some(finding)));
        scan.unread.extend(rest.errors.into_iter().map(|(line, cause)| Unread::new(&file.name, Some(line), cause)));
        composed.extend(rest.others.into_iter().map(|root| (file, root)));
    }
    let translated = cattle::translate(catalog, &composed);
    (scan.objects, scan.passed_over) = (scan.objects + translated.services, scan.passed_over - translated.documents);
    findings.extend(translated.findings);
    (scan.silenced, scan.findings) =
        findings.into_iter().partition(|it| it.site.as_ref().is_some_and(|site| site.silenced.is_some()));
    scan
}

fn judge<'t>(file: &'t File, document: Document<'t>, transitions: &[Transition]) -> DocumentScan<'t> {
    let (text, mut part) = (&file.contents.text, DocumentScan::default());
    let rest = objects::each(text, document, &mut |object| {
        part.objects += 1;
        part.unapproved.extend(crd_group::unapproved(object).map(|group| group.text().into()));
        let mut worst = BTreeMap::<_, (usize, Issue, Option<String>)>::new();
        for (index, transition) in transitions.iter().enumerate() {
            let issues = transition.judge(file, object, Editor(text)).into_iter().map(|it| (it, None));
            let conditional = crd_group::if_unapproved(transition, object).map(|it| (it, Some(object.group().into())));
            for (issue, group) in issues.chain(conditional) {
                let key = (issue.at.id, <&str>::from(issue.rule));
                if worst.get(&key).is_none_or(|(_, earlier, _)| issue.severity < earlier.severity) {
                    worst.insert(key, (index, issue, group));
                }
            }
        }
        for (index, issue, group) in worst.into_values() {
            let finding = site::of_issue(transitions[index].catalog, file, object, issue);
            part.findings.push((Finding { step: Some(index), ..finding }, group));
        }
    });
    DocumentScan { rest, ..part }
}

impl Scan {
    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
