apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: allowed-registries
spec:
  description: |
    Refuses images from any but the listed registries.
    It checks Pods and the templates of their controllers, with init and ephemeral containers.
    Image volumes count too. A name is first written out: `nginx` is docker.io/library/nginx.
    An entry covers whole segments, so ghcr.io/acme allows neither ghcr.io/acme-labs/app nor ghcr.io:8443/acme/app.
    index.docker.io and registry-1.docker.io mean docker.io, and the entry docker.io/nginx allows `nginx` too.
  parameters:
    type: object
    required: [registries]
    properties:
      registries:
        description: Each is a host, with its port if it has one, and perhaps a path. No scheme, tag or last slash.
        type: array
        minItems: 1
        items: {type: string, pattern: "^(localhost|[a-z0-9-]+(\\.[a-z0-9-]+)+|[a-z0-9.-]+:[0-9]+)(/[a-z0-9._-]+)*$"}
        example: [ghcr.io/acme, docker.io/library]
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
  kinds: [Pod]
  cue: |
    import (
      "strings"
      "stile.dev/k8s"
    )

    parameters: _
    object:     _

    _images: {
      for c in k8s.AllContainers(object) {"container \(c.name)": *c.image | ""}
      for v in *object.spec.volumes | [] if v.image != _|_ {"volume \(v.name)": *v.image.reference | ""}
    }

    deny: [for user, image in _images if !k8s.ImageFrom(image, parameters.registries) {
      "\(user) has the image \(image). Images must come from \(strings.Join(parameters.registries, ", "))"
    }]

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
