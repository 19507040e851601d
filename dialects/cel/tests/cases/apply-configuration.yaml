name: only what differs is patched
mutations:
  - apply: "Object{metadata: Object.metadata{labels: {'app': 'web', 'a/b': 'c'}}, spec: Object.spec{volumes: [], containers: [Object.spec.containers{name: 'new', image: 'n:1'}, Object.spec.containers{name: 'proxy', image: 'proxy:3'}]}}"
patch:
  - {op: add, path: /metadata/labels/a~1b, value: c}
  - {op: add, path: /spec/containers/1, value: {name: new, image: "n:1"}}
  - {op: replace, path: /spec/containers/2/image, value: "proxy:3"}
---
name: many new items before an old one
resource: {metadata: {finalizers: [a.b/first, a.b/last]}}
mutations: [{apply: "Object{metadata: Object.metadata{finalizers: lists.range(20000).map(n, 'a.b/' + string(n)) + ['a.b/last']}}"}]
has: {/metadata/finalizers/0: a.b/first, /metadata/finalizers/1: a.b/0, /metadata/finalizers/20001: a.b/last}
---
name: a map stands for a struct
mutations: [{apply: "Object{spec: {'securityContext': {'seccompProfile': {'type': 'RuntimeDefault'}}}}"}]
has: {/spec/securityContext/seccompProfile/type: RuntimeDefault}
---
name: an atomic list is an error, and a warning at load
mutations: [{apply: "Object{spec: Object.spec{tolerations: [Object.spec.tolerations{operator: 'Exists'}]}}"}]
denied: "/spec/tolerations is atomic, so an ApplyConfiguration may not write it; use a JSONPatch"
warns: "`tolerations` is atomic"
---
name: an unknown field gets a suggestion
mutations: [{apply: "Object{spec: Object.spec{hostName: 'h'}}"}]
denied: "/spec/hostName is not a field of the schema; try `hostname`"
codes: [unknown-field]
---
name: a wrong type names its place
mutations: [{apply: "Object{metadata: Object.metadata{labels: {'n': 1}}}"}]
denied: "/metadata/labels/n would be a number, but must be a string"
---
name: a type name must be the path of its field
mutations: [{apply: "Object{spec: Object.spec{initContainers: [Object.spec.containers{name: 'i', image: 'i'}]}}"}]
denied: "Object.spec.containers{} stands where Object.spec.initContainers{} must"
---
name: the result must be an Object
mutations: [{apply: "object.metadata.labels"}]
denied: "an ApplyConfiguration must give an Object{}"
---
name: a null removes nothing
mutations: [{apply: "Object{metadata: Object.metadata{labels: {'app': null}}}"}]
denied: "/metadata/labels/app is null, but an ApplyConfiguration removes nothing"
---
name: an item needs its key
mutations: [{apply: "Object{spec: Object.spec{containers: [Object.spec.containers{image: 'i'}]}}"}]
denied: "/spec/containers/0 needs `name`"
---
name: a variable that a container repeats is kept
resource: {spec: {containers: [{name: app, image: a, env: [{name: A, value: "1"}, {name: A, value: "2"}]}]}}
mutations: [{apply: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', env: [Object.spec.containers.env{name: 'B', value: '3'}]}]}}"}]
has: {/spec/containers/0/env: [{name: A, value: "1"}, {name: A, value: "2"}, {name: B, value: "3"}]}
---
name: the metadata of a custom resource needs no CRD
resource: {apiVersion: example.com/v1, kind: Gadget, spec: null}
spec: {matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [gadgets], operations: [CREATE]}]}}
mutations: [{apply: "Object{metadata: Object.metadata{labels: {'a': 'b'}}}"}]
has: {/metadata/labels: {app: web, a: b}}
---
name: the rest of a custom resource is not merged without its CRD
resource: {apiVersion: example.com/v1, kind: Gadget, spec: null}
spec: {matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [gadgets], operations: [CREATE]}]}}
mutations: [{apply: "Object{spec: Object.spec{size: 1}}"}]
denied: "the CustomResourceDefinition gadgets.example.com, which was not found: on files, give it with --cluster"
---
name: a namespaced policy merges by the CRD too
resource: {apiVersion: example.com/v1, kind: Gadget, spec: {containers: null, tags: [a]}}
cluster:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Gadget, plural: gadgets}
      versions:
        - {name: v2, schema: {openAPIV3Schema: {type: object}}}
        - {name: v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}}}}}}}
policies:
  - kind: NamespacedMutatingPolicy
    metadata: {namespace: default}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [gadgets], operations: [CREATE]}]}
      mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{tags: ['b']}}"}}]
has: {/spec/tags: [a, b]}
