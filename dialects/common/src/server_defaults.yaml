# The members that the API server of Kubernetes 1.34 fills in, by the name that their struct has in the schema. A `{}`
# is a struct that it always sends. Defaults that depend on other fields are in
# controller/files/src/defaults/dependent.rs.
admissionregistration.v1.MatchResources: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}
admissionregistration.v1.MutatingWebhook:
  {failurePolicy: Fail, matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, timeoutSeconds: 10, reinvocationPolicy: Never}
admissionregistration.v1.NamedRuleWithOperations: {scope: "*"}
admissionregistration.v1.RuleWithOperations: {scope: "*"}
admissionregistration.v1.ServiceReference: {port: 443}
admissionregistration.v1.ValidatingAdmissionPolicy: {status: {}}
admissionregistration.v1.ValidatingAdmissionPolicySpec: {failurePolicy: Fail}
admissionregistration.v1.ValidatingWebhook:
  {failurePolicy: Fail, matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, timeoutSeconds: 10}
apiextensions.v1.CustomResourceDefinitionSpec: {conversion: {strategy: None}}
apiextensions.v1.ServiceReference: {port: 443}
apiregistration.v1.APIService: {status: {}}
apiregistration.v1.ServiceReference: {port: 443}
apps.v1.DaemonSet: {status: {}}
apps.v1.DaemonSetSpec: {updateStrategy: {}, revisionHistoryLimit: 10}
apps.v1.DaemonSetStatus: {currentNumberScheduled: 0, numberMisscheduled: 0, desiredNumberScheduled: 0, numberReady: 0}
apps.v1.DaemonSetUpdateStrategy: {type: RollingUpdate}
apps.v1.Deployment: {status: {}}
apps.v1.DeploymentSpec: {replicas: 1, strategy: {}, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}
apps.v1.DeploymentStrategy: {type: RollingUpdate}
apps.v1.ReplicaSet: {status: {}}
apps.v1.ReplicaSetSpec: {replicas: 1}
apps.v1.ReplicaSetStatus: {replicas: 0}
apps.v1.RollingUpdateDaemonSet: {maxUnavailable: 1, maxSurge: 0}
apps.v1.RollingUpdateDeployment: {maxUnavailable: 25%, maxSurge: 25%}
apps.v1.RollingUpdateStatefulSetStrategy: {partition: 0}
apps.v1.StatefulSet: {status: {}}
apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
apps.v1.StatefulSetSpec:
  replicas: 1
  serviceName: ""
  podManagementPolicy: OrderedReady
  updateStrategy: {}
  revisionHistoryLimit: 10
  persistentVolumeClaimRetentionPolicy: {}
