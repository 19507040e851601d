# Each is a MutatingAdmissionPolicy with its binding. `case.rs` says what a case can hold.

# Merges into built-in kinds
- {name: labels and new annotations, is: changed, apply: "Object{metadata: Object.metadata{labels: {'app': 'shop', 'x': 'y'}, annotations: {'a.example/b': 'd'}}}"}
- {name: nothing, is: admitted, apply: "Object{spec: Object.spec{volumes: [], containers: []}, metadata: Object.metadata{annotations: {}}}"}
- {name: optional fields, is: changed, apply: "Object{spec: Object.spec{?hostname: object.metadata.labels[?'app'], ?subdomain: object.metadata.labels[?'team']}}"}
- {name: new items between old ones, is: changed, apply: "Object{spec: Object.spec{containers: ['x', 'a', 'y', 'z', 'c', 'w'].map(n, Object.spec.containers{name: n, image: 'i:1'})}}"}
- {name: items in reverse, is: changed, apply: "Object{spec: Object.spec{containers: ['c', 'b', 'a'].map(n, Object.spec.containers{name: n})}}"}
- {name: an item that moves back, is: changed, object: {spec: {containers: [{name: a, image: "a:1"}, {name: b, image: "b:1"}, {name: c, image: "c:1"}]}}, apply: "Object{spec: Object.spec{containers: ['b', 'x', 'a', 'y'].map(n, Object.spec.containers{name: n, image: 'i:1'})}}"}
- {name: an item in order after one that is not, is: changed, object: {metadata: {finalizers: [a.b/a, a.b/b, a.b/c, a.b/d, a.b/e]}}, apply: "Object{metadata: Object.metadata{finalizers: ['a.b/b', 'a.b/a', 'a.b/d']}}"}
- {name: a new item before one that is passed, is: changed, object: {metadata: {finalizers: [a.b/a, a.b/b, a.b/c, a.b/d]}}, apply: "Object{metadata: Object.metadata{finalizers: ['a.b/x', 'a.b/c', 'a.b/a']}}"}
- {name: variables of a container, is: changed, apply: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'a', env: [Object.spec.containers.env{name: 'N', value: '0'}, Object.spec.containers.env{name: 'B', value: '9'}]}]}}"}
- {name: a port without its protocol, is: changed, apply: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'a', ports: [Object.spec.containers.ports{containerPort: 80, name: 'http'}]}]}}"}
- {name: ports of a Service, is: changed, of: Service, apply: "Object{spec: Object.spec{ports: [Object.spec.ports{name: 'udp', port: 53, protocol: 'UDP'}, Object.spec.ports{port: 53, targetPort: 'dns'}]}}"}
- {name: quantities, is: changed, object: {spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 1}}}]}}, apply: "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, resources: Object.spec.containers.resources{limits: {'cpu': 2}}})}}"}
- {name: an empty struct, is: changed, apply: "Object{spec: Object.spec{volumes: [Object.spec.volumes{name: 't', emptyDir: Object.spec.volumes.emptyDir{}}]}}"}
- {name: a pod template, is: changed, of: Deployment, apply: "Object{spec: Object.spec{replicas: object.spec.replicas + 2, template: Object.spec.template{spec: Object.spec.template.spec{securityContext: Object.spec.template.spec.securityContext{runAsUser: 1000}}}}}"}
- {name: a part of the object as a value, is: changed, apply: "Object{metadata: Object.metadata{annotations: object.metadata.labels}}"}
- {name: a key with two parts, is: changed, apply: "Object{spec: Object.spec{topologySpreadConstraints: [Object.spec.topologySpreadConstraints{topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule', maxSkew: 1}]}}"}
- {name: the kind cannot change, is: admitted, apply: "Object{kind: 'Secret'}"}
- {name: a null for a map, is: failed, apply: "Object{metadata: Object.metadata{labels: null}}"}
- {name: a null for a string, is: failed, object: {spec: {hostname: h}}, apply: "Object{spec: Object.spec{hostname: null}}"}
- {name: an atomic list, is: failed, apply: "Object{spec: Object.spec{tolerations: [Object.spec.tolerations{operator: 'Exists'}]}}"}
- {name: an empty atomic list, is: failed, apply: "Object{spec: Object.spec{tolerations: []}}"}
- {name: an atomic map, is: failed, of: Service, apply: "Object{spec: Object.spec{selector: {'app': 'web'}}}"}
- {name: an atomic item, is: failed, apply: "Object{spec: Object.spec{imagePullSecrets: [Object.spec.imagePullSecrets{name: 'pull'}]}}"}
- {name: an atomic struct in a new item, is: failed, apply: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'n', image: 'n', env: [Object.spec.containers.env{name: 'N', valueFrom: Object.spec.containers.env.valueFrom{fieldRef: Object.spec.containers.env.valueFrom.fieldRef{fieldPath: 'metadata.name'}}}]}]}}"}
- {name: an unknown field, is: failed, apply: "Object{spec: Object.spec{hostName: 'h'}}"}
- {name: a string for a number, is: failed, of: Deployment, apply: "Object{spec: Object.spec{replicas: '3'}}"}
- {name: a number for a label, is: failed, apply: "Object{metadata: Object.metadata{labels: {'n': 1}}}"}
- {name: a struct for a list, is: failed, apply: "Object{spec: Object.spec{containers: Object.spec.containers{name: 'a'}}}"}
- {name: a wrong type name in a list, is: failed, apply: "Object{spec: Object.spec{initContainers: [Object.spec.containers{name: 'i', image: 'i'}]}}"}
- {name: a repeated key, is: failed, apply: "Object{spec: Object.spec{containers: ['a', 'a'].map(n, Object.spec.containers{name: n})}}"}
- {name: an item without its key, is: failed, apply: "Object{spec: Object.spec{containers: [Object.spec.containers{image: 'i'}]}}"}
- {name: a key that the object repeats, is: failed, object: {spec: {containers: [{name: a, image: a, env: [{name: A, value: "1"}, {name: A, value: "2"}]}]}}, apply: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'a', env: [Object.spec.containers.env{name: 'A', value: '3'}]}]}}"}

