# Policies that do not load.
name: an override policy needs its rules
policies: [{kind: ClusterOverridePolicy, spec: {}}]
invalid: 'spec.overrideRules: is required'
---
name: a selector needs an apiVersion
policies: [{kind: ClusterValidatePolicy, spec: {resourceSelectors: [{kind: Pod}], validateRules: &deny [{cue: 'validate: valid: false'}]}}]
invalid: 'spec.resourceSelectors[0].apiVersion: is required'
---
name: a tier is a whole number
policies: [{kind: ClusterValidatePolicy, metadata: {annotations: {stile.dev/tier: last}}, spec: {validateRules: [{cue: 'validate: valid: true'}]}}]
invalid: 'metadata.annotations[stile.dev/tier]: must be a whole number'
---
name: plaintext has no move
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: move, path: /spec/a}]}}]}}]
invalid: 'plaintext[0].op: must be one of add, replace, remove'
---
name: a misspelt type of template gets a suggestion
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {template: {type: label}}}]}}]
invalid: did you mean `labels`?
---
name: a label needs its key
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {template: {type: labels, value: {string: x}}}}]}}]
invalid: 'template.path: is required: it is the key to change'
---
name: removing an annotation needs its key, even beside a stringMap
policies:
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {template: {type: annotations, operation: remove, value: {stringMap: {a: x}}}}}]}
invalid: 'template.path: is required'
---
name: a float must be a number
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {template: {type: labels, path: a, value: {float: half}}}}]}}]
invalid: 'template.value.float: `half` is not a number'
---
name: a float must fit in 64 bits
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Gt, dataRef: {from: current, path: spec.a}, value: {float: '1e400'}}}}]}
invalid: 'condition.value.float: is too large'
---
name: an amount must be a quantity
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resources, resources: {limits: {memory: 1GB}}}}}]
invalid: 'template.resources.limits[memory]: is not a quantity'
---
name: a factor must be a number
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {template: {type: resourcesOversell, resourcesOversell: {cpuFactor: 50%}}}}]
invalid: 'template.resourcesOversell.cpuFactor: `50%` is not a number'
---
name: a factor in origin must be a number
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: resourceOversell, resourcesOversell: {limits: {cpu: half}}}]}}]
invalid: 'origin[0].resourcesOversell[limits][cpu]: `half` is not a number'
---
name: an origin entry needs a type
policies:
  - kind: ClusterOverridePolicy
    spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}], overrideRules: [{overriders: {origin: [{hostNetwork: true}]}}]}
invalid: 'origin[0].type: is required'
---
name: containerCount may not be negative
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: resourceRequirements, containerCount: -1}]}}]
invalid: 'origin[0].containerCount: must not be negative'
---
name: one rule cannot both set and multiply the resources of a container
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: resourceRequirements}, {type: resourceOversell, containerCount: 0}]}}]
invalid: 'overriders.origin: resourceRequirements and resourceOversell cannot both be for one container'
---
name: a toleration in origin needs the key of a taint
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, tolerations: [{key: a}, {key: two words}]}]}}]
invalid: 'origin[0].tolerations[1].key: is not the key of a taint'
---
name: a toleration in origin needs the value of a taint
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, tolerations: [{key: a, value: two words}]}]}}]
invalid: 'tolerations[0].value: is not the value of a taint'
---
name: a toleration in origin needs a known operator
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, tolerations: [{key: a, operator: In}]}]}}]
invalid: 'tolerations[0].operator: must be Equal or Exists'
---
name: a toleration in origin with no key needs Exists
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, tolerations: [{effect: NoSchedule}]}]}}]
invalid: 'tolerations[0].operator: must be Exists when there is no key'
---
name: a toleration in origin has no value under Exists
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, tolerations: [{key: a, operator: Exists, value: x}]}]}}]
invalid: 'tolerations[0].value: must be empty when the operator is Exists'
---
name: a toleration in origin needs a known effect
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, tolerations: [{key: a, effect: Never}]}]}}]
invalid: 'tolerations[0].effect: must be NoSchedule, PreferNoSchedule or NoExecute'
---
name: a toleration in origin has seconds only under NoExecute
policies:
  - kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {origin: [{type: tolerations, tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}]}]}}]
