//! What needs no control plane: the calls that are made, bad input, and the app.

use std::fs;

use itertools::Itertools;
use tempfile::TempDir;

use super::{ESTATE, Run, SECRET};
use crate::import::live::kubectl_that;
use crate::support::{ranchpath, undated};

/// A kubectl whose context Rancher issued, and whose clusters have one cordoned node. It records each call.
fn kubectl(waits_for: &str) -> TempDir {
    kubectl_that(&format!(
        r#"echo "$*" >>"${{0%/*}}/calls"
        case "$*" in
          config*) echo '{{"current-context": "local", "contexts": [{{"name": "local", "context": {{"cluster": "a"}}}}],
            "clusters": [{{"name": "a", "cluster": {{"server": "https://rancher.invalid/k8s/clusters/local"}}}}]}}';;
          */version) until {waits_for}; do /bin/sleep 0.05; done; echo '{{"gitVersion": "v1.33.5+rke2r1"}}';;
          *'get nodes '*) printf '%s' '{{"items": [{{"metadata": {{"name": "a`b\u001b[2J"}}, "spec": {{"unschedulable": true}}}}]}}';;
          *'get clusters.management'*) echo '{{"items": [{{"metadata": {{"name": "c-1"}}, "spec": {{"displayName": "Shop"}}}}]}}';;
          *'get pods '*) echo 'error: {SECRET}' >&2; exit 1;;
          *) echo '{{"items": []}}';;
        esac"#
    ))
}

fn preflight(tools: &TempDir, estate: &str, flags: &str) -> Run {
    let mut command = ranchpath(&format!("preflight - {flags}"));
    Run::from(command.env("PATH", tools.path()).write_stdin(estate).output().unwrap())
}

#[test]
fn each_resource_is_read_once_for_a_cluster_and_names_stay_text() {
    let tools = kubectl("true");
    let text = preflight(&tools, ESTATE, "");
    assert!(!text.ends(1, "kubectl failed to read pods").text.contains('\x1b'));
    let calls = fs::read_to_string(tools.path().join("calls")).unwrap();
    let reads = calls.lines().skip(1).map(|call| call.split_once(" get ").expect(call));
    let reads =
        reads.map(|(cluster, what)| (cluster, what.trim_start_matches("--raw ").split(' ').next())).collect_vec();
    assert_eq!(reads.iter().duplicates().collect_vec(), [&("", None); 0]);
    let clusters = reads.iter().map(|(cluster, _)| *cluster).unique().sorted().collect_vec();
    assert_eq!(clusters, ["--context=local", "--context=local --server=https://rancher.invalid/k8s/clusters/c-1"]);
    preflight(&tools, ESTATE, "--format markdown").ends(1, "these nodes are cordoned: `` a`b");
}

#[test]
fn a_cluster_that_lacks_rancher_or_cannot_list_a_group_is_not_ready() {
    let with = |log: &str| {
        let tools = kubectl_that(&format!(
            r#"case "$*" in
              config*) echo '{{}}';;
              */version) echo '{{"gitVersion": "v1.33.5+k3s1"}}';;
              *.cattle.io*) printf '%s\n' "{log}" "error: the server doesn't have a resource type" >&2; exit 1;;
              *) echo '{{"items": []}}';;
            esac"#
        ));
        preflight(&tools, ESTATE, "--format json")
    };
    let absent = with("couldn't get resource list for metrics.k8s.io/v1beta1");
    assert_eq!(["rancher-version", "cluster-version"].map(|it| absent.of_rule(it)["result"].clone()), ["fail", "fail"]);
    assert_eq!(absent.of_rule("fleet-bundle-not-ready")["result"], "pass");
    let unlisted = with("couldn't get resource list for fleet.cattle.io/v1alpha1");
    assert_eq!(unlisted.of_rule("fleet-bundle-not-ready")["result"], "unknown");
}

#[test]
fn bad_input_is_refused_before_a_cluster_is_read() {
    let tools = kubectl("true");
    let silence = |fields| format!("{ESTATE}[[silence]]\nnames = '*'\n{fields}");
    for (estate, flags, cause) in [
        (ESTATE.into(), "--step shop/upgrade", "step `shop/upgrade`"),
        (ESTATE.into(), "--after 1", "if you took `rancher/"),
        (ESTATE.into(), "--after shop/upgrade-cluster/soon", "step `shop/upgrade-cluster/soon`"),
        (ESTATE.into(), "--only shap", "did you mean `shop`"),
        (ESTATE.into(), "--record", "no file to write into"),
        (silence("rule = 'node-cordoned'"), "", "reason"),
        (silence("rule = 'node-cordonned'\nreason = 'a'"), "", "did you mean `node-cordoned`"),
    ] {
        preflight(&tools, &estate, flags).ends(2, cause);
    }
    assert!(!tools.path().join("calls").exists());
    preflight(&tempfile::tempdir().unwrap(), ESTATE, "").ends(3, "kubectl is not on the PATH");
}

#[test]
fn the_app_goes_on_while_the_answers_come_and_the_plan_shows_them() {
    let tools = kubectl("[ -e go ]");
    let mut terminal = crate::terminal::Terminal::start_with(100, 30, Some(tools.path()));
    terminal.press("2ashop<Tab>k3s<Tab>1.33<Enter>6r").awaits("Read 0 of 1 cluster").awaits("… Reading: shop");
    terminal.press("?").awaits("ask the live clusters").press("q");
    fs::write(terminal.folder.path().join("go"), "").unwrap();
    terminal.awaits("✗ Not ready: shop").awaits("these nodes are cordoned");
    terminal.press("w").awaits("new answers").press("3").awaits("✗ shop");
}

#[test]
fn the_readiness_screen_with_its_answers() {
    for (name, columns, rows) in [("readiness", 80, 24), ("readiness_wide", 200, 60)] {
        let tools = kubectl("true");
        let mut terminal = crate::terminal::Terminal::start_with(columns, rows, Some(tools.path()));
        terminal.press("2ashop<Tab>k3s<Tab>1.33<Enter>6r").awaits("✗ Not ready: shop");
        // A frame may come in parts. The prompt is drawn only once those before it are whole.
        terminal.awaits_screen(|screen| !screen.contains("Esc stops")).press("/").awaits("Enter keep");
        terminal.press("<Enter>").awaits("q quit");
        insta::assert_snapshot!(name, undated(&terminal.emulator.screen().contents()));
    }
}
