name: an entry is read whole, with no projection or an empty one
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}}}
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}, validations: [{expression: "false", messageExpression: "'got ' + globalContext.Get('maps')[0].data.size + globalContext.get('maps', '')[1].kind + '.'"}]}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
denied: got smallConfigMap.
---
name: a projection gives its result, in which a whole number is an int
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}, projections: [{name: p, jmesPath: '{count: length(@), names: [].metadata.name}'}]}}
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}, validations: [{expression: "false", messageExpression: "'got ' + globalContext.Get('maps', 'p').names[globalContext.Get('maps', 'p').count - 1] + '.'"}]}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
denied: got b.
---
name: a missing entry is null
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}, validations: [{expression: "globalContext.Get('maps', 'p') == null"}]}}
patch: []
---
name: an invalid entry is not taken for a missing one
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}, validations: [{expression: "globalContext.Get('maps') == null"}]}}
cluster: [{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {}}]
denied: the GlobalContextEntry maps is invalid
---
name: a Namespaced policy may not read an entry
policies:
  - {kind: NamespacedValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}, validations: [{expression: "globalContext.Get('maps') == null"}]}}
invalid: only a cluster-wide policy may read a GlobalContextEntry
---
name: nor may an exception
policies:
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: a}], matchConditions: [{name: a, expression: "globalContext.Get('maps') == null"}]}}
invalid: only a cluster-wide policy may read a GlobalContextEntry
