//! Gates come before the step that they guard, and only where they apply.

use crate::overlay::{data, overlay};
use crate::support::{plan, plan_of};

/// `step` if the gate applies, `check` if it may, or `none`.
fn kind(arguments: &str, gate: &str) -> &'static str {
    let plan = plan(arguments);
    match plan.steps().iter().find(|step| step["rule"] == gate) {
        Some(step) if step["check"] == true => "check",
        Some(_) => "step",
        None if plan.steps().iter().any(|step| step["covers"].to_string().contains(gate)) => "step",
        None if plan.risk(gate).is_some() => "check",
        None => "none",
    }
}

#[test]
fn a_fact_settles_what_would_be_a_check() {
    for (cluster, to, gate, fact, applies, does_not) in [
        ("rke2:1.24", "1.25", "pod-security-policy", "pod_security_policy", "true", "false"),
        ("rke2:1.26", "1.27", "aws-cloud-provider", "cloud_provider", "aws", "external"),
        ("rke1:1.28", "1.29", "azure-cloud-provider", "cloud_provider", "azure", "aws"),
        ("rke1:1.29", "1.30", "weave", "cni", "weave", "canal"),
        ("k3s:1.31", "1.32", "traefik-3", "ingress", "traefik", "none"),
    ] {
        let with = |value: &str| kind(&format!("--cluster {cluster}:{fact}={value} --to-kubernetes {to}"), gate);
        assert_eq!([with(applies), with("unknown"), with(does_not)], ["step", "check", "none"], "{gate}");
    }
}

#[test]
fn a_gate_is_only_for_the_step_and_the_installation_that_it_names() {
    for (gate, applies, does_not) in [
        ("cri-dockerd", "--cluster rke1:1.23 --to-kubernetes 1.24", "--cluster rke2:1.23 --to-kubernetes 1.24"),
        ("cri-dockerd", "--cluster rke1:1.22 --to-kubernetes 1.25", "--cluster rke1:1.24 --to-kubernetes 1.25"),
        ("helm-3-18", "--rancher 2.11.3", "--rancher 2.11.3 --install docker"),
        ("prime-ingress", "--rancher 2.13.1 --edition prime", "--rancher 2.13.1"),
        ("prime-ingress", "--rancher 2.13.1 --edition prime", "--rancher 2.13.0 --edition prime"),
        ("rancher-pod-security-policy", "--rancher 2.7.9 --local k3s:1.24", "--rancher 2.7.9 --cluster k3s:1.24"),
        (
            "terraform-provider",
            "--rancher 2.8.5 --cluster k3s:1.27:upgrade_with=terraform",
            "--rancher 2.8.5 --cluster k3s:1.27",
        ),
        ("airgap-images", "--cluster k3s:1.33:airgap=yes", "--cluster k3s:1.33"),
        (
            "cert-manager-1-15",
            "--rancher 2.13.3 --local k3s:1.33",
            "--rancher 2.13.3 --local k3s:1.33:addons=cert-manager=1.18",
        ),
    ] {
        assert_ne!(kind(applies, gate), "none", "{applies}");
        assert_eq!(kind(does_not, gate), "none", "{does_not}");
    }
}

/// rancher/rke2, `pkg/rke2/rke2.go`: 1.29 takes both profiles, and 1.30 exits on `cis-1.23`.
#[test]
fn the_cis_profile_is_changed_on_1_29() {
    for start in ["--cluster rke2:1.24", "--cluster rke2:1.29", "--rancher 2.8.5 --cluster rke2:1.28"] {
        let plan = plan(&format!("{start}:profile=cis-1.23 --to-kubernetes 1.31"));
        let path = plan.full_path();
        let place = |minor: &str| path.iter().rposition(|it| it.starts_with(minor)).unwrap();
        assert!([place("v1.29."), place("cis-profile"), place("v1.30.")].is_sorted(), "{path:?}");
    }
    for elsewhere in ["k3s:1.29", "rke2:1.30"] {
        assert_eq!(kind(&format!("--cluster {elsewhere} --to-kubernetes 1.31"), "cis-profile"), "none");
    }
}

#[test]
fn only_a_system_with_cgroup_v1_is_changed_for_1_35() {
    let has_step = |system: &&str| {
        let cluster = format!(
            "name = 'a', distribution = 'rke2', version = '1.34', node = [{{ name = 'n', os_image = '{system}' }}]"
        );
        plan_of(&format!("cluster = [{{ {cluster} }}]"), "- --to-kubernetes 1.35").targets("upgrade-node-os").len() == 1
    };
    let v2 = [
        "SUSE Linux Enterprise Server 15 SP6",
        "SUSE Linux Enterprise Server 15 SP7",
        "AlmaLinux 9.4 (Seafoam Ocelot)",
        "Oracle Linux Server 9.5",
        "Amazon Linux 2023.6.20241212",
    ];
    let v1 = [
        "SUSE Linux Enterprise Server 15 SP5",
        "AlmaLinux 8.10 (Cerulean Leopard)",
        "Oracle Linux Server 8.10",
        "Amazon Linux 2",
    ];
    assert_eq!(v2.into_iter().chain(v1).filter(has_step).collect::<Vec<_>>(), v1);
}

