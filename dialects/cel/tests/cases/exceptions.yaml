name: an exception skips the policy
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: p0}], matchConditions: [{name: a, expression: object.metadata.name == 'web'}]}}
flags: --exception-namespace default
patch: []
---
name: only if all its conditions hold
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: p0}], matchConditions: [{name: a, expression: 'true'}, {name: b, expression: 'false'}]}}
flags: --exception-namespace default
denied: nope
---
name: and only in a listed namespace
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: p0}], }}
denied: nope
warns: --exception-namespace
---
name: one that cannot be tested is not honoured
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: p0}], matchConditions: [{name: a, expression: object.metadata.annotations.a == 'b'}]}}
flags: --exception-namespace default
denied: nope
warns: was not honoured
---
name: its name is no wildcard
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: '*'}], }}
flags: --exception-namespace default
invalid: must be the name of a policy
---
name: the images of all exceptions are given to the policy
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "object.spec.containers.all(c, c.image in exceptions.allowedImages)"}]}}
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: p0}], images: ['app:1']}}
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: p0}], images: ['proxy:2']}}
flags: --exception-namespace default
patch: []
---
name: which still runs
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "object.spec.containers.all(c, c.image in exceptions.allowedImages)"}]}}
  - {apiVersion: policies.kyverno.io/v1, kind: PolicyException, spec: {policyRefs: [{kind: ValidatingPolicy, name: p0}], images: ['app:1']}}
flags: --exception-namespace default
denied: failed expression
---
name: a PolicyWaiver works too
policies:
  - {kind: ValidatingPolicy, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}, validations: [{expression: "false", message: nope}]}}
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ValidatingPolicy, name: p0}], namespaces: [default]}}
patch: []
