apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: no-external-ips
spec:
  description: |
    Refuses Services with external IPs.
    Whoever can set `spec.externalIPs` can take over the cluster's traffic to that address.
  parameters:
    type: object
    properties:
      allowed:
        description: Addresses that may be used, spelt as in the Service. No ranges.
        type: array
        items: {type: string, pattern: "^[0-9A-Fa-f:.]+$"}
        default: []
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
  kinds: [Service]
  cue: |
    import "list"

    parameters: _
    object:     _

    // An update may keep a message that the stored object gives too, so each address gets its own.
    deny: [for ip in *object.spec.externalIPs | [] if !list.Contains(parameters.allowed, ip) {
      "the external IP \(ip) is not allowed"
    }]

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
