name: the targets change and the trigger does not
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {for: web}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}}
spec:
  evaluation: {mutateExisting: {enabled: true}}
  targetMatchConstraints:
    namespaceSelector: {matchLabels: {team: sales}}
    resourceRules: [{apiGroups: [""], apiVersions: ["*"], resources: [configmaps]}]
    excludeResourceRules: [{apiGroups: ["*"], apiVersions: [v1], resources: ["*"], resourceNames: [b]}]
mutations: [{apply: "Object{data: {'k': object.metadata.name + '-' + request.name}}"}]
patch: []
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {for: web}}, data: {k: a-web}}]
---
name: labels and names narrow the targets
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {for: web}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}}
spec:
  evaluation: {mutateExisting: {enabled: true}}
  targetMatchConstraints:
    objectSelector: {matchExpressions: [{key: for, operator: DoesNotExist}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], resourceNames: [a]}]
mutations: [{patch: "[JSONPatch{op: 'add', path: '/immutable', value: true}]"}]
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}, immutable: true}]
---
name: an expression on the trigger gives the targets, and the match conditions must hold for each
resource: {metadata: {namespace: shop}}
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {for: web}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}}
spec:
  evaluation: {mutateExisting: {enabled: true}}
  matchConditions: [{name: not-a, expression: "object.metadata.name != 'a'"}]
  targetMatchConstraints: {expression: "resource.List('v1', 'configmaps', object.metadata.namespace)"}
mutations: [{apply: "Object{data: {'k': 'x'}}"}]
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {k: x}}]
---
name: a deletion is a trigger
flags: --operation DELETE
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {for: web}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}}
spec:
  evaluation: {mutateExisting: {enabled: true}}
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}]}
  targetMatchConstraints: {expression: "resource.Get('v1', 'configmaps', 'shop', 'b')"}
mutations: [{apply: "Object{data: {object.metadata.name: oldObject.metadata.name}}"}]
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {b: web}}]
---
name: an expression cannot make a target up
spec:
  evaluation: {mutateExisting: {enabled: true}}
  targetMatchConstraints: {expression: "{'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn({'name': 'a'})}"}
mutations: [{apply: "Object{data: {'k': 'x'}}"}]
targets: []
errs: must give objects as resource.Get or resource.List finds them
---
name: a Namespaced policy lists only its own namespace
resource: {metadata: {namespace: bank}}
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {for: web}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}}
policies:
  - kind: NamespacedMutatingPolicy
    metadata: {namespace: bank}
    spec:
      evaluation: {mutateExisting: {enabled: true}}
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
      targetMatchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]}
      mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'k': 'x'}}"}}]
targets: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}, data: {k: x}}]
---
name: with no targets the policy mutates at admission, which leaves nothing to change
spec: {evaluation: {mutateExisting: {enabled: true}}}
mutations: [{apply: "Object{metadata: Object.metadata{labels: {'a': 'b'}}}"}]
has: {/metadata/labels/a: b}
targets: []
---
name: and it changes a stored object that admission has not
spec: {evaluation: {mutateExisting: {enabled: true}, admission: {enabled: false}}}
resource: {apiVersion: v1, kind: Pod, spec: null}
mutations: [{apply: "Object{metadata: Object.metadata{labels: {'a': 'b'}}}"}]
patch: []
targets: [{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default, labels: {app: web, a: b}}, status: {}}]
---
name: targets need mutateExisting
spec: {targetMatchConstraints: {expression: "[]"}}
mutations: [{apply: "Object{}"}]
invalid: "spec.targetMatchConstraints: needs spec.evaluation.mutateExisting.enabled"
---
name: they take no wildcard for a resource
spec:
  evaluation: {mutateExisting: {enabled: true}}
  targetMatchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: ["*"]}]}
mutations: [{apply: "Object{}"}]
invalid: must name each resource in full
