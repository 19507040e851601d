# The order in which ModRules run, and what each sees of the others.
name: lower tiers run first, whatever the names
policies:
  - kind: ModRule
    spec:
      type: Patch
      executionTier: 32766
      match: [{select: $.kind}]
      patch: [{op: replace, path: /metadata/labels/app, value: '{{ .Target.metadata.labels.app }}-high'}]
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: replace, path: /metadata/labels/app, value: '{{ .Target.metadata.labels.app }}-zero'}]
  - kind: ModRule
    spec:
      type: Patch
      executionTier: -32767
      match: [{select: $.kind}]
      patch: [{op: replace, path: /metadata/labels/app, value: '{{ .Target.metadata.labels.app }}-low'}]
has: {/metadata/labels/app: web-low-zero-high}
---
name: within a tier the cluster namespace goes first, and then names decide
policies:
  - kind: ModRule
    metadata: {name: b}
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /metadata/labels/app, value: '{{ .Target.metadata.labels.app }}-b'}]}
  - kind: ModRule
    metadata: {name: a}
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /metadata/labels/app, value: '{{ .Target.metadata.labels.app }}-a'}]}
  - kind: ModRule
    metadata: {name: z, namespace: kubemod-system}
    spec:
      type: Patch
      targetNamespaceRegex: .*
      match: [{select: $.kind}]
      patch: [{op: replace, path: /metadata/labels/app, value: '{{ .Target.metadata.labels.app }}-z'}]
has: {/metadata/labels/app: web-z-a-b}
---
name: only a later tier matches on what a rule adds
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/first, value: x}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.metadata.labels.first}], patch: [{op: add, path: /metadata/labels/same, value: x}]}}
  - kind: ModRule
    spec: {type: Patch, executionTier: 1, match: [{select: $.metadata.labels.first}], patch: [{op: add, path: /metadata/labels/later, value: x}]}
has: {/metadata/labels: {app: web, first: x, later: x}}
---
name: a rule that has matched runs though an earlier one of its tier removes the reason
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, path: /metadata/labels/app}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.metadata.labels.app}], patch: [{op: add, path: /metadata/labels/ran, value: x}]}}
has: {/metadata/labels: {ran: x}}
---
name: the select of an operation sees an earlier rule of its tier
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/containers/1/workingDir, value: /srv}]}}
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, select: '$.spec.containers[*].workingDir', path: '/spec/containers/#0/tty', value: 'true'}]
has: {/spec/containers/0/tty: null, /spec/containers/1/tty: true}
---
name: Reject rules run after all Patch rules, whatever their tiers
policies:
  - {kind: ModRule, spec: {type: Reject, executionTier: -1, match: [{select: $.metadata.labels.app, matchValue: web}]}}
  - {kind: ModRule, spec: {type: Reject, executionTier: -1, match: [{select: $.metadata.labels.app, matchValue: api}]}}
  - {kind: ModRule, spec: {type: Patch, executionTier: 1, match: [{select: $.kind}], patch: [{op: replace, path: /metadata/labels/app, value: api}]}}
denied: 'ModRule(s): default/p1'
