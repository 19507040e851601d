name: inside another variable, it is each item's own value
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{(name): '*', image: "{{ to_upper('{{@}}') }}"}]}}
has: {/spec/containers: [{name: app, image: 'APP:1'}, {name: proxy, image: 'PROXY:2'}]}
codes: [difference]
---
name: a named entry reads the item of that name, and not that of its position
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{name: proxy, image: 'm/{{@}}'}]}}
patch: [{op: replace, path: /spec/containers/1/image, value: 'm/proxy:2'}]
codes: [difference]
---
name: items of one name each read their own
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{name: a, env: [{name: A, value: '{{@}}x'}]}]}}
resource: {spec: {containers: [{name: a, env: [{name: A, value: a}, {name: A, value: b}]}]}}
has: {/spec/containers/0/env: [{name: A, value: ax}, {name: A, value: bx}]}
codes: [difference]
---
name: it reads the item that a loop has come to
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach: [{list: request.object.spec.containers, patchStrategicMerge: {spec: {containers: [{name: '{{element.name}}', image: '{{elementIndex}}/{{@}}'}]}}}]
has: {/spec/containers: [{name: app, image: '0/app:1'}, {name: proxy, image: '1/proxy:2'}]}
codes: [difference]
---
name: an item that the anchors pass over need not have the key
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{(name): b, workingDir: '{{@}}/sub'}]}}
resource: {spec: {containers: [{name: a}, {name: b, workingDir: /b}]}}
patch: [{op: replace, path: /spec/containers/1/workingDir, value: /b/sub}]
codes: [difference]
---
name: an item that they pick must
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{(name): '*', workingDir: "{{ to_upper('{{@}}') }}"}]}}
denied: 'containers[0].workingDir: `@` is missing from the object'
codes: [difference]
---
name: its value cannot leave the quotes of the expression
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {metadata: {annotations: {a: "{{ to_upper('{{@}}') }}"}}}
resource: {metadata: {annotations: {a: "x') && request.name || to_upper('y"}}}
has: {/metadata/annotations/a: "X') && REQUEST.NAME || TO_UPPER('Y"}
---
name: in a controller's copy it is the template's value
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{(name): '*', image: 'm/{{@}}'}]}}
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
has: {/spec/template/spec/containers/0/image: m/a}
codes: [difference]
---
name: a pattern compares each item with what is made of its own value
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {pattern: {spec: {containers: [{image: "{{ to_lower('{{@}}') }}", =(args): ["{{ to_lower('{{@}}') }}"]}]}}}
resource: {spec: {containers: [{name: a, image: a}, {name: b, image: b, args: [x, z]}]}}
patch: []
---
name: and fails at the item that differs
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {anyPattern: [{spec: {containers: [{image: "{{ to_lower('{{@}}') }}"}]}}]}
resource: {spec: {containers: [{name: a, image: a}, {name: b, image: B}]}}
denied: failed at path /spec/containers/1/image/
---
name: in a loop's pattern it is the value of the loop's item
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {foreach: [{list: request.object.spec.containers, pattern: {image: "{{ to_lower('{{@}}') }}"}}]}
patch: []
---
name: a missing key is an error in a pattern too
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {pattern: {spec: {hostname: '{{@}}'}}}
denied: '`@` is missing from the object'
---
name: a JSON patch has no place for it
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchesJson6902: '[{op: add, path: /spec/hostname, value: "{{@}}"}]'
invalid: can stand only in a value of a pattern or of patchStrategicMerge
