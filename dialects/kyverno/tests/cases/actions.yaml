name: a rule's own failureAction outranks that of the spec
spec: {validationFailureAction: Audit}
rules: [{validate: {failureAction: Enforce, pattern: {metadata: {name: db}}}}]
denied: rule r0 failed at path /metadata/name/
---
name: the old lower-case actions work
spec: {validationFailureAction: enforce}
rules: [{validate: {pattern: {metadata: {name: db}}}}]
denied: rule r0 failed at path /metadata/name/
---
name: a rule's first override that matches the namespace decides
rules:
  - validate:
      failureAction: Enforce
      failureActionOverrides: [{action: Enforce, namespaces: [shop]}, {action: Audit, namespaces: ['def*']}, {action: Enforce, namespaces: [default]}]
      pattern: {metadata: {name: db}}
audits: rule r0 failed at path /metadata/name/
patch: []
---
name: a rule's override outranks one in the spec
spec: {validationFailureActionOverrides: [{action: Audit, namespaces: [default]}]}
rules: [{validate: {failureActionOverrides: [{action: Enforce, namespaces: [default]}], pattern: {metadata: {name: db}}}}]
denied: rule r0 failed at path /metadata/name/
---
name: a rule's failureAction outranks an override in the spec
spec: {validationFailureActionOverrides: [{action: Audit, namespaces: [default]}]}
rules: [{validate: {failureAction: Enforce, pattern: {metadata: {name: db}}}}]
denied: rule r0 failed at path /metadata/name/
---
name: an override with names and a selector needs both
spec:
  validationFailureActionOverrides:
    - {action: Audit, namespaces: [default], namespaceSelector: {matchLabels: {stage: dev}}}
    - {action: Audit, namespaces: [shop], namespaceSelector: {matchLabels: {stage: prod}}}
rules: [{validate: {pattern: {metadata: {name: db}}}}]
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {stage: prod}}}]
denied: rule r0 failed at path /metadata/name/
---
name: a denial leaves out the rules that only audit
rules: [{validate: {failureAction: Audit, message: noted, pattern: {a: b}}}, {validate: {message: refused, pattern: {a: b}}}]
audits: noted
denied: "p0:\n  r1: validation error: refused."
---
name: a denial lists each policy under its own name
policies:
  - {kind: Policy, metadata: {name: a}, spec: &spec {rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Enforce, pattern: {a: b}}}]}}
  - {kind: ClusterPolicy, metadata: {name: b}, spec: *spec}
denied: |
  a:
    r: validation error: rule r failed at path /a/
---
name: a check sees what the mutations wrote, wherever it stands among them
rules: [{validate: {pattern: {metadata: {labels: {team: shop}}}}}, {mutate: {patchStrategicMerge: {metadata: {labels: {team: shop}}}}}]
has: {/metadata/labels/team: shop}
---
name: applyRules One stops at the first check that passes
spec: {applyRules: One}
rules: [{validate: {pattern: {metadata: {name: web}}}}, {validate: {pattern: {metadata: {name: db}}}}]
patch: []
---
name: applyRules One goes past a check that is skipped, and stops at one that fails
spec: {applyRules: One}
rules:
  - validate: {pattern: {metadata: {(name): db}}}
  - validate: {failureAction: Audit, message: second, pattern: {a: b}}
  - validate: {message: third, pattern: {a: b}}
audits: second
patch: []
---
name: under Ignore an error in a check is a warning
spec: {failurePolicy: Ignore}
rules: [{validate: {pattern: {a: '{{request.object.nope}}'}}}]
warns: the key `nope` is missing
patch: []
---
name: under Ignore a check that fails still denies
spec: {failurePolicy: Ignore}
rules: [{validate: {pattern: {metadata: {name: db}}}}]
denied: rule r0 failed at path /metadata/name/
---
name: the failurePolicy of webhookConfiguration outranks that of the spec
spec: {failurePolicy: Fail, webhookConfiguration: {failurePolicy: Ignore}}
rules: [{mutate: {patchStrategicMerge: {a: '{{request.object.nope}}'}}}]
warns: the key `nope` is missing
patch: []
---
name: a policy that is undone leaves the changes of the others
policies:
  - {kind: ClusterPolicy, spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {ran: {kept: 1}}}}]}}
spec: {failurePolicy: Ignore}
rules: [{mutate: {patchStrategicMerge: {ran: {undone: 1}}}}, {mutate: {patchStrategicMerge: {a: '{{request.object.nope}}'}}}]
warns: the key `nope` is missing
has: {/ran: {kept: 1}}
---
name: policies run by tier, then ClusterPolicies before Policies, then by name
policies:
  - {kind: ClusterPolicy, metadata: {name: a, annotations: {stile.dev/tier: '1'}}, spec: {rules: [{name: r, match: &pods {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {t: '{{request.object.t}}4'}}}]}}
  - {kind: Policy, metadata: {name: b}, spec: {rules: [{name: r, match: *pods, mutate: {patchStrategicMerge: {t: '{{request.object.t}}3'}}}]}}
  - {kind: ClusterPolicy, metadata: {name: d}, spec: {rules: [{name: r, match: *pods, mutate: {patchStrategicMerge: {t: '{{request.object.t}}2'}}}]}}
  - {kind: ClusterPolicy, metadata: {name: c}, spec: {rules: [{name: r, match: *pods, mutate: {patchStrategicMerge: {t: '{{request.object.t}}1'}}}]}}
resource: {t: ran}
has: {/t: ran1234}
---
name: admission false turns a policy off
spec: {admission: false}
rules: [{validate: {pattern: {metadata: {name: db}}}}]
warns: 'spec.admission: is false, so the policy runs only in `stile scan` [no-effect]'
patch: []
---
name: emitWarning tells of each rule that changed the object
spec: {emitWarning: true}
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {app: web}}}}}, {mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}}]
warns: 'policy p0.r1: mutated Pod/web'
has: {/metadata/labels/a: b}
---
name: it tells of no rule that changed nothing
spec: {emitWarning: true}
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {app: web}}}}}]
patch: []
