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
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: non-root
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
            # Another image in an existing Pod is new code that runs as the old user. An ephemeral container has its own.
            - name: before
              variable:
                jmesPath: |-
                  (request.kind.kind != 'Pod' || request.object.spec.[initContainers, containers][].image
                    == request.oldObject.spec.[initContainers, containers][].image) && request.oldObject || `{}`
            # Two lists of sentences: what is wrong with the object, and with the one that it replaces.
            - name: faults
              variable:
                jmesPath: |-
                  map(&(
                    (spec.jobTemplate.spec.template.spec || spec.template.spec || spec || `{}`)
                    | {
                      pod: {user: securityContext.runAsUser, nonRoot: securityContext.runAsNonRoot},
                      windows: [
                        {user: 'the Pod', account: securityContext.windowsOptions.runAsUserName},
                        [initContainers, containers, ephemeralContainers][]
                          | [?securityContext.windowsOptions].{user: join(' ', ['container', name]), account: securityContext.windowsOptions.runAsUserName}
                      ][],
                      all: [initContainers, containers, ephemeralContainers][]
                        .{name: name, user: securityContext.runAsUser, nonRoot: securityContext.runAsNonRoot}
                    }
                    | [
                      [all[?user == `0`], pod.user == `0` && all[?user == `null`] || `[]`][]
                        .join(' ', ['container', name, 'runs as user 0']),
                      (pod.user == `null` && [
                        all[?user == `null` && nonRoot == `false`],
                        pod.nonRoot != `true` && all[?user == `null` && nonRoot == `null`] || `[]`
                      ] || `[]`)[].join(' ', ['container', name, 'needs runAsNonRoot: true, or a runAsUser other than 0']),
                      windows[?account && regex_match('(?i)(?:^|\\)(?:ContainerAdministrator|(?:Local)?System)$', account)]
                        .join(' ', [user, 'runs as', account])
                    ][]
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
              \{{ join('; ', added) }}\{{ request.oldObject && !before && '. Such a Pod cannot be given another image' || '' }}
            deny:
              conditions:
                - {key: '\{{ length(added) }}', operator: GreaterThan, value: 0}
