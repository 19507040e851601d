# A line that ends in a comment must draw the warnings with those codes, and no other line may draw any.
apiVersion: kyverno.io/v1
kind: ClusterPolicyList
items:
- metadata: {name: merges}
  spec:
    rules:
    - name: one-init-container
      match: &pods {any: [{resources: {kinds: [Pod]}}]}
      mutate:
        patchStrategicMerge: {spec: {initContainers: [{name: setup, tty: true}]}} # difference
    - name: some-init-containers
      match: *pods
      mutate:
        patchStrategicMerge: {spec: {initContainers: [{(image): '*:latest', tty: true}]}} # difference
    - name: all-init-containers
      match: *pods
      mutate:
        patchStrategicMerge: {spec: {initContainers: [{(name): '*', tty: true}], containers: [{name: app, tty: true}]}}
    - name: loops
      match: *pods
      mutate:
        foreach:
        - list: request.object.spec.initContainers
          patchStrategicMerge: {spec: {initContainers: [{name: '{{ element.name }}', tty: true}]}}
        - list: request.object.spec.initContainers
          order: Ascending
          patchStrategicMerge: {spec: {initContainers: [{name: '{{ element.name }}', tty: true}]}} # difference
        - list: request.object.spec.initContainers[?stdin]
          patchStrategicMerge: {spec: {initContainers: [{(name): '{{ element.name }}', tty: true}]}} # difference
        - list: '`["a", "b"]`'
          patchStrategicMerge: {spec: {initContainers: [{name: '{{ element }}', image: a}]}}
        - list: '`["a", "b"]`'
          order: Ascending
          patchStrategicMerge: {spec: {initContainers: [{name: '{{ element }}', image: a}]}} # init-order
    - name: differences
      match: *pods
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              (port): 80
              +(example.com/on): true
              text: 'true'
              list: [a] # not-a-string
          spec:
            tolerations: [{(key): a, value: b}] # difference
    - name: pod-name
      match: *pods
      mutate: {patchStrategicMerge: {metadata: {labels: {a: '{{ request.object.metadata.name }}'}}}} # difference
    - name: pod-name-or-default
      match: *pods
      mutate: {patchStrategicMerge: {metadata: {labels: {a: "{{ request.object.metadata.name || 'b' }}"}}}}
    - name: on-update
      match: {any: [{resources: {kinds: [Pod], operations: [CREATE, UPDATE]}}]}
      mutate: {patchStrategicMerge: {spec: {priorityClassName: low}}}
    - name: images-on-update
      match: {any: [{resources: {kinds: [Pod], operations: [UPDATE]}}]}
      mutate: {patchStrategicMerge: {spec: {containers: [{name: app, image: a}]}}}
- metadata: {name: patches}
  spec:
    rules:
    - name: appends
      match: &services {any: [{resources: {kinds: [Service]}}]}
      mutate:
        patchesJson6902: '[{op: add, path: /spec/ports/-, value: {name: "{{ request.name }}"}}]'
    - name: appends-if-absent
      match: *services
      preconditions: {all: [{key: 80, operator: AnyNotIn, value: '{{ request.object.spec.ports[].port }}'}]}
      mutate: &append {patchesJson6902: '[{op: add, path: /spec/ports/-, value: {port: 80}}]'}
    - name: appends-on-create
      match: *services
      preconditions: {all: [{key: '{{ request.operation }}', operator: Equals, value: CREATE}]}
      mutate: *append
    - name: appends-but-on-update
      match: *services
      preconditions: {all: [{key: '{{ request.operation }}', operator: NotEquals, value: UPDATE}]}
      mutate: *append
    - name: excludes-all
      match: *services
      exclude: {resources: {kinds: [Service, Secret]}} # never-matches
      mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}
    - name: replaces
      match: *services
      mutate:
        patchesJson6902: '[{op: replace, path: /metadata/labels/a, value: b}]'
    - name: replaces-what-is-always-there
      match: *services
      mutate: {patchesJson6902: '[{op: replace, path: /spec/type, value: ClusterIP}]'}
    - name: replica-sets
      match: {any: [{resources: {kinds: [ReplicaSet]}}]}
      mutate: {patchStrategicMerge: {spec: {template: {spec: {hostname: a}}}}}
- metadata:
    name: replica-sets-alone
    annotations: {pod-policies.kyverno.io/autogen-controllers: ReplicaSet}
  spec:
    rules: [{name: a, match: *pods, mutate: {patchStrategicMerge: {spec: {hostname: a}}}}]
- metadata: {name: selectors}
  spec:
    rules:
    - name: a
      validate: {deny: {}}
      match:
        any:
        - resources:
            kinds:
            - Statefulset # never-matches
            - apps/v1/Pod # never-matches
            - v1beta1/Ingress # never-matches
            - widget # never-matches
            - networking.k8s.io/*/Ingress
            - example.com/v1/Pod
            - example.com/v1/widget
            - Pod/exec
            - Cluster*
            selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [c]}]} # never-matches
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: tenant}
spec:
  rules: [{name: a, validate: {deny: {}}, match: {resources: {kinds: [ClusterRole]}}}] # never-matches
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: expressions}
spec:
  rules:
  - name: a
    match: {resources: {kinds: [Pod]}}
    validate:
      deny:
        conditions:
          all:
          - {key: '{{ !request.object.spec.hostPID }}', operator: Equals, value: true} # difference
          - {key: '{{ !(request.object.spec.hostPID) }}', operator: Equals, value: true}
          - {key: "{{ semver_compare(request.name, '!=1.x') }}", operator: Equals, value: true} # difference
          - {key: "{{ semver_compare(request.name, '>=1.x') }}", operator: Equals, value: true}
