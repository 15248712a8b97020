{% from "macros.md" import begin, mirrored, ready_to_drain %}
{% set cluster = step.cluster %}
{% set image = (cluster.registry ~ "/" if cluster.is_airgapped else "") ~ "rancher/" ~ cluster.distribution ~ "-upgrade" %}
{{ ready_to_drain(cluster) }}
{% if cluster.is_airgapped and not cluster.is_hosted and not step.wave %}
{{ mirrored(step) }}
{% endif %}
plans=$(kubectl --context {{ cluster.context }} get plans.upgrade.cattle.io -A -o json |
  jq '.items |= (map(select(.spec.upgrade.image | test("{{ cluster.distribution }}-upgrade"))) | sort_by(.spec.prepare != null))')
jq -e 'all(.items[]; .metadata.labels["rancher-managed"] == null)' <<<"$plans" || fail 'Rancher upgrades this cluster, through plans of its own'
jq -e 'all(.items[]; .spec.upgrade.image | endswith("-upgrade"))' <<<"$plans" || fail 'the image of a plan has a tag, which its version would not change'
{% if not step.wave %}
confirm 'the backup is taken'
{% endif %}
{{ begin(step) }}
[[ -e {{ step.backup }}.plans.json ]] || (umask 077 && cat >{{ step.backup }}.plans.json <<<"$plans")
jq -r '.items[].metadata | .namespace + " " + .name' <<<"$plans" | while read -r namespace name; do
  kubectl --context {{ cluster.context }} -n "$namespace" patch plans.upgrade.cattle.io "$name" --type merge -p '{"spec":{"version":"{{ step.to | in_single }}"}}'
done
if jq -e '.items != []' <<<"$plans"; then exit; fi
image={{ image }}
# The pods of a single node have nowhere to go.
drain=$(kubectl --context {{ cluster.context }} get nodes -o json | jq -c 'if .items[1] then {ignoreDaemonSets: true, deleteEmptydirData: true} else null end')
kubectl --context {{ cluster.context }} -n system-upgrade create -f - <<END
{% for plan in ["server", "agent"] %}
---
apiVersion: upgrade.cattle.io/v1
kind: Plan
metadata: {name: {{ plan }}-plan}
spec:
  version: {{ step.to | in_double }}
  concurrency: 1
  cordon: true
  drain: $drain
  serviceAccountName: system-upgrade
  tolerations: [{operator: Exists}]
  nodeSelector:
    matchExpressions:
      - {key: kubernetes.io/os, operator: In, values: [linux]}
      - {key: node-role.kubernetes.io/control-plane, operator: {{ "Exists" if plan == "server" else "DoesNotExist" }}}
{% if plan == "agent" %}
  prepare: {image: "$image", args: [prepare, server-plan]}
{% endif %}
  upgrade: {image: "$image"}
{% endfor %}
END
