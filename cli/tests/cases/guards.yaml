name: a boolean in a nodeSelector fails the rule, whole
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/a, value: b}, {op: add, path: /spec/nodeSelector/ssd, value: 'false'}]}}]
patch: []
warns: /spec/nodeSelector/ssd would be a boolean, but must be a string; put it in quotes
---
name: the path is where the value ends up
rules: [{mutate: {patchesJson6902: '[{op: add, path: /spec/containers/0/args, value: [a, 1]}, {op: add, path: /spec/containers/0, value: {name: first}}]'}}]
denied: /spec/containers/1/args/1 would be a number, but must be a string
codes: [not-a-string]
---
name: text is no quantity unless it parses as one
codes: [doubtful]
rules: [{mutate: {patchStrategicMerge: {spec: {overhead: {memory: 2GB}}}}}]
denied: /spec/overhead/memory would be a string, but must be a quantity
---
name: a number may not overflow its field
codes: [doubtful]
rules: [{mutate: {patchStrategicMerge: {spec: {priority: 3000000000}}}}]
denied: /spec/priority would be a number, but must be a whole number of 32 bits
---
name: a map is no list
codes: [doubtful, unknown-field]
rules: [{mutate: {patchesJson6902: '[{op: add, path: /spec/tolerations, value: {key: a}}]'}}]
denied: /spec/tolerations would be a map, but must be a list
---
name: a Secret's data is base64
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: [{op: "add", path: "/data", value: {a: "plain text"}}]'}}]}}]
resource: {kind: Secret, spec: null}
denied: /data/a would be a string, but must be text in base64
---
name: quantities, ports, nulls and unknown fields take what the API server takes
rules:
  - mutate:
      patchesJson6902: |
        - {op: add, path: /spec/overhead, value: {cpu: 0.5, memory: 1Gi}}
        - {op: add, path: /spec/containers/0/livenessProbe, value: {httpGet: {port: http}, tcpSocket: {port: 80}, exec: null}}
        - {op: add, path: /spec/future, value: [1, a]}
has: {/spec/overhead/cpu: 0.5, /spec/containers/0/livenessProbe/tcpSocket/port: 80, /spec/future: [1, a]}
---
name: a whole float is written as an integer
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: [{op: "add", path: "/spec/priority", value: 1.5 * 2}]'}}]}}]
has: {/spec/priority: 3}
---
name: a wrong value that the rule puts right, or that the client sent, is not the rule's fault
codes: [not-a-string]
rules:
  - mutate:
      patchesJson6902: |
        - {op: add, path: /spec/hostname, value: 1}
        - {op: replace, path: /spec/hostname, value: one}
        - {op: move, from: /spec/containers/0, path: /spec/containers/1}
resource: {spec: {containers: [{name: a, args: [1]}, {name: b}]}}
has: {/spec/hostname: one, /spec/containers/1/args: [1]}
---
name: a custom resource has typed metadata, and nothing else
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/replicas, value: many}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/finalizers, value: one}]}}
resource: {apiVersion: example.com/v1, kind: Deployment}
patch: [{op: add, path: /spec/replicas, value: many}]
warns: /metadata/finalizers would be a string, but must be a list
---
name: a number becomes text in the labels of a claim's template too
rules:
  - match: {resources: {kinds: [StatefulSet]}}
    mutate: {patchesJson6902: '[{op: add, path: /spec/volumeClaimTemplates, value: [{metadata: {labels: {tier: 1}}}]}]'}
resource: {apiVersion: apps/v1, kind: StatefulSet}
has: {/spec/volumeClaimTemplates/0/metadata/labels/tier: '1'}
---
name: an update keeps one sidecar, however the API server has spelt it
rules:
  - match: &deployments {resources: {kinds: [Deployment]}}
    mutate:
      patchesJson6902: |
        - op: add
          path: /spec/template/spec/containers/-
          value: {name: agent, image: agent, tty: false, ports: [{containerPort: 9}], resources: {limits: {cpu: 0.5}}}
        - {op: add, path: /spec/template/spec/containers/1/env/-, value: {name: A, value: a}}
resource: &injected
  apiVersion: apps/v1
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - {name: app, image: app}
          - name: agent
            image: agent
            imagePullPolicy: Always
            env: [{name: A, value: a}]
            ports: [{containerPort: 9, protocol: TCP}]
            resources: {limits: {cpu: 500m}}
old: *injected
patch: []
---
name: the rule's other changes are still made, in that list too
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind, matchValue: Deployment}]
      patch:
        - {op: add, path: /spec/template/spec/containers/0/tty, value: 'true'}
        - {op: add, path: /spec/template/spec/containers/-1, value: '{name: agent, image: agent}'}
        - {op: add, path: /spec/template/spec/containers/-1/imagePullPolicy, value: Always}
        - {op: add, path: /spec/paused, value: 'true'}
