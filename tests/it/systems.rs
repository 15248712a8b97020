//! The operating systems of Linux nodes, and RKE1's Docker.

use itertools::Itertools;
use ranchpath::testing;
use serde_json::Value;

use crate::app::with_file;
use crate::document::Runbook;
use crate::overlay::{data, overlay};
use crate::reports::check;
use crate::support::{CATALOG, Json, json_of, plan_of, ranchpath};

const TODAY: &str = "--as-of 2026-12-29";

fn estate(cluster: &str, fields: &str) -> String {
    let (distribution, version) = cluster.split_once(' ').unwrap();
    format!(
        "[[cluster]]\nname = 'a'\ndistribution = '{distribution}'\nversion = '{version}'\n{}\n",
        fields.replace("; ", "\n")
    )
}

fn plan(cluster: &str, fields: &str, flags: &str) -> Json {
    plan_of(&estate(cluster, fields), &format!("- {flags} {TODAY}"))
}

/// The target of each step for a system, with the cluster's next step.
fn changes(plan: &Json) -> Vec<String> {
    let steps = Vec::from_iter(plan.steps().iter().filter(|it| it["rule"].is_null() && !it["cluster"].is_null()));
    let next = |place: usize| {
        steps[place..].iter().find(|it| it["action"] != "upgrade-node-os").and_then(|it| it["to"].as_str())
    };
    let own = steps.iter().enumerate().filter(|(_, it)| it["action"] == "upgrade-node-os");
    let minor = |to: &str| to.trim_start_matches('v').split('.').take(2).join(".");
    own.map(|(place, it)| {
        format!("{} before {}", it["to"].as_str().unwrap(), next(place).map_or("the end".into(), minor))
    })
    .collect()
}

/// Each line of the sample has a system, its line if the string says it, and the string.
#[test]
fn every_real_os_image_is_read_and_no_other_is_guessed() {
    for line in include_str!("../samples/os-images.tsv").lines() {
        let (system, version, image) = line.split('\t').collect_tuple().unwrap();
        let version = Some(version.to_owned()).filter(|it| !it.is_empty());
        assert_eq!(testing::system(&CATALOG, image), Some((system.into(), version)), "{image}");
    }
    for other in [
        "Ubuntu Core 22",
        "Red Hat Enterprise Linux CoreOS 412.86",
        "Talos (v1.7.0)",
        "Fedora Linux 40",
        "Alpine Linux v3.19",
        "K3s v1.30.4+k3s1",
        "",
    ] {
        assert_eq!(testing::system(&CATALOG, other), None, "{other}");
    }
    for typed in ["sles 15 SP4", "SLES15SP4", "sles-15-sp4", "sles 15.4"] {
        assert_eq!(testing::system(&CATALOG, typed).unwrap().1.unwrap(), "15 SP4", "{typed}");
    }
}

/// rancher/rke2-packaging has no EL 7 from 1.32.11, and the kubelet refuses cgroup v1 from 1.35.
#[test]
fn rhel_7_is_left_before_its_packages_end_unless_rke2_came_from_the_tarball() {
    let node = "node = [{ name = 'n', os_image = 'Red Hat Enterprise Linux Server 7.9 (Maipo)', kernel = '3.10.0-1160.el7.x86_64' }]";
    let with = |more: &str, flags| changes(&plan("rke2 v1.28.15+rke2r1", &format!("{node}; {more}"), flags));
    assert_eq!(with("", "--to-kubernetes 1.35"), ["rhel-8 before 1.32", "rhel-9 before 1.35"]);
    assert_eq!(with("", "--to-kubernetes 1.31"), [""; 0]);
    assert_eq!(with("installed_from = 'tarball'", "--to-kubernetes 1.34"), [""; 0]);
    assert_eq!(
        changes(&plan("rke2 v1.32.13+rke2r1", node, "--to-kubernetes 1.34")),
        [""; 0],
        "it runs past the packages"
    );
}

