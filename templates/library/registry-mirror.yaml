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
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: registry-mirror
          match:
            resources:
              kinds: [/v1/Pod, /v1/ReplicationController, apps/v1/DaemonSet, apps/v1/Deployment, apps/v1/ReplicaSet,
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
            - name: uses
              variable:
                jmesPath: |-
                  [
                    items(pod.spec.initContainers || `[]`, 'index', 'item')[].{path: join('/', ['initContainers', to_string(index), 'image']),
                      key: [item.name, item.image], image: item.image},
                    items(pod.spec.containers || `[]`, 'index', 'item')[].{path: join('/', ['containers', to_string(index), 'image']),
                      key: [item.name, item.image], image: item.image},
                    items(pod.spec.ephemeralContainers || `[]`, 'index', 'item')[].{path: join('/', ['ephemeralContainers', to_string(index), 'image']),
                      key: [item.name, item.image], image: item.image},
                    items(pod.spec.volumes || `[]`, 'index', 'item')[].{path: join('/', ['volumes', to_string(index), 'image/reference']),
                      key: [item.name, item.image.reference], image: item.image.reference}
                  ][] | [?image]
            - name: running
              variable:
                jmesPath: |-
                  (oldPod.spec || `{}`)
                  | [[initContainers, containers, ephemeralContainers][].[name, image], volumes[].[name, image.reference]][]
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
              - list: |-
                  uses[].{path: path, key: key, image:
                    regex_replace_all('^(?:index\.|registry-1\.)?docker\.io/', regex_match('^(?:localhost|[^/]*[.:A-Z][^/]*)/', image)
                      && image || join('/', ['docker.io', image]), 'docker.io/')
                    | regex_replace_all('^docker\.io/([^/]*)$', @, 'docker.io/library/$1')
                    | !(`false`
                    {{#each mirrors}}
                      || starts_with(@, regex_replace_all('^(?:index|registry-1)\.docker\.io/', {{jmespath (concat to "/")}}, 'docker.io/'))
                    {{/each}}
                    ) && (`false`
                    {{#each mirrors}}
                      || ([@, regex_replace_all('^(?:index|registry-1)\.docker\.io/', {{jmespath (concat from "/")}}, 'docker.io/')]
                        | starts_with(@[0], @[1]) && join('/', [{{jmespath to}}, trim_prefix(@[0], @[1])]))
                    {{/each}}
                    )
                  } | [?image]
                # Another image would restart a running container.
                preconditions:
                  all:
                    - key: |-
                        \{{ request.kind.kind != 'Pod' || !contains(running, element.key) }}
                      operator: Equals
                      value: true
                patchesJson6902: |-
                  - op: add
                    path: "\{{ podSpecPath }}/\{{ element.path }}"
                    value: "\{{ element.image }}"
        # The template of a Job cannot change later.
        - name: registry-mirror-at-creation
          match:
            resources:
              kinds: [batch/v1/Job]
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
