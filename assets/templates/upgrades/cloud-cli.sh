{% from "macros.md" import begin, ready_to_drain %}
{% set cluster = step.cluster %}
{% set is_whole = step.action == "upgrade-cluster" %}
{% set minor = step.to if is_whole else step.to_minor %}
{{ ready_to_drain(cluster) }}
{% if cluster.distribution == "eks" %}
where=(--region {{ cluster.region }} --output text)
expect EKS "v$(aws eks describe-cluster "${where[@]}" --name {{ cluster.cloud_name }} --query cluster.version)" {{ cluster.minor }}
{{ begin(step) }}
{% if is_whole %}
update=$(aws eks update-cluster-version "${where[@]}" --name {{ cluster.cloud_name }} --kubernetes-version {{ minor }} --query update.id)
eks_done --region {{ cluster.region }} --name {{ cluster.cloud_name }} --update-id "$update"
{% endif %}
groups=$(aws eks list-nodegroups "${where[@]}" --cluster-name {{ cluster.cloud_name }} --query nodegroups)
for group in $groups; do
  found=$(aws eks describe-nodegroup "${where[@]}" --cluster-name {{ cluster.cloud_name }} --nodegroup-name "$group" --query 'nodegroup.[amiType, version]')
  [[ $found != *$'\t'{{ minor }} ]] || continue
  [[ $found != CUSTOM* ]] || { echo "LEFT TO YOU: the node group $group needs a launch template with a new AMI."; continue; }
  update=$(aws eks update-nodegroup-version "${where[@]}" --cluster-name {{ cluster.cloud_name }} --nodegroup-name "$group" \
    --kubernetes-version {{ minor }} --query update.id)
  eks_done --region {{ cluster.region }} --name {{ cluster.cloud_name }} --nodegroup-name "$group" --update-id "$update"
done
{% elif cluster.distribution == "aks" %}
group={{ cluster.resource_group }}
expect AKS "v$(az aks show -g "$group" -n {{ cluster.cloud_name }} --query currentKubernetesVersion -o tsv)" {{ cluster.minor }}
{{ begin(step) }}
{% if is_whole %}
az aks upgrade -g "$group" -n {{ cluster.cloud_name }} --kubernetes-version {{ minor }} --control-plane-only --yes
{% endif %}
version=$(az aks show -g "$group" -n {{ cluster.cloud_name }} --query currentKubernetesVersion -o tsv)
pools=$(az aks nodepool list -g "$group" --cluster-name {{ cluster.cloud_name }} --query '[].name' -o tsv)
for pool in $pools; do
  az aks nodepool upgrade -g "$group" --cluster-name {{ cluster.cloud_name }} -n "$pool" --kubernetes-version "$version" --yes
done
{% else %}
where=(--project {{ cluster.project }} --location {{ cluster.region }})
expect GKE "v$(gcloud container clusters describe {{ cluster.cloud_name }} "${where[@]}" --format 'value(currentMasterVersion)')" {{ cluster.minor }}
{{ begin(step) }}
# Without a timeout, gcloud gives up after an hour while the upgrade goes on.
{% if is_whole %}
gcloud container clusters upgrade {{ cluster.cloud_name }} "${where[@]}" --master --cluster-version {{ minor }} --timeout 86400 --quiet
{% endif %}
is_autopilot=$(gcloud container clusters describe {{ cluster.cloud_name }} "${where[@]}" --format 'value(autopilot.enabled)')
[[ $is_autopilot != True ]] || { echo 'Autopilot upgrades the nodes by itself.'; exit; }
pools=$(gcloud container node-pools list --cluster {{ cluster.cloud_name }} "${where[@]}" --format 'value(name)')
for pool in $pools; do
  gcloud container clusters upgrade {{ cluster.cloud_name }} "${where[@]}" --node-pool "$pool" --timeout 86400 --quiet
done
{% endif %}
