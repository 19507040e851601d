apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: maximum-resources
spec:
  description: |
    Refuses containers that ask for more than a maximum.
    It checks the requests and limits of each container and init container, in Pods, in the templates of their controllers
    and when a Pod is resized. A resize may lower an amount that is still too large. Ephemeral containers have no resources.
    A container with no limit for a listed cpu, memory or ephemeral-storage could use any amount, and is refused too,
    unless the limit of the whole Pod is within the maximum. The request and the limit of a whole Pod may be at most the
    maximum times the number of its containers, sidecars included.
  parameters:
    type: object
    required: [maximum]
    properties:
      maximum:
        description: The most that one container may have of each resource.
        type: object
        minProperties: 1
        additionalProperties: {format: quantity, minimum: 0, pattern: "^[^-]"}
        example: {cpu: "2", memory: 4Gi}
      requireLimits:
        description: With false, a container may leave its limits out.
        type: boolean
        default: true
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
        - name: maximum-resources
          match:
            resources:
              kinds: [/v1/Pod, /v1/Pod/resize, /v1/ReplicationController, apps/v1/DaemonSet, apps/v1/Deployment,
                apps/v1/ReplicaSet, apps/v1/StatefulSet, batch/v1/CronJob, batch/v1/Job]
              operations: [CREATE, UPDATE]
              namespaces: {{namespaces}}
              {{#if namespaceSelector}}
              namespaceSelector: {{namespaceSelector}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          context:
            # Two lists of sentences: what is wrong with the object, and with the one that it replaces.
            - name: faults
              variable:
                jmesPath: |-
                  map(&(
                    (spec.jobTemplate.spec.template.spec || spec.template.spec || spec || `{}`)
                    | [
                    {{#each maximum}}
                      {
                        pod: lookup(resources.limits || `{}`, {{jmespath @key}}),
                        podRequest: lookup(resources.requests || `{}`, {{jmespath @key}}),
                        podMaximum: resources
                          && multiply({{jmespath (concat this)}}, length([containers, initContainers[?restartPolicy == 'Always']][])),
                        all: [initContainers, containers][].{
                          name: name,
                          request: to_string(lookup(resources.requests || `{}`, {{jmespath @key}}) || '0'),
                          limit: lookup(resources.limits || `{}`, {{jmespath @key}})
                        }
                      }
                      | [
                        podRequest && starts_with(subtract(podMaximum, to_string(podRequest)), '-') && join(' ', [
                          'the Pod requests', to_string(podRequest), {{jmespath (concat "of " @key ", and the maximum for its containers is")}}, podMaximum
                        ]),
                        pod && starts_with(subtract(podMaximum, to_string(pod)), '-') && join(' ', [
                          'the Pod has a limit of', to_string(pod), {{jmespath (concat "for " @key ", and the maximum for its containers is")}}, podMaximum
                        ]),
                        all[?starts_with(subtract({{jmespath (concat this)}}, request), '-')].join(' ', [
                          'container', name, 'requests', request, {{jmespath (concat "of " @key ", and the maximum is " this)}}
                        ]),
                        all[?starts_with(subtract({{jmespath (concat this)}}, to_string(limit || '0')), '-')].join(' ', [
                          'container', name, 'has a limit of', to_string(limit), {{jmespath (concat "for " @key ", and the maximum is " this)}}
                        ]),
                        {{jmespath @root.requireLimits}} && contains(['cpu', 'memory', 'ephemeral-storage'], {{jmespath @key}})
                          && (!pod || subtract(to_string(pod), '0') == '0' || starts_with(subtract({{jmespath (concat this)}}, to_string(pod)), '-'))
                          && all[?subtract(to_string(limit || '0'), '0') == '0']
                            .join(' ', ['container', name, {{jmespath (concat "needs a limit for " @key " of at most " this)}}])
                      ],
                    {{/each}}
                      `[]`
                    ][][] | [?@]
                  ), [request.object, request.oldObject || `{}`])
            # The sentences of the first list that are in the second with a larger amount, if this is a resize.
            # The two are paired by their words without the amount.
            - name: lowered
              variable:
                jmesPath: |-
                  (request.subResource || '') == 'resize' && (
                    map(&object_from_lists(map(&regex_replace_all(' (requests|limit of) [0-9.]\S*', @, ' $1'), @), @), faults)
                    | object_from_lists(values(merge([0], [1], [0])), values(merge([0], [1])))
                    | items(@, 'new', 'old')[?new != old]
                    | [*].{
                      sentence: new,
                      amounts: map(&regex_replace_all('^.* (?:requests|limit of) ([0-9.]\S*) .*$', @, '$1'), [new, old])
                    }
                    | [?starts_with(subtract(amounts[0], amounts[1]), '-')].sentence
                  ) || `[]`
            # The first list less those two, so that an update may keep a fault but not add one.
            - name: added
              variable:
                jmesPath: |-
                  values(merge(object_from_lists(faults[0], faults[0]), object_from_lists([faults[1], lowered][], `[]`))) | [?@]
          validate:
            failureAction: Enforce
            allowExistingViolations: false
            message: |-
              \{{ join('; ', added) }}
            deny:
              conditions:
                - {key: '\{{ length(added) }}', operator: GreaterThan, value: 0}
