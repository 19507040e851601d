# The order of policies, of rules and of the parts of a rule, and the wording of denials.
name: cluster policies run before tenants', by name, and rules as written
policies:
  - {kind: OverridePolicy, metadata: {name: a}, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own/-, value: tenant}]}}]}}
  - kind: ClusterOverridePolicy
    metadata: {name: p9}
    spec:
      overrideRules:
        - overriders: {plaintext: [{op: add, path: /spec/own/-, value: p9-first}]}
        - overriders: {plaintext: [{op: add, path: /spec/own/-, value: p9-second}]}
  - kind: ClusterOverridePolicy
    metadata: {name: p10}
    spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own/-, value: p10}]}}]}
resource: {spec: {own: []}}
has: {/spec/own: [p10, p9-first, p9-second, tenant]}
codes: [difference]
---
name: a negative tier runs before ModRules and cluster policies
policies:
  - {kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own/-, value: cluster}]}}]}}
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/own/-, value: modrule}]}}
  - kind: OverridePolicy
    metadata: {annotations: {stile.dev/tier: '-1'}}
    spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /spec/own/-, value: early}]}}]}
resource: {spec: {own: []}}
has: {/spec/own: [early, modrule, cluster]}
codes: [difference]
---
name: an override rule runs its template, cue, plaintext and origin in that order
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            origin: [{type: labels, labels: {c: origin}}]
            plaintext: [{op: add, path: /metadata/labels/b, value: plaintext}, {op: add, path: /metadata/labels/c, value: plaintext}]
            cue: 'object: _, patches: [for key in ["a", "b"] {op: "add", path: "/metadata/labels/\(key)", value: "\(object.metadata.labels.a)-cue"}]'
            template: {type: labels, path: a, value: {string: template}}
has: {/metadata/labels: {app: web, a: template-cue, b: plaintext, c: origin}}
codes: [difference]
---
name: a validate rule runs its template before its cue
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - cue: 'validate: {valid: false, reason: "cue"}'
          template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: kind}, message: template}}
denied: 'p0: template'
---
name: the cue of a rule still runs when its template passes
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - cue: 'validate: {valid: false, reason: "cue"}'
          template: {type: condition, condition: {cond: NotExist, dataRef: {from: current, path: kind}, message: template}}
denied: 'p0: cue'
---
name: a check selects and judges the object as the overrides left it
policies:
  - kind: ClusterOverridePolicy
    metadata: {annotations: {stile.dev/tier: '5'}}
    spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/tier, value: gold}]}}]}
  - kind: ClusterValidatePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {tier: gold}}}]
      validateRules: [{template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: /metadata/labels/tier}, message: seen}}}]
denied: 'p1: seen'
codes: [blocks-delete]
---
name: one answer lists every policy that denies, by name
policies:
  - {kind: ClusterValidatePolicy, metadata: {name: b}, spec: {validateRules: [{cue: 'validate: {valid: false, reason: "second"}'}]}}
  - {kind: ClusterValidatePolicy, metadata: {name: a}, spec: {validateRules: [{cue: 'validate: valid: false'}]}}
denied: 'denied by ClusterValidatePolicy a; denied by ClusterValidatePolicy b: second'
---
name: a message is literal text
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - template: {type: condition, condition: {cond: Exist, dataRef: {from: current, path: kind}, message: 'no "{{metadata.name}}" \(object.kind)'}}
denied: 'p0: no "{{metadata.name}}" \(object.kind)'
warns: 'condition.message: a backslash is an ordinary character in Stile'
---
name: a check that cannot be evaluated can ask to fail open
policies:
  - kind: ClusterValidatePolicy
    metadata: {annotations: {stile.dev/failure-policy: Ignore}}
    spec: {validateRules: [{template: {type: condition, condition: {cond: Gt, dataRef: {from: current, path: kind}, value: {integer: 1}}}}]}
patch: []
warns: 'ClusterValidatePolicy p0 was skipped: spec.validateRules[0].template.condition: Gt cannot compare'
---
name: renderedCue is accepted and never run
policies:
  - {kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'validate: valid: true', renderedCue: 'validate: valid: false'}]}}
  - kind: ClusterOverridePolicy
    spec: {overrideRules: [{overriders: {renderedCue: 'not ( CUE', plaintext: [{op: add, path: /spec/own, value: x}]}}]}
patch: [{op: add, path: /spec/own, value: x}]
---
name: an override rule with no overriders is warned of
policies: [{kind: ClusterOverridePolicy, spec: {overrideRules: [{overriders: {cue: ''}}]}}]
patch: []
warns: 'spec.overrideRules[0].overriders: changes nothing [no-effect]'
---
name: a validate rule with no check is warned of
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: ''}]}}]
patch: []
warns: 'spec.validateRules[0]: checks nothing [no-effect]'
