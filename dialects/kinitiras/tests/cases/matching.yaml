# Which objects and operations a policy applies to.
# In a case of several policies, those that must not match stand between those that must, since the denial lists them by name.
name: apiVersion and kind are compared exactly, and any one selector is enough
policies:
  - kind: ClusterValidatePolicy
    spec: {resourceSelectors: [{apiVersion: example.com/v1, kind: Widget}], validateRules: &deny [{cue: 'validate: valid: false'}]}
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: example.com/v1, kind: '*'}], validateRules: *deny}}
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: example.org/v1, kind: Widget}], validateRules: *deny}}
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: example.com/v1, kind: Gadget}], validateRules: *deny}}
  - kind: ClusterValidatePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}, {apiVersion: example.com/v1, kind: Widget}], validateRules: *deny}
resource: {apiVersion: example.com/v1, kind: Widget}
denied: p0; denied by ClusterValidatePolicy p4
---
name: a namespace and a name are compared exactly, and empty ones mean any
policies:
  - kind: ClusterValidatePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: default, name: web}], validateRules: &deny [{cue: 'validate: valid: false'}]}
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: shop}], validateRules: *deny}}
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, name: we*}], validateRules: *deny}}
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: default, name: api}, {apiVersion: v1, kind: Pod, namespace: shop, name: web}]
      validateRules: *deny
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: '', name: ''}], validateRules: *deny}}
denied: p0; denied by ClusterValidatePolicy p4
---
name: a name switches the label and field selectors off
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, name: web, labelSelector: {matchLabels: {app: other}}, fieldSelector: {matchFields: {kind: other}}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
denied: denied by ClusterValidatePolicy p0
warns: 'spec.resourceSelectors[0].name: switches labelSelector and fieldSelector off [no-effect]'
---
name: a label selector needs all of its labels, and an empty one matches
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {app: web}}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
  - kind: ClusterValidatePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {app: web, tier: gold}}}], validateRules: *deny}
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {}}], validateRules: *deny}}
denied: p0; denied by ClusterValidatePolicy p2
codes: [blocks-delete]
---
name: In and NotIn test a label, and NotIn holds for one that is absent
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: app, operator: In, values: [api, web]}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: app, operator: In, values: [api]}]}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: tier, operator: NotIn, values: [gold]}]}}]
      validateRules: *deny
denied: p0; denied by ClusterValidatePolicy p3
codes: [blocks-delete]
---
name: Exists and DoesNotExist test for a label
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: tier, operator: Exists}]}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: app, operator: DoesNotExist}]}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}]
      validateRules: *deny
denied: p0; denied by ClusterValidatePolicy p3
codes: [blocks-delete]
---
name: the label selector and the field selector must both hold
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {app: web}}, fieldSelector: {matchFields: {metadata.name: web}}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {app: web}}, fieldSelector: {matchFields: {metadata.name: api}}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {app: api}}, fieldSelector: {matchFields: {metadata.name: web}}}]
      validateRules: *deny
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}], validateRules: *deny}}
denied: p0; denied by ClusterValidatePolicy p3
codes: [blocks-delete]
---
name: In and NotIn test a field, and a map equals nothing
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: metadata.name, operator: In, value: [api, web]}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: metadata.name, operator: NotIn, value: [web]}]}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: metadata.labels, operator: In, value: ['{"app":"web"}', '']}]}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: metadata.name, operator: NotIn, value: ['', api]}]}}]
      validateRules: *deny
denied: p0; denied by ClusterValidatePolicy p3
codes: [blocks-delete]
---
name: a field's path goes through maps only
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: spec.containers, operator: Exists}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: spec.containers.0.name, operator: Exists}]}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: spec.containers, operator: DoesNotExist}]}}]
      validateRules: *deny
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: metadata.name.first, operator: DoesNotExist}]}}]
      validateRules: *deny
