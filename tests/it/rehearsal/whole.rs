//! One runbook from its first block to its last.

use serde_json::json;

use super::controllers::{ENGINE_LIMIT, VOLUMES, add_volume};
use super::lab::Lab;
use super::migration_steps::{join_first_server, prepare_first_server};
use super::operator::Operator;
use super::rancher::{provision, register};
use super::{backups, cases, rehearse};

#[test]
fn an_estate_goes_through_three_lines_of_rancher_and_off_rke1() {
    rehearse(&["local", "next", "shop", "edge"], cases![follow_it]);
}

fn follow_it(lab: &Lab) {
    for (cluster, version) in [("local", "v1.30.14-rancher1-1"), ("shop", "v1.30.14+rke2r1"), ("edge", "v1.30.14+k3s2")]
    {
        lab.build(cluster, version);
    }
    lab.install_rancher("2.9.3", "--set auditLog.level=2");
    backups::add_key(lab.api("local"));
    provision(lab.api("local"), "shop", "v1.30.14+rke2r1");
    register(
        lab.api("local"),
        "edge",
        "k3s",
        json!({ "spec": { "k3sConfig": { "kubernetesVersion": "v1.30.14+k3s2" } } }),
    );
    lab.install(
        "edge",
        ["longhorn-system", "longhorn", "longhorn"],
        "1.7.3",
        "--set defaultSettings.backupTarget=s3://ours",
    );
    lab.install("edge", ["cert-manager", "cert-manager", "cert-manager"], "1.15.5", "--set crds.enabled=true");
    add_volume(lab.api("edge"), "data", "disabled", "v1.7.3");
    prepare_first_server(lab);

    let clusters = [
        "local; distribution = 'rke1'; version = 'v1.30.14-rancher1-1'",
        "shop; distribution = 'rke2'; version = 'v1.30.14+rke2r1'",
        "edge; distribution = 'k3s'; version = 'v1.30.14+k3s2'; managed = 'imported'
         addons.longhorn = { version = '1.7.3', release = 'longhorn', namespace = 'longhorn-system' }
         addons.cert-manager = { version = '1.15.5', release = 'cert-manager', namespace = 'cert-manager' }",
    ];
    let goal = "--to-rancher 2.12 --to-addon longhorn=1.8 --to-addon cert-manager=1.16";
    let operator = Operator::new(lab, "version = '2.9.3'", &clusters, goal);
    operator.keep_rke_files("local");
    let (steps, build) = (operator.runbook.steps(), operator.runbook.step("Build RKE2"));
    for &step in &steps {
        operator.follow_with(step, |block| match block.lead.split([',', ':']).next().unwrap() {
            "Verify" if step == build => join_first_server(lab),
            "Restore" => backups::add_key(lab.api("next")),
            "Install Rancher" => lab.write("hosts/rancher.example", "next"),
            _ => {}
        });
    }

    let state = lab.state();
    assert!(steps.len() > 15 && operator.sh("ls").lines().all(|file| !file.ends_with(".unverified")));
    assert_eq!(
        ["local", "next", "shop", "edge"].map(|it| state[it]["nodes"].clone()),
        [
            json!([]),
            json!(["v1.31.10+rke2r1", "v1.31.10+rke2r1"]),
            json!(["v1.31.14+rke2r1", "v1.31.14+rke2r1"]),
            json!(["v1.31.14+k3s1", "v1.31.14+k3s1"])
        ]
    );
    assert_eq!(
        state["next"]["settings"],
        json!([["server-url", "https://rancher.example"], ["server-version", "v2.12.3"]])
    );
    assert_eq!([lab.read("answers/local"), lab.read("answers/next")], [None, Some(String::new())]);
    let values = |release: &str| lab.sh(&format!("helm get values -o json --kube-context {release}"));
    assert!(values("next -n cattle-system rancher").contains(r#""auditLog":{"enabled":true,"level":2}"#));
    assert!(
        values("edge -n longhorn-system longhorn").contains(r#""defaultBackupStore":{"backupTarget":"s3://ours"}"#)
    );
    assert!(state["edge"]["releases"].to_string().contains("1.16.5 deployed"));
    assert_eq!(lab.api("edge").list(VOLUMES)[0]["status"]["currentImage"], "engine:v1.8.2");
    assert_eq!(lab.api("edge").get(ENGINE_LIMIT)["value"], "0");
    assert_eq!(lab.sh("ls snapshots | grep -c 'tar.gz.enc$'; ! ls snapshots | grep 'tar.gz$'"), "4\n");
    assert_eq!(
        operator.sh("find . -type f -perm /044 '(' -name '*.json' -o -name '*.yaml' -o -name '*before*.rkestate' ')'"),
        ""
    );
}
