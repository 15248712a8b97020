# shellcheck shell=bash
# Stand-ins for Rancher, its backup operator and Kubecost. They accept any field, so they show what a runbook's
# commands ask for, and not whether the real software would agree.
set -euo pipefail

# definition PLURAL GROUP VERSION KIND SCOPE
definition() {
  cat <<END
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: $1.$2
  annotations: {api-approved.kubernetes.io: "unapproved, test"}
spec:
  group: $2
  scope: $5
  names: {plural: $1, kind: $4}
  versions:
    - {name: $3, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
END
}

# chart NAME VERSION APP_VERSION: packages the template on standard input.
chart() {
  mkdir -p "sources/$1/templates"
  printf 'apiVersion: v2\nname: %s\nversion: %s\nappVersion: "%s"\n' "$@" >"sources/$1/Chart.yaml"
  cat >"sources/$1/templates/all.yaml"
  helm package "sources/$1" -d charts
}

charts() {
  local version
  for version in 2.11.1 2.11.3; do
    chart rancher $version v$version <<END
{apiVersion: management.cattle.io/v3, kind: Setting, metadata: {name: server-version}, value: v$version}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: rancher, labels: {release: rancher}}
spec:
  replicas: 3
  selector: {matchLabels: {app: rancher}}
  template: {metadata: {labels: {app: rancher}}, spec: {containers: [{name: rancher, image: "rancher:v$version"}]}}
END
  done
  definition turndownschedules kubecost.k8s.io v1alpha1 TurndownSchedule Cluster | chart cost-analyzer 1.93.2 1.93.2
  for version in 1.94.0 1.94.3 1.95.0; do
    definition turndownschedules kubecost.com v1alpha1 TurndownSchedule Cluster | chart cost-analyzer $version $version
  done
  helm repo index charts --url "$CHARTS"
}

objects() {
  local ready='conditions: [{type: Ready, status: "True"}]' id
  for id in fleet-default system-upgrade c-m-made c-joined c-hosted; do
    echo "--- {apiVersion: v1, kind: Namespace, metadata: {name: $id}}"
    echo "--- {apiVersion: management.cattle.io/v3, kind: Node, metadata: {name: m, namespace: $id}, status: {nodeName: one}}"
  done
  cat <<END
--- {apiVersion: v1, kind: Node, metadata: {name: one}, status: {$ready, nodeInfo: {kubeletVersion: v1.34.3+rke2r1, operatingSystem: linux}}}
--- {apiVersion: v1, kind: Node, metadata: {name: two}, status: {$ready, nodeInfo: {kubeletVersion: v1.34.3, operatingSystem: windows}}}
--- {apiVersion: management.cattle.io/v3, kind: Cluster, metadata: {name: c-joined}, status: {$ready},
  spec: {rke2Config: {kubernetesVersion: v1.34.3+rke2r1, rke2upgradeStrategy: {serverConcurrency: 1}}}}
--- {apiVersion: management.cattle.io/v3, kind: Cluster, metadata: {name: c-hosted}, status: {$ready},
  spec: {eksConfig: {kubernetesVersion: "1.34", nodeGroups: [{nodegroupName: a, version: "1.34"}, {nodegroupName: b}]}}}
--- {apiVersion: provisioning.cattle.io/v1, kind: Cluster, metadata: {name: shop, namespace: fleet-default}, status: {clusterName: c-m-made},
  spec: {kubernetesVersion: v1.34.3+rke2r1, rkeConfig: {etcdSnapshotCreate: {generation: 4}}}}
--- {apiVersion: rke.cattle.io/v1, kind: RKEControlPlane, metadata: {name: shop, namespace: fleet-default},
  status: {etcdSnapshotCreate: {generation: 4}, etcdSnapshotCreatePhase: Finished}}
--- {apiVersion: kubecost.k8s.io/v1alpha1, kind: TurndownSchedule, metadata: {name: nights, finalizers: [kubecost.com/finalizer]},
  spec: {repeat: daily}}
END
}

set_up() {
  charts
  {
    definition settings management.cattle.io v3 Setting Cluster
    definition clusters management.cattle.io v3 Cluster Cluster
    definition nodes management.cattle.io v3 Node Namespaced
    definition clusters provisioning.cattle.io v1 Cluster Namespaced
    definition rkecontrolplanes rke.cattle.io v1 RKEControlPlane Namespaced
    definition backups resources.cattle.io v1 Backup Cluster
    definition restores resources.cattle.io v1 Restore Cluster
    definition plans upgrade.cattle.io v1 Plan Namespaced
  } | kubectl create -f -
  helm install cost charts/cost-analyzer-1.93.2.tgz -n kubecost --create-namespace
  kubectl wait --for condition=Established crd --all
  helm install rancher charts/rancher-2.11.1.tgz -n cattle-system --create-namespace --set hostname=rancher.example
  objects | sed 's/^--- /---\n/' | kubectl create -f -
}

# Finishes each backup, restore and snapshot that is asked for, until it is killed.
control() {
  local object generation
  set +e
  while sleep 1; do
    for object in $(kubectl get backups.resources.cattle.io,restores.resources.cattle.io -o name); do
      kubectl patch "$object" --type merge \
        -p '{"status":{"filename":"'"${object#*/}"'.tar.gz","conditions":[{"type":"Ready","status":"True"}]}}'
    done
    generation=$(kubectl -n fleet-default get clusters.provisioning.cattle.io shop -o 'jsonpath={.spec.rkeConfig.etcdSnapshotCreate.generation}')
    kubectl -n fleet-default patch rkecontrolplanes.rke.cattle.io shop --type merge \
      -p '{"status":{"etcdSnapshotCreate":{"generation":'"$generation"'}}}'
  done
}
