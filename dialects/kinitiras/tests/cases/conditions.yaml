# The comparisons of a validate rule's template, and their arithmetic.
# In a case of several rules, those that must not deny stand between those that must, since the denial lists them in order.
name: Exist holds for false and for null
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: /spec/own/0}, message: a}}
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: /spec/own/2}, message: b}}
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: /spec/own/1}, message: c}}
resource: {spec: {own: [false, null]}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: c'
codes: [blocks-delete]
---
name: NotExist holds for a missing key and for a step through a scalar, but not for null
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotExist, dataRef: {from: current, path: /spec/absent}, message: a}}
        - template: {type: condition, condition: {cond: NotExist, dataRef: {from: current, path: /spec/own/0}, message: b}}
        - template: {type: condition, condition: {cond: NotExist, dataRef: {from: current, path: /metadata/name/first}, message: c}}
resource: {spec: {own: [null]}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: c'
codes: [blocks-delete]
---
name: Equal compares numbers by value, and booleans
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: spec.priority}, value: {float: '3.0'}, message: a}}
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: spec.priority}, value: {integer: 4}, message: b}}
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: spec.hostPID}, value: {boolean: false}, message: c}}
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: spec.hostPID}, value: {boolean: true}, message: d}}
resource: {spec: {priority: 3, hostPID: true}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: d'
codes: [blocks-delete]
---
name: Equal compares maps and lists deeply
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: metadata.labels}, value: {stringMap: {app: web}}, message: a}}
        - template:
            type: condition
            condition: {cond: Equal, dataRef: {from: current, path: metadata.labels}, value: {stringMap: {app: web, tier: gold}}, message: b}
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: spec.own}, value: {integerSlice: [2, 1]}, message: c}}
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: spec.own}, value: {floatSlice: ['1.0', '2']}, message: d}}
resource: {spec: {own: [1, 2]}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: d'
codes: [blocks-delete]
---
name: NotEqual holds only for sides that differ
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: metadata.name}, value: {string: Web}, message: a}}
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: metadata.name}, value: {string: web}, message: b}}
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: metadata.name}, value: {string: ''}, message: c}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: c'
---
name: Equal on different types is an error
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules: [{template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: spec.priority}, value: {string: '3'}}}}]
resource: {spec: {priority: 3}}
denied: Equal cannot compare a number with a string
codes: [blocks-delete]
---
name: of equal numbers, only Gte and Lte hold
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Gte, dataRef: {from: current, path: spec.priority}, value: {integer: 3}, message: a}}
        - template: {type: condition, condition: {cond: Gt, dataRef: {from: current, path: spec.priority}, value: {integer: 3}, message: b}}
        - template: {type: condition, condition: {cond: Lt, dataRef: {from: current, path: spec.priority}, value: {integer: 3}, message: c}}
        - template: {type: condition, condition: {cond: Lte, dataRef: {from: current, path: spec.priority}, value: {integer: 3}, message: d}}
resource: {spec: {priority: 3}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: d'
codes: [blocks-delete]
---
name: numbers are ordered by value
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Gt, dataRef: {from: current, path: spec.priority}, value: {float: '9.5'}, message: a}}
        - template: {type: condition, condition: {cond: Lte, dataRef: {from: current, path: spec.priority}, value: {integer: 9}, message: b}}
        - template: {type: condition, condition: {cond: Gte, dataRef: {from: current, path: spec.priority}, value: {integer: 11}, message: c}}
        - template: {type: condition, condition: {cond: Lt, dataRef: {from: current, path: spec.priority}, value: {integer: 11}, message: d}}
resource: {spec: {priority: 10}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: d'
codes: [blocks-delete]
---
name: strings that are no quantities are ordered by their bytes
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Gt, dataRef: {from: current, path: metadata.name}, value: {string: Zoo}, message: a}}
        - template: {type: condition, condition: {cond: Gt, dataRef: {from: current, path: metadata.name}, value: {string: zoo}, message: b}}
        - template: {type: condition, condition: {cond: Lt, dataRef: {from: current, path: metadata.name}, value: {string: webs}, message: c}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: c'
---
name: booleans have no order
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules: [{template: {type: condition, condition: {cond: Lt, dataRef: {from: current, path: spec.hostPID}, value: {boolean: false}}}}]
resource: {spec: {hostPID: true}}
denied: Lt cannot compare a boolean with a boolean
codes: [blocks-delete]
---
name: two fields that are quantities are ordered by amount, with a warning
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Gt, dataRef: {from: current, path: /spec/overhead/memory}, valueRef: {from: current, path: spec.overhead.storage}, message: larger}
resource: {spec: {overhead: {memory: 16Gi, storage: 4Gi}}}
denied: 'p0: larger'
warns: 'condition.cond: orders two quantities by their amounts in Stile, but kinitiras ordered their text [difference]'
---
name: In and NotIn look for the left side in a list
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: In, dataRef: {from: current, path: metadata.name}, value: {stringSlice: [api, web]}, message: a}}
        - template: {type: condition, condition: {cond: In, dataRef: {from: current, path: metadata.name}, value: {stringSlice: [api]}, message: b}}
        - template: {type: condition, condition: {cond: NotIn, dataRef: {from: current, path: metadata.name}, value: {stringSlice: [api, web]}, message: c}}
        - template: {type: condition, condition: {cond: NotIn, dataRef: {from: current, path: metadata.name}, value: {stringSlice: [api]}, message: d}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: d'
---
name: under In, text is no number, but an item of floatSlice is both
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: In, dataRef: {from: current, path: spec.number}, value: {floatSlice: ['12.0']}, message: a}}
        - template: {type: condition, condition: {cond: In, dataRef: {from: current, path: spec.text}, value: {integerSlice: [12]}, message: b}}
        - template: {type: condition, condition: {cond: In, dataRef: {from: current, path: spec.text}, value: {floatSlice: ['12']}, message: c}}
