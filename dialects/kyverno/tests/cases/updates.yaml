name: a deny that reads the requester through context is never tolerated
spec: {background: false}
rules:
  - context: [{name: who, variable: {jmesPath: request.userInfo.username}}]
    validate: {deny: {conditions: [{key: '{{who}}', operator: NotEquals, value: root}]}}
flags: --as eve
old: {}
denied: rule r0 failed
codes: [difference]
---
name: a requester who is only named in the message changes nothing
spec: {background: false}
rules:
  - validate:
      message: 'not you, {{request.userInfo.username}}'
      deny: {conditions: [{key: '{{request.object.metadata.labels.app}}', operator: Equals, value: web}]}
flags: --as eve
old: {}
patch: []
codes: [blocks-delete]
---
name: a pattern that reads the stored object is never tolerated
rules: [{validate: {pattern: {spec: {priority: '>{{request.oldObject.spec.priority || `9`}}'}}}}]
resource: {spec: {priority: 1}}
old: {spec: {priority: 1}}
denied: /spec/priority/
---
name: nor is a deny that has no conditions, or only one on the operation
rules:
  - validate: {deny: {}}
  - validate: {deny: {conditions: [{key: '{{request.operation}}', operator: NotEquals, value: DELETE}]}}
old: {}
denied: "r0: validation error: rule r0 failed\n  r1:"
codes: [difference]
---
name: a test of the operation beside one of content keeps the old violation
rules:
  - validate:
      deny:
        conditions:
          - {key: '{{request.operation}}', operator: NotEquals, value: DELETE}
          - {key: '{{request.object.metadata.labels.app}}', operator: Equals, value: web}
old: {}
patch: []
---
name: the denial names the violation that was added, and not the one that was kept
rules: [{validate: {pattern: {spec: {containers: [{image: 'good/*'}]}}}}]
old: {spec: {containers: [{name: app, image: 'app:1'}]}}
denied: /spec/containers/1/image/
---
name: a violation cannot move to another item
rules: [{validate: {pattern: {spec: {containers: [{image: 'app:*'}]}}}}]
old: {spec: {containers: [{name: app, image: 'app:1'}, {name: mesh, image: 'proxy:2'}]}}
denied: /spec/containers/1/image/
---
name: items with no name may shift, but are counted
rules:
  - validate: {pattern: {spec: {tolerations: [{effect: NoSchedule}]}}}
  - validate: {pattern: {spec: {tolerations: [{operator: Equal}]}}}
resource: {spec: {tolerations: [{effect: NoSchedule, operator: Exists}, {effect: NoExecute, operator: Exists}]}}
old: {spec: {tolerations: [{effect: NoExecute, operator: Exists}]}}
denied: "p0:\n  r1:"
---
name: a map that was absent may come with only some of its members
rules: [{validate: {pattern: {metadata: {annotations: {owner: '?*', tier: '?*'}}}}}]
resource: {metadata: {annotations: {owner: ann}}}
old: {}
patch: []
---
name: but not with a wrong one
rules: [{validate: {pattern: {metadata: {annotations: {owner: '?*', tier: gold}}}}}]
resource: {metadata: {annotations: {tier: tin}}}
old: {}
denied: /metadata/annotations/tier/
---
name: a forbidden list may shrink, and a list that lacks an entry may change
rules: [{validate: {pattern: {metadata: {X(finalizers): 'null'}, spec: {^(containers): [{name: audit}]}}}}]
resource: {metadata: {finalizers: [a/b]}}
old: {metadata: {finalizers: [a/a, a/b]}, spec: {containers: [{name: app, image: 'app:0'}]}}
patch: []
---
name: an alternative that failed beside one that passed is no old violation
rules: [{validate: {anyPattern: [{spec: {hostname: a}}, {spec: {subdomain: b}}]}}]
old: {spec: {subdomain: b}}
denied: 'r0[0] failed at path /spec/hostname/'
---
name: a set may lose bad items and gain good ones
rules:
  - validate: {deny: {conditions: [{key: '{{request.object.spec.containers[].name}}', operator: AnyNotIn, value: [app]}]}}
  - validate: {deny: {conditions: [{key: team, operator: AnyNotIn, value: '{{keys(request.object.metadata.labels)}}'}]}}
old: {metadata: {labels: {x: y}}, spec: {containers: [{name: debug, image: a}, {name: proxy, image: a}]}}
patch: []
codes: [blocks-delete]
---
name: but it may not gain a bad one, on either side
rules:
  - validate: {deny: {conditions: [{key: '{{request.object.spec.containers[].name}}', operator: AnyNotIn, value: [web]}]}}
  - validate: {deny: {conditions: [{key: '*p*', operator: AnyIn, value: '{{request.object.spec.containers[].name}}'}]}}
old: {spec: {containers: [{name: app, image: a}]}}
denied: "r0: validation error: rule r0 failed\n  r1:"
codes: [blocks-delete]
---
name: a second condition that comes to hold is a new violation
rules:
  - validate:
      deny:
        conditions:
          any:
            - {key: '{{request.object.metadata.labels.app}}', operator: Equals, value: web}
            - {key: '{{request.object.spec.hostPID || `false`}}', operator: Equals, value: true}
