# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustertemplatepolicies.stile.dev
spec:
  group: stile.dev
  names:
    categories:
    - stile
    kind: ClusterTemplatePolicy
    plural: clustertemplatepolicies
    shortNames:
    - ctpol
    singular: clustertemplatepolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.template"
      name: Template
      type: string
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
        description: A ClusterTemplatePolicy puts a template in force for the whole cluster.
        properties:
          spec:
            description: The spec of a ClusterTemplatePolicy.
            properties:
              match:
                description: Keeps the template's policies to some namespaces and objects. All that is given must hold.
                nullable: true
                properties:
                  excludeNamespaces:
                    description: Never these namespaces, where * stands for any text.
                    items:
                      type: string
                    type: array
                  namespaceSelector:
                    description: Only namespaces with these labels, and the objects in them.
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
                  namespaces:
                    description: Only these namespaces, where * stands for any text. With none, all.
                    items:
                      type: string
                    type: array
                  objectSelector:
                    description: Only objects that have these labels, or had them before an update. Whoever writes an object chooses its labels.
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
                type: object
              parameters:
                description: As the template's schema describes them.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              template:
                description: The name of a PolicyTemplate, or of a built-in one. `stile templates` lists those.
                type: string
            required:
            - template
            type: object
          status:
            description: What Stile made of the policy. Stile writes this, and never the spec.
            nullable: true
            properties:
              awaitedTemplate:
                description: While an instance's template is changing, the uid and the generation that the template is to have.
                nullable: true
                type: string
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
                    type: array
                type: object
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
              lastValid:
                description: |-
                  While an instance does not fit its template, the last versions of the two that did. Stile goes by them after a
                  restart. They are encrypted, since a template may hold credentials.
                nullable: true
                type: string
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
              selection:
                description: What an instance of a template last selected. Stile uses this if the template is gone after a restart.
                nullable: true
                type: string
              selectionSignature:
                description: Shows that Stile wrote the selection of a TemplatePolicy.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: ClusterTemplatePolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
