# Templates and origin entries for tolerations, affinity and the other fields of a pod spec.
name: tolerations become the list if there is none
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: tolerations, tolerations: [{key: a}, {key: b, effect: NoExecute, tolerationSeconds: 5}]}}}]
has: {/spec/tolerations: [{key: a}, {key: b, effect: NoExecute, tolerationSeconds: 5}]}
---
name: a toleration with another effect is another toleration
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: tolerations, tolerations: [{key: a, effect: NoExecute}]}}}]
resource: {spec: {tolerations: [{key: a, effect: NoSchedule}]}}
has: {/spec/tolerations: [{key: a, effect: NoExecute}, {key: a, effect: NoSchedule}]}
---
name: replacing tolerations in an empty list adds them
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: tolerations, operation: replace, tolerations: [{key: a}, {key: b}]}}}]
resource: {spec: {tolerations: []}}
has: {/spec/tolerations: [{key: a}, {key: b}]}
codes: [difference]
---
name: removing tolerations goes by the key under Exists, otherwise by key and value, and never by effect
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            template: {type: tolerations, operation: remove, tolerations: [{key: a, operator: Exists}, {key: b, value: x, effect: NoExecute}]}
resource: {spec: {tolerations: [{key: a, value: x}, {key: b, value: x, effect: NoSchedule}, {key: b, value: z}, {key: a}]}}
has: {/spec/tolerations: [{key: b, value: z}]}
warns: 'template.tolerations: removes each of these in Stile, but of several kinitiras removed a wrong one'
---
name: removing a toleration from no list changes nothing
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: tolerations, operation: remove, tolerations: [{key: a}]}}}]
patch: []
---
name: tolerations go into a Deployment's pod template, with a warning
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
      overrideRules: [{overriders: {template: {type: tolerations, tolerations: [{key: a}]}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: a}]}}}}
patch: [{op: add, path: /spec/template/spec/tolerations, value: [{key: a}]}]
warns: 'overriders.template: changes the pod template of a Deployment in Stile, which kinitiras never did [difference]'
---
name: tolerations that are no list are an error
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: example.com/v1, kind: Widget}]
      overrideRules: [{overriders: {template: {type: tolerations, tolerations: [{key: a}]}}}]
resource: {apiVersion: example.com/v1, kind: Widget, spec: {tolerations: all}}
denied: /spec/tolerations is a string, not a list
---
name: a template with no tolerations is warned of
policies:
  - kind: ClusterOverridePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}], overrideRules: [{overriders: {template: {type: tolerations, tolerations: []}}}]}
patch: []
warns: 'template.tolerations: is missing or empty'
---
name: a required node term goes in front, unless it is there
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            template:
              type: affinity
              affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [&old {matchExpressions: [{key: a, operator: Exists}]}, &new {matchExpressions: [{key: b, operator: Exists}]}]}}}
resource: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [*old]}}}}}
has: {/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms: [*new, *old]}
---
name: preferred terms bring their parents
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            template:
              type: affinity
              affinity: &given
                nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}]}
                podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 2, podAffinityTerm: {topologyKey: zone}}]}
has: {/spec/affinity: *given}
---
name: replacing affinity replaces each list that is given, and keeps the others
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            template:
              type: affinity
              operation: replace
              affinity: {podAffinity: &new {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack}]}}
resource: {spec: {affinity: {podAffinity: &old {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}, podAntiAffinity: *old}}}
has: {/spec/affinity: {podAffinity: *new, podAntiAffinity: *old}}
---
name: removing affinity drops each named list whole, and passes over one that is absent
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            template:
              type: affinity
              operation: remove
              affinity: {podAffinity: &named {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack}]}, podAntiAffinity: *named}
