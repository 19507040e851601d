# Patterns for the policies that select other kinds. API_VERSION, KIND and NUMBER differ from copy to copy.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: contact-NUMBER, namespace: shop}
spec:
  type: Patch
  match:
    - {select: $.kind, matchValue: KIND}
    - {select: $.metadata.labels.app, matchValue: app-NUMBER}
  patch: [{op: add, path: /metadata/annotations/contact, value: '{{ .Target.metadata.name }}@team-NUMBER.example.com'}]
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: retired-NUMBER, namespace: shop}
spec:
  type: Reject
  rejectMessage: product NUMBER is retired
  match:
    - {select: $.kind, matchValue: KIND}
    - {select: $.metadata.name, matchRegex: '^product-NUMBER-[a-z]+$'}
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: contact-NUMBER}
spec:
  resourceSelectors: [{apiVersion: API_VERSION, kind: KIND, labelSelector: {matchLabels: {app: app-NUMBER}}}]
  overrideRules:
    - targetOperations: [CREATE]
      overriders:
        template: {type: annotations, operation: add, path: contact, value: {string: help@team-NUMBER.example.com}}
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata: {name: retired-NUMBER}
spec:
  resourceSelectors: [{apiVersion: API_VERSION, kind: KIND}]
  validateRules:
    - targetOperations: [CREATE]
      cue: |-
        object: _ @tag(object)
        validate: {valid: object.metadata.name !~ "^product-NUMBER-[a-z]+$", reason: "product NUMBER is retired"}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: contact-NUMBER}
spec:
  background: false
  rules:
    - name: contact
      match: {any: [{resources: {kinds: [KIND], selector: {matchLabels: {app: app-NUMBER}}}}]}
      mutate:
        patchStrategicMerge:
          metadata: {annotations: {contact: "{{ request.object.metadata.name }}@team-NUMBER.example.com"}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: retired-NUMBER}
spec:
  background: false
  rules:
    - name: retired
      match: {any: [{resources: {kinds: [KIND]}}]}
      validate:
        failureAction: Enforce
        message: product NUMBER is retired
        deny:
          conditions:
            any: [{key: "{{ regex_match('^product-NUMBER-[a-z]+$', request.object.metadata.name) }}", operator: Equals, value: true}]
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: contact-NUMBER}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["GROUP"], apiVersions: [v1], resources: [PLURAL], operations: [CREATE]}]
    objectSelector: {matchLabels: {app: app-NUMBER}}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |-
          Object{metadata: Object.metadata{annotations: {'contact': object.metadata.name + '@team-NUMBER.example.com'}}}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: retired-NUMBER}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["GROUP"], apiVersions: [v1], resources: [PLURAL], operations: [CREATE]}]
  validations:
    - expression: |-
        !object.metadata.name.matches('^product-NUMBER-[a-z]+$')
      message: product NUMBER is retired
