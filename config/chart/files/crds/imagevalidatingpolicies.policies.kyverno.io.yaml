# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: imagevalidatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  names:
    categories:
    - kyverno
    - stile
    kind: ImageValidatingPolicy
    plural: imagevalidatingpolicies
    shortNames:
    - ivpol
    singular: imagevalidatingpolicy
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
    name: v1
    schema:
      openAPIV3Schema:
        description: An ImageValidatingPolicy checks images anywhere in the cluster, with CEL.
        properties:
          spec:
            description: The spec of an ImageValidatingPolicy.
            properties:
              attestations:
                description: The members of the variable attestations.
                items:
                  description: A signed statement about an image.
                  properties:
                    intoto:
                      description: Its type.
                      nullable: true
                      properties:
                        type:
                          description: Its predicateType, or cosign's short name for that.
                          type: string
                      required:
                      - type
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: The name by which expressions read it.
                      type: string
                    referrer:
                      description: Stile cannot run this, so a policy that has it is invalid.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              attestors:
                description: The members of the variable attestors.
                items:
                  description: Somebody who signs images.
                  properties:
                    cosign:
                      description: A key or an identity.
                      nullable: true
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: What the signature must be annotated with.
                          type: object
                        certificate:
                          description: Stile cannot run this, so a policy that has it is invalid.
                          x-kubernetes-preserve-unknown-fields: true
                        ctlog:
                          description: The logs of signatures and of certificates.
                          nullable: true
                          properties:
                            ctLogPubKey:
                              description: The key of the log of certificates in PEM, if that is not in the trusted root.
                              nullable: true
                              type: string
                            insecureIgnoreSCT:
                              description: Whether a certificate needs no timestamp of its log.
                              nullable: true
                              type: boolean
                            insecureIgnoreTlog:
                              description: Whether a signature needs no entry in its log.
                              nullable: true
                              type: boolean
                            rekorPubKey:
                              description: The key of the log of signatures in PEM, if that is not in the trusted root.
                              nullable: true
                              type: string
                            tsaCertChain:
                              description: Stile cannot run this, so a policy that has it is invalid.
                              nullable: true
                              type: string
                            url:
                              description: Kept, but Stile never calls the log. It checks the entry that is stored with the signature.
                              nullable: true
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        key:
                          description: A public key.
                          nullable: true
                          properties:
                            data:
                              description: The key in PEM.
                              nullable: true
                              type: string
                            expression:
                              description: An expression that gives that.
                              nullable: true
                              type: string
                            hashAlgorithm:
                              description: With sha384 or sha512, the hash that a signature must be over. The default, sha256, takes any of the three.
                              nullable: true
                              type: string
                            kms:
                              description: Stile can use no KMS, so this may only be k8s://NAMESPACE/NAME, for a Secret.
                              nullable: true
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        keyless:
                          description: Identities that a certificate vouches for.
                          nullable: true
                          properties:
                            identities:
                              description: The signer must be one of these.
                              items:
                                description: A subject and its issuer.
                                properties:
                                  issuer:
                                    description: The OIDC issuer.
                                    nullable: true
                                    type: string
                                  issuerRegExp:
                                    description: A regex that finds a match in that.
                                    nullable: true
                                    type: string
                                  subject:
                                    description: The e-mail address or the URI of the signer.
                                    nullable: true
                                    type: string
                                  subjectRegExp:
                                    description: A regex that finds a match in that.
                                    nullable: true
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            roots:
                              description: The only authorities to trust, in PEM.
                              nullable: true
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        source:
                          description: Where the signatures are, if not beside the image.
                          nullable: true
                          properties:
                            PullSecrets:
                              description: Stile cannot run this, so a policy that has it is invalid.
                              x-kubernetes-preserve-unknown-fields: true
                            repository:
                              description: The repository.
                              nullable: true
                              type: string
                            tagPrefix:
                              description: Stile cannot run this, so a policy that has it is invalid.
                              nullable: true
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        tuf:
                          description: Stile cannot run this, so a policy that has it is invalid.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: The name by which expressions read it.
                      type: string
                    notary:
                      description: Stile cannot run this, so a policy that has it is invalid.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              auditAnnotations:
                description: Annotations for the audit log.
                items:
                  description: An annotation for the request's event in the audit log.
                  properties:
                    key:
                      description: The key of the annotation.
                      type: string
                    valueExpression:
                      description: A CEL expression that gives a string, or null for no annotation.
                      type: string
                  required:
                  - key
                  - valueExpression
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              autogen:
                description: What is generated from the policy.
                nullable: true
                properties:
                  mutatingAdmissionPolicy:
                    description: Kept, but it has no effect in Stile.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether it is on.
                        nullable: true
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podControllers:
                    description: The controllers whose pod templates a policy for Pods covers too.
                    nullable: true
                    properties:
                      controllers:
                        description: Their plural names, such as deployments. The default is all of them, and an empty list is none.
                        items:
                          type: string
                        nullable: true
                        type: array
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  validatingAdmissionPolicy:
                    description: Kept, but it has no effect in Stile.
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
              credentials:
                description: How to log in to registries.
                nullable: true
                properties:
                  allowInsecureRegistry:
                    description: Whether plain HTTP is used where HTTPS does not work.
                    nullable: true
                    type: boolean
                  providers:
                    description: Stile cannot log in to a cloud, so a policy that has any but default is invalid.
                    items:
                      type: string
                    type: array
                  secrets:
                    description: Pull secrets, each as NAMESPACE/NAME or NAME. A cluster-wide policy has those in Stile's namespace.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              evaluation:
                description: When the policy runs.
                nullable: true
                properties:
                  admission:
                    description: Whether the policy runs on requests. The default is true.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether it is on.
                        nullable: true
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  background:
                    description: Whether scans run the policy. The default is true.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether it is on.
                        nullable: true
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  mode:
                    description: What the policy is given. Stile runs only Kubernetes, which is the default.
                    nullable: true
                    type: string
                  mutateExisting:
                    description: Whether a MutatingPolicy changes stored objects. The default is false.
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
              failurePolicy:
                description: What a rule that cannot be evaluated means.
                enum:
                - Fail
                - Ignore
                nullable: true
                type: string
              images:
                description: More members of the variable images. Each expression gives a list of references.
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
                description: The requests that the policy is for. It must have a resource rule.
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
              matchImageReferences:
                description: The images that the policy is for. The default is all.
                items:
                  description: One of glob and expression.
                  properties:
                    expression:
                      description: A test of the reference, which is the variable ref.
                      nullable: true
                      type: string
                    glob:
                      description: A reference, where * stands for any text.
                      nullable: true
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              validationActions:
                description: What a failed check leads to. The default is Deny.
                items:
                  description: What a failed validation leads to.
                  enum:
                  - Deny
                  - Warn
                  - Audit
                  type: string
                type: array
              validationConfigurations:
                description: What is required besides the validations.
                nullable: true
                properties:
                  mutateDigest:
                    description: Whether the digest is written after the tag. The default is true.
                    nullable: true
                    type: boolean
                  required:
                    description: Whether one of the attestors must have signed or attested it. The default is true.
                    nullable: true
                    type: boolean
                  verifyDigest:
                    description: Whether it must have a digest. The default is true.
                    nullable: true
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
              validations:
                description: The checks, in order. The first that fails gives the message.
                items:
                  description: A check that a request must pass.
                  properties:
                    expression:
                      description: A CEL expression that gives true if the request is acceptable.
                      type: string
                    message:
                      description: What the client is told if the check fails.
                      nullable: true
                      type: string
                    messageExpression:
                      description: A CEL expression for the message. If it fails or gives no single line of text, message is used.
                      nullable: true
                      type: string
                    reason:
                      description: The reason in the status of a denial.
                      enum:
                      - Unauthorized
                      - Forbidden
                      - Invalid
                      - RequestEntityTooLarge
                      nullable: true
                      type: string
                  required:
                  - expression
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              variables:
                description: Values that the other expressions can read.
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
        title: ImageValidatingPolicy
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
        description: An ImageValidatingPolicy checks images anywhere in the cluster, with CEL.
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
        title: ImageValidatingPolicy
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
        description: An ImageValidatingPolicy checks images anywhere in the cluster, with CEL.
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
        title: ImageValidatingPolicy
        type: object
    served: true
    storage: false
    subresources:
      status: {}
