name: a program that tags request is given it
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - cue: |
            request: _ @tag(request)
            validate: {
                valid: false
                reason: "\(request.operation) \(request.namespace) \(request.userInfo.username) \(request.userInfo.groups[0]) \(request.dryRun)"
            }
flags: --as ada --as-group developers
denied: 'p0: CREATE default ada developers false'
---
name: a field that merely has that name is left alone
codes: [difference]
policies:
  - kind: OverridePolicy
    spec: {overrideRules: [{overriders: {cue: 'request: "100m", patches: [{op: "add", path: "/spec/cpu", value: request}]'}}]}
has: {/spec/cpu: 100m}
---
name: a constraint on object binds it
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{cue: 'object: spec: priority: <5, validate: valid: true'}]}
resource: {spec: {priority: 7}}
denied: 'could not be evaluated: spec.validateRules[0].cue: 1:'
codes: [blocks-delete]
---
name: a missing field suggests the guard
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{cue: 'object: _, validate: valid: !object.spec.hostPID'}]}
denied: '!= _|_'
codes: [blocks-delete]
---
name: a failed operation undoes the others, and says which it was
policies:
  - kind: OverridePolicy
    metadata: {annotations: {stile.dev/failure-policy: Ignore}}
    spec: {overrideRules: [{overriders: {cue: 'patches: [{op: "remove", path: "/spec"}, {op: "test", path: "/kind", value: "Job"}]'}}]}
patch: []
warns: 'overriders.cue: patches[1]: test /kind: the value there is a different one'
---
name: a program that runs away fails by its limit
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{cue: 'import "strings", object: _, validate: valid: len(strings.Repeat(object.kind, 4000000000)) > 0'}]}
denied: limit was exceeded
---
name: a program with no output draws a warning when it is applied
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'valdiate: valid: true'}]}}]
denied: the program gave no field `validate`
warns: the program has no field `validate`
---
name: an unknown package is named
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'import "tool/exec", validate: exec.Run'}]}}]
invalid: tool/exec
---
name: a constant URL is checked when the policy is applied
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{targetOperations: [DELETE], cue: 'processing: http: {method: "GET", url: "https://api.example/"}, validate: valid: processing.output.ok'}]}
patch: []
warns: run Stile with --allow-http-host api.example:443
---
name: the members of an output may be capitalised
policies:
  - {kind: OverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: [{Op: "add", Path: "/spec/a", Value: "b"}]'}}]}}
  - {kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'object: _, validate: {Valid: false, Reason: object.spec.a}'}]}}
denied: 'p1: b'
codes: [difference, blocks-delete]
---
name: a test sees the managed fields
codes: [difference]
policies: [{kind: OverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: [{op: "test", path: "/metadata/managedFields/0/manager", value: "helm"}]'}}]}}]
resource: {metadata: {managedFields: [{manager: kubectl}]}}
denied: the value there is a different one
---
name: a check with no verdict is warned of
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: {allowed: false}'}]}}]
warns: has no field `validate.valid`
patch: []
