name: data is filled in, keeps its types and its empty parts, and goes where the rule says
rules:
  - generate:
      apiVersion: example.com/v1
      kind: Widget
      name: "{{ request.object.metadata.name }}-1"
      namespace: "{{ request.namespace }}"
      data:
        apiVersion: other/v2
        metadata: {name: other, namespace: other, labels: "{{ request.object.metadata.labels }}"}
        spec: {count: "{{ length(request.object.spec.containers) }}", selector: {}, ports: []}
patch: []
generated:
  - apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web-1, namespace: default, labels: {app: web}}
    spec: {count: 2, selector: {}, ports: []}
---
name: with no data the object is bare, and Go's empty fields are not given
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a, clone: {}, cloneList: {}}}]
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]
---
name: an empty generate beside a mutation is not given
rules: [{generate: {clone: {}, cloneList: {}}, mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}}]
has: {/metadata/labels/a: b}
---
name: the rule sees the trigger as the mutations have left it
rules:
  - generate: {apiVersion: v1, kind: Namespace, name: "{{ request.object.metadata.labels.team }}"}
  - mutate: {patchStrategicMerge: {metadata: {labels: {team: shop}}}}
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: shop}}]
---
name: the trigger's text is not read for variables, and cannot forge who made an object
resource: {metadata: {labels: {generate.kyverno.io/policy-name: other}, annotations: {note: "{{ request.uid }}"}}}
rules:
  - generate:
      {apiVersion: v1, kind: ConfigMap, name: a, namespace: b,
       data: {metadata: {labels: "{{ request.object.metadata.labels }}"}, data: "{{ request.object.metadata.annotations }}"}}
generated:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: b, labels: {app: web}}, data: {note: "{{ request.uid }}"}}
---
name: an error never denies the trigger
rules: [{generate: {apiVersion: v1, kind: Namespace, name: "{{ request.object.metadata.labels.team }}"}}]
generated: []
errs: the key `team` is missing
---
name: a name cannot step to another path
resource: {metadata: {annotations: {name: ../secrets/a}}}
rules: [{generate: {apiVersion: v1, kind: ConfigMap, namespace: a, name: "{{ request.object.metadata.annotations.name }}"}}]
generated: []
errs: is one that no object can have
---
name: an empty namespace is not the default one
rules: [{generate: {apiVersion: v1, kind: ConfigMap, name: a, namespace: "{{ request.object.metadata.labels.team || '' }}"}}]
generated: []
errs: the namespace is empty, but the kind is namespaced
---
name: preconditions pass a trigger over
rules:
  - preconditions: {all: [{key: "{{ request.name }}", operator: Equals, value: db}]}
    generate: {apiVersion: v1, kind: Namespace, name: a}
generated: []
---
name: a deletion is no trigger unless the rule names it
flags: --operation DELETE
rules:
  - generate: {apiVersion: v1, kind: Namespace, name: a}
  - match: {resources: {kinds: [Pod], operations: [DELETE]}}
    generate: {apiVersion: v1, kind: Namespace, name: "{{ request.object.metadata.name }}"}
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: web}}]
---
name: a subresource is a trigger
flags: --operation CONNECT --subresource exec
resource: {kind: PodExecOptions, spec: null}
rules: [{match: {resources: {kinds: [PodExecOptions]}}, generate: {apiVersion: v1, kind: Namespace, name: a}}]
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]
---
name: with applyRules One only the first rule that matches generates
spec: {applyRules: One}
rules:
  - {match: {resources: {kinds: [Pod], names: [db]}}, generate: {apiVersion: v1, kind: Namespace, name: a}}
  - generate: {apiVersion: v1, kind: Namespace, name: b}
  - generate: {apiVersion: v1, kind: Namespace, name: c}
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: b}}]
---
name: a rule for Pods is not copied for controllers
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: a, image: b}]}}}}
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a}}]
generated: []
---
name: a policy that only warns generates nothing
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {stile.dev/mode: warn}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, generate: {apiVersion: v1, kind: Namespace, name: a}}]}
generated: []
---
name: a waiver names a generate rule
policies:
  - kind: PolicyException
    spec: {exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{resources: {kinds: [Pod]}}]}}
