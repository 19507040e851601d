# Objects, each with changes to try on it. A change sets JSON pointers to values. `status` is written first.
- object: {apiVersion: v1, kind: ConfigMap, metadata: {name: open}, data: {a: b}}
  changes:
    - {/data/a: c}
    - {/immutable: true}
    - {/metadata/name: other}
    - {/metadata/namespace: default}
    - {/metadata/uid: other}
    # The rest is about types.
    - {/data/a: 1}
    - {/data/b: true}
    - {/immutable: 'true'}
    - {/binaryData: {b: YQ==}}
    - {/binaryData: {b: YR==}}
    - {/binaryData: {b: YQ}}
    - {/binaryData: {b: "YWJj\nYQ=="}}
    - {/metadata/finalizers: example.com/a}
- object: {apiVersion: v1, kind: ConfigMap, metadata: {name: marked}, immutable: true, data: {a: b}}
  changes: [{/data/a: c}, {/binaryData: {b: YQ==}}, {/immutable: false}, {/metadata/labels: {a: b}}]
- object: {apiVersion: v1, kind: Secret, metadata: {name: open}, data: {a: YQ==}}
  changes: [{/data/a: Yg==}, {/type: example.com/other}, {/data/a: plain text}]
- object: {apiVersion: v1, kind: Secret, metadata: {name: marked}, immutable: true, data: {a: YQ==}}
  changes: [{/data/a: Yg==}, {/stringData: {b: c}}, {/immutable: false}]
- object: {apiVersion: v1, kind: Node, metadata: {name: fresh}}
  changes:
    - {/spec/podCIDR: 10.1.0.0/24, /spec/podCIDRs: [10.1.0.0/24]}
    - {/spec/providerID: a}
    - {/spec/taints: [{key: a, effect: NoExecute, timeAdded: '2030-01-01T00:00:00Z'}]}
    - {/spec/taints: [{key: a, effect: NoExecute, timeAdded: '2030-01-01'}]}
- object: {apiVersion: v1, kind: Node, metadata: {name: placed}, spec: {podCIDR: 10.1.0.0/24, providerID: a}}
  changes: [{/spec/podCIDR: 10.2.0.0/24, /spec/podCIDRs: [10.2.0.0/24]}, {/spec/providerID: b}]
- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: growing}, provisioner: example.com/a, allowVolumeExpansion: true}
  changes:
    - {/parameters: {a: b}}
    - {/provisioner: example.com/b}
    - {/reclaimPolicy: Retain}
    - {/volumeBindingMode: WaitForFirstConsumer}
    - {/mountOptions: [ro]}
- object:
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk}
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: a}}
  changes:
    - {/spec/csi/volumeHandle: b}
    - {/spec/csi/controllerExpandSecretRef: {name: a, namespace: a}}
    - {/spec/volumeMode: Block}
    - {/spec/capacity/storage: 2Gi, /spec/accessModes: [ReadWriteMany], /spec/mountOptions: [ro], /spec/claimRef: {name: a, namespace: a}}
    - {/spec/persistentVolumeReclaimPolicy: Delete, /spec/storageClassName: a}
    - {/spec/volumeAttributesClassName: a}
    - {/spec/nodeAffinity: {required: &nodes {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
- object:
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: pinned}
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /a}, nodeAffinity: {required: *nodes}}
  changes: [{/spec/nodeAffinity/required/nodeSelectorTerms/0/matchExpressions/0/key: b}]
- object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: pending, annotations: {a: b}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  changes:
    - {/spec/storageClassName: growing}
    - {/spec/volumeName: disk}
    - {/spec/resources/requests/storage: 2Gi}
    - {/spec/volumeAttributesClassName: a}
    - {/spec/accessModes: [ReadWriteMany]}
    - {/metadata/annotations/volume.beta.kubernetes.io~1storage-class: a}
- object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: bound}
    spec: {accessModes: [ReadWriteOnce], storageClassName: growing, volumeName: disk, resources: {requests: {storage: 4Gi}}}
  status: {phase: Bound, capacity: {storage: 2Gi}}
  changes:
    - {/spec/storageClassName: other}
    - {/spec/volumeName: other}
    - {/spec/resources/requests/storage: 5Gi}
    - {/spec/resources/requests/storage: 3Gi}
    - {/spec/resources/requests/storage: 2Gi}
    - {/spec/resources/limits: {storage: 9Gi}}
    - {/spec/volumeAttributesClassName: a}
- object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {pods: '1'}}}
  changes: [{/spec/scopes: [BestEffort]}, {/spec/hard/pods: '2'}, {/spec/hard/pods: 2 pods}, {/spec/hard/pods: true}, {/spec/hard/pods: ''}]
- object: {apiVersion: v1, kind: Service, metadata: {name: plain}, spec: {selector: {a: b}, ports: [{port: 80}]}}
  changes:
    - {/spec/clusterIP: 10.96.0.77, /spec/clusterIPs: [10.96.0.77]}
    - {/spec/ipFamilies: [IPv6]}
    - {/spec/type: LoadBalancer, /spec/loadBalancerClass: example.com/a}
    - {/spec/ports/0/targetPort: http}
    - {/spec/ports/0/targetPort: 8080}
    - {/spec/ports/0/targetPort: 80.5}
    - {/spec/ports/0/port: '81'}
    - {/spec/ports/0/port: 3000000000}
    - {/spec/ports: {port: 81}}
    - {/spec/selector: [a]}
- object: {apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: example.com, ports: [{port: 80}]}}
  changes: [{/spec/type: ClusterIP, /spec/clusterIP: None}]
