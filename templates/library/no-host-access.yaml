apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: no-host-access
spec:
  description: |
    Refuses Pods that share the Node's namespaces, files or ports.
    It checks Pods and the templates of their controllers, with init and ephemeral containers.
    It refuses `hostNetwork`, `hostPID`, `hostIPC`, `hostPath` volumes and `hostPort`.
    It does not look at PersistentVolumes, so let only administrators create those.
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
    import (
      "list"
      "strings"
      "stile.dev/k8s"
    )

    parameters: _
    object:     _
    oldObject:  _
    request:    _

    _faults: list.SortStrings([
      for field in ["hostNetwork", "hostPID", "hostIPC"] if *object.spec[field] | false {
        "\(field) is not allowed"
      },
      for v in *object.spec.volumes | [] if v.hostPath != _|_ {
        "volume \(v.name) has the hostPath \(*v.hostPath.path | "")"
      },
      for c in k8s.AllContainers(object) for port in *c.ports | [] if (*port.hostPort | 0) > 0 {
        "container \(c.name) has the hostPort \(port.hostPort)"
      },
    ])

    // Another image or an ephemeral container is new code, which could use what the old code has. So old faults count again.
    _hasNewCode: [
      if request.kind.kind == "Pod" && oldObject != _|_ {
        [for c in k8s.AllContainers(object) {c.image}] != [for c in k8s.AllContainers(oldObject) {c.image}]
      },
      false,
    ][0]

    deny: [
      if !_hasNewCode for fault in _faults {fault},
      if _hasNewCode && len(_faults) > 0 {"\(strings.Join(_faults, "; ")). Such a Pod cannot be given another image or container"},
    ]

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
