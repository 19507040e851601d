# What the patches and the verdict of a CUE program may be, and when it gets the old object.
name: a program patches each container of the object
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            {cue: 'object: _, patches: [for i, c in object.spec.containers {op: "replace", path: "/spec/containers/\(i)/image", value: "mirror/\(c.image)"}]'}
has: {/spec/containers: [{name: app, image: 'mirror/app:1'}, {name: proxy, image: 'mirror/proxy:2'}]}
---
name: a program can test, copy and move
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            {cue: 'patches: [{op: "test", path: "/kind", value: "Pod"}, {op: "copy", from: "/metadata/name", path: "/metadata/labels/name"}]'}
        - overriders: {cue: 'patches: [{op: "move", from: "/metadata/labels/app", path: "/metadata/annotations/app"}]'}
has: {/metadata/labels: {name: web}, /metadata/annotations: {app: web}}
---
name: null and an empty list are no patches
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: null'}}, {overriders: {cue: 'patches: []'}}]}}]
patch: []
---
name: patches must be a list
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: {op: "remove", path: "/spec"}'}}]}}]
denied: 'overriders.cue: `patches` must be a list, not a map'
---
name: an unknown op is an error
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: [{op: "merge", path: "/spec"}]'}}]}}]
denied: 'overriders.cue: patches[0]: `op` must be add, replace, remove, test, copy or move'
---
name: a value that is left open is an error, not null
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {cue: 'object: _, patches: [{op: "add", path: "/spec/own", value: string}]'}}]}
denied: 'patches[0].value: the value is not concrete'
---
name: a program with no patches fails, and is warned of
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patch: []'}}]}}]
denied: the program gave no field `patches`
warns: the program has no field `patches`, so it fails on every request
---
name: the constant patches of a program are checked when it loads
policies:
  - {kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: [{op: "add", path: "/metadata/labels/port", value: 80}]'}}]}}
denied: /metadata/labels/port would be a number, but must be a string
warns: put it in quotes [not-a-string]
---
name: a check gets the old object on UPDATE
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - {cue: 'object: _, oldObject: _, validate: {valid: false, reason: "\(oldObject.metadata.labels.app) to \(object.metadata.labels.app)"}'}
old: {metadata: {labels: {app: earlier}}}
denied: 'p0: earlier to web'
---
name: a check has no old object on DELETE
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{cue: 'object: _, oldObject: _, validate: {valid: oldObject != _|_, reason: object.metadata.name}'}]}
flags: --operation DELETE
denied: 'p0: web'
---
name: an override never gets the old object
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {cue: 'oldObject: _, patches: [{op: "add", path: "/metadata/labels/old", value: "\(oldObject != _|_)"}]'}}]}
old: {}
has: {/metadata/labels/old: 'false'}
---
name: an override gets the request
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            {cue: 'request: _ @tag(request), patches: [{op: "add", path: "/metadata/labels/by", value: "\(request.userInfo.username)-\(request.operation)"}]'}
old: {}
flags: --as ada
has: {/metadata/labels/by: ada-UPDATE}
---
name: a verdict is valid by default, and its other members may be open
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{cue: 'object: _, validate: {reason: "unused", note: string, if object.kind == "Job" {valid: false}}'}]}
patch: []
---
name: validate must be a struct
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: false'}]}}]
denied: '`validate` must be a struct, not a boolean'
codes: [no-effect]
---
name: valid must be a boolean
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: valid: "false"'}]}}]
denied: '`validate.valid` must be a boolean, not a string'
---
name: a reason must be a string
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: {valid: true, reason: 5}'}]}}]
denied: '`validate.reason` must be a string, not a number'
---
name: a conflict is an error even where the output does not need it
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'object: _, unused: object.kind & "Job", validate: valid: true'}]}}]
denied: 'could not be evaluated: spec.validateRules[0].cue: 1:20: unused: conflicting values'
---
name: a missing field is no error where the output does not need it
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'object: _, unused: object.spec.absent, validate: valid: true'}]}}]
patch: []
codes: [blocks-delete]
---
name: a program for an older CUE may import in vain and add lists
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {cue: 'import "strings", patches: [{op: "add", path: "/spec/own", value: [1] + [2] * 2}]'}}]}
has: {/spec/own: [1, 2, 2]}
