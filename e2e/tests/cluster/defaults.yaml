# Objects that leave out as much as they can, for defaults.rs.
- apiVersion: v1
  kind: Pod
  spec:
    hostNetwork: true
    serviceAccount: default
    initContainers: [{name: init, image: "registry:5000/init", resources: {limits: {cpu: 0.5}}}]
    containers:
      - name: app
        image: app:1
        imagePullPolicy: ""
        ports: [{containerPort: 80}]
        resources: {limits: {cpu: 2, memory: 1.5Gi, ephemeral-storage: 1e9}, requests: {cpu: 100u}}
        env:
          - {name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          - {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        livenessProbe: {httpGet: {port: 80}, timeoutSeconds: 0}
        readinessProbe: {grpc: {port: 80}}
        lifecycle: {preStop: {httpGet: {port: 80}}}
      - {name: latest, image: "app:latest"}
      - {name: pinned, image: "app@sha256:0000000000000000000000000000000000000000000000000000000000000000"}
    volumes:
      - {name: a}
      - {name: b, secret: {secretName: s}}
      - {name: c, configMap: {name: c}}
      - {name: d, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}
      - {name: e, projected: {sources: [{serviceAccountToken: {path: t}}]}}
      - {name: f, hostPath: {path: /tmp}}
      - {name: g, emptyDir: {sizeLimit: 1024Mi}}
      - {name: h, ephemeral: {volumeClaimTemplate: {spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 0.5Gi}}}}}}
      - {name: i, iscsi: &iscsi {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:a", lun: 1}}
      - {name: j, rbd: &rbd {monitors: [m], image: i}}
      - {name: k, azureDisk: {diskName: d, diskURI: "https://example.com/d"}}
      - {name: l, scaleIO: {gateway: g, system: s, volumeName: v, secretRef: {name: s}}}
- apiVersion: v1
  kind: Pod
  spec:
    serviceAccountName: default
    resources: {limits: {cpu: 4, memory: 1Gi}}
    initContainers:
      - {name: sidecar, image: a, restartPolicy: Always, resources: {requests: {cpu: 250m}}}
      - {name: init, image: a, resources: {requests: {cpu: 1}}}
    containers: [{name: a, image: a, resources: {limits: {cpu: 500m}}}]
- apiVersion: v1
  kind: PodTemplate
  template: {spec: {hostNetwork: true, containers: [{name: a, image: a, ports: [{containerPort: 80}], resources: {limits: {cpu: 1}}}]}}
- {apiVersion: v1, kind: ReplicationController, spec: {template: &template {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}
- {apiVersion: apps/v1, kind: Deployment, spec: &workload {selector: {matchLabels: {a: b}}, template: *template}}
- {apiVersion: apps/v1, kind: Deployment, spec: {<<: *workload, replicas: 0, strategy: {type: Recreate}}}
- {apiVersion: apps/v1, kind: Deployment, spec: {<<: *workload, replicas: null, strategy: {rollingUpdate: {maxSurge: 1}}}}
- {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}
- {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
- {apiVersion: apps/v1, kind: DaemonSet, spec: {<<: *workload, updateStrategy: {type: OnDelete}}}
- {apiVersion: apps/v1, kind: StatefulSet, spec: {<<: *workload, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}}
- {apiVersion: apps/v1, kind: StatefulSet, spec: {<<: *workload, serviceName: s, updateStrategy: {type: RollingUpdate}}}
- {apiVersion: batch/v1, kind: Job, spec: &job {template: {spec: &once {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
- apiVersion: batch/v1
  kind: Job
  spec:
    parallelism: 2
    podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
    template: {metadata: {labels: {a: b}}, spec: *once}
- {apiVersion: batch/v1, kind: Job, spec: {<<: *job, completions: 2, completionMode: Indexed, backoffLimitPerIndex: 1}}
- {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "0 0 * * *", jobTemplate: {spec: *job}}}
- {apiVersion: v1, kind: Service, spec: {ports: &ports [{port: 80}]}}
- {apiVersion: v1, kind: Service, spec: {ports: *ports, externalIPs: [203.0.113.7], sessionAffinity: ClientIP}}
- {apiVersion: v1, kind: Service, spec: {ports: [{port: 80, targetPort: 0}], type: NodePort}}
- {apiVersion: v1, kind: Service, spec: {ports: *ports, type: LoadBalancer}}
- {apiVersion: v1, kind: Service, spec: {type: ExternalName, externalName: example.com}}
- {apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 192.0.2.1}], ports: *ports}]}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}], ports: *ports}
- {apiVersion: v1, kind: Secret, data: {a: YQ==, b: YQ==}, stringData: {b: żółw, c: ""}}
- {apiVersion: v1, kind: ConfigMap, data: {a: "1000m"}}
- {apiVersion: v1, kind: ServiceAccount}
- {apiVersion: v1, kind: Namespace}
- {apiVersion: v1, kind: PersistentVolumeClaim, spec: *claim}
- {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1000M}, iscsi: *iscsi}}
- {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, rbd: *rbd}}
- {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 2}, min: {cpu: 0.1, memory: 1Mi}}, {type: Pod, max: {cpu: 4}}]}}
- {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 2000}}}
- {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: &scaled {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2}}
- {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {<<: *scaled, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1}}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {egress: [{ports: *ports}]}}
- {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: s, port: {number: 80}}}}}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/c, parameters: {kind: K, name: a}}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: a}, {kind: ServiceAccount, name: b}]}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: Group, name: a}]}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/p}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver}
- {apiVersion: coordination.k8s.io/v1, kind: Lease}
- {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, spec: {priorityLevelConfiguration: {name: a}}}
- {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: &devices {devices: {requests: [{name: a, exactly: {deviceClassName: c}}, {name: b, firstAvailable: [{name: a, deviceClassName: c}]}]}}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, spec: {spec: *devices}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Widget, plural: widgets}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  webhooks: &webhooks
    - name: a.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig: {service: {name: s, namespace: s}}
      rules: &rules [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]
- {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, webhooks: *webhooks}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  spec: {matchConstraints: {resourceRules: *rules}, validations: [{expression: "true"}]}
