//! Helm values whose meaning changes are carried over or stop the step, and any others stay as they are.

use std::process::Command;

use serde_json::{Value, json};

use crate::document::Runbook;
use crate::support::{data_files, has, text};

/// The lines of an upgrade's block that work on values, run on `values`. The error is what it printed.
fn carried(product: &str, [from, to]: [&str; 2], values: &Value) -> Result<Value, String> {
    let (estate, goal) = match product.split_once('@') {
        None => (format!("rancher = {{ version = '{from}', edition = 'prime' }}"), format!("--to-rancher {to}")),
        Some((addon, kubernetes)) => (
            format!(
                "cluster = [{{ name = 'a', distribution = 'k3s', version = '{kubernetes}', addons.{addon} = '{from}' }}]"
            ),
            format!("--to-addon {addon}={to}"),
        ),
    };
    let runbook = Runbook::of(&estate, &format!("{goal} --as-of 2026-12-29"));
    let own = runbook.followed.iter().filter(|it| it.under.starts_with("step-"));
    let blocks =
        own.filter_map(|it| Some((&it.values, it.code.split_once("\ncarry_values ")?.1.split_once("\ntry_values")?.0)));
    let mut steps = Vec::from_iter(blocks);
    steps.sort_by_key(|(values, _)| values.split([' ', '=']).nth(1).map(|step| step.parse::<usize>().unwrap()));
    assert!(!steps.is_empty(), "{estate} has no upgrade to {to}");
    let carry = |(own, lines): &(&String, &str)| {
        format!("{own}carry_values {lines}\nvalues=$(cat ./*.new.json); rm ./*.new.json\n")
    };
    let stand_ins = r#"kubectl() { echo v1; }; helm() { echo "$values"; }"#;
    let script = format!(
        "{}\n{stand_ins}\nset -e\n{}echo \"$values\"",
        runbook.setup(),
        String::from_iter(steps.iter().map(carry))
    );
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new("bash")
        .args(["-c", &script])
        .env("values", values.to_string())
        .current_dir(&folder)
        .output()
        .unwrap();
    if output.status.success() {
        Ok(serde_json::from_slice(&output.stdout).unwrap())
    } else {
        Err(text(&output.stderr))
    }
}

