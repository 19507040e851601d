# The JSON patch of an override rule.
name: add and replace both set a key, whether or not it is there
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {plaintext: [{op: add, path: /metadata/labels/app, value: api}, {op: replace, path: /metadata/labels/tier, value: gold}]}
has: {/metadata/labels: {app: api, tier: gold}}
---
name: a value is any JSON, is null if left out, and has no placeholders
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            plaintext: [{op: add, path: /spec/own, value: {list: [1, true], text: '{{metadata.name}}'}}, {op: add, path: /spec/own/a~1b~0c}]
has: {/spec/own: {list: [1, true], text: '{{metadata.name}}', a/b~c: null}}
---
name: removing a missing key denies, and names the policy and the operation
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {plaintext: [{op: remove, path: /metadata/labels/app}, {op: remove, path: /metadata/labels/app}]}}]}
denied: 'ClusterOverridePolicy p0 could not be evaluated: spec.overrideRules[0].overriders.plaintext[1]: remove /metadata/labels/app'
---
name: a missing parent is an error
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/nodeSelector/disk, value: ssd}]}}]}}]
denied: /spec/nodeSelector does not exist
---
name: a missing map of labels or annotations is created, at any depth
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
      overrideRules:
        - overriders: {plaintext: [{op: add, path: /metadata/annotations/a, value: x}, {op: add, path: /spec/template/metadata/labels/b, value: x}]}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {metadata: {name: t}}}}
has: {/metadata/annotations: {a: x}, /spec/template/metadata/labels: {b: x}}
---
name: add inserts at an index, and appends at the length, at a dash and at -1
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {plaintext: [{op: add, path: /spec/own/0, value: first}, {op: add, path: /spec/own/2, value: length}]}
        - overriders: {plaintext: [{op: add, path: /spec/own/-, value: dash}, {op: add, path: /spec/own/-1, value: last}]}
resource: {spec: {own: [a]}}
has: {/spec/own: [first, a, length, dash, last]}
---
name: other operations count a negative index from the end
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {plaintext: [{op: remove, path: /spec/own/-1}, {op: replace, path: /spec/own/-2, value: x}]}}]}
resource: {spec: {own: [a, b, c]}}
has: {/spec/own: [x, b]}
---
name: an index past the end is an error
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own/2, value: x}]}}]}}]
resource: {spec: {own: [a]}}
denied: 'plaintext[0]: add /spec/own/2: the index is out of range'
---
name: a dash is an error outside add
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: remove, path: /spec/containers/-}]}}]}}]
denied: 'plaintext[0]: remove /spec/containers/-: /spec/containers is a list, so an index must follow it'
---
name: an insertion is not repeated on UPDATE
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own/-, value: a}]}}]}}]
resource: {spec: {own: [a]}}
old: {spec: {own: [a]}}
patch: []
---
name: an insertion draws no warning if a selector asks for the list to lack something, or for a mark
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: done, operator: DoesNotExist}]}}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own/-, value: a}, {op: add, path: /metadata/labels/done, value: x}]}}]
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchFields: {metadata.labels.app: web}}}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own/-, value: b}, {op: add, path: /metadata/labels/app, value: done}]}}]
resource: {spec: {own: []}}
has: {/spec/own: [a, b]}
---
name: a value of the wrong type denies, and names the path
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/nodeSelector, value: {ssd: true}}]}}]
denied: /spec/nodeSelector/ssd would be a boolean, but must be a string
warns: so the rule fails; put it in quotes [not-a-string]
