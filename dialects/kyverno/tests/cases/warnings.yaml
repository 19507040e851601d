name: a policy's own time-out has no effect
spec: {webhookConfiguration: {timeoutSeconds: 5}}
rules: [{mutate: {patchStrategicMerge: {ran: 1}}}]
warns: 'spec.webhookConfiguration.timeoutSeconds: has no effect: --webhook-timeout holds for all policies [no-effect]'
has: {/ran: 1}
---
name: imageExtractors have no effect
rules: [{imageExtractors: {Pod: [{path: /spec/a}]}, mutate: {patchStrategicMerge: {ran: 1}}}]
warns: 'spec.rules[0].imageExtractors: has no effect'
has: {/ran: 1}
---
name: reportProperties have no effect
rules: [{reportProperties: {team: shop}, mutate: {patchStrategicMerge: {ran: 1}}}]
warns: 'spec.rules[0].reportProperties: has no effect'
has: {/ran: 1}
---
name: subjects beside any have no effect
spec: {background: false}
rules: [{match: {any: [{resources: {kinds: [Pod]}}], subjects: [{kind: User, name: bob}]}, mutate: {patchStrategicMerge: {ran: 1}}}]
flags: --as alice
warns: subjects, roles and clusterRoles have no effect beside any or all [no-effect]
has: {/ran: 1}
---
name: braces that start no variable stay as they are
rules: [{mutate: {patchStrategicMerge: {found: 'a {{ b'}}}]
warns: has a `{{` that starts no variable
has: {/found: 'a {{ b'}
---
name: in a loop an unknown operation is only a warning
rules: [{validate: {foreach: [{list: request.object.spec.containers, deny: {conditions: [{key: '{{request.operation}}', operator: Equals, value: PATCH}]}}]}}]
warns: an operation is CREATE, UPDATE, DELETE or CONNECT
patch: []
---
name: a replace of a label that may be missing draws no warning
rules: [{mutate: {patchesJson6902: '[{op: replace, path: /metadata/labels/team, value: shop}]'}}]
has: {/metadata/labels/team: shop}
---
name: a replace of a label or an annotation that the filters test draws no warning
rules:
  - {match: {resources: {kinds: [Pod], selector: {matchLabels: {app: web}}}}, mutate: {patchesJson6902: '[{op: replace, path: /metadata/labels/app, value: db}]'}}
  - {match: {resources: {kinds: [Pod], annotations: {team: '*'}}}, mutate: {patchesJson6902: '[{op: replace, path: /metadata/annotations/team, value: shop}]'}}
  - exclude: {resources: {selector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}}
    mutate: {patchesJson6902: '[{op: replace, path: /metadata/labels/tier, value: gold}]'}
patch: [{op: replace, path: /metadata/labels/app, value: db}]
---
name: a copy for a custom controller keeps the containers that Kyverno replaced
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: Rollout}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {containers: [{name: a, image: a}]}}}}]}
resource: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {containers: null, template: {spec: {containers: [{name: b}]}}}}
warns: "keeps the other items and fields of a custom resource's list in Stile, but Kyverno replaced the list [difference]"
has: {/spec/template/spec/containers: [{name: a, image: a}, {name: b}]}
---
name: a limit on replicas needs the scale of each kind
rules: [{match: {resources: {kinds: [Deployment, StatefulSet, Deployment/scale]}}, validate: {pattern: {spec: {replicas: '<3'}}}}]
patch: []
warns: '`kubectl scale`'
---
name: asking only that replicas are given is no limit
rules: [{match: {resources: {kinds: [Deployment]}}, validate: {pattern: {spec: {replicas: '*'}}}}]
patch: []
---
name: a bare null beside a variable is null, and draws no warning
rules: [{validate: {deny: {conditions: [{key: '{{ request.object.spec.hostname == null }}', operator: Equals, value: true}]}}, match: {resources: {kinds: [Pod], operations: [CREATE]}}}]
codes: []
denied: rule r0 failed
---
name: a time-out that the webhook has anyway draws no warning
spec: {webhookTimeoutSeconds: 10}
rules: [{validate: {pattern: {metadata: {name: web}}}}]
codes: []
patch: []
