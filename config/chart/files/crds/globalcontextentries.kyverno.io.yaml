# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: globalcontextentries.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    - stile
    kind: GlobalContextEntry
    plural: globalcontextentries
    shortNames:
    - gctxentry
    singular: globalcontextentry
  scope: Cluster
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
    name: v2
    schema:
      openAPIV3Schema:
        description: A GlobalContextEntry names data that Stile caches for cluster-wide policies.
        properties:
          spec:
            description: "Where the data comes from: either kubernetesResource or apiCall."
            properties:
              apiCall:
                description: The reply of the API server, or of a service, which is kept for a time.
                nullable: true
                properties:
                  data:
                    description: The members of the JSON object that a POST sends.
                    items:
                      description: One member of a JSON object.
                      properties:
                        key:
                          description: Its name.
                          type: string
                        value:
                          description: Its value.
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - key
                      - value
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  method:
                    description: An HTTP method.
                    enum:
                    - GET
                    - POST
                    nullable: true
                    type: string
                  refreshInterval:
                    description: How long a reply is used, by default 10m.
                    nullable: true
                    type: string
                  retryLimit:
                    description: How often a call that fails is made in all, by default 3 times. Stile makes it at most 5 times.
                    format: int64
                    minimum: 1.0
                    nullable: true
                    type: integer
                  service:
                    description: A service, whose host the administrator must have listed.
                    nullable: true
                    properties:
                      caBundle:
                        description: The only authorities to trust, in PEM.
                        nullable: true
                        type: string
                      headers:
                        description: Headers to send.
                        items:
                          description: One header.
                          properties:
                            key:
                              description: Its name.
                              type: string
                            value:
                              description: Its value.
                              type: string
                          required:
                          - key
                          - value
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      url:
                        description: Its URL.
                        type: string
                    required:
                    - url
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  urlPath:
                    description: A path of the API server, with any query.
                    nullable: true
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              kubernetesResource:
                description: The objects of one resource, as a plain list that a watch keeps current.
                nullable: true
                properties:
                  group:
                    description: The API group. The core group has no name.
                    nullable: true
                    type: string
                  namespace:
                    description: The only namespace to read. Without it, all are read.
                    nullable: true
                    type: string
                  resource:
                    description: The plural name, such as deployments.
                    type: string
                  version:
                    description: The version, such as v1.
                    type: string
                required:
                - resource
                - version
                type: object
                x-kubernetes-preserve-unknown-fields: true
              projections:
                description: Named expressions on the data.
                items:
                  description: A named expression on the data of an entry.
                  properties:
                    jmesPath:
                      description: The expression.
                      type: string
                    name:
                      description: The name by which policies read it.
                      type: string
                  required:
                  - jmesPath
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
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
        title: GlobalContextEntry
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
    name: v2beta1
    schema:
      openAPIV3Schema:
        description: A GlobalContextEntry names data that Stile caches for cluster-wide policies.
        properties:
          spec:
            description: As in v2.
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: As in v2.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: GlobalContextEntry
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
    name: v2alpha1
    schema:
      openAPIV3Schema:
        description: A GlobalContextEntry names data that Stile caches for cluster-wide policies.
        properties:
          spec:
            description: As in v2.
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: As in v2.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: GlobalContextEntry
        type: object
    served: true
    storage: false
    subresources:
      status: {}
