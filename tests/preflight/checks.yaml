# For each check of health: objects of a sound cluster, a fault to plant among them, and the name that the check has to find.
# The stand-in for Rancher's proxy plants the faults of the checks that read a path.
cluster-version:
  finds: "v1.20.1"
node-not-ready:
  finds: "down"
  sound:
    - {apiVersion: v1, kind: Node, metadata: {name: one}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.5+rke2r1, operatingSystem: linux, osImage: Ubuntu 24.04.1 LTS}}}
    - {apiVersion: v1, kind: Node, metadata: {name: two}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.5+rke2r1, operatingSystem: linux, osImage: Ubuntu 24.04.1 LTS}}}
    - {apiVersion: v1, kind: Node, metadata: {name: three}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.5+rke2r1, operatingSystem: linux, osImage: Ubuntu 24.04.1 LTS}}}
  fault:
    - {apiVersion: v1, kind: Node, metadata: {name: down}, status: {conditions: [{type: Ready, status: Unknown}], nodeInfo: {kubeletVersion: v1.33.5+rke2r1, operatingSystem: linux, osImage: Ubuntu 24.04.1 LTS}}}
node-cordoned:
  finds: "cordoned"
  fault:
    - {apiVersion: v1, kind: Node, metadata: {name: cordoned}, spec: {unschedulable: true}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.5+rke2r1, operatingSystem: linux, osImage: Ubuntu 24.04.1 LTS}}}
node-pressure:
  finds: "full"
  fault:
    - {apiVersion: v1, kind: Node, metadata: {name: full}, status: {conditions: [{type: Ready, status: "True"}, {type: DiskPressure, status: "True"}], nodeInfo: {kubeletVersion: v1.33.5+rke2r1, operatingSystem: linux, osImage: Ubuntu 24.04.1 LTS}}}
node-behind:
  finds: "behind"
  fault:
    - {apiVersion: v1, kind: Node, metadata: {name: behind}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.32.9+rke2r1, operatingSystem: linux, osImage: Ubuntu 24.04.1 LTS}}}
node-not-upgraded:
  finds: "revision"
  fault:
    - {apiVersion: v1, kind: Node, metadata: {name: revision}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.5+rke2r2, operatingSystem: linux, osImage: Ubuntu 24.04.1 LTS}}}
windows-node-not-upgraded:
  finds: "windows-old"
  sound:
    - {apiVersion: v1, kind: Node, metadata: {name: windows, labels: {kubernetes.io/os: windows}}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.5, operatingSystem: windows, osImage: Windows Server 2022}}}
  fault:
    - {apiVersion: v1, kind: Node, metadata: {name: windows-old, labels: {kubernetes.io/os: windows}}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.4, operatingSystem: windows, osImage: Windows Server 2022}}}
node-system-not-upgraded:
  finds: "jammy"
  fault:
    - {apiVersion: v1, kind: Node, metadata: {name: jammy}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.5+rke2r1, operatingSystem: linux, osImage: Ubuntu 22.04.4 LTS}}}
control-plane-not-ready:
  finds: "etcd-two"
  sound:
    - {apiVersion: v1, kind: Pod, metadata: {name: etcd-one, namespace: kube-system, labels: {tier: control-plane}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a, uid: a, controller: true}]}, spec: {containers: [{name: a, image: a, env: [{name: KEY, value: PLACEHOLDER-DO-NOT-PRINT}]}]}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
  fault:
    - {apiVersion: v1, kind: Pod, metadata: {name: etcd-two, namespace: kube-system, labels: {tier: control-plane}}, spec: {containers: [{name: a, image: a, env: [{name: KEY, value: PLACEHOLDER-DO-NOT-PRINT}]}]}, status: {phase: Running, conditions: [{type: Ready, status: "False"}]}}
pod-not-ready:
  finds: "shop/crashing"
  sound:
    - {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a, uid: a, controller: true}]}, spec: {containers: [{name: a, image: a, env: [{name: KEY, value: PLACEHOLDER-DO-NOT-PRINT}]}]}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
  fault:
    - {apiVersion: v1, kind: Pod, metadata: {name: crashing, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a, uid: a, controller: true}]}, spec: {containers: [{name: a, image: a, env: [{name: KEY, value: PLACEHOLDER-DO-NOT-PRINT}]}]}, status: {phase: Running, conditions: [{type: Ready, status: "False"}]}}
