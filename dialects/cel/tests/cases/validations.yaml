name: the first validation that is false gives the message
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "true"}, {expression: "false", message: first}, {expression: "false", message: second}]}}
denied: 'Policy p0 failed: first'
---
name: without a message the expression is shown
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "1 > 2"}]}}
denied: 'failed expression: 1 > 2'
---
name: a messageExpression reads the object
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: plain, messageExpression: "'no ' + object.metadata.name"}]}}
denied: no web
---
name: one that fails gives way to the message
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: plain, messageExpression: "object.metadata.annotations.a"}]}}
denied: plain
---
name: so does one of two lines
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: plain, messageExpression: "'a\\nb'"}]}}
denied: plain
---
name: an error denies, and says where it is
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "object.metadata.annotations.a == 'b'"}]}}
denied: 'spec.validations[0].expression'
---
name: a value that is no boolean is an error
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "object.metadata.name"}]}}
denied: expected a bool
---
name: under Ignore an error is a warning
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, failurePolicy: Ignore, validations: [{expression: "object.metadata.annotations.a == 'b'"}]}}
patch: []
warns: was skipped
---
name: and the later validations still run
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, failurePolicy: Ignore, validations: [{expression: "object.metadata.annotations.a == 'b'"}, {expression: "false", message: nope}]}}
denied: nope
---
name: Audit only records a failure
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validationActions: [Audit], validations: [{expression: "false", message: nope}]}}
patch: []
audits: nope
---
name: Warn also tells the client
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validationActions: [Warn], validations: [{expression: "false", message: nope}]}}
patch: []
audits: nope
warns: nope
---
name: an error follows the actions
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validationActions: [Warn], validations: [{expression: "object.metadata.annotations.a == 'b'"}]}}
patch: []
warns: was skipped
---
name: an old violation is denied on UPDATE
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "has(object.metadata.labels.team)"}]}}
old: {metadata: {labels: {a: b}}}
denied: failed expression
---
name: a variable that is not read cannot fail
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, variables: [{name: a, expression: '1 / 0'}, {name: b, expression: '2'}], validations: [{expression: "variables.b == 2"}]}}
patch: []
---
name: a variable cannot be read before it is defined
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, variables: [{name: a, expression: variables.b}, {name: b, expression: '2'}], validations: [{expression: "true"}]}}
invalid: 'spec.variables[0].expression'
---
name: two variables cannot share a name
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, variables: [{name: a, expression: '1'}, {name: a, expression: '2'}], validations: [{expression: "true"}]}}
invalid: 'spec.variables[1].name'
---
name: there is no old object on CREATE
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "oldObject == null && request.operation == 'CREATE'"}]}}
patch: []
---
name: and no object on DELETE
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [DELETE]}]}, validations: [{expression: "object == null && oldObject.metadata.name == 'web'"}]}}
flags: --operation DELETE
patch: []
---
name: the request has its resource, its namespace and its user
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "request.resource.resource == 'pods' && request.namespace == 'default' && request.userInfo.username == 'ann'"}]}}
flags: --as ann
patch: []
---
name: on files the user is nobody
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "request.userInfo.username == '' && request.userInfo.groups == []"}]}}
patch: []
---
name: the Namespace is looked up
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "namespaceObject.metadata.labels.env == 'prod'"}]}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {env: prod}}}]
patch: []
---
name: a Namespace that is not known is an error
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "namespaceObject.metadata.labels.?env.orValue('') != 'prod'"}]}}
denied: --cluster
---
name: another object is looked up
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "resource.Get('v1', 'configmaps', 'default', 'c').data.a == 'b'"}]}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}]
patch: []
---
name: one that does not exist is an error
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "resource.Get('v1', 'configmaps', 'default', 'c').data.a == 'b'"}]}}
denied: not found
---
name: a namespaced policy reads its own namespace
policies:
  - {kind: NamespacedValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "resource.Get('v1', 'configmaps', 'c').data.a == 'own'"}]}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: other}, data: {a: other}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: own}}]
patch: []
---
name: a name from the object cannot reshape the path
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "resource.Get('v1', 'configmaps', 'default', object.metadata.annotations.a).data.a == 'b'"}]}}
resource: {metadata: {annotations: {a: ../secrets/s}}}
cluster: [{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: b}}]
denied: could not be evaluated
---
name: JSON mode is refused by name
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, evaluation: {mode: JSON}, validations: [{expression: "false", message: nope}]}}
invalid: spec.evaluation.mode
---
name: a check of Pods follows them to a new ephemeral container
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "object.spec.?ephemeralContainers.orValue([]).all(c, c.image != 'bad')"}]}}
resource: {spec: {ephemeralContainers: [{name: d, image: bad}]}}
old: {}
flags: --subresource ephemeralcontainers
denied: failed expression
---
name: an optional cannot be compared with a plain value
policies: [{kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "object.metadata.labels.?env != 'prod'"}]}}]
invalid: add .orValue(...)
---
name: a request from a file has options
policies: [{kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "request.options.kind == 'CreateOptions'"}]}}]
patch: []
