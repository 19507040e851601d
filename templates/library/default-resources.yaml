apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: default-resources
spec:
  description: |
    Gives containers the requests and limits that they lack.
    It changes new Pods and Jobs, and the template of any other controller when that is created or edited.
    It covers init containers, and keeps every amount that is set. A container with a limit gets no default request for that
    resource, since Kubernetes takes the limit. One that requests more than the default limit gets its request as its limit.
    A resource that the Pod's own `spec.resources` names is left alone.
  parameters:
    type: object
    properties:
      requests:
        description: The default requests. Give these, `limits` or both.
        type: object
        properties: &amounts
          cpu: {description: Such as 100m., format: quantity, minimum: 0, pattern: "^[^-]"}
          memory: {description: Such as 128Mi., format: quantity, minimum: 0, pattern: "^[^-]"}
          ephemeral-storage: {description: Such as 1Gi., format: quantity, minimum: 0, pattern: "^[^-]"}
        example: {cpu: 100m, memory: 128Mi}
      limits:
        description: The default limits.
        type: object
        properties: *amounts
        example: {memory: 512Mi}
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
  template: |
    {{#unless (or requests limits)}}
    # {{fail "give `requests`, `limits` or both"}}
    {{/unless}}
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: default-resources
          match:
            resources:
              kinds: [/v1/ReplicationController, apps/v1/DaemonSet, apps/v1/Deployment, apps/v1/ReplicaSet,
                apps/v1/StatefulSet, batch/v1/CronJob]
              operations: [CREATE, UPDATE]
              namespaces: {{namespaces}}
              {{#if namespaceSelector}}
              namespaceSelector: {{namespaceSelector}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          context: &context
            - name: pod
              variable:
                jmesPath: |-
                  request.object | spec.jobTemplate.spec.template || spec.template || @
            - name: oldPod
              variable:
                jmesPath: |-
                  request.oldObject | spec.jobTemplate.spec.template || spec.template || @ || `{}`
            - name: podSpecPath
              variable:
                jmesPath: |-
                  request.kind.kind == 'Pod' && '/spec'
                  || request.kind.kind == 'CronJob' && '/spec/jobTemplate/spec/template/spec'
                  || '/spec/template/spec'
          preconditions: &preconditions
            # `match` would look at a controller's own labels, and not at those of its Pods.
            {{#each selector.matchLabels}}
            - key: |-
                \{{ [lookup(pod.metadata.labels || `{}`, {{jmespath @key}})] }}
              operator: Equals
              value: [{{this}}]
            {{/each}}
            {{#each selector.matchExpressions}}
            - key: |-
                {{#if (or (eq operator "In") (eq operator "NotIn"))}}
                \{{ contains({{jmespath values}}, lookup(pod.metadata.labels || `{}`, {{jmespath key}})) }}
                {{else}}
                \{{ lookup(pod.metadata.labels || `{}`, {{jmespath key}}) != `null` }}
                {{/if}}
              operator: Equals
              value: {{or (eq operator "In") (eq operator "Exists")}}
            {{/each}}
            # An update that leaves the template alone must start no rollout. The owner of a ReplicaSet that differs from
            # its own template makes new ones without end. A mirror Pod only reports what a Node runs.
            - key: |-
                \{{ pod != oldPod
                  && !(request.kind.kind == 'ReplicaSet' && (request.object.metadata.ownerReferences || `false`))
                  && !(request.object.metadata.annotations."kubernetes.io/config.mirror") }}
              operator: Equals
              value: true
          mutate: &mutate
            foreach:
              {{#each requests}}
              - list: |-
                  (request.object | spec.jobTemplate.spec.template.spec || spec.template.spec || spec)
                  | (!lookup(merge(resources.requests || `{}`, resources.limits || `{}`), {{jmespath @key}}) && @ || `{}`)
                  | [
                    items(initContainers || `[]`, 'index', 'item')[].{path: join('/', ['initContainers', to_string(index)]), own: item.resources},
                    items(containers || `[]`, 'index', 'item')[].{path: join('/', ['containers', to_string(index)]), own: item.resources}
                  ][].{
                    path: join('/', [path, {{jmespath (concat "resources/requests/" @key)}}]),
                    request: lookup(own.requests || `{}`, {{jmespath @key}}),
                    limit: lookup(own.limits || `{}`, {{jmespath @key}})
                  }
                  | [?request == `null` && limit == `null`].{path: path, amount: {{jmespath (concat this)}} }
                patchesJson6902: |-
                  - op: add
                    path: "\{{ podSpecPath }}/\{{ element.path }}"
                    value: "\{{ element.amount }}"
              {{/each}}
              {{#each limits}}
              # This reads the object afresh, with the requests from above.
              - list: |-
                  (request.object | spec.jobTemplate.spec.template.spec || spec.template.spec || spec)
                  | (!lookup(merge(resources.requests || `{}`, resources.limits || `{}`), {{jmespath @key}}) && @ || `{}`)
                  | [
                    items(initContainers || `[]`, 'index', 'item')[].{path: join('/', ['initContainers', to_string(index)]), own: item.resources},
                    items(containers || `[]`, 'index', 'item')[].{path: join('/', ['containers', to_string(index)]), own: item.resources}
                  ][].{
                    path: join('/', [path, {{jmespath (concat "resources/limits/" @key)}}]),
                    request: lookup(own.requests || `{}`, {{jmespath @key}}),
                    limit: lookup(own.limits || `{}`, {{jmespath @key}})
                  }
                  | [?limit == `null`].{
                    path: path,
                    amount: starts_with(subtract({{jmespath (concat this)}}, to_string(request || '0')), '-')
                      && to_string(request) || {{jmespath (concat this)}}
                  }
                patchesJson6902: |-
                  - op: add
                    path: "\{{ podSpecPath }}/\{{ element.path }}"
                    value: "\{{ element.amount }}"
              {{/each}}
        # These cannot change later.
        - name: default-resources-at-creation
          match:
            resources:
              kinds: [/v1/Pod, batch/v1/Job]
              operations: [CREATE]
              namespaces: {{namespaces}}
              {{#if namespaceSelector}}
              namespaceSelector: {{namespaceSelector}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          context: *context
          preconditions: *preconditions
          mutate: *mutate
