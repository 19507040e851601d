name: one answer has the denials of every dialect
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.kind}], rejectMessage: one}}
  - {kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: {valid: false, reason: "two"}'}]}}
  - {kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: {valid: false, reason: "three"}'}]}}
rules: [{validate: {message: four, deny: {}}}]
denied: "\"one\"; denied by ClusterValidatePolicy p1: two; denied by ClusterValidatePolicy p2: three\n\nresource Pod/default/web was blocked due to the following policies \n\np3:\n  r0: four"
codes: [difference]
---
name: a rule that cannot be evaluated hides no later denial
policies:
  - {kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'object: _, validate: valid: object.spec.absent'}]}}
  - {kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: {valid: false, reason: "later"}'}]}}
denied: 'denied by ClusterValidatePolicy p1: later'
codes: [blocks-delete]
---
name: a Patch rule that runs into a limit denies
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/a, value: '{{ repeat 99999999 "ab" }}'}]}
denied: 'ModRule default/p0 could not be evaluated: spec.patch[0].value'
---
name: unless its author has chosen Ignore
policies:
  - kind: ModRule
    metadata: {annotations: {stile.dev/failure-policy: Ignore}}
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/a, value: '{{ repeat 99999999 "ab" }}'}]}
patch: []
warns: the step limit was exceeded
---
name: a patch that is too large to send is a denial offline too
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            cue: |
              import "strings"
              let large = strings.Repeat("\u0001", 800000)
              patches: [{op: "add", path: "/spec/a", value: large}, {op: "add", path: "/spec/b", value: large}]
denied: the policies' patch is larger than
