name: a default fills in each item that lacks it, and keeps what is set
cue: |
  parameters: _
  defaults: spec: containers: [...{resources: limits: memory: parameters.memory}]
schema: {type: object, properties: {memory: {type: string, default: 512Mi}}}
resource: {spec: {containers: [{name: a, image: a, resources: {limits: {memory: 1Gi}}}, {name: b, image: b}]}}
patch: [{op: add, path: /spec/containers/1/resources, value: {limits: {memory: 512Mi}}}]
---
name: set overwrites, and leaves the other members
cue: 'set: metadata: labels: {app: "api", "a.io/b": "c"}'
resource: {metadata: {labels: {keep: x}}}
has: {/metadata/labels: {app: api, keep: x, a.io/b: c}}
---
name: set of what is there changes nothing, however a quantity is spelt
cue: 'set: {metadata: labels: app: "web", spec: overhead: cpu: "1000m"}'
resource: {spec: {overhead: {cpu: "1"}}}
patch: []
---
name: null removes a field, and creates no parent
cue: 'set: {metadata: labels: app: null, spec: securityContext: runAsUser: null}'
patch: [{op: remove, path: /metadata/labels/app}]
---
name: a rule for each item creates no list
cue: 'defaults: spec: initContainers: [...{workingDir: "/work"}]'
patch: []
---
name: a struct whose conditions all fail is not created, and a written {} is
cue: |
  parameters: _
  defaults: spec: {dnsConfig: {if parameters.on {searches: ["a"]}}, volumes: [{name: "tmp", emptyDir: {}}]}
parameters: {"on": false}
patch: [{op: add, path: /spec/volumes, value: [{name: tmp, emptyDir: {}}]}]
---
name: an optional field is written only where it is
cue: 'set: spec: {hostPID?: false, hostIPC?: false}'
resource: {spec: {hostPID: true}}
patch: [{op: replace, path: /spec/hostPID, value: false}]
---
name: a keyed list gains an item at its end, and merges one that it has
cue: |
  defaults: spec: containers: [{name: "log", image: "log:1"}, {name: "proxy", image: "other", workingDir: "/"}]
patch:
  - {op: add, path: /spec/containers/1/workingDir, value: /}
  - {op: add, path: /spec/containers/2, value: {name: log, image: "log:1"}}
---
name: a port without a protocol is the TCP one
cue: 'defaults: spec: containers: [{name: "app", ports: [{containerPort: 80, name: "http"}]}]'
resource: {spec: {containers: [{name: app, image: a, ports: [{containerPort: 80, protocol: UDP}, {containerPort: 80, protocol: TCP}]}]}}
patch: [{op: add, path: /spec/containers/0/ports/1/name, value: http}]
---
name: two items of one key become one
cue: |
  parameters: _
  defaults: spec: imagePullSecrets: [for secret in parameters.secrets {name: secret}]
parameters: {secrets: [a, b, a]}
has: {/spec/imagePullSecrets: [{name: a}, {name: b}]}
---
name: a closed list without keys is one value
cue: |
  defaults: spec: containers: [...{args: ["a"]}]
  set: spec: containers: [...{command: ["c"]}]
resource: {spec: {containers: [{name: x, image: a, args: [b], command: [d, e]}, {name: z, image: a}]}}
has: {/spec/containers/0/args: [b], /spec/containers/0/command: [c], /spec/containers/1/args: [a]}
---
name: an open list without keys gains what it lacks
cue: 'defaults: spec: tolerations: [{key: "a", value: "1"}, {key: "b", operator: "Exists"}, ...]'
resource: {spec: {tolerations: [{key: a, value: "1", operator: Equal}]}}
patch: [{op: add, path: /spec/tolerations/1, value: {key: b, operator: Exists}}]
---
name: a set of scalars gains what it lacks
cue: 'defaults: metadata: finalizers: ["a.io/x", "a.io/y"]'
resource: {metadata: {finalizers: [a.io/y, b.io/z]}}
has: {/metadata/finalizers: [a.io/y, b.io/z, a.io/x]}
---
name: in a custom resource the key of a list is name
kinds: [example.com/Widget]
cue: 'defaults: spec: parts: [{name: "a", size: 1}, {name: "b", size: 2}]'
resource: {apiVersion: example.com/v1, kind: Widget, spec: {parts: [{name: b}]}}
has: {/spec/parts: [{name: b, size: 2}, {name: a, size: 1}]}
---
name: a field with only a type reads the object
cue: |
  defaults: spec: containers: [...{
    name: string
    if name != "proxy" {env: [{"name": "CONTAINER", value: name}]}
    resources: {requests: cpu?: _, if requests.cpu != _|_ {limits: cpu: requests.cpu}}
  }]
