name: a loop removes the items that it was given
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.parts
          preconditions: {all: [{key: '{{element}}', operator: Equals, value: 'x*'}]}
          patchesJson6902: |-
            - {op: remove, path: "/spec/parts/{{elementIndex}}"}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [x1, x2, a, x3, b, x4]}}
has: {/spec/parts: [a, b]}
codes: [difference]
---
name: an insertion goes beside its own item
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.parts
          preconditions: {all: [{key: '{{element}}', operator: Equals, value: 'x*'}]}
          patchesJson6902: |-
            - {op: add, path: "/spec/parts/{{ add(elementIndex, `1`) }}", value: "after-{{element}}"}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [x1, a, x2]}}
has: {/spec/parts: [x1, after-x1, a, x2, after-x2]}
codes: [difference]
---
name: the operations of one item's patch see each other
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.parts
          patchesJson6902: |-
            - {op: add, path: "/spec/parts/{{elementIndex}}", value: {name: new}}
            - {op: add, path: "/spec/parts/{{elementIndex}}/before", value: "{{element.name}}"}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [{name: a}, {name: b}]}}
has: {/spec/parts: [{name: new, before: a}, {name: a}, {name: new, before: b}, {name: b}]}
codes: [difference]
---
name: an index follows its item past an insertion at a fixed place
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.parts
          patchesJson6902: |-
            - {op: replace, path: "/spec/parts/{{elementIndex}}", value: "old-{{element}}"}
            - {op: add, path: /spec/parts/0, value: "new-{{element}}"}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [a, b]}}
has: {/spec/parts: [new-b, new-a, old-a, old-b]}
---
name: a move takes the item that the loop was given
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.parts
          preconditions: {all: [{key: '{{element}}', operator: Equals, value: 'x*'}]}
          patchesJson6902: |-
            - {op: move, from: "/spec/parts/{{elementIndex}}", path: /spec/spare/-}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [x1, x2, a]}}
has: {/spec/parts: [a], /spec/spare: [x1, x2]}
---
name: an index of a filtered list means the item too
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.parts[?old]
          patchesJson6902: |-
            - {op: remove, path: "/spec/parts/{{elementIndex}}"}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [{name: a}, {name: b, old: true}, {name: c}, {name: d, old: true}]}}
has: {/spec/parts: [{name: a}, {name: c}]}
codes: [difference]
---
name: also if the list comes through the context
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    context: [{name: old, variable: {jmesPath: 'request.object.spec.parts[?old]'}}]
    mutate:
      foreach: [{list: old, patchesJson6902: '[{op: remove, path: "/spec/parts/{{elementIndex}}"}]'}]
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [{name: a}, {name: b, old: true}, {name: c, old: true}]}}
has: {/spec/parts: [{name: a}]}
codes: [difference]
---
name: an index can number the items of a new list
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.parts
          patchesJson6902: |-
            - {op: add, path: "/spec/copies/{{elementIndex}}", value: {}}
            - {op: add, path: "/spec/copies/{{elementIndex}}/of", value: "{{element}}"}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [a, b], copies: [{of: p}, {of: q}]}}
has: {/spec/copies: [{of: a}, {of: b}, {of: p}, {of: q}]}
codes: [difference]
---
name: an item that several inner items remove goes once, and the others are still found
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.groups
          foreach:
            - list: element.rules
              preconditions: {all: [{key: '{{element}}', operator: Equals, value: fatal}]}
              patchesJson6902: '[{op: remove, path: "/spec/groups/{{elementIndex0}}"}]'
            - list: element.rules
              preconditions: {all: [{key: '{{element}}', operator: Equals, value: 'x*'}]}
              patchesJson6902: '[{op: remove, path: "/spec/groups/{{elementIndex0}}/rules/{{elementIndex1}}"}]'
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, groups: [{rules: [fatal, fatal, x]}, {rules: [x, x, a]}, {rules: [b, x]}]}}
has: {/spec/groups: [{rules: [a]}, {rules: [b]}]}
codes: [difference]
---
name: a pasted key keeps its slash under a map of quantities
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach:
        - list: '`["example.com/gpu"]`'
          patchesJson6902: |-
            - {op: add, path: "/spec/containers/0/resources/limits/{{element}}", value: 1}
has: {/spec/containers/0/resources/limits: {example.com/gpu: 1}}
---
name: and in `from`, and after a prefix
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach:
        - list: '`["a.example/b"]`'
          patchesJson6902: |-
            - {op: move, from: "/metadata/labels/{{element}}", path: "/metadata/annotations/old.{{element}}"}
resource: {metadata: {labels: {a.example/b: c}}}
has: {/metadata/labels: {app: web}, /metadata/annotations: {old.a.example/b: c}}
---
name: and where a custom resource has that key
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      foreach:
        - list: keys(request.object.spec.sizes)
          patchesJson6902: |-
            - {op: remove, path: "/spec/sizes/{{element}}"}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, sizes: {a/b: 1}}}
has: {/spec/sizes: {}}
---
name: elsewhere its slashes divide the path
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach:
        - list: '`["securityContext/runAsUser"]`'
          patchesJson6902: |-
            - {op: add, path: "/spec/{{element}}", value: 1}
has: {/spec/securityContext: {runAsUser: 1}}
---
name: pasted text stays text wherever the value has a string, and becomes a number where it has one
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchesJson6902: |-
        - op: add
          path: /spec/containers/-
          value:
            name: new
            args: [{{request.object.metadata.labels.code}}]
            env: [{name: A, value: {{request.object.metadata.labels.on}} }]
            ports: [{containerPort: {{request.object.metadata.labels.port}} }]
resource: {metadata: {labels: {code: '007', 'on': 'yes', port: '80'}}}
has: {/spec/containers/2: {name: new, args: ['007'], env: [{name: A, value: 'yes'}], ports: [{containerPort: 80}]}}
codes: [difference]
---
name: also in the pod template of a custom resource
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      patchesJson6902: '[{op: add, path: /spec/template/spec/containers/0/workingDir, value: {{request.object.spec.size}} }]'
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, size: '1.10', template: {spec: {containers: [{name: a}]}}}}
has: {/spec/template/spec/containers/0/workingDir: '1.10'}
