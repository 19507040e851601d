name: a denial lists every violation, with items by name
cue: |
  import "strings"
  parameters: _
  require: {
    metadata: labels: team!: =~"^[a-z]+$"
    spec: hostNetwork?: false
    spec: containers: [...{image: strings.HasPrefix(parameters.registry) | error("use an image of \(parameters.registry)")}]
  }
parameters: {registry: ghcr.io/}
resource: {spec: {hostNetwork: true}}
denied: >-
  denied by ClusterTemplatePolicy i: metadata.labels.team is missing, and must satisfy =~"^[a-z]+$";
  spec.containers[app].image is "app:1": use an image of ghcr.io/;
  spec.containers[proxy].image is "proxy:2": use an image of ghcr.io/;
  spec.hostNetwork is true, but must be false
---
name: an object that fits is admitted unchanged
cue: 'require: {metadata: labels: app!: string, spec: hostNetwork?: false, spec: hostPID: false}'
patch: []
---
name: a parameter is data, whatever signs it has
cue: |
  parameters: _
  require: metadata: labels: app!: parameters.app
parameters: {app: "\"} | _ \\(1) {{x}}"}
denied: 'metadata.labels.app is "web", but must be "\"} | _ \\(1) {{x}}"'
---
name: a required field under a missing parent is missing
cue: 'require: spec: securityContext: runAsNonRoot!: true'
denied: spec.securityContext.runAsNonRoot is missing, and must be true
---
name: an optional parent that is missing asks for nothing
cue: 'require: spec: dnsConfig?: searches!: _'
patch: []
---
name: a plain field with no value of its own must be there
cue: 'require: spec: priority: <=10'
denied: spec.priority is missing, and must be <=10
---
name: a missing field gets the author's words
cue: 'require: metadata: labels: team!: string | error("ask the platform team for one")'
denied: "metadata.labels.team is missing: ask the platform team for one"
---
name: a missing field gets the words of a struct around it, also through a definition
cue: |
  #Owned: {team!: string, ...} | error("every Pod has a team")
  require: metadata: labels: #Owned
denied: "metadata.labels.team is missing: every Pod has a team"
---
name: an enumeration lists its values
cue: 'require: metadata: labels: app!: "api" | "db"'
denied: metadata.labels.app is "web", but must be "api" | "db"
---
name: only the bound that fails is named
cue: 'require: spec: priority?: >=1 & <=10'
resource: {spec: {priority: 11}}
denied: spec.priority is 11, but must be <=10
---
name: a field can be forbidden
cue: 'require: spec: volumes?: [...{hostPath?: _|_}]'
resource: {spec: {volumes: [{name: a, emptyDir: {}}, {name: root, hostPath: {path: /}}]}}
denied: "i: spec.volumes[root].hostPath is not allowed"
---
name: a field can be forbidden in the author's words
cue: 'require: spec: containers: [...{ports?: [...{hostPort?: error("use a Service")}]}]'
resource: {spec: {containers: [{name: app, image: a, ports: [{containerPort: 80, hostPort: 8080}]}]}}
denied: "spec.containers[app].ports[80].hostPort is 8080: use a Service"
---
name: a closed struct refuses other fields
cue: 'require: metadata: labels: close({team?: string})'
denied: metadata.labels.app is "web", but is not allowed
---
name: a pattern tests each member, and a key with dots is quoted
cue: 'require: metadata: labels: [=~"/"]: !="bad"'
resource: {metadata: {labels: {a.io/b: bad, c: bad}}}
denied: 'i: metadata.labels["a.io/b"] is "bad", but must be !="bad"'
---
name: a field can refer to the object's value for its sibling
cue: |
  import "strings"
  require: spec: containers: [...{name: string, image: strings.HasPrefix(name + ":")}]
resource: {spec: {containers: [{name: app, image: "app:1"}, {name: db, image: "pg:1"}]}}
denied: 'i: spec.containers[db].image is "pg:1", but must satisfy strings.HasPrefix("db:")'
---
name: a validator of a list does not hide the faults of its items
cue: |
  import "list"
  require: spec: containers: [...{name: !="app"}] & list.MaxItems(1)
