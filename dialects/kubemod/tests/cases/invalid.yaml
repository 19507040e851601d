# ModRules that do not load.
name: a rule needs a type
policies: [{kind: ModRule, spec: {match: [{select: $.kind}]}}]
invalid: 'spec.type: is required'
---
name: a rule needs criteria
policies: [{kind: ModRule, spec: {type: Reject}}]
invalid: 'spec.match: is required'
---
name: a criterion needs a select
policies: [{kind: ModRule, spec: {type: Reject, match: [{matchValue: Pod}]}}]
invalid: 'spec.match[0].select: is required'
---
name: an empty select is refused
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: ''}]}}]
invalid: 'spec.match[0].select: the select is empty'
---
name: a select that does not parse is refused, with its place
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind}, {select: '$.a === 1'}]}}]
invalid: 'spec.match[1].select: 1:5: unknown operator `===`; write `==`'
---
name: a select that can work on no object is refused
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[-1]'}]}}]
invalid: 'spec.match[0].select: 1:19: a negative index finds nothing'
---
name: a bad matchRegex is refused even where it would not count
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchValue: Pod, matchRegex: (}]}}]
invalid: 'spec.match[0].matchRegex: 1:1: invalid regular expression'
---
name: a bad targetNamespaceRegex is refused
policies: [{kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, targetNamespaceRegex: '*', match: [{select: $.kind}]}}]
invalid: 'spec.targetNamespaceRegex: 1:1: invalid regular expression'
---
name: matchFor is Any or All
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchFor: all}]}}]
invalid: 'spec.match[0].matchFor: must be one of Any, All; did you mean `All`?'
---
name: CONNECT is no operation of a ModRule
policies: [{kind: ModRule, spec: {type: Reject, admissionOperations: [CREATE, CONNECT], match: [{select: $.kind}]}}]
invalid: 'spec.admissionOperations[1]: must be one of CREATE, UPDATE, DELETE'
---
name: move is no op of a ModRule
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: move, path: /spec/a}]}}]
invalid: 'spec.patch[0].op: must be one of add, replace, remove'
---
name: a path may not be empty
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, path: ''}]}}]
invalid: 'spec.patch[0].path: must not be empty'
---
name: a Reject rule has no patch
policies: [{kind: ModRule, spec: {type: Reject, patch: [{op: remove, path: /spec/a}], match: [{select: $.kind}]}}]
invalid: 'spec.patch: is only for a rule of type Patch'
---
name: a value is text, not a map
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/a, value: {b: c}}]}}]
invalid: 'spec.patch[0].value: must be a string'
---
name: a value with an unknown function is refused
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/a, value: '{{ toYaml .Target }}'}]}}]
invalid: 'spec.patch[0].value: 1:4: `toYaml` is not available'
---
name: a message that does not parse is refused
policies: [{kind: ModRule, spec: {type: Reject, rejectMessage: '{{ if .Target }}', match: [{select: $.kind}]}}]
invalid: 'spec.rejectMessage: 1:4: this `if` has no `end`'
---
name: the select of an operation must be a bare path
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, select: '$.kind == "Pod"', path: /spec/a}]}}]
invalid: "spec.patch[0].select: 1:8: expected the end, as a patch's select is one bare path"
---
name: a tier above 32766 is refused
policies: [{kind: ModRule, spec: {type: Reject, executionTier: 32767, match: [{select: $.kind}]}}]
invalid: 'spec.executionTier: must be a whole number from -32767 to 32766'
---
name: a tier below -32767 is refused
policies: [{kind: ModRule, spec: {type: Reject, executionTier: -32768, match: [{select: $.kind}]}}]
invalid: 'spec.executionTier: must be a whole number from -32767 to 32766'
---
name: a ModRule takes no tier annotation
policies: [{kind: ModRule, metadata: {annotations: {stile.dev/tier: '1'}}, spec: {type: Reject, match: [{select: $.kind}]}}]
invalid: 'metadata.annotations[stile.dev/tier]: a ModRule has spec.executionTier'
