# Templates and origin entries for labels and annotations.
name: replace sets a label like add, whether or not it is there
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: labels, operation: replace, path: app, value: {string: api}}}
        - overriders: {template: {type: labels, operation: replace, path: example.com/size, value: {integer: 42}}}
has: {/metadata/labels: {app: api, example.com/size: '42'}}
---
name: a stringMap sets all of its keys, decoded, and its path is not used
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: annotations, path: unused, value: {stringMap: {a/b: x, c~1d~0e: z}}}}}]}
has: {/metadata/annotations: {a/b: x, c/d~e: z}}
---
name: slices become text in brackets
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: annotations, path: /a/, value: {stringSlice: [p, q]}}}
        - overriders: {template: {type: annotations, path: b, value: {floatSlice: ['1.50', '2']}}}
has: {/metadata/annotations: {a: '[p q]', b: '[1.50 2]'}}
---
name: in an override, value wins over valueRef
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: labels, path: a, value: {string: constant}, valueRef: {from: current, path: kind}}}}]}
has: {/metadata/labels/a: constant}
---
name: a reference that is absent or null sets nothing
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: labels, path: app, valueRef: {from: current, path: /spec/absent}}}
        - overriders: {template: {type: labels, path: app, valueRef: {from: current, path: /spec/own/0}}}
resource: {spec: {own: [null]}}
patch: []
---
name: removing a key that is not there is no error, and leaves an empty map
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {template: {type: annotations, operation: remove, path: absent}}}]}}]
patch: [{op: add, path: /metadata/annotations, value: {}}]
---
name: labels are the workload's own, not its pod template's
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders: {template: {type: labels, path: a, value: {string: x}}}
        - overriders: {origin: [{type: labels, labels: {b: x}}]}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a}]}}}}
has: {/metadata/labels: {app: web, a: x, b: x}, /spec/template/metadata/labels: {app: web}}
---
name: origin merges keys in under add and replace, and does not decode them
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            origin: [{type: annotations, operation: add, annotations: {a~1b: x}}, {type: labels, operation: replace, labels: {tier: gold}}]
has: {/metadata/annotations: {a~1b: x}, /metadata/labels: {app: web, tier: gold}}
---
name: origin removes keys whatever their values, and an absent map stays absent
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            origin: [{type: labels, operation: remove, labels: {app: other, absent: x}}, {type: annotations, operation: remove, annotations: {a: x}}]
has: {/metadata: {name: web, labels: {}}}
---
name: origin with replace makes the map just what is given, whatever the operation
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {origin: [{type: labels, operation: remove, replace: true, labels: {tier: gold}}]}}]}
has: {/metadata/labels: {tier: gold}}
---
name: a template with no type is warned of
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {template: {path: a, value: {string: x}}}}]}}]
patch: []
warns: 'overriders.template: has no `type`, so it changes nothing [no-effect]'
---
name: a label with no value is warned of
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {template: {type: labels, path: a}}}]}}]
patch: []
warns: 'template.value: is missing or empty, so the template has nothing to do [no-effect]'
---
name: containers has no effect on labels
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: labels, containers: [absent], path: a, value: {string: x}}}}]}
has: {/metadata/labels/a: x}
warns: 'template.containers: has no effect on this type [no-effect]'