# Merges into a custom resource
- {name: scalars of a custom resource, is: changed, of: Gadget, apply: "Object{spec: Object.spec{size: 3, ratio: 2, port: 'http'}, metadata: Object.metadata{finalizers: ['a.b/c']}}"}
- {name: a key with a default, is: changed, of: Gadget, apply: "Object{spec: Object.spec{slots: [Object.spec.slots{row: 2, load: 5}, Object.spec.slots{row: 1, load: 7}]}}"}
- {name: sets, is: changed, of: Gadget, apply: "Object{spec: Object.spec{tags: ['q', 'r', 'p'], marks: [2, 1]}}"}
- {name: an empty map is kept but no empty list, is: changed, of: Gadget, apply: "Object{spec: Object.spec{marks: [], zones: {}, tags: []}}"}
- {name: a repeated member of a set, is: failed, of: Gadget, apply: "Object{spec: Object.spec{tags: ['r', 'r']}}"}
- {name: a list is atomic by default, is: failed, of: Gadget, apply: "Object{spec: Object.spec{steps: ['two']}}"}
- {name: an atomic struct of a custom resource, is: failed, of: Gadget, apply: "Object{spec: Object.spec{owner: Object.spec.owner{name: 'ada'}}}"}
- {name: fields without a schema, is: changed, of: Gadget, apply: "Object{spec: Object.spec{free: Object.spec.free{list: [3], inner: {'more': 1}}}}"}
- {name: an embedded object, is: changed, of: Gadget, object: {spec: {inner: {apiVersion: v1, kind: Pod, metadata: {finalizers: [a.b/a]}}}}, apply: "Object{spec: Object.spec{inner: Object.spec.inner{metadata: Object.spec.inner.metadata{finalizers: ['a.b/b']}}}}"}
- {name: an unknown field of a custom resource, is: failed, of: Gadget, apply: "Object{spec: Object.spec{colour: 'red'}}"}
- {name: a wrong type in a custom resource, is: failed, of: Gadget, apply: "Object{spec: Object.spec{size: 'large'}}"}

