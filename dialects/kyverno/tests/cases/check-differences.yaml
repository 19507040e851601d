name: a label against a number
rules: [{validate: {deny: {conditions: [{key: "{{request.object.metadata.labels.size || ''}}", operator: Equals, value: 3}]}}}]
codes: [blocks-delete]
warns: 'conditions[0].key: is text, which equals the number or boolean that it spells in Stile, but equalled none in Kyverno [difference]'
patch: []
---
name: a quantity against a number
rules: [{validate: {deny: {conditions: [{key: "{{request.object.spec.overhead.cpu || '0'}}", operator: GreaterThan, value: 3}]}}}]
warns: Kyverno read `500m` as minutes
patch: []
---
name: one number as a set
rules: [{validate: {deny: {conditions: [{key: '{{request.object.metadata.name}}', operator: AllIn, value: 3}]}}}]
warns: is compared with a set of one in Stile
patch: []
---
name: the verbs of a Role against a list of those allowed
rules:
  - match: {resources: {kinds: [Role]}}
    validate: {deny: {conditions: [{key: '{{request.object.rules[].verbs[]}}', operator: AnyNotIn, value: [get]}]}}
warns: takes a `*` from the object literally in Stile
patch: []
---
name: an annotation in a pattern
rules: [{validate: {pattern: {metadata: {name: "{{request.object.metadata.annotations.name || 'web'}}"}}}}]
warns: takes an annotation literally in Stile
patch: []
---
name: an annotation in a selector
rules:
  - context: [{name: peers, apiCall: {urlPath: "/api/v1/pods?labelSelector=app={{request.object.metadata.annotations.app || ''}}"}}]
    validate: {pattern: {metadata: {name: web}}}
warns: pastes an annotation into a selector
patch: []
---
name: a limit that passed when it was absent
rules: [{validate: {pattern: {spec: {=(overhead): {memory: <1Gi}}}}}]
warns: write `=(memory)` if it may be left out
patch: []
---
name: a list pattern with a second entry
rules: [{validate: {pattern: {spec: {containers: [{name: '?*'}, {image: '?*'}]}}}}]
warns: has several items
patch: []
---
name: a field of an item with no default
rules:
  - validate:
      foreach: [{list: request.object.spec.volumes, deny: {conditions: [{key: '{{element.hostPath.path}}', operator: Equals, value: /}]}}]
warns: is an error for any item that lacks it
patch: []
---
name: a filter that fails for an item without the field
rules: [{validate: {foreach: [{list: "request.object.spec.volumes[?ends_with(nfs.server, '.lan')]", pattern: {name: lan}}]}}]
warns: but Kyverno then checked no item
patch: []
---
name: a mutation of a list that may be absent
rules: [{mutate: {foreach: [{list: request.object.spec.volumes, patchStrategicMerge: {metadata: {labels: {a: b}}}}]}}]
patch: []
---
name: a deny that Kyverno tolerated on UPDATE
rules: [{match: {resources: {kinds: [Secret]}}, validate: {deny: {}}}]
warns: 'spec.rules[0].validate: denies an UPDATE in Stile'
patch: []
---
name: their near relations have the same answers in Kyverno, and draw no warning
spec: {background: false}
rules:
  - {match: {resources: {kinds: [Secret], operations: [UPDATE]}}, validate: {deny: {}}}
  - {match: {resources: {kinds: [Secret]}, subjects: [{kind: Group, name: dev}]}, validate: {deny: {}}}
  - {match: {resources: {kinds: [Secret]}}, validate: {allowExistingViolations: false, deny: {}}}
  - validate: {deny: {conditions: [{key: '{{request.operation}}', operator: AnyIn, value: [UPDATE, DELETE]}]}}
  - validate:
      deny:
        conditions:
          any:
            - {key: '{{length(request.object.metadata.labels.app)}}', operator: Equals, value: 0}
            - {key: "{{request.object.spec.overhead.cpu || '0'}}", operator: GreaterThan, value: '3'}
            - {key: '{{request.object.rules[].verbs[]}}', operator: AnyIn, value: [bind]}
  - validate: {pattern: {spec: {priority: <9, =(overhead): {=(memory): <1Gi, cpu: '>=1m'}, ^(containers): [{name: app}, {name: proxy}]}}}
  - validate:
      foreach:
        - {list: "request.object.spec.volumes[?contains(keys(@), 'nfs')]", pattern: {name: '{{element.nfs.server}}'}}
        - {list: "request.object.spec.containers[?starts_with(name, 'a')]", pattern: {name: app}}
        - {list: request.object.spec.containers, pattern: {name: '{{element.lifecycle.name || element.name}}'}}
  - mutate: {foreach: [{list: 'request.object.spec.volumes[]', patchStrategicMerge: {metadata: {labels: {a: b}}}}]}
patch: []
codes: [blocks-delete]
