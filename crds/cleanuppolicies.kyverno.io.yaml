# Generated from api/ by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cleanuppolicies.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    - stile
    kind: CleanupPolicy
    plural: cleanuppolicies
    shortNames:
    - cleanpol
    singular: cleanuppolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.schedule"
      name: Schedule
      type: string
    - jsonPath: ".status.mode"
      name: Mode
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".status.lastExecutionTime"
      name: Last run
      type: date
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    name: v2
    schema:
      openAPIV3Schema:
        description: A CleanupPolicy deletes objects of its own namespace, on a schedule.
        properties:
          spec:
            description: The spec of a CleanupPolicy.
            properties:
              conditions:
                description: An object is deleted only if these hold. They read it as `target`.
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
              context:
                description: Values that the conditions can read. They cannot come from a configMap or an imageRegistry.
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
              deletionPropagationPolicy:
                description: What becomes of the objects that a deleted one owns.
                enum:
                - Foreground
                - Background
                - Orphan
                nullable: true
                type: string
              exclude:
                description: The objects to spare, under any or all.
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
              match:
                description: The objects to consider, under any or all. It must name their kinds.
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
              schedule:
                description: "When the policy runs: the five fields of cron, in UTC."
                type: string
            required:
            - match
            - schedule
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
              lastExecutionTime:
                description: When the policy last ran. Its next run is the first time of its schedule after this.
                format: date-time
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
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: CleanupPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: ".spec.schedule"
      name: Schedule
      type: string
    - jsonPath: ".status.mode"
      name: Mode
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".status.lastExecutionTime"
      name: Last run
      type: date
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    name: v2beta1
    schema:
      openAPIV3Schema:
        description: A CleanupPolicy deletes objects of its own namespace, on a schedule.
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
        title: CleanupPolicy
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: ".spec.schedule"
      name: Schedule
      type: string
    - jsonPath: ".status.mode"
      name: Mode
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".status.lastExecutionTime"
      name: Last run
      type: date
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    name: v2alpha1
    schema:
      openAPIV3Schema:
        description: A CleanupPolicy deletes objects of its own namespace, on a schedule.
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
        title: CleanupPolicy
        type: object
    served: false
    storage: false
    subresources:
      status: {}
