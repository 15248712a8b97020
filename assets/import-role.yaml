# All that `ranchpath import --live` asks for.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ranchpath-import
rules:
  - {apiGroups: [""], resources: [nodes, persistentvolumes], verbs: [list]}
  - {apiGroups: [policy], resources: [podsecuritypolicies], verbs: [list]}
  - {apiGroups: [management.cattle.io], resources: [settings], resourceNames: [server-version, imported-cluster-version-management], verbs: [get]}
  - {apiGroups: [management.cattle.io], resources: [clusters, nodes], verbs: [list]}
  - {apiGroups: [provisioning.cattle.io], resources: [clusters], verbs: [list]}
  # For the names of the sign-in providers. Without it, their risks stay unchecked.
  - {apiGroups: [management.cattle.io], resources: [authconfigs], verbs: [list]}
  # For Rancher's charts, and the Kubernetes that each is for. An App can also hold its Helm values.
  - {apiGroups: [catalog.cattle.io], resources: [apps], verbs: [list]}
  # Helm keeps its releases in secrets, and this shows every secret. With --no-helm, leave it out.
  - {apiGroups: [""], resources: [secrets], verbs: [list]}