resource: {spec: {number: 12, text: '12'}}
denied: 'p0: a; denied by ClusterValidatePolicy p0: c'
codes: [blocks-delete]
---
name: In takes its list from a reference
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: In, dataRef: {from: current, path: metadata.name}, valueRef: {from: current, path: spec.own}, message: listed}
resource: {spec: {own: [1, web]}}
denied: 'p0: listed'
codes: [blocks-delete]
---
name: In needs a reference to give a list
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: In, dataRef: {from: current, path: metadata.name}, valueRef: {from: current, path: metadata.labels}}}
denied: the right side is a map, not a list
codes: [blocks-delete]
---
name: under NotIn a value that is no slice is an empty list, with a warning
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotIn, dataRef: {from: current, path: metadata.name}, value: {string: web}, message: unlisted}}
denied: 'p0: unlisted'
warns: 'condition.value: is no slice, so it counts as an empty list [doubtful]'
---
name: no comparison holds when a side is absent
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: spec.absent}, value: {string: a}}}
        - template: {type: condition, condition: {cond: NotIn, dataRef: {from: current, path: spec.absent}, value: {stringSlice: [a]}}}
        - template: {type: condition, condition: {cond: Lt, dataRef: {from: current, path: spec.absent}, value: {integer: 1}}}
        - template: {type: condition, condition: {cond: NotEqual, dataRef: {from: current, path: kind}, valueRef: {from: current, path: spec.absent}}}
        - template: {type: condition, condition: {cond: Equal, dataRef: {from: current, path: spec.absent}, valueRef: {from: current, path: spec.absent}}}
patch: []
codes: [blocks-delete]
---
name: affectMode allow denies with its message unless the condition holds, also for an absent field
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {affectMode: allow, cond: Equal, dataRef: {from: current, path: metadata.name}, value: {string: api}, message: a}
        - template:
            type: condition
            condition: {affectMode: allow, cond: Equal, dataRef: {from: current, path: metadata.name}, value: {string: web}, message: b}
        - template:
            type: condition
            condition: {affectMode: allow, cond: NotEqual, dataRef: {from: current, path: spec.absent}, value: {string: web}, message: c}
denied: 'p0: a; denied by ClusterValidatePolicy p0: c'
codes: [blocks-delete]
---
name: in a condition, valueRef wins over value
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Equal, dataRef: {from: current, path: metadata.name}, value: {string: api}, valueRef: {from: current, path: metadata.labels.app}, message: same}
denied: 'p0: same'
codes: [blocks-delete]
---
name: valueProcess adds to, subtracts from, multiplies and divides the right side
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {affectMode: allow, cond: Equal, dataRef: {from: current, path: spec.priority}, value: {integer: 4}, valueProcess: {operation: +, operationWith: 2}}
        - template:
            type: condition
            condition: {affectMode: allow, cond: Equal, dataRef: {from: current, path: spec.priority}, value: {integer: 8}, valueProcess: {operation: '-', operationWith: '2'}}
        - template:
            type: condition
            condition: {affectMode: allow, cond: Equal, dataRef: {from: current, path: spec.priority}, value: {integer: 10}, valueProcess: {operation: '*', operationWith: 60%}}
        - template:
            type: condition
            condition: {affectMode: allow, cond: Equal, dataRef: {from: current, path: spec.priority}, value: {integer: 15}, valueProcess: {operation: /, operationWith: '2.5'}}
resource: {spec: {priority: 6}}
patch: []
codes: [blocks-delete]
---
name: a division keeps its fraction
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Lt, dataRef: {from: current, path: spec.priority}, value: {integer: 7}, valueProcess: {operation: /, operationWith: 2}, message: less}
resource: {spec: {priority: 3}}
denied: 'p0: less'
codes: [blocks-delete]
---
name: valueProcess needs a number on the right
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Equal, dataRef: {from: current, path: kind}, value: {string: Pod}, valueProcess: {operation: +, operationWith: 1}}
denied: the right side is a string, not a number
---
name: valueProcess needs a number on the left
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: Equal, dataRef: {from: current, path: kind}, value: {integer: 1}, valueProcess: {operation: +, operationWith: 1}}
denied: the left side is a string, not a number
---
name: valueProcess has no effect on In, and says so
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template:
            type: condition
            condition: {cond: In, dataRef: {from: current, path: spec.priority}, value: {integerSlice: [3]}, valueProcess: {operation: +, operationWith: 1}, message: listed}
resource: {spec: {priority: 3}}
denied: 'p0: listed'
warns: 'condition.valueProcess: has no effect on In [no-effect]'
