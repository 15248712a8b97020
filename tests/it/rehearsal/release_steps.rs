//! Steps for add-ons, and for the images of a closed network.

use serde_json::{Value, json};

use super::controllers::{ENGINE_LIMIT, VOLUMES, add_volume};
use super::lab::Lab;
use super::operator::Operator;
use super::{cases, rehearse};

fn operator<'l>(lab: &'l Lab, kubernetes: &str, addon: &str, goal: &str) -> Operator<'l> {
    lab.build("shop", kubernetes);
    let cluster = format!("shop; distribution = 'k3s'; version = '{kubernetes}'; addons.{addon}");
    Operator::new(lab, "", &[&cluster], &format!("--to-addon {goal}"))
}

#[test]
fn a_failed_upgrade_of_an_add_on_is_caught_and_rolled_back() {
    rehearse(
        &["shop"],
        cases![
            cert_manager,
            longhorn,
            kubecosts_schedules_survive,
            images_are_carried_in,
            a_chart_of_ranchers,
            the_nodes_get_a_new_system
        ],
    );
}

fn cert_manager(lab: &Lab) {
    let addon = "cert-manager = { version = '1.15.5', release = 'certs', namespace = 'certs' }";
    let (operator, title) = (operator(lab, "v1.30.14+k3s2", addon, "cert-manager=1.17"), "to 1.16");
    lab.install("shop", ["certs", "certs", "cert-manager"], "1.15.5", "--set image.tag=v1.15.5");
    operator.stops_at_once(operator.block(title, "Run"), "would keep an image at the line that runs now");
    operator.sh("echo {} >shop-before-cert-manager-1-16.edited.json");
    let before = lab.state();
    operator.fails(title, "never-ready-v1.16.5", "the rollout of certs is not complete");
    operator.rolls_back(title, &before);
    // Given no values, Helm would take the old ones.
    assert!(!lab.sh("helm --kube-context shop -n certs get values certs").contains("tag"));
}

/// The newest 104 has a lower +up part than the installed chart.
fn a_chart_of_ranchers(lab: &Lab) {
    lab.build("shop", "v1.28.15+k3s1");
    for chart in ["rancher-logging-crd", "rancher-logging"] {
        lab.install("shop", ["cattle-logging-system", chart, chart], "103.1.0+up4.4.0", "--set ours=kept");
    }
    let cluster = "shop; distribution = 'k3s'; version = 'v1.28.15+k3s1'; managed = 'imported'; addons.rancher-logging = '103.1.0+up4.4.0'";
    let (operator, title) =
        (Operator::new(lab, "version = '2.9.3'", &[cluster], "--to-kubernetes 1.29"), "rancher-logging");
    operator.stops(operator.block(title, "Verify"), "is at the chart 103.1.0+up4.4.0, not at 104");
    let releases = || lab.sh("helm --kube-context shop -n cattle-logging-system list -o json | jq -r '.[].chart'");
    operator.fails(title, "never-ready-v4.8.0", "the rollout of rancher-logging is not complete");
    lab.sh("rm faults/*");
    operator.passes(operator.block(title, "Roll back"));
    assert_eq!(releases(), "rancher-logging-103.1.0+up4.4.0\nrancher-logging-crd-104.0.0+up4.8.0\n");
    operator.follow(title);
    assert_eq!(releases(), "rancher-logging-104.0.0+up4.8.0\nrancher-logging-crd-104.0.0+up4.8.0\n");
    for release in ["rancher-logging", "rancher-logging-crd"] {
        assert!(
            lab.sh(&format!("helm --kube-context shop -n cattle-logging-system get values {release}"))
                .contains("ours: kept")
        );
    }
}

/// The commands on the node itself are not rehearsed: the test changes what the node reports.
fn the_nodes_get_a_new_system(lab: &Lab) {
    let runs = |machine: &str, system: &str| {
        lab.write(&format!("machines/shop-{machine}/system"), system);
        lab.settle();
    };
    lab.build("shop", "v1.34.10+k3s1");
    ["server", "agent"].into_iter().for_each(|machine| runs(machine, "Ubuntu 20.04.6 LTS"));
    let cluster = "shop; distribution = 'k3s'; version = 'v1.34.10+k3s1'; node_os = 'ubuntu 20.04'";
    let (operator, title) = (Operator::new(lab, "", &[cluster], "--to-kubernetes 1.35"), "Take the nodes");
    let (drain, back) = (operator.block(title, "Run, once"), operator.block(title, "When it is back"));
    assert!(operator.passes(drain).contains("shop-server is drained"));
    operator.stops(drain, "cordoned or not ready: shop-server");
    operator.stops(back, "shop-server does not report Ubuntu 22.04");
    runs("server", "Ubuntu 22.04.5 LTS");
    operator.passes(back);
    operator.is_caught(title, "these nodes are not upgraded: shop-agent");
    operator.mends(title, || {
        assert!(operator.passes(drain).contains("shop-agent is drained"));
        runs("agent", "Ubuntu 22.04.5 LTS");
        operator.passes(back);
    });
}

