//! Starts that are outside the rules, and plans that are blocked.

use serde_json::json;

use crate::support::{Json, MIGRATION, plan, plan_of};

fn waivers(plan: &Json) -> Vec<String> {
    let moves = plan.steps().iter().filter(|step| step["rule"].is_null());
    moves.map(|step| step["breaks"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect()).collect()
}

fn with_nodes(cluster: &str, nodes: &[&str], goal: &str) -> Json {
    let nodes: String = (1..)
        .zip(nodes)
        .map(|(it, version)| format!("[[cluster.node]]\nname = 'n{it}'\nversion = '{version}'\n"))
        .collect();
    let (distribution, version) = cluster.split_once(':').unwrap();
    plan_of(
        &format!("[[cluster]]\nname = 'a'\ndistribution = '{distribution}'\nversion = '{version}'\n{nodes}"),
        &format!("- {goal}"),
    )
}

#[test]
fn each_step_that_leaves_the_cluster_outside_is_marked_and_makes_no_patch_stop() {
    let plan = plan("--rancher 2.8.5 --cluster rke2:v1.22.6+rke2r1 --to-rancher 2.8");
    assert_eq!(plan.path(), ["v1.23.17+rke2r1", "v1.24.17+rke2r1", "v1.25.16+rke2r1"]);
    assert_eq!(waivers(&plan), ["kubernetes-range", "kubernetes-range", ""]);
}

#[test]
fn rancher_catches_up_with_a_cluster_that_is_too_new_whatever_the_goal() {
    let plan = plan("--rancher 2.8.5 --cluster rke2:v1.31.9+rke2r1:managed=imported --goal leave-rke1");
    assert_eq!((plan.verdict(), plan.path()), ("recovery", vec!["2.9.3", "2.10.3"]));
    assert_eq!(waivers(&plan), ["kubernetes-range", ""]);
}

#[test]
fn no_chart_is_waived_so_a_local_cluster_two_lines_ahead_is_blocked() {
    let plan = plan("--rancher 2.11.3 --local rke2:1.34");
    assert_eq!((plan.verdict(), plan.path()), ("blocked", vec![]));
    plan.assert_finds("error", "chart-ceiling", "2.12.3");
}

#[test]
fn a_cluster_that_was_inside_is_not_put_outside_for_the_sake_of_another() {
    let plan = plan("--rancher 2.8.5 --cluster gke:1.30 --cluster k3s:1.26:hold=1.26");
    assert_eq!((plan.verdict(), plan.targets("upgrade-rancher")), ("blocked", vec![]));
    assert!(plan.remedies().contains(&"release-hold"));
}

#[test]
fn the_other_kinds_of_bad_start_are_mended_first() {
    for (estate, rule, first) in [
        (
            "--rancher 2.6.14 --cluster rke1:v1.22.17-rancher1-2:windows=2019",
            "windows-node-images",
            "provision-cluster",
        ),
        (
            "--rancher 2.6.14 --cluster rke1:v1.21.14-rancher1-1:windows=2019",
            "windows-node-images",
            "v1.22.10-rancher1-1",
        ),
        ("--rancher 2.5.17 --cluster rke1:1.19:windows=20H2", "windows-support", "replace-windows-nodes"),
        ("--rancher 2.12.3 --cluster rke1:1.32:managed=imported", "rke1-removed", "provision-cluster"),
        ("--rancher 2.12.3 --cluster rke2:v1.31.1+rke2r1", "listed-release", "v1.31.14+rke2r1"),
        ("--rancher 2.10.3 --cluster harvester:1.2.2", "harvester-rancher", "1.3.1"),
        ("--cluster k3s:1.25:addons=longhorn=1.3.2", "addon-limit", "1.4"),
    ] {
        let plan = plan(estate);
        assert_eq!((plan.verdict(), plan.path()[0]), ("recovery", first), "{estate}");
        assert_eq!(
            [&plan.0["findings"][0]["rule"], &plan.0["findings"][0]["breach"]],
            [rule, if rule == "addon-limit" { "refused" } else { "unsupported" }],
            "{estate}"
        );
    }
}

#[test]
fn a_stranded_cluster_gets_the_nearest_rke2_that_its_rancher_provisions() {
    let plan = plan("--rancher 2.8.5 --cluster rke1:1.20:windows=2019 --goal leave-rke1");
    assert_eq!((plan.path(), plan.targets("provision-cluster")), (MIGRATION.into(), vec!["v1.25.16+rke2r1"]));
    assert_eq!(plan.0["overlaps"], json!([]));
    plan.assert_finds("warning", "removed-api", "PodSecurityPolicy");
}

#[test]
fn there_is_no_way_back_from_an_alpha() {
    let plan = plan("--rancher 2.12.0-alpha8");
    assert_eq!((plan.verdict(), plan.path()), ("blocked", vec![]));
    plan.assert_finds("error", "release-to-avoid", "alpha");
}

#[test]
fn a_half_upgraded_cluster_is_levelled_and_then_finished() {
    let plan = with_nodes("rke2:v1.25.16+rke2r1", &["v1.26.15+rke2r1", "v1.23.17+rke2r1"], "--goal leave-rke1");
    assert_eq!((plan.verdict(), plan.path()), ("recovery", vec!["v1.25.16+rke2r1", "v1.26.15+rke2r1"]));
    assert_eq!([&plan.steps()[0]["action"], &plan.steps()[0]["nodes"]], [&json!("upgrade-nodes"), &json!(["n2"])]);
    assert_eq!(plan.findings("half-upgraded")[0]["nodes"], json!(["n1"]));
    assert_eq!(with_nodes("rke2:1.25", &["v1.27.1"], "").verdict(), "blocked");
}

/// Kubernetes allows two minors up to 1.27 and three from 1.28. GKE allows two.
#[test]
fn nodes_may_lag_as_far_as_their_distribution_allows() {
    for (cluster, node, verdict) in [
        ("k3s:1.27", "1.25", "supported"),
        ("k3s:1.27", "1.24", "recovery"),
        ("k3s:1.30", "1.27", "supported"),
        ("eks:1.34", "1.31", "supported"),
        ("gke:1.34", "1.31", "recovery"),
    ] {
        let plan = with_nodes(cluster, &[node], "--goal leave-rke1");
        assert_eq!(
            (plan.verdict(), plan.steps().len()),
            (verdict, usize::from(verdict == "recovery")),
            "{cluster} {node}"
        );
    }
}

#[test]
fn node_pools_catch_up_before_the_control_plane_would_leave_them_too_far_behind() {
    let first = |cluster, node| with_nodes(cluster, &[node], "--to-kubernetes 1.35").steps()[0]["action"].clone();
    assert_eq!([first("gke:1.34", "1.32"), first("gke:1.34", "1.33")], ["upgrade-nodes", "upgrade-cluster"]);
    assert_eq!(first("eks:1.34", "1.33"), "upgrade-nodes");
}

#[test]
fn a_blocked_plan_names_what_would_lift_it() {
    for (arguments, remedy) in [
        ("--rancher 2.8.5 --cluster rke2:1.26:hold=1.26 --to-rancher 2.9", "release-hold"),
        ("--rancher 2.8.2 --to-rancher 2.8.10", "prime"),
        ("--rancher 2.8.5 --to-rancher 2.9 --as-of 2024-07-01", "later-date"),
        ("--cluster k3s:1.24:addons=longhorn=1.2 --to-kubernetes 1.25 --to-addon longhorn=1.3", "newer-addon"),
        ("--rancher 2.8.5 --cluster rke2:1.27 --to-rancher 2.8 --to-kubernetes 1.30", "looser-goal"),
        ("--rancher 2.6.14 --cluster rke1:1.21:windows=2019 --overlap 1.24 --goal leave-rke1", "any-overlap"),
        ("--rancher 2.7.9 --cluster eks:1.21", "cloud-cli"),
    ] {
        let plan = plan(arguments);
        assert!(plan.remedies().contains(&remedy), "{arguments}: {:#}", plan.0["findings"]);
    }
}

/// Longhorn 1.4 came out on 2022-12-30.
#[test]
fn the_later_date_is_the_first_that_helps() {
    let plan = plan("--cluster k3s:1.24:addons=longhorn=1.3.2 --to-kubernetes 1.25 --as-of 2022-11-01");
    let remedies = plan.findings("addon-limit")[0]["remedies"].as_array().unwrap().iter();
    assert_eq!(remedies.map(|it| it["value"].as_str().unwrap()).collect::<Vec<_>>(), ["longhorn", "2022-12-30"]);
    assert!(plan.path().iter().all(|target| target.starts_with("v1.24.")));
}