flags: --exception-namespace default
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a}}, {generate: {apiVersion: v1, kind: Namespace, name: b}}]
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: b}}]
---
name: a clone has none of the server's fields, no finalizers, and no owner in another namespace
cluster:
  - apiVersion: v1
    kind: Secret
    metadata:
      {name: pull, namespace: platform, uid: "1", resourceVersion: "2", generation: 3, finalizers: [a.example/b], annotations: {a: b},
       labels: {c: d, generate.kyverno.io/clone-source: ""}, ownerReferences: [{kind: Job, name: j}]}
    data: {k: dg==}
rules:
  - generate: {apiVersion: v1, kind: Secret, name: a, namespace: shop, clone: {namespace: platform, name: pull}}
  - generate: {apiVersion: v1, kind: Secret, name: b, namespace: platform, clone: {namespace: platform, name: pull}}
  - generate: {apiVersion: v1, kind: Secret, name: pull, namespace: platform, clone: {namespace: platform, name: pull}}
generated:
  - {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop, annotations: {a: b}, labels: {c: d}}, data: {k: dg==}}
  - apiVersion: v1
    kind: Secret
    metadata: {name: b, namespace: platform, annotations: {a: b}, labels: {c: d}, ownerReferences: [{kind: Job, name: j}]}
    data: {k: dg==}
---
name: a missing source is an error
rules: [{generate: {apiVersion: v1, kind: Secret, name: a, namespace: shop, clone: {namespace: platform, name: pull}}}]
generated: []
errs: the source, Secret platform/pull, does not exist
---
name: cloneList copies what fits its selector, of each kind
cluster:
  - {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: platform, labels: {for: web}}}
  - {apiVersion: v1, kind: Secret, metadata: {name: b, namespace: platform, labels: {for: db}}}
  - {apiVersion: v1, kind: Secret, metadata: {name: c, namespace: bank, labels: {for: web}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: d, namespace: platform, labels: {for: web}}}
rules:
  - generate:
      namespace: shop
      cloneList: {namespace: platform, kinds: [v1/Secret, ConfigMap], selector: {matchLabels: {for: "{{ request.name }}"}}}
  - generate: {namespace: platform, cloneList: {namespace: platform, kinds: [v1/Secret]}}
generated:
  - {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop, labels: {for: web}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: d, namespace: shop, labels: {for: web}}}
---
name: the trigger cannot widen cloneList to every namespace
resource: {metadata: {annotations: {star: "*", empty: ""}}}
cluster: [{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: platform}}]
rules:
  - generate: {namespace: shop, cloneList: {namespace: "{{ request.object.metadata.annotations.star }}", kinds: [v1/Secret]}}
  - generate: {namespace: shop, cloneList: {namespace: "{{ request.object.metadata.annotations.empty }}", kinds: [v1/Secret]}}
generated: []
errs: "cloneList.namespace: is empty"
---
name: a failed item stops no other, and nor does a failed loop
resource: {spec: {containers: [{name: a}, {name: b, image: x}, {name: c, image: y}]}}
rules:
  - generate:
      foreach:
        - {list: "abs(request.name)", apiVersion: v1, kind: Namespace, name: z}
        - list: request.object.spec.containers
          context: [{name: image, variable: {jmesPath: element.image}}]
          preconditions: {all: [{key: "{{ element.name }}", operator: NotEquals, value: c}]}
          apiVersion: v1
          kind: Namespace
          name: "{{ image }}-{{ elementIndex }}"
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: x-1}}]
errs: foreach[1].context[0]
---
name: two items may want the same object
rules: [{generate: {foreach: [{list: request.object.spec.containers, apiVersion: v1, kind: Namespace, name: a}]}}]
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]
---
name: but not two objects of one name
rules:
  - generate:
      foreach:
        - {list: request.object.spec.containers, apiVersion: v1, kind: ConfigMap, namespace: a, name: b, data: {data: {c: "{{ element.name }}"}}}
