# How patches are repeated on the copy that kubectl apply keeps in an annotation.
name: every rule's operations are repeated on the copy, which is written with sorted keys
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/tier, value: gold}]}}
  - {kind: ModRule, spec: {type: Patch, executionTier: 1, match: [{select: $.kind}], patch: [{op: remove, path: /metadata/labels/app}]}}
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"metadata": {"labels": {"app": "web"}}, "kind": "Pod"}'}}}
has: {/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: '{"kind":"Pod","metadata":{"labels":{"tier":"gold"}}}'}
---
name: the copy gets values that were computed from the object, and its own missing parents
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/was, value: '{{ .Target.metadata.labels.app }}'}]}
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}
has: {/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: '{"metadata":{"labels":{"was":"web"}}}'}
---
name: an append goes to the end of the copy's own list
policies:
  - {kind: ModRule, spec: {type: Patch, admissionOperations: [CREATE], match: [{select: $.kind}], patch: [{op: add, path: /spec/own/-1, value: z}]}}
resource: {spec: {own: [a, b]}, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"own": ["a"]}}'}}}
has: {/spec/own: [a, b, z], /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: '{"spec":{"own":["a","z"]}}'}
---
name: a failure on the copy takes back the earlier rules there, and stops the later ones
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/first, value: x}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /metadata/labels/app, value: api}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/last, value: x}]}}
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{ }'}}}
has: {/metadata/labels: {app: api, first: x, last: x}, /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: '{ }'}
---
name: a rule that fails on the object does not reach the copy
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/undone, value: x}, {op: replace, path: /spec/absent, value: x}]}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/kept, value: x}]}}
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"absent": 1}}'}}}
has: {/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: '{"spec":{"absent":1,"kept":"x"}}'}
warns: default/p0 was skipped
---
name: an empty copy is left empty
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own, value: x}]}}]
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: ''}}}
patch: [{op: add, path: /spec/own, value: x}]
---
name: a copy that is no JSON object is left as it came
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own, value: x}]}}]
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: 'null'}}}
patch: [{op: add, path: /spec/own, value: x}]
---
name: annotations that a rule removes stay removed
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, path: /metadata/annotations}]}}]
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}
patch: [{op: remove, path: /metadata/annotations}]
---
name: a copy that a rule removes is written back
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: remove, path: /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration}]
resource: {metadata: {annotations: {other: x, kubectl.kubernetes.io/last-applied-configuration: '{"kind":"Pod"}'}}}
has: {/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: '{"kind":"Pod"}'}
---
name: a Reject rule sees the patched copy
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own, value: patched}]}}
  - kind: ModRule
    spec: {type: Reject, match: [{select: '$.metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]', matchRegex: patched}]}
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}
denied: 'ModRule(s): default/p1'
---
name: neither syntheticRefs nor another dialect's changes reach the copy
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /syntheticRefs/note, value: x}, {op: add, path: /spec/a, value: x}]}
  - {kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/b, value: x}]}}]}}
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}
has: {/spec/b: x, /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: '{"spec":{"a":"x"}}'}
