apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: deletion-protection
spec:
  description: |
    Refuses to delete objects that are labelled as protected.
    By default the label is `stile.dev/protected: "true"`. It guards against accidents: whoever may edit the object can
    take the label off, and then delete it. With `selector: {}` every object of the kinds is protected, and only a waiver helps.
    A Namespace that holds a protected object stays Terminating when it is deleted, and loses all else, so protect it too.
    A protected Pod is not evicted either, so `kubectl drain` fails for it. The kubelet still removes one that is terminating.
  parameters:
    type: object
    required: [kinds]
    properties:
      kinds:
        description: Each is KIND or GROUP/VERSION/KIND.
        type: array
        minItems: 1
        items: {type: string, pattern: "^([a-z0-9.-]*/){0,2}[A-Z][A-Za-z0-9]*$"}
        example: [PersistentVolumeClaim, apps/v1/StatefulSet]
      namespaces:
        description: Only these namespaces, where `*` stands for any text. With none, all.
        type: array
        items: &namespace {type: string, pattern: "^[a-z0-9*-]+$"}
        default: []
      excludeNamespaces:
        description: Never these namespaces, where `*` stands for any text.
        type: array
        items: *namespace
        default: []
      namespaceSelector:
        description: Only namespaces with these labels, and the objects in them.
        type: object
        properties: &selector
          matchLabels:
            description: Labels that must have these values.
            type: object
            additionalProperties: {type: string, pattern: "^[A-Za-z0-9._-]*$"}
          matchExpressions:
            description: Tests that must all hold, as in any label selector.
            type: array
            items:
              type: object
              required: [key, operator]
              properties:
                key: {description: The label., type: string}
                operator: {description: The test., type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                values: {description: For In and NotIn., type: array, items: {type: string}, default: []}
      selector:
        description: Only objects with these labels.
        type: object
        properties: *selector
        default:
          matchLabels: {stile.dev/protected: "true"}
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: deletion-protection
          match:
            any:
              - resources:
                  kinds: {{kinds}}
                  operations: [DELETE]
                  namespaces: {{namespaces}}
                  {{#if namespaceSelector}}
                  namespaceSelector: {{namespaceSelector}}
                  {{/if}}
                  {{#if selector}}
                  selector: {{selector}}
                  {{/if}}
              # A namespaceSelector never matches a Namespace, so its own labels are tested.
              {{#if namespaceSelector}}
              {{#each kinds}}
              {{#if (or (eq this "Namespace") (eq this "v1/Namespace") (eq this "/v1/Namespace"))}}
              - resources:
                  kinds: [/v1/Namespace]
                  operations: [DELETE]
                  namespaces: {{@root.namespaces}}
                  selector:
                    {{#if @root.selector.matchLabels}}
                    matchLabels: {{@root.selector.matchLabels}}
                    {{/if}}
                    matchExpressions:
                      {{#each @root.selector.matchExpressions}}
                      - {{this}}
                      {{/each}}
                      {{#each @root.namespaceSelector.matchExpressions}}
                      - {{this}}
                      {{/each}}
                      {{#each @root.namespaceSelector.matchLabels}}
                      - {key: {{@key}}, operator: In, values: [{{this}}]}
                      {{/each}}
              {{/if}}
              {{/each}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          validate:
            failureAction: Enforce
            message: |-
              \{{ request.kind.kind }} \{{ request.oldObject.metadata.name }} is protected from deletion{{#if selector}} by its labels{{/if}}
            deny: {}