resource: &running {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: app, image: app}, {name: agent, image: agent, imagePullPolicy: Always}]}}}}
old: *running
patch: [{op: add, path: /spec/paused, value: true}, {op: add, path: /spec/template/spec/containers/0/tty, value: true}]
---
name: an index after an insertion at the front does not hit the earlier sidecar
rules:
  - match: {resources: {kinds: [Deployment]}}
    mutate: {patchesJson6902: '[{op: add, path: /spec/template/spec/containers/0, value: {name: agent}}, {op: add, path: /spec/template/spec/containers/1/tty, value: true}]'}
resource: &leading {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: agent}, {name: app, tty: true}]}}}}
old: *leading
patch: []
---
name: a sidecar that another rule has changed is not added twice, and a missing one is added
rules:
  - match: {resources: {kinds: [Deployment]}}
    mutate: {patchesJson6902: '[{op: add, path: /spec/template/spec/containers/-, value: {name: agent, image: agent}}, {op: add, path: /spec/template/spec/containers/-, value: {name: new}}]'}
resource: &mirrored {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: agent, image: mirror/agent}]}}}}
old: *mirrored
patch: [{op: add, path: /spec/template/spec/containers/1, value: {name: new}}]
warns: 'an item for /spec/template/spec/containers was left out: a stored one has its name, but differs'
---
name: a container that the client has just changed does not pass for the rule's
rules:
  - match: {resources: {kinds: [Deployment]}}
    mutate: {patchesJson6902: '[{op: add, path: /spec/template/spec/containers/-, value: {name: agent, image: agent}}]'}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: agent, image: other}]}}}}
old: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: agent, image: agent}]}}}}
has: {/spec/template/spec/containers/1/image: agent}
---
name: a narrower toleration is another toleration
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/tolerations/-, value: {key: a, operator: Exists}}]}}]}}]
resource: &narrow {spec: {tolerations: [{key: a, operator: Exists, effect: NoSchedule}]}}
old: *narrow
has: {/spec/tolerations/1: {key: a, operator: Exists}}
---
name: the value of a flag counts only behind that flag
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {cue: 'patches: [for word in ["--log", "debug"] {op: "add", path: "/spec/args/-", value: word}]'}
        - overriders: {cue: 'patches: [for word in ["--mode", "debug", "-v"] {op: "add", path: "/spec/args/-", value: word}]'}
resource: &flags {apiVersion: example.com/v1, kind: Tool, spec: {args: [-v, --log, info, --mode, debug]}}
old: *flags
has: {/spec/args: [-v, --log, info, --mode, debug, --log, debug]}
---
name: an item that the rule removes is inserted again, and its neighbour is not
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {plaintext: [{op: remove, path: /spec/list/0}, {op: add, path: /spec/list/-, value: a}, {op: add, path: /spec/list/-, value: b}]}}]}
resource: &listed {apiVersion: example.com/v1, kind: Tool, spec: {list: [a, b]}}
old: *listed
has: {/spec/list: [b, a]}
---
name: each list of a loop is judged by itself, and the last-applied copy gains no second item
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind, matchValue: Tool}], patch: [{op: add, select: '$.spec.steps[*]', path: '/spec/steps/#0/env/-1', value: 'name: A'}]}
resource: &steps
  apiVersion: example.com/v1
  kind: Tool
  metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"steps":[{"env":[{"name":"A"}]},{"env":[{"name":"A"}]}]}}'}}
  spec: {steps: [{env: [{name: A}]}, {env: [{name: B}]}]}
old: *steps
patch: [{op: add, path: /spec/steps/1/env/1, value: {name: A}}]
---
name: a merge that repeats an item means it
rules: [{match: {resources: {kinds: [Tool]}}, mutate: {patchStrategicMerge: {spec: {args: [-v, -v]}}}}]
resource: &verbose {apiVersion: example.com/v1, kind: Tool, spec: {args: [-v]}}
old: *verbose
has: {/spec/args: [-v, -v]}
---
name: a Deployment's ReplicaSet keeps its template and its selector, but not its labels
rules:
  - match: {resources: {kinds: [ReplicaSet]}}
    mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}}}}}
resource:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap}, {apiVersion: apps/v1, kind: Deployment, controller: true}]}
  spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}