workload-not-rolled-out:
  finds: "shop/stuck"
  sound:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}}
  fault:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: stuck, namespace: shop}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a"}]}}}, status: {replicas: 2, updatedReplicas: 1, readyReplicas: 1}}
budget-blocks-drain:
  finds: "shop/db"
  sound:
    - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web, namespace: shop}, spec: {minAvailable: 1}, status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}}
    - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: instance-manager, namespace: longhorn-system}, spec: {minAvailable: 1}, status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 0}}
  fault:
    - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db, namespace: shop}, spec: {minAvailable: 1}, status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 0}}
pod-without-controller:
  finds: "shop/bare"
  fault:
    - {apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: shop}, spec: {containers: [{name: a, image: a, env: [{name: KEY, value: PLACEHOLDER-DO-NOT-PRINT}]}]}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
webhook-dead:
  finds: "dead"
  sound:
    - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: alive}, webhooks: [{name: a.b.example, sideEffects: None, admissionReviewVersions: [v1], failurePolicy: Fail, clientConfig: {service: {namespace: shop, name: up}}}]}
    - {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: up, namespace: shop, labels: {kubernetes.io/service-name: up}}, addressType: IPv4, endpoints: [{addresses: [192.0.2.1], conditions: {ready: true}}]}
  fault:
    - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: dead}, webhooks: [{name: a.b.example, sideEffects: None, admissionReviewVersions: [v1], failurePolicy: Fail, clientConfig: {service: {namespace: shop, name: down}}}]}
    - {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: down, namespace: shop, labels: {kubernetes.io/service-name: down}}, addressType: IPv4, endpoints: [{addresses: [192.0.2.1], conditions: {ready: false}}]}
api-service-down:
  finds: "v1.dead.example"
  fault:
    - {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.dead.example}, spec: {group: dead.example, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: shop, name: gone}}}
helm-release-stuck:
  finds: "shop/half"
  sound:
    - {apiVersion: catalog.cattle.io/v1, kind: App, metadata: {name: web, namespace: shop}, spec: {info: {status: deployed}, chart: {metadata: {name: web, version: 1.0.0, appVersion: v1.0.0}}, values: {key: PLACEHOLDER-DO-NOT-PRINT}, resources: [{apiVersion: apps/v1, kind: Deployment}]}}
  fault:
    - {apiVersion: catalog.cattle.io/v1, kind: App, metadata: {name: half, namespace: shop}, spec: {info: {status: pending-upgrade}, chart: {metadata: {name: web, version: 1.0.0, appVersion: v1.0.0}}, values: {key: PLACEHOLDER-DO-NOT-PRINT}, resources: [{apiVersion: apps/v1, kind: Deployment}]}}
helm-removed-api:
  finds: "shop/jobs (batch/v1beta1 CronJob)"
  fault:
    - {apiVersion: catalog.cattle.io/v1, kind: App, metadata: {name: jobs, namespace: shop}, spec: {info: {status: deployed}, chart: {metadata: {name: web, version: 1.0.0, appVersion: v1.0.0}}, values: {key: PLACEHOLDER-DO-NOT-PRINT}, resources: [{apiVersion: batch/v1beta1, kind: CronJob}]}}
removed-api-in-use:
  finds: "batch/v1beta1 cronjobs"
addon-not-upgraded:
  finds: "longhorn-system/longhorn"
  sound:
    - {apiVersion: catalog.cattle.io/v1, kind: App, metadata: {name: longhorn, namespace: longhorn-system}, spec: {info: {status: deployed}, chart: {metadata: {name: longhorn, version: 1.9.1, appVersion: v1.9.1}}, values: {key: PLACEHOLDER-DO-NOT-PRINT}, resources: [{apiVersion: apps/v1, kind: Deployment}]}}
  fault:
    - {apiVersion: catalog.cattle.io/v1, kind: App, metadata: {name: longhorn, namespace: longhorn-system}, spec: {info: {status: deployed}, chart: {metadata: {name: longhorn, version: 1.8.2, appVersion: v1.8.2}}, values: {key: PLACEHOLDER-DO-NOT-PRINT}, resources: [{apiVersion: apps/v1, kind: Deployment}]}}
