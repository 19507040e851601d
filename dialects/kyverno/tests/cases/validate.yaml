name: a denial lists every rule that fails
rules:
  - validate: {message: 'Pin {{request.object.metadata.name}}', pattern: {spec: {containers: [{image: '*:1'}]}}}
  - validate: {anyPattern: [{spec: {hostname: '?*'}}, {metadata: {labels: {team: '*'}}}]}
  - validate: {message: first, deny: {conditions: {any: [{key: 1, operator: Equals, value: 1, message: second}]}}}
denied: |
  p0:
    r0: validation error: Pin web. rule r0 failed at path /spec/containers/1/image/
    r1: validation error: rule r1[0] failed at path /spec/hostname/ rule r1[1] failed at path /metadata/labels/
    r2: first; second
---
name: a message can read the element, and stands as written if it cannot be filled in
rules:
  - validate: {message: '{{element.name}} is new', foreach: [{list: request.object.spec.containers, pattern: {image: '*:1'}}]}
  - validate: {message: '{{request.object.nope}}', deny: {}}
denied: |
  validation failure: validation error: proxy is new. rule r0 failed at path /image/
    r1: {{request.object.nope}}
codes: [difference]
---
name: Audit records a failure, and admits
spec: {validationFailureAction: null}
rules: [{validate: {message: nope, deny: {}}}]
audits: 'ClusterPolicy p0: rule r0: nope'
patch: []
---
name: and warns if the policy asks for that
spec: {emitWarning: true}
rules: [{validate: {failureAction: Audit, message: nope, deny: {}}}]
audits: nope
warns: 'policy p0.r0: nope'
patch: []
---
name: an error in a rule that only audits denies nothing
spec: {validationFailureAction: Audit}
rules: [{validate: {pattern: {a: '{{request.object.nope}}'}}}]
warns: the key `nope` is missing
patch: []
---
name: an override enforces in some namespaces
spec:
  validationFailureAction: Audit
  validationFailureActionOverrides:
    - {action: Audit, namespaces: ['dev-*']}
    - {action: Enforce, namespaceSelector: {matchLabels: {stage: 'prod*'}}}
rules: [{validate: {deny: {}}}]
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {stage: production}}}]
denied: rule r0 failed
codes: [difference]
---
name: a wildcard key stands for every label that it matches
rules: [{validate: {pattern: {metadata: {labels: {'=(team/*)': 'a*'}}}}}]
resource: {metadata: {labels: {team/x: a, team/y: b, team/z: a}}}
denied: at path /metadata/labels/team/y/
---
name: an update passes if the stored object fails too
rules: [{validate: {pattern: {spec: {hostname: '?*'}}}}]
old: {}
patch: []
---
name: but the stored object is judged by its own images
rules: [{validate: {deny: {conditions: [{key: '{{images.containers.*.tag}}', operator: AnyIn, value: ['2']}]}}}]
old: {spec: {containers: [{name: app, image: 'app:1'}]}}
denied: rule r0 failed
codes: [blocks-delete]
---
name: and a rule with preconditions tolerates nothing
rules: [{preconditions: [{key: 1, operator: Equals, value: 1}], validate: {pattern: {spec: {hostname: '?*'}}}}]
old: {}
denied: /spec/hostname/
---
name: a loop over the object blocks no deletion
rules: [{validate: {foreach: [{list: request.object.spec.containers, deny: {}}, {list: images.containers.*, deny: {}}]}}]
flags: --operation DELETE
patch: []
codes: [difference]
---
name: a variable in braces sees the object that is going
rules: [{validate: {deny: {conditions: [{key: '{{request.object.metadata.labels.app}}', operator: Equals, value: web}]}}}]
flags: --operation DELETE
denied: rule r0 failed
codes: [blocks-delete]
---
name: a list that cannot be looked up is an error, where a missing one is not
rules:
  - validate: {foreach: [{list: request.object.spec.volumes, deny: {}}]}
  - context: [{name: banned, configMap: {name: banned, namespace: default}}]
    validate: {foreach: [{list: values(banned.data), deny: {}}]}
denied: 'could not be evaluated: rule r1: spec.rules[1].context[0].configMap: what it names does not exist'
codes: [difference]
---
name: roles come from the requester's bindings
spec: {background: false}
rules:
  - exclude: {any: [{clusterRoles: [view]}, {roles: ['other:edit']}]}
    validate: {message: '{{request.roles}} {{serviceAccountName}}', deny: {}}