apps.v1.StatefulSetStatus: {replicas: 0, availableReplicas: 0}
apps.v1.StatefulSetUpdateStrategy: {type: RollingUpdate}
autoscaling.v1.HorizontalPodAutoscaler: {status: {}}
autoscaling.v1.HorizontalPodAutoscalerSpec: {minReplicas: 1}
autoscaling.v1.HorizontalPodAutoscalerStatus: {currentReplicas: 0, desiredReplicas: 0}
autoscaling.v2.HorizontalPodAutoscaler: {status: {}}
autoscaling.v2.HorizontalPodAutoscalerSpec:
  minReplicas: 1
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
autoscaling.v2.HorizontalPodAutoscalerStatus: {desiredReplicas: 0}
batch.v1.CronJob: {status: {}}
batch.v1.CronJobSpec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}
batch.v1.Job: {status: {}}
batch.v1.JobTemplateSpec: {metadata: {}}
certificates.v1.CertificateSigningRequest: {status: {}}
coordination.v1.Lease: {spec: {}}
core.v1.AzureDiskVolumeSource: {cachingMode: ReadWrite, fsType: ext4, readOnly: false, kind: Shared}
core.v1.ClientIPConfig: {timeoutSeconds: 10800}
core.v1.ConfigMapVolumeSource: {defaultMode: 420}
core.v1.Container: &container {resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
core.v1.ContainerPort: {protocol: TCP}
core.v1.DownwardAPIVolumeSource: {defaultMode: 420}
core.v1.EndpointPort: {protocol: TCP}
core.v1.EphemeralContainer: *container
core.v1.FileKeySelector: {optional: false}
core.v1.GRPCAction: {service: ""}
core.v1.HTTPGetAction: {path: /, scheme: HTTP}
core.v1.HostPathVolumeSource: {type: ""}
core.v1.ISCSIPersistentVolumeSource: {iscsiInterface: default}
core.v1.ISCSIVolumeSource: {iscsiInterface: default}
core.v1.Namespace: {spec: {}, status: {}}
core.v1.NamespaceStatus: {phase: Active}
core.v1.ObjectFieldSelector: {apiVersion: v1}
core.v1.PersistentVolume: {status: {}}
core.v1.PersistentVolumeClaim: {status: {}}
core.v1.PersistentVolumeClaimSpec: {resources: {}, volumeMode: Filesystem}
core.v1.PersistentVolumeClaimStatus: {phase: Pending}
core.v1.PersistentVolumeClaimTemplate: {metadata: {}}
core.v1.PersistentVolumeSpec: {persistentVolumeReclaimPolicy: Retain, volumeMode: Filesystem}
core.v1.PersistentVolumeStatus: {phase: Pending}
core.v1.Pod: {status: {}}
core.v1.PodSpec:
  restartPolicy: Always
  terminationGracePeriodSeconds: 30
  dnsPolicy: ClusterFirst
  securityContext: {}
  schedulerName: default-scheduler
core.v1.PodTemplateSpec: {metadata: {}}
core.v1.Probe: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
core.v1.ProjectedVolumeSource: {defaultMode: 420}
core.v1.RBDPersistentVolumeSource: &rbd {pool: rbd, user: admin, keyring: /etc/ceph/keyring}
core.v1.RBDVolumeSource: *rbd
core.v1.ReplicationController: {status: {}}
core.v1.ReplicationControllerSpec: {replicas: 1}
core.v1.ReplicationControllerStatus: {replicas: 0}
core.v1.ResourceFieldSelector: {divisor: "0"}
core.v1.ResourceQuota: {spec: {}, status: {}}
core.v1.ScaleIOPersistentVolumeSource: &scale-io {storageMode: ThinProvisioned, fsType: xfs}
core.v1.ScaleIOVolumeSource: *scale-io
core.v1.Secret: {type: Opaque}
core.v1.SecretVolumeSource: {defaultMode: 420}
core.v1.Service: {status: {}}
core.v1.ServiceAccountTokenProjection: {expirationSeconds: 3600}
core.v1.ServicePort: {protocol: TCP}
core.v1.ServiceSpec: {type: ClusterIP, sessionAffinity: None}
core.v1.ServiceStatus: {loadBalancer: {}}
discovery.v1.Endpoint: {conditions: {}}
discovery.v1.EndpointPort: {name: "", protocol: TCP}
flowcontrol.v1.ExemptPriorityLevelConfiguration: {nominalConcurrencyShares: 0, lendablePercent: 0}
flowcontrol.v1.FlowSchema: {status: {}}
flowcontrol.v1.FlowSchemaSpec: {matchingPrecedence: 1000}
flowcontrol.v1.LimitedPriorityLevelConfiguration: {nominalConcurrencyShares: 30, lendablePercent: 0}
flowcontrol.v1.PriorityLevelConfiguration: {status: {}}
flowcontrol.v1.QueuingConfiguration: {queues: 64, handSize: 8, queueLengthLimit: 50}
networking.v1.Ingress: {status: {}}
networking.v1.IngressClassParametersReference: {scope: Cluster}
networking.v1.IngressStatus: {loadBalancer: {}}
networking.v1.NetworkPolicy: {spec: {}}
networking.v1.NetworkPolicyPort: {protocol: TCP}
networking.v1.NetworkPolicySpec: {podSelector: {}}
policy.v1.PodDisruptionBudget: {status: {}}
policy.v1.PodDisruptionBudgetStatus: {disruptionsAllowed: 0, currentHealthy: 0, desiredHealthy: 0, expectedPods: 0}
rbac.v1.RoleRef: {apiGroup: rbac.authorization.k8s.io}
resource.v1.DeviceSubRequest: {allocationMode: ExactCount}
resource.v1.ExactDeviceRequest: {allocationMode: ExactCount}
resource.v1.ResourceClaim: {status: {}}
resource.v1.ResourceClaimTemplateSpec: {metadata: {}}
scheduling.v1.PriorityClass: {value: 0, preemptionPolicy: PreemptLowerPriority}
storage.v1.CSIDriver: {spec: {}}
storage.v1.CSIDriverSpec:
  attachRequired: true
  podInfoOnMount: false
  volumeLifecycleModes: [Persistent]
  storageCapacity: false
  fsGroupPolicy: ReadWriteOnceWithFSType
  requiresRepublish: false
  seLinuxMount: false
storage.v1.StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
