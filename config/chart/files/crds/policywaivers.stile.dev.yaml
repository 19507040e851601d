# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policywaivers.stile.dev
spec:
  group: stile.dev
  names:
    categories:
    - stile
    kind: PolicyWaiver
    plural: policywaivers
    singular: policywaiver
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.expires"
      name: Expires
      type: string
    - jsonPath: ".spec.reason"
      name: Reason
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
        description: A PolicyWaiver exempts namespaces or objects from policies.
        properties:
          spec:
            description: Which policies skip what, why, and until when.
            properties:
              expires:
                description: When it ends, such as 2030-01-31T00:00:00Z. By default it does not.
                format: date-time
                nullable: true
                type: string
              namespaces:
                description: They skip these Namespaces and all that is in them. Each takes * and ? as wildcards.
                items:
                  type: string
                type: array
              objects:
                description: They skip these objects too, and the Pods that a built-in controller among them makes.
                items:
                  description: Some objects. Each field takes * and ? as wildcards.
                  properties:
                    apiVersion:
                      description: Such as apps/v1. By default, any.
                      nullable: true
                      type: string
                    kind:
                      description: Such as Deployment.
                      type: string
                    name:
                      description: By default, any. Only one that ends in * matches a generateName.
                      nullable: true
                      type: string
                    namespace:
                      description: By default, any. Whoever can write to a namespace can choose a name there, so give it.
                      nullable: true
                      type: string
                  required:
                  - kind
                  type: object
                type: array
              policies:
                description: The policies that are waived.
                items:
                  description: Some policies. All but the kind take * and ? as wildcards.
                  properties:
                    kind:
                      description: Such as ClusterPolicy, ModRule or ClusterTemplatePolicy.
                      type: string
                    name:
                      description: The name of the policy.
                      type: string
                    namespace:
                      description: For a kind that has one. By default, any.
                      nullable: true
                      type: string
                    rules:
                      description: Only these rules, named as `stile explain` names them. By default, all.
                      items:
                        type: string
                      type: array
                  required:
                  - kind
                  - name
                  type: object
                minItems: 1
                type: array
              reason:
                description: Why, for whoever finds it later.
                type: string
            required:
            - policies
            - reason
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
        title: PolicyWaiver
        type: object
    served: true
    storage: true
    subresources:
      status: {}
