name: a lone boolean decides, whatever matchValue says
codes: [doubtful]
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.spec.hostPID, matchValue: 'false'}]}}]
resource: {spec: {hostPID: false}}
patch: []
---
name: All is not spoiled by an item that lacks the field
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[*].tty', matchFor: All, matchValue: 'true'}]}}]
resource: {spec: {containers: [{name: a, tty: true}, {name: b}]}}
denied: 'ModRule(s): default/p0'
---
name: every rejection is reported, with or without a message
policies:
  - {kind: ModRule, spec: {type: Reject, rejectMessage: 'no {{ .Target.kind }}', match: [{select: $.kind}]}}
  - {kind: ModRule, spec: {type: Reject, rejectMessage: '{{ .SelectedItem }}', match: [{select: $.kind}]}}
denied: 'operation rejected by the following ModRule(s): default/p0: "no Pod",default/p1'
warns: 'ModRule default/p1 gave no message: spec.rejectMessage: 1:'
---
name: a negated kind does not narrow the scope
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchValue: Service, negate: true}]}}]
denied: default/p0
---
name: captured keys are escaped, and removals go last to first
codes: [difference]
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch:
        - {op: replace, select: '$.metadata.labels[? @ == "x"]', path: '/metadata/labels/#0', value: '{{ .#0 | replace "/" "-" }}'}
        - {op: remove, select: '$.spec.containers[*]', path: '/spec/containers/#0'}
resource: {metadata: {labels: {a/b~c: x}}}
patch:
  - {op: replace, path: /metadata/labels/a~1b~0c, value: a-b~c}
  - {op: remove, path: /spec/containers/1}
  - {op: remove, path: /spec/containers/0}
---
name: a rule does not see its own changes
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /metadata/labels/app, value: new}, {op: add, path: /metadata/labels/was, value: '{{ .Target.metadata.labels.app }}'}]
has: {/metadata/labels: {app: new, was: web}}
---
name: a value that is already there is no change
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/app, value: web}]}}]
patch: []
---
name: 64-bit integers stay exact
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/big, value: '9007199254740993'}]}}]
patch: [{op: add, path: /spec/big, value: 9007199254740993}]
codes: [difference]
---
name: replacing the metadata loses no managed fields and leaks no namespace
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.metadata.managedFields, negate: true}, {select: $.metadata.namespace, matchValue: default}]
      patch: [{op: replace, path: /metadata, value: '{{ set .Target.metadata "generateName" "x" | toJson }}'}]
resource: {metadata: {managedFields: [{manager: kubectl}]}}
patch: [{op: add, path: /metadata/generateName, value: x}]
codes: [difference]
---
name: managed fields cannot be patched
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/managedFields/-1, value: x}]}}]
patch: []
warns: only the API server changes managedFields
---
name: changes to syntheticRefs are seen by later tiers, and by no other dialect or client
policies:
  - {kind: ModRule, spec: {type: Patch, executionTier: -1, match: [{select: $.kind}], patch: [{op: add, path: /syntheticRefs/namespace/note, value: x}]}}
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.syntheticRefs.namespace.note}]
      patch: [{op: add, path: /metadata/labels/team, value: '{{ .Target.syntheticRefs.namespace.metadata.labels.team }}'}]
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchFields: {syntheticRefs: own}}}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/sawOwnField, value: true}]}}]
resource: {syntheticRefs: own}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: shop}}}]
patch: [{op: add, path: /metadata/labels/team, value: shop}, {op: add, path: /spec/sawOwnField, value: true}]
---
name: a patch that fails on the last-applied copy leaves that as it arrived
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /metadata/labels/app, value: x}]}}]
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"kind": "Pod"}'}}}
patch: [{op: replace, path: /metadata/labels/app, value: x}]
---
name: another dialect may remove the last-applied copy
codes: [difference]
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/a, value: x}]}}
  - kind: OverridePolicy
    spec: {overrideRules: [{overriders: {plaintext: [{op: remove, path: /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration}]}}]}
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}
has: {/metadata/annotations: {}, /spec/a: x}
---
name: a huge index fails only its rule
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/containers/4000000000/a, value: x}]}}]
patch: []
warns: cannot be padded with more than 10000 nulls
---
name: a rule that names no kind spares policies
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind}]}}]
resource: {apiVersion: api.kubemod.io/v1beta1, kind: ModRule, spec: {containers: null, type: Reject, match: [{select: $.x}]}}
patch: []
---
name: a rule that names a policy kind spares itself
policies:
  - {kind: ModRule, metadata: {name: web}, spec: {type: Reject, match: [{select: $.kind, matchValue: ModRule}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchValue: ModRule}]}}
