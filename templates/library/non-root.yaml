apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: non-root
spec:
  description: |
    Refuses containers that may run as root.
    It checks Pods and the templates of their controllers, with init and ephemeral containers.
    Each needs `runAsNonRoot: true` or a `runAsUser` other than 0, and `runAsUser: 0` never passes.
    A container's securityContext counts before the Pod's, field by field.
    On Windows, `runAsUserName` may be neither ContainerAdministrator nor the system account.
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

    _administrator: #"(?i)(^|\\)(ContainerAdministrator|(Local)?System)$"#
    _podAccount:    *object.spec.securityContext.windowsOptions.runAsUserName | ""

    _faults: list.Concat([
      [if _podAccount =~ _administrator {"the Pod runs as \(_podAccount)"}],
      for c in k8s.AllContainers(object) {
        // A container's own setting counts before the Pod's.
        let contexts = [*c.securityContext | {}, *object.spec.securityContext | {}]
        let user = [for it in contexts if it.runAsUser != _|_ {it.runAsUser}, null][0]
        let nonRoot = [for it in contexts if it.runAsNonRoot != _|_ {it.runAsNonRoot}, false][0]
        let account = *c.securityContext.windowsOptions.runAsUserName | ""
        [
          if user == 0 {"container \(c.name) runs as user 0"},
          if user == null && !nonRoot {"container \(c.name) needs runAsNonRoot: true, or a runAsUser other than 0"},
          if account =~ _administrator {"container \(c.name) runs as \(account)"},
        ]
      },
    ])

    // Another image is new code that runs as the old user, so old faults count again. An ephemeral container has its own user.
    _hasNewCode: [
      if request.kind.kind == "Pod" && oldObject != _|_ {
        let images = [for pod in [object, oldObject] {
          [for c in list.Concat([*pod.spec.initContainers | [], pod.spec.containers]) {c.image}]
        }]
        images[0] != images[1]
      },
      false,
    ][0]

    deny: [
      if !_hasNewCode for fault in _faults {fault},
      if _hasNewCode && len(_faults) > 0 {"\(strings.Join(_faults, "; ")). Such a Pod cannot be given another image"},
    ]

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