denied: p0; denied by ClusterValidatePolicy p3
codes: [blocks-delete]
---
name: a field that is null is absent
policies:
  - {kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own}]}}]}}
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: spec.own, operator: DoesNotExist}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
denied: denied by ClusterValidatePolicy p1
codes: [blocks-delete]
---
name: the key of an annotation may have dots, at any depth
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, fieldSelector: {matchFields: {spec.template.metadata.annotations.example.com/port: '80'}}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {metadata: {annotations: {example.com/port: '80'}}}}}
denied: denied by ClusterValidatePolicy p0
codes: [blocks-delete]
---
name: a boolean field matches as text, with a warning
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchFields: {spec.hostPID: 'true'}}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
resource: {spec: {hostPID: true}}
denied: denied by ClusterValidatePolicy p0
warns: 'matchFields[spec.hostPID]: matches a number or a boolean in Stile, which kinitiras never did [difference]'
---
name: values is read as well as value, with a warning
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: metadata.name, operator: In, value: [api], values: [web]}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
denied: denied by ClusterValidatePolicy p0
warns: 'matchExpressions[0].values: counts in Stile, but kinitiras dropped it and read only `value` [difference]'
---
name: an unknown field operator never matches, and says so
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchExpressions: [{field: metadata.name, operator: Exist}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
patch: []
warns: 'matchExpressions[0].operator: is no operator, so it never matches; did you mean `Exists`? [never-matches]'
---
name: label requirements that contradict each other are warned of
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {app: web}, matchExpressions: [{key: app, operator: NotIn, values: [web]}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
patch: []
warns: 'labelSelector: never matches: the requirements on the label `app` contradict each other'
---
name: a label cannot both exist and not exist
policies:
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: app, operator: Exists}, {key: app, operator: DoesNotExist}]}}]
      validateRules: &deny [{cue: 'validate: valid: false'}]
patch: []
warns: the requirements on the label `app` contradict each other
---
name: a kind with two letters swapped is warned of
policies:
  - kind: ClusterValidatePolicy
    spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deplyoment}], validateRules: &deny [{cue: 'validate: valid: false'}]}
patch: []
warns: 'spec.resourceSelectors[0].kind: never matches: there is no built-in kind `Deplyoment`; did you mean `Deployment`?'
---
name: a selector for only kube-node-lease is warned of
policies:
  - kind: ClusterValidatePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: kube-node-lease}], validateRules: &deny [{cue: 'validate: valid: false'}]}
patch: []
warns: 'spec.resourceSelectors: never matches in a cluster: Stile is not called for kube-node-lease'
---
name: an OverridePolicy that names its own namespace draws no warning
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: default}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own, value: x}]}}]
has: {/spec/own: x}
---
name: an OverridePolicy with no selectors leaves other namespaces alone, and says so
policies: [{kind: OverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own, value: x}]}}]}}]
resource: {metadata: {namespace: shop}}
patch: []
warns: 'spec.resourceSelectors: applies only to its own namespace, but in kinitiras to all'
---
name: an OverridePolicy never reaches an object with no namespace
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Namespace}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/a, value: x}]}}]
resource: {kind: Namespace, spec: null, metadata: {name: default}}
patch: []
warns: 'kind: never matches: a Namespace has no namespace, and this policy applies only to its own'
---
name: the object selector lets a labelled object through to the policies
policies:
  - {kind: ClusterValidatePolicy, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}], validateRules: &deny [{cue: 'validate: valid: false'}]}}
flags: --kinitiras-object-selector app=web
denied: denied by ClusterValidatePolicy p0
---
name: each rule has its own operations, and none means UPDATE too
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - {targetOperations: [CREATE], overriders: {plaintext: [{op: add, path: /metadata/labels/create, value: x}]}}
        - {targetOperations: [UPDATE], overriders: {plaintext: [{op: add, path: /metadata/labels/update, value: x}]}}
        - overriders: {plaintext: [{op: add, path: /metadata/labels/any, value: x}]}
old: {}
has: {/metadata/labels: {app: web, update: x, any: x}}
---
name: a star means DELETE too, with a warning
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{targetOperations: ['*'], cue: 'validate: valid: false'}]}}]
flags: --operation DELETE
denied: denied by ClusterValidatePolicy p0
warns: 'targetOperations[0]: `*` means CREATE, UPDATE and DELETE in Stile, but in kinitiras it never matched [difference]'
---
name: a check runs on CONNECT only if it says so
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - {targetOperations: [CONNECT], cue: 'validate: {valid: false, reason: "first"}'}
        - {cue: 'validate: {valid: false, reason: "unnamed"}'}
        - {targetOperations: [CREATE, CONNECT], cue: 'validate: {valid: false, reason: "last"}'}
flags: --operation CONNECT
denied: 'p0: first; denied by ClusterValidatePolicy p0: last'
---
name: an override only for DELETE is warned of
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{targetOperations: [DELETE], overriders: {plaintext: [{op: add, path: /spec/own, value: x}]}}]}
flags: --operation DELETE
patch: []
warns: 'spec.overrideRules[0].targetOperations: an override has an effect only on CREATE and UPDATE [no-effect]'
