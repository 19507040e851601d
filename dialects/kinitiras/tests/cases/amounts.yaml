name: quantities are ordered by amount
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Gte, dataRef: {from: current, path: /metadata/annotations/cache}, value: {string: 900Mi}, message: too large}}}]}
resource: {metadata: {annotations: {cache: 1Gi}}}
denied: too large
codes: [difference, blocks-delete]
---
name: a quantity is ordered against a number
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Lt, dataRef: {from: current, path: /spec/containers/0/resources/requests/cpu}, value: {integer: 1}, message: too small}}}]}
resource: {spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 750m}}}]}}
denied: too small
codes: [blocks-delete]
---
name: a quantity may not grow to more than twice the old one
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition:
              cond: Gt
              dataRef: {from: current, path: /metadata/annotations/cache}
              valueRef: {from: old, path: /metadata/annotations/cache}
              valueProcess: {operation: '*', operationWith: '2'}
              message: too fast
resource: {metadata: {annotations: {cache: 1025Mi}}}
old: {metadata: {annotations: {cache: 512Mi}}}
denied: too fast
---
name: two spellings of a field that is a quantity are equal
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: /spec/containers/0/resources/limits/cpu}, value: {string: '0.5'}}}
        - template: {type: condition, condition: {cond: NotIn, dataRef: {from: current, path: 'spec.containers[0].resources.limits.memory'}, value: {stringSlice: [1024Mi]}}}
resource: {spec: {containers: [{name: app, image: app, resources: {limits: {cpu: 500m, memory: 1Gi}}}]}}
patch: []
codes: [blocks-delete]
---
name: two spellings of a version are not
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: /metadata/labels/version}, value: {string: '1.10'}, message: another version}}}]}
resource: {metadata: {labels: {version: '1.1'}}}
denied: another version
codes: [blocks-delete]
---
name: a field that has gone is unequal to the old one, on whichever side that stands
codes: [difference]
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: /metadata/labels/tier}, valueRef: {from: old, path: /metadata/labels/tier}, message: first}}
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: old, path: /metadata/labels/tier}, valueRef: {from: current, path: /metadata/labels/tier}, message: second}}
old: {metadata: {labels: {tier: gold}}}
denied: 'p0: first; denied by ClusterValidatePolicy p0: second'
---
name: a field that the old object lacks may be set
codes: [difference]
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: /metadata/labels/tier}, valueRef: {from: old, path: /metadata/labels/tier}}}}]}
resource: {metadata: {labels: {tier: gold}}}
old: {}
patch: []
---
name: an update multiplies only the amounts that it changes, of the container with the same name
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
      overrideRules: [{overriders: {origin: [{type: resourceOversell, containerCount: 1, resourcesOversell: {requests: {cpu: '0.57', memory: '0.5'}}}]}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: new}, {name: app, resources: {requests: {cpu: 100m, memory: 1024Mi}}}]}}}}
old: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: app, resources: {requests: {cpu: 40m, memory: 1Gi}}}]}}}}
patch: [{op: replace, path: /spec/template/spec/containers/1/resources/requests/cpu, value: 57m}]
---
name: an amount that one rule has brought to the stored one is still multiplied by the next
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
      overrideRules:
        - &half {overriders: {origin: [{type: resourceOversell, containerCount: 0, resourcesOversell: {requests: {cpu: '0.5'}}}]}}
        - *half
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: app, resources: {requests: {cpu: 400m}}}]}}}}
old: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: app, resources: {requests: {cpu: 200m}}}]}}}}
has: {/spec/template/spec/containers/0/resources/requests/cpu: 100m}
