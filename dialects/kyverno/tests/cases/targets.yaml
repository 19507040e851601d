name: the target changes and the trigger does not
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - mutate:
      targets: [{apiVersion: v1, kind: ConfigMap, namespace: shop, name: b1}]
      patchStrategicMerge: {data: {k: "{{ @ }}-{{ target.metadata.name }}-{{ request.object.metadata.name }}"}}
patch: []
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: 2-b1-web}}]
---
name: no namespace stands for all, and a built-in kind needs no version
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules: [{mutate: {targets: [{apiVersion: "*", kind: ConfigMap, name: a1}], patchStrategicMerge: {data: {k: x}}}}]
targets:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: x}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: x}}
---
name: names and namespaces take wildcards
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules: [{mutate: {targets: [{apiVersion: v1, kind: ConfigMap, namespace: "b*", name: "a?"}], patchStrategicMerge: {data: {k: x}}}}]
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: x}}]
---
name: the trigger's text is no wildcard
resource: {metadata: {annotations: {name: "*"}}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - mutate:
      targets: [{apiVersion: v1, kind: ConfigMap, name: "{{ request.object.metadata.annotations.name }}"}]
      patchStrategicMerge: {data: {k: x}}
targets: []
---
name: nor does an empty text stand for all
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - mutate:
      targets: [{apiVersion: v1, kind: ConfigMap, name: "{{ request.object.metadata.labels.map || '' }}"}]
      patchStrategicMerge: {data: {k: x}}
targets: []
errs: "targets[0].name: is empty"
---
name: a selector takes variables
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - mutate:
      targets: [{apiVersion: v1, kind: ConfigMap, selector: {matchLabels: {for: "{{ request.name }}"}}}]
      patchesJson6902: "[{op: remove, path: /data}]"
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}}]
---
name: the trigger's text adds no requirement to it
resource: {metadata: {annotations: {for: "x,!y"}}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - mutate:
      targets: [{apiVersion: v1, kind: ConfigMap, selector: {matchLabels: {for: "{{ request.object.metadata.annotations.for }}"}}}]
      patchStrategicMerge: {data: {k: x}}
targets: []
errs: targets[0].selector
---
name: each target has a context and preconditions of its own
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - context: [{name: step, variable: {value: 10}}]
    mutate:
      targets:
        - apiVersion: v1
          kind: ConfigMap
          context: [{name: next, variable: {jmesPath: "to_string(add(to_number(target.data.k), step))"}}]
          preconditions: {all: [{key: "{{ target.data.k }}", operator: NotEquals, value: "1"}]}
      patchStrategicMerge: {data: {k: "{{ next }}"}}
targets:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "13"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "12"}}
---
name: a failed target stops no other
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - mutate:
      targets: [{apiVersion: v1, kind: ConfigMap}]
      patchStrategicMerge: {data: {k: "{{ target.metadata.labels.for }}"}}
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: web}}]
errs: is missing
---
name: a target that would not change, or does not exist, is not written
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - mutate:
      targets: [{apiVersion: v1, kind: ConfigMap, namespace: shop, name: b1}, {apiVersion: v1, kind: ConfigMap, namespace: shop, name: c}]
      patchStrategicMerge: {data: {k: "2"}}
targets: []
---
name: an object that two targets name changes once
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules:
  - mutate:
      targets: [{apiVersion: v1, kind: ConfigMap, name: b1}, {apiVersion: v1, kind: ConfigMap, name: "b*"}]
      patchStrategicMerge: {data: {k: x}}
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: x}}]
---
name: a merge and a loop go by the target's kind
resource: {kind: ConfigMap, spec: null}
cluster: [{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}]
rules:
  - match: {resources: {kinds: [ConfigMap]}}
    mutate:
      targets: [{apiVersion: v1, kind: Pod}]
      foreach:
        - {list: "target.spec.containers[1:]", patchStrategicMerge: {spec: {containers: [{name: "{{ element.name }}", image: new}]}}}
