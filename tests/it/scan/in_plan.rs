//! A cluster's manifests, along its path.

use std::fs;

use tempfile::TempDir;

use super::pod;
use crate::support::{AS_OF, json_of, ranchpath, text};
use crate::user::User;

/// The estate's folder, and its path.
fn shop() -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let estate = "rancher.version = '2.6.14'\nplan.to_kubernetes = '1.25'\n[[cluster]]\nname = 'shop'\ndistribution = 'rke1'\n\
                  version = 'v1.22.10-rancher1-1'\nwindows = 2019\nmanifests = ['k8s']\n";
    fs::write(folder.path().join("estate.toml"), estate).unwrap();
    fs::create_dir(folder.path().join("k8s")).unwrap();
    fs::write(folder.path().join("k8s/job.yaml"), "apiVersion: batch/v1beta1\nkind: CronJob\n").unwrap();
    fs::write(folder.path().join("k8s/web.yaml"), pod(&[])).unwrap();
    let path = folder.path().join("estate.toml").display().to_string();
    (folder, path)
}

#[test]
fn each_finding_sits_before_the_step_that_would_break_it() {
    let (folder, estate) = shop();
    let planned = || json_of("", &format!("plan {estate} --as-of {AS_OF}"));
    let (status, plan) = planned();
    let step_of = |rule| {
        let finding = plan.findings(rule).into_iter().find(|it| it.get("file").is_some()).unwrap();
        plan.steps().iter().find(|step| step["id"] == finding["step"]).unwrap()
    };
    assert_eq!((status, &step_of("os-selector-missing")["action"]), (0, &"migrate-workloads".into()));
    assert!(step_of("removed-api")["to"].as_str().unwrap().starts_with("v1.25."));

    let runbook =
        text(&ranchpath(&format!("plan {estate} --as-of {AS_OF} --format markdown")).output().unwrap().stdout);
    for words in [
        "Manifests have to change first",
        "job.yaml:1",
        "--from rke2:1.24:windows=2019 --to rke2:1.25:windows=2019",
        "+apiVersion: batch/v1\n",
    ] {
        assert!(runbook.contains(words), "{words}");
    }
    fs::write(folder.path().join("k8s/broken.yaml"), "[").unwrap();
    planned().1.assert_finds("warning", "unread", "broken.yaml:");

    fs::write(&estate, "[[cluster]]\nname = 'a'\ndistribution = 'rke2'\nversion = '1.30'\nmanifests = 'k8s'").unwrap();
    let (_, unmoved) = json_of("", &format!("plan {estate} --goal leave-rke1"));
    unmoved.assert_finds("warning", "removed-api", "CronJob");
}

#[test]
fn the_workloads_screen_shows_the_fix_as_a_diff() {
    let (_folder, estate) = shop();
    let mut user = User::new(Some(estate.as_ref()));
    user.press("5").sees("2 findings").sees("os-selector-missing  Pod web").sees("+    kubernetes.io/os: windows");
    user.press("<End>").sees("-apiVersion: batch/v1beta1").sees("+apiVersion: batch/v1");
}
