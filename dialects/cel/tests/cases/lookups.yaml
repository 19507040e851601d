name: a list without a selector has every object
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
      validations: [{expression: "false", messageExpression: "'found ' + resource.List('v1', 'configmaps', 'shop').items.map(it, it.metadata.name).join('+') + '.'"}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {team: x}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: other, labels: {team: x}}}
denied: found a+b.
---
name: a list with a selector and no namespace has the objects that it selects
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
      validations: [{expression: "false", messageExpression: "'found ' + resource.List('v1', 'configmaps', '', {'team': 'x'}).items.map(it, it.metadata.name).sort().join('+') + '.'"}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {team: x}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: other, labels: {team: x}}}
denied: found a+c.
---
name: an object that does not exist is an error, which the other side of || absorbs
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
      validations:
        - {expression: "resource.Get('v1', 'configmaps', 'shop', 'a').data.open == 'yes' || true"}
        - {expression: "resource.Get('v1', 'configmaps', 'shop', 'a').data.open == 'yes'"}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}]
denied: "spec.validations[1].expression"
