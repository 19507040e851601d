# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: generatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  names:
    categories:
    - kyverno
    - stile
    kind: GeneratingPolicy
    plural: generatingpolicies
    shortNames:
    - gpol
    singular: generatingpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.mode"
      name: Mode
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A GeneratingPolicy creates objects anywhere in the cluster, with CEL.
        properties:
          spec:
            description: The spec of a GeneratingPolicy.
            properties:
              evaluation:
                description: When the policy runs, and what becomes of its objects.
                nullable: true
                properties:
                  admission:
                    description: Stile runs a policy only if this is enabled, which is the default.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether it is on.
                        nullable: true
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  generateExisting:
                    description: Whether triggers that are older than the policy count too. The default is false.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether it is on.
                        nullable: true
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  orphanDownstreamOnPolicyDelete:
                    description: Whether synchronized objects stay when the policy is deleted. The default is false.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether it is on.
                        nullable: true
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  synchronize:
                    description: Whether the objects are kept as the policy wants them, and deleted when it no longer does. The default is false.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether it is on.
                        nullable: true
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              generate:
                description: The expressions that create objects, in order.
                items:
                  description: One step in creating objects.
                  properties:
                    expression:
                      description: An expression that calls generator.Apply with a namespace and a list of objects.
                      type: string
                  required:
                  - expression
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              matchConditions:
                description: The policy is skipped if one of these is false.
                items:
                  description: A test that a request must pass for a policy to apply.
                  properties:
                    expression:
                      description: A CEL expression that gives true or false.
                      type: string
                    name:
                      description: The name of the condition, for messages.
                      type: string
                  required:
                  - expression
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              matchConstraints:
                description: The triggers. It must have a resource rule.
                nullable: true
                properties:
                  excludeResourceRules:
                    description: A request must match none of these rules.
                    items:
                      description: Some operations on some resources.
                      properties:
                        apiGroups:
                          description: The API groups. The core group is "", and * is any.
                          items:
                            type: string
                          type: array
                        apiVersions:
                          description: The versions, or * for any.
                          items:
                            type: string
                          type: array
                        operations:
                          description: The operations, or * for any.
                          items:
                            description: What a request does.
                            enum:
                            - CREATE
                            - UPDATE
                            - DELETE
                            - CONNECT
                            - "*"
                            type: string
                          type: array
                        resourceNames:
                          description: The exact names of the objects. Without any, every name matches.
                          items:
                            type: string
                          type: array
                        resources:
                          description: The plural names, such as pods or pods/exec. A * alone covers no subresource.
                          items:
                            type: string
                          type: array
                        scope:
                          description: Where the resources of a rule live.
                          enum:
                          - Cluster
                          - Namespaced
                          - "*"
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  matchPolicy:
                    description: How a rule matches the version of a request.
                    enum:
                    - Exact
                    - Equivalent
                    nullable: true
                    type: string
                  namespaceSelector:
                    description: |-
                      The labels of the object's namespace, or of the object if it is a Namespace. Other cluster-scoped objects
                      always match.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                        items:
                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  objectSelector:
                    description: The labels that the new object or the old one must have.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector requirements. The requirements are ANDed.
                        items:
                          description: A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: operator represents a key's relationship to a set of values. Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: values is an array of string values. If the operator is In or NotIn, the values array must be non-empty. If the operator is Exists or DoesNotExist, the values array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  resourceRules:
                    description: A request must match one of these rules.
                    items:
                      description: Some operations on some resources.
                      properties:
                        apiGroups:
                          description: The API groups. The core group is "", and * is any.
                          items:
                            type: string
                          type: array
                        apiVersions:
                          description: The versions, or * for any.
                          items:
                            type: string
                          type: array
                        operations:
                          description: The operations, or * for any.
                          items:
                            description: What a request does.
                            enum:
                            - CREATE
                            - UPDATE
                            - DELETE
                            - CONNECT
                            - "*"
                            type: string
                          type: array
                        resourceNames:
                          description: The exact names of the objects. Without any, every name matches.
                          items:
                            type: string
                          type: array
                        resources:
                          description: The plural names, such as pods or pods/exec. A * alone covers no subresource.
                          items:
                            type: string
                          type: array
                        scope:
                          description: Where the resources of a rule live.
                          enum:
                          - Cluster
                          - Namespaced
                          - "*"
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              variables:
                description: Values that the expressions under generate can read.
                items:
                  description: A value that later expressions read as variables.NAME. It is computed when it is first read.
                  properties:
                    expression:
                      description: A CEL expression, which can read the variables before this one.
                      type: string
                    name:
                      description: The name of the variable, which must be an identifier.
                      type: string
                  required:
                  - expression
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              webhookConfiguration:
                description: How the API server calls for the policy.
                nullable: true
                properties:
                  timeoutSeconds:
                    description: Kept, but it has no effect in Stile.
                    format: int32
                    nullable: true
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: What Stile made of the policy. Stile writes this, and never the spec.
            nullable: true
            properties:
              background:
                description: How far Stile has got with the rules that generate and change other objects.
                nullable: true
                properties:
                  coveredGeneration:
                    description: The last generation of the policy that has been run for all stored triggers.
                    format: int64
                    nullable: true
                    type: integer
                  handledUntil:
                    description: The rules that run once have run for the triggers that were created up to this time.
                    format: date-time
                    nullable: true
                    type: string
                  rules:
                    default: []
                    description: When each rule began to apply.
                    items:
                      description: When a background rule began to apply.
                      properties:
                        name:
                          description: The name of the rule.
                          type: string
                        resourceVersion:
                          default: ""
                          description: The policy's resourceVersion at that time, which tells about the triggers of the same second.
                          type: string
                        since:
                          description: A trigger that is older than this counts as an existing one.
                          format: date-time
                          type: string
                      required:
                      - name
                      - since
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              conditionStatus:
                description: The same verdict, where tools that know Kyverno's CEL policies look for it.
                nullable: true
                properties:
                  conditions:
                    description: A copy of status.conditions.
                    items:
                      description: Condition contains details for one aspect of the current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: message is a human readable message indicating details about the transition. This may be an empty string.
                          type: string
                        observedGeneration:
                          description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                          format: int64
                          type: integer
                        reason:
                          description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                          type: string
                        status:
                          description: status of the condition, one of True, False, Unknown.
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  message:
                    description: The message of the Ready condition.
                    nullable: true
                    type: string
                  ready:
                    description: Whether the Ready condition is True.
                    nullable: true
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
              conditions:
                description: |-
                  Ready is True once the policy is loaded and the API server has been told to call Stile for it.
                  Otherwise its message says what is wrong. Warnings is there while a valid policy has any.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              mode:
                description: "The mode in force: enforce, warn or audit. A policy whose rules differ has several, as in enforce,audit."
                nullable: true
                type: string
              observedGeneration:
                description: The generation of the policy that this status describes.
                format: int64
                nullable: true
                type: integer
              renderedRules:
                description: |-
                  The rules that the policy's templates were rendered to, without credentials. It is for reading: its
                  format may change.
                nullable: true
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: GeneratingPolicy
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: ".status.mode"
      name: Mode
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A GeneratingPolicy creates objects anywhere in the cluster, with CEL.
        properties:
          spec:
            description: As in v1.
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: As in v1.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: GeneratingPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: ".status.mode"
      name: Mode
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A GeneratingPolicy creates objects anywhere in the cluster, with CEL.
        properties:
          spec:
            description: As in v1.
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: As in v1.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: GeneratingPolicy
        type: object
    served: true
    storage: false
    subresources:
      status: {}
