name: warn tells the client what would have changed
policies:
  - kind: ModRule
    metadata: {annotations: {stile.dev/mode: warn}}
    spec: {type: Patch, match: [{select: $.kind, matchValue: Pod}], patch: [{op: add, path: /metadata/labels/a, value: b}]}
warns: ModRule default/p0 would change /metadata/labels/a
patch: []
---
name: and what would have been denied, by every policy
policies:
  - {kind: ClusterValidatePolicy, metadata: {annotations: {stile.dev/mode: warn}}, spec: {validateRules: [{cue: 'validate: {valid: false, reason: "first"}'}]}}
  - {kind: ClusterValidatePolicy, metadata: {annotations: {stile.dev/mode: warn}}, spec: {validateRules: [{cue: 'validate: {valid: false, reason: "second"}'}]}}
warns: 'p0 would deny this: firstClusterValidatePolicy p1 would deny this: second'
patch: []
---
name: audit only records
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {stile.dev/mode: audit}}
    spec: {emitWarning: true, rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Enforce, message: nope, deny: {}}}]}
audits: 'ClusterPolicy p0 would deny this: nope'
patch: []
codes: [difference]
---
name: an error that would deny does not
policies:
  - kind: ClusterOverridePolicy
    metadata: {annotations: {stile.dev/mode: audit, stile.dev/failure-policy: Fail}}
    spec: {overrideRules: [{overriders: {plaintext: [{op: remove, path: /metadata/nope}]}}]}
audits: 'would deny this: it could not be evaluated'
patch: []
---
name: an enforced check does not see a withheld change
policies:
  - kind: ClusterOverridePolicy
    metadata: {annotations: {stile.dev/mode: audit}}
    spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/team, value: a}]}}]}
rules: [{validate: {pattern: {metadata: {labels: {team: '?*'}}}}}]
audits: would change /metadata/labels/team
denied: /metadata/labels/team
---
name: a check that is not enforced sees both kinds of change
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {stile.dev/mode: warn}}
    spec:
      rules:
        - {name: add, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {metadata: {labels: {b: x}}}}}
        - {name: check, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Enforce, message: '{{request.object.metadata.labels}}', deny: {}}}
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {a: x}}}}}]
warns: 'would deny this: {"a":"x","app":"web","b":"x"}'
has: {/metadata/labels: {app: web, a: x}}
---
name: another spelling of a stored quantity is no change
policies:
  - kind: ClusterOverridePolicy
    metadata: {annotations: {stile.dev/mode: warn}}
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{targetOperations: [CREATE], overriders: {template: {type: resources, resources: {limits: {memory: 128Mi}}}}}]
resource: {spec: {containers: [{name: app, resources: {limits: {memory: 128Mi}}}]}}
patch: []
---
name: a mode is one of three
policies: [{kind: ClusterValidatePolicy, metadata: {annotations: {stile.dev/mode: Warn}}, spec: {validateRules: []}}]
invalid: must be enforce, warn or audit
