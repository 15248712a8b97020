//! A fleet that goes in waves, and a runbook that is followed from the files of its folder.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::json;

use super::lab::Lab;
use super::operator::Operator;
use super::rancher::{CLUSTERS, register};
use super::{cases, rehearse};
use crate::document::{Block, Runbook};

const START: &str = "v1.28.15+k3s1";
const TARGET: &str = "v1.29.15+k3s1";
pub const FLEET: [&str; 3] = ["shop", "edge", "next"];

#[test]
fn a_wave_passes_over_an_offline_cluster_and_stops_at_a_failed_one() {
    rehearse(&["local", "shop", "edge", "next"], cases![from_one_file, by_label_one_at_a_time, from_a_folder]);
}

/// The cluster `gone` has no server.
fn estate(lab: &Lab, method: &str, schedule: &str, names: &[&str]) -> String {
    for name in FLEET {
        lab.build(name, START);
        register(
            lab.api("local"),
            name,
            "k3s",
            json!({ "spec": { "displayName": name, "k3sConfig": { "kubernetesVersion": START } } }),
        );
    }
    let fields = format!("distribution = 'k3s'; version = '{START}'; managed = 'imported'; upgrade_with = '{method}'");
    let clusters = Vec::from_iter(names.iter().map(|name| format!("{name}; {fields}")));
    let estate = Operator::estate("version = '2.9.3'", &Vec::from_iter(clusters.iter().map(String::as_str)));
    format!("{}[schedule]\n{schedule}", estate.replace("\nid = 'c-edge'", ""))
}

fn waves(runbook: &Runbook) -> Vec<Block> {
    let is_own = |it: &&Block| it.under.starts_with("step-") && it.lead.starts_with("Run the wave");
    runbook.followed.iter().filter(is_own).cloned().collect()
}

fn from_one_file(lab: &Lab) {
    lab.build("local", "v1.30.14+k3s2");
    lab.install_rancher("2.9.3", "");
    let estate = estate(lab, "rancher", "waves = [1, '100%']", &["shop", "edge", "next", "gone"]);
    let mut operator = Operator::new(lab, "version = '2.9.3'", &[], "");
    let operator = operator.turn_to(Runbook::of(&estate, "--to-kubernetes 1.30"));
    let [first, second, third, _] = &waves(&operator.runbook)[..] else { panic!("{}", operator.runbook.text) };
    operator.passes(first);
    assert_eq!(FLEET.map(|it| lab.version(it)), [TARGET, START, START]);

    lab.mark("faults/stuck-edge-agent", true);
    let printed = operator.paste(second).unwrap_err();
    let lines =
        ["edge: STOP: these nodes are not at", "LEFT, failed: edge\n", "LEFT, offline: gone\n", "Finished: 1 of 3"];
    assert!(lines.iter().all(|it| printed.contains(it)), "{printed}");
    operator.stops(third, "has not passed its Verify");
    assert_eq!(lab.version("shop"), TARGET);

    lab.sh("rm faults/*");
    let printed = operator.passes(second);
    assert!(printed.contains("LEFT, offline: gone\n") && printed.contains("Finished: 2 of 3"), "{printed}");
    operator.stops(&Block { code: "settled rancher".into(), ..third.clone() }, "a wave has left gone behind");
    operator.sh("touch shop.unchecked");
    operator.stops(third, "shop: STOP: it was offline for the check");
    operator.sh("rm shop.unchecked");
    operator.passes(third);
    assert!(
        lab.version("shop").starts_with("v1.30.") && operator.sh("ls").lines().all(|it| !it.ends_with(".unverified"))
    );
}

/// In place of Fleet, it moves each cluster that has the label.
fn by_label_one_at_a_time(lab: &Lab) {
    let estate = estate(lab, "gitops", "waves = ['100%']\nparallel = 1", &FLEET);
    let mut operator = Operator::new(lab, "version = '2.9.3'", &[], "");
    let operator = operator.turn_to(Runbook::of(&estate, "--to-kubernetes 1.29"));
    let label =
        |name: &str| lab.api("local").get(&format!("{CLUSTERS}/c-{name}"))["metadata"]["labels"]["upgrade-to"].clone();
    lab.sh("kubectl --context shop cordon shop-agent");
    lab.mark("faults/stuck-edge-agent", true);
    let is_over = AtomicBool::new(false);
    let outcome = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                let chosen = FLEET.into_iter().filter(|it| label(it) == "v1-29-15-k3s1" && lab.version(it) == START);
                chosen.for_each(|it| lab.move_all(it, TARGET));
                thread::sleep(std::time::Duration::from_millis(50));
            }
        });
        let outcome = waves(&operator.runbook).first().map(|wave| operator.paste(wave));
        is_over.store(true, Ordering::Relaxed);
        outcome
    });
    let printed = outcome.unwrap().unwrap_err();
    assert!(
        ["not-ready: shop\n", "failed: edge\n", "not-started: next\n"].iter().all(|it| printed.contains(it)),
        "{printed}"
    );
    assert_eq!(FLEET.map(|it| label(it).is_string()), [false, true, false]);
    let back = operator.runbook.followed.iter().find(|it| it.lead.starts_with("Roll back")).unwrap();
    operator.passes(&Block { code: back.code.replace("' name\n", "' name <<<edge\n"), ..back.clone() });
    assert_eq!(label("edge"), "v1-28-15-k3s1");
    lab.sh("kubectl --context shop uncordon shop-agent");
}

fn from_a_folder(lab: &Lab) {
    let estate = estate(lab, "rancher", "waves = [1, '100%']", &FLEET);
    let mut operator = Operator::new(lab, "version = '2.9.3'", &[], "");
    for (_, file) in Runbook::folder(&estate, "--to-rancher 2.10 --to-kubernetes 1.29").into_iter().skip(1) {
        let operator = operator.turn_to(file);
        for step in operator.runbook.steps() {
            operator.follow_with(step, |_| ());
        }
    }
    assert_eq!(FLEET.map(|it| lab.version(it)), [TARGET; 3]);
    assert!(lab.state()["local"]["settings"].to_string().contains("v2.10.3"));
    assert!(operator.sh("ls").lines().all(|it| !it.ends_with(".unverified")));
}
