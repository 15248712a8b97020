fail() { echo "STOP: $*" >&2; return 1; }
{% if "confirm" in words %}

confirm() {
  local answer
  read -rp "Type yes if $1: " answer
  [[ $answer == yes ]] || fail 'not confirmed'
}
{% endif %}

# await MINUTES COMMAND...: repeats a check until it passes.
await() {
  local end=$((SECONDS + $1 * 60))
  while ((SECONDS < end)); do
    if "${@:2}" >/dev/null 2>&1; then return; fi
    sleep 5
  done
  "${@:2}"
}

# expect WHAT FOUND VERSION: v1.30 stands for any of its releases.
expect() { [[ $2 == "$3" || $2 == "$3"[.+-]* ]] || fail "$1 is at ${2:-no known version}, not at $3"; }

# refuse CONTEXT MESSAGE FILTER ARGUMENT...: fails if the filter finds anything in what kubectl gets.
refuse() {
  local objects found
  objects=$(kubectl --context "$1" get "${@:4}" -o json) && found=$(jq -r "$3" <<<"$objects") || return
  [[ -z $found ]] || fail "$2: $found"
}
{% if "first_try" in words %}

# first_try FILE: a second try must not write over what the rollback needs.
first_try() { [[ ! -e $1 ]] || fail "$1 is from an earlier try. To try again, take out this line and those that back up"; }
{% endif %}
{% if "describes" in words %}

# describes FILE CONTEXT: whether a cluster.yml has a node of that context.
describes() {
  local node
  node=$(kubectl --context "$2" get nodes -o 'jsonpath={.items[0].metadata.name}') || return
  grep -qiwF -- "$node" "$1" || fail "$1 has no node $node, so it is not that of $2"
}
{% endif %}
{% if "runs" in words %}

runs() { expect "$1" "$(kubectl --context "$1" get --raw /version | jq -r .gitVersion)" "$2"; }
{% endif %}
{% if "healthy" in words %}

healthy() {
  refuse "$1" 'these nodes are cordoned or not ready' '.items[] | select(.spec.unschedulable
    or [.status.conditions[]? | select(.type == "Ready").status] != ["True"]).metadata.name' nodes
}
{% endif %}
{% if "drainable" in words %}

# Longhorn lifts its own budgets during a drain.
drainable() {
  refuse "$1" 'these disruption budgets would block a drain' '.items[] | select(.metadata.namespace != "longhorn-system"
    and .status.expectedPods > 0 and .status.disruptionsAllowed == 0).metadata | .namespace + "/" + .name' pdb -A
}
{% endif %}
{% if "nodes_run" in words %}

# nodes_run CONTEXT VERSION [-l SELECTOR]. A Windows node leaves out the +rke2r1.
nodes_run() {
  wanted=$2 refuse "$1" "these nodes are not at $2" '.items[] | select(.status.nodeInfo
    | (.kubeletVersion + "." | ltrimstr(env.wanted) | test("^[.+-]"))
      or (.operatingSystem == "windows" and .kubeletVersion == (env.wanted | split("+")[0])) | not).metadata.name' nodes "${@:3}"
}
{% endif %}
{% if "volumes_healthy" in words %}

volumes_healthy() {
  refuse "$1" 'these Longhorn volumes are not healthy' '.items[] | select(.status | .robustness == "faulted"
    or (.robustness != "healthy" and .state != "detached")).metadata.name' volumes.longhorn.io -A
}
{% endif %}
{% if "rancher_runs" in words %}

rancher_runs() {
  expect Rancher "$(kubectl --context "$1" get settings.management.cattle.io server-version -o 'jsonpath={.value}')" "$2"
}
{% endif %}
{% if "clusters_ready" in words %}

clusters_ready() {
  refuse "$1" 'Rancher sees these clusters as not ready' '.items[]
    | select([.status.conditions[]? | select(.type == "Ready").status] != ["True"]).metadata.name' clusters.management.cattle.io
}
{% endif %}
{% if "same_cluster" in words %}

# same_cluster RANCHER_CONTEXT ID CONTEXT: whether Rancher's cluster of that id has a node of that context.
same_cluster() {
  local node
  node=$(kubectl --context "$3" get nodes -o 'jsonpath={.items[0].metadata.name}') || return
  node=$node refuse "$1" "$3 is not the cluster $2" \
    'select(all(.items[]; .status.nodeName != env.node)) | "Rancher knows no node " + env.node' nodes.management.cattle.io -n "$2"
}
{% endif %}
{% if "held_by_rancher" in words %}

# held_by_rancher RANCHER_CONTEXT ID FIELD
held_by_rancher() {
  field=$3 refuse "$1" "Rancher does not manage this cluster's version through $3" 'select(.spec[env.field] == null
    or .metadata.annotations["rancher.io/imported-cluster-version-management"] == "false").metadata.name' \
    clusters.management.cattle.io "$2"
}
{% endif %}
{% if "provisioned_as" in words %}

# provisioned_as RANCHER_CONTEXT ID: prints the namespace and name of the cluster's provisioning object.
provisioned_as() {
  kubectl --context "$1" get clusters.provisioning.cattle.io -A -o json | id=$2 jq -er '.items[]
    | select(.status.clusterName == env.id and .spec.rkeConfig != null).metadata | .namespace + " " + .name' ||
    fail "Rancher did not provision $2"
}

