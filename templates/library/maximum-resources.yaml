apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: maximum-resources
spec:
  description: |
    Refuses containers that ask for more than a maximum.
    It checks the requests and limits of each container and init container, in Pods, in the templates of their controllers
    and when a Pod is resized. A resize may lower an amount that is still too large. Ephemeral containers have no resources.
    A container with no limit for a listed cpu, memory or ephemeral-storage could use any amount, and is refused too,
    unless the limit of the whole Pod is within the maximum. The request and the limit of a whole Pod may be at most the
    maximum times the number of its containers, sidecars included.
  parameters:
    type: object
    required: [maximum]
    properties:
      maximum:
        description: The most that one container may have of each resource.
        type: object
        minProperties: 1
        additionalProperties: {format: quantity, minimum: 0, pattern: "^[^-]"}
        example: {cpu: "2", memory: 4Gi}
      requireLimits:
        description: With false, a container may leave its limits out.
        type: boolean
        default: true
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
        properties:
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
  kinds: [Pod, Pod/resize]
  cue: |
    import (
      "list"
      "stile.dev/k8s"
    )

    parameters: _
    object:     _
    oldObject:  _
    request:    _

    // A resize may lower an amount that is still too large, so each amount is compared with these, or else with 0.
    _stored: {
      if request.subResource == "resize" && oldObject != _|_ {
        "the Pod": *oldObject.spec.resources | {}
        for c in k8s.AllContainers(oldObject) {"container \(c.name)": *c.resources | {}}
      }
    }

    _init:       *object.spec.initContainers | []
    _containers: list.Concat([_init, object.spec.containers])
    _running:    len(object.spec.containers) + len([for c in _init if (*c.restartPolicy | "") == "Always" {c}])

    // Whatever has resources, with how many times the maximum it may have.
    _holders: {
      if object.spec.resources != _|_ {"the Pod": {resources: object.spec.resources, times: _running, whose: " for its containers"}}
      for c in _containers {"container \(c.name)": {resources: *c.resources | {}, times: 1, whose: ""}}
    }

    deny: [
      for holder, it in _holders
      for resource, maximum in parameters.maximum
      for section, words in {requests: ["requests", "of"], limits: ["has a limit of", "for"]}
      if it.resources[section][resource] != _|_
      let amount = it.resources[section][resource]
      let most = k8s.Multiply(maximum, it.times)
      if !k8s.AtMost(amount, most) && k8s.AtLeast(amount, *_stored[holder][section][resource] | 0) {
        "\(holder) \(words[0]) \(amount) \(words[1]) \(resource), and the maximum\(it.whose) is \(most)"
      },
    ]

    // A limit of 0 is no limit. One for the whole Pod will do, if it is within the maximum.
    deny: [
      if parameters.requireLimits
      for c in _containers
      for resource in ["cpu", "ephemeral-storage", "memory"] if parameters.maximum[resource] != _|_
      let maximum = parameters.maximum[resource]
      let shared = *object.spec.resources.limits[resource] | 0
      if k8s.Quantity(*c.resources.limits[resource] | 0) == 0
      if k8s.Quantity(shared) == 0 || !k8s.AtMost(shared, maximum) {
        "container \(c.name) needs a limit for \(resource) of at most \(maximum)"
      },
    ]

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
