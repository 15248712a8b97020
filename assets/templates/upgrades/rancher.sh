{% from "macros.md" import ask_for_version, begin, holds_pools, in_rancher, patch_in_rancher, mirrored, ready_to_drain %}
{% set cluster = step.cluster %}
{% set config = cluster.config %}
{{ ready_to_drain(cluster) }}
{% if cluster.is_airgapped and not cluster.is_hosted and not step.wave %}
{{ mirrored(step) }}
{% endif %}
{{ in_rancher(cluster, config) }}
{% if not config %}
object=$(provisioned_as {{ cluster.rancher.context }} {{ cluster.id }})
read -r namespace name <<<"$object"
{{ begin(step) }}
snapshot {{ cluster.rancher.context }} "$namespace" "$name"
kubectl --context {{ cluster.rancher.context }} -n "$namespace" patch clusters.provisioning.cattle.io "$name" --type merge \
  -p '{"spec":{"kubernetesVersion":"{{ step.to | in_single }}"}}'
{% elif cluster.is_hosted %}
{{ holds_pools(cluster) }}
{% if cluster.distribution == "eks" %}
version={{ step.to }}
{% elif not step.wave %}
{{ ask_for_version(step) }}
{% endif %}
{{ begin(step) }}
{{ patch_in_rancher(cluster, config, "'\"$version\"'") }}
await 90 runs {{ cluster.context }} {{ step.target }}
{% include "upgrades/rancher-pools.sh" %}
{% else %}
{% if not step.wave %}
confirm 'the backup is taken'
{% endif %}
{{ begin(step) }}
{# Rancher turns it on only in its own API, which kubectl passes by. #}
{{ patch_in_rancher(cluster, config, step.to, ',"enableCriDockerd":true' if cluster.distribution == "rke1" and "cri-dockerd" in step.reached else "") }}
{% endif %}