upgrade-plan-active:
  finds: "cattle-system/follows"
  sound:
    - {apiVersion: upgrade.cattle.io/v1, kind: Plan, metadata: {name: pinned, namespace: cattle-system}, spec: {upgrade: {image: rancher/rke2-upgrade}, version: v1.33.5+rke2r1}}
  fault:
    - {apiVersion: upgrade.cattle.io/v1, kind: Plan, metadata: {name: follows, namespace: cattle-system}, spec: {upgrade: {image: rancher/rke2-upgrade}, channel: stable}}
bundled-chart-failed:
  finds: "helm-install-rke2-coredns"
  sound:
    - {apiVersion: batch/v1, kind: Job, metadata: {name: helm-install-rke2-canal, namespace: kube-system}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}, status: {succeeded: 1}}
  fault:
    - {apiVersion: batch/v1, kind: Job, metadata: {name: helm-install-rke2-coredns, namespace: kube-system}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}, status: {failed: 3}}
etcd-snapshot-failed:
  finds: "newest"
  sound:
    - {apiVersion: k3s.cattle.io/v1, kind: ETCDSnapshotFile, metadata: {name: old}, status: {creationTime: "2026-01-01T00:00:00Z", readyToUse: false}}
    - {apiVersion: k3s.cattle.io/v1, kind: ETCDSnapshotFile, metadata: {name: newer}, status: {creationTime: "2026-01-02T00:00:00Z", readyToUse: true}}
  fault:
    - {apiVersion: k3s.cattle.io/v1, kind: ETCDSnapshotFile, metadata: {name: newest}, status: {creationTime: "2026-01-03T00:00:00Z", readyToUse: false}}
node-certificate-expiring:
  finds: "one"
  fault:
    - {apiVersion: v1, kind: Event, metadata: {name: expiry, namespace: default}, reason: CertificateExpirationWarning, type: Warning, involvedObject: {kind: Node, name: one}}
rancher-version:
  finds: "v2.12.30"
  sound:
    - {apiVersion: management.cattle.io/v3, kind: Setting, metadata: {name: server-version}, value: v2.12.3}
  fault:
    - {apiVersion: management.cattle.io/v3, kind: Setting, metadata: {name: server-version}, value: v2.12.30}
rancher-not-rolled-out:
  finds: "cattle-system/rancher-webhook"
  sound:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: rancher, namespace: cattle-system}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}}
  fault:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: rancher-webhook, namespace: cattle-system}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 0}}
system-chart-behind:
  finds: "fleet"
  sound:
    - {apiVersion: management.cattle.io/v3, kind: Setting, metadata: {name: fleet-version}, value: "", default: 107.0.3}
    - {apiVersion: catalog.cattle.io/v1, kind: App, metadata: {name: fleet, namespace: cattle-system}, spec: {info: {status: deployed}, chart: {metadata: {name: fleet, version: 107.0.3, appVersion: v107.0.3}}, values: {key: PLACEHOLDER-DO-NOT-PRINT}, resources: [{apiVersion: apps/v1, kind: Deployment}]}}
  fault:
    - {apiVersion: catalog.cattle.io/v1, kind: App, metadata: {name: fleet, namespace: cattle-system}, spec: {info: {status: deployed}, chart: {metadata: {name: fleet, version: 106.1.0, appVersion: v106.1.0}}, values: {key: PLACEHOLDER-DO-NOT-PRINT}, resources: [{apiVersion: apps/v1, kind: Deployment}]}}
cluster-not-ready:
  finds: "c-shop/shop"
  sound:
    - {apiVersion: management.cattle.io/v3, kind: Cluster, metadata: {name: local}, spec: {displayName: local}, status: {conditions: [{type: Ready, status: "True"}]}}
    - {apiVersion: management.cattle.io/v3, kind: Cluster, metadata: {name: c-shop}, spec: {displayName: shop}, status: {conditions: [{type: Ready, status: "True"}]}}
  fault:
    - {apiVersion: management.cattle.io/v3, kind: Cluster, metadata: {name: c-shop}, spec: {displayName: shop}, status: {conditions: [{type: Ready, status: "True"}, {type: Connected, status: "False"}]}}