resource: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}}
has: {/spec/affinity: {podAffinity: {}}}
---
name: an affinity with only an empty node term does nothing, and says so
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            template: {type: affinity, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}}
patch: []
warns: 'template.affinity: is missing or empty'
---
name: origin puts its tolerations first, and tells them apart by effect too
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, operation: add, tolerations: [{key: b, effect: NoExecute}, {key: c}]}]}}]
resource: {spec: {tolerations: [{key: c}, {key: b, effect: NoSchedule}]}}
has: {/spec/tolerations: [{key: b, effect: NoExecute}, {key: c}, {key: b, effect: NoSchedule}]}
---
name: origin removes only the tolerations that it spells out
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, operation: remove, tolerations: [{key: a, operator: Exists}]}]}}]
resource: {spec: {tolerations: [{key: a, value: x}, {key: a, operator: Exists}]}}
has: {/spec/tolerations: [{key: a, value: x}]}
---
name: origin removes the field with its last toleration
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, operation: remove, tolerations: [{key: a}]}]}}]
resource: {spec: {tolerations: [{key: a}]}}
has: {/spec: {containers: [{name: app, image: 'app:1'}, {name: proxy, image: 'proxy:2'}]}}
---
name: origin with replace makes the tolerations just those given
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, replace: true, tolerations: [{operator: Exists}]}]}}]
resource: {spec: {tolerations: [{key: a}]}}
has: {/spec/tolerations: [{operator: Exists}]}
---
name: origin merges into a nodeSelector, and removes from it
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders: {origin: [{type: nodeSelector, nodeSelector: {disk: ssd}}, {type: nodeSelector, operation: remove, nodeSelector: {zone: ''}}]}
resource: {spec: {nodeSelector: {zone: a, os: linux}}}
has: {/spec/nodeSelector: {disk: ssd, os: linux}}
---
name: origin sets hostNetwork and schedulerName
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: hostNetwork, hostNetwork: true}, {type: schedulerName, schedulerName: batch}]}}]
has: {/spec/hostNetwork: true, /spec/schedulerName: batch}
---
name: origin clears hostNetwork and schedulerName if none is given
policies:
  - kind: ClusterOverridePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}], overrideRules: [{overriders: {origin: [{type: hostNetwork}, {type: schedulerName}]}}]}
resource: {spec: {hostNetwork: true, schedulerName: batch}}
has: {/spec/hostNetwork: false, /spec/schedulerName: ''}
---
name: origin sets the whole affinity and the whole list of constraints
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules:
        - overriders:
            origin: [{type: affinity, affinity: &affinity {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}]
        - overriders:
            origin: [{type: topologySpreadConstraints, topologySpreadConstraints: &spread [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}]
resource: {spec: {affinity: {nodeAffinity: {}}, topologySpreadConstraints: [{maxSkew: 2, topologyKey: rack}]}}
has: {/spec/affinity: *affinity, /spec/topologySpreadConstraints: *spread}
---
name: origin removes the affinity and the constraints if none are given
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: affinity}, {type: topologySpreadConstraints}]}}]
resource: {spec: {affinity: {nodeAffinity: {}}, topologySpreadConstraints: [{maxSkew: 2, topologyKey: rack}]}}
patch: [{op: remove, path: /spec/affinity}, {op: remove, path: /spec/topologySpreadConstraints}]
---
name: origin finds the pod spec of a DaemonSet, with a warning
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: DaemonSet}]
      overrideRules: [{overriders: {origin: [{type: nodeSelector, nodeSelector: {disk: ssd}}]}}]
resource: {apiVersion: apps/v1, kind: DaemonSet, spec: {containers: null, template: {spec: {containers: [{name: a}]}}}}
patch: [{op: add, path: /spec/template/spec/nodeSelector, value: {disk: ssd}}]
warns: 'origin[0]: changes the pod template of a DaemonSet in Stile'
---
name: origin needs a pod spec, even for tolerations
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: example.com/v1, kind: Widget}]
      overrideRules: [{overriders: {origin: [{type: tolerations, tolerations: [{key: a}]}]}}]
resource: {apiVersion: example.com/v1, kind: Widget}
denied: 'origin[0]: the object has no pod spec'
