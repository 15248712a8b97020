//! What each sample means.

use serde_json::json;

use super::{RANCHERS_OWN, fields, import, import_of, nodes, sample};
use crate::document::Runbook;

const RUNNING: &str = "distribution version windows";

#[test]
fn rke1s_windows_releases_are_told_by_their_builds() {
    let wide = import("nodes-rke1-windows-wide.txt");
    wide.ends(0, "").doubts("version", "packaging revision");
    assert_eq!(fields(wide.only(), RUNNING), "rke1 1.20.15 [1909,2004,2019,20H2]");
    assert_eq!(nodes(wide.only(), "os"), ["linux", "linux", "2019", "1909", "2004", "20H2"]);
    assert_eq!(nodes(wide.only(), "name version cordoned runtime")[5], "ash-win-4 1.19.16 true docker://20.10.9");
    assert!(!wide.messages.contains("probably"));
    let semi_annual = sample("nodes-rke1-windows-wide.txt").replace("2019 Datacenter", "Datacenter");
    assert_eq!(nodes(import_of(semi_annual, "-").only(), "os")[2], "1809");
}

#[test]
fn a_plain_table_says_nothing_of_operating_systems() {
    let rke1 = import("nodes-rke1-windows.txt");
    rke1.ends(0, "").doubts("distribution", "probably RKE1").doubts("windows", "-o wide");
    assert_eq!(fields(rke1.only(), RUNNING), "rke1 1.20.15 unknown");
    assert_eq!(nodes(rke1.only(), "os"), ["null"; 6]);
    assert_eq!(rke1.plan("").0["not_planned"][0]["cluster"], "cluster-1");

    let rke2 = import("nodes-rke2-windows.txt");
    rke2.doubts("windows", "probably Windows: birch-win-1 and birch-win-2. Add `kubectl get nodes -o wide`");
    assert_eq!(fields(rke2.only(), RUNNING), "rke2 v1.27.12+rke2r1 unknown");
}

#[test]
fn rke2s_windows_nodes_are_no_skew_and_no_other_distribution() {
    let wide = import("nodes-rke2-windows-wide.txt");
    assert_eq!(fields(wide.only(), RUNNING), "rke2 v1.27.12+rke2r1 [2019,2022]");
    let server = "[control-plane,etcd] linux";
    assert_eq!(
        nodes(wide.only(), "roles os"),
        [server, server, server, "[worker] linux", "[worker] 2019", "[worker] 2022"]
    );
    assert_eq!(
        nodes(wide.only(), "os_image kernel")[0],
        "SUSE Linux Enterprise Server 15 SP5 5.14.21-150500.55.52-default"
    );
    let plan = wide.plan("--to-kubernetes 1.28");
    assert!(plan.verdict() == "supported" && plan.targets("upgrade-nodes").is_empty());
}

#[test]
fn a_half_upgraded_cluster_is_at_its_oldest_server_and_is_repaired_first() {
    let paste = import("nodes-rke2-half-upgraded-paste.txt");
    assert_eq!(fields(paste.ends(0, "").only(), "distribution version"), "rke2 v1.25.16+rke2r1");
    assert_eq!(nodes(paste.only(), "name ready cordoned")[1], "cedar-cp-2 false true");
    let plan = paste.plan("--to-kubernetes 1.27");
    assert_eq!((plan.verdict(), &plan.steps()[0]["nodes"]), ("recovery", &json!(["cedar-lin-2"])));
    assert!(plan.0["findings"].to_string().contains("cedar-lin-1"));
}

#[test]
fn harvester_shows_only_in_its_image_or_by_a_flag() {
    let plain = import("nodes-harvester.txt");
    plain.doubts("distribution", "--distribution harvester");
    assert_eq!(fields(plain.only(), "distribution version"), "rke2 v1.21.11+rke2r1");
    let told = import("nodes-harvester.txt --distribution Harvester");
    assert_eq!(fields(told.doubts("version", "--version").only(), RUNNING), "harvester unknown []");
    assert_eq!(import("nodes-harvester.txt --distribution harvester --version 1.0.3").only()["version"], "1.0.3");

    let wide = import("nodes-harvester-wide.txt");
    assert_eq!(fields(wide.only(), RUNNING), "harvester 1.9.0 []");
    assert_eq!(nodes(wide.only(), "version kernel")[0], "v1.36.3+rke2r1 6.12.0-160000.37-default");
    let older = import_of(sample("nodes-harvester-wide.txt").replace("v1.9.0", "v1.5.0"), "-").plan("");
    assert!(!older.path().is_empty() && older.path().iter().all(|to| !to.contains("rke2")));
}

