# What a reference reads, how its path is written, and what stands for a missing document.
name: current is the object as the earlier rules have left it
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {plaintext: [{op: add, path: /spec/own, value: true}]}
        - overriders: {template: {type: labels, path: a, valueRef: {from: current, path: /spec/own}}}
has: {/metadata/labels/a: 'true'}
---
name: old is the stored object on UPDATE
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: labels, path: was, valueRef: {from: old, path: /metadata/labels/app}}}}]}
old: {metadata: {labels: {app: earlier}}}
has: {/metadata/labels: {app: web, was: earlier}}
---
name: old is absent on CREATE
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: NotExist, dataRef: {from: old, path: kind}, message: no old}}}]}
denied: 'p0: no old'
---
name: on DELETE, current is the object that is going and old is absent
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: metadata.name}, value: {string: web}, message: going}}
        - template: {type: condition, condition: {cond: NotExist, dataRef: {from: old, path: kind}, message: no old}}
flags: --operation DELETE
denied: 'p0: going; denied by ClusterValidatePolicy p0: no old'
---
name: a slash path reaches awkward keys by escapes and by quotes
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: annotations, path: escaped, valueRef: {from: current, path: /spec/own/a~1b~0c/}}}
        - overriders: {template: {type: annotations, path: quoted, valueRef: {from: current, path: 'spec/own/"a/b~c"'}}}
        - overriders: {template: {type: annotations, path: digits, valueRef: {from: current, path: /spec/own/0}}}
resource: {spec: {own: {a/b~c: x, '0': zero}}}
has: {/metadata/annotations: {escaped: x, quoted: x, digits: zero}}
---
name: a segment with dots is one key if there is one, and otherwise nested keys
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: annotations, path: key, valueRef: {from: current, path: /spec/own/a.b}}}
        - overriders: {template: {type: annotations, path: nested, valueRef: {from: current, path: /spec/own/a.c-d}}}
resource: {spec: {own: {a.b: whole, a: {b: hidden, c-d: inner}}}}
has: {/metadata/annotations: {key: whole, nested: inner}}
---
name: a dotted path has indexes and quoted keys
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: annotations, path: index, valueRef: {from: current, path: 'spec.containers[1].name'}}}
        - overriders: {template: {type: annotations, path: bracket, valueRef: {from: current, path: 'spec.own["a.b/c"]'}}}
        - overriders: {template: {type: annotations, path: quoted, valueRef: {from: current, path: 'spec.own."d-e"'}}}
resource: {spec: {own: {a.b/c: x, d-e: z}}}
has: {/metadata/annotations: {index: proxy, bracket: x, quoted: z}}
---
name: a path that leads nowhere is absent
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: 'spec.containers[2]'}}}
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: /spec/containers/name}}}
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: /spec/containers/-1}}}
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: 'metadata.name[0]'}}}
patch: []
codes: [blocks-delete]
---
name: owner is the first reference, though another is the controller
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: owner, path: data.rank}, value: {string: first}, message: owned}}
resource: {metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: b, uid: '1'}, {apiVersion: v1, kind: ConfigMap, name: a, uid: '2', controller: true}]}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: '2'}, data: {rank: second}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, uid: '1'}, data: {rank: first}}
denied: 'p0: owned'
---
name: with no owner the reference is absent
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: NotExist, dataRef: {from: owner, path: kind}, message: orphan}}}]}
denied: 'p0: orphan'
---
name: an owner whose name now has another uid is gone, which is an error
policies:
  - {kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {template: {type: labels, path: a, valueRef: {from: owner, path: kind}}}}]}}
resource: {metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: '1'}]}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: '2'}}]
denied: 'template.valueRef: the owner, ConfigMap a, does not exist'
---
name: a named object is in the namespace of the one under review, unless another is given
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: labels, path: own, valueRef: {from: k8s, path: data.v, k8s: {apiVersion: v1, kind: ConfigMap, name: c}}}}
        - overriders:
            template: {type: labels, path: given, valueRef: {from: k8s, path: data.v, k8s: {apiVersion: v1, kind: ConfigMap, name: c, namespace: bank}}}
resource: {metadata: {namespace: shop}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}, data: {v: bank}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}, data: {v: shop}}
has: {/metadata/labels: {app: web, own: shop, given: bank}}
---
name: a named object that is missing is an error, even under NotExist
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotExist, dataRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, name: gone}}}}
denied: 'could not be evaluated: spec.validateRules[0].template.condition.dataRef: ConfigMap gone does not exist'
---
name: a search takes the first match by namespace and name, unless a namespace is given
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            template:
              type: labels
              path: any
              valueRef: {from: k8s, path: metadata.name, k8s: {apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {a: x}}}}
        - overriders:
            template:
              type: labels
              path: shop
              valueRef: {from: k8s, path: metadata.name, k8s: {apiVersion: v1, kind: ConfigMap, namespace: shop, labelSelector: {}}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {a: x}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: d, namespace: bank, labels: {a: x}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank, labels: {a: x}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: bank}}
