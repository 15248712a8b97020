# The functions that blocks share, a paragraph for each.

fail() { echo "STOP: $*" >&2; return 1; }

confirm() {
  local answer
  read -rp "Type yes if $1: " answer
  [[ $answer == yes ]] || fail 'not confirmed'
}

# await MINUTES COMMAND...: repeats a check until it passes, or says with status 9 that it never will.
await() {
  local end=$((SECONDS + $1 * 60))
  while ((SECONDS < end)); do
    "${@:2}" >/dev/null 2>&1 && return
    (($? != 9)) || break
    sleep 5
  done
  "${@:2}"
}

# expect WHAT FOUND VERSION: v1.30 stands for any of its releases.
expect() { [[ $2 == "$3" || $2 == "$3"[.+-]* ]] || fail "$1 is at ${2:-no known version}, not at $3"; }

# not_past FOUND VERSION: the estate gave no patch, so the step could be a downgrade.
not_past() { printf '%s\n' "$1" "$2" | sort -VC || fail "$1 is later than $2: write it into the estate, and plan again"; }

# refuse CONTEXT MESSAGE FILTER ARGUMENT...: fails if the filter finds anything in what kubectl gets.
refuse() {
  local objects found
  objects=$(kubectl --context "$1" get "${@:4}" -o json) && found=$(jq -r "$3" <<<"$objects") || return
  [[ -z $found ]] || fail "$2: $found"
}

# probe CONTEXT PROBLEM FILTER ARGUMENT...: like refuse, but lets the next probe run. A cluster may lack the resource type.
probe() {
  local objects found
  if objects=$(kubectl --context "$1" get "${@:4}" -o json 2>/dev/null) && found=$(jq -r "$3" <<<"$objects"); then
    [[ -z $found ]] || { echo "FOUND $2: $found" >&2; risk_found=yes; }
  elif [[ $(kubectl --context "$1" get "${@:4}" -o name 2>&1) != *"doesn't have a resource type"* ]]; then
    echo "COULD NOT TELL ${2%%:*}: kubectl could not read $4" >&2
    risk_found=yes
  fi
}

# probe_path CONTEXT PROBLEM FILTER PATH START: the same for the lines of a path that start so. NODE in it is each Linux node.
probe_path() {
  local node nodes=- text items='' found
  [[ $4 != *NODE* ]] || nodes=$(kubectl --context "$1" get nodes -l 'kubernetes.io/os!=windows' -o 'jsonpath={.items[*].metadata.name}') || nodes=''
  for node in $nodes; do
    text=$(kubectl --context "$1" get --raw "${4/NODE/$node}" 2>/dev/null) || { items=''; break; }
    items+=$(node=$node start=$5 jq -Rn '{node: env.node, lines: [inputs | select(startswith(env.start))]}' <<<"$text")
  done
  if [[ -n $items ]] && found=$(jq -rs "{items: .} | $3" <<<"$items" 2>/dev/null); then
    [[ -z $found ]] || { echo "FOUND $2: $found" >&2; risk_found=yes; }
  else
    echo "COULD NOT TELL ${2%%:*}: kubectl could not read $4" >&2
    risk_found=yes
  fi
}

no_risk_found() { [[ -z ${risk_found-} ]] || fail 'deal with each risk above before you go on'; }

# finished CONTEXT WHAT FILTER ARGUMENT...: whether the filter gives Finished. If it gives Failed, there is no use in waiting.
finished() {
  local state
  state=$(kubectl --context "$1" get "${@:4}" -o json | jq -r "$3") || return
  [[ $state != Failed* ]] || fail "$2: $state" || return 9
  [[ $state == Finished ]] || fail "$2 is not done: $state"
}

# settled OWNER [STEP]: stops while another step of that cluster, or of Rancher, is begun and not verified.
# A step of Rancher waits for those of every cluster, and for each cluster that a wave has left behind.
settled() {
  local file
  for file in *.left; do
    [[ ! -e $file || $1 != *rancher ]] || fail "a wave has left ${file%.*} behind. Catch it up, or else delete $file" || return
  done
  for file in *.unverified; do
    [[ -e $file && ($file == "$1".* || $file == *rancher.* || $1 == *rancher) ]] || continue
    [[ $file == "$1".* && $(<"$file") == "${2-}" ]] ||
      fail "$(<"$file") has not passed its Verify. If you have dealt with that, delete $file" || return
  done
}

