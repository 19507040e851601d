name: a lock holds against taking a finalizer away
rules: [{validate: {message: locked, allowExistingViolations: false, deny: {}}}]
old: {metadata: {finalizers: [example.com/backup]}}
denied: locked
---
name: so does a check of the requester
rules: [{validate: {message: not you, allowExistingViolations: false, deny: {conditions: [{key: '{{ request.userInfo.username }}', operator: NotEquals, value: admin}]}}}]
spec: {background: false}
flags: --as eve
old: {metadata: {finalizers: [example.com/backup]}}
denied: not you
---
name: so does a check of content whose precondition asks for an UPDATE
rules:
  - preconditions: [{key: '{{ request.operation }}', operator: Equals, value: UPDATE}]
    validate: {message: frozen, pattern: {metadata: {labels: {app: '!web'}}}}
old: {metadata: {finalizers: [example.com/backup]}}
denied: frozen
---
name: so does a CUE program that refuses only an UPDATE
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - cue: 'object: _, request: _ @tag(request), validate: {valid: request.operation != "UPDATE" || object.kind != "Pod", reason: "frozen"}'
old: {metadata: {finalizers: [example.com/backup]}}
denied: frozen
---
name: a check of content is skipped though it reads the operation
rules:
  - preconditions: [{key: '{{ request.operation }}', operator: NotEquals, value: DELETE}]
    validate: {allowExistingViolations: false, pattern: {metadata: {labels: {team: '?*'}}}}
old: {metadata: {finalizers: [example.com/backup]}}
patch: []
---
name: a check of content is skipped whatever its message says and reads
rules:
  - context: [{name: who, variable: {jmesPath: request.userInfo.username}}]
    validate:
      allowExistingViolations: false
      message: '{{ who }} may not keep the finalizers {{ request.oldObject.metadata.finalizers }}'
      pattern: {metadata: {labels: {team: '?*'}}}
spec: {background: false}
old: {metadata: {finalizers: [example.com/backup]}}
patch: []
---
name: the label finalizers is not the field
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.labels.finalizers, negate: true}], rejectMessage: no finalizers}}]
old: {metadata: {finalizers: [example.com/backup]}}
patch: []
---
name: an object that is being deleted gets past a lock, and is not changed
rules: [{validate: {deny: {}}}, {mutate: {patchStrategicMerge: {metadata: {labels: {seen: 'yes'}}}}}]
resource: {metadata: {deletionTimestamp: '2031-01-01T00:00:00Z'}}
old: {metadata: {deletionTimestamp: '2031-01-01T00:00:00Z', finalizers: [example.com/backup]}}
patch: []
codes: [difference]
---
name: a check that is about finalizers runs even then
rules:
  - validate:
      message: keep the backup
      allowExistingViolations: false
      deny: {conditions: [{key: '{{ request.object.metadata | finalizers || `[]` }}', operator: Equals, value: []}]}
resource: {metadata: {deletionTimestamp: '2031-01-01T00:00:00Z'}}
old: {metadata: {deletionTimestamp: '2031-01-01T00:00:00Z', finalizers: [example.com/backup]}}
denied: keep the backup
codes: [blocks-delete]
---
name: a Reject rule that demands a finalizer runs
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.metadata.finalizers[*]', matchValue: example.com/backup, negate: true}], rejectMessage: keep it}}]
old: {metadata: {finalizers: [example.com/backup]}}
denied: keep it
---
name: a mutation puts its finalizer back on an object that is not being deleted
rules: [{mutate: {patchStrategicMerge: {metadata: {finalizers: [example.com/backup]}}}}]
old: {metadata: {finalizers: [example.com/backup]}}
has: {/metadata/finalizers: [example.com/backup]}
---
name: a lock holds though its precondition reads the object
rules:
  - preconditions: [{key: '{{request.object.metadata.labels.app}}', operator: Equals, value: web}]
    validate: {message: locked, deny: {}}
old: {metadata: {finalizers: [example.com/backup]}}
denied: locked