has: {/metadata/labels: {app: web, any: c, shop: a}}
---
name: a search that finds nothing is absent
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: NotExist, dataRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {a: x}}}}, message: none}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}]
denied: 'p0: none'
---
name: a reference with neither a name nor a label selector is absent, and says so
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotExist, dataRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap}}, message: none}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}]
denied: 'p0: none'
warns: 'dataRef.k8s: finds nothing: there is neither a name nor a labelSelector [no-effect]'
---
name: a field selector has no effect in a reference, and says so
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            template:
              type: labels
              path: a
              valueRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, labelSelector: {}, fieldSelector: {matchFields: {kind: other}}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}]
has: {/metadata/labels/a: ConfigMap}
warns: 'valueRef.k8s.fieldSelector: has no effect in a reference [no-effect]'
---
name: placeholders fill a name and a namespace, two at a time, with spaces and dotted keys
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            template:
              type: labels
              path: a
              valueRef: {from: k8s, path: data.v, k8s: {apiVersion: v1, kind: ConfigMap, name: '{{ metadata.name }}-{{metadata.labels.a.b}}', namespace: '{{metadata.labels.app}}'}}
resource: {metadata: {labels: {a.b: gold}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: web-gold, namespace: web}, data: {v: found}}]
has: {/metadata/labels/a: found}
---
name: a placeholder fills the value of a label
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            template:
              type: labels
              path: a
              valueRef: {from: k8s, path: metadata.name, k8s: {apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {for: '{{metadata.name}}'}}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {for: api}}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {for: web}}}]
has: {/metadata/labels/a: c}
---
name: an absent placeholder makes the whole reference absent
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: NotExist, dataRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, name: 'c{{spec.absent}}'}}, message: none}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}]
denied: 'p0: none'
codes: [blocks-delete]
---
name: a placeholder must stand for a string
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Exist, dataRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, name: '{{spec.priority}}'}}}
resource: {spec: {priority: 7}}
denied: 'dataRef: {{spec.priority}} is a number, not a string'
codes: [blocks-delete]
---
name: a placeholder with a leading dot is absent, and is warned of
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            template: {type: labels, path: a, valueRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, name: '{{.metadata.name}}'}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}]
patch: []
warns: 'k8s.name: a placeholder is a dotted path with no leading dot'
---
name: a placeholder cannot make a text of more than 64 KiB
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {cue: 'import "strings", patches: [{op: "add", path: "/spec/own", value: strings.Repeat("a", 32769)}]'}}]}
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Exist, dataRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, name: '{{spec.own}}{{spec.own}}'}}}
denied: '{{spec.own}} makes the text longer than 65536 bytes'
codes: [blocks-delete]
---
name: an OverridePolicy reads a named object of its namespace with no warning
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: default}]
      overrideRules:
        - overriders: {template: {type: labels, path: a, valueRef: {from: k8s, path: data.v, k8s: {apiVersion: v1, kind: ConfigMap, name: c}}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {v: ours}}]
has: {/metadata/labels/a: ours}
---
name: an OverridePolicy searches only its own namespace
policies:
  - kind: OverridePolicy
    spec:
      overrideRules:
        - overriders:
            template: {type: labels, path: a, valueRef: {from: k8s, path: metadata.name, k8s: {apiVersion: v1, kind: ConfigMap, labelSelector: {}}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: bank}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: ours}}]
has: {/metadata/labels/a: ours}
warns: "valueRef.k8s: searches only the policy's namespace, where kinitiras searched them all"
---
name: an OverridePolicy cannot read another namespace
policies:
  - kind: OverridePolicy
    spec:
      overrideRules:
        - overriders:
            template: {type: labels, path: a, valueRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, name: c, namespace: bank}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}]
denied: 'template.valueRef: a namespaced policy may read only its own namespace, default'
warns: 'valueRef.k8s: fails: only a ClusterOverridePolicy can read another namespace'
---
name: an OverridePolicy cannot read a Node
policies:
  - kind: OverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: labels, path: a, valueRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: Node, name: n1}}}}
cluster: [{apiVersion: v1, kind: Node, metadata: {name: n1}}]
denied: 'template.valueRef: a namespaced policy may read only its own namespace, default'
warns: 'valueRef.k8s: fails: only a ClusterOverridePolicy can read this object'
---
name: an OverridePolicy reads a Secret of its namespace once that is allowed
policies:
  - kind: OverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: annotations, path: a, valueRef: {from: k8s, path: data.key, k8s: {apiVersion: v1, kind: Secret, name: s}}}}
cluster: [{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {key: eA==}}]
flags: --allow-tenant-secrets
has: {/metadata/annotations/a: eA==}
codes: [difference]