begin() { settled "$1" "$2" && echo "$2" >"$1.unverified"; }

verified() { if grep -qsxF "$2" "$1.unverified"; then rm "$1.unverified"; fi; }

# in_cluster FUNCTION CLUSTER RESULTS: one job of a wave. It has failed only if it stops after it has begun to change something.
in_cluster() {
  member=$2 results=$3
  trap 'if [[ -e ${CLUSTER-}.unverified ]]; then state=failed; else state=not-ready; fi; echo "$member" >>"$results/$state"' EXIT
  values_of "$member"
  state=offline
  if kubectl --context "$CONTEXT" --request-timeout 20s get --raw /version >/dev/null; then
    [[ $mark == unchecked || ! -e $member.unchecked ]] || fail 'it was offline for the check of its risks, so paste that again'
    "$1"
    state=finished
  fi
  trap - EXIT
  echo "$member" >>"$results/$state"
}

# each_cluster FUNCTION CLUSTERS [AT_ONCE TOLERATED]: runs the function for each, side by side, and lists who is left.
# It starts no more once too many have failed. Without TOLERATED, it is a check that each has to pass before its wave.
each_cluster() {
  local all name state results most=${4:-0} at_once=${3:-16} mark=left
  [[ -n ${4-} ]] || mark=unchecked
  read -rd '' -a all <<<"$2" || true
  [[ $most != *% ]] || most=$((${#all[@]} * ${most%\%} / 100))
  results=$(mktemp -d) && touch "$results"/{finished,failed,not-ready,offline,not-started}
  for name in "${all[@]}"; do
    while ((at_once > 0 && $(jobs -rp | wc -l) >= at_once)); do sleep 1; done
    if [[ -n ${4-} ]] && (($(wc -l <"$results/failed") > most)); then echo "$name" >>"$results/not-started"; continue; fi
    in_cluster "$1" "$name" "$results" >"$name.log" 2>&1 </dev/null &
  done
  wait
  for name in "${all[@]}"; do
    if grep -qxF "$name" "$results/finished" || { [[ $mark != left ]] && ! grep -qxF "$name" "$results/offline"; }; then
      rm -f "$name.$mark"
    else touch "$name.$mark"; fi
  done
  sort "$results"/{failed,not-ready} | while read -r name; do sed -En "s/^(FOUND|COULD NOT|STOP)/$name: &/p" "$name.log"; done >&2
  for state in failed not-ready offline not-started; do
    [[ ! -s $results/$state ]] || echo "LEFT, $state: $(sort "$results/$state" | xargs)" >&2
  done
  echo "Finished: $(wc -l <"$results/finished") of ${#all[@]}" >&2
  (($(wc -l <"$results/failed") <= most)) || fail "more than $most failed, so read their logs" || return
  [[ -s $results/finished && (-n ${4-} || ! -s $results/not-ready) ]] || fail 'read the logs of those that are left'
}

# run_wave FUNCTION CLUSTERS AT_ONCE TOLERATED STEP: no other wave starts until this one has passed.
run_wave() {
  begin wave "$5 for the wave of ${2%%[[:space:]]*}"
  each_cluster "$1" "$2" "$3" "$4"
  verified wave "$5 for the wave of ${2%%[[:space:]]*}"
}

# id_of RANCHER_CONTEXT NAME: prints Rancher's id for the cluster of that name.
id_of() {
  kubectl --context "$1" get clusters.management.cattle.io -o json | name=$2 jq -er 'first(.items[]
    | select(.spec.displayName == env.name).metadata.name)' || fail "Rancher has no cluster named $2"
}

# first_try FILE: a second try must not write over what the rollback needs.
first_try() { [[ ! -e $1 ]] || fail "$1 is from an earlier try. Roll back first, or take out this line and those that back up"; }

runs() { expect "$1" "$(kubectl --context "$1" get --raw /version | jq -r .gitVersion)" "$2"; }

healthy() {
  refuse "$1" 'these nodes are cordoned or not ready' 'if .items == [] then "there is no node" else .items[]
    | select(.spec.unschedulable or [.status.conditions[]? | select(.type == "Ready").status] != ["True"]).metadata.name end' nodes
}

# Longhorn lifts its own budgets during a drain.
drainable() {
  refuse "$1" 'these disruption budgets would block a drain' '.items[] | select(.metadata.namespace != "longhorn-system"
    and .status.expectedPods > 0 and .status.disruptionsAllowed == 0).metadata | .namespace + "/" + .name' pdb -A
}

# nodes_run CONTEXT VERSION [-l SELECTOR]. A Windows node leaves out the +rke2r1.
nodes_run() {
  wanted=$2 refuse "$1" "these nodes are not at $2" '.items[] | select(.status.nodeInfo
    | (.kubeletVersion + "." | ltrimstr(env.wanted) | test("^[.+-]"))
      or (.operatingSystem == "windows" and .kubeletVersion == (env.wanted | split("+")[0])) | not).metadata.name' nodes "${@:3}"
}

