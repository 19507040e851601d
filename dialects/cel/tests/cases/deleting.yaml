# DeletingPolicy and NamespacedDeletingPolicy.
name: conditions read the object, its Namespace and the variables
deleting:
  variables: [{name: team, expression: namespaceObject.metadata.labels.team}]
  conditions: [{name: a, expression: "variables.team == 'gone' && object.metadata.name == 'web'"}]
resource: {metadata: {namespace: shop}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: gone}}}]
deleted: true
patch: []
---
name: one false condition spares
deleting: {conditions: [{name: a, expression: "true"}, {name: b, expression: "false"}]}
deleted: false
---
name: an error in a condition spares, and denies nothing
deleting: {conditions: [{name: a, expression: "object.status.phase != 'Running'"}]}
deleted: false
errs: spec.conditions[0].expression
---
name: operations and matchPolicy do not count
deleting:
  matchConstraints:
    matchPolicy: Exact
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}]
deleted: true
---
name: an exclusion holds whatever its operations and its version
deleting:
  matchConstraints:
    excludeResourceRules: [{apiGroups: [""], apiVersions: [v1beta1], resources: [pods], operations: [UPDATE], resourceNames: [web]}]
deleted: false
---
name: an objectSelector narrows
deleting: {matchConstraints: {objectSelector: {matchLabels: {app: db}}}}
deleted: false
---
name: a namespaceSelector narrows
deleting: {matchConstraints: {namespaceSelector: {matchLabels: {team: gone}}}}
resource: {metadata: {namespace: shop}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: here}}}]
deleted: false
---
name: a Namespace that is not known spares what is in it
deleting: {matchConstraints: {namespaceSelector: {matchExpressions: [{key: keep, operator: DoesNotExist}]}}}
deleted: false
errs: only the name of the Namespace default is known
---
name: an exception spares, even one that lists values
deleting: {}
policies:
  - apiVersion: policies.kyverno.io/v1
    kind: PolicyException
    spec: {policyRefs: [{kind: DeletingPolicy, name: p1}], allowedValues: [a]}
flags: --exception-namespace default
deleted: false
---
name: an exception that cannot be evaluated spares
deleting: {}
policies:
  - apiVersion: policies.kyverno.io/v1
    kind: PolicyException
    spec:
      policyRefs: [{kind: DeletingPolicy, name: p1}]
      matchConditions: [{name: a, expression: "object.metadata.labels.keep == 'yes'"}]
flags: --exception-namespace default
deleted: false
errs: the object is spared
---
name: a wildcard resource is refused
deleting: {matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: ["*"]}]}}
invalid: must name each kind that it deletes
---
name: a wildcard group is refused
deleting: {matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: [v1], resources: [pods]}]}}
invalid: must name each API group
---
name: resource rules are required
deleting: {matchConstraints: null}
invalid: needs at least one of resourceRules
---
name: a day that never comes is refused
deleting: {schedule: "0 0 31 4 *"}
invalid: "spec.schedule: names a day that never comes"
---
name: a GlobalContextEntry that is missing spares the object
deleting: {conditions: [{name: a, expression: "globalContext.Get('typo', '') == null"}]}
deleted: false
errs: there is no such GlobalContextEntry
---
name: the Namespace kube-public is spared
deleting: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [namespaces]}]}}
resource: {kind: Namespace, metadata: {name: kube-public}, spec: null}
deleted: false
