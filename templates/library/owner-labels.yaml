apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: owner-labels
spec:
  description: |
    Copies labels to Pods from the workloads that own them.
    It labels each new Pod from its owner, and then from the owner of that, so the labels of a Deployment or a CronJob reach
    its Pods. It follows only Kubernetes' own workloads. A label that the Pod has keeps its value, and one that no owner has
    is passed over, as is an owner that is gone. Later changes to an owner reach only later Pods.
  parameters:
    type: object
    required: [labels]
    properties:
      labels:
        description: The keys of the labels to copy.
        type: array
        minItems: 1
        items:
          type: string
          pattern: "^([a-z0-9.-]{1,253}/)?[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$"
        example: [team, example.com/cost-centre]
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
        description: Only Pods with these labels.
        type: object
        properties: *selector
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
        # Early, so that other policies can select by these labels.
        stile.dev/tier: "-2"
    spec:
      rules:
        - name: owner-labels
          match:
            resources:
              kinds: [/v1/Pod]
              operations: [CREATE]
              namespaces: {{namespaces}}
              {{#if namespaceSelector}}
              namespaceSelector: {{namespaceSelector}}
              {{/if}}
              {{#if selector}}
              selector: {{selector}}
              {{/if}}
          exclude:
            resources:
              namespaces: {{excludeNamespaces}}
          preconditions: &lacks
            # A Pod that has all the labels needs no look-up.
            - key: |-
                \{{ length(keys(merge(object_from_lists({{jmespath labels}}, `[]`), request.object.metadata.labels || `{}`)))
                    > length(request.object.metadata.labels || `{}`) }}
              operator: Equals
              value: true
          mutate:
            foreach:
              - list: &owner |-
                  (request.object.metadata.ownerReferences || `[]`)
                  | [[?controller], @][]
                  | [?contains([
                    'v1/ReplicationController', 'apps/v1/DaemonSet', 'apps/v1/Deployment', 'apps/v1/ReplicaSet', 'apps/v1/StatefulSet',
                    'batch/v1/CronJob', 'batch/v1/Job'
                  ], join('/', [apiVersion, kind]))] | [:1]
                context: &fetch
                  - name: api
                    variable:
                      jmesPath: element.apiVersion == 'v1' && '/api/v1' || join('/', ['/apis', element.apiVersion])
                  - name: cached
                    apiCall:
                      urlPath: '\{{ api }}/namespaces/\{{ request.namespace }}/\{{ to_lower(element.kind) }}s/\{{ element.name }}?resourceVersion=0'
                      default: {metadata: {uid: ""} }
                  # This is read only if the cache still has an earlier object of that name.
                  - name: fetched
                    apiCall:
                      urlPath: '\{{ api }}/namespaces/\{{ request.namespace }}/\{{ to_lower(element.kind) }}s/\{{ element.name }}'
                      default: {metadata: {uid: ""} }
                  - name: latest
                    variable:
                      jmesPath: "\{{ contains([element.uid, ''], cached.metadata.uid) && 'cached' || 'fetched' }}"
                  # An owner that is gone may have left its name to another.
                  - name: owner
                    variable:
                      jmesPath: latest.metadata.uid == element.uid && latest.metadata || `{}`
                foreach: &copy
                  - list: |-
                      items(owner.labels || `{}`, 'key', 'value')[?contains({{jmespath labels}}, key)]
                    preconditions:
                      all:
                        - key: |-
                            \{{ lookup(request.object.metadata.labels || `{}`, element.key) == `null` }}
                          operator: Equals
                          value: true
                    patchesJson6902: |-
                      - op: add
                        path: "/metadata/labels/\{{ replace_all(element.key, '/', '~1') }}"
                        value: "\{{ element.value }}"
              # Then the owner of that, for the labels that are still missing.
              - list: *owner
                context: *fetch
                preconditions:
                  all: *lacks
                foreach:
                  - list: |-
                      (owner.ownerReferences || `[]`)
                      | [[?controller], @][]
                      | [?contains([
                        'v1/ReplicationController', 'apps/v1/DaemonSet', 'apps/v1/Deployment', 'apps/v1/ReplicaSet', 'apps/v1/StatefulSet',
                        'batch/v1/CronJob', 'batch/v1/Job'
                      ], join('/', [apiVersion, kind]))] | [:1]
                    context: *fetch
                    foreach: *copy