invalid: 'tolerations[0].effect: must be NoExecute when tolerationSeconds is set'
---
name: a validate template needs a type
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{template: {condition: {cond: Exist, dataRef: {from: current, path: kind}}}}]}}]
invalid: 'spec.validateRules[0].template.type: is required'
---
name: a validate template needs a condition
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{template: {type: condition}}]}}]
invalid: 'spec.validateRules[0].template.condition: is required'
---
name: a condition needs a dataRef and a cond
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{template: {type: condition, condition: {message: nothing}}}]}}]
invalid: "condition.dataRef: is required\n  spec.validateRules[0].template.condition.cond: is required"
---
name: a misspelt cond gets a suggestion
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Exists, dataRef: {from: current, path: kind}}}}]}
invalid: did you mean `Exist`?
---
name: a comparison needs a right side, and an empty slice is none
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: kind}, value: {stringSlice: []}}}}]}
invalid: 'condition.value: this comparison needs a value or a valueRef'
---
name: valueProcess needs an operand
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Gt, dataRef: {from: current, path: spec.a}, value: {integer: 1}, valueProcess: {operation: +}}}
invalid: 'valueProcess.operationWith: is required'
---
name: the operand of valueProcess must be a number
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Gt, dataRef: {from: current, path: spec.a}, value: {integer: 1}, valueProcess: {operation: +, operationWith: 1Gi}}
invalid: 'valueProcess.operationWith: `1Gi` is not a number'
---
name: valueProcess cannot divide by zero
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Gt, dataRef: {from: current, path: spec.a}, value: {integer: 1}, valueProcess: {operation: /, operationWith: 0%}}
invalid: 'valueProcess.operationWith: divides by zero'
---
name: valueProcess has four operations
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Gt, dataRef: {from: current, path: spec.a}, value: {integer: 1}, valueProcess: {operation: '%', operationWith: 2}}
invalid: 'valueProcess.operation: must be one of +, -, *, /'
---
name: a reference needs a path and a from
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{template: {type: condition, condition: {cond: Exist, dataRef: {}}}}]}}]
invalid: "dataRef.path: is required\n  spec.validateRules[0].template.condition.dataRef.from: is required"
---
name: a reference from k8s needs its block
policies:
  - {kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {template: {type: labels, path: a, valueRef: {from: k8s, path: kind}}}}]}}
invalid: 'template.valueRef.k8s: is required'
---
name: a key with a dash needs quotes in a dotted path
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: metadata.labels.part-of}}}}]}
invalid: 'dataRef.path: cannot be read from `-of` on; put a key that is not one word in double quotes'
---
name: a quote in a path must be closed
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: 'metadata."name'}}}}]}
invalid: 'dataRef.path: a double quote is not closed'
---
name: a path has no empty segment
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: /metadata//name}}}}]}
invalid: 'dataRef.path: has two slashes in a row'
---
name: a placeholder may not be empty
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: k8s, path: kind, k8s: {apiVersion: v1, kind: ConfigMap, name: '{{ }}'}}}}
invalid: 'dataRef.k8s.name: has an empty placeholder'
---
name: a program that does not parse is refused, with its place
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: 'patches: ['}}]}}]
invalid: 'spec.overrideRules[0].overriders.cue: 1:11: expected a value'
---
name: a program must declare object to read it
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: valid: object.kind == "Pod"'}]}}]
invalid: 'spec.validateRules[0].cue: 1:18: unknown name `object`; declare it'
---
name: a program that conflicts before it has any input is refused
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'object: _, limit: 1 & 2, validate: valid: object.spec.a < limit'}]}}]
invalid: 'spec.validateRules[0].cue: 1:23: limit: conflicting values'
