name: a template has one body
policies: [{kind: PolicyTemplate, spec: {kinds: [Pod], cue: 'deny: []', template: x}}]
invalid: "spec.template: cannot stand beside `cue`"
---
name: a template needs a body
policies: [{kind: PolicyTemplate, spec: {description: x}}]
invalid: needs `cue` and `kinds`, or else `template`
---
name: a program needs an output
cue: '_a: 1'
invalid: so it does nothing
---
name: a syntax error has its place
cue: "require: {\n  spec: ]\n}"
invalid: "spec.cue: 2:9:"
---
name: an input must be declared
cue: 'deny: [parameters.message]'
invalid: "declare it: `parameters: _`"
---
name: parameters are held to the schema
cue: "parameters: _\ndeny: [parameters.message]"
schema: {type: object, required: [message], properties: {message: {type: string}}}
invalid: spec.parameters
---
name: and to what the program says of them
cue: |
  parameters: {min: _, max: >=min | error("max is below min")}
  require: spec: priority?: >=parameters.min & <=parameters.max
parameters: {min: 2, max: 1}
invalid: max is below min
---
name: a member of an input that is null is absent
cue: |
  object: _
  deny: [for c in object.spec.containers {"\(c.ports != _|_) \(len(*c.ports | [])) \(len(c.securityContext)) \(len([for it in c.securityContext {it}]))"}]
resource: {spec: {containers: [{name: a, image: a, ports: null, securityContext: {runAsUser: null, privileged: true}}]}}
denied: false 0 1 1
---
name: the Namespace is looked up
cue: "namespaceObject: _\ndefaults: metadata: labels: team: namespaceObject.metadata.labels.team"
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: a}}}]
has: {/metadata/labels/team: a}
---
name: a Namespace that is not known is no empty one
cue: "namespaceObject: _\ndeny: [if namespaceObject.metadata.labels.frozen != _|_ {\"frozen\"}]"
denied: only the name of the Namespace default is known
---
name: the owner is the controller among the owners
cue: "owner: _\nif owner != _|_ {defaults: metadata: labels: team: owner.metadata.labels.team}"
resource:
  metadata:
    ownerReferences:
      - {apiVersion: v1, kind: ConfigMap, name: other, uid: a}
      - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: b, controller: true}
cluster: [{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web, namespace: default, uid: b, labels: {team: a}}}]
has: {/metadata/labels/team: a}
---
name: a Pod may have no owner
cue: "owner: _\ndeny: [if owner == _|_ {\"use a controller\"}]"
denied: use a controller
---
name: the request has every member
cue: |
  request: _
  deny: ["\(request.operation) \(request.kind.kind) \(request.namespace)/\(request.name) \(request.dryRun) \(len(request.userInfo.extra))"]
denied: CREATE Pod default/web false 0
---
name: a program's match narrows its instances
cue: "parameters: _\nmatch: excludeNamespaces: parameters.spare\ndeny: [\"no\"]"
parameters: {spare: ["def*"]}
patch: []
---
name: a misspelt field of match is an error, also if its name is computed
cue: "match: (\"namespace\"): [\"a\"]\ndeny: [\"no\"]"
invalid: "match.namespace: unknown field; did you mean `namespaces`?"
---
name: warn mode only tells
cue: "defaults: spec: hostname: \"a\"\nrequire: spec: subdomain!: _"
instance: {metadata: {annotations: {stile.dev/mode: warn}}}
warns: "would change /spec/hostnameClusterTemplatePolicy i would deny this: spec.subdomain is missing"
patch: []
---
name: a waiver names the rules by their template
cue: "defaults: spec: hostname: \"a\"\nrequire: spec: subdomain!: _"
policies: [{kind: PolicyWaiver, spec: {policies: [{kind: ClusterTemplatePolicy, name: i, rules: [t]}], namespaces: [default], reason: r}}]
patch: []
---
name: a tenant's instance stays in its namespace
cue: 'deny: ["no"]'
instance: {kind: TemplatePolicy, metadata: {namespace: shop}}
patch: []
---
name: a runaway program is stopped
cue: |
  import "list"
  object: _
  _n: list.Range(0, 100*len(object.spec.containers), 1)
  defaults: metadata: annotations: {for a in _n for b in _n for c in _n {"k\(a)-\(b)-\(c)": "x"}}
denied: limit