resource: {apiVersion: api.kubemod.io/v1beta1, kind: ModRule, spec: {containers: null, type: Reject, match: [{select: $.x}]}}
denied: 'ModRule(s): default/p1'
---
name: the cluster namespace can be another
policies: [{kind: ModRule, metadata: {namespace: platform}, spec: {type: Reject, targetNamespaceRegex: ^def, match: [{select: $.kind}]}}]
flags: --cluster-modrules-namespace platform
denied: platform/p0
---
name: a namespace regex outside the cluster namespace draws a warning
policies: [{kind: ModRule, metadata: {namespace: shop}, spec: {type: Reject, targetNamespaceRegex: '.*', match: [{select: $.kind}]}}]
patch: []
warns: 'spec.targetNamespaceRegex: has no effect outside the namespace kubemod-system'
---
name: a tenant cannot pass the last tier
policies: [{kind: ModRule, spec: {type: Reject, executionTier: 11, match: [{select: $.kind}]}}]
flags: --max-tenant-tier 10
invalid: "spec.executionTier: a tenant's policy must be in tier 10 or lower"
---
name: every problem is reported at once
policies: [{kind: ModRule, spec: {type: Patch, rejectMessage: x, match: [{select: $.kind, matchRegex: '(?=a)'}]}}]
invalid: "needs at least one operation\n  spec.rejectMessage: is only for a rule of type Reject\n  spec.match[0].matchRegex: 1:1: "
---
name: a misspelt choice gets a suggestion
policies: [{kind: ModRule, spec: {type: patch, match: [{select: $.kind}]}}]
invalid: 'spec.type: must be one of Patch, Reject; did you mean `Patch`?'
---
name: a misspelt annotation is not ignored
policies: [{kind: ModRule, metadata: {annotations: {stile.dev/failurepolicy: Fail}}, spec: {type: Reject, match: [{select: $.kind}]}}]
invalid: 'unknown annotation; did you mean `stile.dev/failure-policy`?'
---
name: a tenant's changes to syntheticRefs are hidden from the platform's rules
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, select: '$["syntheticRefs","x"]', path: '/#0/namespace'}]}}
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec: &confine
      type: Patch
      executionTier: 1
      targetNamespaceRegex: '.*'
      match: [{select: $.syntheticRefs.namespace.metadata.labels.confined}]
      patch: [{op: add, path: /spec/seenBy/-1, value: platform}]
  - {kind: ModRule, spec: {<<: *confine, targetNamespaceRegex: '', patch: [{op: add, path: /spec/seenBy/-1, value: tenant}]}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {confined: x}}}]
has: {/spec/seenBy: [platform]}
---
name: an item with several results in it is removed once
codes: [difference]
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, select: '$.spec.containers[*].ports[*]', path: '/spec/containers/#0'}]}}
resource: {spec: {containers: [{name: a, ports: [1, 2]}, {name: b}]}}
has: {/spec/containers: [{name: b}]}
---
name: a tenant's rules cannot use up what the platform's need
policies:
  - {kind: ModRule, metadata: &open {annotations: {stile.dev/failure-policy: Ignore}}, spec: &hog {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/big, value: '{{ repeat 25000000 "x" | len }}'}]}}
  - {kind: ModRule, metadata: *open, spec: *hog}
  - {kind: ModRule, metadata: *open, spec: *hog}
  - {kind: ModRule, metadata: *open, spec: *hog}
  - {kind: ModRule, metadata: *open, spec: *hog}
  - {kind: ModRule, metadata: *open, spec: *hog}
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec: {type: Patch, executionTier: 1, targetNamespaceRegex: '.*', match: [{select: $.kind}], patch: [{op: add, path: /spec/platform, value: x}]}
has: {/spec/platform: x}
warns: 'ModRule default/p5 was skipped'
---
name: a template's label must be text too
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind, matchValue: Job}], patch: [{op: add, path: /spec/template, value: 'metadata: {annotations: {port: 80}}'}]}}]
resource: {apiVersion: batch/v1, kind: Job}
patch: []
warns: /spec/template/metadata/annotations/port would be a number, but must be a string
---
name: on a Pod update, a rule may put back what the client left out
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/hostPID, value: 'true'}]}}]
old: {spec: {hostPID: true}}
has: {/spec/hostPID: true}
---
name: a gated Pod's node selection may narrow, and another spelling of the same is dropped in silence
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /spec/nodeSelector/zone, value: a}, {op: add, path: /spec/overhead/cpu, value: 1000m}, {op: add, path: /spec/hostPID, value: 'false'}]
resource: &gated {spec: {schedulingGates: [{name: a}], overhead: {cpu: '1'}}}
old: *gated
patch: [{op: add, path: /spec/nodeSelector, value: {zone: a}}]
---
name: an object that is being deleted gains no finalizer
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/finalizers/-1, value: b}]}}]
resource: &going {metadata: {deletionTimestamp: '2030-01-01T00:00:00Z', finalizers: [a]}}
old: *going
patch: []
warns: a finalizer cannot be added
---
name: a tenant's failed rule does not cut it off from what the platform adds to syntheticRefs later
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /syntheticRefs/own, value: a}, {op: replace, path: /never/there, value: a}]
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec:
      type: Patch
      executionTier: 1
      targetNamespaceRegex: .*
      match: [{select: $.kind}]
      patch: [{op: add, path: /syntheticRefs/shared, value: b}]
  - kind: ModRule
    spec:
      type: Patch
      executionTier: 2
      match: [{select: $.kind}]
      patch: [{op: add, path: /metadata/labels/seen, value: '{{ .Target.syntheticRefs.own }} {{ .Target.syntheticRefs.shared }}'}]
has: {/metadata/labels/seen: <no value> b}
warns: /never does not exist
---
name: a tenant cannot move an object to another namespace
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /metadata/namespace, value: bank}]}}
patch: []
warns: may not move an object to another namespace
