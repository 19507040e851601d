apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: default-resources
spec:
  description: |
    Gives containers the requests and limits that they lack.
    It changes new Pods and Jobs, and the template of any other controller when that is created or edited.
    It covers init containers, and keeps every amount that is set. A container with a limit gets no default request for that
    resource, since Kubernetes takes the limit. One that requests more than the default limit gets its request as its limit.
    A resource that the Pod's own `spec.resources` names is left alone.
  parameters:
    type: object
    properties:
      requests:
        description: The default requests. Give these, `limits` or both.
        type: object
        properties: &amounts
          cpu: {description: Such as 100m., format: quantity, minimum: 0, pattern: "^[^-]"}
          memory: {description: Such as 128Mi., format: quantity, minimum: 0, pattern: "^[^-]"}
          ephemeral-storage: {description: Such as 1Gi., format: quantity, minimum: 0, pattern: "^[^-]"}
        example: {cpu: 100m, memory: 128Mi}
      limits:
        description: The default limits.
        type: object
        properties: *amounts
        example: {memory: 512Mi}
      namespaces:
        description: Only these namespaces, where `*` stands for any text. With none, all.
        type: array
        items: &namespace {type: string, pattern: "^[a-z0-9*-]+$"}
        default: []
      excludeNamespaces:
        description: Never these namespaces, where `*` stands for any text.
        type: array
        items: *namespace
        default: []
      namespaceSelector:
        description: Only namespaces with these labels, and the objects in them.
        type: object
        properties: &selector
          matchLabels:
            description: Labels that must have these values.
            type: object
            additionalProperties: {type: string, pattern: "^[A-Za-z0-9._-]*$"}
          matchExpressions:
            description: Tests that must all hold, as in any label selector.
            type: array
            items:
              type: object
              required: [key, operator]
              properties:
                key: {description: The label., type: string}
                operator: {description: The test., type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                values: {description: For In and NotIn., type: array, items: {type: string}, default: []}
      selector:
        description: Only Pods, and pod templates, with these labels.
        type: object
        properties: *selector
  kinds: [Pod]
  cue: |
    import "stile.dev/k8s"

    object: _

    // An instance whose parameters conflict with this is invalid.
    parameters: {
      requests?: _
      limits?:   _
      if len(*requests | {}) + len(*limits | {}) == 0 {error("give `requests`, `limits` or both")}
    }

    // What the whole Pod has an amount for is left alone.
    _shared: {for section in ["requests", "limits"] for resource, _ in *object.spec.resources[section] | {} {(resource): true}}
    _limits: {for c in k8s.AllContainers(object) {(c.name): *c.resources.limits | {}}}

    _container: {
      // A field that has only a type reads the object.
      name: string

      // Stile raises a default limit to the container's request.
      for resource, amount in *parameters.limits | {} if _shared[resource] == _|_ {
        resources: limits: (resource): "\(amount)"
      }

      // Kubernetes takes a container's own limit for its request.
      for resource, amount in *parameters.requests | {} if _shared[resource] == _|_ && _limits[name][resource] == _|_ {
        resources: requests: (resource): "\(amount)"
      }
    }

    if k8s.MatchesSelector(object, *parameters.selector | {}) {
      defaults: spec: {
        initContainers: [..._container]
        containers: [..._container]
      }
    }

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