#[test]
fn a_system_with_cgroup_v1_follows_its_own_path_before_1_35() {
    for (system, expected) in [
        ("ubuntu 20.04", &["ubuntu-22.04"][..]),
        ("Ubuntu 18.04.6 LTS", &["ubuntu-20.04", "ubuntu-22.04"]),
        ("ubuntu 24.04", &[]),
        ("sles 15 SP4", &["sles-15-sp7"]),
        ("sles 15 SP6", &[]),
        ("centos 7", &["almalinux-8", "almalinux-9"]),
        ("rocky 8.10", &["rocky-9"]),
        ("debian 10", &["debian-13"]),
    ] {
        let plan = plan("k3s v1.33.13+k3s2", &format!("node_os = '{system}'"), "--to-kubernetes 1.36");
        assert_eq!(changes(&plan), expected.iter().map(|to| format!("{to} before 1.35")).collect_vec(), "{system}");
        assert!(plan.verdict() == "supported" && plan.risk("cgroup-v1").is_none(), "{system}");
    }
    for switched in ["risks.cgroup-v1 = false", "[plan]; done = ['a/prepare/cgroup-v1']"] {
        assert_eq!(changes(&plan("k3s 1.34", &format!("node_os = 'ubuntu 20.04'; {switched}"), "")), [""; 0]);
    }
    assert_eq!(
        changes(&plan("eks 1.32", "node_os = 'Amazon Linux 2'", "--to-kubernetes 1.33")),
        ["amazon-linux-2023 before 1.33"]
    );
}

/// RKE2 1.31.12 has Cilium 1.18, which needs kernel 5.10. Ubuntu 20.04 came with 5.4, and can be given 5.15.
#[test]
fn a_reported_kernel_beats_the_systems_own() {
    let with = |cni: &str, kernel: &str| {
        let node = format!("node = [{{ name = 'n', os_image = 'Ubuntu 20.04.6 LTS', kernel = '{kernel}' }}]");
        plan("rke2 v1.31.4+rke2r1", &format!("cni = '{cni}'; {node}"), "--to-kubernetes 1.32")
    };
    assert_eq!(changes(&with("cilium", "5.4.0-200-generic")), ["ubuntu-22.04 before 1.31"]);
    for (cni, kernel) in [("cilium", "5.15.0-105-generic"), ("canal", "5.4.0-200-generic")] {
        assert!(changes(&with(cni, kernel)).is_empty() && with(cni, kernel).findings("node-system-limit").is_empty());
    }
    let unknown = with("unknown", "5.4.0-200-generic");
    unknown.assert_finds("warning", "node-system-limit", "kernel 5.10");
    assert_eq!(changes(&unknown), [""; 0]);
}

#[test]
fn a_docker_that_rke_refuses_is_upgraded_first() {
    let with = |docker| {
        plan("rke1 1.22", &format!("node = [{{ name = 'n', runtime = 'docker://{docker}' }}]"), "--to-kubernetes 1.23")
    };
    assert_eq!(changes(&with("18.3.1")), ["docker-20.10 before 1.22"]);
    assert_eq!(changes(&with("19.3.15")), [""; 0]);
}

#[test]
fn a_new_cluster_is_built_on_a_system_that_lasts() {
    let built = |version: &str, system: &str| {
        let plan = plan(&format!("rke1 {version}"), &format!("node_os = '{system}'"), "");
        (plan.step("provision-cluster")["node_os"][0].as_str().unwrap().to_owned(), changes(&plan))
    };
    assert_eq!(built("v1.26.15-rancher1-1", "rhel 7.9"), ("rhel-9".into(), vec![]));
    assert_eq!(built("v1.26.15-rancher1-1", "ubuntu 20.04"), ("ubuntu-24.04".into(), vec![]));
    // RKE2 1.23 has no packages for EL 9.
    assert_eq!(built("v1.23.16-rancher2-3", "rhel 7.9"), ("rhel-8".into(), vec!["rhel-9 before 1.35".into()]));
}

