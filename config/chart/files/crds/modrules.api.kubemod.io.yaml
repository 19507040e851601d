# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: modrules.api.kubemod.io
spec:
  group: api.kubemod.io
  names:
    categories:
    - stile
    kind: ModRule
    plural: modrules
    singular: modrule
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.type"
      name: Type
      type: string
    - jsonPath: ".spec.executionTier"
      name: Tier
      type: integer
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
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A ModRule patches or rejects the objects that it matches.
        properties:
          spec:
            description: Which objects the rule matches, and how it patches or rejects them.
            properties:
              admissionOperations:
                default:
                - CREATE
                - UPDATE
                description: |-
                  The operations that the rule runs on. None means CREATE and UPDATE. On DELETE it sees the object
                  being deleted, and only a Reject rule has an effect.
                items:
                  description: An operation of the API server.
                  enum:
                  - CREATE
                  - UPDATE
                  - DELETE
                  type: string
                type: array
              executionTier:
                default: 0
                description: |-
                  From -32767 to 32766. Lower tiers run first, and a rule is matched against the result of the tiers
                  before its own.
                format: int64
                type: integer
              match:
                description: The criteria, all of which must hold.
                items:
                  description: |-
                    One criterion. Of matchValue, matchValues and matchRegex only the first present counts; with none, any
                    selected value matches.
                  properties:
                    matchFor:
                      description: How many of the selected values must match.
                      enum:
                      - Any
                      - All
                      nullable: true
                      type: string
                    matchRegex:
                      description: A regex, in Go syntax and unanchored, that a selected value must match.
                      nullable: true
                      type: string
                    matchValue:
                      description: The exact text that a selected value must have.
                      nullable: true
                      type: string
                    matchValues:
                      description: Texts, one of which a selected value must have.
                      items:
                        type: string
                      type: array
                    negate:
                      description: Turns a match into no match, and no match into a match.
                      nullable: true
                      type: boolean
                    select:
                      description: |-
                        A JSONPath expression on the object. A boolean result decides by itself. An error, null, a missing
                        field or an empty list is no match. Any other result is compared as text, a list item by item.
                      type: string
                  required:
                  - select
                  type: object
                minItems: 1
                type: array
              patch:
                description: The changes that a Patch rule makes, in order. If one fails, the whole rule is skipped.
                items:
                  description: One JSON patch operation, or one for each result of select.
                  properties:
                    op:
                      description: |-
                        add sets a key or inserts an item, and creates missing parents. replace needs its target to exist.
                        remove ignores a missing target.
                      enum:
                      - add
                      - replace
                      - remove
                      type: string
                    path:
                      description: |-
                        A JSON pointer; write ~1 for a slash in a key. Negative indexes count from the end, and add at -1
                        appends.
                      type: string
                    select:
                      description: |-
                        A JSONPath. The operation runs once for each result, and #0, #1 and so on in path stand for the keys
                        that its wildcards and filters captured.
                      nullable: true
                      type: string
                    value:
                      description: |-
                        A Go template whose output is read as YAML. It can read .Target, .Namespace, .SelectedItem and
                        .SelectKeyParts. No value means null.
                      nullable: true
                      type: string
                  required:
                  - op
                  - path
                  type: object
                type: array
              rejectMessage:
                description: "Why a Reject rule refuses: a Go template that can read .Target and .Namespace."
                nullable: true
                type: string
              targetNamespaceRegex:
                description: |-
                  Only for a rule in the cluster namespace (kubemod-system by default): it also covers each namespace
                  in which this regex finds a match. It covers cluster-scoped objects if the regex is unset or matches
                  the empty string.
                nullable: true
                type: string
              type:
                description: Patch changes the objects that match. Reject refuses them.
                enum:
                - Patch
                - Reject
                type: string
            required:
            - match
            - type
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
        title: ModRule
        type: object
    served: true
    storage: true
    subresources:
      status: {}
