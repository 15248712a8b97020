//! Situations from public reports, each with the answer that its source gives.

use crate::support::{CATALOG, catalog_with, plan, plan_with};

const WINDOWS_SHOP: &str = "--rancher 2.5.9 --cluster rke1:1.19:windows=2019 --goal leave-rke1";
const MIGRATION: [&str; 4] = ["provision-cluster", "migrate-workloads", "validate", "retire-cluster"];

/// Rancher's Windows migration guide, and rancher/rancher#38657.
#[test]
fn rke1_with_windows_leaves_at_the_last_release_with_windows_images() {
    let plan = plan(WINDOWS_SHOP);
    let upgrades = [
        "2.5.17",
        "2.6.14",
        "v1.19.16-rancher1-6",
        "v1.20.15-rancher2-1",
        "v1.21.13-rancher1-1",
        "v1.22.10-rancher1-1",
    ];
    assert_eq!(plan.path(), [&upgrades[..], &MIGRATION].concat());
    assert_eq!(plan.overlap(0), ["v1.22.10-rancher1-1", "v1.22.10+rke2r2"]);
    assert_eq!(plan.verdict(), "supported");
}

#[test]
fn the_same_estate_in_the_guides_own_time() {
    let plan = plan(&format!("{WINDOWS_SHOP} --as-of 2022-06-01"));
    assert_eq!(plan.targets("upgrade-rancher"), ["2.5.14", "2.6.5"]);
    assert_eq!(plan.overlap(0), ["v1.22.9-rancher1-1", "v1.22.9+rke2r2"]);
}

/// rancher/rke2#5239.
#[test]
fn a_cluster_without_rancher_takes_every_minor() {
    let plan = plan("--cluster rke2:v1.22.6+rke2r1 --to-kubernetes 1.28");
    let newest = [
        "1.22.17+rke2r1",
        "1.23.17+rke2r1",
        "1.24.17+rke2r1",
        "1.25.16+rke2r2",
        "1.26.15+rke2r1",
        "1.27.16+rke2r2",
        "1.28.15+rke2r1",
    ];
    assert_eq!(plan.path(), newest.map(|version| format!("v{version}")));
}

/// k3s-io/k3s#13485, and the etcd column of both distributions' release notes.
#[test]
fn etcd_passes_through_3_5_26() {
    for (cluster, first) in [
        ("rke2:v1.33.6+rke2r1", "v1.33.10+rke2r3"),
        ("rke2:v1.33.7+rke2r1", "v1.33.10+rke2r3"),
        ("rke2:1.33.7", "v1.33.10+rke2r3"),
        ("rke2:1.33", "v1.33.10+rke2r3"),
        ("k3s:v1.33.0+k3s1", "v1.33.10+k3s1"),
        ("rke2:v1.33.7+rke2r3", "v1.33.13+rke2r2"),
        ("k3s:v1.33.6+k3s1:datastore=sqlite", "v1.33.13+k3s1"),
    ] {
        assert_eq!(plan(&format!("--cluster {cluster} --to-kubernetes 1.34")).path()[0], first, "{cluster}");
    }
}

#[test]
fn before_etcd_3_5_26_shipped_there_was_no_safe_way_to_1_34() {
    let plan = plan("--cluster rke2:v1.33.6+rke2r1 --to-kubernetes 1.34 --as-of 2026-01-01");
    assert_eq!(plan.verdict(), "blocked");
    plan.assert_finds("error", "etcd-stop", "3.5.26");
}

/// rancher/rancher#46614.
#[test]
fn the_newest_patch_depends_on_the_edition() {
    assert_eq!(plan("--rancher 2.8.2 --to-rancher 2.9").path(), ["2.8.5", "2.9.3"]);
    assert_eq!(plan("--rancher 2.8.2 --to-rancher 2.9 --edition prime").path(), ["2.8.15", "2.9.12"]);
}

#[test]
fn the_overlap_follows_the_catalog() {
    let overlap = |changes: &[(&str, &str)]| {
        let overlap =
            plan_with(&catalog_with(changes), include_str!("../../assets/rke1-windows.toml")).overlaps.remove(0);
        format!("{} {}", overlap.rke1, overlap.rke2)
    };
    assert_eq!(overlap(&[]), "v1.22.10-rancher1-1 v1.22.10+rke2r2");

    let (_, rke1) = ranchpath::Catalog::FILES.into_iter().find(|(name, _)| *name == "rke1.toml").unwrap();
    let row = rke1.lines().find(|line| line.contains("v1.22.17-rancher1-2")).unwrap();
    assert_eq!(
        overlap(&[(row, &row.replace("windows = false", "windows = true"))]),
        "v1.22.17-rancher1-2 v1.22.17+rke2r1"
    );
}

