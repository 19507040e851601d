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
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: no-privileged
          match:
            resources:
              kinds: [/v1/Pod, /v1/ReplicationController, apps/v1/DaemonSet, apps/v1/Deployment, apps/v1/ReplicaSet,
                apps/v1/StatefulSet, batch/v1/CronJob, batch/v1/Job]
              operations: [CREATE, UPDATE]
              namespaces: {{namespaces}}
              {{#if namespaceSelector}}
              namespaceSelector: {{namespaceSelector}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          context:
            # Another image or an ephemeral container in an existing Pod is new code, which could use what the old code has.
            - name: before
              variable:
                jmesPath: |-
                  (request.kind.kind != 'Pod' || request.object.spec.[initContainers, containers, ephemeralContainers][].image
                    == request.oldObject.spec.[initContainers, containers, ephemeralContainers][].image) && request.oldObject || `{}`
            # Two lists of sentences: what is wrong with the object, and with the one that it replaces.
            - name: faults
              variable:
                jmesPath: |-
                  map(&(
                    (spec.jobTemplate.spec.template.spec || spec.template.spec || spec || `{}`)
                    | [
                      securityContext.windowsOptions.hostProcess && 'the Pod is a host process',
                      [initContainers, containers, ephemeralContainers][].[
                        securityContext.privileged && join(' ', ['container', name, 'is privileged']),
                        securityContext.windowsOptions.hostProcess && join(' ', ['container', name, 'is a host process']),
                        securityContext.procMount == 'Unmasked' && join(' ', ['container', name, 'has an unmasked /proc']),
                        split(join(join(' ', ['|container', name, 'adds the capability ']), [
                          '',
                          map(&trim_prefix(to_upper(@), 'CAP_'), securityContext.capabilities.add || `[]`)
                            | [?!contains({{jmespath allowedCapabilities}}, @) && !contains({{jmespath allowedCapabilities}}, join('', ['CAP_', @]))]
                        ][]), '|')
                      ]
                    ][][][] | [?@]
                  ), [request.object, before])
            # The first list less the second, so that an update may keep a fault but not add one.
            - name: added
              variable:
                jmesPath: |-
                  values(merge(object_from_lists(faults[0], faults[0]), object_from_lists(faults[1], `[]`))) | [?@]
          validate:
            failureAction: Enforce
            allowExistingViolations: false
            message: |-
              \{{ join('; ', added) }}\{{ request.oldObject && !before && '. Such a Pod cannot be given another image or container' || '' }}
            deny:
              conditions:
                - {key: '\{{ length(added) }}', operator: GreaterThan, value: 0}
