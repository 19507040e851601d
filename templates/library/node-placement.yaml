apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: node-placement
spec:
  description: |
    Gives Pods a node selector and tolerations.
    It changes new Pods and Jobs, and the template of any other controller when that is created or edited.
    A key of the node selector that is set keeps its value, so this is a default and confines nobody. Tolerations are appended.
    A Pod that has its Node already, by `nodeName` or from a DaemonSet, gets only the tolerations.
  parameters:
    type: object
    properties:
      nodeSelector:
        description: Labels that the Node must have. Give this, `tolerations` or both.
        type: object
        additionalProperties: {type: string, pattern: &value "^([A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?)?$"}
        default: {}
        example: {example.com/pool: batch}
      tolerations:
        description: Each is added unless the Pod has one with the same key, operator, value and effect.
        type: array
        uniqueItems: true
        items:
          type: object
          properties:
            key:
              description: The key of the taint.
              type: string
              pattern: "^([a-z0-9.-]{1,253}/)?[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$"
            operator: {description: Equal unless it is given., type: string, enum: [Equal, Exists]}
            value: {description: The value of the taint., type: string, pattern: *value}
            effect: {description: Any unless it is given., type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
            tolerationSeconds: {description: How long a NoExecute taint is borne., type: integer}
        default: []
        example: [{key: example.com/pool, value: batch, effect: NoSchedule}]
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
    {{#unless (or nodeSelector tolerations)}}
    # {{fail "give `nodeSelector`, `tolerations` or both"}}
    {{/unless}}
    # The API server would refuse every Pod that had one of these.
    {{#each tolerations}}
    {{#if (and value (eq operator "Exists"))}}
    # {{fail "a toleration with the operator Exists takes no value"}}
    {{/if}}
    {{#unless (or key (eq operator "Exists"))}}
    # {{fail "a toleration with no key needs the operator Exists"}}
    {{/unless}}
    {{#if (and (ne tolerationSeconds null) (ne effect "NoExecute"))}}
    # {{fail "a toleration with tolerationSeconds needs the effect NoExecute"}}
    {{/if}}
    {{/each}}
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: node-placement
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
              # A Pod that is meant for one Node would never run if that Node lacked the labels.
              - list: |-
                  !(pod.spec.nodeName) && !(pod.metadata.ownerReferences[?kind == 'DaemonSet'])
                  && [merge({{jmespath nodeSelector}}, pod.spec.nodeSelector || `{}`)][?@] || `[]`
                patchesJson6902: |-
                  - op: add
                    path: "\{{ podSpecPath }}/nodeSelector"
                    value: \{{ element }}
              - list: |-
                  {{jmespath tolerations}}
                preconditions:
                  all:
                    - key: |-
                        \{{ !contains(
                            map(&[key || '', operator || 'Equal', value || '', effect || ''], pod.spec.tolerations || `[]`),
                            element | [key || '', operator || 'Equal', value || '', effect || '']
                          ) }}
                      operator: Equals
                      value: true
                patchesJson6902: |-
                  - op: add
                    path: "\{{ podSpecPath }}/tolerations/-"
                    value: \{{ element }}
        # These cannot change later.
        - name: node-placement-at-creation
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
