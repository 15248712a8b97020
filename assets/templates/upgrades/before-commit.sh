{% from "macros.md" import begin, in_rancher, mirrored, ready_to_drain %}
{% set cluster = step.cluster %}
{{ ready_to_drain(cluster) }}
{% if cluster.is_airgapped and not cluster.is_hosted and not step.wave %}
{{ mirrored(step) }}
{% endif %}
{% if cluster.role == "provisioned" and not cluster.config %}
{{ in_rancher(cluster) }}
object=$(provisioned_as {{ cluster.rancher.context }} {{ cluster.id }})
read -r namespace name <<<"$object"
{{ begin(step) }}
snapshot {{ cluster.rancher.context }} "$namespace" "$name"
{% elif cluster.distribution == "rke1" and cluster.role != "provisioned" %}
describes {{ cluster.rke_config }} {{ cluster.context }}
{{ begin(step) }}
back_up_rke {{ cluster.rke_config }} {{ step.backup }}
{% else %}
{{ begin(step) }}
{% endif %}
