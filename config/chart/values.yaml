# docs/install.md describes every value. An empty one leaves Stile's own default in force.

image:
  repository: stile
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

dialects:
  kubemod:
    enabled: true
    crds: true
  kinitiras:
    enabled: true
    crds: true
  kyverno:
    enabled: true
    crds: true

webhook:
  namespaceSelector: ""
  objectSelector: ""
  timeoutSeconds: null
  reinvocationPolicy: ""

policies:
  clusterModRulesNamespace: ""
  modRuleResources: []
  kinitirasObjectSelector: ""
  maxTenantTier: null
  invalid: ""

lookups:
  # What policies may read: ConfigMaps, and the owners of Pods.
  rules:
    - apiGroups: [""]
      resources: [configmaps, replicationcontrollers]
    - apiGroups: [apps]
      resources: [daemonsets, deployments, replicasets, statefulsets]
    - apiGroups: [batch]
      resources: [cronjobs, jobs]
  preCache: []
  httpHosts: []
  tenantHttpHosts: []
  tenantSecrets: false

tls:
  existingSecret: ""
  certManager:
    enabled: false
    issuerRef: {}
  clientCA:
    configMap: ""
    key: ca.crt

networkPolicy:
  enabled: false
  webhookFrom: []
  metricsFrom: []

monitoring:
  serviceMonitor: false
  prometheusRule: false
  grafanaDashboard: false
  labels: {}

log:
  format: json
  level: ""

replicas: 2
disruptionBudget: true
shutdownDelaySeconds: 5
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  # No limit on CPU: a throttled webhook slows every write that it covers.
  limits:
    memory: 1Gi
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
spreadOver: [kubernetes.io/hostname, topology.kubernetes.io/zone]
podLabels: {}
podAnnotations: {}
extraArgs: []
extraEnv: []
