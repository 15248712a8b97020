//! `--live`.

#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use tempfile::TempDir;

use super::{Imported, SECRET, fields, nodes, samples};
use crate::server::{CONTEXT, Server, is_isolated};
use crate::support::ranchpath;

/// A folder with a script called kubectl, and nothing else.
pub fn kubectl_that(script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kubectl");
    fs::write(&file, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

fn live_with(tools: &TempDir, flags: &str) -> Imported {
    Imported::from(ranchpath(&format!("import --live {flags}")).env("PATH", tools.path()).output().unwrap())
}

#[test]
fn a_missing_or_stalled_kubectl_is_named_and_files_are_kept() {
    live_with(&tempfile::tempdir().unwrap(), "").ends(3, "kubectl is not on the PATH");
    let file = samples().join("nodes-eks.txt");
    let stalled =
        live_with(&kubectl_that("exec /bin/sleep 600"), &format!("--context slow --timeout 1 {}", file.display()));
    assert_eq!(stalled.ends(3, "longer than 1 s").cluster("slow")["version"], "unknown");
    assert_eq!(stalled.cluster("cluster-1")["distribution"], "eks");
}

#[test]
fn what_kubectl_complains_of_is_never_repeated() {
    live_with(&kubectl_that(&format!("echo 'token {SECRET}' >&2; exit 1")), "--context a").ends(3, "run it yourself");
}

#[test]
fn a_missing_helm_is_only_a_note() {
    let tools = kubectl_that(
        r#"case $2 in version) echo '{"serverVersion": {"gitVersion": "v1.30.1+k3s1"}}';;
        *) echo "the server doesn't have a resource type" >&2; exit 1;; esac"#,
    );
    let read = live_with(&tools, "--context edge");
    assert_eq!(
        fields(read.ends(0, "note: context `edge`: helm is not on the PATH").only(), "name context distribution"),
        "edge edge k3s"
    );
}

/// Users with the documented role, with a bad token and with no sign-in program, and the samples as Rancher's objects.
const USERS: &str = r#"
kubectl create -f "$PROJECT/assets/import-role.yaml"
kubectl create serviceaccount reader
kubectl create clusterrolebinding reader --clusterrole ranchpath-import --serviceaccount default:reader
kubectl config set-credentials reader --token "$(kubectl create token reader)"
kubectl config set-credentials expired --token PLACEHOLDER-DO-NOT-PRINT
kubectl config set-credentials plugin --exec-command no-such-login --exec-api-version client.authentication.k8s.io/v1beta1
for user in reader expired plugin; do kubectl config set-context $user --cluster test --user $user; done
"$PROJECT/tests/stand-ins/set-up" definitions | kubectl create -f -
for chart in rancher cost-analyzer; do "$PROJECT/tests/stand-ins/set-up" charts $chart; done
helm install rancher charts/rancher-2.11.3.tgz -n cattle-system --create-namespace --set ingress.tls.source=secret,hostname=a
helm install cost charts/cost-analyzer-1.93.2.tgz -n kubecost --create-namespace
kubectl wait --for condition=Established crd --all
kubectl create --validate=false -f - <<END
apiVersion: v1
kind: List
items:
  - {apiVersion: management.cattle.io/v3, kind: Setting, metadata: {name: server-version}, value: v2.11.3}
  - {apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, cephfs: {monitors: [a]}}}
  - {apiVersion: v1, kind: Node, metadata: {name: one}, status: {nodeInfo: {kubeletVersion: v1.34.3+rke2r1, operatingSystem: linux}}}
  - {apiVersion: v1, kind: Node, metadata: {name: two}, status: {nodeInfo: {kubeletVersion: v1.34.3, operatingSystem: windows}}}
END
for namespace in fleet-default fleet-local c-w4n9d c-m-5qz8tr2h; do kubectl create namespace $namespace; done
for file in clusters-management clusters-provisioning nodes-management; do kubectl create -f "$PROJECT/tests/samples/$file.yaml"; done
"#;

#[test]
fn a_real_server_is_read_with_the_documented_role() {
    if !is_isolated() {
        return;
    }
    let server = Server::start();
    server.sh(&format!("set -e{USERS}"));
    let live = |flags: &str| {
        Imported::from(
            server.bash(&format!("'{}' import --live {flags}", env!("CARGO_BIN_EXE_ranchpath"))).output().unwrap(),
        )
    };

    let whole = live("--context reader");
    whole.ends(0, "Reading nodes from `reader`");
    assert_eq!(fields(&whole.estate["rancher"], "version release"), "2.11.3 rancher");
    assert_eq!(whole.clusters().len(), 10);
    assert_eq!(fields(whole.cluster("local"), "context local volumes"), "reader true [cephfs]");
    assert_eq!(fields(&whole.cluster("local")["addons"]["kubecost"], "version release"), "1.93.2 cost");
    assert_eq!(nodes(whole.cluster("local"), "name"), ["one", "two"]);
    assert_eq!(fields(whole.cluster("shop"), "id windows cni"), "c-m-5qz8tr2h [2022] calico");
    assert_eq!(live("").ends(0, "").cluster("local")["context"], CONTEXT);

    let several = live("--context expired --context reader --context plugin --context typo");
    for cause in [
        "`expired`: the login has expired",
        "`plugin`: the program that the kubeconfig signs in with",
        "`typo`: kubectl has no such context",
    ] {
        several.ends(3, cause);
    }
    assert_eq!((several.clusters().len(), fields(several.cluster("expired"), "version")), (12, "unknown".into()));
    live("--context reader --context \"$CONTEXT\"").ends(2, "a Rancher runs here too");

    server.sh(r#"kubectl patch clusterrole ranchpath-import --type json -p '[{"op": "remove", "path": "/rules/7"}]'"#);
    live("--context reader").ends(2, "reading Helm's releases is forbidden");
    live("--context reader --no-helm").ends(0, "");
    server.sh(r#"kubectl patch clusterrole ranchpath-import --type json -p '[{"op": "remove", "path": "/rules/3/resources/1"}]'"#);
    let partial = live("--context reader --no-helm");
    assert_eq!(
        partial.ends(2, "reading nodes.management.cattle.io is forbidden").cluster("shop")["windows"],
        "unknown"
    );
    assert_eq!(partial.clusters().len(), 10);

    // What is left is what Rancher's agent keeps on a downstream cluster.
    server.sh("kubectl delete crd nodes.management.cattle.io clusters.provisioning.cattle.io &&
        kubectl delete clusters.management.cattle.io --field-selector metadata.name!=local");
    let downstream = live("--context reader --no-helm");
    assert_eq!(
        fields(downstream.doubts("version", "its agent").only(), "name local distribution"),
        "reader false rke2"
    );
    server.sh("kubectl delete crd clusters.management.cattle.io");
    assert!(live("--context reader --no-helm").ends(0, "").estate["rancher"].is_null());

    server.stop();
    assert_eq!(live("--context reader").ends(3, "the server cannot be reached").text, "");
}
