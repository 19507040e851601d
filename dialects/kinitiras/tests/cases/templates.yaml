name: a user's text stays text, in keys and values
codes: [difference]
policies:
  - kind: OverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: annotations, path: /metadata/annotations/a/b~1c, value: {string: "\"}]\n- {{x}} # \u2028: yes"}}}}]}
has: {/metadata/annotations: {a/b/c: "\"}]\n- {{x}} # \u2028: yes"}}
---
name: constants become text
codes: [difference]
policies:
  - kind: OverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: labels, path: float, value: {float: '1.50'}}}
        - overriders: {template: {type: labels, path: '0', value: {boolean: false, stringMap: {unused: x}}}}
        - overriders: {template: {type: labels, path: list, value: {stringSlice: [], integerSlice: [1, 2]}}}
        - overriders: {template: {type: labels, path: empty, value: {string: ''}}}
        - overriders: {template: {type: labels, path: count, value: {}, valueRef: {from: current, path: spec.priority}}}
        - overriders: {template: {type: labels, operation: remove, path: app}}
resource: {spec: {priority: 7}}
has: {/metadata/labels: {float: '1.50', '0': 'false', list: '[1 2]', empty: '', count: '7'}}
---
name: a reference to a list cannot be a label
codes: [difference]
policies: [{kind: OverridePolicy, spec: {overrideRules: [{overriders: {template: {type: labels, path: a, valueRef: {from: current, path: /spec/containers}}}}]}}]
denied: 'template.valueRef: gives a list, which cannot be written as text'
---
name: a backslash draws a warning
policies: [{kind: OverridePolicy, spec: {overrideRules: [{overriders: {template: {type: annotations, path: a, value: {string: 'a\nb'}}}}]}}]
has: {/metadata/annotations/a: 'a\nb'}
warns: kinitiras read it as an escape
---
name: resources reach a CronJob's named containers
policies:
  - kind: OverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: resources, containers: [b, gone], resources: {requests: {cpu: 250m, example.com/gpu: 1}}}}}]}
resource: {apiVersion: batch/v1, kind: CronJob, spec: {containers: null, jobTemplate: {spec: {template: {spec: {containers: [{name: a}, {name: b}]}}}}}}
has:
  /spec/jobTemplate/spec/template/spec/containers: [{name: a}, {name: b, resources: {limits: {}, requests: {cpu: 250m, example.com/gpu: '1'}}}]
warns: changes the pod template of a CronJob in Stile
---
name: resources need a pod spec
codes: [difference]
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Service}]
      overrideRules: [{overriders: {template: {type: resources, resources: {limits: {cpu: 1}}}}}]
resource: {kind: Service}
denied: 'overriders.template: the object has no pod spec'
---
name: oversell leaves alone what has no limit, and keeps a request of zero
codes: [difference]
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resourcesOversell, containers: ['*'], resourcesOversell: {cpuFactor: '1.5', memoryFactor: '0.5', diskFactor: '0.5'}}}}]
resource:
  spec:
    containers:
      - {name: a, resources: {limits: {cpu: 1.5, ephemeral-storage: '0'}, requests: {memory: 1Gi}}}
      - {name: b, resources: {limits: {cpu: 1, memory: 501k}, requests: {cpu: '0'}}}
has: {/spec/containers/0/resources/requests: {cpu: 2250m, memory: 1Gi}, /spec/containers/1/resources/requests: {cpu: 0m, memory: 250500}}
---
name: a limit that is no quantity is an error
codes: [difference]
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resourcesOversell, resourcesOversell: {cpuFactor: '0.5'}}}}]
resource: {spec: {containers: [{name: a, resources: {limits: {cpu: 1e999999999}}}]}}
denied: resources.limits.cpu is not a quantity
---
name: a toleration that is there, however it is spelt, is not added again
codes: [difference]
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: tolerations, tolerations: [{key: a, effect: ''}, {key: b}, {key: c}, {key: b}]}}}]
resource: {spec: {tolerations: [{key: a, value: ''}]}}
has: {/spec/tolerations: [{key: c}, {key: b}, {key: a, value: ''}]}
---
name: replacing tolerations overwrites every match and appends the rest
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: tolerations, operation: replace, tolerations: [{key: a, operator: Exists}, {key: b, value: '2'}]}}}]
resource: {spec: {tolerations: [{key: a, value: '1'}, {key: b, value: '1'}, {key: a}]}}
has: {/spec/tolerations: [{key: a, operator: Exists}, {key: b, value: '1'}, {key: a, operator: Exists}, {key: b, value: '2'}]}
warns: appends a toleration that matches none
---
name: affinity goes into the spec of a custom resource
codes: [difference]
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: example.com/v1, kind: Widget}]
      overrideRules:
        - overriders:
            template:
              type: affinity
              affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, namespaces: [], labelSelector: {matchLabels: {a: ''}}}]}}
resource: {apiVersion: example.com/v1, kind: Widget, spec: null}
has:
  /spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {a: ''}}}]}}}