/// A row's id, the product (an add-on with its Kubernetes), the upgrade, values, and what they gain if the step goes on.
type Case = (&'static str, &'static str, [&'static str; 2], Value, Option<Value>);

fn cases() -> Vec<Case> {
    let (busybox, snippets) =
        (json!({ "busyboxImage": "a.example/busybox" }), json!({ "controller": { "allowSnippetAnnotations": true } }));
    let settings = |own: Value| json!({ "defaultSettings": own });
    vec![
        ("rancher-image-tag", "", ["2.9.3", "2.9.4"], json!({ "rancherImageTag": "v2.9.3" }), None),
        (
            "rancher-image-tag",
            "",
            ["2.13.3", "2.13.4"],
            json!({ "rancherImageTag": "", "image": { "tag": "v2.13.3" } }),
            None,
        ),
        (
            "rancher-pod-security-policy",
            "",
            ["2.7.1", "2.7.3"],
            json!({}),
            Some(json!({ "/global/cattle/psp/enabled": false })),
        ),
        ("rancher-sidecar-tag-apart", "", ["2.6.8", "2.6.14"], busybox.clone(), None),
        (
            "rancher-sidecar-tag-joined",
            "",
            ["2.6.14", "2.7.1"],
            json!({ "busyboxImage": "a", "busyboxImageTag": 1 }),
            Some(json!({ "/busyboxImage": "a:1" })),
        ),
        (
            "rancher-startup-probe",
            "",
            ["2.8.5", "2.8.6"],
            json!({ "startupProbe": { "failureThreshold": 9 } }),
            Some(json!({ "/startupProbe/periodSeconds": 30 })),
        ),
        (
            "rancher-audit-log",
            "",
            ["2.11.3", "2.12.1"],
            json!({ "auditLog": { "level": "1" } }),
            Some(json!({ "/auditLog/enabled": true })),
        ),
        (
            "rancher-audit-log",
            "",
            ["2.11.3", "2.12.1"],
            json!({ "auditLog": { "level": 0 } }),
            Some(json!({ "/auditLog": { "level": 0 } })),
        ),
        (
            "rancher-sidecar-registry",
            "",
            ["2.12.2", "2.12.3"],
            json!({ "busyboxImage": "a.example/busybox", "systemDefaultRegistry": "a.example" }),
            None,
        ),
        (
            "rancher-ingress-timeouts",
            "",
            ["2.13.3", "2.14.3"],
            json!({}),
            Some(json!({ "/ingress/includeDefaultExtraAnnotations": true })),
        ),
        (
            "rancher-ingress-timeouts",
            "",
            ["2.13.3", "2.14.3"],
            json!({ "ingress": { "includeDefaultExtraAnnotations": false } }),
            Some(json!({ "/ingress/includeDefaultExtraAnnotations": false })),
        ),
        ("rancher-sidecar-image", "", ["2.14.3", "2.15.3"], busybox, None),
        (
            "addon-image-tag",
            "longhorn@1.30",
            ["1.7.3", "1.8"],
            json!({ "image": { "longhorn": { "manager": { "tag": "v1.7.3" } } } }),
            None,
        ),
        (
            "cert-manager-webhook-gates",
            "cert-manager@1.26",
            ["1.12", "1.13"],
            json!({ "featureGates": "LiteralCertificateSubject=true" }),
            None,
        ),
        ("ingress-nginx-snippets", "ingress-nginx@1.26", ["1.8", "1.9"], json!({}), None),
        (
            "ingress-nginx-risk-level",
            "ingress-nginx@1.29",
            ["1.11", "1.12"],
            snippets,
            Some(json!({ "/controller/config/annotations-risk-level": "Critical" })),
        ),
        (
            "keda-service-account",
            "keda@1.28",
            ["2.13", "2.14"],
            json!({ "serviceAccount": { "name": "ours" } }),
            Some(json!({ "/serviceAccount/operator": { "name": "ours" } })),
        ),
        (
            "keda-pod-identity",
            "keda@1.28",
            ["2.14", "2.15"],
            json!({ "podIdentity": { "activeDirectory": { "identity": "a" } } }),
            None,
        ),
        ("kyverno-chart-3", "kyverno@1.25", ["1.9", "1.10"], json!({}), None),
        ("kyverno-webhooks", "kyverno@1.28", ["1.12", "1.13"], json!({ "config": { "webhooks": [] } }), None),
        (
            "longhorn-removed-settings",
            "longhorn@1.25",
            ["1.4", "1.5"],
            settings(json!({ "guaranteedEngineManagerCPU": 5 })),
            None,
        ),
        (
            "longhorn-checker-job",
            "longhorn@1.26",
            ["1.5", "1.6"],
            json!({ "helmPreUpgradeCheckerJob": { "enabled": false } }),
            Some(json!({ "/preUpgradeChecker/jobEnabled": false })),
        ),
        (
            "longhorn-backup-target",
            "longhorn@1.30",
            ["1.7", "1.8"],
            json!({ "defaultSettings": { "backupTarget": "old", "backupstorePollInterval": 9 }, "defaultBackupStore": { "backupTarget": "new" } }),
            Some(json!({ "/defaultBackupStore": { "backupTarget": "new", "pollInterval": 9 } })),
        ),
        (
            "longhorn-orphans",
            "longhorn@1.30",
            ["1.8", "1.9"],
            settings(json!({ "orphanAutoDeletion": true })),
            Some(json!({ "/defaultSettings/orphanResourceAutoDeletion": "replica-data" })),
        ),
        (
            "longhorn-trim",
            "longhorn@1.30",
            ["1.8", "1.9"],
            json!({ "persistence": { "removeSnapshotsDuringFilesystemTrim": "enabled" } }),
            Some(json!({ "/persistence/unmapMarkSnapChainRemoved": "enabled" })),
        ),
        (
            "longhorn-v2-settings",
            "longhorn@1.31",
            ["1.9", "1.10"],
            settings(json!({ "v2DataEngineCPUMask": "0x3" })),
            None,
        ),
        (
            "longhorn-registry-in-name",
            "longhorn@1.31",
            ["1.9", "1.10"],
            json!({ "image": { "csi": { "attacher": { "repository": "a.example/b" } } } }),
            None,
        ),
        (
            "longhorn-private-registry",
            "longhorn@1.31",
            ["1.9", "1.10"],
            json!({ "privateRegistry": { "registryUrl": "a.example" } }),
            Some(json!({ "/global/imageRegistry": "" })),
        ),
    ]
}

#[test]
fn each_row_acts_on_its_own_values_and_leaves_the_others() {
    if !has(Command::new("jq").arg("--version").output().is_ok(), "jq") {
        return;
    }
    let file: toml::Table =
        data_files().into_iter().find(|(name, _)| *name == "chart-values.toml").unwrap().1.parse().unwrap();
    for row in file["chart_values"].as_array().unwrap() {
        let own: Vec<_> = cases().into_iter().filter(|case| row["id"].as_str() == Some(case.0)).collect();
        assert!(!own.is_empty(), "{} has no case", row["id"]);
        for (id, product, versions, mut values, gains) in own {
            values["ours"] = json!({ "tag": "v9.9.9", "size": 16_777_216, "name": "it's $HOME" });
            match (carried(product, versions, &values), gains) {
                (Ok(new), Some(Value::Object(gains))) => {
                    assert!(
                        gains.iter().all(|(path, value)| new.pointer(path) == Some(value))
                            && new["ours"] == values["ours"],
                        "{id}: {new}"
                    );
                }
                (Err(printed), None) => assert!(printed.contains(row["text"].as_str().unwrap()), "{id}: {printed}"),
                (outcome, _) => panic!("{id}: {outcome:?}"),
            }
            // A row for a default that changes acts on any values.
            let plain = json!({ "ours": values["ours"] });
            if values != plain && id != "rancher-ingress-timeouts" {
                assert_eq!(carried(product, versions, &plain), Ok(plain), "{id}");
            }
        }
    }
}