machine-not-running:
  finds: "c-shop/joining"
  sound:
    - {apiVersion: provisioning.cattle.io/v1, kind: Cluster, metadata: {name: shop, namespace: fleet-default}, spec: {rkeConfig: {}}, status: {clusterName: c-shop}}
    - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, metadata: {name: one, namespace: fleet-default}, spec: {clusterName: shop}, status: {phase: Running}}
  fault:
    - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, metadata: {name: joining, namespace: fleet-default}, spec: {clusterName: shop}, status: {phase: Provisioning}}
rke1-certificate-expiring:
  finds: "kube-apiserver"
  sound:
    - {apiVersion: management.cattle.io/v3, kind: Cluster, metadata: {name: c-old}, spec: {displayName: old}, status: {conditions: [{type: Ready, status: "True"}], certificatesExpiration: {kube-apiserver: {expirationDate: "2999-01-01T00:00:00Z"}}}}
  fault:
    - {apiVersion: management.cattle.io/v3, kind: Cluster, metadata: {name: c-old}, spec: {displayName: old}, status: {conditions: [{type: Ready, status: "True"}], certificatesExpiration: {kube-apiserver: {expirationDate: "2020-01-01T00:00:00Z"}}}}
rancher-certificate:
  finds: "cattle-system/tls-rancher-ingress"
  sound:
    - {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: tls-rancher-ingress, namespace: cattle-system}, spec: {privateKey: {rotationPolicy: Always}}, status: {conditions: [{type: Ready, status: "True"}], notAfter: "2999-01-01T00:00:00Z"}}
  fault:
    - {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: tls-rancher-ingress, namespace: cattle-system}, spec: {privateKey: {rotationPolicy: Always}}, status: {conditions: [{type: Ready, status: "True"}], notAfter: "2020-01-01T00:00:00Z"}}
rancher-backup-missing:
  finds: "rancher-backup"
  sound:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: rancher-backup, namespace: cattle-system}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}}
  fault:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: rancher-backup, namespace: cattle-system}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 0}}
rancher-backup-failed:
  finds: "nightly"
  sound:
    - {apiVersion: resources.cattle.io/v1, kind: Backup, metadata: {name: nightly}, status: {conditions: [{type: Ready, status: "True"}]}}
  fault:
    - {apiVersion: resources.cattle.io/v1, kind: Backup, metadata: {name: nightly}, status: {conditions: [{type: Reconciling, status: "True", reason: Error}]}}
fleet-bundle-not-ready:
  finds: "fleet-default/agent"
  sound:
    - {apiVersion: fleet.cattle.io/v1alpha1, kind: Bundle, metadata: {name: agent, namespace: fleet-default}, status: {summary: {ready: 1, desiredReady: 1}}}
  fault:
    - {apiVersion: fleet.cattle.io/v1alpha1, kind: Bundle, metadata: {name: agent, namespace: fleet-default}, status: {summary: {desiredReady: 1}}}
fleet-agent-silent:
  finds: "fleet-default/shop"
  sound:
    - {apiVersion: fleet.cattle.io/v1alpha1, kind: Cluster, metadata: {name: shop, namespace: fleet-default}, status: {agent: {lastSeen: "2999-01-01T00:00:00Z"}}}
  fault:
    - {apiVersion: fleet.cattle.io/v1alpha1, kind: Cluster, metadata: {name: shop, namespace: fleet-default}, status: {agent: {lastSeen: "2020-01-01T00:00:00Z"}}}
agent-not-upgraded:
  finds: "cattle-cluster-agent"
  sound:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: cattle-cluster-agent, namespace: cattle-system}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "rancher/rancher-agent:v2.12.3"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}}
  fault:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: cattle-cluster-agent, namespace: cattle-system}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "rancher/rancher-agent:v2.11.3"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}}
