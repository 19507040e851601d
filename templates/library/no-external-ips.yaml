apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: no-external-ips
spec:
  description: |
    Refuses Services with external IPs.
    Whoever can set `spec.externalIPs` can take over the cluster's traffic to that address.
  parameters:
    type: object
    properties:
      allowed:
        description: Addresses that may be used, spelt as in the Service. No ranges.
        type: array
        items: {type: string, pattern: "^[0-9A-Fa-f:.]+$"}
        default: []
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
        properties:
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
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: no-external-ips
          match:
            resources:
              kinds: [/v1/Service]
              operations: [CREATE, UPDATE]
              namespaces: {{namespaces}}
              {{#if namespaceSelector}}
              namespaceSelector: {{namespaceSelector}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          context:
            # Two lists of sentences: what is wrong with the object, and with the one that it replaces.
            - name: faults
              variable:
                jmesPath: |-
                  map(&(
                    (spec.externalIPs || `[]`)
                    | [?!contains({{jmespath allowed}}, @)].join(' ', ['the external IP', @, 'is not allowed'])
                  ), [request.object, request.oldObject || `{}`])
            # The first list less the second, so that an update may keep a fault but not add one.
            - name: added
              variable:
                jmesPath: |-
                  values(merge(object_from_lists(faults[0], faults[0]), object_from_lists(faults[1], `[]`))) | [?@]
          validate:
            failureAction: Enforce
            allowExistingViolations: false
            message: |-
              \{{ join('; ', added) }}
            deny:
              conditions:
                - {key: '\{{ length(added) }}', operator: GreaterThan, value: 0}
