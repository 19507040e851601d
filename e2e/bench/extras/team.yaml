# What each team of the realistic workload has. TEAM stands for its name, and HOME for its namespace.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: TEAM-registries}
spec:
  rules:
    - name: registries
      match: {any: [{resources: {kinds: [Pod], selector: {matchLabels: {team: TEAM}}}}]}
      validate:
        failureAction: Enforce
        message: TEAM does not use that registry
        pattern: {spec: {containers: [{image: "mirror.example.com/* | registry.example.com/* | TEAM.example.com/*"}]}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: TEAM-labels}
spec:
  rules:
    - name: labels
      match: {any: [{resources: {kinds: [Pod], namespaces: [HOME]}}]}
      validate:
        failureAction: Enforce
        message: the Pods of TEAM need a version and an owner
        pattern: {metadata: {labels: {version: "v?*"}, annotations: {owner: "?*"}}}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: probes, namespace: HOME}
spec:
  rules:
    - name: probes
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Audit
        message: a container with ports needs a readiness probe
        foreach:
          - list: request.object.spec.containers[?ports]
            pattern: {readinessProbe: {periodSeconds: ">0"}}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: TEAM-replicas}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
    objectSelector: {matchLabels: {team: TEAM}}
  validations:
    - expression: |-
        object.spec.replicas <= 20
      message: TEAM may run at most 20 replicas
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: short-history, namespace: HOME}
spec:
  type: Patch
  match: [{select: $.kind, matchValue: Deployment}]
  patch: [{op: add, path: /spec/revisionHistoryLimit, value: "3"}]
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: not-every-minute, namespace: HOME}
spec:
  type: Reject
  rejectMessage: a CronJob may not run every minute
  match: [{select: $.kind, matchValue: CronJob}, {select: $.spec.schedule, matchRegex: '^\* '}]
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: OverridePolicy
metadata: {name: one-at-a-time, namespace: HOME}
spec:
  resourceSelectors: [{apiVersion: batch/v1, kind: CronJob}]
  overrideRules:
    - overriders:
        plaintext: [{op: add, path: /spec/concurrencyPolicy, value: Forbid}]
---
apiVersion: stile.dev/v1alpha1
kind: TemplatePolicy
metadata: {name: maximum-resources, namespace: HOME}
spec: {template: maximum-resources, parameters: {maximum: {memory: 4Gi}}}
