apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: required-labels
spec:
  description: |
    Refuses objects that lack some labels.
    By default it checks Pods and the pod templates of their controllers. With `kinds` it checks the own labels of those
    kinds instead. A label that is empty counts as missing.
  parameters:
    type: object
    required: [labels]
    properties:
      labels:
        description: The labels that must be there.
        type: array
        minItems: 1
        items:
          type: object
          required: [key]
          properties:
            key:
              description: The label.
              type: string
              pattern: "^([a-z0-9.-]{1,253}/)?[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$"
            values: {description: "The values that it may have. With none, any.", type: array, items: {type: string}, default: []}
        example: [{key: team}, {key: tier, values: [web, data]}]
      kinds:
        description: Each is KIND or GROUP/VERSION/KIND.
        type: array
        items: {type: string, pattern: "^([a-z0-9.-]*/){0,2}[A-Z][A-Za-z0-9]*$"}
        default: []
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
        - name: required-labels
          match:
            any:
              - resources:
                  {{#if kinds}}
                  kinds: {{kinds}}
                  {{else}}
                  kinds: [/v1/Pod, /v1/ReplicationController, apps/v1/DaemonSet, apps/v1/Deployment, apps/v1/ReplicaSet,
                    apps/v1/StatefulSet, batch/v1/CronJob, batch/v1/Job]
                  {{/if}}
                  operations: [CREATE, UPDATE]
                  namespaces: {{namespaces}}
                  {{#if namespaceSelector}}
                  namespaceSelector: {{namespaceSelector}}
                  {{/if}}
              # A namespaceSelector never matches a Namespace, so its own labels are tested.
              {{#if namespaceSelector}}
              {{#each kinds}}
              {{#if (or (eq this "Namespace") (eq this "v1/Namespace") (eq this "/v1/Namespace"))}}
              - resources:
                  kinds: [/v1/Namespace]
                  operations: [CREATE, UPDATE]
                  namespaces: {{@root.namespaces}}
                  selector: {{@root.namespaceSelector}}
              {{/if}}
              {{/each}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          context:
            # A Namespace that this update brings under the namespaceSelector has no old faults to keep.
            - name: before
              variable:
                jmesPath: |-
                  (request.kind.kind != 'Namespace' || (request.oldObject.metadata.labels || `{}` | `true`
                  {{#each namespaceSelector.matchLabels}}
                    && lookup(@, {{jmespath @key}}) == {{jmespath this}}
                  {{/each}}
                  {{#each namespaceSelector.matchExpressions}}
                    {{#if (or (eq operator "In") (eq operator "NotIn"))}}
                    && contains({{jmespath values}}, lookup(@, {{jmespath key}})) == {{jmespath (eq operator "In")}}
                    {{else}}
                    && contains(keys(@), {{jmespath key}}) == {{jmespath (eq operator "Exists")}}
                    {{/if}}
                  {{/each}}
                  )) && request.oldObject || `{}`
            # Two lists of sentences: what is wrong with the object, and with the one that it replaces.
            - name: faults
              variable:
                jmesPath: |-
                  map(&(
                    {{#unless kinds}}
                    (spec.jobTemplate.spec.template || spec.template || @) |
                    {{/unless}}
                    (metadata.labels || `{}`)
                    | [
                    {{#each labels}}
                      lookup(@, {{jmespath key}}) || ''
                      | @ == '' && {{jmespath (concat "the label " key " is required")}}
                      {{#if values}}
                        || !contains({{jmespath values}}, @)
                          && join('', [{{jmespath (concat "the label " key " is ")}}, @, {{jmespath (concat ", but must be one of " (join values ", "))}}])
                      {{/if}}
                      ,
                    {{/each}}
                      `false`
                    ] | [?@]
                  ), [request.object, before][?@]) | [@[0], @[1] || `[]`]
            # The first list less the second, so that an update may keep a fault but not add one.
            - name: added
              variable:
                jmesPath: |-
                  values(merge(object_from_lists(faults[0], faults[0]), object_from_lists(faults[1], `[]`))) | [?@]
          validate:
            failureAction: Enforce
            allowExistingViolations: false
            message: |-
              \{{ join('; ', added) }}{{#unless kinds}}\{{ request.kind.kind != 'Pod' && ' (in the pod template)' || '' }}{{/unless}}
            deny:
              conditions:
                - {key: '\{{ length(added) }}', operator: GreaterThan, value: 0}
