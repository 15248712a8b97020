//! Each check of health passes on a sound cluster, fails on a planted fault, and agrees with the runbook's block.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use serde_json::Value;

use super::lab::{CASES, Lab};
use super::pages::rows;
use super::{ESTATE, Run};
use crate::document::Runbook;
use crate::server::is_isolated;
use crate::support::AS_OF;

const RKE1: &str = "rancher = { version = '2.7.15', context = 'local' }
    plan.to_kubernetes = '1.25'
    cluster = [{ name = 'old', distribution = 'rke1', version = 'v1.24.17-rancher1-1', context = 'c-old' }]";
const HARVESTER: &str = "cluster = [{ name = 'hv', distribution = 'harvester', version = '1.6.1', context = 'c-hv' }]";

const RUNS: [(&str, &str); 8] = [
    (ESTATE, ""),
    (RKE1, ""),
    (HARVESTER, ""),
    (ESTATE, "--after rancher/upgrade-rancher/2.12.3"),
    (ESTATE, "--after shop/upgrade-cluster/v1.33.5+rke2r1"),
    (ESTATE, "--after shop/upgrade-node-os/ubuntu-24.04"),
    (ESTATE, "--after shop/upgrade-addon/longhorn/1.9"),
    (HARVESTER, "--after hv/upgrade-cluster/1.6.1"),
];

fn results(lab: &Lab, status: i32) -> Vec<Value> {
    let run = |(estate, flags)| {
        lab.write("estate.toml", estate);
        let run = lab.ranchpath(&format!("preflight - --format json --as-of {AS_OF} {flags} <estate.toml"));
        let noted =
            Vec::from_iter(run.results().into_iter().filter(|it| it["result"] == "fail" || it["result"] == "unknown"));
        assert_eq!(run.status, status, "{flags}: {noted:#?}");
        run.results()
    };
    RUNS.into_iter().flat_map(run).collect()
}

/// The checks that the runbooks print, and what their blocks say with the real jq.
fn printed(lab: &Lab) -> (BTreeSet<&'static str>, String) {
    let (mut checks, mut said) = (BTreeSet::new(), String::new());
    for (estate, context) in [(ESTATE, "local"), (RKE1, "c-old"), (HARVESTER, "c-hv")] {
        let runbook = Runbook::of(estate, "");
        let blocks =
            runbook.blocks.iter().filter(|it| it.under == "checking-health" || it.code.contains("helm-removed-api"));
        for block in blocks.filter(|it| estate != ESTATE || it.under == "checking-health") {
            checks.extend(CASES.keys().map(String::as_str).filter(|id| block.code.contains(&format!("'{id}: "))));
            lab.write("block.sh", &format!("{}\n{}", runbook.setup(), block.code));
            said += &Run::from(lab.server.bash(&format!("bash block.sh <<<{context}")).output().unwrap()).text;
        }
    }
    (checks, said)
}

#[test]
fn each_passes_on_a_sound_cluster_and_finds_its_fault_as_the_runbook_does() {
    if !is_isolated() {
        return;
    }
    let probed = rows("checks").into_iter().filter(|row| row.get("probe").is_some());
    let ids: BTreeSet<String> = probed.map(|row| row["id"].as_str().unwrap().into()).collect();
    assert_eq!(ids, CASES.keys().cloned().collect());

    let lab = Lab::start();
    let sound = results(&lab, 0);
    let alarms = Vec::from_iter(sound.iter().filter(|it| it["result"] == "fail" || it["result"] == "unknown"));
    assert!(alarms.is_empty(), "{alarms:#?}");
    ids.iter().for_each(|id| assert!(sound.iter().any(|it| it["rule"] == **id && it["result"] == "pass"), "{id}"));
    assert_eq!(printed(&lab).1, "");

    lab.has_faults.store(true, Ordering::Relaxed);
    // The newest of Harvester's upgrades is told by the second in which it was made.
    let (last, others): (Vec<_>, _) = CASES.iter().partition(|(id, _)| *id == "harvester-upgrade-failed");
    for cases in [others, last] {
        lab.server.sh("sleep 1");
        lab.plant(cases.into_iter().flat_map(|(_, case)| case.fault.clone()).collect());
    }
    let (faulty, (in_runbook, said)) = (results(&lab, 1), printed(&lab));
    assert!(in_runbook.len() > 30 && !said.contains("COULD NOT TELL"), "{said}");
    for (id, case) in CASES.iter() {
        let own = faulty.iter().filter(|it| it["rule"] == **id && it["result"] == "fail");
        let names = Vec::from_iter(own.flat_map(|it| it["objects"].as_array().unwrap()).filter_map(Value::as_str));
        assert!(names.contains(&&*case.finds), "{id}: {names:?}");
        if in_runbook.contains(&**id) {
            let found = said.split("FOUND ").find(|it| it.starts_with(&format!("{id}: "))).expect(id);
            let lines = Vec::from_iter(found.lines().take_while(|line| !line.starts_with("STOP")));
            assert!(names.iter().all(|name| lines.iter().any(|line| line.ends_with(name))), "{names:?}: {found}");
            assert!(lines.iter().all(|line| names.iter().any(|name| line.ends_with(name))), "{names:?}: {found}");
        }
    }

    let audit = lab.read("audit.log");
    let verbs =
        audit.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["verb"].as_str().unwrap().to_owned());
    assert_eq!(BTreeSet::from_iter(verbs), ["get".into(), "list".into()].into());
}
