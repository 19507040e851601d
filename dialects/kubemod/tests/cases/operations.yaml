# What add, replace and remove do, with and without a select, and how a value is read.
name: add sets a key, whether or not it is there
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /metadata/labels/app, value: api}, {op: add, path: /metadata/labels/tier, value: gold}]
has: {/metadata/labels: {app: api, tier: gold}}
---
name: add creates missing parents as maps, with their names unescaped
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own/a~1b/c~0d, value: x}]}}]
patch: [{op: add, path: /spec/own, value: {a/b: {c~d: x}}}]
---
name: add creates a list before an index, and pads it with nulls
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind}]
      patch:
        - {op: add, path: /spec/own/last/-1, value: a}
        - {op: add, path: /spec/own/dash/-, value: b}
        - {op: add, path: /spec/own/third/2, value: c}
has: {/spec/own: {last: [a], dash: [b], third: [null, null, c]}}
---
name: add replaces a parent that is null
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own/0/key, value: x}]}}]
resource: {spec: {own: [null]}}
has: {/spec/own: [{key: x}]}
---
name: add inserts at an index, appends at -1, and inserts before the last item at -2
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind}]
      patch:
        - {op: add, path: /spec/own/0, value: first}
        - {op: add, path: /spec/own/-1, value: last}
        - {op: add, path: /spec/own/-2, value: penultimate}
resource: {spec: {own: [a, b]}}
has: {/spec/own: [first, a, b, penultimate, last]}
---
name: elsewhere -1 is the last item
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch:
        - {op: add, path: /spec/containers/-1/workingDir, value: /srv}
        - {op: remove, path: /spec/own/-1}
        - {op: replace, path: /spec/own/-1, value: z}
resource: {spec: {own: [a, b, c]}}
has: {/spec/containers/1/workingDir: /srv, /spec/own: [a, z]}
---
name: replace fails on a missing target, and its whole rule is skipped while the others run
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /metadata/labels/undone, value: x}, {op: replace, path: /metadata/labels/absent, value: x}]
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/kept, value: x}]}}
patch: [{op: add, path: /metadata/labels/kept, value: x}]
warns: 'ModRule default/p0 was skipped: spec.patch[1]: replace /metadata/labels/absent'
---
name: a Patch rule can ask to fail closed
policies:
  - kind: ModRule
    metadata: {annotations: {stile.dev/failure-policy: Fail}}
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /metadata/labels/absent, value: x}]}
denied: 'ModRule default/p0 could not be evaluated: spec.patch[0]: replace /metadata/labels/absent'
---
name: a failed Patch rule does not stop the Reject rules
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /metadata/labels/absent, value: x}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.kind}]}}
denied: 'ModRule(s): default/p1'
warns: ModRule default/p0 was skipped
---
name: remove passes over a missing key, parent or index
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch:
        - {op: remove, path: /metadata/labels/absent}
        - {op: remove, path: /spec/absent/key}
        - {op: remove, path: /spec/containers/7}
        - {op: remove, path: /metadata/labels/app}
patch: [{op: remove, path: /metadata/labels/app}]
---
name: add cannot go through a string
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/containers/0/image/tag, value: x}]}}]
patch: []
warns: 'was skipped: spec.patch[0]: add /spec/containers/0/image/tag'
---
name: a value is YAML 1.1
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /spec/own, value: '[on, "on", y, 0755, 1.10, 12:30, 2030-01-31, ~, {a: 1, a: 2}]'}]
has: {/spec/own: [true, 'on', true, 493, 1.1, '12:30', '2030-01-31', null, {a: 2}]}
---
name: no value, an empty one and a comment are null
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /spec/own/absent}, {op: add, path: /spec/own/empty, value: ''}, {op: add, path: /spec/own/comment, value: '#x'}]
has: {/spec/own: {absent: null, empty: null, comment: null}}
---
name: an unquoted number or boolean in a file is read as text
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.spec.priority, matchValue: 7}], patch: [{op: add, path: /spec/hostPID, value: true}]}}
resource: {spec: {priority: 7}}
has: {/spec/hostPID: true}
---
name: an operation with a select is made once for each result
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: replace, select: '$.spec.containers[*].image', path: '/spec/containers/#0/image', value: 'mirror/{{ .SelectedItem }}'}]
patch: [{op: replace, path: /spec/containers/0/image, value: 'mirror/app:1'}, {op: replace, path: /spec/containers/1/image, value: 'mirror/proxy:2'}]
---
name: each wildcard and filter captures a key, and an index is an int
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch:
        - {op: add, select: '$.spec.containers[*].ports[? @.containerPort == 80]', path: '/spec/containers/#0/ports/#1/name', value: 'c{{ .#0 }}-{{ index .SelectKeyParts 1 | kindOf }}'}