generated: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: a}, data: {c: app}}]
errs: only the first is made
---
name: a rule has one way to generate
rules: [{generate: {apiVersion: v1, kind: Secret, name: a, namespace: b, data: {}, clone: {namespace: c, name: d}}}]
invalid: "spec.rules[0].generate: takes only one of data, clone, cloneList and foreach"
---
name: and a loop is one
rules: [{generate: {data: {}, foreach: [{list: a, apiVersion: v1, kind: Namespace, name: a}]}}]
invalid: takes only one of data
---
name: a rule generates or validates
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a}, validate: {deny: {}}}]
invalid: needs exactly one of mutate, validate and generate
---
name: data takes no anchors
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a, data: {metadata: {labels: {+(a): b}}}}}]
invalid: "generate.data: is a whole object, so its keys take no anchors"
---
name: an object needs a name
rules: [{generate: {apiVersion: v1, kind: Namespace}}]
invalid: "generate.name: is required"
---
name: and an apiVersion
rules: [{generate: {kind: Namespace, name: a}}]
invalid: "generate.apiVersion: is required"
---
name: a namespaced kind needs a namespace
rules: [{generate: {apiVersion: v1, kind: Secret, name: a}}]
invalid: "generate.namespace: is required, since a Secret is namespaced"
---
name: and so does its source
rules: [{generate: {apiVersion: v1, kind: Secret, name: a, namespace: b, clone: {name: c}}}]
invalid: "generate.clone.namespace: is required"
---
name: a cluster-scoped kind takes none
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a, namespace: b}}]
invalid: "generate.namespace: must be left out, since a Namespace is cluster-scoped"
---
name: cloneList does not mix scopes
rules: [{generate: {namespace: a, cloneList: {namespace: b, kinds: [v1/Secret, v1/Node]}}}]
invalid: "cloneList.namespace: must be left out, since a Node is cluster-scoped"
---
name: its selector takes no wildcards
rules: [{generate: {namespace: a, cloneList: {namespace: b, kinds: [v1/Secret], selector: {matchLabels: {a: "*"}}}}}]
invalid: generate.cloneList.selector
---
name: a policy that generates is for admission
spec: {admission: false}
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a}}]
invalid: "spec.admission: may not be false"
---
name: generateExistingOnPolicyUpdate is obsolete
spec: {generateExistingOnPolicyUpdate: true}
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a}}]
invalid: use generateExisting
---
name: a Policy generates in its own namespace
policies:
  - kind: Policy
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, generate: {apiVersion: v1, kind: Secret, name: a, namespace: default}}]}
generated: [{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: default}}]
---
name: and in no other
policies:
  - kind: Policy
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, generate: {apiVersion: v1, kind: Secret, name: a, namespace: bank}}]}
invalid: "generate.namespace: must be default"
---
name: nor does it copy from another
policies:
  - kind: Policy
    spec:
      rules:
        - {name: r, match: {resources: {kinds: [Pod]}}, generate: {namespace: default, cloneList: {namespace: bank, kinds: [v1/ConfigMap]}}}
invalid: "cloneList.namespace: must be default"
---
name: nor does it make a cluster-scoped object
policies:
  - kind: Policy
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, generate: {apiVersion: v1, kind: Namespace, name: a, namespace: default}}]}
invalid: "generate.kind: is cluster-scoped"
---
name: nor may the trigger choose its kind
policies:
  - kind: Policy
    spec:
      rules:
        - {name: r, match: {resources: {kinds: [Pod]}}, generate: {apiVersion: v1, kind: "{{ request.name }}", name: a, namespace: default}}
invalid: "generate.kind: may have no variable in a Policy"
---
name: a Policy may clone a Secret of its own, which none of its variables can read
cluster: [{apiVersion: v1, kind: Secret, metadata: {name: b}}]
policies:
  - kind: Policy
    spec:
      rules:
        - name: r
          match: {resources: {kinds: [Pod]}}
          generate: {apiVersion: v1, kind: Secret, name: a, namespace: default, clone: {namespace: default, name: b}}
generated: [{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: default}}]
---
name: a number in a label becomes its text
rules: [{generate: {apiVersion: v1, kind: Namespace, name: a, data: {metadata: {labels: {size: "{{ length(request.name) }}", b: c}}}}}]
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {size: "3", b: c}}}]
---
name: a waiver spares a generated object whose trigger is elsewhere
policies: [{kind: PolicyWaiver, spec: {policies: [{kind: ClusterPolicy, name: p1}], namespaces: [bank], reason: it is theirs}}]
rules: [{generate: {foreach: [{list: "['shop', 'bank']", apiVersion: v1, kind: ConfigMap, namespace: "{{ element }}", name: a}]}}]
generated: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}]
