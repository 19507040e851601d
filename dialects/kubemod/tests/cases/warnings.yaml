# ModRules that load with a warning, and what they then do.
name: a misspelt kind never matches
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchValues: [Service, pods]}]}}]
patch: []
warns: 'spec.match[0].matchValues: never matches: there is no built-in kind `pods`; did you mean `Pod`? [never-matches]'
---
name: a kind under the wrong apiVersion never matches
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.apiVersion, matchValue: v1}, {select: '$.kind == "Deployment"'}]}}]
patch: []
warns: 'spec.match[1].select: never matches: the apiVersion of Deployment is apps/v1'
---
name: a tenant's rule never matches a kind with no namespace
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchRegex: ^Namespace$}]}}]
resource: {kind: Namespace, spec: null}
patch: []
warns: 'spec.match[0].matchRegex: never matches: a Namespace has no namespace'
---
name: two criteria cannot want different kinds
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchValue: Pod}, {select: $.kind, matchValue: Service}]}}]
patch: []
warns: 'spec.match[1].matchValue: never matches: every criterion must hold, and an earlier one wants another kind'
---
name: a criterion cannot reach another namespace
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.namespace, matchValue: shop}]}}]
resource: {metadata: {namespace: shop}}
patch: []
warns: 'spec.match[0].matchValue: never matches: the rule covers only its own namespace'
---
name: a rule in kube-node-lease never matches
policies: [{kind: ModRule, metadata: {namespace: kube-node-lease}, spec: {type: Reject, match: [{select: $.kind}]}}]
patch: []
warns: 'metadata.namespace: never matches in a cluster: Stile is not called for kube-node-lease'
---
name: matchValue false matches a true field
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.spec.hostPID, matchValue: 'false'}]}}]
resource: {spec: {hostPID: true}}
denied: default/p0
warns: 'spec.match[0].matchValue: a boolean decides by itself, so this matches `true`; write `== false` in the select [doubtful]'
---
name: a negative end of a slice counts from the end
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, select: '$.spec.containers[:-1]', path: '/spec/containers/#0/tty', value: 'true'}]
patch: [{op: add, path: /spec/containers/0/tty, value: true}]
warns: 'spec.patch[0].select: 1:20: counts from the end in Stile, but in KubeMod this slice was always empty [difference]'
---
name: a length is found in a list of numbers
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: 'length($.spec.containers) in [2, 3]'}]}}]
denied: default/p0
warns: 'spec.match[0].select: 1:1: compares numbers in Stile'
---
name: a large number in matchValues matches by its digits
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.spec.securityContext.runAsUser, matchValues: ['0', '1000000']}]}}]
resource: {spec: {securityContext: {runAsUser: 1000000}}}
denied: default/p0
warns: 'spec.match[0].matchValues: matches the number in Stile'
---
name: an absent operand in the select of an operation counts as false
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, select: '$.spec.containers[? !@.tty]', path: '/spec/containers/#0/stdin', value: 'true'}]
resource: {spec: {containers: [{name: a, tty: true}, {name: b}]}}
patch: [{op: add, path: /spec/containers/1/stdin, value: true}]
warns: counts as false in Stile when it is absent
---
name: a quote and a backslash in a path are ordinary
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: '/spec/own/a"b\c', value: x}]}}]
has: {/spec/own: {'a"b\c': x}}
warns: 'spec.patch[0].path: `"` is an ordinary character in Stile'
---
name: a percent sign in a path with a select is ordinary
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, select: $.kind, path: /spec/own/5%d, value: x}]}}]
has: {/spec/own: {5%d: x}}
warns: 'spec.patch[0].path: `%` is an ordinary character in Stile'
---
name: the object is a dictionary to dig
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own, value: '{{ dig "metadata" "name" "none" .Target }}'}]}
has: {/spec/own: web}
warns: 'spec.patch[0].value: 1:4: works in Stile, but in KubeMod `.Target` was no dictionary'
---
name: what set does to the object ends with its value
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch:
        - {op: add, path: /spec/a, value: '{{ $_ := set .Target.metadata "name" "other" }}{{ .Target.metadata.name }}'}
        - {op: add, path: /spec/b, value: '{{ .Target.metadata.name }}'}
