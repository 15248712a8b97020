//! The manual's list of checks, and the role, are made from the data.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use toml::{Table, Value};

use crate::support::{assert_current, data_files};

pub fn rows(table: &str) -> Vec<Value> {
    let files = data_files().into_iter().filter(|(_, text)| text.contains(&format!("[[{table}]]")));
    files.flat_map(|(_, text)| text.parse::<Table>().unwrap()[table].as_array().unwrap().clone()).collect()
}

fn word<'r>(row: &'r Value, key: &str) -> Option<&'r str> {
    row.get(key)?.as_str()
}

#[test]
fn the_manual_lists_every_check() {
    let line = |row: Value| {
        let probe = row.get("probe");
        let reads = probe.and_then(|it| word(it, "resource").or(word(it, "path")));
        let reads = reads.map(|all| all.split(',').map(|it| format!("`{}`", it.split('.').next().unwrap())).join(", "));
        let finds = probe.map_or(word(&row, "action"), |it| word(it, "problem")).unwrap();
        let moment = word(&row, "moment").unwrap_or("both");
        let advice = if row.get("advice").is_some() { ", advice" } else { "" };
        format!(
            "| `{}` | {moment}{advice} | {} | {finds} |\n",
            word(&row, "id").unwrap(),
            reads.unwrap_or("By hand".into())
        )
    };
    let probes = [rows("gates"), rows("risks")].concat().iter().filter(|row| row.get("probe").is_some()).count();
    let page = format!(
        "# The checks of health\n\nThis page is made from [`data/checks.toml`](../data/checks.toml), which has each check's \
         steps, filter and source.\n[`preflight`](preflight.md) runs these, and the probes of {probes} gates and [risks](risks.md). \
         Before a step, what a check\nmarked *advice* finds does not stand in the way.\n\n\
         | Id | Before or after | It reads | What it finds |\n| --- | --- | --- | --- |\n{}",
        rows("checks").into_iter().map(line).join("")
    );
    assert_current("docs/checks.md", &page);
}

#[test]
fn the_role_has_what_the_probes_read_and_no_more() {
    let all = ["gates", "risks", "checks", "undrained"].map(rows).concat();
    let (mut listed, mut named) = (BTreeMap::<&str, BTreeSet<&str>>::new(), BTreeSet::new());
    for probe in all.iter().filter_map(|row| row.get("probe")) {
        for resource in word(probe, "resource").into_iter().flat_map(|it| it.split(',')) {
            let (kind, group) = resource.split_once('.').unwrap_or((resource, ""));
            match word(probe, "name") {
                Some(name) => drop(named.insert((group, kind, name))),
                None => drop(listed.entry(group).or_default().insert(kind)),
            }
        }
    }
    let listed = listed.iter().map(|(group, kinds)| {
        format!("  - {{apiGroups: [{group:?}], resources: [{}], verbs: [list]}}\n", kinds.iter().join(", "))
    });
    let named = named.iter().map(|(group, kind, name)| {
        format!("  - {{apiGroups: [{group:?}], resources: [{kind}], resourceNames: [{name}], verbs: [get]}}\n")
    });
    let head = |name| {
        format!("apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: {name}\nrules:\n")
    };
    let role = format!(
        "# All that `ranchpath preflight` needs. It is made from the probes in data/.\n{}{}  \
         - {{nonResourceURLs: [/version, /readyz, /metrics], verbs: [get]}}\n---\n\
         # Bind this one only if you accept what it allows. Without it, the checks that need it cannot tell.\n{}  \
         # For Helm's releases in a cluster that has no Rancher. It shows every secret.\n  \
         - {{apiGroups: [\"\"], resources: [secrets], verbs: [list]}}\n  \
         # For a node's cgroup version, and Harvester's disk space. It opens the whole API of each kubelet.\n  \
         - {{apiGroups: [\"\"], resources: [nodes/proxy], verbs: [get]}}\n",
        head("ranchpath-preflight"),
        listed.chain(named).join(""),
        head("ranchpath-preflight-extras"),
    );
    assert_current("assets/preflight-role.yaml", &role);
}