#[test]
fn a_change_of_system_has_a_window_to_itself() {
    let plan = plan("k3s 1.34", "node_os = 'ubuntu 18.04'", "--to-kubernetes 1.35 --soak 0 --window 24");
    let windows = Vec::from_iter(plan.steps().iter().filter(|it| it["rule"].is_null()).map(|it| it["window"].as_u64()));
    assert!(windows.len() == 4 && windows.iter().all_unique(), "{windows:?}");
}

#[test]
fn not_listed_and_not_seen_are_different_warnings_and_an_unknown_system_is_said_once() {
    let under = |rancher: &str, fields: &str| {
        plan("rke2 1.33", &format!("{fields}; [rancher]; version = '{rancher}'"), "--to-kubernetes 1.34")
    };
    let rules = |plan: Json| {
        ["node-system-not-listed", "node-system-not-seen", "node-systems"].map(|it| plan.findings(it).len())
    };
    assert_eq!(rules(under("2.14.3", "node_os = 'rhel 9.7'")), [0, 0, 0]);
    assert_eq!(rules(under("2.14.4", "node_os = 'rhel 9.7'")), [1, 0, 0]);
    assert_eq!(rules(under("2.13.3", "node_os = 'rhel 9.7'")), [0, 1, 0]);
    assert_eq!(under("2.14.4", "node_os = 'rhel 9.7'").verdict(), "supported");
    assert_eq!(rules(under("2.14.3", "node_os = 'Talos'")), [0, 0, 1]);
    assert_eq!(rules(crate::support::plan("--cluster k3s:1.28 --cluster rke2:1.27")), [0, 0, 1]);
}

#[test]
fn a_system_has_an_end_of_life_and_can_be_a_goal() {
    let status = |system| json_of(&estate("k3s 1.36", &format!("node_os = '{system}'")), &format!("status - {TODAY}"));
    assert_eq!((status("ubuntu 20.04").0, status("ubuntu 24.04").0), (1, 0));
    assert!(status("ubuntu 20.04").1.0.to_string().contains("2025-05-31"));
    let to = |system: &str, flags| changes(&plan("k3s v1.36.6+k3s1", &format!("node_os = '{system}'"), flags));
    assert_eq!(to("ubuntu 22.04", "--goal supported --within 30"), [""; 0]);
    assert_eq!(to("ubuntu 22.04", "--goal supported --within 120"), ["ubuntu-24.04 before the end"]);
    assert_eq!(to("rhel 8.8", "--to-os RHEL=10"), ["rhel-9 before the end", "rhel-10 before the end"]);
    for goal in ["rhel=9", "ubuntu=23.04", "ubuntu=20.04", "ubunto=24.04"] {
        ranchpath(&format!("plan --cluster k3s:1.34:node_os=ubuntu-22.04 --to-os {goal}")).assert().code(2);
    }
}

#[test]
fn check_finds_a_limit_that_an_order_overlooks() {
    let holds = |steps| check(&estate("k3s v1.34.13+k3s1", "node_os = 'rhel 8.10'"), steps).0["holds"] == true;
    assert_eq!(["a 1.35", "os a rhel 9\na 1.35", "a 1.35\nos a RHEL-9"].map(holds), [false, true, false]);
    let whole = plan("rke1 1.23", "node_os = ['centos 7', 'sles 15 SP4']", "");
    assert_eq!(json_of(&whole.0.to_string(), &format!("check - {TODAY}")).0, 0);
}

#[test]
fn a_limit_that_no_line_meets_blocks_the_plan() {
    let limit = "id = 'ours', distributions = ['k3s'], affects = ['1.35..'], kernel_below = '9.0', text = 'No.'";
    let folder = overlay(&format!("system_limits = [{{ {limit}, OURS }}]"));
    let plan = plan("k3s 1.34", "node_os = 'ubuntu 24.04'", &format!("--to-kubernetes 1.35 {}", data(&folder)));
    assert!(plan.verdict() == "blocked" && plan.path().iter().all(|to| !to.contains("1.35")));
}

