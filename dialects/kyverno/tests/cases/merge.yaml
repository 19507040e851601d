name: an init container is changed where it is
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {initContainers: [{name: c, tty: true}, {name: a, tty: true}]}}
resource: {spec: {initContainers: [{name: a}, {name: b}, {name: c}]}}
patch: [{op: add, path: /spec/initContainers/0/tty, value: true}, {op: add, path: /spec/initContainers/2/tty, value: true}]
codes: [difference]
---
name: each new item follows the entry before it, in one operation
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {volumes: [{name: first}, {name: b}, {name: after-b}, {name: next}, {name: a}, {name: after-a}]}}
resource: {spec: {volumes: [{name: a}, {name: b}, {name: c}]}}
patch:
  - {op: add, path: /spec/volumes/0, value: {name: first}}
  - {op: add, path: /spec/volumes/2, value: {name: after-a}}
  - {op: add, path: /spec/volumes/4, value: {name: after-b}}
  - {op: add, path: /spec/volumes/5, value: {name: next}}
---
name: a new item follows an anchored entry, though that changes nothing
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{name: app, +(image): x}, {name: log, image: log}]}}
patch: [{op: add, path: /spec/containers/1, value: {name: log, image: log}}]
---
name: a new item takes the place of one that the entry before it deletes
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{name: proxy, $patch: delete}, {name: mesh, image: mesh}]}}
has: {/spec/containers: [{name: app, image: 'app:1'}, {name: mesh, image: mesh}]}
---
name: a loop of merges adds its items in the order of its list
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach: [{list: '`["a", "b"]`', patchStrategicMerge: {spec: {volumes: [{name: '{{element}}'}]}}}]
resource: {spec: {volumes: [{name: own}]}}
has: {/spec/volumes: [{name: a}, {name: b}, {name: own}]}
---
name: a later merge of a loop sees the members that an earlier one left alone or removed
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach:
        - list: '`[1]`'
          foreach:
            - {list: '`[1]`', patchStrategicMerge: {metadata: {labels: {gone: null, added: a}}}}
            - {list: '`[1]`', patchStrategicMerge: {metadata: {(labels): {app: web, added: a}, annotations: {seen: a}}}}
resource: {metadata: {labels: {gone: a}}}
has: {/metadata/labels: {app: web, added: a}, /metadata/annotations: {seen: a}}
---
name: an anchored entry deletes or replaces only its own items
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {parts: [{(size): 1, $patch: delete}, {(size): 2, $patch: replace, colour: red}]}}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [{name: a, size: 1}, {name: b, size: 2}, {name: c, size: 3}]}}
has: {/spec/parts: [{name: b, colour: red}, {name: c, size: 3}]}
---
name: anchors reach into the lists of a list in a custom resource
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {groups: [{name: g, rules: [{(alert): 'A*', +(for): 5m}]}]}}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, groups: [{name: f}, {name: g, every: 1m, rules: [{alert: B}, {alert: A1}]}]}}
patch: [{op: add, path: /spec/groups/1/rules/1/for, value: 5m}]
codes: [difference]
---
name: a plain entry beside an anchored one loses no item, and is not added twice
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {parts: [{(size): 1, colour: red}, {size: 9}, {size: 2}, {name: c, colour: blue}]}}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, parts: [{size: 1}, {size: 2}, {name: c, size: 3}]}}
has: {/spec/parts: [{size: 1, colour: red}, {size: 9}, {size: 2}, {name: c, size: 3, colour: blue}]}
codes: [difference]
---
name: a merge key beside a default confines the entry to its item
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{name: a, ports: [{containerPort: 2, +(name): web}], volumeMounts: [{mountPath: /b, +(readOnly): true}]}]}}
resource: {spec: {containers: [{name: a, ports: [{containerPort: 1}, {containerPort: 2}], volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]}]}}
patch: [{op: add, path: /spec/containers/0/ports/1/name, value: web}, {op: add, path: /spec/containers/0/volumeMounts/1/readOnly, value: true}]
---
name: a condition on the name can change the merge key in place
rules:
  - match: {resources: {kinds: [Service], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {ports: [{(name): web, port: 443}]}}
resource: {kind: Service, spec: {containers: null, ports: [{name: dns, port: 53}, {name: web, port: 80}]}}
patch: [{op: replace, path: /spec/ports/1/port, value: 443}]
---
name: the metadata of a custom resource keeps its other owners and finalizers
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {metadata: {finalizers: [a.example/b, a.example/new], ownerReferences: [{uid: u2, name: two}]}}
resource: {apiVersion: example.com/v1, kind: Widget, metadata: {finalizers: [a.example/a, a.example/b], ownerReferences: [{uid: u1}]}, spec: {containers: null, size: 1}}
has: {/metadata/finalizers: [a.example/a, a.example/b, a.example/new], /metadata/ownerReferences: [{uid: u2, name: two}, {uid: u1}]}
codes: [difference]
---
name: a pod template or pod spec in a custom resource merges wherever it is
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: 
        spec:
          workers: [{(role): a, template: {spec: {volumes: [{name: new}]}}}]
          podSpec: {containers: [{name: a, env: [{name: B}]}]}
          podTemplate: {spec: {volumes: [{name: new}]}}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, workers: [{role: a, template: {spec: {containers: [], volumes: [{name: own}]}}}], podSpec: {containers: [{name: a, env: [{name: A}]}]}, podTemplate: {spec: {volumes: [{name: own}]}}}}
