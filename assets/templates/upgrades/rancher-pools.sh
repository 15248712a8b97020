{% set cluster = step.cluster %}
{% set pools, field = {"eks": ["nodeGroups", "version"], "aks": ["nodePools", "orchestratorVersion"], "gke": ["nodePools", "version"]}[cluster.distribution] %}
pools=$(kubectl --context {{ cluster.rancher.context }} get clusters.management.cattle.io {{ cluster.id }} -o json |
  jq -c '.spec.{{ cluster.config }} | {spec: {{ "{" }}{{ cluster.config }}: {{ "{" }}{{ pools }}: [.{{ pools }}[] + {{ "{" }}{{ field }}: .kubernetesVersion}]}}}')
kubectl --context {{ cluster.rancher.context }} patch clusters.management.cattle.io {{ cluster.id }} --type merge -p "$pools"
