//! `ranchpath common`.

use serde_json::json;

use crate::support::{Json, json_of, ranchpath, text};

fn common(arguments: &str) -> Json {
    let (status, common) = json_of("", &format!("common {arguments}"));
    assert_eq!(status, i32::from(common.0["recommended"].is_null()));
    common
}

#[test]
fn the_three_clouds_on_four_known_days() {
    for (day, minors, holdouts) in [
        ("2020-02-10", &["1.13", "1.14"][..], &["eks"][..]),
        ("2020-03-15", &["1.14", "1.15"], &["eks", "gke"]),
        ("2024-06-01", &["1.27", "1.28", "1.29"], &["aks", "gke"]),
        ("2026-08-01", &["1.34", "1.35", "1.36"], &["eks", "aks", "gke"]),
    ] {
        let Json(found) = common(&format!("eks aks gke --as-of {day}"));
        assert_eq!((&found["common"], &found["recommended"]), (&json!(minors), &json!(minors.last())), "{day}");
        let lacking: Vec<_> =
            found["next"]["held_back_by"].as_array().unwrap().iter().map(|it| &it["provider"]).collect();
        assert_eq!(lacking, holdouts, "{day}");
    }
}

/// googleforgames/agones#1329.
#[test]
fn a_squeeze_is_warned_of_and_the_choice_has_an_end() {
    let found = common("EKS,aks gke gke --as-of 2020-02-10");
    found.assert_finds(
        "warning",
        "squeeze",
        "AKS drops 1.13 on 2020-03-09 (in 28 days), and EKS lacks 1.15 until 2020-03-10",
    );
    assert_eq!(found.findings("squeeze").len(), 1);
    assert_eq!([&found.0["until"], &found.0["dropped_by"]], ["2020-06-29", "aks"]);
    found.assert_finds("note", "cloud-calendar", "region");
    assert!(
        common("eks aks gke --as-of 2020-03-15")
            .findings("squeeze")
            .iter()
            .all(|it| !it["text"].to_string().contains("drops 1.15"))
    );
}

#[test]
fn distributions_and_a_rancher_line_are_providers_too() {
    // 2.9 took 1.27 to 1.30, and Kubernetes 1.28 ended on 2024-10-22.
    let found = common("rke2 k3s rancher-2.9 --as-of 2024-11-15");
    assert_eq!(
        (&found.0["common"], &found.0["next"]["held_back_by"][0]["provider"]),
        (&json!(["1.29", "1.30"]), &json!("rancher-2.9"))
    );
    common("eks 2.9 --as-of 2026-08-15").assert_finds("error", "common-minor", "Rancher 2.9 has 1.27 to 1.30");
    for (provider, cause) in
        [("openshift", "is no provider"), ("harvester", "is no provider"), ("rancher-2.99", "has no Rancher 2.99")]
    {
        let output = ranchpath(&format!("common {provider}")).output().unwrap();
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(cause));
    }
}

#[test]
fn the_checklist_has_each_part_of_an_adoption() {
    let checklist = |from, day| {
        text(
            &ranchpath(&format!("common eks aks gke --from {from} --as-of {day}"))
                .assert()
                .success()
                .get_output()
                .stdout,
        )
    };
    let agones = checklist("1.13", "2020-02-10");
    for part in [
        "# Adopt Kubernetes 1.14",
        "client-go 11.0",
        "new GKE cluster",
        "kind",
        "minikube",
        "kubectl 1.14",
        "aws_eks_cluster",
        "links",
        "InitializerConfiguration",
    ] {
        assert!(agones.contains(part), "{part} in\n{agones}");
    }
    let far = checklist("1.24", "2024-06-01");
    assert!(
        far.contains("PodSecurityPolicy") && far.contains("client-go 0.29") && !far.contains("| Ingress |"),
        "{far}"
    );
    assert!(checklist("1.14", "2020-02-10").contains("nothing to adopt"));
    ranchpath("common eks --from 1.15 --as-of 2020-02-10").assert().code(2);
}

#[test]
fn a_rancher_line_that_lacks_the_next_minor_is_a_squeeze_however_far_off() {
    common("rancher-2.13 eks --as-of 2026-08-15").assert_finds("warning", "squeeze", "Rancher 2.13 does not take 1.35");
}
