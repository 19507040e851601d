# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policytemplates.stile.dev
spec:
  group: stile.dev
  names:
    categories:
    - stile
    kind: PolicyTemplate
    plural: policytemplates
    singular: policytemplate
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".status.instances"
      name: Instances
      type: integer
    - jsonPath: ".status.brokenInstanceCount"
      name: Broken
      type: integer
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
        description: A PolicyTemplate turns a few parameters into policies.
        properties:
          spec:
            description: The parameters of a template, and the policies that it gives for them.
            properties:
              cue:
                description: A CUE program that gives any of `defaults`, `set`, `require` and `deny`.
                nullable: true
                type: string
              description:
                description: What it is for. Lists of templates show its first line.
                nullable: true
                type: string
              kinds:
                description: The kinds that `cue` is for, such as Pod or example.com/Widget. Pod also covers the pod templates of controllers.
                items:
                  type: string
                type: array
              parameters:
                description: An OpenAPI v3 schema of type object, with defaults. With none, the template takes no parameters.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              template:
                description: In place of `cue` and `kinds`, handlebars that gives one or more policies as YAML documents. They need no names.
                type: string
            type: object
          status:
            description: What Stile made of the policy. Stile writes this, and never the spec.
            nullable: true
            properties:
              brokenInstanceCount:
                description: How many of the template's instances are invalid.
                format: int64
                nullable: true
                type: integer
              brokenInstances:
                description: The first 20 of the template's invalid instances. The status of each says why.
                items:
                  type: string
                nullable: true
                type: array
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
              instances:
                description: How many ClusterTemplatePolicies and TemplatePolicies name this template.
                format: int64
                nullable: true
                type: integer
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
        title: PolicyTemplate
        type: object
    served: true
    storage: true
    subresources:
      status: {}