# JSON patches
- {name: an insertion and an append, is: changed, patch: "[JSONPatch{op: 'add', path: '/spec/containers/1', value: Object.spec.containers{name: 'x', image: 'x'}}, JSONPatch{op: 'add', path: '/spec/containers/-', value: {'name': 'y', 'image': 'y'}}]"}
- {name: an escaped key, is: changed, of: ConfigMap, patch: "[JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('a.example/b'), value: 'c'}]"}
- {name: no parents are created, is: failed, patch: "[JSONPatch{op: 'add', path: '/metadata/annotations/a', value: 'b'}]"}
- {name: replace adds a key, is: changed, of: ConfigMap, patch: "[JSONPatch{op: 'replace', path: '/data/fresh', value: 'b'}]"}
- {name: remove needs its target, is: failed, of: ConfigMap, patch: "[JSONPatch{op: 'remove', path: '/data/none'}]"}
- {name: copy and move, is: changed, patch: "[JSONPatch{op: 'copy', from: '/spec/containers/0/env', path: '/spec/containers/1/env'}, JSONPatch{op: 'move', from: '/spec/containers/0', path: '/spec/containers/2'}]"}
- {name: a move from nowhere, is: failed, of: ConfigMap, patch: "[JSONPatch{op: 'move', from: '/data/none', path: '/data/b'}]"}
- {name: a negative index, is: changed, patch: "[JSONPatch{op: 'remove', path: '/spec/containers/-1'}]"}
- {name: an index past the end, is: failed, patch: "[JSONPatch{op: 'add', path: '/spec/containers/4', value: {'name': 'y', 'image': 'y'}}]"}
- {name: a test that holds, is: changed, of: Deployment, patch: "[JSONPatch{op: 'test', path: '/spec/replicas', value: 1}, JSONPatch{op: 'replace', path: '/spec/replicas', value: 2}]"}
- {name: a failed test drops the list, is: admitted, of: ConfigMap, patch: "[JSONPatch{op: 'add', path: '/data/a', value: 'b'}, JSONPatch{op: 'test', path: '/data/none', value: 'x'}]"}
- {name: a test under a missing parent, is: failed, of: ConfigMap, patch: "[JSONPatch{op: 'test', path: '/binaryData/a', value: 'x'}]"}
- {name: a null removes, is: changed, object: {spec: {hostname: h}}, patch: "[JSONPatch{op: 'replace', path: '/spec/hostname', value: null}]"}
- {name: an atomic list is patched, is: changed, of: Gadget, patch: "[JSONPatch{op: 'add', path: '/spec/steps/0', value: 'zero'}]"}
- {name: a patch of an unknown field, is: failed, patch: "[JSONPatch{op: 'add', path: '/spec/hostName', value: 'h'}]"}
- {name: a patch with a wrong type, is: failed, patch: "[JSONPatch{op: 'add', path: '/spec/hostname', value: 1}]"}
- {name: a wrong type name in a value, is: failed, patch: "[JSONPatch{op: 'add', path: '/spec/os', value: Object.spec.os{name: 'linux'}}, JSONPatch{op: 'add', path: '/spec/securityContext', value: Object.spec.securityContext{seccompProfile: Object.seccompProfile{type: 'RuntimeDefault'}}}]"}
- {name: an empty patch, is: admitted, patch: "object.spec.containers.filter(c, c.name == 'z').map(c, JSONPatch{op: 'remove', path: '/spec'})"}

# Order, conditions, params and errors
- name: variables are computed afresh
  is: changed
  of: ConfigMap
  spec:
    variables: [{name: mode, expression: object.data.mode}]
    matchConditions: [{name: old, expression: "object.data.mode == 'old'"}]
    mutations:
      - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'mode': variables.mode + '1'}}"}}
      - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/data/mode', value: variables.mode + '2'}]"}}
