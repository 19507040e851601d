# A line that ends in a comment must draw the warnings with those codes, and no other line may draw any.
apiVersion: kyverno.io/v1
kind: ClusterPolicyList
items:
- metadata: {name: merges}
  spec:
    rules:
    - name: built-in
      match: &deployments {resources: {kinds: [Deployment], operations: [CREATE]}}
      mutate:
        patchStrategicMerge:
          metadata: {finalizers: [example.com/a]}
          spec:
            template:
              spec:
                +(securityContext): {runAsNonRoot: true} # difference
                volumes: [{name: a, emptyDir: {}}]
                initContainers: [{name: new, image: a, ports: [{containerPort: 80, name: web}]}]
                topologySpreadConstraints:
                - topologyKey: zone
                  labelSelector: {} # difference
                containers:
                - (name): '*'
                  +(securityContext): {privileged: false}
                  +(resources): {limits: {cpu: 1}} # difference
                - name: app
                  ports: [{containerPort: 80, name: web}] # difference
                - name: proxy
                  ports: [{containerPort: 80, protocol: TCP, name: web}]
    - name: places
      match: *deployments
      mutate:
        patchStrategicMerge:
          metadata: {annotations: {a: "{{ to_upper('{{@}}') }}"}}
          spec: {template: {spec: {containers: [{(name): '*', image: 'm/{{@}}'}]}}} # difference
    - name: custom
      match: {resources: {kinds: [Widget]}}
      mutate:
        patchStrategicMerge:
          metadata: {finalizers: [example.com/a]} # difference
          spec:
            sizes: [{name: a}]
            parts: [{(name): a, size: 1}] # difference
            template: {spec: {containers: [{name: a, image: a}]}} # difference
- metadata: {name: patches}
  spec:
    rules:
    - name: loops
      match: *deployments
      mutate:
        foreach:
        - list: request.object.spec.parts
          patchesJson6902: '[{op: remove, path: "/spec/parts/{{elementIndex}}"}]' # difference
        - list: request.object.spec.parts
          order: Descending
          patchesJson6902: '[{op: remove, path: "/spec/parts/{{elementIndex}}"}]'
        - list: request.object.spec.parts
          patchesJson6902: '[{op: remove, path: "/spec/parts/{{elementIndex}}/size"}]'
        - list: request.object.spec.parts[?size]
          patchesJson6902: '[{op: remove, path: "/spec/parts/{{elementIndex}}/size"}]' # difference
        - list: keys(request.object.metadata.labels)
          patchesJson6902: '[{op: remove, path: "/metadata/labels/{{element}}"}]' # difference
        - list: keys(request.object.metadata.labels)
          patchesJson6902: '[{op: remove, path: "/metadata/labels/{{replace_all(element, ''/'', ''~1'')}}"}]'
        - list: request.object.spec.parts
          patchesJson6902: '[{op: add, path: /metadata/labels/a, value: {{element.size}} }]' # difference
        - list: request.object.spec.parts
          patchesJson6902: '[{op: add, path: /metadata/labels/a, value: "{{element.size}}"}]'
        - list: request.object.spec.parts
          patchesJson6902: '[{op: add, path: /spec/replicas, value: {{element.size}} }]'
- metadata: {name: copies}
  spec:
    rules:
    - name: own-namespace # difference
      match: &pods {resources: {kinds: [Pod]}}
      validate: {pattern: {metadata: {labels: {team: '{{ request.object.metadata.namespace }}'}}}}
    - name: namespace-of-the-request
      match: *pods
      validate: {pattern: {metadata: {labels: {team: '{{ request.namespace }}'}}}}
- metadata: {name: overrides-and-roles}
  spec:
    background: false
    validationFailureActionOverrides:
    - {action: Enforce} # difference
    rules:
    - name: a
      match: *deployments
      exclude:
        clusterRoles:
        - cluster-admin
        - system:* # never-matches
      validate: {pattern: {spec: {replicas: '>1'}}}
    - name: b
      match: *deployments
      validate:
        failureAction: Enforce
        failureActionOverrides: [{action: Enforce}]
        pattern: {spec: {replicas: '>1'}}
