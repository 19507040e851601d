apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: no-privileged
spec:
  description: |
    Refuses privileged containers, and what comes close.
    It checks Pods and the templates of their controllers, with init and ephemeral containers.
    It refuses `privileged`, an added capability that is not listed, `procMount: Unmasked`, and Windows' `hostProcess`.
    It does not look at `allowPrivilegeEscalation`, seccomp, AppArmor, SELinux or sysctls.
  parameters:
    type: object
    properties:
      allowedCapabilities:
        description: Those that a container may add, with or without `CAP_`. The default is that of the baseline Pod Security Standard.
        type: array
        items: {type: string, pattern: "^[A-Z_]+$"}
        default: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP,
          SETUID, SYS_CHROOT]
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

    _allowed: [for name in parameters.allowedCapabilities {strings.TrimPrefix(name, "CAP_")}]

    _faults: list.SortStrings(list.Concat([
      [if *object.spec.securityContext.windowsOptions.hostProcess | false {"the Pod is a host process"}],
      for c in k8s.AllContainers(object) let security = *c.securityContext | {} {[
        if *security.privileged | false {"container \(c.name) is privileged"},
        if *security.windowsOptions.hostProcess | false {"container \(c.name) is a host process"},
        if (*security.procMount | "") == "Unmasked" {"container \(c.name) has an unmasked /proc"},
        for added in *security.capabilities.add | []
        let name = strings.TrimPrefix(strings.ToUpper(added), "CAP_")
        if !list.Contains(_allowed, name) {"container \(c.name) adds the capability \(name)"},
      ]},
    ]))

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