# RKE2 and K3s upgrade their own charts by jobs, which can fail while every node is ready.
charts_installed() {
  refuse "$1" 'these jobs have not installed their chart, so read their logs' '.items[]
    | select((.metadata.name | test("^helm-install-(rke2-|rancher-vsphere-|traefik)")) and (.status.succeeded // 0) == 0).metadata.name' jobs -n kube-system
}

# pods_ready CONTEXT [FILTER]
pods_ready() {
  refuse "$1" 'these pods are not ready' '.items[] | select('"${2:-true}"') | select((.status.phase | IN("Succeeded", "Failed") | not)
    and [.status.conditions[]? | select(.type == "Ready").status] != ["True"]).metadata | .namespace + "/" + .name' pods -A
}

# workloads_of CONTEXT: prints those that are not of Kubernetes, its network or Rancher.
workloads_of() {
  kubectl --context "$1" get deployments,statefulsets,daemonsets,cronjobs -A -o json | jq -r '.items[].metadata
    | select(.namespace | test("^(kube-|cattle-|fleet-|calico-|tigera-|ingress-nginx$)") | not) | .namespace + "/" + .name' | sort -u
}

volumes_healthy() {
  refuse "$1" 'these Longhorn volumes are not healthy' '.items[] | select(.status | .robustness == "faulted"
    or (.robustness != "healthy" and .state != "detached")).metadata.name' volumes.longhorn.io -A
}