targets: [{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: default}, spec: {containers: [{name: a, image: a}, {name: b, image: new}]}}]
---
name: a waiver spares a target
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}}
policies: [{kind: PolicyWaiver, spec: {policies: [{kind: ClusterPolicy, name: p1}], namespaces: [bank], reason: it is theirs}}]
rules: [{mutate: {targets: [{apiVersion: v1, kind: ConfigMap}], patchStrategicMerge: {data: {k: x}}}}]
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {k: x}}]
---
name: a status is a target
cluster: [{apiVersion: v1, kind: Node, metadata: {name: n1}}]
rules: [{mutate: {targets: [{apiVersion: v1, kind: Node/status, name: n1}], patchStrategicMerge: {status: {capacity: {a: "1"}}}}}]
targets: [{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {capacity: {a: "1"}}}]
---
name: a patch cannot turn a target into another object
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules: [{mutate: {targets: [{apiVersion: v1, kind: ConfigMap, name: b1}], patchStrategicMerge: {metadata: {namespace: bank}}}}]
targets: []
errs: may not change a target's
---
name: nor write a wrong type
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
rules: [{mutate: {targets: [{apiVersion: v1, kind: ConfigMap, name: b1}], patchStrategicMerge: {immutable: "{{ length(request.name) }}"}}}]
targets: []
errs: /immutable would be a number
---
name: a Policy reaches only its own namespace
resource: {metadata: {namespace: bank}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: shop, labels: {for: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b1, namespace: shop}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: "3"}}
policies:
  - kind: Policy
    metadata: {namespace: bank}
    spec:
      rules:
        - {name: r, match: {resources: {kinds: [Pod]}}, mutate: {targets: [{apiVersion: v1, kind: ConfigMap}], patchStrategicMerge: {data: {k: x}}}}
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a1, namespace: bank}, data: {k: x}}]
---
name: its patch could read a Secret, so that is no target until the administrator lets tenants read them
cluster: [{apiVersion: v1, kind: Secret, metadata: {name: a}}]
policies:
  - kind: Policy
    spec:
      rules:
        - {name: r, match: {resources: {kinds: [Pod]}}, mutate: {targets: [{apiVersion: v1, kind: Secret}], patchStrategicMerge: {type: a}}}
targets: []
errs: --allow-tenant-secrets
---
name: it names no other namespace
policies:
  - kind: Policy
    spec:
      rules:
        - name: r
          match: {resources: {kinds: [Pod]}}
          mutate: {targets: [{apiVersion: v1, kind: ConfigMap, namespace: "*"}], patchStrategicMerge: {data: {k: x}}}
invalid: "targets[0].namespace: must be default"
---
name: the rule's own preconditions cannot read the target
rules:
  - preconditions: {all: [{key: "{{ target.data.k }}", operator: Equals, value: a}]}
    mutate: {targets: [{apiVersion: v1, kind: ConfigMap}], patchStrategicMerge: {data: {k: x}}}
invalid: there is no variable `target`
---
name: nor can the target's name
rules: [{mutate: {targets: [{apiVersion: v1, kind: ConfigMap, name: "{{ target.data.k }}"}], patchStrategicMerge: {data: {k: x}}}}]
invalid: there is no variable `target`
---
name: a custom kind needs its version
rules: [{mutate: {targets: [{kind: Widget}], patchStrategicMerge: {spec: {k: x}}}}]
invalid: "targets[0].apiVersion: is required"
---
name: no other subresource is a target
rules: [{mutate: {targets: [{apiVersion: apps/v1, kind: Deployment/scale}], patchStrategicMerge: {spec: {replicas: 0}}}}]
invalid: Stile can change no subresource but status
---
name: mutateExistingOnPolicyUpdate needs targets
rules: [{mutate: {mutateExistingOnPolicyUpdate: true, patchStrategicMerge: {metadata: {labels: {a: b}}}}}]
invalid: "spec.rules[0].mutate: needs targets"