- object:
    apiVersion: v1
    kind: Service
    metadata: {name: balanced}
    spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30011, ports: [{port: 80}]}
  changes: [{/spec/healthCheckNodePort: 30012}, {/spec/loadBalancerClass: example.com/a}]
- object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: probes.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Probe, plural: probes}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  changes: [{/spec/group: example.org}, {/spec/names/kind: Other}, {/spec/names/plural: others}, {/spec/scope: Cluster}, {/spec/names/shortNames: [prb]}]
- object: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: a}, revision: 1, data: {a: b}}
  changes: [{/data/a: c}, {/revision: 2}]
- object:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: a}
    spec: &workload
      selector: {matchLabels: {a: b}}
      template: {metadata: {labels: {a: b, c: d}}, spec: {containers: &containers [{name: a, image: a}]}}
  changes: &of-workloads
    - {/spec/selector/matchLabels/c: d}
    - {/spec/selector/matchLabels/a: e, /spec/template/metadata/labels/a: e}
    - {/spec/template/spec/hostname: a, /spec/minReadySeconds: 1}
- {object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: *workload}, changes: *of-workloads}
- object: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: a}, spec: {selector: {matchLabels: {a: r}}, replicas: 0, template: {metadata: {labels: {a: r, c: d}}, spec: {containers: *containers}}}}
  changes: *of-workloads
- object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: *workload}
  changes:
    - {/spec/selector/matchLabels/c: d}
    - {/spec/podManagementPolicy: Parallel}
    - {/spec/serviceName: a}
    - {/spec/volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
    - {/spec/replicas: 2, /spec/revisionHistoryLimit: 3, /spec/ordinals: {start: 1}, /spec/template/spec/hostname: a}
- object: {apiVersion: batch/v1, kind: Job, metadata: {name: plain}, spec: {template: &once {spec: {restartPolicy: Never, containers: *containers}}}}
  changes:
    - {/spec/completionMode: Indexed}
    - {/spec/completions: 2, /spec/parallelism: 2}
    - {/spec/managedBy: example.com/a}
    - {/spec/podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [1]}}]}}
    - {/spec/selector/matchLabels/job-name: plain}
    - {/spec/template/spec/nodeSelector: {a: b}}
    - {/spec/template/metadata/labels/a: b}
    - {/spec/template/spec/containers/0/image: b}
    - {/spec/backoffLimit: 1, /spec/ttlSecondsAfterFinished: 1, /spec/activeDeadlineSeconds: 9, /spec/suspend: true}
- object: {apiVersion: batch/v1, kind: Job, metadata: {name: waiting}, spec: {suspend: true, completionMode: Indexed, completions: 2, template: *once}}
  changes:
    - {/spec/backoffLimitPerIndex: 1}
    - {/spec/successPolicy: {rules: [{succeededCount: 1}]}}
    - {/spec/completions: 3}
    - {/spec/completions: 3, /spec/parallelism: 3}
    - {/spec/template/spec/nodeSelector: {a: b}, /spec/template/spec/tolerations: [{operator: Exists}], /spec/template/spec/schedulingGates: [{name: a}]}
    - {/spec/template/metadata/labels/a: b, /spec/template/metadata/annotations: {a: b}}
    - {/spec/template/spec/affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: *nodes}}}
    - {/spec/template/spec/affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a}]}}}
    - {/spec/template/spec/containers/0/resources: {limits: {cpu: '1'}}}
- object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, addressType: IPv4, endpoints: []}
  changes: [{/addressType: IPv6}]
- object: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 192.0.2.1}, spec: {parentRef: {resource: pods, name: a}}}
  changes: [{/spec/parentRef/name: b}]
- object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: a}, spec: {controller: example.com/a}}
  changes: [{/spec/controller: example.com/b}]
- object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: a}, spec: {cidrs: [192.0.2.0/24]}}
  changes: [{/spec/cidrs: [198.51.100.0/24]}, {/spec/cidrs: [192.0.2.0/24, '2001:db8::/112']}]
- object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: a}, handler: a}
  changes: [{/handler: b}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: {kind: ClusterRole, name: a}}
  changes: [{/roleRef/name: b}, {/subjects: [{kind: ServiceAccount, name: a}]}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, roleRef: {kind: ClusterRole, name: a}}
  changes: [{/roleRef/name: b}]
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: a}, spec: &claim {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
  changes: [{/spec/devices/requests/0/name: b}]
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: a}, spec: {spec: *claim}}
  changes: [{/spec/spec/devices/requests/0/name: b}]
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: example.com, nodeName: a, pool: {name: a, resourceSliceCount: 1}}}
  changes: [{/spec/driver: example.org}, {/spec/nodeName: b}, {/spec/pool/name: b}, {/spec/pool/generation: 2}]
- object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a}, value: 1}
  changes: [{/value: 2}, {/preemptionPolicy: Never}, {/description: a}]
- object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: a}, spec: {}}
  changes: [{/spec/attachRequired: false}, {/spec/volumeLifecycleModes: [Ephemeral]}, {/spec/podInfoOnMount: true}]
- object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: a}, storageClassName: a}
  changes: [{/storageClassName: b}, {/nodeTopology: {matchLabels: {a: b}}}, {/capacity: 1Gi}]
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: a}, spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}}
  changes: [{/spec/nodeName: b}]
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: a}, driverName: a, parameters: {a: b}}
  changes: [{/driverName: b}, {/parameters/a: c}]
