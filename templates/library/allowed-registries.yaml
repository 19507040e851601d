apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: allowed-registries
spec:
  description: |
    Refuses images from any but the listed registries.
    It checks Pods and the templates of their controllers, with init and ephemeral containers.
    Image volumes count too. A name is first written out: `nginx` is docker.io/library/nginx.
    An entry covers whole segments, so ghcr.io/acme allows neither ghcr.io/acme-labs/app nor ghcr.io:8443/acme/app.
    index.docker.io and registry-1.docker.io mean docker.io, and the entry docker.io/nginx allows `nginx` too.
  parameters:
    type: object
    required: [registries]
    properties:
      registries:
        description: Each is a host, with its port if it has one, and perhaps a path. No scheme, tag or last slash.
        type: array
        minItems: 1
        items: {type: string, pattern: "^(localhost|[a-z0-9-]+(\\.[a-z0-9-]+)+|[a-z0-9.-]+:[0-9]+)(/[a-z0-9._-]+)*$"}
        example: [ghcr.io/acme, docker.io/library]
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
        - name: allowed-registries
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
            # Two lists of sentences: what is wrong with the object, and with the one that it replaces.
            - name: faults
              variable:
                jmesPath: |-
                  map(&(
                    (spec.jobTemplate.spec.template.spec || spec.template.spec || spec || `{}`)
                    | [
                      [initContainers, containers, ephemeralContainers][].{user: join(' ', ['container', name]), image: image || ''},
                      volumes[?image].{user: join(' ', ['volume', name]), image: image.reference || ''}
                    ][]
                    | [?!(
                      regex_replace_all('^(?:index\.|registry-1\.)?docker\.io/', regex_match('^(?:localhost|[^/]*[.:A-Z][^/]*)/', image)
                        && image || join('/', ['docker.io', image]), 'docker.io/')
                      | regex_replace_all('^docker\.io/([^/]*)$', @, 'docker.io/library/$1')
                      | join('', [regex_replace_all('[:@][^/]*$', @, ''), '/'])
                      | [@, regex_replace_all('^docker\.io/library/([^/]*/)$', @, 'docker.io/$1')]
                      | `false`
                      {{#each registries}}
                        || [?starts_with(@, regex_replace_all('^(?:index|registry-1)\.docker\.io/', {{jmespath (concat this "/")}}, 'docker.io/'))]
                      {{/each}}
                    )].join(' ', [user, 'has the image', image])
                  ), [request.object, request.oldObject || `{}`])
            # The first list less the second, so that an update may keep a fault but not add one.
            - name: added
              variable:
                jmesPath: |-
                  values(merge(object_from_lists(faults[0], faults[0]), object_from_lists(faults[1], `[]`))) | [?@]
          validate:
            failureAction: Enforce
            allowExistingViolations: false
            message: |-
              \{{ join('; ', added) }}. Images must come from \{{ {{jmespath (join registries ", ")}} }}
            deny:
              conditions:
                - {key: '\{{ length(added) }}', operator: GreaterThan, value: 0}