fleet-agent-not-rolled-out:
  finds: "cattle-system/fleet-agent"
  sound:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: fleet-agent, namespace: cattle-system}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}}
  fault:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: fleet-agent, namespace: cattle-system}, spec: {replicas: 1, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a"}]}}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 0}}
longhorn-volume-unhealthy:
  finds: "rebuilding"
  sound:
    - {apiVersion: longhorn.io/v1beta2, kind: Volume, metadata: {name: data, namespace: longhorn-system}, spec: {numberOfReplicas: 3}, status: {state: attached, robustness: healthy}}
  fault:
    - {apiVersion: longhorn.io/v1beta2, kind: Volume, metadata: {name: rebuilding, namespace: longhorn-system}, spec: {numberOfReplicas: 3}, status: {state: attached, robustness: degraded}}
longhorn-last-replica:
  finds: "lone"
  sound:
    - {apiVersion: longhorn.io/v1beta2, kind: Setting, metadata: {name: node-drain-policy, namespace: longhorn-system}, value: block-if-contains-last-replica}
  fault:
    - {apiVersion: longhorn.io/v1beta2, kind: Volume, metadata: {name: lone, namespace: longhorn-system}, spec: {numberOfReplicas: 1}, status: {state: attached, robustness: healthy}}
longhorn-backing-image-failed:
  finds: "image"
  sound:
    - {apiVersion: longhorn.io/v1beta2, kind: BackingImage, metadata: {name: image, namespace: longhorn-system}, status: {diskFileStatusMap: {a: {state: ready}}}}
  fault:
    - {apiVersion: longhorn.io/v1beta2, kind: BackingImage, metadata: {name: image, namespace: longhorn-system}, status: {diskFileStatusMap: {a: {state: failed}}}}
longhorn-engine-incompatible:
  finds: "engine"
  sound:
    - {apiVersion: longhorn.io/v1beta2, kind: EngineImage, metadata: {name: engine, namespace: longhorn-system}, status: {incompatible: true, refCount: 0}}
  fault:
    - {apiVersion: longhorn.io/v1beta2, kind: EngineImage, metadata: {name: engine, namespace: longhorn-system}, status: {incompatible: true, refCount: 2}}
harvester-version:
  finds: "v1.6.0"
  sound:
    - {apiVersion: harvesterhci.io/v1beta1, kind: Setting, metadata: {name: server-version}, value: v1.6.1}
  fault:
    - {apiVersion: harvesterhci.io/v1beta1, kind: Setting, metadata: {name: server-version}, value: v1.6.0}
harvester-upgrade-unfinished:
  finds: "running"
  sound:
    - {apiVersion: harvesterhci.io/v1beta1, kind: Upgrade, metadata: {name: earlier, namespace: harvester-system, labels: {harvesterhci.io/upgradeState: Succeeded}}}
  fault:
    - {apiVersion: harvesterhci.io/v1beta1, kind: Upgrade, metadata: {name: running, namespace: harvester-system, labels: {harvesterhci.io/upgradeState: UpgradingNodes}}}
harvester-upgrade-failed:
  finds: "stopped"
  fault:
    - {apiVersion: harvesterhci.io/v1beta1, kind: Upgrade, metadata: {name: stopped, namespace: harvester-system, labels: {harvesterhci.io/upgradeState: Failed}}}
harvester-chart-not-ready:
  finds: "harvester"
  sound:
    - {apiVersion: management.cattle.io/v3, kind: ManagedChart, metadata: {name: harvester, namespace: fleet-default}, status: {conditions: [{type: Ready, status: "True"}]}}
  fault:
    - {apiVersion: management.cattle.io/v3, kind: ManagedChart, metadata: {name: harvester, namespace: fleet-default}, status: {conditions: [{type: Ready, status: "False"}]}}
harvester-disk-space:
  finds: "one"
harvester-last-replica:
  finds: "lone"
harvester-vm-cannot-move:
  finds: "shop/gpu"
  sound:
    - {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, metadata: {name: vm, namespace: shop}, status: {conditions: [{type: LiveMigratable, status: "True"}]}}
  fault:
    - {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, metadata: {name: gpu, namespace: shop}, status: {conditions: [{type: LiveMigratable, status: "False"}]}}
harvester-backup-running:
  finds: "shop/copying"
  sound:
    - {apiVersion: harvesterhci.io/v1beta1, kind: VirtualMachineBackup, metadata: {name: done, namespace: shop}, status: {readyToUse: true}}
  fault:
    - {apiVersion: harvesterhci.io/v1beta1, kind: VirtualMachineBackup, metadata: {name: copying, namespace: shop}, status: {readyToUse: false}}
harvester-backup-scheduled:
  finds: "shop/nightly"
  sound:
    - {apiVersion: harvesterhci.io/v1beta1, kind: ScheduleVMBackup, metadata: {name: nightly, namespace: shop}, spec: {suspend: true}}
  fault:
    - {apiVersion: harvesterhci.io/v1beta1, kind: ScheduleVMBackup, metadata: {name: nightly, namespace: shop}, spec: {suspend: false}}
