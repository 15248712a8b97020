//! The ways off RKE1.

use serde_json::json;

use crate::support::{MIGRATION, plan, plan_of, ranchpath, text};

const SHOP: &str = "--rancher 2.6.14 --cluster shop=rke1:v1.22.10-rancher1-1";

#[test]
fn in_place_newer_leaves_rke1_alone_until_the_last_rancher_that_takes_it() {
    let plan = plan("--rancher 2.7.10 --cluster rke1:v1.25.16-rancher2-3 --route in-place-newer --to-rancher 2.12");
    assert_eq!(plan.path()[..5], [&["2.8.5"][..], &MIGRATION].concat());
    assert_eq!(plan.targets("provision-cluster"), ["v1.28.15+rke2r1"]);
    assert_eq!(plan.0["overlaps"], json!([]));
    let removed = plan.step("migrate-workloads")["removes"].to_string();
    assert!(
        removed.contains("autoscaling/v2beta2")
            && removed.contains("CSIStorageCapacity")
            && !removed.contains("PodSecurityPolicy")
    );
}

#[test]
fn new_rancher_is_the_newest_that_lists_the_matching_release() {
    let plan = plan(
        "--rancher 2.7.9 --local k3s:1.25 --cluster rke1:v1.25.16-rancher2-3 --route new-rancher --goal leave-rke1",
    );
    assert_eq!(plan.path(), [&["install-rancher"][..], &MIGRATION, &["retire-rancher"]].concat());
    assert_eq!((plan.targets("install-rancher"), plan.overlap(0)[1]), (vec!["2.8.5"], "v1.25.16+rke2r1"));
    assert_eq!([&plan.step("validate")["rancher"], &plan.step("retire-rancher")["rancher"]], ["new", "old"]);
    assert!(plan.step("install-rancher").to_string().contains("1.25 to 1.28"));
}

#[test]
fn new_rancher_newer_goes_straight_to_the_goals_versions() {
    for (goal, rancher, rke2) in [
        ("", "2.14.3", "v1.35."),
        ("--to-rancher 2.11", "2.11.3", "v1.32."),
        ("--to-kubernetes 1.28", "2.10.3", "v1.28."),
        ("--to-rancher 2.11 --to-kubernetes 1.31", "2.11.3", "v1.31."),
    ] {
        let plan = plan(&format!("{SHOP} --route new-rancher-newer {goal}"));
        assert_eq!(
            (plan.verdict(), plan.path().len(), plan.targets("install-rancher")),
            ("supported", 6, vec![rancher])
        );
        assert!(plan.targets("provision-cluster")[0].starts_with(rke2), "{goal}");
    }
}

#[test]
fn imported_clusters_go_along_and_the_old_rancher_stays_for_the_others() {
    let with = |other| plan(&format!("{SHOP} --cluster {other} --route new-rancher-newer --to-rancher 2.8"));
    let imported = with("k3s:v1.24.17+k3s1:managed=imported");
    imported.assert_order(&["detach-cluster", "v1.25.16+k3s4", "register-cluster", "retire-rancher"]);
    assert_eq!(imported.targets("upgrade-rancher"), [""; 0]);
    for stays in ["k3s:1.24", "k3s:1.24:managed=imported:hold=1.24", "k3s:unknown"] {
        assert_eq!(with(stays).targets("retire-rancher"), [""; 0], "{stays}");
    }
    assert_eq!(with("k3s:1.24").targets("upgrade-rancher"), ["2.7.10", "2.8.5"]);
}

#[test]
fn a_change_of_rancher_is_taken_up_where_it_stands() {
    let estate = "
        rancher.version = '2.6.14'
        new_rancher.version = '2.11.3'
        plan = { to_rancher = '2.12' }
        cluster = [
            { name = 'a', distribution = 'rke1', version = '1.22', successor = { version = 'v1.32.5+rke2r1', stage = 'moved' } },
            { name = 'b', distribution = 'k3s', version = 'v1.31.9+k3s1', rancher = 'none' },
        ]";
    let plan = plan_of(estate, "-");
    assert_eq!(plan.path(), ["register-cluster", "validate", "retire-cluster", "retire-rancher", "2.12.3"]);
    assert_eq!(plan.verdict(), "supported");
}

