name: selectors see the start of their phase, so not their own kind's changes but an earlier kind's
codes: [difference]
policies:
  - {kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/first, value: x}]}}]}}
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: &follows [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {first: x}}}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/cluster, value: x}]}}]
  - kind: OverridePolicy
    spec:
      resourceSelectors: *follows
      overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/tenant, value: x}]}}]
has: {/metadata/labels: {app: web, first: x, tenant: x}}
---
name: a tier annotation gives the platform the last word
codes: [difference]
policies:
  - kind: ClusterOverridePolicy
    metadata: {annotations: {stile.dev/tier: '1'}}
    spec: {overrideRules: [{overriders: {plaintext: [{op: replace, path: /spec/by, value: platform}]}}]}
  - {kind: OverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: replace, path: /spec/by, value: tenant}]}}]}}
has: {/spec/by: platform}
---
name: an OverridePolicy stays in its namespace, whatever it selects
policies:
  - kind: OverridePolicy
    metadata: {namespace: shop}
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: default}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/a, value: x}]}}]
patch: []
warns: applies only to its own namespace
---
name: fields compare as text, and a label's key may have dots
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors:
        - apiVersion: v1
          kind: Pod
          fieldSelector:
            matchFields: {spec.priority: '7', metadata.labels.example.com/team: shop}
            matchExpressions: [{field: spec.nodeName, operator: NotIn, value: [a]}, {field: spec.containers, operator: Exists}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/a, value: x}]}}]
resource: {metadata: {labels: {example.com/team: shop}}, spec: {priority: 7}}
has: {/spec/a: x}
warns: which kinitiras never did
---
name: under NotIn an absent field is the empty string
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: spec.nodeName, operator: NotIn, value: ['']}]}}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/a, value: x}]}}]
patch: []
---
name: a malformed label selector matches nothing, and says so
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: a, operator: NotIn}]}}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/a, value: x}]}}]
patch: []
warns: 'labelSelector: never matches: NotIn needs values'
---
name: an operation in lower case never matches, and says so
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{targetOperations: [create], overriders: {plaintext: [{op: remove, path: /a}]}}]}}]
patch: []
warns: did you mean `CREATE`?
---
name: an error denies, but never a DELETE
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: remove, path: /a}]}}]}}]
flags: --operation DELETE
patch: []
---
name: with failure-policy Ignore only the failing rule is undone
policies:
  - kind: ClusterOverridePolicy
    metadata: {annotations: {stile.dev/failure-policy: Ignore}}
    spec:
      overrideRules:
        - overriders: {plaintext: [{op: remove, path: /spec/containers/0}, {op: remove, path: /a}]}
        - overriders: {plaintext: [{op: add, path: /spec/containers/0/tty, value: true}]}
patch: [{op: add, path: /spec/containers/0/tty, value: true}]
warns: 'ClusterOverridePolicy p0 was skipped: spec.overrideRules[0].overriders.plaintext[1]: remove /a'
---
name: an unquoted boolean where text belongs says to quote it
policies: [{kind: ClusterOverridePolicy, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {a: yes}}}], overrideRules: []}}]
invalid: 'labelSelector.matchLabels[a]: must be a string, but YAML reads this as true; put it in quotes'
