//! `ranchpath status`, and the screens that show the same.

use serde_json::{Value, json};

use crate::support::{AS_OF, Json, json_of, ranchpath, text};
use crate::user::User;

fn cluster(fields: &str) -> String {
    format!("[[cluster]]\nname = 'a'\n{}\n", fields.replace("; ", "\n"))
}

fn status(estate: &str, flags: &str) -> (i32, Json) {
    let as_of = if flags.contains("--as-of") { String::new() } else { format!("--as-of {AS_OF}") };
    json_of(estate, &format!("status - {flags} {as_of}"))
}

fn items(status: &Json, field: &str) -> Vec<Value> {
    status.0["items"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// Kubernetes 1.34 ends on 2026-10-27, which is 73 days on.
#[test]
fn the_gate_fails_from_the_day_after_the_last() {
    let estate = cluster("distribution = 'rke2'; version = '1.34'");
    let codes = ["", "--within 73", "--within 74", "--as-of 2026-10-27", "--as-of 2026-10-28"]
        .map(|flags| status(&estate, flags).0);
    assert_eq!(codes, [0, 0, 1, 0, 1]);
    status(&estate, "--within 74").1.assert_finds("error", "end-of-life", "RKE2 1.34 ends on 2026-10-27 (in 73 days)");
}

#[test]
fn everything_is_listed_and_the_soonest_comes_first() {
    let estate = cluster(
        "distribution = 'rke2'; version = '1.35'; windows = 2022; addons = { istio = '1.30', cert-manager = '1.19' }",
    );
    let (code, found) = status(&format!("rancher.version = '2.14.3'\n{estate}"), "");
    assert_eq!(items(&found, "name"), ["cert-manager 1.19", "Windows 2022", "Rancher 2.14", "Istio 1.30", "RKE2 1.35"]);
    assert_eq!(items(&found, "until"), ["2026-07-08", "2031-10-14", "2027-10-10", "2026-11-30", "2027-02-28"]);
    assert_eq!((code, &items(&found, "next")[2]["date"]), (1, &json!("2026-10-30")));
}

#[test]
fn what_is_unknown_is_said_and_does_not_fail() {
    for fields in [
        "distribution = 'harvester'; version = '1.5.0'",
        "distribution = 'unknown'; version = 'unknown'",
        "distribution = 'k3s'; version = '1.45'",
    ] {
        let (code, found) = status(&cluster(fields), "--within 9000");
        assert_eq!((code, items(&found, "support")), (0, vec![json!("unknown")]), "{fields}");
    }
}

#[test]
fn a_cloud_has_a_price_and_a_forced_upgrade() {
    let (code, found) = status(&cluster("distribution = 'eks'; version = '1.31'"), "");
    let next = json!({ "kind": "forced-upgrade", "date": "2026-11-26", "month_only": false });
    assert_eq!((code, items(&found, "support"), items(&found, "next")), (1, vec![json!("extended")], vec![next]));
    found.assert_finds("warning", "cloud-calendar", "list price of 2024-04-01 for extended support is 0.60 US dollars");
    found.assert_finds("warning", "cloud-calendar", "4380 more a year");
}

#[test]
fn extended_support_is_not_taken_for_granted_where_it_is_opt_in() {
    for (cloud, plan) in [("gke", "the Extended channel"), ("aks", "the LTS plan")] {
        let (_, found) = status(&cluster(&format!("distribution = '{cloud}'; version = '1.32'")), "");
        found.assert_finds("warning", "cloud-calendar", &format!("Only one on {plan} has extended support"));
        let deadlines = &items(&found, "deadlines")[0];
        assert_eq!((&deadlines[1]["kind"], &deadlines[1]["date"]), (&json!("forced-upgrade"), &deadlines[0]["date"]));
    }
}

#[test]
fn a_cloud_drops_a_windows_release_before_microsoft_does() {
    let (_, found) = status(&cluster("distribution = 'aks'; version = '1.32'; windows = 2019"), "");
    found.assert_finds("error", "end-of-life", "Windows 2019 on AKS ended on 2026-03-01");
}

#[test]
fn the_communitys_last_patch_is_named_once_the_line_has_gone_prime() {
    let warnings = |fields, flags| status(&format!("[rancher]\nversion = '2.13.2'\n{fields}"), flags).1;
    warnings("", "").assert_finds("warning", "prime-only", "last patch of Rancher 2.13 on 2026-02-25");
    assert!(warnings("edition = 'prime'", "").findings("prime-only").is_empty());
    assert!(warnings("", "--as-of 2026-03-01").findings("prime-only").is_empty());
}

#[test]
fn skew_is_named_with_its_nodes() {
    let with = |version| {
        status(
            &cluster(&format!(
                "distribution = 'gke'; version = '1.36'; node = [{{ name = 'n', version = '{version}' }}]"
            )),
            "",
        )
    };
    assert_eq!([with("1.34").0, with("1.33").0], [0, 1]);
    assert_eq!(with("1.34").1.findings("node-skew")[0]["nodes"], json!(["n"]));
}

#[test]
fn the_calendar_has_an_event_for_each_deadline_to_come() {
    let estate =
        cluster("distribution = 'eks'; version = '1.34'").replace("'a'", &format!("'a,b;c\\ {}'", "é".repeat(60)));
    let calendar = text(
        &ranchpath(&format!("status - --format ICS --as-of {AS_OF}")).write_stdin(estate).output().unwrap().stdout,
    );
    assert!(calendar.split_terminator("\r\n").all(|line| line.len() <= 76 && !line.contains('\n')));
    let starts: Vec<&str> = calendar.lines().filter_map(|line| line.strip_prefix("DTSTART;VALUE=DATE:")).collect();
    assert_eq!(starts, ["20261202", "20271202"]);
    assert!(calendar.replace("\r\n ", "").contains(&format!(r"Clusters: a\,b\;c\\ {}.", "é".repeat(60))), "{calendar}");
}

/// Each node is a zone or `-`, with any other fields after a comma. The first is the management node.
fn harvester(version: &str, nodes: &str) -> String {
    let node = |(number, node): (u32, &str)| {
        let (zone, more) = node.split_once(',').unwrap_or((node, ""));
        let role = if number == 1 { "control-plane" } else { "worker" };
        let roles = if more.contains("roles") { String::new() } else { format!("roles = '{role}'") };
        format!("[[cluster.node]]\nname = 'n{number}'\nzone = '{}'\n{roles}\n{more}\n", zone.replace('-', ""))
    };
    cluster(&format!("distribution = 'harvester'; version = '{version}'"))
        + &(1..).zip(nodes.split(' ')).map(node).collect::<String>()
}

/// Who is promoted, and who has to get a zone.
fn promotion(version: &str, nodes: &str) -> [String; 2] {
    let (_, found) = status(&harvester(version, nodes), "");
    let finding = found.findings("harvester-promotion")[0];
    let names = |list: &Value, name: fn(&Value) -> &Value| {
        list.as_array().into_iter().flatten().map(|it| name(it).as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    [names(&finding["nodes"], |it| it), names(&finding["remedies"], |it| &it["value"])]
}

/// harvester/harvester#2325.
#[test]
fn harvesters_own_test_of_zones() {
    for (zones, expected, cause) in [
        ("z1 z2", ["", ""], "fewer than three nodes"),
        ("z1 - -", ["", "n2 n3"], "span 1 zone"),
        ("z1 z1 -", ["", "n2 n3"], "span 1 zone"),
        ("z1 z1 z3", ["", "n2"], "span 2 zones"),
        ("z1 z2 z3", ["n2 n3", ""], "n2 and then n3"),
    ] {
        assert_eq!(promotion("1.5.0", zones), expected, "{zones}");
        assert!(
            status(&harvester("1.5.0", zones), "").1.findings("harvester-promotion")[0]["text"]
                .to_string()
                .contains(cause)
        );
    }
}

#[test]
fn the_rest_of_the_rule() {
    for (version, nodes, expected) in [
        ("1.5.0", "- - - -", ["n2 n3", ""]),
        ("1.5.0", "z1 z1 z2 z2 z3", ["n3 n5", ""]),
        ("1.5.0", "- z2 -", ["n2", "n3 n1"]),
        ("1.0.2", "z1 z1 z1", ["n2 n3", ""]),
        ("1.5.0", "- -,ready=false -", ["", ""]),
        ("1.8.2", "- -,cordoned=true - -", ["n2 n3", ""]),
        ("1.9.0", "- -,cordoned=true - -", ["n3 n4", ""]),
        ("1.5.0", "- - -,roles='witness' -,roles='witness' -,promotion='preferred'", ["n5 n3", ""]),
        ("1.5.0", "- -,promotion='never' - -", ["n3 n4", ""]),
        ("1.5.0", "- -,promotion='failed' - -", ["", ""]),
        ("1.5.0", "- - -,promotion='running' -", ["n3 n2", ""]),
        // There is no fallback from the first pool.
        ("1.5.0", "z1 z2 z3 z1,promotion='preferred'", ["", "n4"]),
    ] {
        assert_eq!(promotion(version, nodes), expected, "{version} {nodes}");
    }
}

#[test]
fn management_nodes_that_share_a_zone_are_warned_of_in_the_app_too() {
    let estate = harvester("1.5.0", "z1 z1,roles='etcd' z2,roles='master'");
    status(&estate, "").1.assert_finds("warning", "harvester-zones", "n1 and n2 share the zone z1");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, estate).unwrap();
    User::new(Some(file.path())).press("2<Down>d").sees("No node will be promoted").sees("share the zone z1");
}

#[test]
fn moving_the_calendars_date_replays_the_past_and_previews_the_future() {
    let mut user = User::example("rke1-windows");
    user.press("4").sees("○ Rancher 2.5").sees("Next: Windows 2019, end of support on 2029-01-09");
    user.press("[[[[[").sees("as of 2021-08-15").sees("● Rancher 2.5").sees("on 2021-10-");
    user.press("T<Right>").sees("as of 2026-09-15").press(".").sees("as of 2029-01-10").sees("○ Windows 2019");
}