/// The majors are those of rancher/charts.
#[test]
fn ranchers_own_charts_follow_each_of_its_lines() {
    let plan = plan("--rancher 2.8.2 --to-rancher 2.10");
    assert_eq!(plan.full_path(), ["2.8.5", "2.9.3", "feature-charts", "2.10.3", "feature-charts"]);
    assert_eq!(
        [&plan.steps()[2]["text"], &plan.steps()[4]["text"]],
        ["Raise the feature charts to 104.x", "Raise the feature charts to 105.x"]
    );
}

#[test]
fn the_required_etcd_stop_warns_on_its_own_step() {
    let plan = plan("--cluster rke2:1.33 --to-kubernetes 1.34");
    assert_eq!(plan.findings("etcd-stop")[0]["step"], plan.step("v1.33.9+rke2r1")["id"]);
}

/// Kubernetes' deprecated API migration guide.
#[test]
fn a_step_names_the_apis_that_it_removes() {
    let plan = plan("--cluster k3s:1.24 --to-kubernetes 1.25");
    let (patch, minor) = (plan.step("v1.24.17+k3s1"), plan.step("v1.25.16+k3s4"));
    assert!(patch["removes"].is_null());
    let cron = serde_json::json!({ "api_version": "batch/v1beta1", "kind": "CronJob", "replacement": "batch/v1" });
    assert!(minor["removes"].as_array().unwrap().contains(&cron));
    assert_eq!(plan.findings("removed-api")[0]["step"], minor["id"]);
    plan.assert_finds("warning", "removed-api", "policy/v1beta1 PodDisruptionBudget and PodSecurityPolicy");
}

#[test]
fn a_procedure_that_is_half_done_goes_on_after_its_upgrade() {
    let path = |version: &str, done: &[&str]| {
        let done: Vec<String> = done.iter().map(|gate| format!("a/prepare/kubecost-{gate}-schedules")).collect();
        let cluster = format!("name = 'a'\ndistribution = 'k3s'\nversion = '1.21'\naddons.kubecost = '{version}'");
        let plan = plan_of(&format!("plan.done = {done:?}\n[[cluster]]\n{cluster}"), "- --to-addon kubecost=1.94");
        plan.full_path().join(" ").replace("kubecost-", "")
    };
    assert_eq!(path("1.93.2", &["save"]), "1.94 recreate-schedules check-schedules clear-finalizer");
    assert_eq!(path("1.94.3", &["save", "recreate"]), "check-schedules clear-finalizer");
    assert_eq!(path("1.94.3", &[]), "");
}

#[test]
fn a_gate_on_nodes_guards_those_that_catch_up_too() {
    let cluster =
        "name = 'a'\ndistribution = 'k3s'\nversion = 'v1.35.7+k3s1'\nnode = [{ name = 'n', version = '1.34' }]";
    let plan = plan_of(&format!("[[cluster]]\n{cluster}"), "- --to-kubernetes 1.36");
    assert_eq!(plan.risk("cgroup-v1").unwrap().0, "v1.35.7+k3s1");
}

#[test]
fn a_successor_that_leaps_past_a_gate_is_built_for_it() {
    let on = |route| {
        kind(
            &format!("--rancher 2.8.5 --cluster rke1:1.26:cloud_provider=aws --goal leave-rke1 --route {route}"),
            "new-aws-cloud-provider",
        )
    };
    assert_eq!([on("in-place-newer"), on("in-place")], ["step", "none"]);
}

#[test]
fn a_condition_is_true_false_or_unknown() {
    let (weave, psp) = ("{ fact = 'cni', is = ['weave'] }", "'pod-security-policy'");
    for (condition, expected) in [
        (format!("[{weave}, {psp}]"), ["check", "none", "step"]),
        (format!("{{ any = [{weave}, {psp}] }}"), ["step", "check", "step"]),
        (format!("{{ not = {weave} }}"), ["none", "step", "none"]),
        (format!("{{ not = {psp} }}"), ["check", "check", "none"]),
    ] {
        let fields = "guards = ['upgrade-cluster'], each = 'step', strength = 'policy', title = 'T', text = 'T.'";
        let folder = overlay(&format!("gates = [{{ id = 'ours', when = {condition}, {fields}, OURS }}]"));
        let with = |facts| kind(&format!("--cluster rke1:1.22:{facts} --to-kubernetes 1.23 {}", data(&folder)), "ours");
        assert_eq!(["cni=weave", "cni=canal", "cni=weave:pod_security_policy=true"].map(with), expected, "{condition}");
    }
}
