# Templates and origin entries that change the resources of containers.
name: resources sets the named amounts of the first container, in base units
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resources, resources: {requests: {memory: 128Mi}, limits: {cpu: 2000m}}}}}]
resource: {spec: {containers: [{name: a, resources: {requests: {cpu: 100m}, limits: {cpu: '1'}}}, {name: b}]}}
has: {/spec/containers: [{name: a, resources: {requests: {cpu: 100m, memory: '134217728'}, limits: {cpu: '2'}}}, {name: b}]}
---
name: an amount that is not whole is written in thousandths, rounded up
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resources, operation: replace, resources: {requests: {cpu: '0.0001'}, limits: {cpu: '1.5'}}}}}]
has: {/spec/containers/0/resources: {requests: {cpu: 1m}, limits: {cpu: 1500m}}}
---
name: removing resources drops those that are named, whatever the amounts
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resources, operation: remove, resources: {requests: {cpu: 9}, limits: {cpu: 9}}}}}]
resource: {spec: {containers: [{name: a, resources: {limits: {cpu: '1', memory: 1Gi}, requests: {memory: 1Gi}}}]}}
has: {/spec/containers/0/resources: {limits: {memory: 1Gi}, requests: {memory: 1Gi}}}
---
name: a star chooses every container of a workload, but no init container
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
      overrideRules: [{overriders: {template: {type: resources, containers: ['*'], resources: {limits: {cpu: 1}}}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {initContainers: [{name: i}], containers: [{name: a}, {name: b}]}}}}
has:
  /spec/template/spec:
    initContainers: [{name: i}]
    containers: [{name: a, resources: &set {limits: {cpu: '1'}, requests: {}}}, {name: b, resources: *set}]
---
name: named containers need a pod spec that has some
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resources, containers: [a], resources: {limits: {cpu: 1}}}}}]
resource: {spec: {containers: []}}
denied: 'overriders.template: the pod spec has no containers'
---
name: resources with no amounts are warned of, and leave empty maps
policies:
  - kind: ClusterOverridePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}], overrideRules: [{overriders: {template: {type: resources}}}]}
has: {/spec/containers/0/resources: {limits: {}, requests: {}}}
warns: 'template.resources: is missing or empty, so the template has nothing to do'
---
name: overselling sets each request to its limit times the factor
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders: {template: {type: resourcesOversell, resourcesOversell: {cpuFactor: '0.5', memoryFactor: '0.25', diskFactor: '0.1'}}}
resource: {spec: {containers: [{name: a, resources: {limits: {cpu: '4', memory: 1Gi, ephemeral-storage: 10G}, requests: {cpu: '3'}}}]}}
has: {/spec/containers/0/resources/requests: {cpu: 2000m, memory: 268435456, ephemeral-storage: 1000000000}}
---
name: overselling rounds a half up
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders: {template: {type: resourcesOversell, operation: replace, resourcesOversell: {cpuFactor: '0.5', memoryFactor: '0.1'}}}
resource: {spec: {containers: [{name: a, resources: {limits: {cpu: 5m, memory: '1004'}}}]}}
has: {/spec/containers/0/resources/requests: {cpu: 3m, memory: 100}}
---
name: overselling needs a factor between 0 and 1
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resourcesOversell, resourcesOversell: {cpuFactor: '1', memoryFactor: '0'}}}}]
resource: {spec: {containers: [{name: a, resources: {limits: {cpu: '4', memory: 1Gi}, requests: {cpu: '1', memory: 1Mi}}}]}}
patch: []
warns: 'template.resourcesOversell: has no factor between 0 and 1, so the template has nothing to do [no-effect]'
---
name: removing an oversold request works with the factor 0
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resourcesOversell, operation: remove, resourcesOversell: {cpuFactor: '0'}}}}]
resource: {spec: {containers: [{name: a, resources: {limits: {cpu: '4'}, requests: {cpu: '1', memory: 1Mi}}}]}}
patch: [{op: remove, path: /spec/containers/0/resources/requests/cpu}]
---
name: origin sets all resources of the first container, as written
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: resourceRequirements, resourceRequirements: {requests: {memory: 128Mi}}}]}}]
resource: {spec: {containers: [{name: a, resources: {limits: {cpu: '1'}}}, {name: b}]}}
has: {/spec/containers: [{name: a, resources: {requests: {memory: 128Mi}}}, {name: b}]}
---
name: in origin, containers wins over containerCount
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders: {origin: [{type: resourceRequirements, containerCount: 7, containers: [proxy], resourceRequirements: {limits: {cpu: 1}}}]}
patch: [{op: add, path: /spec/containers/1/resources, value: {limits: {cpu: '1'}}}]
---
name: a containerCount past the end is an error, even with no factor
policies:
  - kind: ClusterOverridePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}], overrideRules: [{overriders: {origin: [{type: resourceOversell, containerCount: 2}]}}]}
denied: 'origin[0]: there is no container number 2: the pod spec has 2'
---
name: origin multiplies each amount by its own factor, exactly, and rounds down
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            origin: [{type: resourceOversell, resourcesOversell: {requests: {cpu: '0.29', memory: '0.5'}, limits: {cpu: '2', memory: '0.5'}}}]
resource: {spec: {containers: [{name: a, resources: {requests: {cpu: 100m, memory: '2003'}, limits: {cpu: '2', memory: 3Gi}}}]}}
has: {/spec/containers/0/resources: {requests: {cpu: 29m, memory: '1001'}, limits: {cpu: '4', memory: 1536Mi}}}
---
name: origin passes over amounts that are absent or zero
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders: {origin: [{type: resourceOversell, resourcesOversell: {requests: {cpu: '0.5', memory: '0.5', ephemeral-storage: '0.5'}}}]}
resource: {spec: {containers: [{name: a, resources: {requests: {cpu: '0', ephemeral-storage: 2G}}}]}}
has: {/spec/containers/0/resources: {requests: {cpu: '0', ephemeral-storage: '1000000000'}}}
---
name: origin does not multiply other resources, and says so
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: resourceOversell, resourcesOversell: {limits: {example.com/gpu: '0.5'}}}]}}]
resource: {spec: {containers: [{name: a, resources: {limits: {example.com/gpu: '2'}}}]}}
patch: []
warns: 'resourcesOversell[limits][example.com/gpu]: has no effect: only the requests and limits of cpu, memory and storage are scaled'