has:
  /spec/workers/0/template/spec/volumes: [{name: new}, {name: own}]
  /spec/podSpec/containers: [{name: a, env: [{name: B}, {name: A}]}]
  /spec/podTemplate/spec/volumes: [{name: new}, {name: own}]
codes: [difference]
---
name: a list of a custom resource that only has a familiar name is replaced
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {disk: {volumes: [{name: new}]}}}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, disk: {volumes: [{name: own}]}}}
has: {/spec/disk/volumes: [{name: new}]}
---
name: an empty map is written, also as an item
rules:
  - match: {resources: {kinds: [NetworkPolicy], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {egress: [{}], ingress: [{from: [{namespaceSelector: {}}]}], podSelector: {}}}
resource: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {containers: null, podSelector: {matchLabels: {a: b}}}}
has: {/spec/egress: [{}], /spec/ingress: [{from: [{namespaceSelector: {}}]}], /spec/podSelector: {matchLabels: {a: b}}}
codes: [difference]
---
name: a map that its anchors leave empty is not
rules:
  - match: {resources: {kinds: [Widget], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {a: {b: {parts: [{(name): '*', size: 1}]}}}}
resource: {apiVersion: example.com/v1, kind: Widget, spec: {containers: null, size: 1}}
patch: []
codes: [difference]
---
name: a merge key that a variable makes null is an error
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {volumes: [{name: '{{ `null` }}', emptyDir: {}}]}}
denied: /spec/volumes is merged by `name`
---
name: an anchored entry cannot remove the merge key
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {containers: [{(image): '*', name: null}]}}
denied: /spec/containers is merged by `name`
---
name: a port with no protocol is the TCP one
rules:
  - match: {resources: {kinds: [Service], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {ports: [{port: 53, name: tcp}, {port: 54, name: new}]}}
resource: {kind: Service, spec: {containers: null, ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 54, protocol: UDP}]}}
has: {/spec/ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP, name: tcp}, {port: 54, name: new}, {port: 54, protocol: UDP}]}
codes: [difference]
---
name: a second key that has no default may be left out
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2}]}}
resource: {spec: {topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 1}]}}
patch: [{op: replace, path: /spec/topologySpreadConstraints/0/maxSkew, value: 2}]
---
name: a default fills the empty resources and securityContext, and no other empty map
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {+(securityContext): {runAsUser: 1}, +(affinity): {nodeAffinity: {}}, containers: [{(name): '*', +(resources): {limits: {cpu: 1}}}]}}
resource: {spec: {securityContext: {}, affinity: {}, containers: [{name: a, resources: {}}, {name: b, resources: {requests: {cpu: 2}}}]}}
patch: [{op: add, path: /spec/securityContext/runAsUser, value: 1}, {op: add, path: /spec/containers/0/resources/limits, value: {cpu: 1}}]
codes: [difference]
---
name: a default for one toleration does not give its key to the others
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {spec: {tolerations: [{key: b, +(effect): NoSchedule}]}}
resource: {spec: {tolerations: [{key: a}, {key: b}]}}
patch: [{op: add, path: /spec/tolerations/1/effect, value: NoSchedule}]
codes: [difference]
