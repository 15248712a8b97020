//! Add-ons and Harvester, by the ranges and paths that their makers publish.

use crate::support::{Json, plan, ranchpath, text};

/// Each step's target, with a cluster's by its minor alone.
fn short(plan: &Json) -> String {
    let short = |name: &&str| if name.starts_with('v') { format!("[{}]", &name[1..5]) } else { name.to_string() };
    let mut names: Vec<String> = plan.path().iter().map(short).collect();
    names.dedup();
    names.join(" ")
}

/// KEDA 2.12 takes 1.26 to 1.28, 2.13 and 2.14 up to 1.29, and 2.15 1.28 to 1.30.
#[test]
fn an_addon_moves_only_when_it_has_to_and_only_as_far() {
    let to = |minor| short(&plan(&format!("--cluster k3s:v1.27.16+k3s1:addons=keda=2.12 --to-kubernetes {minor}")));
    assert_eq!(
        [to("1.28"), to("1.29"), to("1.30")],
        ["[1.28]", "[1.28] 2.13 [1.29]", "[1.28] 2.13 [1.29] 2.14 2.15 [1.30]"]
    );
}

/// cert-manager 1.12 lasts to 1.32, but 1.13 only to 1.27, and 1.14 to 1.31.
#[test]
fn an_addon_moves_early_if_a_line_on_its_way_ends_early() {
    let to = |minor| plan(&format!("--cluster k3s:v1.27.16+k3s1:addons=cert-manager=1.12 --to-kubernetes {minor}"));
    assert_eq!(to("1.32").targets("upgrade-addon"), [""; 0]);
    assert_eq!(short(&to("1.33")), "1.13 1.14 [1.28] [1.29] [1.30] [1.31] 1.15 [1.32] 1.16 1.17 [1.33]");
    assert!(to("1.33").findings("addon-range").is_empty());
}

/// Argo CD 2.11 is the first that takes 1.29.
#[test]
fn lines_are_skipped_where_the_makers_allow_it() {
    assert_eq!(short(&plan("--cluster k3s:v1.28.15+k3s1:addons=argocd=2.9 --to-kubernetes 1.29")), "2.11 [1.29]");
}

#[test]
fn a_range_that_is_not_enforced_only_warns() {
    let plan = plan("--cluster k3s:1.35:addons=keda=2.20 --to-kubernetes 1.36");
    assert_eq!(plan.verdict(), "supported");
    plan.assert_finds("warning", "addon-range", "not 1.36");
}

/// Longhorn 1.8 needs 1.25.
#[test]
fn a_named_line_takes_the_cluster_as_far_as_it_needs() {
    assert_eq!(short(&plan("--cluster k3s:v1.24.17+k3s1:addons=longhorn=1.7 --to-addon longhorn=1.8")), "[1.25] 1.8");
}

#[test]
fn latest_ends_on_the_newest_line_that_fits() {
    assert_eq!(plan("--cluster k3s:1.33:hold=1.33:addons=cilium=1.18").targets("upgrade-addon"), ["1.19", "1.20"]);
    assert_eq!(plan("--cluster k3s:1.32:hold=1.32:addons=cilium=1.18").targets("upgrade-addon"), ["1.19"]);
}

#[test]
fn ranchers_own_cert_manager_is_raised_before_the_rancher_that_needs_it() {
    let plan = plan("--rancher 2.5.17 --local k3s:v1.20.15+k3s1:addons=cert-manager=1.5.1 --to-rancher 2.6");
    assert_eq!(plan.full_path(), ["1.6", "2.6.14", "feature-charts"]);
    assert_eq!(plan.risk("cert-manager-stored-versions").unwrap().0, "1.6");
}

#[test]
fn a_newer_successor_gets_a_line_that_suits_it_at_once() {
    let plan =
        plan("--rancher 2.6.14 --cluster rke1:1.22:addons=longhorn=1.2 --route new-rancher-newer --to-rancher 2.9");
    assert_eq!(plan.full_path()[1..4], ["provision-cluster", "1.5", "migrate-workloads"]);
    let stuck =
        crate::support::plan("--rancher 2.7.10 --cluster rke1:1.24:addons=kubecost=1.93 --route new-rancher-newer");
    assert_eq!((stuck.verdict(), stuck.full_path()[0]), ("recovery", "install-rancher"));
}

