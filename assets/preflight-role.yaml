# All that `ranchpath preflight` needs. It is made from the probes in data/.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ranchpath-preflight
rules:
  - {apiGroups: [""], resources: [configmaps, events, namespaces, nodes, persistentvolumes, pods, services], verbs: [list]}
  - {apiGroups: ["admissionregistration.k8s.io"], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], verbs: [list]}
  - {apiGroups: ["apiextensions.k8s.io"], resources: [customresourcedefinitions], verbs: [list]}
  - {apiGroups: ["apiregistration.k8s.io"], resources: [apiservices], verbs: [list]}
  - {apiGroups: ["apps"], resources: [daemonsets, deployments, statefulsets], verbs: [list]}
  - {apiGroups: ["batch"], resources: [jobs], verbs: [list]}
  - {apiGroups: ["catalog.cattle.io"], resources: [apps, uiplugins], verbs: [list]}
  - {apiGroups: ["cert-manager.io"], resources: [certificates], verbs: [list]}
  - {apiGroups: ["cilium.io"], resources: [ciliumbgpclusterconfigs, ciliumbgppeeringpolicies], verbs: [list]}
  - {apiGroups: ["cluster.x-k8s.io"], resources: [machines], verbs: [list]}
  - {apiGroups: ["discovery.k8s.io"], resources: [endpointslices], verbs: [list]}
  - {apiGroups: ["fleet.cattle.io"], resources: [bundledeployments, bundles, clusters, gitrepos, imagescans], verbs: [list]}
  - {apiGroups: ["harvesterhci.io"], resources: [schedulevmbackups, settings, upgrades, virtualmachinebackups], verbs: [list]}
  - {apiGroups: ["helm.cattle.io"], resources: [helmchartconfigs, helmcharts], verbs: [list]}
  - {apiGroups: ["k3s.cattle.io"], resources: [etcdsnapshotfiles], verbs: [list]}
  - {apiGroups: ["keda.sh"], resources: [scaledobjects], verbs: [list]}
  - {apiGroups: ["kubevirt.io"], resources: [virtualmachineinstances, virtualmachines], verbs: [list]}
  - {apiGroups: ["kyverno.io"], resources: [policyexceptions], verbs: [list]}
  - {apiGroups: ["longhorn.io"], resources: [backingimages, engineimages, engines, nodes, orphans, recurringjobs, settings, volumes], verbs: [list]}
  - {apiGroups: ["management.cattle.io"], resources: [authconfigs, clusters, clustertemplates, features, globalrolebindings, globalroles, managedcharts, nodetemplates, podsecurityadmissionconfigurationtemplates, settings], verbs: [list]}
  - {apiGroups: ["networking.k8s.io"], resources: [ingressclasses, ingresses], verbs: [list]}
  - {apiGroups: ["operator.tigera.io"], resources: [gatewayapis], verbs: [list]}
  - {apiGroups: ["policy"], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: ["project.cattle.io"], resources: [apps], verbs: [list]}
  - {apiGroups: ["provisioning.cattle.io"], resources: [clusters], verbs: [list]}
  - {apiGroups: ["resources.cattle.io"], resources: [backups], verbs: [list]}
  - {apiGroups: ["traefik.containo.us"], resources: [ingressroutes, ingressroutetcps, ingressrouteudps, middlewares, middlewaretcps, serverstransports, tlsoptions, tlsstores, traefikservices], verbs: [list]}
  - {apiGroups: ["upgrade.cattle.io"], resources: [plans], verbs: [list]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [extension-apiserver-authentication], verbs: [get]}
  - {nonResourceURLs: [/version, /readyz, /metrics], verbs: [get]}
---
# Bind this one only if you accept what it allows. Without it, the checks that need it cannot tell.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ranchpath-preflight-extras
rules:
  # For Helm's releases in a cluster that has no Rancher. It shows every secret.
  - {apiGroups: [""], resources: [secrets], verbs: [list]}
  # For a node's cgroup version, and Harvester's disk space. It opens the whole API of each kubelet.
  - {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
