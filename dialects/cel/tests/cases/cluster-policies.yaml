name: a rule's message stands in for that of an expression
rules: [{validate: {message: of the rule, cel: {expressions: [{expression: "false"}]}}}]
denied: of the rule
---
name: its copy reads the pod template
rules: [{validate: {cel: {expressions: [{expression: "!has(object.spec.hostPID)"}]}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {hostPID: true}}}}
denied: autogen-r0
---
name: an old violation is denied
rules: [{validate: {cel: {expressions: [{expression: "has(object.metadata.labels.team)"}]}}}]
old: {metadata: {labels: {a: b}}}
denied: failed expression
---
name: a check of the object skips a DELETE that the rule does not list
rules: [{validate: {cel: {expressions: [{expression: "has(object.metadata.labels.team)"}]}}}]
flags: --operation DELETE
patch: []
---
name: one that reads the operation does not
rules: [{validate: {cel: {expressions: [{expression: "request.operation != 'DELETE' || object != null"}]}}}]
flags: --operation DELETE
denied: failed expression
---
name: $( is plain text in an expression
rules: [{validate: {cel: {expressions: [{expression: "'$(A)'.size() == 4"}]}}}]
patch: []
---
name: celPreconditions are refused beside a pattern
rules: [{celPreconditions: [{name: a, expression: 'false'}], validate: {pattern: {metadata: {name: other}}}}]
invalid: 'spec.rules[0].celPreconditions: are only for a rule with `validate.cel`'
---
name: the webhook's conditions cover every rule
rules: [{validate: {pattern: {metadata: {name: other}}}}]
spec: {webhookConfiguration: {matchConditions: [{name: a, expression: object.metadata.name != 'web'}]}}
patch: []
---
name: an Audit rule only records
rules: [{validate: {failureAction: Audit, cel: {expressions: [{expression: "false"}]}}}]
patch: []
audits: failed expression
---
name: cel cannot stand beside a pattern
rules: [{validate: {pattern: {a: b}, cel: {expressions: [{expression: "false"}]}}}]
invalid: cannot have cel beside
