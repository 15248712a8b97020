{% from "macros.md" import begin, verified %}
{% set cluster = step.cluster %}
{{ begin(step) }}
{# RKE1's nodes do not report its revision, and its network and add-ons come after them. #}
{% if cluster.method == "rke" %}
[[ -e {{ step.backup }}.up ]] || fail 'rke up has not finished'
{% endif %}
await 60 runs {{ cluster.context }} {{ step.target }}
await 180 nodes_run {{ cluster.context }} {{ step.target }}{{ " -l kubernetes.io/os=linux" if cluster.has_own_windows_step }}
{% if cluster.distribution == "rke1" and cluster.role == "provisioned" %}
await 60 refuse {{ cluster.rancher.context }} 'Rancher has applied only' \
  '.status.appliedSpec.{{ cluster.config }}.kubernetesVersion | select(. != "{{ step.to | in_single }}")' clusters.management.cattle.io {{ cluster.id }}
{% endif %}
await 20 healthy {{ cluster.context }}
{% if cluster.distribution in ["rke2", "k3s"] %}
await 20 charts_installed {{ cluster.context }}
{% endif %}
{{ verified(step) }}
