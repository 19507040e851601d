name: an item that cannot be checked is the rule's error, wherever it stands
rules:
  - validate:
      foreach: [{list: request.object.spec.containers, deny: {conditions: [{key: '{{element.tty}}', operator: Equals, value: true}]}}]
resource: {spec: {containers: [{name: a, image: a}, {name: b, image: b, tty: false}]}}
denied: 'could not be evaluated: rule r0'
---
name: a failure in a later loop outranks an error, so Ignore does not hide it
spec: {failurePolicy: Ignore}
rules:
  - validate:
      foreach:
        - {list: 'sort_by(request.object.spec.containers, &tty)', pattern: {name: '?*'}}
        - {list: request.object.spec.containers, pattern: {name: '{{element.tty}}'}}
        - {list: request.object.spec.containers, pattern: {image: '*:1'}}
denied: failed at path /image/
codes: [difference]
---
name: an inner list that fails is the rule's error
rules:
  - validate:
      foreach: [{list: request.object.spec.containers, foreach: [{list: parse_json(element.image), deny: {}}]}]
denied: 'could not be evaluated: rule r0'
codes: [difference]
---
name: a missing variable inside a list that is there is an error
rules:
  - validate: {foreach: [{list: "request.object.spec.containers[?name == '{{request.object.spec.hostname}}']", pattern: {tty: true}}]}
denied: the key `hostname` is missing
---
name: a list that is absent has no items, also behind a function or a context entry
rules:
  - context:
      - {name: init, variable: {jmesPath: request.object.spec.initContainers}}
      - {name: sorted, variable: {jmesPath: 'sort_by(init, &name)'}}
    validate:
      foreach:
        - {list: 'request.object.spec.containers[0].ports', pattern: {name: x}}
        - {list: keys(request.object.metadata.annotations), pattern: {name: x}}
        - {list: sorted, pattern: {name: x}}
patch: []
---
name: one absent part does not excuse the rest of a list
rules:
  - context: [{name: init, variable: {jmesPath: request.object.spec.initContainers}}]
    validate: {foreach: [{list: '[init, request.object.spec.containers][]', pattern: {name: x}}]}
denied: the key `initContainers` is missing
---
name: a mutation has nothing to do for an absent list
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach:
        - {list: request.object.spec.volumes, patchStrategicMerge: {metadata: {labels: {volume: '{{element.name}}'}}}}
        - {list: request.object.spec.containers, patchStrategicMerge: {metadata: {labels: {'{{element.name}}': seen}}}}
has: {/metadata/labels: {app: seen, proxy: seen}}
---
name: but a list that fails is its error
rules:
  - mutate: {foreach: [{list: parse_json(request.object.metadata.name), patchStrategicMerge: {metadata: {labels: {a: b}}}}]}
denied: 'could not be evaluated: rule r0'
---
name: elementIndex means the item that a part was taken from
codes: [difference]
rules:
  - mutate:
      foreach: [{list: 'request.object.spec.volumes[?hostPath].name', patchesJson6902: '[{op: remove, path: "/spec/volumes/{{elementIndex}}"}]'}]
resource: {spec: {volumes: [{name: a, emptyDir: {}}, {name: b, hostPath: {path: /b}}, {name: c, emptyDir: {}}, {name: d, hostPath: {path: /d}}]}}
has: {/spec/volumes: [{name: a, emptyDir: {}}, {name: c, emptyDir: {}}]}