#[test]
fn a_linux_overlap_starts_where_rancher_provisions_rke2() {
    let estate = "rancher.version = '2.6.14'\ncluster = [{ name = 'a', distribution = 'rke1', version = '1.20' }]\nplan.goal = 'leave-rke1'";
    let overlap = |catalog| {
        let overlap = plan_with(catalog, estate).overlaps.remove(0);
        format!("{} {}", overlap.minor, serde_json::json!(overlap.alternatives))
    };
    assert_eq!(overlap(&CATALOG), r#"1.22 ["1.23","1.24"]"#);
    let row = r#"role = "downstream", distributions = ["rke2"], kubernetes = "1.22..1.24""#;
    assert_eq!(overlap(&catalog_with(&[(row, &row.replace("1.22", "1.23"))])), r#"1.23 ["1.24"]"#);
}

/// rancher/rancher#44038 and #43092, and an RKE1 Windows cluster past its last supported minor.
#[test]
fn a_start_outside_the_rules_is_named_and_gets_no_steps() {
    for (estate, rule, words) in [
        ("--rancher 2.8.0 --cluster rke2:1.24", "kubernetes-range", "1.25 to 1.27"),
        ("--rancher 2.11.3 --local rke2:v1.33.1+rke2r1", "kubernetes-range", "1.30 to 1.32"),
        ("--rancher 2.7.9 --cluster rke1:v1.23.7-rancher1-1:windows=20H2", "windows-support", "20H2"),
        ("--rancher 2.6.14 --cluster rke1:v1.22.17-rancher1-2:windows=2019", "windows-node-images", "v1.22.17"),
        ("--rancher 2.12.3 --cluster rke1:1.32:managed=imported", "rke1-removed", "RKE1"),
        ("--rancher 2.12.3 --cluster rke2:v1.31.1+rke2r1", "listed-release", "not by 2.12.3"),
        ("--rancher 2.12.0-alpha8", "release-to-avoid", "alpha"),
        ("--rancher 1.6.30", "rancher-order", "no upgrade"),
    ] {
        let plan = plan(estate);
        assert_eq!((plan.verdict(), plan.path()), ("blocked", vec![]), "{estate}");
        plan.assert_finds("error", rule, words);
    }
}

/// Microsoft's page on blocked AKS upgrades.
#[test]
fn a_step_to_a_minor_that_its_cloud_has_retired_is_unverified() {
    let plan = plan("--cluster aks:1.24 --to-kubernetes 1.26");
    assert_eq!((plan.verdict(), plan.path()), ("unverified", vec!["1.25", "1.26"]));
    plan.assert_finds("warning", "cloud-calendar", "Read this cluster's version again");
    plan.assert_finds("warning", "cloud-calendar", "oldest supported minor");
    plan.assert_finds("warning", "cloud-calendar", "Do not rely on steps 1 and 2.");
}

/// rancher/rancher#50395 and #45030, k3s-io/k3s#12586, kubernetes/kubernetes#134298.
#[test]
fn a_gate_warns_on_the_step_that_it_guards() {
    for (arguments, gate, guarded) in [
        ("--rancher 2.11.1 --to-rancher 2.13", "rke1-templates", "2.12.3"),
        ("--rancher 2.13.1 --edition prime --to-rancher 2.14", "prime-ingress", "2.13.8"),
        ("--cluster rke2:1.33 --to-kubernetes 1.34", "etcd-stop", "v1.33.10+rke2r3"),
        ("--cluster k3s:1.31 --to-kubernetes 1.33", "traefik-3", "v1.32.13+k3s1"),
        ("--cluster k3s:1.34 --to-kubernetes 1.36", "cgroup-v1", "v1.35.7+k3s1"),
        (
            "--rancher 2.9.3 --cluster rke2:1.28.15:managed=imported:windows=2019 --to-kubernetes 1.29",
            "imported-windows-nodes",
            "v1.29.15+rke2r1",
        ),
    ] {
        let plan = plan(arguments);
        let steps =
            plan.findings(gate).into_iter().map(|finding| plan.path()[finding["step"].as_u64().unwrap() as usize - 1]);
        assert_eq!(steps.collect::<Vec<_>>(), [guarded], "{gate}");
    }
}