patch: [{op: add, path: /metadata/labels/a, value: b}]
warns: 'a change to /spec/template was left out: the Deployment would create ReplicaSets forever if its ReplicaSet had another template'
---
name: the ReplicaSet of another controller is changed
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/template/spec/hostname, value: a}]}}]
resource: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {ownerReferences: [{apiVersion: example.com/v1, kind: Deployment, controller: true}]}}
has: {/spec/template/spec/hostname: a}
---
name: a rule may put back the stored template of a Deployment's ReplicaSet
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/template/spec/hostname, value: a}]}}]
resource: &owned {apiVersion: apps/v1, kind: ReplicaSet, metadata: {ownerReferences: [{apiVersion: apps/v1, kind: Deployment, controller: true}]}, spec: {template: {spec: {}}}}
old: {<<: *owned, spec: {template: {spec: {hostname: a}}}}
has: {/spec/template/spec/hostname: a}
---
name: a Job gets back what the client left out, and nothing new
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind, matchValue: Job}], patch: [{op: add, path: /spec/template/spec/hostname, value: a}, {op: add, path: /spec/template/spec/os/name, value: linux}]}
resource: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {}}}}
old: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {hostname: a}}}}
patch: [{op: add, path: /spec/template/spec/hostname, value: a}]
warns: 'a change to /spec/template was left out: that field of an existing Job is immutable'
---
name: a change that is left out does not reach the last-applied copy
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /data/a, value: new}]}}]
resource: &frozen {kind: ConfigMap, spec: null, immutable: true, data: {a: old}, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"old"}}'}}}
old: *frozen
patch: []
warns: a change to /data was left out
---
name: a suspended Job may still be told where to run
rules: [{mutate: {patchStrategicMerge: {spec: {nodeSelector: {zone: a}, hostname: a, affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a}]}}}}}}]
resource: &suspended {apiVersion: batch/v1, kind: Job, spec: {suspend: true, template: {spec: {restartPolicy: Never}}}}
old: *suspended
patch: [{op: add, path: /spec/template/spec/nodeSelector, value: {zone: a}}]
warns: a change to /spec/template was left out
---
name: a template keeps the labels that its selector needs
rules:
  - match: {resources: {kinds: [DaemonSet]}}
    mutate: {patchStrategicMerge: {spec: {selector: {matchLabels: &new {app: new, more: x}}, template: {metadata: {labels: *new}}}}}
resource: &selecting {apiVersion: apps/v1, kind: DaemonSet, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}}
old: *selecting
patch: [{op: add, path: /spec/template/metadata/labels/more, value: x}]
warns: a change to /spec/selector was left out
---
name: an ephemeral container may be changed only while it is new
rules: [{match: {resources: {kinds: [Pod/ephemeralcontainers]}}, mutate: {patchStrategicMerge: {spec: {ephemeralContainers: [{(name): '*', tty: true}]}}}}]
flags: --subresource ephemeralcontainers
resource: {spec: {ephemeralContainers: [{name: old}, {name: new}]}}
old: {spec: {ephemeralContainers: [{name: old}]}}
patch: [{op: add, path: /spec/ephemeralContainers/1/tty, value: true}]
warns: a change to /spec/ephemeralContainers was left out
---
name: a great many refused changes to a Pod draw one warning, and the allowed one stays
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            cue: |
              import "list"
              patches: [for n in list.Range(0, 40, 1) {op: "add", path: "/spec/f\(n)", value: 1}, {op: "add", path: "/spec/activeDeadlineSeconds", value: 5}]
old: {}
patch: [{op: add, path: /spec/activeDeadlineSeconds, value: 5}]
warns: 'a change to /spec was left out'
---
name: an item of a list with no keys is there with its defaults, but not with other values
rules:
  - match: {resources: {kinds: [NetworkPolicy]}}
    mutate: {patchesJson6902: '[{op: add, path: /spec/egress/-, value: {ports: [{port: 53}]}}, {op: add, path: /spec/ingress/-, value: {ports: [{port: 53}]}}]'}
resource: &open {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {egress: [{ports: [{port: 53, protocol: TCP}]}], ingress: [{ports: [{port: 53, protocol: UDP}]}]}}
old: *open
patch: [{op: add, path: /spec/ingress/1, value: {ports: [{port: 53}]}}]
---
name: a template keeps a label that an expression of its selector needs
rules: [{match: {resources: {kinds: [DaemonSet]}}, mutate: {patchStrategicMerge: {spec: {template: {metadata: {labels: {app: new, more: x}}}}}}}]
resource: &expressed
  apiVersion: apps/v1
  kind: DaemonSet
  spec: {selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}, template: {metadata: {labels: {app: web}}}}
old: *expressed
patch: [{op: add, path: /spec/template/metadata/labels/more, value: x}]
warns: was left out
---
name: an item of a custom resource with a list of its own is another item
rules: [{match: {resources: {kinds: [Gate]}}, mutate: {patchesJson6902: '[{op: add, path: /spec/rules/-, value: {action: allow}}]'}}]
resource: &gate {apiVersion: example.com/v1, kind: Gate, spec: {rules: [{action: allow, from: [a]}]}}
old: *gate
has: {/spec/rules: [{action: allow, from: [a]}, {action: allow}]}
