apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: registry-mirror
spec:
  description: |
    Pulls images through a mirror.
    It changes new Pods and Jobs, and the template of any other controller when that is created or edited.
    It covers init and ephemeral containers and image volumes. In an existing Pod it changes only an image that is being set.
    A name is first written out, so with the example below `nginx:1.27` becomes mirror.example.com/hub/library/nginx:1.27.
    Tags and digests stay. The first entry that fits is used, and an image that is under some `to` is left alone.
    index.docker.io and registry-1.docker.io mean docker.io.
  parameters:
    type: object
    required: [mirrors]
    properties:
      mirrors:
        description: Which images go where.
        type: array
        minItems: 1
        items:
          type: object
          required: [from, to]
          properties:
            from:
              description: The start of the names, up to a slash. A host, with its port if it has one, and perhaps a path.
              type: string
              pattern: &prefix "^(localhost|[a-z0-9-]+(\\.[a-z0-9-]+)+|[a-z0-9.-]+:[0-9]+)(/[a-z0-9._-]+)*$"
            to: {description: What to put in its place., type: string, pattern: *prefix}
        example: [{from: docker.io, to: mirror.example.com/hub}]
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
    import (
      "regexp"
      "strings"
      "stile.dev/k8s"
    )

    parameters: _
    object:     _

    let hub = #"^(index|registry-1)\.docker\.io/"#
    _mirrors: [for it in parameters.mirrors {
      from:   regexp.ReplaceAll(hub, it.from + "/", "docker.io/")
      to:     it.to + "/"
      result: regexp.ReplaceAll(hub, to, "docker.io/")
    }]

    _images: {
      for c in k8s.AllContainers(object) {"container \(c.name)": *c.image | ""}
      for v in *object.spec.volumes | [] if v.image != _|_ {"volume \(v.name)": *v.image.reference | ""}
    }

    // Each image becomes the first of these that applies.
    _mirrored: {
      for user, image in _images let full = k8s.Image(image).reference {
        (user): [
          for it in _mirrors if image == "" || strings.HasPrefix(full, it.result) {image},
          for it in _mirrors if strings.HasPrefix(full, it.from) {it.to + strings.TrimPrefix(full, it.from)},
          image,
        ][0]
      }
    }

    if k8s.MatchesSelector(object, *parameters.selector | {}) {
      // A field that has only a type reads the object, and one with ? is written only if it is there.
      set: spec: {
        [k8s.Containers]: [...{name: string, image?: _mirrored["container \(name)"]}]
        volumes?: [...{name: string, image?: reference?: _mirrored["volume \(name)"]}]
      }
    }

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
