//! `next` and `diff`, and the names by which a step is known from plan to plan.

use std::fs;

use serde_json::{Value, json};

use crate::schedule::fleet;
use crate::support::{AS_OF, json_of, plan_of, ranchpath, text};

fn estate(rancher: &str, shop: &str, more: &str) -> String {
    format!(
        "rancher.version = '{rancher}'\n{more}\n[[cluster]]\nname = 'shop'\ndistribution = 'rke2'\nversion = '{shop}'\n"
    )
}

fn diff(approved: &Value, estate: &str, as_of: &str) -> (i32, Value, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, approved.to_string()).unwrap();
    let command = format!("diff {} - --as-of {as_of}", file.path().display());
    let (status, json) = json_of(estate, &command);
    (status, json.0, text(&ranchpath(&command).write_stdin(estate).output().unwrap().stdout))
}

const START: &str = "v1.30.14+rke2r2";
const GOAL: &str = "- --to-rancher 2.12 --start 2026-09-01";

#[test]
fn next_has_only_what_can_start_with_its_commands() {
    let keys = |estate: &str| {
        let next = json_of(estate, &format!("next - --as-of {AS_OF} --to-kubernetes 1.32")).1;
        assert_eq!(
            next.steps().len() + next.0["left"].as_u64().unwrap() as usize,
            plan_of(estate, "- --to-kubernetes 1.32").steps().len()
        );
        Vec::from_iter(next.steps().iter().map(|step| step["key"].as_str().unwrap().to_owned()))
    };
    let shop = estate("2.11.3", "v1.30.14+rke2r4", "");
    assert_eq!(keys(&shop), ["shop/prepare/kubelet-restarts-containers", "shop/upgrade-cluster/v1.31.14+rke2r1"]);
    let without_local = fleet([0, 1, 20]).replace("local = true", "local = false");
    assert_eq!(keys(&without_local), ["store-000/upgrade-cluster/v1.30.14+k3s2"]);

    let printed = text(&ranchpath(&format!("next - --as-of {AS_OF}")).write_stdin(shop).output().unwrap().stdout);
    assert!(
        printed.starts_with("Now:  shop: Drain") && printed.contains("\nThen: ") && printed.contains("\nsnapshot() {")
    );
    assert!(printed.contains(r#""kubernetesVersion":"v1.31.14+rke2r1""#) && !printed.contains("upgrade rancher"));
}

#[test]
fn diff_tells_progress_from_change() {
    let approved = plan_of(&estate("2.10.3", START, ""), GOAL).0;
    let (status, same, words) = diff(&approved, &estate("2.10.3", START, ""), AS_OF);
    assert!(
        status == 0 && same["left"].as_array().unwrap().len() == approved["steps"].as_array().unwrap().len(),
        "{same}"
    );
    assert!(words.starts_with("The approved plan is still the plan.") && words.contains("as approved"), "{words}");

    let (status, later, words) = diff(&approved, &estate("2.11.3", START, ""), "2026-09-18");
    assert_eq!((status, &later["done"]), (0, &json!(["rancher/upgrade-rancher/2.11.3"])), "{later}");
    assert_eq!(later["unconfirmed"], json!(["rancher/prepare/feature-charts/2.11"]));
    assert!(words.contains("10 days later"), "{words}");
    let done = "plan.done = ['rancher/prepare/feature-charts/2.11']";
    assert_eq!(diff(&approved, &estate("2.11.3", START, done), AS_OF).1["unconfirmed"], json!([]));

    let (status, prime, words) = diff(&approved, &estate("2.10.3", START, "rancher.edition = 'prime'"), AS_OF);
    assert_eq!(
        (status, &prime["changed"][0]["key"], &prime["changed"][0]["was"]),
        (1, &json!("rancher/upgrade-rancher/2.11.3"), &json!("2.11.3"))
    );
    assert!(
        prime["added"][0].as_str().unwrap().starts_with("rancher/upgrade-rancher/2.10.") && words.lines().count() <= 24,
        "{words}"
    );

    let (status, without, _) = diff(&approved, "rancher.version = '2.10.3'", AS_OF);
    assert!(
        status == 1
            && without["dropped"].as_array().unwrap().iter().all(|key| key.as_str().unwrap().starts_with("shop/"))
    );
    let (status, risky, _) = diff(&approved, &(estate("2.10.3", START, "") + "volumes = ['cephfs']"), AS_OF);
    assert_eq!(
        (status, &risky["risks"][0]["id"], &risky["risks"][0]["applies"]),
        (1, &json!("ceph-volumes"), &json!("yes"))
    );
}

#[test]
fn a_steps_short_name_is_the_same_in_a_later_plan_and_in_every_release() {
    let name = |rancher| plan_of(&estate(rancher, START, ""), GOAL).step("2.12.3")["ref"].clone();
    // Worked out from the key with another implementation of FNV-1a.
    assert_eq!([name("2.10.3"), name("2.11.3")], ["swbrzpxz"; 2]);
}

#[test]
fn the_keys_of_merged_steps_still_count_and_one_that_means_nothing_is_named() {
    let closed =
        |done: &str| estate("2.11.3", "v1.30.14+rke2r4", &format!("rancher.airgap = true\nplan.done = [{done}]"));
    let plan = |done| plan_of(&closed(done), "- --to-kubernetes 1.31");
    let (all, old) = (plan(""), "shop/prepare/airgap-metadata/v1.31.14+rke2r1");
    for done in [format!("'{old}'"), all.step("mirror")["key"].to_string()] {
        let rest = plan_of(&closed(&done), "- --to-kubernetes 1.31");
        assert!(rest.steps().len() + 1 == all.steps().len() && rest.findings("unknown-key").is_empty(), "{done}");
    }
    for key in ["'shop/prepare/airgap'", "'shap/upgrade-cluster/1.31'", "'step 4'"] {
        plan(key).assert_finds("warning", "unknown-key", key.trim_matches('\''));
    }

    let mut earlier = all.0.clone();
    let step = earlier["steps"][0].as_object_mut().unwrap();
    step.remove("covers");
    step.extend(
        [("key", old), ("rule", "airgap-metadata"), ("cluster", "shop")].map(|(key, value)| (key.into(), value.into())),
    );
    assert_eq!(diff(&earlier, &closed(""), AS_OF).0, 0);
    for approved in [earlier, all.0] {
        assert_eq!(json_of(&approved.to_string(), &format!("check - --as-of {AS_OF}")).0, 0);
    }
}

#[test]
fn next_goes_on_with_the_wave_after_those_that_are_done() {
    let offered = [0, 1, 3].map(|done| {
        let cluster = |index| {
            let version = if index < done { "v1.30.14+k3s2" } else { "v1.29.15+k3s1" };
            let method = "upgrade_with = 'system-upgrade-controller'";
            format!("[[cluster]]\nname = 's{index}'\ndistribution = 'k3s'\nversion = '{version}'\n{method}\n")
        };
        let mut command = ranchpath(&format!("next - --as-of {AS_OF} --to-kubernetes 1.30 --format json"));
        let output = command.write_stdin((0..20).map(cluster).collect::<String>()).output().unwrap();
        let next: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        next["steps"].as_array().unwrap().iter().filter(|it| it["action"] == "upgrade-cluster").count()
    });
    assert_eq!(offered, [1, 2, 17]);
}
