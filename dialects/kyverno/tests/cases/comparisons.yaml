name: text that reads as an amount is unequal to a word, on either side
rules:
  - validate:
      deny:
        conditions:
          - {key: '{{request.object.metadata.labels.build}}', operator: NotEquals, value: stable}
          - {key: stable, operator: NotEquals, value: '{{request.object.metadata.labels.build}}'}
          - {key: 12k, operator: NotEquals, value: 1h}
          - {key: M, operator: NotEquals, value: G}
          - {key: '0', operator: NotEquals, value: ''}
          - {key: '77', operator: Equals, value: '7?'}
resource: {metadata: {labels: {build: '77'}}}
denied: rule r0 failed
codes: [blocks-delete]
---
name: one amount is equal however it is spelt, and whichever side it is on
rules:
  - validate:
      deny:
        conditions:
          - {key: '8', operator: Equals, value: 8}
          - {key: 8, operator: Equals, value: '8.0'}
          - {key: 250m, operator: Equals, value: 0.25}
          - {key: 2048, operator: Equals, value: 2Ki}
          - {key: 120, operator: Equals, value: 2m0s}
          - {key: 2m, operator: Equals, value: 120s}
denied: rule r0 failed
---
name: a null key is neither equal nor unequal
rules:
  - validate:
      deny:
        conditions:
          any:
            - {key: '{{`null`}}', operator: Equals, value: a}
            - {key: '{{`null`}}', operator: NotEquals, value: a}
patch: []
---
name: beside a number, a quantity is one and a duration is seconds
rules:
  - validate:
      deny:
        conditions:
          - {key: 750m, operator: LessThan, value: 1}
          - {key: 4, operator: GreaterThan, value: 3500m}
          - {key: 2Gi, operator: GreaterThan, value: 1000000}
          - {key: 30m0s, operator: GreaterThan, value: 1799}
          - {key: 1h, operator: GreaterThan, value: '0'}
          - {key: 45m, operator: LessThan, value: 1h}
          - {key: 5m, operator: DurationGreaterThan, value: 299}
          - {key: 0.5, operator: DurationGreaterThan, value: 100ms}
denied: rule r0 failed
---
name: one scalar is a set of one, and a JSON list may hold numbers
rules:
  - validate:
      deny:
        conditions:
          - {key: 4, operator: AnyNotIn, value: 5}
          - {key: '4', operator: AllNotIn, value: '5'}
          - {key: [5, 5], operator: AllIn, value: 5}
          - {key: false, operator: NotIn, value: true}
          - {key: [80, 22], operator: NotIn, value: [80, 443]}
          - {key: 22, operator: AnyIn, value: '[21, 22]'}
          - {key: b, operator: NotIn, value: a}
denied: rule r0 failed
codes: [difference]
---
name: a number in a pattern matches the same quantity
rules: [{validate: {pattern: {spec: {overhead: {cpu: 0.5}}}}}]
resource: {spec: {overhead: {cpu: 500m}}}
patch: []
---
name: a size, a duration or a limit that is not set is not within its bound
rules:
  - validate: {pattern: {spec: {overhead: {memory: 0-1Gi}}}}
  - validate: {pattern: {spec: {resources: {limits: {cpu: '<4'}}}}}
  - validate: {pattern: {spec: {overhead: {limits.cpu: '<4'}}}}
  - validate: {pattern: {spec: {timeout: '<=1h | >=1000h'}}}
resource: {spec: {overhead: {cpu: '1'}, resources: {limits: {memory: 1Gi}}}}
denied: |
  p0:
    r0: validation error: rule r0 failed at path /spec/overhead/memory/
    r1: validation error: rule r1 failed at path /spec/resources/limits/cpu/
    r2: validation error: rule r2 failed at path /spec/overhead/limits.cpu/
    r3: validation error: rule r3 failed at path /spec/timeout/
codes: [difference]
---
name: a count that is not set is 0, and an anchor makes a limit optional
rules: [{validate: {pattern: {spec: {priority: '<100', resources: {limits: {=(cpu): '<4'}}}}}}]
resource: {spec: {resources: {limits: {memory: 1Gi}}}}
patch: []
---
name: each entry of a list pattern applies, though an earlier one is for no item
rules:
  - validate: {pattern: {spec: {containers: [{(workingDir): /, stdin: true}, {(name): proxy, image: '*:3'}]}}}
spec: {failurePolicy: Ignore}
denied: failed at path /spec/containers/1/image/
codes: [difference]
---
name: the scalars of a list pattern are alternatives
rules:
  - validate: {pattern: {metadata: {finalizers: [a.example/*, b.example/*]}}}
  - validate: {pattern: {metadata: {finalizers: [a.example/*, c.example/*]}}}
resource: {metadata: {finalizers: [b.example/x, a.example/y]}}
denied: "p0:\n  r1:"
codes: [difference]
---
name: a pattern fails, and is no error, though the key of an anchor is nowhere
spec: {failurePolicy: Ignore}
rules: [{validate: {pattern: {spec: {^(volumes): [{name: data}], hostname: '?*'}}}}]
denied: failed at path /spec/hostname/
---
name: a loop over limits requires them too
rules: [{validate: {foreach: [{list: 'request.object.spec.containers[].resources.limits', pattern: {cpu: '<4'}}]}}]
resource: {spec: {containers: [{name: a, image: a, resources: {limits: {memory: 1Gi}}}]}}
denied: failed at path /cpu/
codes: [difference]
---
name: a version may start with v
rules: [{validate: {message: too old, deny: {conditions: [{key: '{{request.object.metadata.labels.version}}', operator: LessThan, value: v1.10.0}]}}}]
resource: {metadata: {labels: {version: v1.9.0}}}
denied: too old
codes: [blocks-delete]
