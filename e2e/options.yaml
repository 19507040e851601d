# Every value of the chart that becomes a flag, and those others that need no operator.
dialects:
  kubemod: {enabled: false}
  kyverno: {enabled: false}
webhook:
  namespaceSelector: "!skip"
  objectSelector: skip notin (x, y)
  timeoutSeconds: 7
  reinvocationPolicy: Never
policies:
  clusterModRulesNamespace: platform
  modRuleResources: [pods, services]
  kinitirasObjectSelector: "!other"
  maxTenantTier: 0
  invalid: deny
background:
  rules: [{apiGroups: [""], resources: [limitranges], verbs: [create]}]
  tenantWrites: true
  ttlLabel: true
  writeRate: 10
lookups:
  preCache: [ConfigMap/v1, Deployment/apps/v1]
  httpHosts: ["127.0.0.1:1", "127.0.0.1:2"]
  tenantHttpHosts: ["127.0.0.1:1"]
  tenantSecrets: true
tls:
  existingSecret: own
networkPolicy:
  enabled: true
  webhookFrom: [{ipBlock: {cidr: 0.0.0.0/0}}]
  metricsFrom: [{ipBlock: {cidr: 0.0.0.0/0}}]
monitoring:
  grafanaDashboard: true
  labels: {team: platform}
log:
  level: debug
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
podLabels: {team: platform}
extraArgs: [--tls-min-version=1.2]
extraEnv: [{name: NO_COLOR, value: "1"}]