resource: {spec: {containers: [{name: app, image: a}, {name: proxy, image: a, resources: {requests: {cpu: 2}}}]}}
has:
  /spec/containers/0/env: [{name: CONTAINER, value: app}]
  /spec/containers/0/resources: null
  /spec/containers/1/env: null
  /spec/containers/1/resources/limits/cpu: 2
---
name: a pattern covers every container, but gives none what it cannot have
cue: |
  defaults: spec: ["containers" | "initContainers"]: [...{workingDir: "/", livenessProbe: exec: command: ["true"]}]
resource: {spec: {initContainers: [{name: init, image: a}, {name: side, image: a, restartPolicy: Always}]}}
has:
  /spec/containers/1/workingDir: /
  /spec/initContainers/0/workingDir: /
  /spec/initContainers/0/livenessProbe: null
  /spec/initContainers/1/livenessProbe/exec/command: ["true"]
---
name: a default does not give a union a second member
cue: |
  defaults: spec: {
    volumes: [{name: "tmp", emptyDir: {}}]
    containers: [...{env: [{name: "A", value: "1"}], readinessProbe: {tcpSocket: port: 80, initialDelaySeconds: 5}}]
  }
resource:
  spec:
    volumes: [{name: tmp, hostPath: {path: /tmp}}]
    containers: [{name: app, image: a, readinessProbe: {exec: {}}, env: [{name: A, valueFrom: {fieldRef: {fieldPath: x}}}]}]
patch: [{op: add, path: /spec/containers/0/readinessProbe/initialDelaySeconds, value: 5}]
---
name: set takes the place of the other member of a union
cue: 'set: spec: volumes: [{name: "tmp", emptyDir: {}}]'
resource: {spec: {volumes: [{name: tmp, hostPath: {path: /tmp}}]}}
has: {/spec/volumes: [{name: tmp, emptyDir: {}}]}
---
name: a default never puts a request above a limit
cue: 'defaults: spec: containers: [...{resources: {limits: memory: "512Mi", requests: cpu: "1"}}]'
resource: {spec: {containers: [{name: a, image: a, resources: {requests: {memory: 1Gi}}}]}}
has: {/spec/containers/0/resources: {requests: {memory: 1Gi, cpu: "1"}, limits: {memory: 1Gi}}}
---
name: nor a default request above a default limit
cue: 'defaults: spec: containers: [...{resources: {limits: cpu: "500m", requests: cpu: "2"}}]'
resource:
  spec:
    containers: [{name: a, image: a}, {name: b, image: b, resources: {}}, {name: c, image: c, resources: {limits: {memory: 1Gi}}}]
has:
  /spec/containers/0/resources/limits/cpu: "2"
  /spec/containers/1/resources/limits/cpu: "2"
  /spec/containers/2/resources/limits/cpu: "2"
---
name: a default that cannot be computed is left out, and denies nothing
cue: |
  object: _
  defaults: metadata: annotations: {team: object.metadata.labels.team, seen: "yes"}
warns: "ClusterTemplatePolicy i left out a default: spec.cue: 2:41: defaults.metadata.annotations.team: the field `team` is missing"
has: {/metadata/annotations: {seen: "yes"}}
---
name: a set that cannot be computed fails the rule
cue: |
  object: _
  set: metadata: labels: team: object.metadata.labels.owner
denied: could not be evaluated
---
name: defaults reach what set adds, and set what defaults add
cue: |
  set: spec: containers: [{name: "log", image: "log:1"}, ...{stdin: true}]
  defaults: spec: containers: [{name: "more", image: "more:1"}, ...{workingDir: "/"}]
has: {/spec/containers/2/workingDir: /, /spec/containers/3/stdin: true, /spec/containers/4: null}
---
name: a program that never settles is an error
cue: |
  object: _
  set: spec: containers: [for c in object.spec.containers {name: c.name, image: "mirror/" + c.image}]
denied: keeps changing its own result
---
name: a default reaches the sidecar of a policy that comes later by name
cue: 'defaults: spec: containers: [{name: "log", image: "log:1"}]'
policies:
  - {kind: PolicyTemplate, metadata: {name: dir}, spec: {kinds: [Pod], cue: 'defaults: spec: containers: [...{workingDir: "/"}]'}}
  - {kind: ClusterTemplatePolicy, metadata: {name: a}, spec: {template: dir}}
