# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustervalidatepolicies.policy.kcloudlabs.io
spec:
  group: policy.kcloudlabs.io
  names:
    categories:
    - stile
    kind: ClusterValidatePolicy
    plural: clustervalidatepolicies
    shortNames:
    - cvp
    singular: clustervalidatepolicy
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
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: Message
      priority: 1
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Warnings\")].message"
      name: Warnings
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A ClusterValidatePolicy refuses objects anywhere in the cluster.
        properties:
          spec:
            description: Which objects to check, and how.
            properties:
              resourceSelectors:
                description: "The objects that the policy applies to: those that any one selector matches. None means all."
                items:
                  description: Picks objects of one kind. Everything is compared exactly, without wildcards.
                  properties:
                    apiVersion:
                      description: The API version, such as v1 or apps/v1.
                      type: string
                    fieldSelector:
                      description: Only objects with these field values.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: Tests with an operator.
                          items:
                            description: One test on a field.
                            properties:
                              field:
                                description: A dotted path. All that follows .annotations. or metadata.labels. is one key.
                                type: string
                              operator:
                                description: In, NotIn, Exists or DoesNotExist. Any other matches nothing.
                                type: string
                              value:
                                description: The values for In and NotIn. Under NotIn an absent field counts as the empty string.
                                items:
                                  type: string
                                type: array
                              values:
                                description: Another name for value, added by Stile.
                                items:
                                  type: string
                                type: array
                            required:
                            - field
                            - operator
                            type: object
                          type: array
                        matchFields:
                          additionalProperties:
                            type: string
                          description: Fields, and the value that each must have.
                          type: object
                      type: object
                    kind:
                      description: The kind, such as Pod.
                      type: string
                    labelSelector:
                      description: Only objects with these labels. A malformed selector matches nothing.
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
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                    name:
                      description: Only the object of this name. It switches labelSelector and fieldSelector off.
                      nullable: true
                      type: string
                    namespace:
                      description: Only objects of this namespace.
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                type: array
              validateRules:
                description: The checks, in order. The first denial ends the request.
                items:
                  description: One check, and the operations that it runs on. The template runs before the CUE.
                  properties:
                    cue:
                      description: |-
                        A CUE program that reads the fields object and oldObject and gives validate, a struct of valid and
                        reason.
                      nullable: true
                      type: string
                    renderedCue:
                      description: Accepted for policies that kinitiras stored. Stile neither reads nor writes it.
                      nullable: true
                      type: string
                    targetOperations:
                      description: CREATE, UPDATE, DELETE or CONNECT. None, or *, means the first three.
                      items:
                        type: string
                      type: array
                    template:
                      description: A common check, described by its parameters.
                      nullable: true
                      properties:
                        condition:
                          description: The payload of type condition.
                          nullable: true
                          properties:
                            affectMode:
                              description: What it means that a comparison holds.
                              enum:
                              - reject
                              - allow
                              nullable: true
                              type: string
                            cond:
                              description: How the two sides are compared.
                              enum:
                              - Equal
                              - NotEqual
                              - Exist
                              - NotExist
                              - In
                              - NotIn
                              - Gt
                              - Gte
                              - Lt
                              - Lte
                              nullable: true
                              type: string
                            dataRef:
                              description: Where to read the left side.
                              nullable: true
                              properties:
                                from:
                                  description: A document that a value can be read from.
                                  enum:
                                  - current
                                  - old
                                  - k8s
                                  - owner
                                  - http
                                  nullable: true
                                  type: string
                                http:
                                  description: "The request to make, with from: http."
                                  nullable: true
                                  properties:
                                    auth:
                                      description: The bearer token to send.
                                      nullable: true
                                      properties:
                                        authUrl:
                                          description: Where to POST for a token, with username and password.
                                          nullable: true
                                          type: string
                                        expireAt:
                                          description: When that stored token expires.
                                          format: date-time
                                          nullable: true
                                          type: string
                                        expireDuration:
                                          description: How long a fetched token lasts if the reply does not say, such as 10m.
                                          nullable: true
                                          type: string
                                        password:
                                          description: The password for authUrl.
                                          nullable: true
                                          type: string
                                        staticToken:
                                          description: A fixed token.
                                          nullable: true
                                          type: string
                                        token:
                                          description: A token that kinitiras fetched and stored.
                                          nullable: true
                                          type: string
                                        username:
                                          description: The user name for authUrl.
                                          nullable: true
                                          type: string
                                      type: object
                                    body:
                                      description: Any JSON value, sent as the body.
                                      x-kubernetes-preserve-unknown-fields: true
                                    header:
                                      additionalProperties:
                                        type: string
                                      description: Headers to send.
                                      type: object
                                    method:
                                      description: An HTTP method.
                                      enum:
                                      - GET
                                      - POST
                                      nullable: true
                                      type: string
                                    params:
                                      additionalProperties:
                                        type: string
                                      description: Query parameters. Their values may hold placeholders.
                                      type: object
                                    url:
                                      description: The URL. It may hold placeholders such as {{metadata.name}}.
                                      nullable: true
                                      type: string
                                  type: object
                                k8s:
                                  description: "The object to read, with from: k8s."
                                  nullable: true
                                  properties:
                                    apiVersion:
                                      description: The API version, such as v1 or apps/v1.
                                      type: string
                                    fieldSelector:
                                      description: Only objects with these field values.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: Tests with an operator.
                                          items:
                                            description: One test on a field.
                                            properties:
                                              field:
                                                description: A dotted path. All that follows .annotations. or metadata.labels. is one key.
                                                type: string
                                              operator:
                                                description: In, NotIn, Exists or DoesNotExist. Any other matches nothing.
                                                type: string
                                              value:
                                                description: The values for In and NotIn. Under NotIn an absent field counts as the empty string.
                                                items:
                                                  type: string
                                                type: array
                                              values:
                                                description: Another name for value, added by Stile.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - field
                                            - operator
                                            type: object
                                          type: array
                                        matchFields:
                                          additionalProperties:
                                            type: string
                                          description: Fields, and the value that each must have.
                                          type: object
                                      type: object
                                    kind:
                                      description: The kind, such as Pod.
                                      type: string
                                    labelSelector:
                                      description: Only objects with these labels. A malformed selector matches nothing.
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
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                    name:
                                      description: Only the object of this name. It switches labelSelector and fieldSelector off.
                                      nullable: true
                                      type: string
                                    namespace:
                                      description: Only objects of this namespace.
                                      nullable: true
                                      type: string
                                  required:
                                  - apiVersion
                                  - kind
                                  type: object
                                path:
                                  description: Where the value is in it, as /spec/replicas or spec.replicas.
                                  nullable: true
                                  type: string
                              type: object
                            message:
                              description: The text of the denial.
                              nullable: true
                              type: string
                            value:
                              description: The right side, if valueRef is not given.
                              nullable: true
                              properties:
                                boolean:
                                  description: true or false.
                                  nullable: true
                                  type: boolean
                                float:
                                  description: A decimal number, in a string.
                                  nullable: true
                                  type: string
                                floatSlice:
                                  description: A list of decimal numbers, each in a string.
                                  items:
                                    type: string
                                  type: array
                                integer:
                                  description: A whole number.
                                  format: int64
                                  nullable: true
                                  type: integer
                                integerSlice:
                                  description: A list of whole numbers.
                                  items:
                                    format: int64
                                    type: integer
                                  type: array
                                string:
                                  description: A text.
                                  nullable: true
                                  type: string
                                stringMap:
                                  additionalProperties:
                                    type: string
                                  description: A map of texts.
                                  type: object
                                stringSlice:
                                  description: A list of texts.
                                  items:
                                    type: string
                                  type: array
                              type: object
                            valueProcess:
                              description: Arithmetic on the right side, before the comparison.
                              nullable: true
                              properties:
                                operation:
                                  description: One of + - * /.
                                  nullable: true
                                  type: string
                                operationWith:
                                  description: "The operand: an integer, a number in a string, or a percentage."
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                              type: object
                            valueRef:
                              description: Where to read the right side.
                              nullable: true
                              properties:
                                from:
                                  description: A document that a value can be read from.
                                  enum:
                                  - current
                                  - old
                                  - k8s
                                  - owner
                                  - http
                                  nullable: true
                                  type: string
                                http:
                                  description: "The request to make, with from: http."
                                  nullable: true
                                  properties:
                                    auth:
                                      description: The bearer token to send.
                                      nullable: true
                                      properties:
                                        authUrl:
                                          description: Where to POST for a token, with username and password.
                                          nullable: true
                                          type: string
                                        expireAt:
                                          description: When that stored token expires.
                                          format: date-time
                                          nullable: true
                                          type: string
                                        expireDuration:
                                          description: How long a fetched token lasts if the reply does not say, such as 10m.
                                          nullable: true
                                          type: string
                                        password:
                                          description: The password for authUrl.
                                          nullable: true
                                          type: string
                                        staticToken:
                                          description: A fixed token.
                                          nullable: true
                                          type: string
                                        token:
                                          description: A token that kinitiras fetched and stored.
                                          nullable: true
                                          type: string
                                        username:
                                          description: The user name for authUrl.
                                          nullable: true
                                          type: string
                                      type: object
                                    body:
                                      description: Any JSON value, sent as the body.
                                      x-kubernetes-preserve-unknown-fields: true
                                    header:
                                      additionalProperties:
                                        type: string
                                      description: Headers to send.
                                      type: object
                                    method:
                                      description: An HTTP method.
                                      enum:
                                      - GET
                                      - POST
                                      nullable: true
                                      type: string
                                    params:
                                      additionalProperties:
                                        type: string
                                      description: Query parameters. Their values may hold placeholders.
                                      type: object
                                    url:
                                      description: The URL. It may hold placeholders such as {{metadata.name}}.
                                      nullable: true
                                      type: string
                                  type: object
                                k8s:
                                  description: "The object to read, with from: k8s."
                                  nullable: true
                                  properties:
                                    apiVersion:
                                      description: The API version, such as v1 or apps/v1.
                                      type: string
                                    fieldSelector:
                                      description: Only objects with these field values.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: Tests with an operator.
                                          items:
                                            description: One test on a field.
                                            properties:
                                              field:
                                                description: A dotted path. All that follows .annotations. or metadata.labels. is one key.
                                                type: string
                                              operator:
                                                description: In, NotIn, Exists or DoesNotExist. Any other matches nothing.
                                                type: string
                                              value:
                                                description: The values for In and NotIn. Under NotIn an absent field counts as the empty string.
                                                items:
                                                  type: string
                                                type: array
                                              values:
                                                description: Another name for value, added by Stile.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - field
                                            - operator
                                            type: object
                                          type: array
                                        matchFields:
                                          additionalProperties:
                                            type: string
                                          description: Fields, and the value that each must have.
                                          type: object
                                      type: object
                                    kind:
                                      description: The kind, such as Pod.
                                      type: string
                                    labelSelector:
                                      description: Only objects with these labels. A malformed selector matches nothing.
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
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels map is equivalent to an element of matchExpressions, whose key field is "key", the operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                    name:
                                      description: Only the object of this name. It switches labelSelector and fieldSelector off.
                                      nullable: true
                                      type: string
                                    namespace:
                                      description: Only objects of this namespace.
                                      nullable: true
                                      type: string
                                  required:
                                  - apiVersion
                                  - kind
                                  type: object
                                path:
                                  description: Where the value is in it, as /spec/replicas or spec.replicas.
                                  nullable: true
                                  type: string
                              type: object
                          type: object
                        type:
                          description: The kind of a check.
                          enum:
                          - condition
                          nullable: true
                          type: string
                      type: object
                  type: object
                type: array
            required:
            - validateRules
            type: object
          status:
            description: What Stile made of the policy. Stile writes this, and never the spec.
            nullable: true
            properties:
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
        required:
        - spec
        title: ClusterValidatePolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