denied: 'spec.containers[app].name is "app", but must be !="app"'
---
name: a validator of a list is named
cue: |
  import "list"
  require: spec: containers: list.MaxItems(1)
denied: spec.containers must satisfy list.MaxItems(1)
---
name: either of two fields may be there
cue: 'require: metadata: labels: {app!: string} | {team!: string}'
patch: []
---
name: one of two fields must be there
cue: 'require: metadata: labels: {owner!: string} | {team!: string}'
denied: "metadata.labels: it fits no alternative; fix owner, or team"
---
name: a program can be conditional on the object
cue: |
  object: _
  if object.metadata.labels.app == "web" {require: spec: priorityClassName!: "high"}
denied: spec.priorityClassName is missing, and must be "high"
---
name: an error of the program fails closed, and names its place
cue: |
  object: _
  require: spec: hostname?: object.metadata.labels.host
resource: {spec: {hostname: a}}
denied: "could not be evaluated: rule t: spec.cue: 2:27: require.spec.hostname: the field `host` is missing"
---
name: an error of the program can fail open
cue: |
  object: _
  require: spec: hostname?: object.metadata.labels.host
instance: {metadata: {annotations: {stile.dev/failure-policy: Ignore}}}
resource: {spec: {hostname: a}}
warns: was skipped
patch: []
---
name: an error does not hide a violation from a policy that fails open
cue: |
  object: _
  require: spec: {hostname?: object.metadata.labels.host, hostPID?: false}
instance: {metadata: {annotations: {stile.dev/failure-policy: Ignore}}}
resource: {spec: {hostname: a, hostPID: true}}
denied: spec.hostPID is true, but must be false
---
name: the lists of deny add up, and follow the violations
cue: |
  object: _
  require: spec: hostname!: _
  deny: [for c in object.spec.containers if c.name == "proxy" {"\(c.name) is reserved"}]
  if len(object.spec.containers) > 1 {deny: ["too many", "far too many"]}
denied: "spec.hostname is missing; proxy is reserved; too many; far too many"
---
name: deny must be a list of strings
cue: |
  object: _
  deny: [object.spec]
denied: "deny: must be a list of strings"
---
name: the data of a Secret is never shown
kinds: [Secret]
cue: 'require: {type?: "Opaque", data?: [string]: =~"^.{20,}$"}'
resource: {kind: Secret, spec: null, type: other, data: {password: aHVudGVyMg==}}
denied: 'type is "other", but must be "Opaque"; data.password is a string, but must satisfy =~"^.{20,}$"'
---
name: a container is not asked for what it cannot have
cue: |
  require: spec: ["containers" | "initContainers" | "ephemeralContainers"]: [...{
    resources: limits: memory!: _
    readinessProbe!: _
  }]
resource:
  spec:
    containers: [{name: app, image: a, resources: {limits: {memory: 1Gi}}, readinessProbe: {exec: {}}}]
    initContainers: [{name: init, image: a}]
    ephemeralContainers: [{name: debug, image: a}]
denied: "i: spec.initContainers[init].resources.limits.memory is missing"
---
name: a boolean that the API server omits is false, and not missing
cue: 'require: spec: {hostNetwork!: false, containers: [...{tty!: false}]}'
patch: []
---
name: a boolean that the API server omits is false to deny too
cue: |
  object: _
  deny: [
    if !object.spec.hostNetwork {"no host network"},
    for c in object.spec.containers if c.tty {"a terminal"},
  ]
denied: no host network
---
name: an omitted boolean that the program does not ask for stays absent
cue: |
  object: _
  require: spec: hostPID?: _|_
  deny: [if object.spec.hostNetwork {"the host's network"}]
patch: []
---
name: such a boolean is still held to true
cue: 'require: spec: hostPID!: true'
denied: spec.hostPID is false, but must be true
---
name: the list that a validator takes is shown
cue: |
  import "stile.dev/k8s"
  parameters: _
  require: spec: containers: [...{image: k8s.ImageFrom(parameters.from)}]
parameters: {from: [a.io, b.io]}
denied: 'must satisfy k8s.ImageFrom(["a.io", "b.io"])'