has: {/spec/containers/2: {name: log, image: "log:1", workingDir: /}}
---
name: CUE policies have the last word in their tier
cue: 'set: metadata: labels: by: "cue"'
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {by: kyverno}}}}}]
has: {/metadata/labels/by: cue}
---
name: null removes no item
cue: "object: _\nset: spec: containers: [...[null][len(object.spec.containers)-2]]"
denied: null cannot remove an item
---
name: an ephemeral container gets no resources, though it is sent with empty ones
cue: 'defaults: spec: ephemeralContainers: [...{workingDir: "/", resources: limits: memory: "1Gi"}]'
flags: --subresource ephemeralcontainers
old: {}
resource: {spec: {ephemeralContainers: [{name: debug, image: a, resources: {}}]}}
patch: [{op: add, path: /spec/ephemeralContainers/0/workingDir, value: /}]
---
name: a default for stringData keeps the data that is there
kinds: [Secret]
cue: 'defaults: stringData: {old: "v", new: "v"}'
resource: {kind: Secret, spec: null, data: {old: b2xk}}
patch: [{op: add, path: /stringData, value: {new: v}}]
---
name: a container gets no default for a resource that its Pod has as a whole
cue: 'defaults: spec: containers: [...{resources: limits: {memory: "512Mi", cpu: "1"}}]'
resource: {spec: {resources: {limits: {memory: 256Mi}}}}
has: {/spec/containers/0/resources/limits: {cpu: "1"}}
---
name: a privileged container keeps its escalation
cue: 'defaults: spec: containers: [...{securityContext: allowPrivilegeEscalation: false}]'
resource: {spec: {containers: [{name: a, image: a, securityContext: {privileged: true}}, {name: b, image: b}]}}
patch: [{op: add, path: /spec/containers/1/securityContext, value: {allowPrivilegeEscalation: false}}]
---
name: a Windows Pod gets no default that is for Linux
cue: 'defaults: spec: containers: [...{securityContext: {runAsNonRoot: true, capabilities: drop: ["ALL"]}}]'
resource: {spec: {os: {name: windows}}}
has: {/spec/containers/0/securityContext: {runAsNonRoot: true}}
---
name: a priority class takes the place of the priority that the Pod was given
cue: 'defaults: spec: priorityClassName: "high"'
resource: {spec: {priority: 0, preemptionPolicy: PreemptLowerPriority}}
has: {/spec/priorityClassName: high, /spec/priority: null, /spec/preemptionPolicy: null}
---
name: a container is not added beside an init container of its name
cue: 'defaults: spec: containers: [{name: "log", image: "log:1"}]'
resource: {spec: {initContainers: [{name: log, image: own, restartPolicy: Always}]}}
patch: []
---
name: a Service gets only the defaults that its type takes
kinds: [Service]
cue: 'defaults: spec: {externalTrafficPolicy: "Local", loadBalancerClass: "a.io/b"}'
resource: {kind: Service, spec: {containers: null, type: ClusterIP}}
patch: []
---
name: the words of a command line are added together, or not at all
cue: 'defaults: spec: containers: [...{args: ["--log", "json", ...]}]'
resource: {spec: {containers: [{name: a, image: a, args: [--output, json]}, {name: b, image: b, args: [--log, json, x]}]}}
has: {/spec/containers/0/args: [--output, json, --log, json], /spec/containers/1/args: [--log, json, x]}
---
name: a mirror has the last word over a sidecar that is set, whatever their names
cue: 'set: spec: containers: [{name: "log", image: "nginx:1"}]'
policies:
  - {kind: ClusterTemplatePolicy, metadata: {name: a}, spec: {template: registry-mirror, parameters: {mirrors: [{from: docker.io, to: m.io}]}}}
has: {/spec/containers/2/image: "m.io/library/nginx:1"}
---
name: of two policies that overwrite each other the later stands, and the client is told
cue: "request: _\nset: metadata: labels: by: request.name"
policies:
  - {kind: PolicyTemplate, metadata: {name: other}, spec: {kinds: [Pod], cue: "request: _\nset: metadata: labels: by: request.namespace"}}
  - {kind: ClusterTemplatePolicy, metadata: {name: a}, spec: {template: other}}
warns: ClusterTemplatePolicy i overwrites ClusterTemplatePolicy a at /metadata/labels/by
has: {/metadata/labels/by: web}
---
name: a default toleration is there whatever its time
cue: 'defaults: spec: tolerations: [{key: "a", operator: "Exists", effect: "NoExecute", tolerationSeconds: 60}, ...]'
resource: {spec: {tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}
patch: []
