name: a failed test drops only its own mutation
mutations:
  - patch: "[JSONPatch{op: 'add', path: '/metadata/labels/a', value: 'x'}]"
  - patch: "[JSONPatch{op: 'add', path: '/metadata/labels/b', value: 'x'}, JSONPatch{op: 'test', path: '/kind', value: 'Job'}]"
  - patch: "[JSONPatch{op: 'replace', path: '/metadata/labels/c', value: 'x'}]"
has: {/metadata/labels: {app: web, a: x, c: x}}
---
name: a patch creates no parents
mutations: [{patch: "[JSONPatch{op: 'add', path: '/metadata/annotations/a', value: 'x'}]"}]
denied: "/metadata/annotations does not exist"
---
name: a patch must be a list of JSONPatch
mutations: [{patch: "[{'op': 'remove', 'path': '/spec'}]"}]
denied: "must give a list of JSONPatch{}"
---
name: under Ignore a wrong type costs one mutation
spec: {failurePolicy: Ignore}
mutations:
  - patch: "[JSONPatch{op: 'add', path: '/metadata/labels/a', value: 'x'}, JSONPatch{op: 'add', path: '/spec/hostname', value: 1}]"
  - patch: "[JSONPatch{op: 'add', path: '/metadata/labels/b', value: 'x'}]"
has: {/metadata/labels: {app: web, b: x}}
warns: "/spec/hostname would be a number, but must be a string"
---
name: a condition sees the work of an earlier policy
policies:
  - kind: MutatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
      mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'a': 'x'}}}"}}]
spec: {matchConditions: [{name: has-a, expression: "has(object.metadata.labels.a)"}]}
mutations: [{apply: "Object{metadata: Object.metadata{labels: {'b': 'x'}}}"}]
has: {/metadata/labels: {app: web, a: x, b: x}}
---
name: an update does not add a sidecar twice
old: {}
mutations: [{patch: "[JSONPatch{op: 'add', path: '/spec/containers/-', value: {'name': 'proxy', 'image': 'proxy:2'}}]"}]
patch: []
---
name: an update of a Pod keeps the label and drops the container
old: {}
mutations: [{apply: "Object{metadata: Object.metadata{labels: {'a': 'x'}}, spec: Object.spec{containers: [Object.spec.containers{name: 'new', image: 'n:1'}]}}"}]
patch: [{op: add, path: /metadata/labels/a, value: x}]
warns: "containers"
---
name: both patch types change the template of a CronJob
resource:
  apiVersion: batch/v1
  kind: CronJob
  spec: {containers: null, schedule: "@daily", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: "a:1"}]}}}}}
mutations:
  - patch: "[JSONPatch{op: 'test', path: '/kind', value: 'CronJob'}, JSONPatch{op: 'add', path: '/metadata/labels', value: {}}, JSONPatch{op: 'copy', from: '/metadata/name', path: '/metadata/labels/of'}, JSONPatch{op: 'add', path: '/status', value: {'phase': 'x'}}]"
  - apply: "Object{metadata: Object.metadata{labels: {'first': object.spec.containers[0].name}}, spec: Object.spec{containers: [Object.spec.containers{name: 'a', tty: true}]}}"
has:
  /spec/jobTemplate/spec/template: {metadata: {labels: {of: web, first: a}}, spec: {containers: [{name: a, image: "a:1", tty: true}]}}
  /metadata/labels: {app: web}
  /status: null
---
name: a DELETE cannot be mutated
spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}]}}
mutations: [{apply: "Object{}"}]
patch: []
warns: a DELETE cannot be mutated
---
name: a mutation needs the field of its patch type
spec: {mutations: [{patchType: JSONPatch, applyConfiguration: {expression: "Object{}"}}]}
mutations: [{apply: "Object{}"}]
invalid: "spec.mutations[0]"
---
name: a Pod does not get again the sidecar that its template got
mutations: [{patch: "[JSONPatch{op: 'add', path: '/spec/containers/-', value: {'name': 'proxy', 'image': 'proxy:2'}}]"}]
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u, controller: true}]}}
flags: --as system:serviceaccount:kube-system:replicaset-controller
patch: []
---
name: a Pod of an older template gets it
mutations: [{patch: "[JSONPatch{op: 'add', path: '/spec/containers/-', value: {'name': 'other', 'image': 'proxy:2'}}]"}]
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u, controller: true}]}}
flags: --as system:serviceaccount:kube-system:replicaset-controller
has: {/spec/containers/2/name: other}
---
name: a Pod does not get again the prefix that its template got
mutations: [{apply: "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, image: 'm.io/' + c.image})}}"}]
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u, controller: true}]}}
flags: --as system:serviceaccount:kube-system:replicaset-controller
patch: []
---
name: an owner reference alone spares nothing
mutations: [{apply: "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, image: 'm.io/' + c.image})}}"}]
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u, controller: true}]}}
has: {/spec/containers/0/image: "m.io/app:1"}
