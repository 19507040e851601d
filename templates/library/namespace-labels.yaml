apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: namespace-labels
spec:
  description: |
    Copies labels from the Namespace to what is created in it.
    By default it labels each new Pod, whoever makes it. It sets an object's own labels, and never those of a pod template.
    A label that the object has keeps its value, and one that the Namespace lacks is passed over.
    Later changes to the Namespace reach only later objects.
  parameters:
    type: object
    required: [labels]
    properties:
      labels:
        description: The keys of the labels to copy.
        type: array
        minItems: 1
        items:
          type: string
          pattern: "^([a-z0-9.-]{1,253}/)?[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$"
        example: [team, example.com/cost-centre]
      kinds:
        description: Each is KIND or GROUP/VERSION/KIND.
        type: array
        minItems: 1
        items: {type: string, pattern: "^([a-z0-9.-]*/){0,2}[A-Z][A-Za-z0-9]*$"}
        default: [/v1/Pod]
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
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
        # Early, so that other policies can select by these labels.
        stile.dev/tier: "-2"
    spec:
      rules:
        - name: namespace-labels
          match:
            resources:
              kinds: {{kinds}}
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
          context:
            - name: home
              apiCall:
                urlPath: /api/v1/namespaces/\{{ request.namespace }}?resourceVersion=0
          preconditions:
            # An object that has all the labels needs no look-up.
            - key: |-
                \{{ request.namespace != '' && request.kind.kind != 'Namespace'
                  && length(keys(merge(object_from_lists({{jmespath labels}}, `[]`), request.object.metadata.labels || `{}`)))
                    > length(request.object.metadata.labels || `{}`) }}
              operator: Equals
              value: true
          mutate:
            foreach:
              - list: |-
                  items(home.metadata.labels || `{}`, 'key', 'value')[?contains({{jmespath labels}}, key)]
                preconditions:
                  all:
                    - key: |-
                        \{{ lookup(request.object.metadata.labels || `{}`, element.key) == `null` }}
                      operator: Equals
                      value: true
                patchesJson6902: |-
                  - op: add
                    path: "/metadata/labels/\{{ replace_all(element.key, '/', '~1') }}"
                    value: "\{{ element.value }}"