has: {/spec/a: other, /spec/b: web, /metadata/name: web}
warns: 'spec.patch[0].value: 1:10: lasts for this value only'
---
name: the short form of a key is text outside an action
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, select: '$.spec.containers[1:]', path: /spec/own, value: 'a.#0-{{ .#0 }}'}]}
has: {/spec/own: 'a.#0-1'}
warns: 'spec.patch[0].value: `.#N` outside `{{ }}` is text in Stile'
---
name: an integer of nineteen digits stays exact
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own, value: 'id: 9223372036854775807'}]}}]
has: {/spec/own/id: 9223372036854775807}
warns: 'spec.patch[0].value: stays exact in Stile'
---
name: a path with no leading slash leads nowhere
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: spec/own, value: x}]}}]
patch: []
warns: 'spec.patch[0].path: does not start with `/`, so it leads nowhere [doubtful]'
---
name: a constant that is not YAML is warned of though its rule does not run
policies:
  - kind: ModRule
    spec: {type: Patch, admissionOperations: [UPDATE], match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/a, value: '[b'}]}
patch: []
warns: 'spec.patch[0].value: the result is not YAML'
---
name: a label that YAML reads as a boolean must be quoted twice
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/a, value: 'true'}]}}]
patch: []
warns: so the rule fails; quote it twice, as in '"1"' [not-a-string]
---
name: text for a field that takes a number fails the rule
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind, matchValue: Pod}], patch: [{op: add, path: /spec/priority, value: high}]}}]
patch: []
warns: so the rule fails [doubtful]
---
name: a slash in the key of a label must be escaped
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/example.com/team, value: shop}]}}]
patch: []
warns: 'spec.patch[0].path: goes inside a label or an annotation, which is a string'
---
name: an append is not repeated on UPDATE
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own/-1, value: a}]}}]
resource: {spec: {own: [a]}}
old: {spec: {own: [a]}}
patch: []
---
name: an append draws no warning if its rule tests the list, leaves a mark or starts the list afresh
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: '$.spec.a[*]', matchValue: x, negate: true}], patch: [{op: add, path: /spec/a/-1, value: x}]}
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.metadata.labels.app, matchValue: web}]
      patch: [{op: add, path: /spec/b/-1, value: x}, {op: add, path: /metadata/labels, value: '{app: done}'}]
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, path: /spec/c}, {op: add, path: /spec/c/-1, value: x}]}}
has: {/spec/a: [x], /spec/b: [x], /spec/c: [x]}
---
name: a rule only for updates of Pods cannot change most of the spec
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [UPDATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch: [{op: replace, path: /spec/containers/0/image, value: 'app:2'}, {op: add, path: /spec/hostPID, value: 'true'}]
old: {}
patch: [{op: replace, path: /spec/containers/0/image, value: 'app:2'}]
warns: 'spec.patch[1].path: the rule runs only on UPDATE, where a Pod refuses this change to `hostPID`, so it is left out [immutable-pod]'
---
name: a change to an immutable field is made on CREATE only
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind, matchValue: StatefulSet}], patch: [{op: add, path: /spec/serviceName, value: db}]}}
resource: {apiVersion: apps/v1, kind: StatefulSet, spec: {containers: null}}
has: {/spec/serviceName: db}
---
name: a change to a template that may be a ReplicaSet's draws no warning, since a guard handles it
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/template/metadata/labels/a, value: x}]}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null}}
has: {/spec/template/metadata/labels/a: x}
---
name: a change to a template draws no warning if a regex spares ReplicaSets
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind, matchRegex: ^Deploy}], patch: [{op: add, path: /spec/template/metadata/labels/a, value: x}]}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null}}
has: {/spec/template/metadata/labels/a: x}
