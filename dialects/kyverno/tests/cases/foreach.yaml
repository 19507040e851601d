name: a loop's preconditions and context are for each item
rules:
  - mutate:
      foreach:
        - list: request.object.spec.containers
          context: [{name: tag, variable: {jmesPath: "split(element.image, ':')[1]"}}]
          preconditions: {all: [{key: '{{tag}}', operator: GreaterThan, value: 1}]}
          patchStrategicMerge: {found: {'{{element.name}}': '{{elementIndex}}:{{tag}}'}}
has: {/found: {proxy: '1:2'}}
---
name: merges go backwards and JSON patches forwards, unless order says otherwise
rules:
  - mutate:
      foreach:
        - {list: request.object.spec.containers, patchStrategicMerge: {last: {merge: '{{element.name}}'}}}
        - {list: request.object.spec.containers, order: Ascending, patchStrategicMerge: {last: {ascending: '{{element.name}}'}}}
        - {list: request.object.spec.containers, patchesJson6902: '[{op: add, path: /last/patch, value: "{{element.name}}"}]'}
        - {list: request.object.spec.containers, order: Descending, patchesJson6902: '[{op: add, path: /last/descending, value: "{{element.name}}"}]'}
has: {/last: {merge: app, ascending: proxy, patch: proxy, descending: app}}
---
name: request.object is refreshed after each outermost loop, and not between items
rules:
  - mutate:
      foreach:
        - {list: request.object.spec.containers, patchStrategicMerge: {count: '{{add(request.object.count, `1`)}}'}}
        - {list: request.object.spec.containers, patchStrategicMerge: {count: '{{add(request.object.count, `10`)}}'}}
resource: {count: 0}
has: {/count: 11}
---
name: a scalar or a map is a list of one
rules:
  - mutate:
      foreach:
        - {list: request.name, patchStrategicMerge: {found: {text: '{{elementIndex}} {{element}}'}}}
        - {list: request.object.metadata.labels, patchStrategicMerge: {found: {map: '{{element.app}}'}}}
has: {/found: {text: 0 web, map: web}}
---
name: a null item is passed over, and keeps its index
rules: [{mutate: {foreach: [{list: request.object.t, patchStrategicMerge: {found: {'{{element}}': '{{elementIndex}}'}}}]}}]
resource: {t: [a, null, c]}
has: {/found: {a: 0, c: 2}}
---
name: inner loops number their elements from the outermost, and element is the innermost
rules:
  - mutate:
      foreach:
        - list: request.object.t
          foreach:
            - list: element.items
              patchStrategicMerge: {found: {'{{element}}': '{{element0.name}} {{elementIndex0}} {{element1}} {{elementIndex1}} {{elementIndex}}'}}
resource: {t: [{name: a, items: [p]}, {name: b, items: [q, r]}]}
has: {/found: {p: a 0 p 0 0, q: b 1 q 0 0, r: b 1 r 1 1}}
---
name: a loop's entry hides the rule's of that name, only inside the loop
rules:
  - context: [{name: size, variable: {value: rule}}]
    mutate:
      foreach:
        - {list: request.name, context: [{name: size, variable: {value: 'loop in {{size}}'}}], patchStrategicMerge: {found: {a: '{{size}}'}}}
        - {list: request.name, patchStrategicMerge: {found: {b: '{{size}}'}}}
has: {/found: {a: loop in rule, b: rule}}
---
name: a list can have a variable inside it
rules: [{mutate: {foreach: [{list: "request.object.spec.containers[?name == '{{request.object.t}}']", patchStrategicMerge: {found: {'{{element.name}}': 1}}}]}}]
resource: {t: proxy}
has: {/found: {proxy: 1}}
---
name: a loop of merges can remove a member of each item
rules: [{mutate: {foreach: [{list: request.object.spec.containers, patchStrategicMerge: {spec: {containers: [{name: '{{element.name}}', tty: null}]}}}]}}]
resource: {spec: {containers: [{name: a, tty: true}, {name: b}, {name: c, tty: true}]}}
has: {/spec/containers: [{name: a}, {name: b}, {name: c}]}
---
name: a loop's preconditions spare an item from a check
rules:
  - validate:
      foreach: [{list: request.object.spec.containers, preconditions: {any: [{key: '{{element.name}}', operator: Equals, value: app}]}, pattern: {image: '*:1'}}]
patch: []
---
name: a loop applies anyPattern to each item
rules: [{validate: {message: '{{element.name}}', foreach: [{list: request.object.spec.containers, anyPattern: [{image: '*:1'}, {tty: true}]}]}}]
denied: 'proxy. rule r0[0] failed at path /image/ rule r0[1] failed at path /tty/'
---
name: a loop applies deny to each item
rules: [{validate: {message: 'item {{elementIndex}}', foreach: [{list: 'request.object.spec.containers[].image', deny: {conditions: [{key: '{{element}}', operator: Equals, value: 'proxy:*'}]}}]}}]
denied: 'validation failure: item 1'
---
name: an inner loop of a check sees both elements
rules:
  - validate:
      message: '{{element0.name}} opens {{element.containerPort}}'
      foreach: [{list: request.object.spec.containers, foreach: [{list: element.ports, pattern: {containerPort: '>1024'}}]}]
resource: {spec: {containers: [{name: a}, {name: b, ports: [{containerPort: 8080}, {containerPort: 22}]}]}}
denied: b opens 22. rule r0 failed at path /containerPort/
---
name: under elementScope false a pattern is for the whole object
rules: [{validate: {foreach: [{list: request.object.spec.containers, elementScope: false, pattern: {metadata: {labels: {'{{element.name}}': '?*'}}}}]}}]
denied: rule r0 failed at path /metadata/labels/proxy/
---
name: a pattern is for the whole object if the item is no map
rules: [{validate: {foreach: [{list: 'request.object.spec.containers[].name', pattern: {metadata: {labels: {'{{element}}': '?*'}}}}]}}]
denied: rule r0 failed at path /metadata/labels/proxy/
---
name: elementScope true is an error for an item that is no map
rules: [{validate: {foreach: [{list: 'request.object.spec.containers[].name', elementScope: true, pattern: {a: b}}]}}]
denied: elementScope is true, but an item of the list is not a map
---
name: a loop over limits compares each in every alternative
rules: [{validate: {foreach: [{list: 'request.object.spec.containers[].resources.limits', anyPattern: [{cpu: '<=2'}, {memory: '<=1Gi'}]}]}}]
resource: {spec: {containers: [{name: a, resources: {limits: {memory: 2Gi}}}]}}
denied: rule r0[0] failed at path /cpu/ rule r0[1] failed at path /memory/
codes: [difference]
