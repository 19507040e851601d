apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: $NAME
spec:
  description: Gives containers a memory limit, and refuses images from other registries.
  # What an instance may give, as an OpenAPI schema.
  parameters:
    type: object
    required: [registries]
    properties:
      registries:
        description: The registries or repositories that images may come from.
        type: array
        items: {type: string}
        example: [ghcr.io/acme]
      memory:
        description: The limit of a container that has none.
        format: quantity
        default: 512Mi
  # Pod also covers the pod template of every controller.
  kinds: [Pod]
  cue: |
    import "stile.dev/k8s"

    // A program may also declare object, oldObject, request, namespaceObject and owner.
    parameters: _

    // `defaults` fills in what is absent, and `set` would overwrite.
    defaults: spec: [k8s.Containers]: [...{
      resources: limits: memory: parameters.memory
    }]

    // The object must fit `require`. A field with ! must be there, and one with ? is tested if it is.
    require: spec: {
      hostNetwork?: false
      [k8s.Containers]: [...{
        image!: k8s.ImageFrom(parameters.registries) | error("use an image of an approved registry")
      }]
    }
