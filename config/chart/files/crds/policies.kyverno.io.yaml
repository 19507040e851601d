# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    - stile
    kind: Policy
    plural: policies
    shortNames:
    - pol
    singular: policy
  scope: Namespaced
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
        description: A Policy changes or refuses objects of its own namespace.
        properties:
          spec:
            description: The spec of a Policy.
            properties:
              admission:
                description: False leaves the policy to scans.
                nullable: true
                type: boolean
              applyRules:
                description: How many rules of a policy have an effect.
                enum:
                - All
                - One
                nullable: true
                type: string
              background:
                description: Whether scans run the policy. Must be false if it reads or matches the user.
                nullable: true
                type: boolean
              emitWarning:
                description: Whether the client is warned when an Audit rule fails, and when a rule changes the object.
                nullable: true
                type: boolean
              failurePolicy:
                description: What a rule that cannot be evaluated means.
                enum:
                - Fail
                - Ignore
                nullable: true
                type: string
              generateExisting:
                description: For generate rules that have no generateExisting. The default is false.
                nullable: true
                type: boolean
              generateExistingOnPolicyUpdate:
                description: Refused. Use generateExisting.
                nullable: true
                type: boolean
              mutateExistingOnPolicyUpdate:
                description: For mutate rules that have no mutateExistingOnPolicyUpdate. The default is false.
                nullable: true
                type: boolean
              rules:
                description: The rules, in order. Each sees the result of the one before.
                items:
                  description: Which requests the rule is for, and one of mutate, validate, generate and verifyImages.
                  properties:
                    celPreconditions:
                      description: Conditions in CEL that must all hold for the rule to run.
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
                    context:
                      description: More variables. Each can read those before it.
                      items:
                        description: A name for one value, which is loaded when first read.
                        properties:
                          apiCall:
                            description: The reply of the API server, or of a service.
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
                              default:
                                description: Used if the call fails.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression on the reply.
                                nullable: true
                                type: string
                              method:
                                description: An HTTP method.
                                enum:
                                - GET
                                - POST
                                nullable: true
                                type: string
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
                          configMap:
                            description: The data and metadata of a ConfigMap.
                            nullable: true
                            properties:
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace.
                                nullable: true
                                type: string
                            required:
                            - name
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          globalReference:
                            description: The data of a GlobalContextEntry. Only a ClusterPolicy can read that.
                            nullable: true
                            properties:
                              jmesPath:
                                description: An expression on that.
                                nullable: true
                                type: string
                              name:
                                description: ENTRY for all its data, or ENTRY.PROJECTION.
                                type: string
                            required:
                            - name
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          imageRegistry:
                            description: The manifest and the config of an image, from its registry.
                            nullable: true
                            properties:
                              imageRegistryCredentials:
                                description: How to log in to the registry.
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
                              jmesPath:
                                description: An expression on what the registry has.
                                nullable: true
                                type: string
                              reference:
                                description: The image. The administrator must have listed the host of its registry.
                                type: string
                            required:
                            - reference
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            description: The name by which variables read it.
                            type: string
                          variable:
                            description: A value that is given or computed.
                            nullable: true
                            properties:
                              default:
                                description: Used if the expression fails or gives null.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression on that value or, with none, on all the variables.
                                nullable: true
                                type: string
                              value:
                                description: Any value, in which variables are filled in.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - name
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    exclude:
                      description: Those of them that it is not for.
                      nullable: true
                      properties:
                        all:
                          description: Every one of these holds.
                          items:
                            description: Every field that is given must hold.
                            properties:
                              clusterRoles:
                                description: The requester is bound to one of these ClusterRoles.
                                items:
                                  type: string
                                type: array
                              resources:
                                description: What the object and the request must be.
                                nullable: true
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    description: Annotations, all of which it has.
                                    type: object
                                  kinds:
                                    description: Each is KIND, VERSION/KIND or GROUP/VERSION/KIND, and may end in /SUBRESOURCE.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: The name of the object.
                                    nullable: true
                                    type: string
                                  names:
                                    description: Its name, or its generateName while it has none.
                                    items:
                                      type: string
                                    type: array
                                  namespaceSelector:
                                    description: The labels of its namespace. It never matches a Namespace itself.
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
                                  namespaces:
                                    description: Its namespace, or the name of a Namespace.
                                    items:
                                      type: string
                                    type: array
                                  operations:
                                    description: The operation of the request.
                                    items:
                                      description: An operation of the API server.
                                      enum:
                                      - CREATE
                                      - UPDATE
                                      - DELETE
                                      - CONNECT
                                      type: string
                                    type: array
                                  selector:
                                    description: Its labels.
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              roles:
                                description: The requester is bound to one of these Roles, each as NAMESPACE:NAME.
                                items:
                                  type: string
                                type: array
                              subjects:
                                description: The requester is one of these. Names take wildcards.
                                items:
                                  description: Subject contains a reference to the object or user identities a role binding applies to.  This can either hold a direct API object reference, or a value for non-objects such as user and group names.
                                  properties:
                                    apiGroup:
                                      description: APIGroup holds the API group of the referenced subject. Defaults to "" for ServiceAccount subjects. Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                                      type: string
                                    kind:
                                      description: Kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount". If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                                      type: string
                                    name:
                                      description: Name of the object being referenced.
                                      type: string
                                    namespace:
                                      description: Namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty the Authorizer should report an error.
                                      type: string
                                  required:
                                  - kind
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one of these holds.
                          items:
                            description: Every field that is given must hold.
                            properties:
                              clusterRoles:
                                description: The requester is bound to one of these ClusterRoles.
                                items:
                                  type: string
                                type: array
                              resources:
                                description: What the object and the request must be.
                                nullable: true
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    description: Annotations, all of which it has.
                                    type: object
                                  kinds:
                                    description: Each is KIND, VERSION/KIND or GROUP/VERSION/KIND, and may end in /SUBRESOURCE.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: The name of the object.
                                    nullable: true
                                    type: string
                                  names:
                                    description: Its name, or its generateName while it has none.
                                    items:
                                      type: string
                                    type: array
                                  namespaceSelector:
                                    description: The labels of its namespace. It never matches a Namespace itself.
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
                                  namespaces:
                                    description: Its namespace, or the name of a Namespace.
                                    items:
                                      type: string
                                    type: array
                                  operations:
                                    description: The operation of the request.
                                    items:
                                      description: An operation of the API server.
                                      enum:
                                      - CREATE
                                      - UPDATE
                                      - DELETE
                                      - CONNECT
                                      type: string
                                    type: array
                                  selector:
                                    description: Its labels.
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              roles:
                                description: The requester is bound to one of these Roles, each as NAMESPACE:NAME.
                                items:
                                  type: string
                                type: array
                              subjects:
                                description: The requester is one of these. Names take wildcards.
                                items:
                                  description: Subject contains a reference to the object or user identities a role binding applies to.  This can either hold a direct API object reference, or a value for non-objects such as user and group names.
                                  properties:
                                    apiGroup:
                                      description: APIGroup holds the API group of the referenced subject. Defaults to "" for ServiceAccount subjects. Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                                      type: string
                                    kind:
                                      description: Kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount". If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                                      type: string
                                    name:
                                      description: Name of the object being referenced.
                                      type: string
                                    namespace:
                                      description: Namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty the Authorizer should report an error.
                                      type: string
                                  required:
                                  - kind
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object and the request must be.
                          nullable: true
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations, all of which it has.
                              type: object
                            kinds:
                              description: Each is KIND, VERSION/KIND or GROUP/VERSION/KIND, and may end in /SUBRESOURCE.
                              items:
                                type: string
                              type: array
                            name:
                              description: The name of the object.
                              nullable: true
                              type: string
                            names:
                              description: Its name, or its generateName while it has none.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: The labels of its namespace. It never matches a Namespace itself.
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
                            namespaces:
                              description: Its namespace, or the name of a Namespace.
                              items:
                                type: string
                              type: array
                            operations:
                              description: The operation of the request.
                              items:
                                description: An operation of the API server.
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Its labels.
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
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each as NAMESPACE:NAME.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these. Names take wildcards.
                          items:
                            description: Subject contains a reference to the object or user identities a role binding applies to.  This can either hold a direct API object reference, or a value for non-objects such as user and group names.
                            properties:
                              apiGroup:
                                description: APIGroup holds the API group of the referenced subject. Defaults to "" for ServiceAccount subjects. Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                                type: string
                              kind:
                                description: Kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount". If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                                type: string
                              name:
                                description: Name of the object being referenced.
                                type: string
                              namespace:
                                description: Namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty the Authorizer should report an error.
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    generate:
                      description: The objects that it creates.
                      nullable: true
                      properties:
                        apiVersion:
                          description: The API version, such as apps/v1.
                          type: string
                        clone:
                          description: The stored object of the same kind to copy.
                          nullable: true
                          properties:
                            name:
                              description: The source's name.
                              type: string
                            namespace:
                              description: The source's namespace, unless its kind is cluster-scoped.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        cloneList:
                          description: The stored objects to copy under their own names.
                          nullable: true
                          properties:
                            kinds:
                              description: Their kinds, each with its API version, such as v1/Secret.
                              items:
                                type: string
                              type: array
                            namespace:
                              description: The namespace of the sources.
                              type: string
                            selector:
                              description: Their labels.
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
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        data:
                          description: The object's content, which may have variables.
                          x-kubernetes-preserve-unknown-fields: true
                        foreach:
                          description: Objects for the items of lists.
                          items:
                            description: What to create for each item of a list.
                            properties:
                              apiVersion:
                                description: The API version, such as apps/v1.
                                type: string
                              clone:
                                description: The stored object of the same kind to copy.
                                nullable: true
                                properties:
                                  name:
                                    description: The source's name.
                                    type: string
                                  namespace:
                                    description: The source's namespace, unless its kind is cluster-scoped.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              cloneList:
                                description: The stored objects to copy under their own names.
                                nullable: true
                                properties:
                                  kinds:
                                    description: Their kinds, each with its API version, such as v1/Secret.
                                    items:
                                      type: string
                                    type: array
                                  namespace:
                                    description: The namespace of the sources.
                                    type: string
                                  selector:
                                    description: Their labels.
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              context:
                                description: More variables. Each can read those before it.
                                items:
                                  description: A name for one value, which is loaded when first read.
                                  properties:
                                    apiCall:
                                      description: The reply of the API server, or of a service.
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
                                        default:
                                          description: Used if the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression on the reply.
                                          nullable: true
                                          type: string
                                        method:
                                          description: An HTTP method.
                                          enum:
                                          - GET
                                          - POST
                                          nullable: true
                                          type: string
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
                                    configMap:
                                      description: The data and metadata of a ConfigMap.
                                      nullable: true
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace.
                                          nullable: true
                                          type: string
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry. Only a ClusterPolicy can read that.
                                      nullable: true
                                      properties:
                                        jmesPath:
                                          description: An expression on that.
                                          nullable: true
                                          type: string
                                        name:
                                          description: ENTRY for all its data, or ENTRY.PROJECTION.
                                          type: string
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: The manifest and the config of an image, from its registry.
                                      nullable: true
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in to the registry.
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
                                        jmesPath:
                                          description: An expression on what the registry has.
                                          nullable: true
                                          type: string
                                        reference:
                                          description: The image. The administrator must have listed the host of its registry.
                                          type: string
                                      required:
                                      - reference
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name by which variables read it.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      nullable: true
                                      properties:
                                        default:
                                          description: Used if the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression on that value or, with none, on all the variables.
                                          nullable: true
                                          type: string
                                        value:
                                          description: Any value, in which variables are filled in.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              data:
                                description: The object's content, which may have variables.
                                x-kubernetes-preserve-unknown-fields: true
                              kind:
                                description: The kind. That of a target may end in /status.
                                type: string
                              list:
                                description: A JMESPath expression, without braces. Each item in turn is the variable element.
                                nullable: true
                                type: string
                              name:
                                description: The name. That of a target may have wildcards, and by default is every one.
                                type: string
                              namespace:
                                description: The namespace. That of a target may have wildcards, and by default is every one.
                                type: string
                              preconditions:
                                description: An element is skipped unless these hold.
                                nullable: true
                                properties:
                                  all:
                                    description: Every one of these holds.
                                    items:
                                      description: Compares two values, which may have variables.
                                      properties:
                                        key:
                                          description: The left side.
                                          x-kubernetes-preserve-unknown-fields: true
                                        message:
                                          description: Added to the message of a denial that this condition causes.
                                          nullable: true
                                          type: string
                                        operator:
                                          description: |-
                                            Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
                                            LessThanOrEquals.
                                          nullable: true
                                          type: string
                                        value:
                                          description: The right side.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  any:
                                    description: At least one of these holds.
                                    items:
                                      description: Compares two values, which may have variables.
                                      properties:
                                        key:
                                          description: The left side.
                                          x-kubernetes-preserve-unknown-fields: true
                                        message:
                                          description: Added to the message of a denial that this condition causes.
                                          nullable: true
                                          type: string
                                        operator:
                                          description: |-
                                            Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
                                            LessThanOrEquals.
                                          nullable: true
                                          type: string
                                        value:
                                          description: The right side.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    nullable: true
                                    type: array
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Kept, but it has no effect in Stile.
                                nullable: true
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        generateExisting:
                          description: Whether triggers that are older than the policy count too. The default is spec.generateExisting.
                          nullable: true
                          type: boolean
                        kind:
                          description: The kind. That of a target may end in /status.
                          type: string
                        name:
                          description: The name. That of a target may have wildcards, and by default is every one.
                          type: string
                        namespace:
                          description: The namespace. That of a target may have wildcards, and by default is every one.
                          type: string
                        orphanDownstreamOnPolicyDelete:
                          description: Whether synchronized objects stay when the rule or the policy is deleted.
                          nullable: true
                          type: boolean
                        synchronize:
                          description: Whether the objects are kept as the rule wants them, and deleted when it no longer does.
                          nullable: true
                          type: boolean
                        uid:
                          description: Kept, but it has no effect in Stile.
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageExtractors:
                      additionalProperties:
                        items:
                          description: Where the objects of a kind name images.
                          properties:
                            jmesPath:
                              description: An expression that makes a reference of that text.
                              nullable: true
                              type: string
                            key:
                              description: Kept, but it has no effect in Stile.
                              nullable: true
                              type: string
                            name:
                              description: Kept, but it has no effect in Stile.
                              nullable: true
                              type: string
                            path:
                              description: Keys with slashes between them, where * stands for every item.
                              type: string
                            value:
                              description: The key of the image in what path leads to. The default is the last key of path.
                              nullable: true
                              type: string
                          required:
                          - path
                          type: object
                        type: array
                      description: Where verifyImages finds images, by kind. The default is the containers and the volumes of a Pod or its template.
                      type: object
                    match:
                      description: The requests that it is for.
                      properties:
                        all:
                          description: Every one of these holds.
                          items:
                            description: Every field that is given must hold.
                            properties:
                              clusterRoles:
                                description: The requester is bound to one of these ClusterRoles.
                                items:
                                  type: string
                                type: array
                              resources:
                                description: What the object and the request must be.
                                nullable: true
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    description: Annotations, all of which it has.
                                    type: object
                                  kinds:
                                    description: Each is KIND, VERSION/KIND or GROUP/VERSION/KIND, and may end in /SUBRESOURCE.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: The name of the object.
                                    nullable: true
                                    type: string
                                  names:
                                    description: Its name, or its generateName while it has none.
                                    items:
                                      type: string
                                    type: array
                                  namespaceSelector:
                                    description: The labels of its namespace. It never matches a Namespace itself.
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
                                  namespaces:
                                    description: Its namespace, or the name of a Namespace.
                                    items:
                                      type: string
                                    type: array
                                  operations:
                                    description: The operation of the request.
                                    items:
                                      description: An operation of the API server.
                                      enum:
                                      - CREATE
                                      - UPDATE
                                      - DELETE
                                      - CONNECT
                                      type: string
                                    type: array
                                  selector:
                                    description: Its labels.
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              roles:
                                description: The requester is bound to one of these Roles, each as NAMESPACE:NAME.
                                items:
                                  type: string
                                type: array
                              subjects:
                                description: The requester is one of these. Names take wildcards.
                                items:
                                  description: Subject contains a reference to the object or user identities a role binding applies to.  This can either hold a direct API object reference, or a value for non-objects such as user and group names.
                                  properties:
                                    apiGroup:
                                      description: APIGroup holds the API group of the referenced subject. Defaults to "" for ServiceAccount subjects. Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                                      type: string
                                    kind:
                                      description: Kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount". If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                                      type: string
                                    name:
                                      description: Name of the object being referenced.
                                      type: string
                                    namespace:
                                      description: Namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty the Authorizer should report an error.
                                      type: string
                                  required:
                                  - kind
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one of these holds.
                          items:
                            description: Every field that is given must hold.
                            properties:
                              clusterRoles:
                                description: The requester is bound to one of these ClusterRoles.
                                items:
                                  type: string
                                type: array
                              resources:
                                description: What the object and the request must be.
                                nullable: true
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    description: Annotations, all of which it has.
                                    type: object
                                  kinds:
                                    description: Each is KIND, VERSION/KIND or GROUP/VERSION/KIND, and may end in /SUBRESOURCE.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: The name of the object.
                                    nullable: true
                                    type: string
                                  names:
                                    description: Its name, or its generateName while it has none.
                                    items:
                                      type: string
                                    type: array
                                  namespaceSelector:
                                    description: The labels of its namespace. It never matches a Namespace itself.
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
                                  namespaces:
                                    description: Its namespace, or the name of a Namespace.
                                    items:
                                      type: string
                                    type: array
                                  operations:
                                    description: The operation of the request.
                                    items:
                                      description: An operation of the API server.
                                      enum:
                                      - CREATE
                                      - UPDATE
                                      - DELETE
                                      - CONNECT
                                      type: string
                                    type: array
                                  selector:
                                    description: Its labels.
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              roles:
                                description: The requester is bound to one of these Roles, each as NAMESPACE:NAME.
                                items:
                                  type: string
                                type: array
                              subjects:
                                description: The requester is one of these. Names take wildcards.
                                items:
                                  description: Subject contains a reference to the object or user identities a role binding applies to.  This can either hold a direct API object reference, or a value for non-objects such as user and group names.
                                  properties:
                                    apiGroup:
                                      description: APIGroup holds the API group of the referenced subject. Defaults to "" for ServiceAccount subjects. Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                                      type: string
                                    kind:
                                      description: Kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount". If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                                      type: string
                                    name:
                                      description: Name of the object being referenced.
                                      type: string
                                    namespace:
                                      description: Namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty the Authorizer should report an error.
                                      type: string
                                  required:
                                  - kind
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object and the request must be.
                          nullable: true
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations, all of which it has.
                              type: object
                            kinds:
                              description: Each is KIND, VERSION/KIND or GROUP/VERSION/KIND, and may end in /SUBRESOURCE.
                              items:
                                type: string
                              type: array
                            name:
                              description: The name of the object.
                              nullable: true
                              type: string
                            names:
                              description: Its name, or its generateName while it has none.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: The labels of its namespace. It never matches a Namespace itself.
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
                            namespaces:
                              description: Its namespace, or the name of a Namespace.
                              items:
                                type: string
                              type: array
                            operations:
                              description: The operation of the request.
                              items:
                                description: An operation of the API server.
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Its labels.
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
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each as NAMESPACE:NAME.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these. Names take wildcards.
                          items:
                            description: Subject contains a reference to the object or user identities a role binding applies to.  This can either hold a direct API object reference, or a value for non-objects such as user and group names.
                            properties:
                              apiGroup:
                                description: APIGroup holds the API group of the referenced subject. Defaults to "" for ServiceAccount subjects. Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                                type: string
                              kind:
                                description: Kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount". If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                                type: string
                              name:
                                description: Name of the object being referenced.
                                type: string
                              namespace:
                                description: Namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty the Authorizer should report an error.
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    mutate:
                      description: How it changes the object.
                      nullable: true
                      properties:
                        foreach:
                          description: Patches for the items of lists.
                          items:
                            description: A patch, or more loops, for each item of a list.
                            properties:
                              context:
                                description: More variables. Each can read those before it.
                                items:
                                  description: A name for one value, which is loaded when first read.
                                  properties:
                                    apiCall:
                                      description: The reply of the API server, or of a service.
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
                                        default:
                                          description: Used if the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression on the reply.
                                          nullable: true
                                          type: string
                                        method:
                                          description: An HTTP method.
                                          enum:
                                          - GET
                                          - POST
                                          nullable: true
                                          type: string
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
                                    configMap:
                                      description: The data and metadata of a ConfigMap.
                                      nullable: true
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace.
                                          nullable: true
                                          type: string
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry. Only a ClusterPolicy can read that.
                                      nullable: true
                                      properties:
                                        jmesPath:
                                          description: An expression on that.
                                          nullable: true
                                          type: string
                                        name:
                                          description: ENTRY for all its data, or ENTRY.PROJECTION.
                                          type: string
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: The manifest and the config of an image, from its registry.
                                      nullable: true
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in to the registry.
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
                                        jmesPath:
                                          description: An expression on what the registry has.
                                          nullable: true
                                          type: string
                                        reference:
                                          description: The image. The administrator must have listed the host of its registry.
                                          type: string
                                      required:
                                      - reference
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name by which variables read it.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      nullable: true
                                      properties:
                                        default:
                                          description: Used if the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression on that value or, with none, on all the variables.
                                          nullable: true
                                          type: string
                                        value:
                                          description: Any value, in which variables are filled in.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              foreach:
                                description: A list of inner loops, with these same fields.
                                x-kubernetes-preserve-unknown-fields: true
                              list:
                                description: A JMESPath expression, without braces. Each item in turn is the variable element.
                                nullable: true
                                type: string
                              order:
                                description: The direction of a loop.
                                enum:
                                - Ascending
                                - Descending
                                nullable: true
                                type: string
                              patchStrategicMerge:
                                description: A part of the object to merge into it, which may have anchors.
                                x-kubernetes-preserve-unknown-fields: true
                              patchesJson6902:
                                description: A JSON patch, as YAML text.
                                nullable: true
                                type: string
                              preconditions:
                                description: An element is skipped unless these hold.
                                nullable: true
                                properties:
                                  all:
                                    description: Every one of these holds.
                                    items:
                                      description: Compares two values, which may have variables.
                                      properties:
                                        key:
                                          description: The left side.
                                          x-kubernetes-preserve-unknown-fields: true
                                        message:
                                          description: Added to the message of a denial that this condition causes.
                                          nullable: true
                                          type: string
                                        operator:
                                          description: |-
                                            Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
                                            LessThanOrEquals.
                                          nullable: true
                                          type: string
                                        value:
                                          description: The right side.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  any:
                                    description: At least one of these holds.
                                    items:
                                      description: Compares two values, which may have variables.
                                      properties:
                                        key:
                                          description: The left side.
                                          x-kubernetes-preserve-unknown-fields: true
                                        message:
                                          description: Added to the message of a denial that this condition causes.
                                          nullable: true
                                          type: string
                                        operator:
                                          description: |-
                                            Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
                                            LessThanOrEquals.
                                          nullable: true
                                          type: string
                                        value:
                                          description: The right side.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    nullable: true
                                    type: array
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        mutateExistingOnPolicyUpdate:
                          description: Whether a change of the policy changes the targets of all stored triggers. The default is that of the spec.
                          nullable: true
                          type: boolean
                        patchStrategicMerge:
                          description: A part of the object to merge into it, which may have anchors.
                          x-kubernetes-preserve-unknown-fields: true
                        patchesJson6902:
                          description: A JSON patch, as YAML text.
                          nullable: true
                          type: string
                        targets:
                          description: The stored objects to change, in place of the one that the rule matches.
                          items:
                            description: Stored objects to change. Each in turn is the variable target.
                            properties:
                              apiVersion:
                                description: The API version, such as apps/v1.
                                type: string
                              context:
                                description: More variables. Each can read those before it.
                                items:
                                  description: A name for one value, which is loaded when first read.
                                  properties:
                                    apiCall:
                                      description: The reply of the API server, or of a service.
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
                                        default:
                                          description: Used if the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression on the reply.
                                          nullable: true
                                          type: string
                                        method:
                                          description: An HTTP method.
                                          enum:
                                          - GET
                                          - POST
                                          nullable: true
                                          type: string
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
                                    configMap:
                                      description: The data and metadata of a ConfigMap.
                                      nullable: true
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace.
                                          nullable: true
                                          type: string
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry. Only a ClusterPolicy can read that.
                                      nullable: true
                                      properties:
                                        jmesPath:
                                          description: An expression on that.
                                          nullable: true
                                          type: string
                                        name:
                                          description: ENTRY for all its data, or ENTRY.PROJECTION.
                                          type: string
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: The manifest and the config of an image, from its registry.
                                      nullable: true
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in to the registry.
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
                                        jmesPath:
                                          description: An expression on what the registry has.
                                          nullable: true
                                          type: string
                                        reference:
                                          description: The image. The administrator must have listed the host of its registry.
                                          type: string
                                      required:
                                      - reference
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name by which variables read it.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      nullable: true
                                      properties:
                                        default:
                                          description: Used if the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression on that value or, with none, on all the variables.
                                          nullable: true
                                          type: string
                                        value:
                                          description: Any value, in which variables are filled in.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              kind:
                                description: The kind. That of a target may end in /status.
                                type: string
                              name:
                                description: The name. That of a target may have wildcards, and by default is every one.
                                type: string
                              namespace:
                                description: The namespace. That of a target may have wildcards, and by default is every one.
                                type: string
                              preconditions:
                                description: "An object is skipped unless these hold: lists of conditions under any and all, or one list."
                                x-kubernetes-preserve-unknown-fields: true
                              selector:
                                description: Their labels.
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
                              uid:
                                description: Kept, but it has no effect in Stile.
                                nullable: true
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Unique within the policy.
                      maxLength: 63
                      type: string
                    preconditions:
                      description: "The rule is skipped unless these hold: lists of conditions under any and all, or one list."
                      x-kubernetes-preserve-unknown-fields: true
                    reportProperties:
                      additionalProperties:
                        type: string
                      description: Kept, but it has no effect in Stile.
                      type: object
                    skipBackgroundRequests:
                      description: Whether generate and mutate.targets pass over Stile's own writes. The default is true.
                      nullable: true
                      type: boolean
                    validate:
                      description: What the rule requires of the object.
                      nullable: true
                      properties:
                        allowExistingViolations:
                          description: Whether an update passes if the stored object fails too. The default is true.
                          nullable: true
                          type: boolean
                        anyPattern:
                          description: A list of patterns, one of which it must match.
                          x-kubernetes-preserve-unknown-fields: true
                        assert:
                          description: A tree that the request must fit. Its keys and values may be JMESPath expressions in parentheses.
                          x-kubernetes-preserve-unknown-fields: true
                        cel:
                          description: Expressions in CEL that must all be true.
                          nullable: true
                          properties:
                            auditAnnotations:
                              description: Kept, but it has no effect in Stile.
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
                            expressions:
                              description: Each must be true. The first that is not gives the message.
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
                            generate:
                              description: Kept, but it has no effect in Stile.
                              nullable: true
                              type: boolean
                            paramKind:
                              description: The kind of the objects that the expressions read as `params`.
                              nullable: true
                              properties:
                                apiVersion:
                                  description: The group and the version, such as v1 or example.com/v1.
                                  type: string
                                kind:
                                  description: The kind, such as ConfigMap.
                                  type: string
                              required:
                              - apiVersion
                              - kind
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            paramRef:
                              description: Which objects of that kind are read. The expressions must be true with each.
                              nullable: true
                              properties:
                                name:
                                  description: The name of the one object. Give this or a selector.
                                  nullable: true
                                  type: string
                                namespace:
                                  description: Where the objects are, if their kind is namespaced. The default is the request's namespace.
                                  nullable: true
                                  type: string
                                parameterNotFoundAction:
                                  description: What it means that a policy has no parameters.
                                  enum:
                                  - Allow
                                  - Deny
                                  nullable: true
                                  type: string
                                selector:
                                  description: The labels of the objects. Give this or a name.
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
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            variables:
                              description: Named expressions, which the others read as `variables.NAME`.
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
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        deny:
                          description: Conditions under which it fails.
                          nullable: true
                          properties:
                            conditions:
                              description: Lists of conditions under any and all, or one list.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        failureAction:
                          description: What a failed validation means.
                          enum:
                          - Audit
                          - Enforce
                          - audit
                          - enforce
                          nullable: true
                          type: string
                        failureActionOverrides:
                          description: Other actions for some namespaces. The first that matches counts.
                          items:
                            description: Another action for some namespaces.
                            properties:
                              action:
                                description: What a failed validation means.
                                enum:
                                - Audit
                                - Enforce
                                - audit
                                - enforce
                                nullable: true
                                type: string
                              namespaceSelector:
                                description: Their labels.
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
                              namespaces:
                                description: Their names, with * and ? as wildcards.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        foreach:
                          description: Checks on the items of lists.
                          items:
                            description: A check, or more loops, for each item of a list.
                            properties:
                              anyPattern:
                                description: A list of patterns, one of which it must match.
                                x-kubernetes-preserve-unknown-fields: true
                              context:
                                description: More variables. Each can read those before it.
                                items:
                                  description: A name for one value, which is loaded when first read.
                                  properties:
                                    apiCall:
                                      description: The reply of the API server, or of a service.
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
                                        default:
                                          description: Used if the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression on the reply.
                                          nullable: true
                                          type: string
                                        method:
                                          description: An HTTP method.
                                          enum:
                                          - GET
                                          - POST
                                          nullable: true
                                          type: string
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
                                    configMap:
                                      description: The data and metadata of a ConfigMap.
                                      nullable: true
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace.
                                          nullable: true
                                          type: string
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry. Only a ClusterPolicy can read that.
                                      nullable: true
                                      properties:
                                        jmesPath:
                                          description: An expression on that.
                                          nullable: true
                                          type: string
                                        name:
                                          description: ENTRY for all its data, or ENTRY.PROJECTION.
                                          type: string
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: The manifest and the config of an image, from its registry.
                                      nullable: true
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in to the registry.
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
                                        jmesPath:
                                          description: An expression on what the registry has.
                                          nullable: true
                                          type: string
                                        reference:
                                          description: The image. The administrator must have listed the host of its registry.
                                          type: string
                                      required:
                                      - reference
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name by which variables read it.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      nullable: true
                                      properties:
                                        default:
                                          description: Used if the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression on that value or, with none, on all the variables.
                                          nullable: true
                                          type: string
                                        value:
                                          description: Any value, in which variables are filled in.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              deny:
                                description: Conditions under which it fails.
                                nullable: true
                                properties:
                                  conditions:
                                    description: Lists of conditions under any and all, or one list.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              elementScope:
                                description: Whether a pattern is for the item and not the object. By default it is, if the item is a map.
                                nullable: true
                                type: boolean
                              foreach:
                                description: A list of inner loops, with these same fields.
                                x-kubernetes-preserve-unknown-fields: true
                              list:
                                description: A JMESPath expression, without braces. Each item in turn is the variable element.
                                nullable: true
                                type: string
                              pattern:
                                description: What the object must look like.
                                x-kubernetes-preserve-unknown-fields: true
                              preconditions:
                                description: An element is skipped unless these hold.
                                nullable: true
                                properties:
                                  all:
                                    description: Every one of these holds.
                                    items:
                                      description: Compares two values, which may have variables.
                                      properties:
                                        key:
                                          description: The left side.
                                          x-kubernetes-preserve-unknown-fields: true
                                        message:
                                          description: Added to the message of a denial that this condition causes.
                                          nullable: true
                                          type: string
                                        operator:
                                          description: |-
                                            Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
                                            LessThanOrEquals.
                                          nullable: true
                                          type: string
                                        value:
                                          description: The right side.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  any:
                                    description: At least one of these holds.
                                    items:
                                      description: Compares two values, which may have variables.
                                      properties:
                                        key:
                                          description: The left side.
                                          x-kubernetes-preserve-unknown-fields: true
                                        message:
                                          description: Added to the message of a denial that this condition causes.
                                          nullable: true
                                          type: string
                                        operator:
                                          description: |-
                                            Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
                                            LessThanOrEquals.
                                          nullable: true
                                          type: string
                                        value:
                                          description: The right side.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    nullable: true
                                    type: array
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        manifests:
                          description: Stile cannot run this, so a policy that has it is invalid.
                          x-kubernetes-preserve-unknown-fields: true
                        message:
                          description: Why the object fails. It may have variables.
                          nullable: true
                          type: string
                        pattern:
                          description: What the object must look like.
                          x-kubernetes-preserve-unknown-fields: true
                        podSecurity:
                          description: The Pod Security Standard that it must meet.
                          nullable: true
                          properties:
                            exclude:
                              description: The violations that are allowed.
                              items:
                                description: Allows some violations of one control.
                                properties:
                                  controlName:
                                    description: The control, as the Pod Security Standards name it.
                                    enum:
                                    - HostProcess
                                    - Host Namespaces
                                    - Privileged Containers
                                    - Capabilities
                                    - HostPath Volumes
                                    - Host Ports
                                    - Host Probes / Lifecycle Hooks
                                    - AppArmor
                                    - SELinux
                                    - /proc Mount Type
                                    - Seccomp
                                    - Sysctls
                                    - Volume Types
                                    - Privilege Escalation
                                    - Running as Non-root
                                    - Running as Non-root user
                                    type: string
                                  images:
                                    description: The images of the containers that it is for, with * and ? as wildcards. With none, it is for the Pod's own fields.
                                    items:
                                      type: string
                                    type: array
                                  restrictedField:
                                    description: The only field that it is for, as in spec.containers[*].securityContext.capabilities.add.
                                    type: string
                                  values:
                                    description: The values that restrictedField may have, with * and ? as wildcards.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - controlName
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            level:
                              description: A Pod Security Standard. Each has all the controls of those before it.
                              enum:
                              - privileged
                              - baseline
                              - restricted
                              nullable: true
                              type: string
                            version:
                              description: The Kubernetes version whose standard applies, as in v1.30. The default is latest.
                              nullable: true
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    verifyImages:
                      description: What the rule requires of the object's images.
                      items:
                        description: What is required of some images.
                        properties:
                          additionalExtensions:
                            additionalProperties:
                              type: string
                            description: The extensions for issuer.
                            type: object
                          annotations:
                            additionalProperties:
                              type: string
                            description: The annotations for each attestor that names none.
                            type: object
                          attestations:
                            description: What must have been attested.
                            items:
                              description: A signed statement about an image.
                              properties:
                                attestors:
                                  description: Who must have signed it. The default is the attestors of the image.
                                  items:
                                    description: Attestors, of which some number must have signed.
                                    properties:
                                      count:
                                        description: How many must have signed. The default is all.
                                        format: uint32
                                        minimum: 0.0
                                        nullable: true
                                        type: integer
                                      entries:
                                        description: The attestors.
                                        items:
                                          description: One of keys, keyless and attestor.
                                          properties:
                                            annotations:
                                              additionalProperties:
                                                type: string
                                              description: What the signature must be annotated with.
                                              type: object
                                            attestor:
                                              description: A nested set, with count and entries.
                                              x-kubernetes-preserve-unknown-fields: true
                                            certificates:
                                              description: Stile cannot run this, so a policy that has it is invalid.
                                              x-kubernetes-preserve-unknown-fields: true
                                            keyless:
                                              description: An identity that a certificate vouches for.
                                              nullable: true
                                              properties:
                                                additionalExtensions:
                                                  additionalProperties:
                                                    type: string
                                                  description: The values of the certificate's extensions, where * stands for any text.
                                                  type: object
                                                ctlog:
                                                  description: The log of certificates.
                                                  nullable: true
                                                  properties:
                                                    ignoreSCT:
                                                      description: Whether a certificate needs no timestamp of the log.
                                                      nullable: true
                                                      type: boolean
                                                    pubkey:
                                                      description: The log's key in PEM, if that is not in the trusted root.
                                                      nullable: true
                                                      type: string
                                                    tsaCertChain:
                                                      description: Stile cannot run this, so a policy that has it is invalid.
                                                      nullable: true
                                                      type: string
                                                  type: object
                                                  x-kubernetes-preserve-unknown-fields: true
                                                issuer:
                                                  description: The OIDC issuer, where * stands for any text.
                                                  nullable: true
                                                  type: string
                                                issuerRegExp:
                                                  description: A regex that finds a match in that.
                                                  nullable: true
                                                  type: string
                                                rekor:
                                                  description: The transparency log.
                                                  nullable: true
                                                  properties:
                                                    ignoreTlog:
                                                      description: Whether a signature needs no entry in the log.
                                                      nullable: true
                                                      type: boolean
                                                    pubkey:
                                                      description: The log's key in PEM, if that is not in the trusted root.
                                                      nullable: true
                                                      type: string
                                                    url:
                                                      description: Kept, but Stile never calls the log. It checks the entry that is stored with the signature.
                                                      nullable: true
                                                      type: string
                                                  type: object
                                                  x-kubernetes-preserve-unknown-fields: true
                                                roots:
                                                  description: The only authorities to trust, in PEM.
                                                  nullable: true
                                                  type: string
                                                subject:
                                                  description: The e-mail address or the URI of the signer, where * stands for any text.
                                                  nullable: true
                                                  type: string
                                                subjectRegExp:
                                                  description: A regex that finds a match in that.
                                                  nullable: true
                                                  type: string
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                            keys:
                                              description: Public keys.
                                              nullable: true
                                              properties:
                                                ctlog:
                                                  description: The log of certificates, which has no bearing on a key.
                                                  nullable: true
                                                  properties:
                                                    ignoreSCT:
                                                      description: Whether a certificate needs no timestamp of the log.
                                                      nullable: true
                                                      type: boolean
                                                    pubkey:
                                                      description: The log's key in PEM, if that is not in the trusted root.
                                                      nullable: true
                                                      type: string
                                                    tsaCertChain:
                                                      description: Stile cannot run this, so a policy that has it is invalid.
                                                      nullable: true
                                                      type: string
                                                  type: object
                                                  x-kubernetes-preserve-unknown-fields: true
                                                kms:
                                                  description: Stile can use no KMS, so this may only be k8s://NAMESPACE/NAME.
                                                  nullable: true
                                                  type: string
                                                publicKeys:
                                                  description: Keys in PEM, of which each counts as an entry, or k8s://NAMESPACE/NAME for a Secret.
                                                  nullable: true
                                                  type: string
                                                rekor:
                                                  description: The transparency log.
                                                  nullable: true
                                                  properties:
                                                    ignoreTlog:
                                                      description: Whether a signature needs no entry in the log.
                                                      nullable: true
                                                      type: boolean
                                                    pubkey:
                                                      description: The log's key in PEM, if that is not in the trusted root.
                                                      nullable: true
                                                      type: string
                                                    url:
                                                      description: Kept, but Stile never calls the log. It checks the entry that is stored with the signature.
                                                      nullable: true
                                                      type: string
                                                  type: object
                                                  x-kubernetes-preserve-unknown-fields: true
                                                secret:
                                                  description: A Secret that has the key under cosign.pub.
                                                  nullable: true
                                                  properties:
                                                    name:
                                                      description: Its name.
                                                      type: string
                                                    namespace:
                                                      description: Its namespace.
                                                      type: string
                                                  required:
                                                  - name
                                                  - namespace
                                                  type: object
                                                  x-kubernetes-preserve-unknown-fields: true
                                                signatureAlgorithm:
                                                  description: The old place of the attestor's signatureAlgorithm.
                                                  nullable: true
                                                  type: string
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                            repository:
                                              description: Where the signatures are, if not beside the image.
                                              nullable: true
                                              type: string
                                            signatureAlgorithm:
                                              description: With sha384 or sha512, the hash that a key's signature must be over. The default, sha256, takes any of the three.
                                              nullable: true
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                conditions:
                                  description: What must hold of every such statement. The fields of its predicate are variables.
                                  items:
                                    description: Both lists must hold.
                                    properties:
                                      all:
                                        description: Every one of these holds.
                                        items:
                                          description: Compares two values, which may have variables.
                                          properties:
                                            key:
                                              description: The left side.
                                              x-kubernetes-preserve-unknown-fields: true
                                            message:
                                              description: Added to the message of a denial that this condition causes.
                                              nullable: true
                                              type: string
                                            operator:
                                              description: |-
                                                Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
                                                LessThanOrEquals.
                                              nullable: true
                                              type: string
                                            value:
                                              description: The right side.
                                              x-kubernetes-preserve-unknown-fields: true
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      any:
                                        description: At least one of these holds.
                                        items:
                                          description: Compares two values, which may have variables.
                                          properties:
                                            key:
                                              description: The left side.
                                              x-kubernetes-preserve-unknown-fields: true
                                            message:
                                              description: Added to the message of a denial that this condition causes.
                                              nullable: true
                                              type: string
                                            operator:
                                              description: |-
                                                Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
                                                LessThanOrEquals.
                                              nullable: true
                                              type: string
                                            value:
                                              description: The right side.
                                              x-kubernetes-preserve-unknown-fields: true
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        nullable: true
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                name:
                                  description: The name by which validate reads its predicate.
                                  nullable: true
                                  type: string
                                predicateType:
                                  description: The old form of type.
                                  nullable: true
                                  type: string
                                type:
                                  description: Its predicateType.
                                  nullable: true
                                  type: string
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          attestors:
                            description: Who must have signed. Every set must hold.
                            items:
                              description: Attestors, of which some number must have signed.
                              properties:
                                count:
                                  description: How many must have signed. The default is all.
                                  format: uint32
                                  minimum: 0.0
                                  nullable: true
                                  type: integer
                                entries:
                                  description: The attestors.
                                  items:
                                    description: One of keys, keyless and attestor.
                                    properties:
                                      annotations:
                                        additionalProperties:
                                          type: string
                                        description: What the signature must be annotated with.
                                        type: object
                                      attestor:
                                        description: A nested set, with count and entries.
                                        x-kubernetes-preserve-unknown-fields: true
                                      certificates:
                                        description: Stile cannot run this, so a policy that has it is invalid.
                                        x-kubernetes-preserve-unknown-fields: true
                                      keyless:
                                        description: An identity that a certificate vouches for.
                                        nullable: true
                                        properties:
                                          additionalExtensions:
                                            additionalProperties:
                                              type: string
                                            description: The values of the certificate's extensions, where * stands for any text.
                                            type: object
                                          ctlog:
                                            description: The log of certificates.
                                            nullable: true
                                            properties:
                                              ignoreSCT:
                                                description: Whether a certificate needs no timestamp of the log.
                                                nullable: true
                                                type: boolean
                                              pubkey:
                                                description: The log's key in PEM, if that is not in the trusted root.
                                                nullable: true
                                                type: string
                                              tsaCertChain:
                                                description: Stile cannot run this, so a policy that has it is invalid.
                                                nullable: true
                                                type: string
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          issuer:
                                            description: The OIDC issuer, where * stands for any text.
                                            nullable: true
                                            type: string
                                          issuerRegExp:
                                            description: A regex that finds a match in that.
                                            nullable: true
                                            type: string
                                          rekor:
                                            description: The transparency log.
                                            nullable: true
                                            properties:
                                              ignoreTlog:
                                                description: Whether a signature needs no entry in the log.
                                                nullable: true
                                                type: boolean
                                              pubkey:
                                                description: The log's key in PEM, if that is not in the trusted root.
                                                nullable: true
                                                type: string
                                              url:
                                                description: Kept, but Stile never calls the log. It checks the entry that is stored with the signature.
                                                nullable: true
                                                type: string
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          roots:
                                            description: The only authorities to trust, in PEM.
                                            nullable: true
                                            type: string
                                          subject:
                                            description: The e-mail address or the URI of the signer, where * stands for any text.
                                            nullable: true
                                            type: string
                                          subjectRegExp:
                                            description: A regex that finds a match in that.
                                            nullable: true
                                            type: string
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      keys:
                                        description: Public keys.
                                        nullable: true
                                        properties:
                                          ctlog:
                                            description: The log of certificates, which has no bearing on a key.
                                            nullable: true
                                            properties:
                                              ignoreSCT:
                                                description: Whether a certificate needs no timestamp of the log.
                                                nullable: true
                                                type: boolean
                                              pubkey:
                                                description: The log's key in PEM, if that is not in the trusted root.
                                                nullable: true
                                                type: string
                                              tsaCertChain:
                                                description: Stile cannot run this, so a policy that has it is invalid.
                                                nullable: true
                                                type: string
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          kms:
                                            description: Stile can use no KMS, so this may only be k8s://NAMESPACE/NAME.
                                            nullable: true
                                            type: string
                                          publicKeys:
                                            description: Keys in PEM, of which each counts as an entry, or k8s://NAMESPACE/NAME for a Secret.
                                            nullable: true
                                            type: string
                                          rekor:
                                            description: The transparency log.
                                            nullable: true
                                            properties:
                                              ignoreTlog:
                                                description: Whether a signature needs no entry in the log.
                                                nullable: true
                                                type: boolean
                                              pubkey:
                                                description: The log's key in PEM, if that is not in the trusted root.
                                                nullable: true
                                                type: string
                                              url:
                                                description: Kept, but Stile never calls the log. It checks the entry that is stored with the signature.
                                                nullable: true
                                                type: string
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          secret:
                                            description: A Secret that has the key under cosign.pub.
                                            nullable: true
                                            properties:
                                              name:
                                                description: Its name.
                                                type: string
                                              namespace:
                                                description: Its namespace.
                                                type: string
                                            required:
                                            - name
                                            - namespace
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          signatureAlgorithm:
                                            description: The old place of the attestor's signatureAlgorithm.
                                            nullable: true
                                            type: string
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      repository:
                                        description: Where the signatures are, if not beside the image.
                                        nullable: true
                                        type: string
                                      signatureAlgorithm:
                                        description: With sha384 or sha512, the hash that a key's signature must be over. The default, sha256, takes any of the three.
                                        nullable: true
                                        type: string
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          cosignOCI11:
                            description: Kept, but Stile always looks among the referrers too.
                            nullable: true
                            type: boolean
                          failureAction:
                            description: What a failed validation means.
                            enum:
                            - Audit
                            - Enforce
                            - audit
                            - enforce
                            nullable: true
                            type: string
                          image:
                            description: The old form of one of imageReferences.
                            nullable: true
                            type: string
                          imageReferences:
                            description: The images that it is for, where * stands for any text.
                            items:
                              type: string
                            type: array
                          imageRegistryCredentials:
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
                          issuer:
                            description: The old form of a keyless attestor.
                            nullable: true
                            type: string
                          key:
                            description: The old form of an attestor with publicKeys.
                            nullable: true
                            type: string
                          mutateDigest:
                            description: Whether the digest is written after the tag. The default is true.
                            nullable: true
                            type: boolean
                          repository:
                            description: Where the signatures are, if not beside the image.
                            nullable: true
                            type: string
                          required:
                            description: Whether an image fails if no attestor of the rule is for it. The default is true.
                            nullable: true
                            type: boolean
                          roots:
                            description: The roots for each keyless attestor that names none.
                            nullable: true
                            type: string
                          skipImageReferences:
                            description: Those of them that it is not for.
                            items:
                              type: string
                            type: array
                          subject:
                            description: The subject for issuer.
                            nullable: true
                            type: string
                          type:
                            description: What counts as a signature.
                            enum:
                            - Cosign
                            - SigstoreBundle
                            - Notary
                            nullable: true
                            type: string
                          useCache:
                            description: Whether a verified digest is remembered for an hour. The default is true.
                            nullable: true
                            type: boolean
                          validate:
                            description: Conditions on the attestations that have names.
                            nullable: true
                            properties:
                              deny:
                                description: Conditions under which it fails.
                                nullable: true
                                properties:
                                  conditions:
                                    description: Lists of conditions under any and all, or one list.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              message:
                                description: Why the image fails. It may have variables.
                                nullable: true
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          verifyDigest:
                            description: Whether an image must have a digest. The default is true.
                            nullable: true
                            type: boolean
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                  required:
                  - match
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              schemaValidation:
                description: Kept, but it has no effect in Stile.
                nullable: true
                type: boolean
              useServerSideApply:
                description: Whether generated objects are written with server-side apply.
                nullable: true
                type: boolean
              validationFailureAction:
                description: What a failed validation means.
                enum:
                - Audit
                - Enforce
                - audit
                - enforce
                nullable: true
                type: string
              validationFailureActionOverrides:
                description: Other actions for some namespaces. The first that matches counts.
                items:
                  description: Another action for some namespaces.
                  properties:
                    action:
                      description: What a failed validation means.
                      enum:
                      - Audit
                      - Enforce
                      - audit
                      - enforce
                      nullable: true
                      type: string
                    namespaceSelector:
                      description: Their labels.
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
                    namespaces:
                      description: Their names, with * and ? as wildcards.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              webhookConfiguration:
                description: How the API server calls for this policy.
                nullable: true
                properties:
                  failurePolicy:
                    description: What a rule that cannot be evaluated means.
                    enum:
                    - Fail
                    - Ignore
                    nullable: true
                    type: string
                  matchConditions:
                    description: Conditions in CEL that must all hold for any rule of the policy to run.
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
                  timeoutSeconds:
                    description: Kept, but it has no effect in Stile.
                    format: int32
                    nullable: true
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
              webhookTimeoutSeconds:
                description: Kept, but it has no effect in Stile.
                format: int32
                nullable: true
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: What Stile made of the policy. Stile writes this, and never the spec.
            nullable: true
            properties:
              autogen:
                description: The rules that are generated for Pod controllers, under rules. It is for reading.
                type: object
                x-kubernetes-preserve-unknown-fields: true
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
        title: Policy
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
    name: v2beta1
    schema:
      openAPIV3Schema:
        description: A Policy changes or refuses objects of its own namespace.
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
        title: Policy
        type: object
    served: true
    storage: false
    subresources:
      status: {}
