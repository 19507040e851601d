name: Apply makes each object in its namespace
spec:
  variables:
    - name: map
      expression: "{'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn({'name': object.metadata.name, 'namespace': 'x'}), 'data': dyn({})}"
generate: ["object.spec.containers.all(c, generator.Apply(c.name, [variables.map]))"]
patch: []
generated:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: app}, data: {}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: proxy}, data: {}}
---
name: an object that was looked up is copied, and a list is copied item by item
cluster:
  - {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: platform, uid: "1", ownerReferences: [{name: o}]}, data: {k: dg==}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: platform}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: platform}}
generate:
  - "generator.Apply('shop', [resource.Get('v1', 'secrets', 'platform', 'a'), resource.List('v1', 'configmaps', 'platform')])"
  - "generator.Apply('bank', resource.List('v1', 'configmaps', 'platform').items.filter(it, it.metadata.name == 'c'))"
  - "generator.Apply('platform', [resource.Get('v1', 'secrets', 'platform', 'a')])"
generated:
  - {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}, data: {k: dg==}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
---
name: a missing source is an error, which stops no other expression and denies nothing
generate:
  - "generator.Apply('shop', [resource.Get('v1', 'secrets', 'platform', 'a')])"
  - "generator.Apply('', [{'apiVersion': dyn('v1'), 'kind': dyn('Namespace'), 'metadata': dyn({'name': 'a'})}])"
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]
errs: was not found
---
name: an object needs a name
generate: ["generator.Apply('shop', [{'apiVersion': 'v1', 'kind': 'Secret'}])"]
generated: []
errs: the name is empty
---
name: a match condition passes a trigger over
spec: {matchConditions: [{name: db, expression: "object.metadata.name == 'db'"}]}
generate: ["generator.Apply('', [{'apiVersion': dyn('v1'), 'kind': dyn('Namespace'), 'metadata': dyn({'name': 'a'})}])"]
generated: []
---
name: an exception passes a trigger over
policies:
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{name: p1, kind: GeneratingPolicy}]}}
flags: --exception-namespace default
generate: ["generator.Apply('', [{'apiVersion': dyn('v1'), 'kind': dyn('Namespace'), 'metadata': dyn({'name': 'a'})}])"]
generated: []
---
name: a match condition reads what an exception grants
policies:
  - apiVersion: policies.kyverno.io/v1
    kind: PolicyException
    spec: {policyRefs: [{name: p1, kind: GeneratingPolicy}], images: ["app:1"]}
flags: --exception-namespace default
spec: {matchConditions: [{name: granted, expression: "object.spec.containers[0].image in exceptions.allowedImages"}]}
generate: ["generator.Apply('', [{'apiVersion': dyn('v1'), 'kind': dyn('Namespace'), 'metadata': dyn({'name': 'a'})}])"]
generated: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]
---
name: a Namespaced policy generates in its own namespace, and in no other
policies:
  - kind: NamespacedGeneratingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
      variables: [{name: maps, expression: "[{'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn({'name': 'a'})}]"}]
      generate: [{expression: "generator.Apply(variables.maps) && generator.Apply('bank', variables.maps)"}]
generated: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}]
errs: may write and copy only objects of default
---
name: a match condition cannot generate
spec: {matchConditions: [{name: a, expression: "generator.Apply('a', [])"}]}
generate: ["true"]
invalid: only the variables and the generate expressions
---
name: a policy needs an expression
policies: [{kind: GeneratingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}}}]
invalid: needs at least one of generate
---
name: its paths are checked
generate: ["generator.Apply(object.metadata.nmae, [])"]
warns: did you mean `name`?
generated: []
errs: nmae
