# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyexceptions.policies.kyverno.io
spec:
  group: policies.kyverno.io
  names:
    categories:
    - kyverno
    - stile
    kind: PolicyException
    plural: policyexceptions
    singular: policyexception
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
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
    name: v1
    schema:
      openAPIV3Schema:
        description: A PolicyException exempts requests from CEL policies, if Stile was told to honour its namespace.
        properties:
          spec:
            description: Which policies skip which requests.
            properties:
              allowedValues:
                description: With these the policy still runs, and reads them as exceptions.allowedValues.
                items:
                  type: string
                type: array
              images:
                description: With these the policy still runs, and reads them as exceptions.allowedImages.
                items:
                  type: string
                type: array
              matchConditions:
                description: The exception applies to a request if all of these are true.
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
              policyRefs:
                description: The policies that the exception is for.
                items:
                  description: A policy that an exception is for.
                  properties:
                    kind:
                      description: The kind of the policy, such as ValidatingPolicy.
                      type: string
                    name:
                      description: The name of the policy.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              reportResult:
                description: What a report says of an exempt object.
                enum:
                - skip
                - pass
                nullable: true
                type: string
            required:
            - policyRefs
            type: object
            x-kubernetes-preserve-unknown-fields: true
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
                  x-kubernetes-preserve-unknown-fields: true
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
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
        title: PolicyException
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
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
        description: A PolicyException exempts requests from CEL policies, if Stile was told to honour its namespace.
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
        title: PolicyException
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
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
        description: A PolicyException exempts requests from CEL policies, if Stile was told to honour its namespace.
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
        title: PolicyException
        type: object
    served: true
    storage: false
    subresources:
      status: {}