#[test]
fn an_addon_that_the_catalog_lacks_is_named_and_left_alone() {
    for (addon, words) in [
        ("longhorm=1.4", "Perhaps it is longhorn"),
        ("longhorn=103.3", "part after +up"),
        ("longhorn=7.3", "no line 7.3"),
        ("keda=unknown", "unknown"),
    ] {
        let plan = plan(&format!("--cluster k3s:1.34:addons={addon}"));
        assert_eq!((plan.verdict(), plan.targets("upgrade-addon")), ("supported", vec![]));
        plan.assert_finds("warning", "not-planned", words);
    }
    let plan = plan("--cluster k3s:1.34:addons=our-billing=1.0,our-search=2.0");
    plan.assert_finds("note", "not-planned", "our-billing or our-search");
}

#[test]
fn a_goal_that_names_what_is_not_there_is_refused() {
    for (goal, cause) in [
        ("--to-addon longhorm=1.6", "did you mean `longhorn`"),
        ("--to-addon longhorn=1.60", "from 1.0 to"),
        ("--to-addon longhorn=1.4", "lies behind"),
        ("--to-addon keda=2.15", "no cluster has keda"),
        ("--to-harvester 1.4", "no Harvester"),
        ("--to-windows 2022", "no cluster is known to have Windows"),
    ] {
        let output = ranchpath(&format!("plan --cluster k3s:1.28:addons=longhorn=1.5 {goal}")).output().unwrap();
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(cause), "{}", text(&output.stderr));
    }
}

#[test]
fn harvester_takes_the_shortest_chain_and_the_newest_patch_on_ties() {
    assert_eq!(plan("--cluster harvester:1.4.0 --to-harvester 1.6").path(), ["1.4.1", "1.4.3", "1.5.2", "1.6.1"]);
    assert_eq!(plan("--cluster harvester:v1.2.2-rc1 --to-harvester 1.3.1").path(), ["1.2.2", "1.3.1"]);
    let unreachable = plan("--cluster harvester:1.2.1 --to-harvester 1.3.0");
    assert_eq!(unreachable.path(), ["1.2.2"]);
    unreachable.assert_finds("error", "harvester-order", "No documented upgrade");
}

/// Longhorn 1.4 ended in 2024-03 and 1.5 in 2024-10. Kubernetes 1.30 is of 2024-04, and 1.32 of 2024-12.
#[test]
fn an_open_range_ends_with_the_addons_life() {
    for (longhorn, to, moves) in
        [("1.4.4", "1.27", false), ("1.4.4", "1.31", true), ("1.5.5", "1.27", false), ("1.5.5", "1.32", true)]
    {
        let plan =
            plan(&format!("--rancher 2.8.5 --cluster rke2:1.26:addons=longhorn={longhorn} --to-kubernetes {to}"));
        assert_eq!(
            (plan.verdict(), !plan.targets("upgrade-addon").is_empty()),
            ("supported", moves),
            "{longhorn} {to}"
        );
    }
}

#[test]
fn what_harvester_contains_gets_no_steps() {
    let plan = plan("--cluster harvester:1.4.0:addons=longhorn=1.7.2 --cluster k3s:v1.33.13+k3s2 --to-kubernetes 1.34");
    assert_eq!(short(&plan), "[1.34]");
}

#[test]
fn harvester_moves_before_its_last_rancher_is_passed_and_under_latest_as_soon_as_it_can() {
    assert_eq!(
        plan("--rancher 2.8.5 --cluster harvester:1.2.2 --to-rancher 2.10").path(),
        ["2.9.3", "1.3.1", "2.10.3"]
    );
    assert_eq!(
        plan("--rancher 2.11.3 --cluster harvester:1.5.2").path(),
        ["2.12.3", "1.6.1", "2.13.3", "1.7.3", "2.14.3", "1.8.2"]
    );
}