#[test]
fn marking_a_step_done_records_the_system() {
    let nodes = "node = [{ name = 'n', os_image = 'Ubuntu 20.04.6 LTS', kernel = '5.4.0' }]";
    let (mut user, ..) = with_file(&estate("k3s v1.34.10+k3s1", nodes));
    user.resize(140, 24).press("2").sees("Ubuntu 20.04").misses("Ubuntu 22.04");
    user.press("3/nodes<Enter> 2").sees("Ubuntu 22.04").misses("Ubuntu 20.04");
}

#[test]
fn the_runbook_offers_the_lighter_way_only_where_there_is_one() {
    let has_it = |system| {
        let runbook =
            Runbook::of(&estate("k3s v1.34.10+k3s1", &format!("node_os = '{system}'")), "--to-kubernetes 1.35");
        runbook.text.contains("systemd.unified_cgroup_hierarchy=1")
    };
    assert_eq!(["ubuntu 20.04", "rocky 8", "amazon-linux 2"].map(has_it), [true, true, false]);
}

#[test]
fn the_matrices_have_the_facts() {
    let mark = |matrix: &str, row: &str, column: &str| -> Value {
        let (_, Json(grid)) = json_of("", &format!("matrix {matrix} {TODAY}"));
        let place = grid["columns"].as_array().unwrap().iter().position(|it| it == column).unwrap();
        grid["rows"].as_array().unwrap().iter().find(|it| it["label"] == row).unwrap()["cells"][place]["status"].clone()
    };
    assert_eq!(
        [mark("systems-rke2", "RHEL 9.7", "2.14.3"), mark("systems-rke2", "RHEL 9.7", "2.14.4")],
        ["supported", "unsupported"]
    );
    assert_eq!([mark("docker", "25.0", "1.24"), mark("docker", "25.0", "1.25")], ["refused", "supported"]);
    assert_eq!(mark("systems", "Ubuntu 20.04", "Time left"), "ended");
    assert_eq!(
        [mark("charts", "rancher-cis-benchmark", "2.9"), mark("charts", "rancher-cis-benchmark", "2.12")],
        ["supported", "unsupported"]
    );
}

#[test]
fn the_line_that_every_node_reports_beats_node_os() {
    let moves = |nodes: &str| {
        let plan =
            plan("k3s v1.34.10+k3s1", &format!("node_os = 'ubuntu 20.04'; node = [{nodes}]"), "--to-kubernetes 1.35");
        !plan.targets("upgrade-node-os").is_empty()
    };
    let new = "{ name = 'a', os_image = 'Ubuntu 24.04.1 LTS' }";
    assert_eq!([moves(new), moves(&format!("{new}, {{ name = 'b' }}"))], [false, true]);
}

#[test]
fn rke1_leaves_iptables_only_from_1_19_2() {
    let verdict = |cluster| plan(cluster, "node_os = 'rhel 7.9'", "--to-os rhel=8").verdict().to_owned();
    assert_eq!([verdict("rke1 v1.18.20-rancher1-3"), verdict("rke1 v1.19.16-rancher1-6")], ["blocked", "supported"]);
}

#[test]
fn a_node_gives_up_its_data_before_it_is_replaced_and_a_new_cluster_is_not_built_on_the_old_system() {
    let runbook = |cluster, system, flags| Runbook::of(&estate(cluster, &format!("node_os = '{system}'")), flags).text;
    let evicts = |system| runbook("k3s v1.34.10+k3s1", system, "--to-kubernetes 1.35").contains("evict_data ");
    assert_eq!([evicts("amazon-linux 2"), evicts("ubuntu 20.04")], [true, false]);
    let migration = |system| runbook("rke1 v1.23.16-rancher2-3", system, "--goal leave-rke1");
    assert!(migration("ubuntu 20.04").contains("were built on Ubuntu 20.04"));
    assert!(migration("rhel 9").contains("INSTALL_RKE2_METHOD=tar") && !migration("rhel 9").contains("were built on"));
}