flags: --as system:serviceaccount:default:ci --as-group dev
cluster:
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: {kind: Role, name: edit}, subjects: [{kind: ServiceAccount, name: ci}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: dev}]}
denied: '["default:edit"] ci'
codes: [difference]
---
name: a subresource is matched by its parent's kind
rules: [{match: {resources: {kinds: [Deployment/scale]}}, validate: {pattern: {spec: {replicas: '<3'}}}}]
resource: {apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 3}}
denied: /spec/replicas/
---
name: a wildcard kind never reaches a policy
spec: {background: false}
rules: [{match: {resources: {kinds: ['*']}}, validate: {deny: {}}}]
resource:
  apiVersion: kyverno.io/v1
  kind: Policy
  spec: {containers: null, rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {deny: {}}}]}
patch: []
codes: [difference]
---
name: a number in a string can be compared with a duration, and a word is outside no range
rules:
  - validate:
      deny:
        conditions:
          any:
            - {key: '3601', operator: LessThanOrEquals, value: 1h}
            - {key: [word, 2], operator: AnyNotIn, value: 1-3}
            - {key: ['3599'], operator: NotIn, value: '3599'}
  - preconditions: [{key: '3600', operator: LessThanOrEquals, value: 1h}]
    validate: {deny: {}}
denied: "p0:\n  r1:"
---
name: a denial starts by naming the object
rules: [{validate: {deny: {}}}]
denied: "resource Pod/default/web was blocked due to the following policies \n\np0:"
codes: [difference]
---
name: a rule for a subresource tolerates no old failure
rules: [{match: {resources: {kinds: [Deployment/scale]}}, validate: {pattern: {spec: {replicas: '<3'}}}}]
resource: {apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 90}}
old: {apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 4}}
denied: /spec/replicas/
---
name: an error is only a warning where an override has the rule audit
rules:
  - validate:
      failureAction: Audit
      failureActionOverrides: [{action: Enforce, namespaces: [prod]}]
      deny: {conditions: [{key: '{{request.object.metadata.labels.env}}', operator: Equals, value: a}]}
patch: []
warns: env
---
name: and denies where the rule is enforced
rules:
  - validate:
      failureAction: Audit
      failureActionOverrides: [{action: Enforce, namespaces: [prod]}]
      deny: {conditions: [{key: '{{request.object.metadata.labels.env}}', operator: Equals, value: a}]}
resource: {metadata: {namespace: prod}}
denied: could not be evaluated
codes: [blocks-delete]
---
name: a pasted key cannot make part of a pattern optional
rules: [{validate: {pattern: {metadata: {labels: {'{{request.object.spec.hostname}}': '?*'}}}}}]
resource: {spec: {hostname: =(team)}}
denied: would be read as an anchor
---
name: an empty name does not turn a read of one object into a list
rules:
  - context: [{name: found, apiCall: {urlPath: "/api/v1/namespaces/default/configmaps/{{request.object.spec.hostname || ''}}"}}]
    validate: {deny: {conditions: [{key: '{{found.kind}}', operator: Equals, value: ''}]}}
denied: would be an empty segment
codes: [blocks-delete]
---
name: an empty name in a filter leaves the copies for controllers on
rules: [{match: {resources: {kinds: [Pod], name: ''}}, validate: {pattern: {spec: {hostname: '?*'}}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {}}}}
denied: rule autogen-r0 failed
---
name: a group without a version is taken for a kind
rules: [{match: {resources: {kinds: [apps/Deployment]}}, validate: {deny: {}}}]
patch: []
warns: with the kind `apps`, but kinds start with a capital
---
name: every negation in a list must hold
codes: [difference]
rules: [{validate: {message: bad flag, pattern: {spec: {containers: [{=(args): ['!--debug', '!--insecure']}]}}}}]
resource: {spec: {containers: [{name: a, image: a, args: [--port, --insecure]}]}}
denied: bad flag
---
name: and an item that none rules out passes
codes: [difference]
rules: [{validate: {pattern: {spec: {containers: [{=(args): ['!--debug', '!--insecure']}]}}}}]
resource: {spec: {containers: [{name: a, image: a, args: [--port]}]}}
patch: []
---
name: a denial keeps the quotes of a message, and indents its further lines
rules: [{validate: {message: "say \"it's\": \\d\np1:\u001b", deny: {}}}]
codes: [difference]
denied: "p0:\n  r0: say \"it's\": \\d\n    p1:\ufffd\n"