fn longhorn(lab: &Lab) {
    let addon = "longhorn = { version = '1.7.3', release = 'longhorn', namespace = 'longhorn-system' }";
    let (operator, api) = (operator(lab, "v1.30.14+k3s2", addon, "longhorn=1.9"), lab.api("shop"));
    lab.install("shop", ["longhorn-system", "longhorn", "longhorn"], "1.7.3", "");
    add_volume(api, "shared", "disabled", "v1.7.3");
    add_volume(api, "own", "strict-local", "v1.7.3");
    let title = "Longhorn from 1.7.3";
    operator.fails(title, "hook", "the Helm release longhorn is failed");
    operator.mends(title, || {
        drop(lab.sh("helm --kube-context shop -n longhorn-system upgrade longhorn charts/longhorn-1.8.2.tgz"))
    });

    let (engines, next) = (operator.block("engines to 1.8", "Run"), operator.block("to 1.9", "Run"));
    lab.mark("faults/attached", true);
    operator.stops_at_once(engines, "keep their engine while attached, so detach them and paste this again: own\n");
    assert_eq!(api.get(ENGINE_LIMIT)["value"], "0");
    operator.stops_at_once(next, "longhorn-engines has not passed its Verify");
    lab.mark("faults/attached", false);
    api.update(&format!("{VOLUMES}/own"), &Value::Null, json!({ "status": { "state": "detached" } }));
    api.update(ENGINE_LIMIT, &Value::Null, json!({ "value": "1" }));
    operator.passes(engines);
    assert_eq!(api.get(ENGINE_LIMIT)["value"], "1");
    operator.passes(next);
}

/// kubecost/docs#246.
fn kubecosts_schedules_survive(lab: &Lab) {
    let addon = "kubecost = { version = '1.93.2', release = 'cost', namespace = 'kubecost' }";
    let (operator, api) = (operator(lab, "v1.21.14+k3s1", addon, "kubecost=1.94"), lab.api("shop"));
    lab.install("shop", ["kubecost", "cost", "cost-analyzer"], "1.93.2", "");
    let [old, new] =
        ["kubecost.k8s.io", "kubecost.com"].map(|group| format!("/apis/{group}/v1alpha1/turndownschedules"));
    let schedule = json!({ "metadata": { "name": "nights", "finalizers": ["kubecost.com/finalizer"] }, "spec": { "repeat": "daily" } });
    api.put(&old, "TurndownSchedule", schedule);
    operator.follow("Upgrade Kubecost");
    assert!(lab.sh("helm --kube-context shop -n kubecost list").contains("cost-analyzer-1.94.3"));
    operator.stops(operator.block("finalizer", "Run"), "missing or differ: nights");
    assert_eq!(api.list(&old).len(), 1);

    ["Recreate", "Compare", "finalizer"].into_iter().for_each(|title| drop(operator.follow(title)));
    let kept = api.get(&format!("{new}/nights"));
    assert!(kept["spec"] == json!({ "repeat": "daily" }) && kept["metadata"]["deletionTimestamp"].is_null());
    assert!(!lab.sh("kubectl --context shop get crd").contains("kubecost.k8s.io"));
}

fn images_are_carried_in(lab: &Lab) {
    let cluster = "shop; distribution = 'rke2'; version = 'v1.30.14+rke2r4'; windows = 2022";
    let operator = Operator::new(lab, "version = '2.11.3'; airgap = true", &[cluster], "--to-kubernetes 1.31");
    let (title, load) = ("Mirror all", operator.block("Mirror all", "Carry"));
    operator.passes(operator.block(title, "Run"));
    lab.mark("faults/push", true);
    assert!(operator.paste(load).is_err());
    lab.sh("rm calls faults/*");
    operator.passes(load);
    let calls = operator.calls();
    let pushed: Vec<&str> =
        calls.lines().filter_map(|call| Some(call.split_once("docker://registry.example:5000/")?.1)).collect();
    assert_eq!(pushed, ["rancher/one:v1", "two/three:v2", "rancher/system-agent-installer-rke2:v1.31.14-rke2r1"]);
}
