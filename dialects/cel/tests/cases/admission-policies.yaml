name: a bound policy denies
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny]}}
denied: "ValidatingAdmissionPolicy 'p0' denied request: nope"
---
name: an unbound one does nothing
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
patch: []
warns: so it does nothing
---
name: a binding narrows its policy
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny], matchResources: {objectSelector: {matchLabels: {a: b}}}}}
patch: []
---
name: it cannot both deny and warn
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny, Warn]}}
invalid: cannot have both
---
name: Kyverno's libraries are not there
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "image('a').tag() == 'b'"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny]}}
invalid: 'spec.validations[0].expression'
---
name: a parameter is found by its name
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "params.data.a == 'ok'", messageExpression: "'not ' + params.metadata.name"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny], paramRef: {name: good, parameterNotFoundAction: Deny}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: good, labels: {l: v}}, data: {a: ok}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: bad, labels: {l: v}}, data: {a: other}}]
patch: []
---
name: every parameter of a selector must pass
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "params.data.a == 'ok'", messageExpression: "'not ' + params.metadata.name"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny], paramRef: {selector: {matchLabels: {l: v}}, parameterNotFoundAction: Deny}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: good, labels: {l: v}}, data: {a: ok}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: bad, labels: {l: v}}, data: {a: other}}]
denied: not bad
---
name: a match condition is tested for each parameter
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, matchConditions: [{name: a, expression: params.metadata.name != 'bad'}], paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "params.data.a == 'ok'", messageExpression: "'not ' + params.metadata.name"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny], paramRef: {selector: {}, parameterNotFoundAction: Deny}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: good, labels: {l: v}}, data: {a: ok}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: bad, labels: {l: v}}, data: {a: other}}]
patch: []
---
name: a missing parameter may be allowed
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "params.data.a == 'ok'", messageExpression: "'not ' + params.metadata.name"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny], paramRef: {name: none, parameterNotFoundAction: Allow}}}
patch: []
---
name: otherwise it denies, even if the binding only warns
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "params.data.a == 'ok'", messageExpression: "'not ' + params.metadata.name"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Warn], paramRef: {name: none, parameterNotFoundAction: Deny}}}
denied: no ConfigMap
---
name: while another error there only warns
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "params.data.b == 'ok'", messageExpression: "'not ' + params.metadata.name"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Warn], paramRef: {name: good, parameterNotFoundAction: Deny}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: good, labels: {l: v}}, data: {a: ok}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: bad, labels: {l: v}}, data: {a: other}}]
patch: []
warns: was skipped
---
name: the API server does not spare an update that removes a finalizer
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "has(object.metadata.labels.team)"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny]}}
old: {metadata: {finalizers: [a.io/b]}}
denied: failed expression
---
name: nor does its wildcard spare a policy
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: [v1], resources: ['*'], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny]}}
resource: {apiVersion: kyverno.io/v1, kind: Policy, spec: {containers: null}}
denied: nope
---
name: the API server refuses its own policy's change to an immutable field
policies:
  - kind: MutatingAdmissionPolicy
    spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/hostname', value: 'a'}]"}}]}
  - {kind: MutatingAdmissionPolicyBinding, spec: {policyName: p0}}
old: {}
denied: the API server would refuse this
---
name: parameters among the policies draw a warning
policies:
  - {kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "false"}]}}
  - {kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p0, validationActions: [Deny], paramRef: {name: p2, parameterNotFoundAction: Allow}}}
  - {apiVersion: v1, kind: ConfigMap}
patch: []
warns: give it with --cluster