#[test]
fn a_hosted_clusters_nodes_do_not_give_its_control_plane() {
    let aks = import("nodes-aks-windows-wide.txt");
    aks.ends(0, "").doubts("distribution", "probably AKS").doubts("version", "kubectl version");
    assert_eq!(fields(aks.only(), RUNNING), "aks unknown [2022,2025]");
    assert_eq!(nodes(aks.only(), "version"), ["1.33.12", "1.32.9", "1.33.12"]);
    let eks = import("nodes-eks.txt");
    assert_eq!(fields(eks.doubts("version", "at least 1.27").only(), RUNNING), "eks unknown unknown");
    assert_eq!(nodes(eks.only(), "version"), ["v1.26.12-eks-5e0fdde", "v1.27.9-eks-5e0fdde"]);
}

#[test]
fn kubectl_version_gives_the_servers_alone() {
    let running = |name| fields(import(name).ends(0, "").only(), "distribution version");
    assert_eq!(
        ["kubectl-version-old.txt", "kubectl-version-new.txt", "kubectl-version-eks.json"].map(running),
        ["unknown 1.22.17", "rke2 v1.27.12+rke2r1", "eks v1.27.9-eks-5e0fdde"]
    );
    import("kubectl-version-old.txt").doubts("distribution", "--distribution");
    assert_eq!(import("kubectl-version-client-only.txt").ends(2, "none of a server").text, "");
    import_of(r#"{"clientVersion": {"gitVersion": "v1.30.2"}}"#, "-").ends(2, "none of a server");
    assert_eq!(
        import_of("clientVersion:\n  minor: 30\nserverVersion:\n  gitVersion: v1.29.1+k3s2\n", "-").only()["distribution"],
        "k3s"
    );
}

#[test]
fn helms_three_spellings_read_the_same() {
    let list = import("helm-list.txt");
    assert_eq!(["helm-list-tabs-lost.txt", "helm-list.json"].map(|it| import(it).text), [&*list.text; 2]);
    assert_eq!(fields(&list.estate["rancher"], "version release namespace"), "2.8.5 rancher-stable cattle-system");
    assert_eq!(fields(list.only(), "local distribution cni ingress"), "true rke2 canal nginx");
    assert_eq!(
        list.doubts("addons", "v1.6.2, has the status failed").only()["addons"],
        json!({
            "cert-manager": { "version": "1.13.3", "release": "cert-manager", "namespace": "cert-manager" },
            "longhorn": { "version": "unknown", "release": "longhorn", "namespace": "longhorn-system" },
        })
    );
    assert!(Runbook::of(&list.text, "--to-rancher 2.9").text.contains("upgrade 'rancher-stable' \"$chart\""));
}

#[test]
fn ranchers_webhook_without_rancher_marks_a_downstream_cluster() {
    let rows: String =
        sample("helm-list.txt").split_inclusive('\n').filter(|row| !row.starts_with("rancher-stable")).collect();
    let downstream = import_of(rows, "- kubectl-version-new.txt");
    downstream.doubts("version", "--rancher VERSION").doubts("managed", "--managed");
    assert_eq!(
        (&downstream.estate["rancher"]["version"], &downstream.only()["local"]),
        (&json!("unknown"), &json!(false))
    );
    let plan = downstream.plan("");
    assert!(plan.verdict() == "unverified" && plan.steps().is_empty());
}

#[test]
fn a_cluster_yml_gives_its_version_by_rkes_own_precedence() {
    let elm = import("rke1-cluster.yml");
    assert_eq!(
        fields(elm.only(), "name distribution version cni pod_security_policy"),
        "elm rke1 v1.24.17-rancher1-1 canal true"
    );
    assert_eq!(nodes(elm.only(), "name roles"), ["elm-cp-1 [control-plane,etcd]", "192.0.2.61 [worker]"]);
    assert!(elm.plan("--to-kubernetes 1.25").step("pod-security-policy")["check"] != true);

    assert_eq!(fields(import("rke1-cluster-system-images.yml").only(), "distribution version"), "rke1 1.24.15");
    let both = sample("rke1-cluster-system-images.yml").replace("version: \"\"", "version: v1.25.9-rancher2-1");
    assert_eq!(import_of(both, "-").doubts("version", "Make them agree").only()["version"], "1.24.15");
    let none = import("rke1-cluster-no-version.yml");
    assert_eq!(
        fields(none.ends(0, "").doubts("version", "whichever rke").only(), "distribution version"),
        "rke1 unknown"
    );
}

#[test]
fn the_setting_gives_ranchers_version_and_harvesters_is_not_taken_for_it() {
    for name in ["setting-server-version.yaml", "setting-server-version.txt"] {
        assert_eq!(import(name).doubts("edition", "--edition").estate["rancher"]["version"], "2.7.9");
    }
    let with = |value| import_of(sample("setting-server-version.yaml").replace("v2.7.9", value), "-");
    assert_eq!(with("master-head").doubts("version", "--rancher").estate["rancher"]["version"], "unknown");
    assert_eq!(with("v2.9-head").estate["rancher"]["version"], "2.9-head");
    assert_eq!(fields(with("v1.3.2").only(), "distribution version"), "harvester 1.3.2");
    assert!(with("v2.6.4-harvester3").estate["rancher"].is_null());
}

#[test]
fn ranchers_objects_give_ten_clusters() {
    let all = import(RANCHERS_OWN);
    let rows: Vec<String> =
        all.clusters().iter().map(|it| fields(it, "name distribution version managed windows")).collect();
    assert_eq!(
        rows,
        [
            "local rke2 v1.25.16+rke2r1 null unknown",
            "billing rke1 v1.24.17-rancher1-1 provisioned []",
            "legacy-win rke1 v1.23.7-rancher1-1 provisioned [20H2]",
            "shop rke2 v1.26.10+rke2r2 provisioned [2022]",
            "edge-01 k3s v1.25.16+k3s4 imported []",
            "analytics eks v1.25.16-eks-5e0fdde provisioned unknown",
            "portal aks 1.26.10 provisioned []",
            "reports gke v1.26.10-gke.1101000 provisioned unknown",
            "hci harvester unknown imported []",
            "not-yet-joined unknown unknown null unknown",
        ]
    );
    all.ends(0, "")
        .doubts("version", "its record asks for v1.24.17+k3s1")
        .doubts("version", "v1.25.9+rke2r1 is the RKE2 inside");
    assert_eq!([&all.cluster("local")["local"], &all.cluster("billing")["pod_security_policy"]], [true; 2]);
    assert_eq!(nodes(all.cluster("analytics"), "pool version"), ["general 1.24"]);
    assert_eq!(nodes(all.cluster("legacy-win"), "os"), ["linux", "20H2"]);
    assert_eq!(
        nodes(all.cluster("shop"), "name os version cordoned")[1..],
        ["shop-win-1 2022 1.26.10 null", "shop-win-2 2022 1.25.15 true"]
    );
}

#[test]
fn import_plan_and_export_work_as_one_pipeline() {
    let all = import(RANCHERS_OWN);
    let plan = all.plan("--to-rancher 2.12");
    assert_eq!(
        plan.0["not_planned"].as_array().unwrap().iter().map(|it| &it["cluster"]).collect::<Vec<_>>(),
        ["hci", "not-yet-joined"]
    );
    assert_ne!(plan.verdict(), "supported");
    let last_rancher = plan.steps().iter().rfind(|it| it["action"] == "upgrade-rancher").unwrap();
    assert!(last_rancher["to"].as_str().unwrap().starts_with("2.12."), "{:#}", plan.0["findings"]);
    for name in ["billing", "legacy-win"] {
        let retired = plan.steps().iter().find(|it| it["cluster"] == name && it["action"] == "retire-cluster").unwrap();
        assert!(retired["id"].as_u64() < last_rancher["id"].as_u64());
    }
    let runbook = Runbook::of(&all.text, "--to-rancher 2.12");
    assert!(runbook.text.contains("'c-7xk2p'") && !runbook.text.contains(super::SECRET));
    assert!(runbook.text.split("## Schedule").next().unwrap().contains("`not-yet-joined`"));
}

#[test]
fn the_provisioning_list_alone_has_one_version() {
    let alone = import("clusters-provisioning.yaml");
    let rows: Vec<String> = alone.clusters().iter().map(|it| fields(it, "name version")).collect();
    assert_eq!(rows, ["local unknown", "c-7xk2p unknown", "edge-01 unknown", "shop v1.26.10+rke2r2"]);
    alone.doubts("windows", "It has Windows nodes").doubts("name", "This is Rancher's id");
}

#[test]
fn a_stale_provider_gives_way_to_the_version() {
    let stale = import("cluster-management-local-stale.yaml --rancher 2.11.3");
    assert_eq!(
        fields(stale.doubts("distribution", "is stale").only(), "distribution version local"),
        "rke2 v1.31.8+rke2r1 true"
    );
    assert!(stale.plan("").targets("provision-cluster").is_empty());
}

#[test]
fn a_k3s_that_rancher_does_not_manage_under_itself_is_probably_docker() {
    let local = sample("cluster-management-local-stale.yaml")
        .replace("imported", "k3s")
        .replace("rke2r1", "k3s1")
        .replace("rke", "k3s");
    assert_eq!(
        import_of(&*local, "-").doubts("install", "probably runs in Docker").estate["rancher"]["install"],
        "docker"
    );
    assert_eq!(import_of(local, "- helm-list.json").estate["rancher"]["install"], "helm");
}

#[test]
fn an_unquoted_minor_keeps_its_zero() {
    let list = sample("clusters-management.yaml").replace("\"1.24\"", "1.20");
    assert_eq!(nodes(import_of(list, "-").cluster("analytics"), "version"), ["1.20"]);
}

#[test]
fn node_objects_give_zones_pools_and_age() {
    let node = |name: &str, made: &str, os: &str, kernel: &str| {
        json!({
            "apiVersion": "v1", "kind": "Node", "spec": null,
            "metadata": { "name": name, "creationTimestamp": made, "annotations": { "token": super::SECRET }, "labels": {
                "kubernetes.azure.com/cluster": "rg", "kubernetes.azure.com/agentpool": os, "topology.kubernetes.io/zone": "1",
            }},
            "status": { "conditions": [{ "type": "Ready", "status": "Unknown" }], "nodeInfo": {
                "kubeletVersion": "v1.32.9", "operatingSystem": os, "kernelVersion": kernel,
            }},
        })
    };
    let items = [
        node("new", "2026-02-01T00:00:00Z", "windows", "10.0.26100.1"),
        node("old", "2025-01-01T00:00:00Z", "linux", "6.8"),
    ];
    let list = import_of(json!({ "items": items, "kind": "List" }).to_string(), "-");
    assert_eq!(nodes(list.only(), "name os pool zone ready"), ["old linux linux 1 false", "new 2025 windows 1 false"]);
    assert!(list.only()["distribution"] == "aks" && !list.messages.contains("probably"));
    let yaml = format!("apiVersion: v1\nitems:\n- {}\n- {}\nkind: List\n", items[0], items[1]);
    assert_eq!(import_of(yaml, "-").estate, list.estate);

    let unknown_build = import_of(node("next", "", "windows", "10.0.99999.1").to_string(), "-");
    assert_eq!(unknown_build.doubts("windows", "It has Windows nodes").only()["windows"], "unknown");
}

/// rancher/rancher#35646.
#[test]
fn ranchers_record_of_a_node_has_its_readiness_inside() {
    let down = "    internalNodeStatus:\n      conditions: [{type: Ready, status: Unknown}]\n";
    let list = import_of(sample("nodes-management.yaml").replacen("    internalNodeStatus:\n", down, 1), "-");
    assert_eq!(nodes(list.cluster("c-w4n9d"), "ready"), ["false", "null"]);
}

#[test]
fn what_rancher_shows_under_edit_as_yaml_is_a_provisioned_cluster() {
    let shown = sample("rke1-edit-as-yaml.yaml");
    let keys = "name distribution version managed cni pod_security_policy";
    for (text, expected) in [
        (shown.clone(), "shop rke1 v1.24.17-rancher1-1 provisioned weave true"),
        (
            format!("# \n# Cluster Config\n# \n{shown}").replace('\n', "\r\n"),
            "shop rke1 v1.24.17-rancher1-1 provisioned weave true",
        ),
        (
            shown.replace("weave", "canal").replace("policy: true", "policy: false").replace("1.24.17", "1.23.16"),
            "shop rke1 v1.23.16-rancher1-1 provisioned canal null",
        ),
    ] {
        assert_eq!(fields(import_of(text, "-").ends(0, "").only(), keys), expected);
    }
}

#[test]
fn in_a_pasted_terminal_what_is_not_for_us_is_passed_over() {
    let paste = sample("nodes-and-pods.txt");
    let (own, pods) = paste.split_once("\n\n").unwrap();
    let services =
        "NAME         TYPE        CLUSTER-IP   PORT(S)   AGE\nkubernetes   ClusterIP   10.43.0.1    443/TCP   9d";
    for text in [
        paste.clone(),
        format!("{pods}\n{own}\n"),
        format!(
            "$ kubectl get svc\n{services}\n$ kubectl get nodes -o wide\n{}\n$ ",
            own.replace("node/cp-1", "cp-1     ")
        ),
        paste.replace("[hidden]", "x.x.x.x "),
        format!("[sudo] password for me:\n{own}\nConnection to cp-1 closed.\n"),
        format!("[INFO] Signed in\n{own}\n^C\n"),
        format!("❯ kubectl get nodes -o wide\n{own}\ninfra on main\n❯ "),
        format!("┌──(me㉿host)-[~]\n└─$ kubectl get nodes -o wide\n{own}\n┌──(me㉿host)-[~]\n└─$ "),
        paste.replace("192.0.2.1 ", "<redacted>").replace("[hidden]", "***     "),
        paste.replace("192.0.2.1", "REDACTED "),
    ] {
        let read = import_of(text.clone(), "- --name shop");
        assert_eq!(nodes(read.ends(0, "").only(), "name os_image"), ["cp-1 Ubuntu 24.04.1 LTS"], "{text}");
    }
}

#[test]
fn an_imported_cluster_that_does_not_say_who_upgrades_it_follows_ranchers_setting() {
    let setting = |value: &str, default: &str| {
        let name = json!({ "name": "imported-cluster-version-management" });
        json!({ "apiVersion": "management.cattle.io/v3", "kind": "Setting", "metadata": name, "value": value, "default": default })
    };
    for (own, setting, way) in [
        ("system-default", setting("false", "true"), "manual"),
        ("system-default", setting("", "false"), "manual"),
        ("system-default", setting("", "true"), "rancher"),
        ("true", setting("false", "true"), "rancher"),
        ("false", setting("true", "true"), "manual"),
    ] {
        let cluster = json!({
            "apiVersion": "management.cattle.io/v3", "kind": "Cluster",
            "metadata": { "name": "c-a", "annotations": { "rancher.io/imported-cluster-version-management": own } },
            "spec": { "k3sConfig": { "kubernetesVersion": "v1.32.1+k3s1" } },
            "status": { "driver": "k3s", "version": { "gitVersion": "v1.32.1+k3s1" } },
        });
        let read = import_of(
            format!("$ kubectl get clusters\n{cluster}\n$ kubectl get settings\n{setting}\n"),
            "- --rancher 2.11.3",
        );
        assert_eq!(read.only()["upgrade_with"], way, "{own} {setting}");
    }
}

#[test]
fn ranchers_charts_are_read_by_their_own_version_and_an_app_has_their_range() {
    let release = |namespace: &str, chart: &str, app: &str| serde_json::json!({ "name": chart.split('-').next(), "namespace": namespace, "status": "deployed", "chart": chart, "app_version": app });
    let releases = serde_json::json!([
        release("a", "rancher-monitoring-103.1.0+up45.31.1", "v0.65.1"),
        release("a", "rancher-monitoring-crd-103.1.0+up45.31.1", ""),
        release("b", "longhorn-103.2.1_up1.5.3", "v1.5.3"),
        release("c", "metallb-0.14.5", "v0.14.5"),
        release("kube-system", "traefik-25.0.3+up25.0.0", "v2.10.5"),
        release("kube-system", "rancher-vsphere-cpi-1.8.000", "1.28.0"),
    ]);
    let read = import_of(releases.to_string(), "-");
    let addons = read.only()["addons"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, it)| format!("{name} {}", fields(it, "version upstream")));
    assert_eq!(
        Vec::from_iter(addons),
        ["longhorn 103.2.1 1.5.3", "metallb 0.14.5 null", "rancher-monitoring 103.1.0 45.31.1"]
    );

    let app = "apiVersion: catalog.cattle.io/v1\nkind: App\nmetadata: {name: logs, namespace: a}\nspec:\n  info: {status: deployed}\n  \
               values: {token: PLACEHOLDER-DO-NOT-PRINT}\n  chart:\n    metadata:\n      name: rancher-logging\n      version: 105.2.0+up4.10.0\n      \
               annotations: {catalog.cattle.io/kube-version: '>= 1.28.0-0 < 1.31.0-0'}\n";
    assert_eq!(
        fields(&import_of(app, "-").only()["addons"]["rancher-logging"], "version kubernetes release"),
        "105.2.0 1.28..1.30 logs"
    );
}