#[test]
fn each_cluster_may_have_its_own_route_and_overlap() {
    let others = "--cluster b=rke1:v1.22.10-rancher1-1 --cluster c=rke1:v1.22.10-rancher1-1";
    let plan =
        plan(&format!("{SHOP} {others} --goal leave-rke1 --overlap b=1.22 --overlap 1.23 --route C=in-place-newer"));
    let minors: Vec<&str> = plan.targets("provision-cluster").iter().map(|version| &version[..5]).collect();
    assert_eq!(minors, ["v1.23", "v1.22", "v1.24"]);
    assert_eq!(plan.0["overlaps"][0]["alternatives"], json!(["1.22", "1.24"]));
}

#[test]
fn a_route_or_overlap_that_cannot_be_meant_is_refused() {
    for (flag, cause) in [
        ("--route shopp=in-place", "did you mean `shop`"),
        ("--route new-ranchr", "did you mean `new-rancher`"),
        ("--route in-place --route new-rancher", "keep one"),
        ("--overlap shop=1.20", "already past"),
        ("--overlap 1.35", "the last is 1.32"),
        ("--overlap 1.3", "1.3 is no overlap"),
    ] {
        let output = ranchpath(&format!("plan {SHOP} {flag}")).output().unwrap();
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(cause), "{}", text(&output.stderr));
    }
}

#[test]
fn a_route_or_overlap_that_would_have_no_effect_is_refused() {
    for flags in [
        "--rancher 2.9.2 --install docker --route new-rancher-newer",
        "--rancher 2.9.2 --cluster rke2:1.28 --route in-place-newer",
        "--rancher 2.9.2 --local rke1:1.28 --route new-rancher",
        "--rancher 2.9.2 --cluster a=rke1:1.28 --cluster b=k3s:1.28 --route b=in-place-newer",
        "--cluster rke1:1.28 --route new-rancher",
        "--rancher 2.9.2 --cluster k3s:1.28 --overlap 1.29",
        "--rancher 2.8.5 --cluster rke1:1.26 --to-rancher 2.9 --route in-place-newer",
        "--rancher 2.8.5 --cluster a=rke1:1.26 --to-rancher 2.9 --overlap a=1.27",
    ] {
        for command in ["plan", "next", "preflight"] {
            // With no kubectl to find, a preflight that went ahead would reach no cluster.
            let output = ranchpath(&format!("{command} {flags}")).env("PATH", "").output().unwrap();
            assert!(
                output.status.code() == Some(2) && text(&output.stderr).contains("leave the flag out"),
                "{command} {flags}: {output:?}"
            );
        }
    }
    let stored = plan_of("rancher.version = '2.9.2'\nplan.route = 'new-rancher-newer'", "-");
    stored.assert_finds("note", "route", "has no effect");
}

#[test]
fn the_routes_are_compared_by_the_plans_that_they_give() {
    let own = plan(SHOP);
    for summary in own.0["routes"].as_array().unwrap() {
        let other = plan(&format!("{SHOP} --route {}", summary["route"].as_str().unwrap()));
        assert_eq!(summary["steps"], other.steps().len());
    }
    assert_eq!(own.0["routes"][3]["disruptive_steps"], 1);
    assert_eq!(own.0["findings"][0]["rule"], "route");
    own.assert_finds("warning", "route", "far cheaper. With --route new-rancher-newer");
    assert_eq!(plan("--rancher 2.8.5 --cluster rke2:1.27").0["routes"], json!([]));
}

