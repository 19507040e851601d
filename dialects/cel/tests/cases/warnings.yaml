name: a misspelt field draws a warning
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}
      validations: [{expression: "!has(object.spec.hostNetwrk)"}]
has: {/kind: Pod}
warns: "undefined field 'hostNetwrk'; did you mean `hostNetwork`?"
---
name: so does one that is read through a variable and a macro
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}
      variables: [{name: all, expression: "object.spec.containers + object.spec.?initContainers.orValue([])"}]
      validations: [{expression: "variables.all.filter(c, c.name != 'a').all(c, !has(c.securtyContext))"}]
has: {/kind: Pod}
warns: "did you mean `securityContext`?"
---
name: so does one in a match condition
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}
      matchConditions: [{name: a, expression: "has(object.metadata.lables)"}]
      validations: [{expression: "false"}]
has: {/kind: Pod}
warns: "did you mean `labels`?"
---
name: the keys of a map are no fields
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}
      validations: [{expression: "object.metadata.labels.all(k, k.size() > 0) && object.metadata.labels.all(k, v, v != '') && object.metadata.labels.app == 'web'"}]
has: {/kind: Pod}
---
name: CEL in a ClusterPolicy is checked too
rules: [{validate: {cel: {expressions: [{expression: "object.spec.containers.all(c, !has(c.imge))"}]}}}]
has: {/kind: Pod}
warns: "did you mean `image`?"
---
name: an atomic field draws a warning before it fails
spec: {matchConditions: [{name: never, expression: 'false'}]}
mutations: [{apply: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', args: ['a']}]}}"}]
has: {/kind: Pod}
warns: "`args` is atomic"
---
name: so does a misspelt field of a struct
spec: {matchConditions: [{name: never, expression: 'false'}]}
mutations: [{apply: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', imge: 'a'}]}}"}]
has: {/kind: Pod}
warns: "did you mean `image`?"
---
name: reading the object on DELETE draws a warning
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: ['*']}]}
      validations: [{expression: "object.metadata.name != 'a'"}]
has: {/kind: Pod}
warns: "each DELETE ends in an error"
---
name: allowing for no object does not
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: ['*']}]}
      validations: [{expression: "object == null || object.metadata.name != 'a'"}]
has: {/kind: Pod}
---
name: a limit on replicas needs the scale
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]}
      validations: [{expression: "object.spec.replicas <= 5"}]
has: {/kind: Pod}
warns: "`kubectl scale`"
---
name: with the scale it draws no warning
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments, deployments/scale], operations: [CREATE, UPDATE]}]}
      validations: [{expression: "object.spec.?replicas.orValue(0) <= 5"}]
has: {/kind: Pod}
---
name: nor does a condition on replicas
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]}
      matchConditions: [{name: a, expression: "object.spec.replicas > 1"}]
      validations: [{expression: "has(object.spec.template.spec.affinity)"}]
has: {/kind: Pod}
---
name: a field at the top that the kind lacks draws a warning, though it resembles no other
policies:
  - kind: ValidatingPolicy
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]}
      validations: [{expression: "!has(object.stringData)"}]
has: {/kind: Pod}
warns: "undefined field 'stringData'; no kind of this rule has it"
