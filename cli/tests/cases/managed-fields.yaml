name: metadata that has not changed equals the old metadata
rules:
  - validate:
      deny: {conditions: [{key: '{{ request.object.metadata }}', operator: NotEquals, value: '{{ request.oldObject.metadata }}'}]}
spec: {background: false}
resource: &managed {metadata: {namespace: default, managedFields: [{manager: argo}]}}
old: *managed
patch: []
codes: [difference]
---
name: the whole object is there for a context entry
rules:
  - context: [{name: whole, variable: {jmesPath: request.object}}]
    validate: {deny: {conditions: [{key: '{{ whole.metadata | length(@) }}', operator: Equals, value: 4}]}}
resource: {metadata: {managedFields: [{manager: argo}]}}
denied: rule r0 failed
codes: [blocks-delete]
---
name: a message reads them
rules: [{validate: {message: 'ask {{ request.object.metadata.managedFields[0].manager }}', deny: {}}}]
resource: {metadata: {managedFields: [{manager: argo}]}}
denied: ask argo
codes: [difference]
---
name: an expression that another variable completes reads them
rules:
  - context: [{name: field, variable: {value: managedFields}}]
    validate: {message: 'ask {{ request.object.metadata."{{ field }}"[0].manager }}', deny: {}}
resource: {metadata: {managedFields: [{manager: argo}]}}
denied: ask argo
codes: [difference]
---
name: a pattern reads them
rules: [{validate: {pattern: {metadata: {=(managedFields): [{manager: '!kubectl*'}]}}}}]
resource: {metadata: {managedFields: [{manager: argo}, {manager: kubectl-edit}]}}
denied: /metadata/managedFields/1/manager/
---
name: the anchor of a merge reads them, and they stay as they came
rules: [{mutate: {patchStrategicMerge: {metadata: {(managedFields): [{manager: argo}], labels: {gitops: 'yes'}}}}}]
resource: {metadata: {managedFields: [{manager: argo}]}}
patch: [{op: add, path: /metadata/labels/gitops, value: 'yes'}]
---
name: a JSON patch copies from them
rules: [{mutate: {patchesJson6902: '[{op: copy, from: /metadata/managedFields/0/manager, path: /metadata/labels/by}]'}}]
resource: {metadata: {managedFields: [{manager: argo}]}}
patch: [{op: add, path: /metadata/labels/by, value: argo}]
---
name: an exception reads them
policies:
  - kind: PolicyException
    spec:
      exceptions: [{policyName: p1, ruleNames: ['*']}]
      match: {any: [{resources: {kinds: [Pod]}}]}
      conditions: {all: [{key: '{{ request.object.metadata.managedFields[0].manager }}', operator: Equals, value: argo}]}
rules: [{validate: {deny: {}}}]
flags: --exception-namespace default
resource: {metadata: {managedFields: [{manager: argo}]}}
patch: []
codes: [difference]
---
name: CUE sees them through a parent
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - cue: 'object: _, let meta = object.metadata, validate: {valid: false, reason: "\(len(meta)) fields"}'
resource: {metadata: {managedFields: [{manager: argo}]}}
denied: 4 fields
codes: [blocks-delete]
---
name: a ModRule does not see them after another dialect's rule has
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default}}]
policies:
  - {kind: ModRule, spec: {type: Patch, executionTier: 1, match: [{select: $..manager, negate: true}], patch: [{op: add, path: /metadata/labels/blind, value: sure}]}}
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {by: '{{ request.object.metadata.managedFields[0].manager }}'}}}}}]
resource: {metadata: {managedFields: [{manager: argo}]}}
has: {/metadata/labels: {app: web, by: argo, blind: sure}, /metadata/managedFields: [{manager: argo}]}