---
name: origin entries build on each other, after plaintext
policies:
  - kind: OverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            plaintext: [{op: add, path: /spec/tolerations, value: [{key: a}, {key: b}]}]
            origin:
              - {type: tolerations, tolerations: [{key: b}]}
              - {type: nodeSelector, operation: remove, nodeSelector: {a: x}}
              - {type: labels, replace: true}
              - {type: resourceRequirements, containerCount: 1, resourceRequirements: {limits: {cpu: 2, memory: 1Gi}}}
              - {type: resourceOversell, containers: ['*'], resourcesOversell: {limits: {memory: '1.5'}}}
has:
  /spec/tolerations: [{key: b}, {key: a}]
  /spec/nodeSelector: null
  /metadata/labels: null
  /spec/containers: [{name: app, image: 'app:1'}, {name: proxy, image: 'proxy:2', resources: {limits: {cpu: '2', memory: 1536Mi}}}]
warns: beside `origin` kinitiras skipped it
---
name: an origin type that can only be replaced refuses add
policies: [{kind: OverridePolicy, spec: {overrideRules: [{overriders: {origin: [{type: hostNetwork, operation: add}]}}]}}]
invalid: 'origin[0].operation: this type can only be replaced'
---
name: arithmetic on the right side is exact
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Equal, dataRef: {from: current, path: /spec/share}, value: {float: '0.1'}, valueProcess: {operation: +, operationWith: 20%}, message: exact}
resource: {spec: {share: 0.3}}
denied: 'denied by ClusterValidatePolicy p0: exact'
codes: [blocks-delete]
---
name: null equals only null, and is no error
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: /spec/items/0}, value: {integer: 0}, message: differs}}
resource: {spec: {items: [null]}}
denied: 'p0: differs'
codes: [blocks-delete]
---
name: other mixed types are an error that quotes neither side
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Gt, dataRef: {from: current, path: metadata.name}, value: {integer: 1}}}}]}
denied: 'could not be evaluated: spec.validateRules[0].template.condition: Gt cannot compare a string with a number'
---
name: a reference can read the managed fields
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: /metadata/managedFields/0/manager}, value: {string: helm}}}
resource: {metadata: {managedFields: [{manager: helm}]}}
denied: denied by ClusterValidatePolicy p0
---
name: an unknown kind is an error even for a search
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: labels, path: a, valueRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: Configmap, labelSelector: {}}}}}}]}
denied: the cluster has no kind Configmap in v1
---
name: a tenant reads its own Namespace, and a cluster-scoped owner
codes: [difference]
policies:
  - kind: OverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: labels, path: a, valueRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: Namespace, name: default}}}}
        - overriders: {template: {type: labels, path: b, valueRef: {from: owner, path: kind}}}
resource: {metadata: {ownerReferences: [{apiVersion: v1, kind: Node, name: node-1, uid: u}]}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default}}, {apiVersion: v1, kind: Node, metadata: {name: node-1, uid: u}}]
has: {/metadata/labels: {app: web, a: Namespace, b: Node}}
---
name: a tenant cannot reach a Secret by calling it the owner
codes: [difference]
policies: [{kind: OverridePolicy, spec: {overrideRules: [{overriders: {template: {type: labels, path: a, valueRef: {from: owner, path: data.key}}}}]}}]
resource: {metadata: {ownerReferences: [{apiVersion: v1, kind: Secret, name: s, uid: u}]}}
cluster: [{apiVersion: v1, kind: Secret, metadata: {name: s, uid: u}, data: {key: eA==}}]
denied: --allow-tenant-secrets
---
name: nor by writing the core group with a slash
policies:
  - kind: OverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: labels, path: a, valueRef: {from: k8s, path: data.key, k8s: {apiVersion: /v1, kind: Secret, name: s}}}}}]}
cluster: [{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {key: eA==}}]
denied: could not be evaluated
warns: --allow-tenant-secrets
---
name: a placeholder cannot be in a host
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: labels, path: a, valueRef: {from: http, path: body.a, http: {url: 'https://api.example{{metadata.name}}/'}}}}}]}
invalid: 'valueRef.http.url: a placeholder cannot be part of the host'
---
name: the object selector keeps kinitiras's policies from unlabelled objects
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: remove, path: /absent}]}}]}}]
flags: --kinitiras-object-selector app=other
patch: []
---
name: a slash path may have dotted parts
codes: [difference]
policies:
  - kind: OverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: annotations, path: a, valueRef: {from: current, path: '/spec/containers[1].image'}}}
        - overriders: {template: {type: annotations, path: b, valueRef: {from: current, path: '/metadata/labels["app"]'}}}
has: {/metadata/annotations: {a: 'proxy:2', b: web}}
---
name: a custom object in a file may be cluster-scoped
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: labels, path: a, valueRef: {from: k8s, path: kind, k8s: {apiVersion: example.com/v1, kind: Team, name: t}}}}}]}
cluster: [{apiVersion: example.com/v1, kind: Team, metadata: {name: t}}]
flags: --namespace shop
resource: {metadata: {namespace: elsewhere}}
has: {/metadata/labels/a: Team}
---
name: credentials that no reference asks for draw a warning
policies:
  - kind: OverridePolicy
    metadata: {annotations: {stile.dev/http-credentials-secret: login}}
    spec: {overrideRules: []}
patch: []
warns: only into a reference that has `http.auth`