- name: an ignored error undoes one mutation
  is: changed
  of: ConfigMap
  spec:
    failurePolicy: Ignore
    mutations:
      - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'first': 'a'}}"}}
      - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/data/second', value: 'b'}, JSONPatch{op: 'remove', path: '/data/none'}]"}}
      - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'wrong': 1}}"}}
      - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'last': 'c'}}"}}
- name: a policy is reinvoked
  is: changed
  apply: "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, workingDir: '/w'})}}"
  spec: {reinvocationPolicy: IfNeeded}
  then: {mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'side', image: 's:1'}]}}"}}]}
- {name: a patch of a Pod is reinvoked for its own change, is: changed, patch: "[JSONPatch{op: 'add', path: '/metadata/labels/app', value: object.metadata.labels.app + 'x'}]", spec: {reinvocationPolicy: IfNeeded}}
- {name: a patch of a custom resource is reinvoked for its own change, is: changed, of: Gadget, patch: "[JSONPatch{op: 'add', path: '/spec/steps/-', value: 'more'}]", spec: {reinvocationPolicy: IfNeeded}}
- {name: a policy is reinvoked for its own change, is: changed, of: ConfigMap, apply: "Object{data: {'mode': object.data.mode + '+'}}", spec: {reinvocationPolicy: IfNeeded}}
- {name: the old object, is: changed, of: ConfigMap, old: {data: {mode: older}}, apply: "Object{data: {'was': string(oldObject.data.mode), 'by': request.userInfo.username, 'tier': namespaceObject.metadata.labels.tier}}"}
- {name: a Namespace, is: changed, of: Namespace, apply: "Object{metadata: Object.metadata{labels: {'of': object.metadata.name}}}"}
- {name: a false condition, is: admitted, apply: "Object{spec: Object.spec{hostname: 'h'}}", spec: {matchConditions: [{name: a, expression: "object.nope == 1"}, {name: b, expression: "false"}]}}
- {name: an error in a condition of a mutation, is: failed, apply: "Object{}", spec: {matchConditions: [{name: a, expression: "object.nope == 1"}]}}
- {name: each selected param, is: changed, apply: "Object{metadata: Object.metadata{labels: {string(params.data.key): params.data.max}}}", spec: &configmaps {paramKind: {apiVersion: v1, kind: ConfigMap}}, binding: &limits {paramRef: {selector: {matchLabels: {role: limit}}, parameterNotFoundAction: Deny}}}
- {name: a condition for each param of a mutation, is: changed, apply: "Object{metadata: Object.metadata{labels: {string(params.data.key): 'x'}}}", spec: {<<: *configmaps, matchConditions: [{name: high, expression: "params.data.key == 'high'"}]}, binding: *limits}
- {name: a missing param of a mutation is allowed, is: admitted, apply: "Object{spec: Object.spec{hostname: 'h'}}", spec: *configmaps, binding: {paramRef: {name: none, parameterNotFoundAction: Allow}}}
- {name: a missing param of a mutation, is: failed, apply: "Object{}", spec: *configmaps, binding: {paramRef: {name: none, parameterNotFoundAction: Deny}}}
- {name: every operation leaves DELETE alone, is: admitted, of: ConfigMap, deletes: true, apply: "Object{data: {'a': object.nope}}", spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: ["*"]}]}}}

# What is refused
- {name: a mutation of a DELETE, is: invalid, of: ConfigMap, deletes: true, apply: "Object{}"}
- {name: no mutations, is: invalid}
- {name: a patch of the other type, is: invalid, spec: {mutations: [{patchType: JSONPatch, applyConfiguration: {expression: "Object{}"}}]}}
- {name: an unknown type, is: invalid, apply: "Pod{}"}
- {name: an unknown field of a JSONPatch, is: invalid, patch: "[JSONPatch{op: 'add', paths: '/a'}]"}

- {name: the last mutating policy, is: changed, of: Gadget, apply: "Object{spec: Object.spec{size: int(params.data.max)}}", spec: *configmaps, binding: {paramRef: {name: high, parameterNotFoundAction: Deny}}}
