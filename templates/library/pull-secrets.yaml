apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: pull-secrets
spec:
  description: |
    Adds image pull secrets to Pods.
    It changes each new Pod, whoever makes it, and appends to the secrets that are there. Controllers' templates stay as they
    are, because a Pod that arrives with a pull secret is not given those of its ServiceAccount.
    The Secrets must exist in the Pod's namespace.
  parameters:
    type: object
    required: [secrets]
    properties:
      secrets:
        description: The names of the Secrets.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string, maxLength: 253, pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"}
        example: [registry-login]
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
        description: Only Pods with these labels.
        type: object
        properties: *selector
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: pull-secrets
          match:
            resources:
              kinds: [/v1/Pod]
              operations: [CREATE]
              namespaces: {{namespaces}}
              {{#if namespaceSelector}}
              namespaceSelector: {{namespaceSelector}}
              {{/if}}
              {{#if selector}}
              selector: {{selector}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          preconditions:
            # A mirror Pod only reports what a Node runs.
            - key: |-
                \{{ !(request.object.metadata.annotations."kubernetes.io/config.mirror") }}
              operator: Equals
              value: true
          mutate:
            foreach:
              - list: |-
                  {{jmespath secrets}}
                preconditions:
                  all:
                    - key: |-
                        \{{ !contains(request.object.spec.imagePullSecrets[].name || `[]`, element) }}
                      operator: Equals
                      value: true
                patchesJson6902: |-
                  - op: add
                    path: "/spec/imagePullSecrets/-"
                    value: {name: "\{{ element }}"}