resource: {spec: {containers: [{name: a}, {name: b, ports: [{containerPort: 80}, {containerPort: 443}]}]}}
patch: [{op: add, path: /spec/containers/1/ports/0/name, value: c1-int}]
---
name: a descent captures a key for each level
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: replace, select: '$.spec..image', path: '/spec/#0/#1/image', value: '{{ .#0 }}-{{ .#1 }}'}]
resource: {spec: {initContainers: [{name: setup, image: setup}]}}
has: {/spec/containers/0/image: containers-0, /spec/containers/1/image: containers-1, /spec/initContainers/0/image: initContainers-0}
---
name: a captured key may be part of a segment and keeps its zeros, and a bare number sign is text
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, select: '$.spec.own.*', path: '/spec/copy/#a-#0-b', value: '{{ .SelectedItem }}'}]
resource: {spec: {own: {'007': x}}}
has: {/spec/copy: {'#a-007-b': x}}
---
name: a list that a select names with no wildcard is one result
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, select: $.spec.containers, path: /spec/count, value: '{{ len .SelectedItem }}'}]
patch: [{op: add, path: /spec/count, value: 2}]
---
name: a select that finds nothing, or fails, makes no operation
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch:
        - {op: add, select: $.spec.absent, path: /spec/a, value: x}
        - {op: add, select: '$.spec.containers[5]', path: /spec/b, value: x}
        - {op: add, path: /spec/c, value: x}
patch: [{op: add, path: /spec/c, value: x}]
---
name: a select does not see what its own rule has added
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind}]
      patch:
        - {op: add, path: /spec/containers/-1, value: '{name: log}'}
        - {op: add, select: '$.spec.containers[*]', path: '/spec/containers/#0/tty', value: 'true'}
has: {/spec/containers/1/tty: true, /spec/containers/2: {name: log}}
---
name: a key that the select did not capture fails the rule
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, select: '$.spec.containers[*]', path: '/spec/containers/#1/tty', value: 'true'}]
patch: []
warns: 'spec.patch[0].path: there is no #1: the select captured 1 key'
---
name: a value reads the namespace, and cannot read an unknown field
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/home, value: '{{ .Namespace }}'}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/other, value: '{{ .Object.kind }}'}]}}
flags: --namespace shop
patch: [{op: add, path: /metadata/labels/home, value: shop}]
warns: 'ModRule shop/p1 was skipped: spec.patch[0].value: 1:'
---
name: a template can fail its rule with a message
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own, value: '{{ fail "no team" }}'}]}}]
patch: []
warns: no team
---
name: a Patch rule changes nothing on DELETE, and is warned of
policies:
  - kind: ModRule
    spec: {type: Patch, admissionOperations: [DELETE], match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/seen, value: x}]}
flags: --operation DELETE
patch: []
warns: 'spec.admissionOperations: a Patch rule has no effect on DELETE [no-effect]'
---
name: one key and one item are in the singular
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, select: '$.spec.own[*]', path: '/spec/#1'}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /spec/own/5, value: a}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /spec/own/6, value: a}]}}
resource: {spec: {own: [a]}}
patch: []
# The warnings are joined with nothing between them, so the start of each shows where the one before it ends.
warns: 'captured 1 keyModRule default/p1 was skipped: spec.patch[0]: replace /spec/own/5: the index is out of range: /spec/own has 1 itemModRule'