# rolled_out CONTEXT NAMESPACE RELEASE: whether a Helm release has pods, and all of them are ready and of its last revision.
rolled_out() {
  release=$3 refuse "$1" "the rollout of $3 is not complete" '[.items[]
    | select(.metadata | .annotations["meta.helm.sh/release-name"] // .labels.release | . == env.release)]
    | if all(.status | (.readyReplicas // .numberReady // 0) == 0) then "no pod is ready" else .[]
    | (.spec.replicas // .status.desiredNumberScheduled) as $wanted | select(.status.observedGeneration != .metadata.generation
      or any(.status | .replicas // .currentNumberScheduled, .readyReplicas // .numberReady, .updatedReplicas // .updatedNumberScheduled;
        (. // 0) != $wanted)).metadata.name end' deployments,daemonsets,statefulsets -n "$2"
}

# listed CONTEXT NAMESPACE RELEASE: prints what Helm knows of a release.
listed() {
  helm --kube-context "$1" -n "$2" list --deployed --failed --pending --max 10000 -o json |
    name=$3 jq -e '.[] | select(.name == env.name)' || fail "there is no Helm release $3 in $2"
}

# deployed CONTEXT NAMESPACE RELEASE VERSION. Helm lists a failed upgrade under the new version too.
deployed() {
  local found status
  found=$(listed "$1" "$2" "$3") && status=$(jq -r .status <<<"$found") || return
  [[ $status == deployed ]] || fail "the Helm release $3 is $status" || return 9
  expect "$3" "$(jq -r '.app_version | ltrimstr("v")' <<<"$found")" "${4#v}" || return 9
  rolled_out "$1" "$2" "$3"
}

# from_chart CONTEXT NAMESPACE RELEASE CHART. A chart that Rancher repackaged has to be upgraded from Rancher's Apps.
from_chart() {
  local chart
  chart=$(listed "$1" "$2" "$3" | jq -r .chart) || return
  [[ $chart != *[+_]up[0-9]* ]] || fail "$3 is Rancher's own chart: write that chart's version into the estate, and plan again" || return
  [[ $chart =~ ^$4-v?[0-9] ]] || fail "$3 is not a release of the chart $4. One that RKE2 or K3s bundles moves with the cluster"
}

# newest_chart REPOSITORY CHART LINE: prints the newest version of a chart that installs that line of its application.
newest_chart() {
  helm repo add --force-update "runbook-$2" "$1" >&2 || return
  helm search repo "runbook-$2/$2" --versions -o json | chart=runbook-$2/$2 line=$3 jq -er 'first(.[]
    | select(.name == env.chart and (.app_version | ltrimstr("v") | startswith(env.line + "."))).version)' ||
    fail "$1 has no chart for $2 $3"
}

# chart_of CONTEXT NAMESPACE RELEASE CHART: prints the version of the chart from which a release was deployed.
chart_of() {
  local found
  found=$(listed "$1" "$2" "$3" | jq -r '.status + " " + .chart') || return
  [[ $found == "deployed "* ]] || fail "the Helm release $3 is ${found% *}" || return 9
  [[ $found =~ \ $4-v?([0-9].*) ]] || fail "$3 is not a release of the chart $4" || return 9
  echo "${BASH_REMATCH[1]/_/+}"
}

# chart_is CONTEXT NAMESPACE RELEASE CHART LINE. LINE is a pattern for the start of the chart's version.
chart_is() {
  local version
  version=$(chart_of "${@:1:4}") || return
  [[ $version == ${5}.* ]] || fail "$3 is at the chart $version, not at $5" || return 9
}

# next_chart REPOSITORY CHART LINE INSTALLED [MINORS]: prints the newest version in that line of a chart. Its +up part is not
# lower than that of INSTALLED, and at most MINORS later.
next_chart() {
  helm repo add --force-update "runbook-$2" "$1" >&2 || return
  helm search repo "runbook-$2/$2" --versions -o json | chart=runbook-$2/$2 line=$3 installed=$4 minors=${5:-999} jq -er '
    def up: [capture("[+]upv?(?<up>[0-9]+([.][0-9]+)*)").up | split(".")[] | tonumber]; (env.installed | up) as $now
    | first(.[] | select(.name == env.chart).version | select((ltrimstr("v") | startswith(env.line + "."))
      and ($now == [] or up >= $now and (env.minors == "999" or up[:2] <= [$now[0], $now[1] + (env.minors | tonumber)]))))' ||
    fail "$1 has no version $3.x of $2 that can follow $4"
}

# upgrade_crds CONTEXT NAMESPACE RELEASE CHART
upgrade_crds() {
  local values
  values=$(helm --kube-context "$1" -n "$2" get values "$3" -o json | jq '. // {}') || return
  helm --kube-context "$1" -n "$2" upgrade "$3" "$4" --reset-values -f - <<<"$values"
}

# nodes_on CONTEXT FIELD PATTERN: prints the nodes whose nodeInfo has such a field, the servers first.
nodes_on() {
  kubectl --context "$1" get nodes -o json | field=$2 pattern=$3 jq -r '.items | map(select(.status.nodeInfo[env.field] // ""
    | test(env.pattern; "i")).metadata) | sort_by(.labels // {} | keys | any(test("^node-role.*/(control|etcd|master)")) | not)[].name'
}

# evict_data CONTEXT NODE: has Longhorn move its replicas off a node that is to go, and stops for a volume that cannot move.
evict_data() {
  local kind namespace
  node=$2 refuse "$1" "these volumes are on the disks of $2, so move their data first" '.items[] | select(.spec | (.local or .hostPath)
    and any(.nodeAffinity.required.nodeSelectorTerms[]?.matchExpressions[]?.values[]?; . == env.node)).metadata.name' persistentvolumes || return
  kind=$(kubectl --context "$1" get customresourcedefinitions nodes.longhorn.io --ignore-not-found -o name) || return
  [[ -n $kind ]] || return 0
  namespace=$(kubectl --context "$1" get nodes.longhorn.io -A --field-selector "metadata.name=$2" -o 'jsonpath={.items[*].metadata.namespace}') || return
  [[ -n $namespace ]] || return 0
  kubectl --context "$1" -n "$namespace" patch nodes.longhorn.io "$2" --type merge -p '{"spec":{"allowScheduling":false,"evictionRequested":true}}' &&
    node=$2 await 240 refuse "$1" "these Longhorn replicas are still on $2" '.items[] | select(.spec.nodeID == env.node).metadata.name' replicas.longhorn.io -A
}

# system_changed CONTEXT FIELD OLD NEW
system_changed() {
  local old new
  old=$(nodes_on "$1" "$2" "$3") && new=$(nodes_on "$1" "$2" "$4") || return
  [[ -z $old ]] || fail "these nodes are not upgraded: $old" || return
  [[ -n $new ]] || fail 'no node reports the new version'
}

# fetch_chart REPOSITORY CHART VERSION: prints its path. Given --repo, Helm would take a folder of the chart's name instead.
fetch_chart() {
  local folder
  folder=$(mktemp -d) && helm pull "$2" --repo "$1" --version "$3" -d "$folder" >&2 && echo "$folder"/*.tgz
}

# save_release CONTEXT NAMESPACE RELEASE NAME: records a Helm release's values, which may hold secrets, and its revision.
save_release() (
  umask 077
  helm --kube-context "$1" -n "$2" get values "$3" -o yaml >"$4.values.yaml" &&
    helm --kube-context "$1" -n "$2" status "$3" -o json | jq -e .version >"$4.revision"
)

# carry_values CONTEXT NAMESPACE RELEASE NAME: writes NAME.new.json, from the release or else from your NAME.edited.json.
carry_values() (
  umask 077
  if [[ -e $4.edited.json ]]; then cat "$4.edited.json"; else helm --kube-context "$1" -n "$2" get values "$3" -o json; fi |
    jq -e '. // {}' >"$4.new.json"
)

# change_values NAME CONDITION CHANGE
change_values() {
  local values
  values=$(jq "if $2 then $3 else . end" "$1.new.json") && cat >"$1.new.json" <<<"$values"
}

# stop_for_values NAME MESSAGE
stop_for_values() { fail "$2 To go on, copy $1.new.json to $1.edited.json, mend that, and paste the block again."; }

# refuse_values NAME CONDITION MESSAGE
refuse_values() { [[ $(jq "$2" "$1.new.json") == false ]] || stop_for_values "$1" "$3"; }

# try_values CONTEXT NAMESPACE RELEASE NAME CHART
try_values() {
  helm --kube-context "$1" -n "$2" upgrade "$3" "$5" --reset-values -f "$4.new.json" --dry-run >/dev/null ||
    stop_for_values "$4" 'The new chart refuses this cluster or these values.'
}

# setting CONTEXT NAME: prints one of Rancher's settings, or nothing if it has none of that name.
setting() {
  kubectl --context "$1" get settings.management.cattle.io "$2" --ignore-not-found -o json |
    jq -r 'first(.value, .default | select(. != null and . != ""))'
}

# rancher_runs CONTEXT VERSION [HOSTNAME]. A restore brings back the setting without Rancher, so it has to answer too.
rancher_runs() {
  local url
  expect Rancher "$(setting "$1" server-version)" "$2" && url=$(setting "$1" server-url) || return
  url=${url:-https://${3-}}
  [[ $(curl -fsk -m 10 "$url/ping") == pong ]] || fail "Rancher does not answer at $url"
}

# stop_rancher CONTEXT NAMESPACE RELEASE
stop_rancher() {
  local name
  for name in $(kubectl --context "$1" -n "$2" get deployments -l "release=$3" -o name); do
    kubectl --context "$1" -n "$2" scale "$name" --replicas 0 || return
  done
  await 10 refuse "$1" 'Rancher still has pods' '.items[] | select(.status.replicas > 0).metadata.name' deployments -n "$2" -l "release=$3"
}

# roll_back_rancher CONTEXT NAMESPACE RELEASE REVISION: starts it again too, which a chart with negative replicas does not.
roll_back_rancher() {
  local flags=() name
  # Helm 4 would conflict with kubectl over the number of replicas.
  [[ $(helm version --short) == v3* ]] || flags=(--server-side=false)
  helm --kube-context "$1" -n "$2" rollback "$3" "$4" ${flags[@]+"${flags[@]}"} || return
  for name in $(kubectl --context "$1" -n "$2" get deployments -l "release=$3" -o json | jq -r '.items[] | select(.spec.replicas == 0).metadata.name'); do
    kubectl --context "$1" -n "$2" scale deployment "$name" --replicas 1 || return
  done
}

clusters_ready() {
  refuse "$1" 'Rancher sees these clusters as not ready' '.items[]
    | select([.status.conditions[]? | select(.type == "Ready").status] != ["True"]).metadata.name' clusters.management.cattle.io
}

# same_cluster RANCHER_CONTEXT ID CONTEXT: whether Rancher's cluster of that id has a node of that context.
same_cluster() {
  local node
  node=$(kubectl --context "$3" get nodes -o 'jsonpath={.items[0].metadata.name}') || return
  node=$node refuse "$1" "$3 is not the cluster $2" \
    'select(all(.items[]; .status.nodeName != env.node)) | "Rancher knows no node " + env.node' nodes.management.cattle.io -n "$2"
}

# held_by_rancher RANCHER_CONTEXT ID FIELD. For RKE2 and K3s, the annotation defers to Rancher's default unless it is true or false.
held_by_rancher() {
  local default
  default=$(setting "$1" imported-cluster-version-management) || return
  field=$3 default=$default refuse "$1" "Rancher does not manage this cluster's version through $3" '
    (.metadata.annotations["rancher.io/imported-cluster-version-management"] | if IN("true", "false") then . else env.default end) as $on
    | select(.spec[env.field] == null or ($on == "false" and (env.field | IN("rke2Config", "k3sConfig")))).metadata.name' \
    clusters.management.cattle.io "$2"
}

# record_version RANCHER_CONTEXT ID FIELD VERSION: brings Rancher's record level, once it sees that version run.
record_version() {
  local record
  record=$(kubectl --context "$1" get clusters.management.cattle.io "$2" -o "jsonpath={.spec.$3.kubernetesVersion}") || return
  [[ -n $record && $record != "$4" ]] || return 0
  wanted=$4 await 20 refuse "$1" 'Rancher still sees' '.status.version.gitVersion | select(. != env.wanted)' clusters.management.cattle.io "$2" &&
    kubectl --context "$1" patch clusters.management.cattle.io "$2" --type merge -p '{"spec":{"'"$3"'":{"kubernetesVersion":"'"$4"'"}}}'
}

# no_stale_plans CONTEXT VERSION: an upgrade plan applies to every node that joins later.
no_stale_plans() {
  local kind
  kind=$(kubectl --context "$1" get customresourcedefinitions plans.upgrade.cattle.io --ignore-not-found -o name) || return
  [[ -z $kind ]] || wanted=$2 refuse "$1" 'these plans would take a new node to another version, so delete them' '.items[]
    | select((.spec.upgrade.image | test("(rke2|k3s)-upgrade")) and (.spec.version // env.wanted | sub("-"; "+")) != env.wanted)
    .metadata | .namespace + "/" + .name' plans.upgrade.cattle.io -A
}

# provisioned_as RANCHER_CONTEXT ID: prints the namespace and name of the cluster's provisioning object.
provisioned_as() {
  kubectl --context "$1" get clusters.provisioning.cattle.io -A -o json | id=$2 jq -er '.items[]
    | select(.status.clusterName == env.id and .spec.rkeConfig != null).metadata | .namespace + " " + .name' ||
    fail "Rancher did not provision $2"
}

# snapshot RANCHER_CONTEXT NAMESPACE NAME: has Rancher take an etcd snapshot, and waits for it.
snapshot() {
  local next
  next=$(kubectl --context "$1" -n "$2" get clusters.provisioning.cattle.io "$3" -o json |
    jq '.spec.rkeConfig.etcdSnapshotCreate.generation + 1') || return
  kubectl --context "$1" -n "$2" patch clusters.provisioning.cattle.io "$3" --type merge \
    -p '{"spec":{"rkeConfig":{"etcdSnapshotCreate":{"generation":'"$next"'}}}}' || return
  await 30 finished "$1" 'the etcd snapshot' '.status | if .etcdSnapshotCreate.generation == '"$next"'
    then .etcdSnapshotCreatePhase else "Rancher has not started it" end' rkecontrolplanes.rke.cattle.io -n "$2" "$3"
}

# back_up_rancher CONTEXT NAME: backs up to rancher-backup's default storage. NAME.backup has what restore_rancher needs.
back_up_rancher() {
  local name set key
  name=$2-$(date -u +%Y%m%d%H%M%S)
  rolled_out "$1" cattle-resources-system rancher-backup || return
  set=$(kubectl --context "$1" get resourcesets.resources.cattle.io -o json | jq -er '[.items[].metadata.name] as $sets
    | first("rancher-resource-set-full", "rancher-resource-set" | select(IN($sets[])))') || fail 'there is no full resource set' || return
  key=$(kubectl --context "$1" -n cattle-resources-system get secrets --field-selector type=Opaque -o json |
    jq -r '[.items[] | select(.data["encryption-provider-config.yaml"]).metadata] | max_by(.creationTimestamp).name // ""') || return
  [[ -n $key ]] || echo 'WARNING: rancher-backup has no encryption configuration, so the backup holds secrets in the clear' >&2
  name=$name set=$set key=$key jq -n '{apiVersion: "resources.cattle.io/v1", kind: "Backup", metadata: {name: env.name},
    spec: {resourceSetName: env.set, encryptionConfigSecretName: env.key}}' | kubectl --context "$1" create -f - &&
    await 30 finished "$1" "Rancher's backup" 'first((.status.conditions[]? | if .reason == "Error" then "Failed: " + .message
      else select(.type == "Ready" and .status == "True") | "Finished" end), "it runs")' backups.resources.cattle.io "$name" &&
    kubectl --context "$1" get backups.resources.cattle.io "$name" -o json |
    jq '{backupFilename: .status.filename, encryptionConfigSecretName: (.spec.encryptionConfigSecretName // "")}' >"$2.backup"
}

# restore_rancher CONTEXT NAME PRUNE. The operator tries again after an error, so the wait goes on too.
restore_rancher() {
  local key restore
  key=$(jq -er .encryptionConfigSecretName "$2.backup") && await 10 rolled_out "$1" cattle-resources-system rancher-backup || return
  [[ -z $key ]] || kubectl --context "$1" -n cattle-resources-system get secret "$key" >/dev/null ||
    fail "the backup is encrypted: copy the secret $key here first" || return
  restore=$(prune=$3 jq '{apiVersion: "resources.cattle.io/v1", kind: "Restore", metadata: {generateName: "restore-"},
    spec: (. + {prune: (env.prune == "true")})}' "$2.backup" | kubectl --context "$1" create -f - -o name) || return
  await 60 finished "$1" 'the restore' '.status.conditions // [] | if any(.type == "Ready" and .status == "True" and .message != "Retrying")
    then "Finished" else map(.message) | join(", ") end' "$restore"
}

# describes FILE CONTEXT: whether a cluster.yml is that of the context, and has its state. Without that, rke makes new certificates.
describes() {
  local node file
  node=$(kubectl --context "$2" get nodes -o 'jsonpath={.items[0].metadata.name}') || return
  grep -qiwF -- "$node" "$1" || fail "$1 has no node $node, so it is not that of $2" || return
  for file in "${1%.*}.rkestate" "$(dirname -- "$1")/kube_config_${1##*/}"; do
    [[ -s $file ]] || fail "$file is missing, and rke would make new certificates" || return
  done
}

# back_up_rke FILE NAME: copies a cluster.yml and its state, which hold keys, and takes an etcd snapshot.
back_up_rke() (
  umask 077
  first_try "$2.cluster.yml" && rke etcd snapshot-save --config "$1" --name "$2" &&
    cat "${1%.*}.rkestate" >"$2.rkestate" && cat "$1" >"$2.cluster.yml"
)

# eks_done ARGUMENT...: waits for an update, which the cluster's own status does not show reliably.
eks_done() {
  local status=InProgress
  while [[ $status == InProgress ]]; do
    sleep 20
    status=$(aws eks describe-update "$@" --query update.status --output text) || return
  done
  [[ $status == Successful ]] || fail "the update ended as $status"
}

# mirror_file FOLDER ADDRESS...
mirror_file() (
  mkdir -p "mirror/$1" && cd "mirror/$1" || return
  for address in "${@:2}"; do curl -fLO "$address" || return; done
)

mirror_image() { echo "$1" >>"${images:?}/list"; }

# mirror_list FOLDER ADDRESS: adds the images of a list. RKE2's install script would have a node pull any list in the folder.
mirror_list() { mkdir -p "mirror/$1" && { curl -fL "$2" && echo; } >>"${images:?}/list"; }

# mirror_rke VERSION: adds the images of a release of RKE1, and asks for another rke while the one on the PATH does not know it.
mirror_rke() {
  until rke config --list-version --all | grep -Fx "$1"; do confirm "the first rke on the PATH now knows $1" || return; done
  mkdir -p "mirror/$1" && rke config --system-images --version "$1" | grep -v ' ' >>"${images:?}/list"
}

# pull_chart FOLDER REPOSITORY VERSION CHART...
pull_chart() { mkdir -p "mirror/$1" && (cd "mirror/$1" && helm pull "${@:4}" --repo "$2" --version "$3"); }

# mirror_chart FOLDER REPOSITORY LINE CHART...: pulls the newest charts for that line of an add-on, and sets $version.
mirror_chart() { version=$(newest_chart "$2" "$4" "$3") && pull_chart "$1" "$2" "$version" "${@:4}"; }

# images_of_chart FOLDER CHART
images_of_chart() { helm template "mirror/$1/$2"-[0-9v]*.tgz | sed -En 's/^[ -]*image: *"?([^" ]+).*/\1/p' >>"${images:?}/list"; }

# save_rancher VERSION [FLAG...]. Rancher's script goes on after a failed pull.
save_rancher() (
  cd "mirror/rancher-$1" && bash rancher-save-images.sh --image-list rancher-images.txt "${@:2}" | tee pulled.log || return
  ! grep 'Image pull failed' pulled.log || fail 'those images are missing'
)

# load_rancher VERSION REGISTRY [FLAG...]. Rancher's script goes on after a failed push, so each image is looked up.
load_rancher() (
  cd "mirror/rancher-$1" && bash rancher-load-images.sh --image-list rancher-images.txt --registry "${@:2}" || return
  grep . rancher-images.txt | while read -r image; do
    [[ $image == */* ]] || image=rancher/$image
    docker manifest inspect "$2/$image" >/dev/null || fail "$image is not in the registry" || return
  done
)

# save_images LIST: copies each image, for every platform, into the folder images.
save_images() {
  local image
  tr -d '\r' <"$1" | sed '/^$/d' | sort -u >all-images && mkdir -p images || return
  while read -r image; do skopeo copy --all "docker://${image/:*@/@}" "dir:images/${image//[\/:@]/_}" || return; done <all-images
}

# load_images REGISTRY: pushes each under its own path.
load_images() {
  local image path
  while read -r image; do
    path=${image%@*}
    [[ ${path%%/*} != *.* ]] || path=${path#*/}
    skopeo copy --all "dir:images/${image//[\/:@]/_}" "docker://$1/$path" || return
  done <all-images
}

# schedules_match CONTEXT FILE: whether every saved turndown schedule is there under kubecost.com.
schedules_match() {
  local saved
  saved=$(jq -ec '[.items[] | {name: .metadata.name, spec}]' "$2") || return
  saved=$saved refuse "$1" 'these schedules are missing or differ' \
    '((env.saved | fromjson) - [.items[] | {name: .metadata.name, spec}])[].name' turndownschedules.kubecost.com
}
