# A line that ends in a comment must draw the warnings with those codes, and no other line may draw any.
apiVersion: api.kubemod.io/v1beta1
kind: ModRuleList
items:
- metadata: {name: also-on-delete}
  spec: {type: Reject, admissionOperations: [CREATE, DELETE], match: [{select: $.spec.hostPID == true}]} # blocks-delete
- metadata: {name: protection}
  spec: {type: Reject, admissionOperations: [UPDATE, DELETE], match: [{select: $.spec.hostPID == true}]}
- metadata: {name: only-warns, annotations: {stile.dev/mode: warn}}
  spec: {type: Reject, admissionOperations: [CREATE, DELETE], match: [{select: $.spec.hostPID == true}]}
- metadata: {name: replicas}
  spec: {type: Reject, match: [{select: $.kind, matchValue: Deployment}, {select: $.spec.replicas > 5}]} # scale-bypass
- metadata: {name: replicas-and-scale}
  spec: {type: Reject, match: [{select: $.kind, matchValues: [Deployment, Scale]}, {select: $.spec.replicas > 5}]}
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata: {name: deployments}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  validateRules:
  - {cue: "object: _ @tag(object)\nvalidate: valid: object.spec.replicas < 5"} # blocks-delete scale-bypass
  - {cue: "object: _ @tag(object)\nvalidate: valid: object.spec.replicas < 5", targetOperations: [CREATE]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: deployments}
spec:
  validationFailureAction: Enforce
  background: false
  rules:
  - name: deny # blocks-delete
    match: &deployments {resources: {kinds: [Deployment]}}
    validate: &paused {deny: {conditions: [{key: '{{ request.object.spec.paused || `false` }}', operator: Equals, value: true}]}}
  - name: with-operations
    match: {resources: {kinds: [Deployment], operations: [CREATE, UPDATE]}}
    validate: *paused
  - name: with-a-precondition
    match: *deployments
    preconditions: [{key: '{{ request.operation }}', operator: NotEquals, value: DELETE}]
    validate: *paused
  - name: limit # scale-bypass
    match: *deployments
    validate: {pattern: {spec: {replicas: '<=5'}}}
  - name: picked-by-replicas
    match: *deployments
    preconditions: [{key: '{{ request.object.spec.replicas }}', operator: GreaterThan, value: 2}]
    validate: {pattern: {metadata: {labels: {a: b}}}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: scale-in-another-rule}
spec:
  rules:
  - {name: a, match: {resources: {kinds: [Deployment]}}, validate: {pattern: {spec: {replicas: '<=5'}}}}
  - {name: b, match: {resources: {kinds: [Deployment/scale]}}, validate: {pattern: {spec: {=(replicas): '<=5'}}}}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: calls, namespace: shop}
spec:
  rules:
  - name: a
    match: {resources: {kinds: [Pod]}}
    context:
    - {name: a, apiCall: {urlPath: /api/v1/namespaces/other/configmaps}} # doubtful
    - {name: b, apiCall: {urlPath: '/api/v1/nodes/{{ request.name }}'}} # doubtful
    - {name: c, apiCall: {urlPath: /apis/apps/v1/deployments}} # doubtful
    - {name: d, apiCall: {urlPath: '/apis/apps/v1/namespaces/shop/deployments?limit=1'}}
    - {name: e, apiCall: {urlPath: '/api/v1/namespaces/{{ request.namespace }}/pods'}}
    - {name: f, apiCall: {urlPath: /api/v1/namespaces/shop}}
    validate: {pattern: {metadata: {name: a}}}
---
apiVersion: stile.dev/v1alpha1
kind: PolicyTemplateList
items:
- metadata: {name: required}
  spec: {kinds: [Deployment], cue: 'require: spec: replicas: <=5'} # scale-bypass
- metadata: {name: denied}
  spec: {kinds: [Deployment], cue: "object: _\ndeny: [if object.spec.replicas > 5 {\"no\"}]"} # scale-bypass
- metadata: {name: with-scale}
  spec: {kinds: [Deployment, Deployment/scale], cue: 'require: spec: replicas: <=5'}
