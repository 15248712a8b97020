//! Situations from public reports, each with the answer that its source gives.

use crate::support::{CATALOG, MIGRATION, catalog_with, data_files, plan, plan_of, plan_with};

const WINDOWS_SHOP: &str = "--rancher 2.5.9 --cluster rke1:1.19:windows=2019 --goal leave-rke1";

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
    let plan = plan("--cluster rke2:v1.22.6+rke2r1:risks=vsphere-csi-3-1-2=false --to-kubernetes 1.28");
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
        ("k3s:v1.33.6+k3s1:datastore=sqlite", "v1.33.13+k3s2"),
    ] {
        let plan = plan(&format!("--cluster {cluster}:risks=nodelocal-dns-ipvs=false --to-kubernetes 1.34"));
        assert_eq!(plan.path()[0], first, "{cluster}");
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

    let (_, rke1) = data_files().into_iter().find(|(name, _)| *name == "rke1.toml").unwrap();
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

/// rancher/rancher#44038.
#[test]
fn a_cluster_that_was_left_behind_catches_up_before_rancher_moves() {
    let plan = plan("--rancher 2.8.0 --cluster rke2:1.24");
    assert_eq!(plan.verdict(), "recovery");
    plan.assert_finds("warning", "kubernetes-range", "1.25 to 1.27");
    assert!(plan.path()[0].starts_with("v1.25.") && plan.path()[1] == "2.8.5", "{:?}", plan.path());
}

/// rancher/rancher#43092.
#[test]
fn a_local_cluster_that_no_chart_of_its_line_takes_goes_to_the_next_line() {
    for (edition, first, waived) in [("community", "2.12.3", vec![]), ("prime", "2.12.12", vec!["rancher-order"])] {
        let plan = plan(&format!("--rancher 2.11.3 --edition {edition} --local rke2:v1.33.1+rke2r1"));
        assert_eq!((plan.verdict(), plan.path()[0]), ("recovery", first));
        assert_eq!(plan.step(first)["breaks"], serde_json::json!(waived));
        assert_eq!(plan.findings("chart-ceiling")[0]["breach"], "refused");
        assert_eq!(plan.findings("kubernetes-range")[0]["breach"], "unsupported");
    }
}

/// rancher/rancher#50395.
#[test]
fn the_rke1_templates_go_before_rancher_2_12() {
    assert_eq!(plan("--rancher 2.11.1 --to-rancher 2.12").risk("rke1-templates").unwrap().0, "2.12.3");
    let rancher = "rancher = { version = '2.11.3', risks.rke1-templates = true }";
    let estate = format!("{rancher}\ncluster = [{{ name = 'a', distribution = 'rke1', version = '1.31' }}]");
    let plan = plan_of(&estate, "- --to-rancher 2.12");
    plan.assert_order(&["retire-cluster", "rke1-templates", "2.12.3"]);
}

/// longhorn/longhorn#5185.
#[test]
fn longhorn_reaches_1_4_while_still_on_1_24() {
    let plan = plan("--cluster k3s:v1.24.17+k3s1:addons=longhorn=1.2.3 --to-kubernetes 1.25");
    assert_eq!((plan.verdict(), plan.path()), ("supported", vec!["1.3", "1.4", "v1.25.16+k3s4"]));
    assert_eq!(plan.step("1.3")["addon"], "longhorn");
}

/// longhorn/longhorn#8809.
#[test]
fn longhorn_skips_no_line() {
    assert_eq!(plan("--cluster k3s:1.27:addons=longhorn=1.4.4 --to-addon longhorn=1.6").path(), ["1.5", "1.6"]);
}

/// k3s-io/k3s#12586.
#[test]
fn the_bundled_traefik_is_checked_before_its_new_major() {
    let plan = plan("--cluster k3s:v1.31.14+k3s1 --to-kubernetes 1.32");
    let (step, risk) = plan.risk("traefik-3").unwrap();
    assert_eq!((step, plan.steps().len()), ("v1.32.13+k3s1", 1));
    assert!(risk["applies"] == "unknown" && risk.to_string().contains("traefik.containo.us"));
}

/// rancher/rancher#45030.
#[test]
fn the_windows_nodes_of_an_imported_cluster_get_their_own_step() {
    let path = |managed| {
        let cluster = format!("rke2:v1.28.15+rke2r1:managed={managed}:windows=2019:cloud_provider=none");
        let cluster = format!("{cluster}:risks=snapshot-crd-loss=false");
        plan(&format!("--rancher 2.9.3 --cluster {cluster} --to-kubernetes 1.29"))
    };
    assert_eq!(path("imported").full_path(), ["v1.29.15+rke2r1", "imported-windows-nodes"]);
    assert_eq!(path("imported").targets("upgrade-nodes"), ["v1.29.15+rke2r1"]);
    assert_eq!(path("provisioned").full_path(), ["v1.29.15+rke2r1"]);
}

/// harvester/harvester#6529.
#[test]
fn harvester_never_passes_through_1_3_0() {
    assert_eq!(plan("--cluster harvester:1.2.1 --to-harvester 1.3.2").path(), ["1.2.2", "1.3.1", "1.3.2"]);
}

/// kubecost/docs#246.
#[test]
fn kubecosts_schedules_are_saved_recreated_and_checked_before_the_old_ones_go() {
    let plan = plan("--cluster eks:1.21:addons=kubecost=1.93.2 --to-kubernetes 1.22 --as-of 2022-07-01");
    assert_eq!(plan.risk("kubecost-save-schedules").unwrap().0, "1.94");
    let after = ["kubecost-recreate-schedules", "kubecost-check-schedules", "kubecost-clear-finalizer"];
    assert_eq!(plan.full_path(), [&["1.94"][..], &after, &["1.22"]].concat());
}

/// Rancher 2.7 has no agent for RKE1's Windows nodes.
#[test]
fn rke1_with_windows_past_its_last_overlap_is_replaced_untouched_before_rancher_moves() {
    let plan = plan("--rancher 2.7.9 --cluster rke1:v1.23.7-rancher1-1:windows=20H2");
    assert_eq!((plan.verdict(), &plan.path()[..4]), ("recovery", &MIGRATION[..]));
    let provision = plan.step("provision-cluster");
    assert!(provision["to"].as_str().unwrap().starts_with("v1.23.") && provision["windows"][0] == "2019");
    plan.assert_order(&["windows-image", "migrate-workloads"]);
}

/// kubernetes/kubernetes#134298.
#[test]
fn cgroups_are_checked_before_1_35_unless_every_nodes_system_is_known() {
    let is_checked = |system: &str| {
        let cluster = "name = 'a'\ndistribution = 'k3s'\nversion = 'v1.34.10+k3s1'";
        let nodes = format!("node = [{{ name = 'one', os_image = 'Ubuntu 24.04.1 LTS' }}, {{ name = 'two'{system} }}]");
        plan_of(&format!("[[cluster]]\n{cluster}\n{nodes}"), "- --to-kubernetes 1.35").risk("cgroup-v1").is_some()
    };
    let systems = [
        "",
        ", os_image = 'SUSE Linux Micro 6.0'",
        ", os_image = 'Talos'",
        ", os_image = 'Rocky Linux 9.4 (Blue Onyx)'",
    ];
    assert_eq!(systems.map(is_checked), [true, true, true, false]);
}

/// rancher/rancher#46484.
#[test]
fn an_air_gapped_rancher_needs_its_metadata_mirrored_first() {
    let estate = "rancher = { version = '2.11.3', airgap = true }\ncluster = [{ name = 'a', distribution = 'rke2', version = 'v1.30.14+rke2r4' }]";
    let plan = plan_of(estate, "- --to-kubernetes 1.31");
    plan.assert_order(&["mirror", plan.path()[0]]);
    assert_eq!(plan.step("mirror")["covers"], serde_json::json!(["a/prepare/airgap-metadata/v1.31.14+rke2r1"]));
    assert_eq!(plan.path().len(), 1);
}

/// rancher/rancher#41643.
#[test]
fn an_eks_cluster_that_rancher_created_is_upgraded_through_rancher() {
    plan("--rancher 2.14.3 --cluster eks:1.34 --to-kubernetes 1.35").assert_finds(
        "note",
        "through-rancher",
        "eksConfig",
    );
}

/// Rancher's guide from 1.6 to 2.x.
#[test]
fn rancher_1_6_gets_a_new_rancher_and_each_service_translated() {
    for (goal, version) in [("", "2.14.3"), ("--to-rancher 2.9", "2.9.3"), ("--to-rancher 2.5", "2.5.17")] {
        let plan = plan(&format!("--rancher 1.6.30 {goal}"));
        let actions: Vec<_> = plan.steps().iter().map(|step| step["action"].as_str().unwrap()).collect();
        assert_eq!(
            actions,
            ["install-rancher", "provision-cluster", "prepare", "migrate-workloads", "validate", "retire-rancher"]
        );
        assert_eq!((plan.verdict(), plan.targets("install-rancher")), ("recovery", vec![version]));
        assert_eq!(plan.steps()[2]["rule"], "cattle-scheduling");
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
