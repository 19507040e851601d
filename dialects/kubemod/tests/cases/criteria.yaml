# Which objects a ModRule matches, and what its denial says.
# In a case of several rules, those that must not match come first, since the denial lists rules by name.
name: matchValue wants the whole text, in the same case
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValue: we}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValue: Web}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValue: web}]}}
denied: 'ModRule(s): default/p2'
---
name: matchValues wants any one of its texts
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValues: [api, db]}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValues: [api, web]}]}}
denied: 'ModRule(s): default/p1'
---
name: matchRegex is not anchored, and counts beside an empty matchValues
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValues: [], matchRegex: ^eb}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValues: [], matchRegex: eb}]}}
denied: 'ModRule(s): default/p1'
---
name: every criterion must hold
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValue: web}, {select: $.metadata.labels.tier}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValue: web}, {select: $.metadata.labels.app}]}}
denied: 'ModRule(s): default/p1'
---
name: one passing value is enough, unless matchFor is All
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[*].image', matchRegex: ^proxy, matchFor: All}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[*].image', matchRegex: ^proxy}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[*].image', matchRegex: ':\d$', matchFor: All}]}}
denied: 'ModRule(s): default/p1,default/p2'
---
name: nothing, an empty list and a missing index do not match, even under All
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.spec.nodeName}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[*].workingDir', matchFor: All}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[2]'}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[1]'}]}}
denied: 'ModRule(s): default/p3'
---
name: negate turns a match into none, and a missing field or index into a match
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValue: web, negate: true}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.spec.nodeName, negate: true}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[2]', negate: true}]}}
denied: 'ModRule(s): default/p1,default/p2'
---
name: negate applies to the outcome, not to each value
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[*].name', matchValue: app, negate: true}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[*].name', matchValue: app, matchFor: All, negate: true}]}}
denied: 'ModRule(s): default/p1'
---
name: null does not match, but zero and empty text do
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.own[0]'}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.own[1]'}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.own[2]'}]}}
resource: {spec: {own: [null, 0, '']}}
denied: 'ModRule(s): default/p1,default/p2'
---
name: a list is spread one level, and its items are tested as Go prints them
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.spec.own, matchValue: a}]}}
  - kind: ModRule
    spec: {type: Reject, match: [{select: $.spec.own, matchFor: All, matchValues: ['[a b]', 'map[a:x b:2]', <nil>, 'false', '1.5']}]}
resource: {spec: {own: [[a, b], {b: 2, a: x}, null, false, 1.5]}}
denied: 'ModRule(s): default/p1'
---
name: a true expression matches whatever the test, and a false one does not
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: 'length($.spec.containers) > 2'}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: 'length($.spec.containers) > 1', matchValue: other}]}}
denied: 'ModRule(s): default/p1'
---
name: matchValue wins over matchValues, with a warning
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValue: api, matchValues: [web]}]}}]
patch: []
warns: 'spec.match[0].matchValues: has no effect beside matchValue [no-effect]'
---
name: matchValues wins over matchRegex, with a warning
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name, matchValues: [api], matchRegex: web}]}}]
patch: []
warns: 'spec.match[0].matchRegex: has no effect beside matchValue or matchValues [no-effect]'
---
name: a rule runs on UPDATE by default, and not if it lists only CREATE
policies:
  - {kind: ModRule, spec: {type: Reject, admissionOperations: [CREATE], match: [{select: $.kind}]}}
  - {kind: ModRule, spec: {type: Reject, admissionOperations: [], match: [{select: $.kind}]}}
  - {kind: ModRule, spec: {type: Reject, admissionOperations: [UPDATE], match: [{select: $.kind}]}}
old: {metadata: {labels: {app: earlier}}}
denied: 'ModRule(s): default/p1,default/p2'
---
name: a rule runs on DELETE only if it says so, and sees the object that is going
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.kind}]}}
  - kind: ModRule
    spec: {type: Reject, admissionOperations: [DELETE], rejectMessage: 'keep {{ .Target.metadata.name }}', match: [{select: $.kind}]}
flags: --operation DELETE
denied: 'ModRule(s): default/p1: "keep web"'
---
name: an expression or a list names kinds beyond the default ones
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: '$.kind == "Widget"'}]}}
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchValues: [Gadget, Widget]}]}}
resource: {apiVersion: example.com/v1, kind: Widget}
denied: 'ModRule(s): default/p1,default/p2'
---
name: a rule covers only its own namespace
policies:
  - {kind: ModRule, metadata: {namespace: bank}, spec: {type: Reject, match: [{select: $.kind}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, match: [{select: $.kind}]}}
  - {kind: ModRule, metadata: {namespace: shop}, spec: {type: Reject, match: [{select: $.kind}]}}
resource: {metadata: {namespace: shop}}
denied: 'ModRule(s): shop/p2'
---
name: targetNamespaceRegex is not anchored
policies:
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, targetNamespaceRegex: ^prod$, match: [{select: $.kind}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, targetNamespaceRegex: prod, match: [{select: $.kind}]}}
resource: {metadata: {namespace: preprod-1}}
denied: 'ModRule(s): kubemod-system/p1'
---
name: an object with no namespace is covered if the regex is absent or matches the empty text
policies:
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, targetNamespaceRegex: .+, match: [{select: $.kind}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, match: [{select: $.kind}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, targetNamespaceRegex: ^(shop)?$, match: [{select: $.kind}]}}
resource: {kind: Namespace, spec: null}
denied: 'ModRule(s): kubemod-system/p1,kubemod-system/p2'
---
name: a rule whose regex matches its own namespace runs once there
policies:
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec:
      type: Patch
      targetNamespaceRegex: kubemod
      match: [{select: $.kind}]
      patch: [{op: replace, path: /metadata/labels/app, value: '{{ .Target.metadata.labels.app }}-x'}]
resource: {metadata: {namespace: kubemod-system}}
has: {/metadata/labels/app: web-x}
---
name: no rule runs in a Namespace with the ignore label
policies:
  - {kind: ModRule, spec: {type: Reject, match: [{select: $.kind}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/seen, value: x}]}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {admission.kubemod.io/ignore: 'true'}}}]
patch: []
---
name: the ignore label exempts nothing if it is false, or is on a Pod
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind}]}}]
resource: {metadata: {labels: {admission.kubemod.io/ignore: 'true'}}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {admission.kubemod.io/ignore: 'false'}}}]
denied: 'ModRule(s): default/p0'
---
name: a message reads the object and its namespace
policies:
  - kind: ModRule
    spec:
      type: Reject
      rejectMessage: '{{ len .Target.spec.containers }} containers in {{ .Namespace }}, on {{ .Target.spec.nodeName }}'
      match: [{select: $.kind}]
flags: --namespace shop
denied: 'operation rejected by the following ModRule(s): shop/p0: "2 containers in shop, on <no value>"'
