name: each resource rule has its own operations
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [UPDATE]}, {apiGroups: [''], apiVersions: [v1], resources: [services], operations: [CREATE]}]}, validations: [{expression: "false", message: nope}]}}
patch: []
---
name: resourceNames are exact
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE], resourceNames: ['w*']}]}, validations: [{expression: "false", message: nope}]}}
patch: []
---
name: and match the request's name
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE], resourceNames: [web]}]}, validations: [{expression: "false", message: nope}]}}
denied: nope
---
name: the scope Cluster leaves out a Pod
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: [v1], resources: ['*'], operations: [CREATE, UPDATE], scope: Cluster}]}, validations: [{expression: "false", message: nope}]}}
patch: []
---
name: and covers a ClusterRole
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: [v1], resources: ['*'], operations: [CREATE, UPDATE], scope: Cluster}]}, validations: [{expression: "false", message: nope}]}}
resource: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, spec: null}
denied: nope
---
name: an exclusion wins
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: [v1], resources: ['*'], operations: [CREATE, UPDATE]}], excludeResourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
patch: []
---
name: a namespaceSelector tests the Namespace
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}], namespaceSelector: {matchLabels: {env: prod}}}, validations: [{expression: "false", message: nope}]}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {env: dev}}}]
patch: []
---
name: also beside a wildcard
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: [v1], resources: ['*'], operations: [CREATE, UPDATE]}], namespaceSelector: {matchLabels: {env: prod}}}, validations: [{expression: "false", message: nope}]}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {env: dev}}}]
patch: []
---
name: and always matches other cluster-scoped objects
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: [v1], resources: ['*'], operations: [CREATE, UPDATE]}], namespaceSelector: {matchLabels: {env: prod}}}, validations: [{expression: "false", message: nope}]}}
resource: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, spec: null}
denied: nope
---
name: an objectSelector may match the old object
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}], objectSelector: {matchLabels: {a: b}}}, validations: [{expression: "false", message: nope}]}}
old: {metadata: {labels: {a: b}}}
denied: nope
---
name: a custom resource is matched by its plural
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [ex.com], apiVersions: [v1], resources: [widgets], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
resource: {apiVersion: ex.com/v1, kind: Widget}
denied: nope
---
name: a false condition outranks an error before it
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, matchConditions: [{name: a, expression: object.metadata.annotations.a == 'b'}, {name: b, expression: 'false'}], validations: [{expression: "false", message: nope}]}}
patch: []
---
name: otherwise the error denies
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, matchConditions: [{name: a, expression: object.metadata.annotations.a == 'b'}], validations: [{expression: "false", message: nope}]}}
denied: 'spec.matchConditions[0].expression'
---
name: a condition cannot read the variables
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, variables: [{name: a, expression: 'true'}], matchConditions: [{name: a, expression: variables.a}], validations: [{expression: "false", message: nope}]}}
invalid: 'spec.matchConditions[0].expression'
---
name: a resource in the wrong group is warned of
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
patch: []
warns: it is in "apps"
---
name: a policy needs a resource rule
policies:
  - {kind: ValidatingPolicy, spec: {validations: [{expression: "false", message: nope}]}}
invalid: needs at least one of resourceRules
---
name: a policy about Pods reads a controller's template
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "!object.?spec.?hostPID.orValue(false)"}]}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {hostPID: true}}}}
denied: failed expression
---
name: also through a variable, and in a CronJob
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, variables: [{name: pod, expression: object}], validations: [{expression: "!has(variables.pod.spec.hostPID)"}]}}
resource: {apiVersion: batch/v1, kind: CronJob, spec: {containers: null, jobTemplate: {spec: {template: {spec: {hostPID: true}}}}}}
denied: failed expression
---
name: the labels are the template's, and the name and the kind the controller's
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "object.metadata.labels == {'a': 'b'} && object.metadata.name == 'web' && object.metadata.namespace == 'default' && object.kind == 'Deployment'"}]}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {metadata: {labels: {a: b}}}}}
patch: []
---
name: a selector keeps a policy to Pods
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}], objectSelector: {matchLabels: {app: web}}}, validations: [{expression: "false", message: nope}]}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
patch: []
---
name: so does an empty list of controllers
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, autogen: {podControllers: {controllers: []}}, validations: [{expression: "false", message: nope}]}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
patch: []
---
name: a Deployment's own ReplicaSet is left to it
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
resource: {apiVersion: apps/v1, kind: ReplicaSet, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
flags: --as system:serviceaccount:kube-system:deployment-controller
patch: []
---
name: but nobody else's
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
resource: {apiVersion: apps/v1, kind: ReplicaSet, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
flags: --as ann
denied: nope
