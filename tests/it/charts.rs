//! Rancher's own charts, and the other add-ons that are planned by their chart's version.

use itertools::Itertools;

use crate::document::Runbook;
use crate::reports::check;
use crate::support::{Json, json_of, plan, plan_of};

fn estate(rancher: &str, kubernetes: &str, addons: &str) -> String {
    format!(
        "rancher.version = '{rancher}'\ncluster = [{{ name = 'a', distribution = 'rke2', version = '{kubernetes}', addons = {{ {addons} }} }}]"
    )
}

/// The upgrades of Rancher and of add-ons.
fn order(plan: &Json) -> Vec<String> {
    let own = plan.steps().iter().filter(|it| it["action"] == "upgrade-addon" || it["action"] == "upgrade-rancher");
    own.map(|it| format!("{} {}", it["addon"].as_str().unwrap_or("rancher"), it["to"].as_str().unwrap())).collect()
}

fn planned(rancher: &str, kubernetes: &str, addons: &str, flags: &str) -> Json {
    plan_of(&estate(rancher, kubernetes, addons), &format!("- {flags}"))
}

#[test]
fn a_clusters_charts_follow_each_line_of_rancher_as_one_piece_of_work_and_the_backup_goes_first() {
    let charts = "neuvector = '5.3.2', rancher-backup = '103.0.4+up4.0.4', fleet = '0.9.5', rke2-coredns = '1.11'";
    let plan = planned("2.8.5", "1.28", charts, "--to-rancher 2.10");
    assert_eq!(
        order(&plan),
        [
            "rancher 2.9.3",
            "rancher-backup 104",
            "neuvector 104",
            "rancher 2.10.3",
            "rancher-backup 105",
            "neuvector 105"
        ]
    );
    let windows =
        Vec::from_iter(plan.steps().iter().filter(|it| it["action"] == "upgrade-addon").map(|it| &it["window"]));
    assert!(windows[0] == windows[1] && windows[1] != windows[2]);
    assert_eq!(plan.0["schedule"]["windows"][windows[0].as_u64().unwrap() as usize - 1]["minutes"], 60);
    assert!(plan.findings("not-planned").iter().all(|it| it["cluster"].is_null()));
    assert_eq!(plan.findings("addon-range").iter().filter(|it| it["severity"] == "warning").count(), 1);
    plan.assert_finds("warning", "addon-range", "neuvector 105");
    assert_eq!(json_of(&plan.0.to_string(), "check - --as-of 2026-08-15").0, 0);
}

/// Rancher offers rancher-monitoring 102.0.2 up to Kubernetes 1.26, and 102.0.3 up to 1.27.
#[test]
fn an_early_version_takes_the_newest_of_its_major_before_its_range_ends() {
    let steps = |chart| {
        order(&planned("2.7.15", "v1.26.15+rke2r1", &format!("rancher-monitoring = {chart}"), "--to-kubernetes 1.27"))
    };
    assert_eq!([steps("'102.0.2+up40.1.2'"), steps("'102.0.3'")], [vec!["rancher-monitoring 102"], vec![]]);
    assert_eq!(steps("{ version = '102.0.9', kubernetes = '1.16..1.26' }"), ["rancher-monitoring 102"]);
    assert_eq!(order(&planned("2.9.3", "1.28", "rancher-monitoring = '103.1.0'", "--to-kubernetes 1.28")), [""; 0]);
}

#[test]
fn a_renamed_or_ended_chart_gets_its_way_out() {
    let renamed = planned("2.11.3", "1.31", "rancher-cis-benchmark = '106.1.0+up8.1.0'", "--to-rancher 2.13");
    assert_eq!(
        order(&renamed),
        ["rancher 2.12.3", "rancher-compliance 107", "rancher 2.13.3", "rancher-compliance 108"]
    );
    let ended = planned("2.9.3", "1.29", "rancher-gatekeeper = '104.0.1+up3.13.0'", "--to-rancher 2.10");
    assert_eq!(order(&ended), ["rancher 2.10.3"]);
    ended.assert_finds("warning", "addon-range", "Kubewarden");
}

/// The charts of Rancher 2.8 have Longhorn 1.3 to 1.8.
#[test]
fn ranchers_longhorn_keeps_longhorns_order_and_takes_only_what_rancher_offers() {
    let longhorn = "longhorn = '103.2.1+up1.5.3'";
    assert_eq!(order(&planned("2.8.5", "1.28", longhorn, "--to-addon longhorn=1.7")), ["longhorn 1.6", "longhorn 1.7"]);
    assert_eq!(planned("2.8.5", "1.28", longhorn, "--to-addon longhorn=1.9").verdict(), "blocked");
    let block = |addon| {
        Runbook::of(&estate("2.8.5", "1.28", addon), "--to-addon longhorn=1.6").shell("Upgrade Longhorn from").concat()
    };
    assert!(
        block(longhorn).contains("rancher/charts/release-v2.8 longhorn-crd")
            && !block("longhorn = '1.5.3'").contains("rancher/charts")
    );
}

#[test]
fn check_refuses_a_chart_that_the_running_rancher_does_not_offer() {
    let holds = |steps| check(&estate("2.8.5", "1.28", "rancher-logging = '103.1.0'"), steps).0["holds"] == true;
    assert_eq!(
        ["addon a rancher-logging 104", "rancher 2.9\naddon a rancher-logging 104.1.2"].map(holds),
        [false, true]
    );
}

#[test]
fn another_makers_chart_moves_only_when_named() {
    let steps = |flags| order(&plan(&format!("--cluster rke2:1.24:addons=traefik=27.0.2,metallb=0.13.12 {flags}")));
    assert_eq!([steps(""), steps("--to-addon metallb=0.15")], [vec![], vec!["metallb 0.15"]]);
    // Traefik's chart 40 installs from Kubernetes 1.25.
    let plan = plan("--cluster rke2:v1.24.17+rke2r1:addons=traefik=27.0.2 --to-addon traefik=40.0");
    assert_eq!(plan.path(), ["v1.25.16+rke2r2", "40"]);
}

#[test]
fn add_ons_that_are_not_known_are_one_note() {
    let plan = plan("--cluster k3s:1.33:addons=harbor=2.11,loki=3.1");
    let (finding,) = plan.findings("not-planned").into_iter().collect_tuple().unwrap();
    assert!(finding["severity"] == "note" && finding["text"].as_str().unwrap().contains("harbor or loki"));
}

#[test]
fn a_spreadsheet_keeps_the_versions_of_ranchers_charts() {
    let sheet = "name,version,longhorn,rancher-logging\na,v1.28.9+k3s1,104.2.0+up1.7.1,104.1.2\n";
    let (_, Json(read)) = json_of(sheet, "import");
    let addons = &read["estate"]["cluster"][0]["addons"];
    assert_eq!([&addons["longhorn"]["upstream"], &addons["rancher-logging"]["version"]], ["1.7.1", "104.1.2"]);
}

#[test]
fn an_inferred_chart_is_named_and_a_bundled_driver_is_not() {
    let plan =
        planned("2.7.9", "1.26", "neuvector = '5.2.2', rancher-vsphere-csi = '3.3.1-rancher700'", "--to-rancher 2.8");
    plan.assert_finds("note", "addon-range", "5.2.2 is taken to be from the chart 102");
    assert!(!plan.0["findings"].to_string().contains("vsphere-csi"));
}
