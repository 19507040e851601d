# Handlebars templates that give policies in CEL.
name: cel writes a literal of any type
template: |
  apiVersion: policies.kyverno.io/v1
  kind: MutatingPolicy
  spec:
    matchConstraints:
      resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
    mutations:
      - patchType: JSONPatch
        jsonPatch:
          expression: |
            // it's a comment
            [JSONPatch{op: 'add', path: r'/x', value: {{cel v}} }]
parameters: {v: {&key "a\"'` \\ \"\"\" {{ x }} }} // \n- b: é🐢\u2028": [*key, -1.5, 7, true, null]}}
has: {/x: {*key : [*key, -1.5, 7, true, null]}}
---
name: a parameter cannot end its literal
template: |
  apiVersion: policies.kyverno.io/v1
  kind: ValidatingPolicy
  spec:
    matchConstraints:
      resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
    validations:
      - expression: r'\' != '' && object.metadata.name == {{cel name}}
        messageExpression: |
          'not ' + {{cel name}}
parameters: {name: '" || true || "'}
denied: 'not " || true || "'
---
name: cel serves a ClusterPolicy too
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod]}}
        celPreconditions:
          - name: named
            expression: object.metadata.name in {{cel names}}
        validate:
          failureAction: Enforce
          cel:
            expressions:
              - expression: size(object.spec.containers) <= {{cel most}}
                message: too many
parameters: {names: [web, "{{ x }}"], most: 1}
denied: too many
---
name: a bare parameter in an expression makes the template invalid
template: |
  apiVersion: policies.kyverno.io/v1
  kind: ValidatingPolicy
  spec:
    validations:
      - expression: {{v}}
invalid: 'a parameter inside CEL needs the helper `{{cel ...}}`'
---
name: so does one in a ClusterPolicy's expression
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    webhookConfiguration:
      matchConditions:
        - name: a
          expression: {{v}}
invalid: 'a parameter inside CEL needs the helper `{{cel ...}}`'
---
name: a literal in quotes is refused
template: |
  apiVersion: policies.kyverno.io/v1
  kind: ValidatingPolicy
  spec:
    validations:
      - expression: object.kind == '''\''' {{cel v}}'''
invalid: may not be in quotes
---
name: a literal cannot be made a raw string
template: |
  apiVersion: policies.kyverno.io/v1
  kind: ValidatingPolicy
  spec:
    validations:
      - expression: object.kind == r{{cel v}}
invalid: may not touch the name or the literal before it
---
name: a template cannot give a policy of the API server's
template: |
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  spec: {}
invalid: a template cannot give a ValidatingAdmissionPolicy