#[test]
fn a_plan_that_upgrades_unsupported_windows_nodes_opens_by_saying_so() {
    let plan = plan("--rancher 2.6.14 --cluster rke1:v1.21.13-rancher1-1:windows=2019 --goal leave-rke1");
    assert_eq!(plan.0["findings"][0]["rule"], "route");
    plan.assert_finds("warning", "route", "out of support");
}

#[test]
fn a_windows_goal_is_met_by_the_successor_or_by_new_nodes() {
    let rke1 = plan(&format!("{SHOP}:windows=2019 --to-windows 2022"));
    assert_eq!((rke1.path(), &rke1.step("provision-cluster")["windows"]), (MIGRATION.into(), &json!(["2022"])));
    rke1.assert_order(&["windows-image", "migrate-workloads"]);
    assert_eq!(
        plan("--cluster rke2:1.30:windows=2019,2022 --to-windows 2022").full_path(),
        ["windows-image", "replace-windows-nodes"]
    );
    let aks = plan("--cluster aks:1.31:windows=2019 --to-windows 2025");
    assert_eq!(
        (aks.path(), aks.targets("replace-windows-nodes")),
        (vec!["1.32", "replace-windows-nodes"], vec!["2025"])
    );
    plan("--cluster rke2:1.30:windows=2022 --to-windows 2025").assert_finds(
        "error",
        "windows-support",
        "does not take Windows 2025",
    );
}

#[test]
fn the_overlap_has_the_newest_patch_that_any_rancher_on_the_way_offers() {
    let plan = plan("--rancher 2.5.9 --local rke1:1.19 --cluster rke1:1.19:windows=2019 --goal leave-rke1");
    assert!(plan.overlap(0)[1].starts_with("v1.20.15+"), "{:?}", plan.overlap(0));
}

#[test]
fn imported_clusters_can_skip_to_a_new_rancher_once() {
    let old = "--rancher 2.6.14 --local k3s:1.24 --cluster a=k3s:1.24:managed=imported";
    plan(old).assert_finds("warning", "route", "With --route new-rancher, the work takes");
    plan(old).assert_finds("warning", "route", "Its price: users, roles and projects");
    let moved = plan(&format!("{old} --route new-rancher"));
    moved.assert_order(&["install-rancher", "detach-cluster", "register-cluster", "retire-rancher"]);
    assert!(moved.verdict() == "supported" && moved.targets("upgrade-rancher").is_empty());

    // A provisioned cluster cannot leave, and an estate that has moved may still name the route.
    assert_eq!(plan(&format!("{old} --cluster b=rke2:1.24")).0["routes"], json!([]));
    let again = "rancher.version = '2.14.3'\nplan.route = 'new-rancher'
        cluster = [{ name = 'a', distribution = 'k3s', version = '1.34', managed = 'imported' }]";
    assert!(crate::support::plan_of(again, "-").targets("install-rancher").is_empty());
}

#[test]
fn a_route_is_compared_as_it_would_be_planned_even_with_many_like_clusters() {
    let kinds = [
        "distribution = 'rke1'\nversion = '1.22.17'",
        "distribution = 'k3s'\nversion = '1.21.14'\nmanaged = 'imported'",
    ];
    let clusters = (0..14).map(|it| format!("[[cluster]]\nname = 'c{it}'\n{}\n", kinds[it % 2]));
    let estate = format!("rancher.version = '2.7.10'\n{}", clusters.collect::<String>());
    let plan = plan_of(&estate, "- --to-rancher 2.12");
    assert_eq!(plan.0["routes"].as_array().unwrap().len(), 4);
    for compared in plan.0["routes"].as_array().unwrap() {
        let own = plan_of(&format!("plan.route = {}\n{estate}", compared["route"]), "- --to-rancher 2.12").0;
        let planned = [&own["verdict"], &own["schedule"]["hours"], &own["schedule"]["end"]];
        assert_eq!([&compared["verdict"], &compared["hours"], &compared["end"]], planned, "{compared}");
    }
}
