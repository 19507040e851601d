apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: no-latest-tag
spec:
  description: |
    Refuses images with the tag `latest`, or with none.
    It checks Pods and the templates of their controllers, with init and ephemeral containers.
    Image volumes count too. An image with a digest passes, whatever its tag.
  parameters:
    type: object
    properties:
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
    import "stile.dev/k8s"

    parameters: _
    object:     _

    _images: {
      for c in k8s.AllContainers(object) {"container \(c.name)": *c.image | ""}
      for v in *object.spec.volumes | [] if v.image != _|_ {"volume \(v.name)": *v.image.reference | ""}
    }

    // An image with neither a tag nor a digest has the tag latest.
    deny: [for user, image in _images let parts = k8s.Image(image) if parts.digest == "" && parts.tag =~ "^(latest)?$" {
      "\(user) has the image \(image). An image needs a digest, or a tag other than latest"
    }]

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
