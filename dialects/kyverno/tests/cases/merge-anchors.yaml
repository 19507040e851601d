name: a condition outside a list that holds lets the merge apply
rules: [{mutate: {patchStrategicMerge: {metadata: {(name): 'w* | db', labels: {team: shop}}, spec: {hostname: a}}}}]
has: {/metadata/labels: {app: web, team: shop}, /metadata/name: web, /spec/hostname: a}
---
name: a condition outside a list that differs or is absent cancels the whole merge
rules:
  - mutate: {patchStrategicMerge: {metadata: {(name): db}, spec: {hostname: a}}}
  - mutate: {patchStrategicMerge: {metadata: {labels: {(team): '*'}}, spec: {hostname: a}}}
  - mutate: {patchStrategicMerge: {metadata: {annotations: {(team): '*'}}, spec: {hostname: a}}}
  - mutate: {patchStrategicMerge: {metadata: {<(name): db}, spec: {hostname: a}}}
patch: []
---
name: a condition in a list passes over the items that differ, and the rest of the merge applies
rules: [{mutate: {patchStrategicMerge: {spec: {hostname: a, containers: [{(image): '!*:1', tty: true}]}}}}]
has: {/spec/hostname: a, /spec/containers: [{name: app, image: 'app:1'}, {name: proxy, image: 'proxy:2', tty: true}]}
---
name: a condition that no item meets adds no item, and no list
rules: [{mutate: {patchStrategicMerge: {spec: {hostname: a, containers: [{(name): db, tty: true}], initContainers: [{(name): '*', tty: true}]}}}}]
patch: [{op: add, path: /spec/hostname, value: a}]
---
name: every condition of an entry must hold
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{(name): app, (image): '*:2', tty: true}, {(name): 'p*', (image): '*:2', stdin: true}]}}}}]
patch: [{op: add, path: /spec/containers/1/stdin, value: true}]
---
name: a condition deep inside an entry picks the item, and may compare amounts
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{resources: {limits: {(memory): '>1Gi'}}, tty: true}]}}}}]
resource: {spec: {containers: [{name: a, resources: {limits: {memory: 1Gi}}}, {name: b, resources: {limits: {memory: 2Gi}}}, {name: c}]}}
patch: [{op: add, path: /spec/containers/1/tty, value: true}]
---
name: a condition can be a boolean, a number or a whole map
rules: [{mutate: {patchStrategicMerge: {(metadata): {labels: {app: 'w*'}}, spec: {(hostNetwork): true, (priority): 5, hostname: a}}}}]
resource: {spec: {hostNetwork: true, priority: 5}}
patch: [{op: add, path: /spec/hostname, value: a}]
---
name: a global anchor that one item meets applies the merge, and its entry writes nothing
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{<(image): 'proxy:*'}], imagePullSecrets: [{name: hub}]}}}}]
patch: [{op: add, path: /spec/imagePullSecrets, value: [{name: hub}]}]
---
name: an absent list cancels a global anchor's merge, and an empty one does not
rules:
  - mutate: {patchStrategicMerge: {absent: [{<(a): b}], ran: {absent: 1}}}
  - mutate: {patchStrategicMerge: {empty: [{<(a): b}], ran: {empty: 1}}}
resource: {empty: []}
has: {/ran: {empty: 1}, /absent: null, /empty: []}
---
name: a global anchor beside a condition looks only at the items that the condition picks
rules:
  - mutate: {patchStrategicMerge: {spec: {containers: [{(name): app, <(image): '*:2'}]}, ran: {app: 1}}}
  - mutate: {patchStrategicMerge: {spec: {containers: [{(name): proxy, <(image): '*:2'}]}, ran: {proxy: 1}}}
has: {/ran: {proxy: 1}}
---
name: a default is written only where its key is absent, and an empty value counts as there
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {+(app): db, +(team): shop, +(tier): gold}, annotations: {+(a): b}}}}}]
resource: {metadata: {labels: {tier: ''}}}
has: {/metadata/labels: {app: web, tier: '', team: shop}, /metadata/annotations: {a: b}}
---
name: a default never goes into a map or a list that is there
rules: [{mutate: {patchStrategicMerge: {metadata: {+(labels): {team: shop}}, spec: {+(containers): [{name: db}], +(tolerations): [{key: a}]}}}}]
patch: [{op: add, path: /spec/tolerations, value: [{key: a}]}]
---
name: a default inside a condition is written where that map is there
rules: [{mutate: {patchStrategicMerge: {spec: {volumes: [{(emptyDir): {+(sizeLimit): 1Gi}}]}}}}]
resource: {spec: {volumes: [{name: a, emptyDir: {}}, {name: b, emptyDir: {sizeLimit: 2Gi}}, {name: c, configMap: {name: c}}]}}
patch: [{op: add, path: /spec/volumes/0/emptyDir/sizeLimit, value: 1Gi}]
---
name: an entry with a default and a key, a host or a port is confined to that item
rules: [{match: {resources: {kinds: [Widget]}}, mutate: {patchStrategicMerge: {spec: {hosts: [{host: b, +(tls): true}], ports: [{port: 80, +(open): true}]}}}}]
resource: {apiVersion: example.com/v1, kind: Widget, spec: {hosts: [{host: a}, {host: b}], ports: [{port: 80}, {port: 81}]}}
has: {/spec/hosts: [{host: a}, {host: b, tls: true}], /spec/ports: [{port: 80, open: true}, {port: 81}]}
codes: [difference]
---
name: the at sign can stand for a whole map or list
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{(name): app, env: '{{ @ }}', securityContext: '{{ @ }}', workingDir: /}]}}}}]
resource: {spec: {containers: [{name: app, env: [{name: A, value: a}, {name: B}], securityContext: {runAsUser: 1}}]}}
patch: [{op: add, path: /spec/containers/0/workingDir, value: /}]
codes: [difference]
---
name: with no key and no name, the at sign reads the item at the entry's position
rules: [{mutate: {patchStrategicMerge: {t: [{a: 'first {{ @ }}'}, {a: 'second {{ @ }}'}]}}}]
resource: {t: [{a: b}, {a: c}]}
has: {/t: [{a: first b}, {a: second c}]}
codes: [difference]
