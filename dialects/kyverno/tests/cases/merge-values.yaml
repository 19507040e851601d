name: null removes a key, and ignores one that is absent
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {app: null, team: null}}, spec: {hostname: null}}}}]
resource: {metadata: {labels: {tier: gold}}}
patch: [{op: remove, path: /metadata/labels/app}]
---
name: a null inside a new map is not written
rules: [{mutate: {patchStrategicMerge: {t: {a: 1, b: null, c: {d: null, e: 2}}}}}]
has: {/t: {a: 1, c: {e: 2}}}
---
name: a directive deletes or replaces a map, or merges it as usual
rules: [{mutate: {patchStrategicMerge: {t: {a: {$patch: delete}, b: {$patch: replace, new: 2}, c: {$patch: merge, new: 2}}}}}]
resource: {t: {a: {old: 1}, b: {old: 1}, c: {old: 1}}}
has: {/t: {b: {new: 2}, c: {old: 1, new: 2}}}
---
name: a directive replaces a whole list that has a merge key
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{$patch: replace}, {name: db, image: 'db:1'}]}}}}]
has: {/spec/containers: [{name: db, image: 'db:1'}]}
---
name: deleting an item that is not there changes nothing
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{name: db, $patch: delete}]}}}}]
patch: []
---
name: an unknown directive is an error
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {$patch: remove}}}}}]
denied: is given a `$patch` that is not merge, replace or delete
---
name: a list with no merge key is replaced, also by an empty one
rules: [{mutate: {patchStrategicMerge: {spec: {tolerations: [{key: new}], containers: [{name: a, args: [c], command: []}]}}}}]
resource: {spec: {tolerations: [{key: old}], containers: [{name: a, args: [a, b], command: [sh]}]}}
has: {/spec/tolerations: [{key: new}], /spec/containers: [{name: a, args: [c], command: []}]}
---
name: mounts, host aliases and spread constraints merge by their own keys
rules:
  - mutate:
      patchStrategicMerge:
        spec:
          containers: [{name: a, volumeMounts: [{mountPath: /b, readOnly: true}]}]
          hostAliases: [{ip: 10.0.0.2, hostnames: [c]}]
          topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2}]
resource:
  spec:
    containers: [{name: a, volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]}]
    hostAliases: [{ip: 10.0.0.1, hostnames: [a]}, {ip: 10.0.0.2, hostnames: [b]}]
    topologySpreadConstraints: [{topologyKey: host, maxSkew: 1}, {topologyKey: zone, maxSkew: 1}]
has:
  /spec/containers/0/volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b, readOnly: true}]
  /spec/hostAliases: [{ip: 10.0.0.1, hostnames: [a]}, {ip: 10.0.0.2, hostnames: [c]}]
  /spec/topologySpreadConstraints: [{topologyKey: host, maxSkew: 1}, {topologyKey: zone, maxSkew: 2}]
---
name: finalizers merge as a set
rules: [{mutate: {patchStrategicMerge: {metadata: {finalizers: [a.io/b, a.io/c]}}}}]
resource: {metadata: {finalizers: [a.io/a, a.io/b]}}
has: {/metadata/finalizers: [a.io/a, a.io/b, a.io/c]}
---
name: a long merge finds each of its items, and adds the others in their places
rules:
  - mutate:
      patchStrategicMerge:
        spec:
          containers:
            - name: a
              env: [{name: A}, {name: B}, {name: C, value: new}, {name: D}, {name: E}, {name: F}, {name: G}, {name: H, $patch: delete}, {name: I}, {name: J}]
resource: {spec: {containers: [{name: a, env: [{name: Z}, {name: C, value: old}, {name: H}, {name: X}]}]}}
has:
  /spec/containers/0/env: [{name: A}, {name: B}, {name: Z}, {name: C, value: new}, {name: D}, {name: E}, {name: F}, {name: G}, {name: I}, {name: J}, {name: X}]
---
name: a number or a boolean over a string becomes a string
rules: [{mutate: {patchStrategicMerge: {t: {a: 5, b: true, c: 5}}}}]
resource: {t: {a: old, b: old, c: 1}}
has: {/t: {a: '5', b: 'true', c: 5}}
---
name: a map cannot be merged into text
rules: [{mutate: {patchStrategicMerge: {t: {a: b}}}}]
resource: {t: text}
denied: so a map cannot be merged into it
---
name: a list cannot be merged into a map
rules: [{mutate: {patchStrategicMerge: {t: [a]}}}]
resource: {t: {a: b}}
denied: is a map, so a list cannot be merged into it
---
name: a scalar cannot be merged into a list
rules: [{mutate: {patchStrategicMerge: {t: 5}}}]
resource: {t: [a]}
denied: is a list, so a number cannot be merged into it
---
name: a variable can be the whole merge, with its anchors
rules:
  - context: [{name: wanted, variable: {value: {spec: {containers: [{(name): proxy, tty: true}]}}}}]
    mutate: {patchStrategicMerge: '{{wanted}}'}
patch: [{op: add, path: /spec/containers/1/tty, value: true}]
---
name: a variable that is the whole merge must give a map
rules: [{mutate: {patchStrategicMerge: '{{request.name}}'}}]
denied: a merge must be a map
---
name: a value of the wrong type fails the rule, and names its path
rules: [{mutate: {patchStrategicMerge: {spec: {priority: '{{request.name}}'}}}}]
denied: '/spec/priority would be a string, but must be a whole number'
---
name: a change to an immutable field is left out of an UPDATE, and the rest is made
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {team: shop}}, spec: {hostname: a}}}}]
old: {}
warns: 'a change to /spec/hostname was left out'
patch: [{op: add, path: /metadata/labels/team, value: shop}]
