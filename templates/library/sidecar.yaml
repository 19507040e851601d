apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: sidecar
spec:
  description: |
    Adds a container to Pods.
    It changes each new Pod, whoever makes it, unless that has a container of the same name. Controllers' templates stay as
    they are, so a new version of the sidecar reaches every Pod that is made afterwards.
    The sidecar goes after the init containers, with `restartPolicy: Always`: it starts before the application, and does
    not keep a Job from ending. That needs Kubernetes 1.29.
  parameters:
    type: object
    required: [container]
    properties:
      container:
        description: The container, with any field that it can have in a Pod.
        type: object
        required: [name, image]
        x-kubernetes-preserve-unknown-fields: true
        properties:
          name: {description: Its name., type: string, maxLength: 63, pattern: "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$"}
          image: {description: Its image., type: string, minLength: 1}
        example: {name: proxy, image: "ghcr.io/acme/proxy:1.4"}
      volumes:
        description: Volumes for it to mount. Where the Pod has one of the same name, that is used.
        type: array
        uniqueItems: true
        items:
          type: object
          required: [name]
          x-kubernetes-preserve-unknown-fields: true
          properties:
            name: {description: Its name., type: string, maxLength: 63, pattern: "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$"}
        default: []
      native:
        description: With false it goes after the ordinary containers, and Pods that are meant to end, such as a Job's, get none.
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
        # Early, so that other policies change the sidecar as they do any container.
        stile.dev/tier: "-1"
    spec:
      rules:
        - name: sidecar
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
          preconditions:
            # A mirror Pod only reports what a Node runs.
            - key: |-
                \{{ !(request.object.metadata.annotations."kubernetes.io/config.mirror")
                  && !contains(request.object.spec.[initContainers, containers][].name, {{jmespath container.name}})
                  && ({{jmespath native}} || (request.object.spec.restartPolicy || 'Always') == 'Always') }}
              operator: Equals
              value: true
          mutate:
            foreach:
              {{#if native}}
              - list: |-
                  [merge({{jmespath container}}, {restartPolicy: 'Always'})]
                patchesJson6902: |-
                  - op: add
                    path: "/spec/initContainers/-"
                    value: \{{ element }}
              {{else}}
              - list: |-
                  to_array({{jmespath container}})
                patchesJson6902: |-
                  - op: add
                    path: "/spec/containers/-"
                    value: \{{ element }}
              {{/if}}
              - list: |-
                  {{jmespath volumes}}
                preconditions:
                  all:
                    - key: |-
                        \{{ !contains(request.object.spec.volumes[].name || `[]`, element.name) }}
                      operator: Equals
                      value: true
                patchesJson6902: |-
                  - op: add
                    path: "/spec/volumes/-"
                    value: \{{ element }}