resource: {spec: {hostPID: true}}
old: {}
denied: rule r0 failed
codes: [blocks-delete]
---
name: an amount over its bound may not change
rules: [{validate: {deny: {conditions: [{key: '{{request.object.spec.priority}}', operator: GreaterThan, value: 5}]}}}]
resource: {spec: {priority: 900}}
old: {spec: {priority: 6}}
denied: rule r0 failed
codes: [blocks-delete]
---
name: a kept violation does not hide a new item that cannot be checked
rules:
  - validate:
      foreach: [{list: request.object.spec.containers, deny: {conditions: [{key: '{{element.tty}}', operator: Equals, value: true}]}}]
resource: {spec: {containers: [{name: a, image: a, tty: true}, {name: b, image: b}]}}
old: {spec: {containers: [{name: a, image: a, tty: true}]}}
denied: 'could not be evaluated: rule r0'
---
name: though such an item may stay as it was
rules:
  - validate:
      foreach: [{list: request.object.spec.containers, deny: {conditions: [{key: '{{element.tty}}', operator: Equals, value: true}]}}]
resource: {spec: {containers: [{name: a, image: a, tty: true}, {name: b, image: b}]}}
old: {spec: {containers: [{name: a, image: a, tty: true}, {name: b, image: b}]}}
patch: []
---
name: a computed false is another violation for another value
rules:
  - validate:
      message: needs a digest
      foreach:
        - list: request.object.spec.containers
          deny: {conditions: [{key: "{{ element.image | contains(@, '@sha256') }}", operator: Equals, value: false}]}
resource: {spec: {containers: [{name: app, image: 'app:2'}]}}
old: {spec: {containers: [{name: app, image: 'app:1'}]}}
denied: needs a digest
---
name: however many values come before it in a pipe
rules:
  - validate:
      message: needs a digest
      foreach:
        - list: request.object.spec.containers
          deny:
            conditions:
              - key: "{{ element | (name == 'a' || name == 'b' || name == 'c' || name == 'd' || name == 'e' ||
                name == 'f' || name == 'g' || name == 'h' || name == 'i' || name == 'j' || contains(image, '@sha256')) }}"
                operator: Equals
                value: false
resource: {spec: {containers: [{name: app, image: 'app:2'}]}}
old: {spec: {containers: [{name: app, image: 'app:1'}]}}
denied: needs a digest
---
name: and the same one for the same value
rules:
  - validate:
      foreach:
        - list: request.object.spec.containers
          deny: {conditions: [{key: "{{ element.image | contains(@, '@sha256') }}", operator: Equals, value: false}]}
resource: {spec: {containers: [{name: app, image: 'app:1', tty: true}]}}
old: {spec: {containers: [{name: app, image: 'app:1'}]}}
patch: []
---
name: a list that lacks an item may gain others
rules: [{validate: {deny: {conditions: [{key: "{{ contains(keys(request.object.metadata.labels), 'team') }}", operator: Equals, value: false}]}}}]
resource: {metadata: {labels: {tier: front}}}
old: {}
patch: []
codes: [blocks-delete]
---
name: an UPDATE may change other fields of an object that fails a pattern
rules: [{validate: {pattern: {spec: {containers: [{image: '*:1'}]}}}}]
resource: {metadata: {labels: {team: shop}}}
old: {}
patch: []
---
name: a forbidden image cannot become another forbidden image
rules: [{validate: {pattern: {spec: {containers: [{image: '*:1'}]}}}}]
resource: {spec: {containers: [{name: app, image: 'app:1'}, {name: proxy, image: 'proxy:3'}]}}
old: {}
denied: rule r0 failed at path /spec/containers/1/image/
---
name: allowExistingViolations false tolerates nothing
rules: [{validate: {allowExistingViolations: false, pattern: {metadata: {name: db}}}}]
old: {}
denied: rule r0 failed at path /metadata/name/
---
name: a rule that matches only UPDATE tolerates nothing
rules: [{match: {resources: {kinds: [Pod], operations: [UPDATE]}}, validate: {pattern: {metadata: {name: db}}}}]
old: {}
denied: rule r0 failed at path /metadata/name/
---
name: a rule that matches only certain requesters tolerates nothing
spec: {background: false}
rules: [{match: {resources: {kinds: [Pod]}, subjects: [{kind: User, name: eve}]}, validate: {pattern: {metadata: {name: db}}}}]
flags: --as eve
old: {}
denied: rule r0 failed at path /metadata/name/
---
name: a stored object that the rule did not match has no old violation
rules: [{match: {resources: {kinds: [Pod], selector: {matchLabels: {app: web}}}}, validate: {pattern: {metadata: {name: db}}}}]
old: {metadata: {labels: {app: db}}}
denied: rule r0 failed at path /metadata/name/
---
name: items in a forbidden range, or all outside an allowed set, may stay
rules:
  - validate: {deny: {conditions: [{key: '{{request.object.t}}', operator: AnyIn, value: 1-1024}]}}
  - validate: {deny: {conditions: [{key: '{{request.object.u}}', operator: AllNotIn, value: [a]}]}}
resource: {t: [22, 8080], u: [b]}
old: {t: [22, 80], u: [b, c]}
patch: []
---
name: a forbidden range may not gain an item
rules: [{validate: {message: low port, deny: {conditions: [{key: '{{request.object.t}}', operator: AnyIn, value: 1-1024}]}}}]
resource: {t: [22, 80]}
old: {t: [22]}
denied: 'r0: low port'
---
name: a list that has no allowed item may not gain another that is not allowed
rules: [{validate: {message: none allowed, deny: {conditions: [{key: '{{request.object.t}}', operator: AllNotIn, value: [a]}]}}}]
resource: {t: [b, c]}
old: {t: [b]}
denied: 'r0: none allowed'
