//! Rights, failures, recording and comparing, on a real control plane.

use serde_json::{Value, json};

use super::lab::{CASES, Lab};
use super::{ESTATE, SECRET};
use crate::server::is_isolated;

const SHOP: &str = "rancher = { version = '2.12.3', context = 'local' }
    plan.to_kubernetes = '1.34'
    cluster = [{ name = 'shop', distribution = 'rke2', version = 'v1.33.5+rke2r1', id = 'c-shop' }]";

fn fault(check: &str) -> Vec<Value> {
    CASES[check].fault.clone()
}

#[test]
fn what_cannot_be_read_is_never_a_pass_and_holds_up_nothing_else() {
    if !is_isolated() {
        return;
    }
    let lab = Lab::start();
    let mut record = fault("cluster-not-ready").remove(0);
    (record["metadata"]["name"], record["spec"]["displayName"]) = ("c-hung".into(), "hung".into());
    record["status"]["conditions"][1]["status"] = "True".into();
    lab.plant(vec![record]);
    lab.write(
        "estate.toml",
        &format!("{ESTATE}[[cluster]]\nname = 'hung'\nid = 'c-hung'\ndistribution = 'k3s'\nversion = '1.33'"),
    );
    let run = lab.ranchpath("preflight estate.toml --timeout 8 --format json");
    let outcomes = |cluster: &str| Vec::from_iter(run.results().into_iter().filter(|it| it["cluster"] == cluster));
    assert!(outcomes("shop").len() > 15 && outcomes("shop").iter().all(|it| it["result"] != "unknown"));
    assert_eq!(
        run.ends(3, "longer than 8 s").results().iter().find(|it| it["cluster"] == "hung").unwrap()["result"],
        "unknown"
    );

    lab.write("estate.toml", ESTATE);
    lab.ranchpath("preflight estate.toml --context reader --only shop")
        .ends(3, "shop: no kube context is known to lead to it");
    lab.ranchpath("preflight --cluster harvester:1.6.1 --context reader").ends(3, "grant the right to get nodes/proxy");

    // Without Rancher's Apps, Helm's own records show the removed APIs, given the right to read them.
    lab.server.sh("kubectl delete crd apps.catalog.cattle.io");
    let standalone = "preflight --cluster k3s:1.24.17 --context c-old --to-kubernetes 1.25 --format json";
    assert_eq!(lab.ranchpath(standalone).of_rule("helm-removed-api")["remedy"], "grant the right to list secrets");
    let manifest = format!("---\n# Source: a\n---\napiVersion: batch/v1beta1\nkind: CronJob\nspec: {SECRET}\n");
    let release = json!({ "name": "jobs", "namespace": "shop", "info": { "status": "deployed" }, "manifest": manifest, "config": SECRET });
    lab.write("release.json", &release.to_string());
    lab.server.sh(r#"kubectl create clusterrolebinding extras --clusterrole ranchpath-preflight-extras --serviceaccount default:reader &&
        kubectl -n shop create secret generic jobs --from-literal "release=$(gzip <release.json | base64 -w0)" &&
        kubectl -n shop label secret jobs owner=helm status=deployed"#);
    assert_eq!(
        lab.ranchpath(standalone).of_rule("helm-removed-api")["objects"],
        json!(["shop/jobs (batch/v1beta1 CronJob)"])
    );

    lab.server.sh(r#"kubectl get clusterrole ranchpath-preflight -o json | jq 'del(.rules[] | select(.apiGroups == ["policy"]))' | kubectl replace -f -"#);
    let budgets =
        lab.ranchpath("preflight estate.toml --only shop --format json").ends(3, "").of_rule("budget-blocks-drain");
    assert_eq!(
        [&budgets["result"], &budgets["remedy"]],
        ["unknown", "grant the right to list poddisruptionbudgets.policy"]
    );

    lab.server.stop();
    for context in ["reader", "local"] {
        let down = lab.ranchpath(&format!("preflight estate.toml --context {context} --record --format json"));
        // The stand-in for the proxy answers for the version by itself.
        let is_unread = |it: &Value| it["result"] != "pass" || context == "local" && it["rule"] == "cluster-version";
        assert!(down.ends(3, "Recorded 0 new answers").results().iter().all(is_unread), "{}", down.text);
    }
}

#[test]
fn a_finding_stands_in_the_way_until_it_is_mended_silenced_or_not_drained() {
    if !is_isolated() {
        return;
    }
    let lab = Lab::start();
    lab.plant([fault("budget-blocks-drain"), fault("pod-not-ready")].concat());
    lab.write("estate.toml", ESTATE);
    lab.ranchpath("preflight estate.toml").ends(0, "In the way of a later step - local and shop: first at step");
    lab.write("shop.toml", SHOP);
    let text = lab.ranchpath("preflight shop.toml --only shop");
    text.ends(
        1,
        "In the way - shop: these disruption budgets would block a drain: shop/db (budget-blocks-drain) Add a",
    );
    assert!(text.text.starts_with("Not ready: shop: Upgrade RKE2"), "{}", text.text);
    let silence = |names| {
        format!("{SHOP}\n[[silence]]\nrule = 'budget-blocks-drain'\nnames = '{names}'\nreason = 'We drain *it*'")
    };
    lab.write("quiet.toml", &silence("shop/*"));
    lab.ranchpath("preflight quiet.toml --only shop --format md")
        .ends(0, "- `shop/db in shop` (`budget-blocks-drain`): `We drain *it*`");
    lab.write("quiet.toml", &silence("other/*"));
    lab.ranchpath("preflight quiet.toml --only shop").ends(1, "shop/db");
    for (drains, status) in [(true, 1), (false, 0)] {
        let patch =
            json!({ "spec": { "rkeConfig": { "upgradeStrategy": { "workerDrainOptions": { "enabled": drains } } } } });
        lab.server.sh(&format!(
            "kubectl -n fleet-default patch clusters.provisioning.cattle.io shop --type merge -p '{patch}'"
        ));
        lab.ranchpath("preflight shop.toml --only shop").ends(status, "");
    }

    // Rancher's step was judged above, with a pod that was not ready already.
    let key = lab.ranchpath("preflight estate.toml --only rancher --format json").results()[0]["step"]
        .as_str()
        .unwrap()
        .to_owned();
    let after = || lab.ranchpath(&format!("preflight estate.toml --after {key}"));
    after().ends(1, "It did not work").ends(1, "Rancher runs another version than it should: v2.12.3");
    let version = key.rsplit('/').next().unwrap();
    lab.server.sh(&format!(
        r#"kubectl patch settings.management.cattle.io server-version --type merge -p '{{"value": "v{version}"}}' &&
        kubectl -n cattle-system set image deployment/cattle-cluster-agent a=rancher/rancher-agent:v{version}"#
    ));
    lab.ranchpath("preflight estate.toml --only rancher").ends(1, "another version");
    after().ends(0, "It worked").ends(0, "as before the step, these pods are not ready: shop/crashing");
    lab.plant(fault("workload-not-rolled-out"));
    after().ends(1, "What is wrong - local: these workloads have not finished their rollout: shop/stuck");
}

#[test]
fn what_is_recorded_leaves_the_plan_and_is_read_afresh_and_one_sign_in_imports_every_cluster() {
    if !is_isolated() {
        return;
    }
    let lab = Lab::start();
    lab.write("estate.toml", ESTATE);
    let has_risk = || lab.ranchpath("plan estate.toml --format json").text.contains(r#""id": "etcd-3-6-flags""#);
    assert!(has_risk());
    lab.ranchpath("preflight estate.toml --record").ends(0, "new answers");
    let recorded = lab.read("estate.toml");
    assert!(!has_risk() && recorded.contains("\noidc-settings-lost = false\n"), "{recorded}");
    assert!(ESTATE.lines().all(|line| recorded.contains(line)), "{recorded}");

    let arguments = json!(["server", "--etcd-arg", "enable-v2=true", "--token", SECRET]);
    lab.server.sh(&format!("kubectl annotate node one rke2.io/node-args='{arguments}'"));
    let again = lab.ranchpath("preflight estate.toml --record --format json");
    assert_eq!(again.of_rule("etcd-3-6-flags")["objects"], json!(["one"]));
    assert!(has_risk() && lab.read("estate.toml").contains("etcd-3-6-flags = true"));

    lab.server.sh(r#"kubectl create clusterrolebinding import --clusterrole ranchpath-import --serviceaccount default:reader &&
        "$PROJECT/tests/stand-ins/set-up" definition nodes.management.cattle.io v3 Node Namespaced | kubectl create -f -"#);
    lab.ranchpath("import --live --context local --no-helm -o imported.toml")
        .ends(0, "Read 2 of 2 clusters through Rancher");
    let imported: toml::Table = lab.read("imported.toml").parse().unwrap();
    let shop = imported["cluster"].as_array().unwrap().iter().find(|it| it["name"].as_str() == Some("shop")).unwrap();
    assert_eq!(shop["addons"]["longhorn"]["version"].as_str(), Some("1.9.1"));
    assert!(shop.get("context").is_none() && !lab.read("imported.toml").contains(SECRET));
}
