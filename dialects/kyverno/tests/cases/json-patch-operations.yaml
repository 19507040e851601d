name: add creates missing parents, and a list before an index or a dash
rules: [{mutate: {patchesJson6902: '[{op: add, path: /t/a/b, value: 1}, {op: add, path: /t/c/-, value: 2}, {op: add, path: /t/d/0/e, value: 3}]'}}]
has: {/t: {a: {b: 1}, c: [2], d: [{e: 3}]}}
---
name: add inserts at an index, and appends at a dash or at -1
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate: {patchesJson6902: '[{op: add, path: /t/1, value: b}, {op: add, path: /t/-, value: d}, {op: add, path: /t/-1, value: e}]'}
resource: {t: [a, c]}
has: {/t: [a, b, c, d, e]}
---
name: remove ignores what is absent
rules: [{mutate: {patchesJson6902: '[{op: remove, path: /t/a}, {op: remove, path: /t/b}, {op: remove, path: /u/a}, {op: remove, path: /spec/containers/7}]'}}]
resource: {t: {a: 1}}
patch: [{op: remove, path: /t/a}]
---
name: replace adds a missing key with its parents
rules: [{mutate: {patchesJson6902: '[{op: replace, path: /t/a/b, value: 1}, {op: replace, path: /spec/containers/0/image, value: new}]'}}]
has: {/t: {a: {b: 1}}, /spec/containers/0/image: new}
---
name: replace of an item past the end is an error
rules: [{mutate: {patchesJson6902: '[{op: replace, path: /spec/containers/2, value: {name: db}}]'}}]
denied: 'replace /spec/containers/2: the index is out of range'
---
name: copy, move and test work, and a path has escapes
rules:
  - mutate:
      patchesJson6902: |
        - {op: test, path: /metadata/name, value: web}
        - {op: copy, from: /metadata/name, path: /metadata/labels/a.io~1name}
        - {op: move, from: /t/a~0b, path: /t/c}
resource: {t: {a~b: 1}}
has: {/metadata/labels: {app: web, a.io/name: web}, /t: {c: 1}}
---
name: a test that fails is an error
rules: [{mutate: {patchesJson6902: '[{op: test, path: /metadata/name, value: db}, {op: add, path: /t, value: 1}]'}}]
denied: 'test /metadata/name: the value there is a different one'
---
name: a patch is read as YAML 1.1
rules: [{mutate: {patchesJson6902: "- op: add\n  path: /t\n  value: [on, 'on', 0x10, {{request.object.u}}]"}}]
resource: {u: 'off'}
has: {/t: [true, 'on', 16, false]}
---
name: an unquoted variable pastes a whole map or list
rules: [{mutate: {patchesJson6902: "- op: add\n  path: /t\n  value: {{request.object.metadata.labels}}\n- op: add\n  path: /u\n  value: {{request.object.spec.containers[].name}}"}}]
has: {/t: {app: web}, /u: [app, proxy]}
---
name: a jsonPointer is the path of its image
rules:
  - mutate:
      foreach:
        - list: values(images.containers)
          patchesJson6902: '[{op: replace, path: "{{element.jsonPointer}}", value: "mirror.io/{{element.path}}:{{element.tag}}"}]'
has: {/spec/containers: [{name: app, image: 'mirror.io/app:1'}, {name: proxy, image: 'mirror.io/proxy:2'}]}
---
name: in a loop a variable can be the whole patch
rules: [{mutate: {foreach: [{list: request.object.t, patchesJson6902: '{{element.patch}}'}]}}]
resource: {t: [{patch: [{op: add, path: /u, value: 1}]}]}
has: {/u: 1}
---
name: a variable that is the whole patch must give a list
rules: [{mutate: {foreach: [{list: request.object.spec.containers, patchesJson6902: '{{element}}'}]}}]
denied: 'patchesJson6902: must be a list of operations'
---
name: an UPDATE that has the inserted item already is left alone
rules: [{mutate: {patchesJson6902: '[{op: add, path: /spec/tolerations/-, value: {key: a, operator: Exists}}]'}}]
resource: {spec: {tolerations: [{key: a, operator: Exists}]}}
old: {spec: {tolerations: [{key: a, operator: Exists}]}}
patch: []
---
name: pasted text stays text in a whole pod spec that is added to a custom resource
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate: {patchesJson6902: "- op: add\n  path: /spec/worker\n  value:\n    containers:\n      - name: {{request.object.t}}\n    priority: {{request.object.u}}"}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null}, t: '1.10', u: '5'}
has: {/spec/worker: {containers: [{name: '1.10'}], priority: 5}}