# snapshot RANCHER_CONTEXT NAMESPACE NAME: has Rancher take an etcd snapshot, and waits for it.
snapshot() {
  local last
  last=$(kubectl --context "$1" -n "$2" get clusters.provisioning.cattle.io "$3" -o json |
    jq '.spec.rkeConfig.etcdSnapshotCreate.generation // 0') || return
  kubectl --context "$1" -n "$2" patch clusters.provisioning.cattle.io "$3" --type merge \
    -p '{"spec":{"rkeConfig":{"etcdSnapshotCreate":{"generation":'$((last + 1))'}}}}' || return
  await 30 refuse "$1" 'the snapshot is not finished' '.status | select(.etcdSnapshotCreate.generation != '$((last + 1))'
    or .etcdSnapshotCreatePhase != "Finished").etcdSnapshotCreatePhase' rkecontrolplanes.rke.cattle.io -n "$2" "$3"
}
{% endif %}
{% if "back_up_rancher" in words %}

# back_up_rancher CONTEXT NAME RESOURCE_SET: backs up to rancher-backup's default storage, and records the file's name.
back_up_rancher() {
  local name
  name=$2-$(date -u +%Y%m%d%H%M%S)
  name=$name set=$3 jq -n '{apiVersion: "resources.cattle.io/v1", kind: "Backup", metadata: {name: env.name},
    spec: {resourceSetName: env.set}}' | kubectl --context "$1" create -f - &&
    kubectl --context "$1" wait --for condition=Ready --timeout 30m "backups.resources.cattle.io/$name" &&
    kubectl --context "$1" get backups.resources.cattle.io "$name" -o json | jq -er .status.filename >"$2.backup" && return
  fail 'Rancher is not backed up: is rancher-backup installed, with a default storage location?'
}

# restore_rancher CONTEXT NAME PRUNE
restore_rancher() {
  local file restore
  file=$(cat "$2.backup") || return
  restore=$(file=$file prune=$3 jq -n '{apiVersion: "resources.cattle.io/v1", kind: "Restore",
    metadata: {generateName: "restore-"}, spec: {backupFilename: env.file, prune: (env.prune == "true")}}' |
    kubectl --context "$1" create -f - -o name) || return
  kubectl --context "$1" wait --for condition=Ready --timeout 60m "$restore"
}
{% endif %}
{% if "save_release" in words %}

# save_release CONTEXT NAMESPACE RELEASE NAME: records a Helm release's values, which may hold secrets, and its revision.
save_release() (
  umask 077
  helm --kube-context "$1" -n "$2" get values "$3" -o yaml >"$4.values.yaml" &&
    helm --kube-context "$1" -n "$2" status "$3" -o json | jq -e .version >"$4.revision"
)
{% endif %}
{% if "release_runs" in words %}

# release_runs CONTEXT NAMESPACE RELEASE CHART VERSION. A chart that Rancher repackaged has to be upgraded from Rancher's Apps.
release_runs() {
  local found
  found=$(helm --kube-context "$1" -n "$2" list -o json | name=$3 jq -c '.[] | select(.name == env.name)') || return
  [[ $found != *[+_]up[0-9]* ]] || fail "$3 is Rancher's own chart: upgrade it under Apps, in Rancher" || return
  [[ $(jq -r .chart <<<"$found") =~ ^$4-v?[0-9] ]] ||
    fail "$3 is not a release of the chart $4. One that RKE2 or K3s bundles moves with the cluster" || return
  expect "$3" "$(jq -r '.app_version | ltrimstr("v")' <<<"$found")" "$5"
}
{% endif %}
{% if "newest_chart" in words %}

# newest_chart REPOSITORY CHART LINE: prints the newest version of a chart that installs that line of its application.
newest_chart() {
  helm repo add --force-update "runbook-$2" "$1" >&2 || return
  helm search repo "runbook-$2/$2" --versions -o json | chart=runbook-$2/$2 line=$3 jq -er 'first(.[]
    | select(.name == env.chart and (.app_version | ltrimstr("v") | startswith(env.line + "."))).version)' ||
    fail "$1 has no chart for $2 $3"
}
{% endif %}
{% if "eks_done" in words %}

# eks_done ARGUMENT...: waits for an update, which the cluster's own status does not show reliably.
eks_done() {
  local status=InProgress
  while [[ $status == InProgress ]]; do
    sleep 20
    status=$(aws eks describe-update "$@" --query update.status --output text) || return
  done
  [[ $status == Successful ]] || fail "the update ended as $status"
}
{% endif %}
{% if "schedules_match" in words %}

# schedules_match CONTEXT FILE: whether every saved turndown schedule is there under kubecost.com.
schedules_match() {
  local saved
  saved=$(jq -ec '[.items[] | {name: .metadata.name, spec}]' "$2") || return
  saved=$saved refuse "$1" 'these schedules are missing or differ' \
    '((env.saved | fromjson) - [.items[] | {name: .metadata.name, spec}])[].name' turndownschedules.kubecost.com
}
{% endif %}
