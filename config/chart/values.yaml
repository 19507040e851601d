# docs/install.md describes every value. If a value is empty, the default of Stile's flag applies.

image:
  repository: stile
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Beside another engine: first only watch, then enforce in some namespaces. See docs/migrating.md.
shadow: false
coexist: false
# Enforce a dialect even while its own engine still has a webhook configuration.
takeOver: false

# Whether to write Kubernetes Events for denials, rule errors, invalid policies and failed audits.
events: true

# Whether to install the CRDs of templates and waivers.
crds: true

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
  # The kinds of policies.kyverno.io. An empty value follows that of kyverno.
  cel:
    enabled: null
    crds: null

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
  exceptionNamespaces: []

lookups:
  # What policies may read: ConfigMaps, the owners of Pods, and Ingresses for the template unique-ingress-host.
  rules:
    - apiGroups: [""]
      resources: [configmaps, replicationcontrollers]
    - apiGroups: [apps]
      resources: [daemonsets, deployments, replicasets, statefulsets]
    - apiGroups: [batch]
      resources: [cronjobs, jobs]
    - apiGroups: [networking.k8s.io]
      resources: [ingresses]
  preCache: []
  httpHosts: []
  tenantHttpHosts: []
  tenantSecrets: false

background:
  # What background rules may read and write, as the rules of a ClusterRole.
  rules: []
  tenantWrites: false
  ttlLabel: false
  writeRate: null

tls:
  existingSecret: ""
  certManager:
    enabled: false
    issuerRef: {}
  clientCA:
    configMap: ""
    key: ca.crt

# For a control plane that cannot reach the Pods' network, as on EKS with another CNI.
hostNetwork: false
ports:
  https: 8443
  metrics: 8080

# A FlowSchema and a priority level for Stile, so that lookups do not queue behind the writes that wait for them.
flowControl:
  enabled: true
  shares: 30

networkPolicy:
  enabled: false
  webhookFrom: []
  metricsFrom: []

monitoring:
  serviceMonitor: false
  prometheusRule: false
  grafanaDashboard: false
  labels: {}

scan:
  enabled: false
  crds: false
  schedule: "17 * * * *"
  deadlineSeconds: 3300
  maxReports: 5000
  writesPerSecond: 10
  excludeKinds: [Secret]
  excludeNamespaces: []
  # What the scan may list, in addition to what policies may look up.
  rules:
    - apiGroups: [""]
      resources: [configmaps, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers, serviceaccounts, services]
    - apiGroups: [apps]
      resources: [daemonsets, deployments, replicasets, statefulsets]
    - apiGroups: [autoscaling]
      resources: [horizontalpodautoscalers]
    - apiGroups: [batch]
      resources: [cronjobs, jobs]
    - apiGroups: [networking.k8s.io]
      resources: [ingresses, networkpolicies]
    - apiGroups: [policy]
      resources: [poddisruptionbudgets]
    - apiGroups: [rbac.authorization.k8s.io]
      resources: [clusterrolebindings, clusterroles, rolebindings, roles]
  extraRules: []
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
    limits:
      memory: 1Gi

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
