# Checks of Pods on ephemeralcontainers, resize and eviction.
# The cases are one list, so that they can share anchors.
- name: a ModRule refuses a privileged debugger
  policies:
    - &no-privileged
      kind: ModRule
      spec:
        type: Reject
        match: [{select: $.kind, matchValue: Pod}, {select: '$.spec..securityContext.privileged', matchValue: 'true'}]
        rejectMessage: no privileges
  flags: --subresource ephemeralcontainers
  resource: {spec: {ephemeralContainers: [&bad {name: debug, image: shell, securityContext: {privileged: true}}]}}
  old: {}
  denied: no privileges

- name: a Pod that fails the ModRule already can be debugged
  policies: [*no-privileged]
  flags: --subresource ephemeralcontainers
  resource: {spec: {containers: &privileged [{name: app, image: app, securityContext: {privileged: true}}], ephemeralContainers: [&good {name: debug, image: shell}]}}
  old: {spec: {containers: *privileged}}
  patch: []

- name: but it gets no second privileged container
  policies: [*no-privileged]
  flags: --subresource ephemeralcontainers
  resource: {spec: {containers: *privileged, ephemeralContainers: [*bad]}}
  old: {spec: {containers: *privileged}}
  denied: no privileges

- name: nor does a Pod whose fault is an earlier debugger
  policies: [*no-privileged]
  flags: --subresource ephemeralcontainers
  resource: {spec: {ephemeralContainers: [&earlier {name: earlier, image: shell, securityContext: {privileged: true}}, *bad]}}
  old: {spec: {ephemeralContainers: [*earlier]}}
  denied: no privileges

- name: a ModRule that fails a Pod with no container still tells the new one apart
  policies:
    - kind: ModRule
      spec:
        type: Reject
        admissionOperations: [CREATE]
        match: [{select: $.spec..image, matchRegex: ^app, matchFor: All, negate: true}]
  flags: --subresource ephemeralcontainers
  resource: {spec: {ephemeralContainers: [*good]}}
  old: {}
  denied: rejected by the following ModRule

- name: a ModRule about labels does not hold up debugging
  policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.labels.team, negate: true}]}}]
  flags: --subresource ephemeralcontainers
  resource: {spec: {ephemeralContainers: [*good]}}
  old: {}
  patch: []

- name: a Patch ModRule does not follow the Pod
  policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind, matchValue: Pod}], patch: [{op: add, path: /metadata/labels/a, value: b}]}}]
  flags: --subresource resize
  old: {}
  patch: []

- name: a check in warn mode follows the Pod, even if it is only for CREATE
  policies:
    - kind: ModRule
      metadata: {annotations: {stile.dev/mode: warn}}
      spec: {type: Reject, admissionOperations: [CREATE], match: [{select: '$.spec.ephemeralContainers[*].name'}]}
  flags: --subresource ephemeralcontainers
  resource: {spec: {ephemeralContainers: [*good]}}
  old: {}
  patch: []
  warns: would deny this

- name: a kinitiras check of CREATE refuses a resize
  policies:
    - &at-most-4gi
      kind: ClusterValidatePolicy
      spec:
        resourceSelectors: [{apiVersion: v1, kind: Pod}]
        validateRules:
          - targetOperations: [CREATE]
            template:
              type: condition
              condition: {cond: Gt, dataRef: {from: current, path: /spec/containers/0/resources/limits/memory}, value: {string: 4Gi}, message: too large}
  flags: --subresource resize
  resource: {spec: {containers: &64gi [{name: app, image: app, resources: {limits: {cpu: 1, memory: 64Gi}}}]}}
  old: {spec: {containers: &1gi [{name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}
  denied: too large
  codes: [difference]

- name: a Pod that is too large already may not grow further
  policies: [*at-most-4gi]
  flags: --subresource resize
  resource: {spec: {containers: *64gi}}
  old: {spec: {containers: &8gi [{name: app, image: app, resources: {limits: {cpu: 1, memory: 8Gi}}}]}}
  denied: too large
  codes: [difference]

- name: but it may shrink
  policies: [*at-most-4gi]
  flags: --subresource resize
  resource: {spec: {containers: *8gi}}
  old: {spec: {containers: *64gi}}
  patch: []
  codes: [difference]

- name: and it may get more of another resource
  policies: [*at-most-4gi]
  flags: --subresource resize
  resource: {spec: {containers: &more-cpu [{name: app, image: app, resources: {limits: {cpu: 2, memory: 8Gi}}}]}}
  old: {spec: {containers: *8gi}}
  patch: []
  codes: [difference]

- name: and a larger request, if the check is of limits
  policies:
    - *at-most-4gi
    - {kind: ModRule, spec: {type: Reject, match: [{select: &limits '$.spec.containers[*].resources.limits.memory', matchRegex: '^([5-9]|[1-9][0-9])Gi$'}]}}
    - &only-3gi {kind: ModRule, spec: {type: Reject, match: [{select: *limits, matchValues: [3Gi], matchFor: All, negate: true}]}}
  flags: --subresource resize
  resource: {spec: {containers: [{name: app, image: app, resources: {requests: {memory: 2Gi}, limits: {memory: 8Gi}}}]}}
  old: {spec: {containers: [{name: app, image: app, resources: {requests: {memory: 1Gi}, limits: {memory: 8Gi}}}]}}
  patch: []
  codes: [difference]

- name: an amount that a check reads may not grow if no amount is found that passes
  policies: [*only-3gi]
  flags: --subresource resize
  resource: {spec: {containers: *64gi}}
  old: {spec: {containers: *8gi}}
  denied: rejected by the following ModRule

- name: one that it does not read may
  policies:
    - *only-3gi
    - &in-list
      kind: ClusterValidatePolicy
      spec:
        resourceSelectors: [{apiVersion: v1, kind: Pod}]
        validateRules:
          - targetOperations: [CREATE]
            template:
              type: condition
              condition: {affectMode: allow, cond: In, dataRef: {from: current, path: /spec/containers/0/resources/limits/memory}, value: {stringSlice: [2Gi, 3Gi]}, message: not listed}
    - {kind: ModRule, spec: {type: Reject, match: [{select: $.spec..image, matchValue: app}]}}
  flags: --subresource resize
  resource: {spec: {containers: *more-cpu}}
  old: {spec: {containers: *8gi}}
  patch: []

- name: a kinitiras list of amounts refuses a larger excess
  policies: [*in-list]
  flags: --subresource resize
  resource: {spec: {containers: *64gi}}
  old: {spec: {containers: *8gi}}
  denied: not listed

- name: so does a regex of the amounts that are allowed
  policies: [&by-regex {kind: ModRule, spec: {type: Reject, match: [{select: *limits, matchRegex: '^([0-9]+Mi|[1-4]Gi)$', matchFor: All, negate: true}]}}]
  flags: --subresource resize
  resource: {spec: {containers: [&a64 {name: a, image: app, resources: {limits: {memory: 64Gi}}}, &b1 {name: b, image: app, resources: {limits: {memory: 1Gi}}}]}}
  old: &a8-b1 {spec: {containers: [&a8 {name: a, image: app, resources: {limits: {memory: 8Gi}}}, *b1]}}
  denied: rejected by the following ModRule

- name: and it refuses an excess in another container
  policies: [*by-regex]
  flags: --subresource resize
  resource: &a8-b64 {spec: {containers: [*a8, {name: b, image: app, resources: {limits: {memory: 64Gi}}}]}}
  old: *a8-b1
  denied: rejected by the following ModRule

- name: as a list of values does
  policies: [&by-values {kind: ModRule, spec: {type: Reject, match: [{select: *limits, matchValues: [1Gi, 2Gi], matchFor: All, negate: true}]}}]
  flags: --subresource resize
  resource: *a8-b64
  old: *a8-b1
  denied: rejected by the following ModRule

- name: and a CUE program
  policies:
    - &by-cue
      kind: ClusterValidatePolicy
      spec:
        validateRules:
          - targetOperations: [CREATE]
            cue: |
              object: _ @tag(object)
              validate: reason: "not listed"
              validate: valid: len([for each in object.spec.containers if each.resources.limits.memory !~ "^[1-4]Gi$" {each}]) == 0
  flags: --subresource resize
  resource: *a8-b64
  old: *a8-b1
  denied: not listed

- name: they all let an excess shrink, and another container grow to what is allowed
  policies: [*by-regex, *by-values, *by-cue]
  flags: --subresource resize
  resource: {spec: {containers: [*a8, {name: b, image: app, resources: {limits: {memory: 2Gi}}}]}}
  old: {spec: {containers: [*a64, *b1]}}
  patch: []

- name: an amount that was allowed may not shrink to one that is not
  policies: [*by-values]
  flags: --subresource resize
  resource: {spec: {containers: [*a8, {name: b, image: app, resources: {limits: {memory: 512Mi}}}]}}
  old: *a8-b1
  denied: rejected by the following ModRule

- name: a Pod may grow towards a minimum
  policies: [&minimum {kind: ModRule, spec: {type: Reject, match: [{select: *limits, matchRegex: '^[0-9]Gi$'}]}}]
  flags: --subresource resize
  resource: {spec: {containers: *8gi}}
  old: {spec: {containers: *1gi}}
  patch: []

- name: and not shrink away from it
  policies: [*minimum]
  flags: --subresource resize
  resource: {spec: {containers: *1gi}}
  old: {spec: {containers: *8gi}}
  denied: rejected by the following ModRule

- name: a limit may not grow if it is at fault together with its request
  policies:
    - kind: ModRule
      spec:
        type: Reject
        match: [{select: *limits, matchRegex: '^(8|64)Gi$'}, {select: '$.spec.containers[*].resources.requests.memory', matchValue: 2Gi}]
  flags: --subresource resize
  resource: {spec: {containers: [{name: app, image: app, resources: {requests: {memory: 2Gi}, limits: {memory: 64Gi}}}]}}
  old: {spec: {containers: [{name: app, image: app, resources: {requests: {memory: 2Gi}, limits: {memory: 8Gi}}}]}}
  denied: rejected by the following ModRule

- name: maximum-resources lets a resize lower an excess, and raise another amount
  policies: [&maximum {kind: ClusterTemplatePolicy, spec: {template: maximum-resources, parameters: {maximum: {cpu: 2, memory: 4Gi}}}}]
  flags: --subresource resize
  resource: {spec: {containers: *more-cpu}}
  old: {spec: {containers: *64gi}}
  patch: []

- name: but not raise the excess
  policies: [*maximum]
  flags: --subresource resize
  resource: {spec: {containers: *64gi}}
  old: {spec: {containers: *8gi}}
  denied: container app has a limit of 64Gi for memory

- name: nor move it to another container
  policies: [*maximum]
  flags: --subresource resize
  resource: {spec: {containers: [*a8, {name: b, image: app, resources: {limits: {memory: 8Gi}}}]}}
  old: {spec: {containers: [*a64, *b1]}}
  denied: container b has a limit of 8Gi for memory

- name: a Kyverno pattern refuses a resize
  rules: [&pattern {validate: {pattern: {spec: {containers: [{resources: {limits: {memory: 512Mi-4Gi}}}]}}}}]
  flags: --subresource resize
  resource: {spec: {containers: *64gi}}
  old: {spec: {containers: *8gi}}
  denied: failed at path /spec/containers/0/resources/limits/memory/

- name: it lets a Pod that is too large shrink
  rules: [*pattern]
  flags: --subresource resize
  resource: {spec: {containers: *8gi}}
  old: {spec: {containers: *64gi}}
  patch: []

- name: a Pod that is too small already may not shrink further
  rules: [{validate: {pattern: {spec: {containers: [{resources: {limits: {memory: '>=16Gi'}}}]}}}}]
  flags: --subresource resize
  resource: {spec: {containers: *1gi}}
  old: {spec: {containers: *8gi}}
  denied: failed at path

- name: preconditions that keep a check to CREATE do not keep it from a resize
  rules:
    - &on-create
      <<: *pattern
      preconditions: {all: [{key: '{{ request.operation }}', operator: Equals, value: CREATE}]}
  flags: --subresource resize
  resource: {spec: {containers: *64gi}}
  old: {spec: {containers: *1gi}}
  denied: failed at path

- name: a rule with preconditions tolerates the old fault there
  rules: [*on-create]
  flags: --subresource resize
  resource: {spec: {containers: *more-cpu}}
  old: {spec: {containers: *8gi}}
  patch: []

- name: a rule can exclude the subresource
  rules: [{<<: *pattern, exclude: {resources: {kinds: [Pod/resize]}}}]
  flags: --subresource resize
  resource: {spec: {containers: *64gi}}
  old: {spec: {containers: *1gi}}
  patch: []

- name: a lock holds there too
  rules: [{match: {resources: {kinds: [Pod], operations: [UPDATE]}}, validate: {message: frozen, deny: {}}}]
  flags: --subresource resize
  resource: {spec: {containers: *8gi}}
  old: {spec: {containers: *1gi}}
  denied: frozen

- name: a rule that only keeps others from creating Pods does not keep them from debugging
  rules: [{match: {resources: {kinds: [Pod], operations: [CREATE]}}, validate: {deny: {}}}]
  flags: --subresource ephemeralcontainers
  resource: {spec: {ephemeralContainers: [*good]}}
  old: {}
  patch: []

- name: a rule that reads the subresource runs as written
  rules:
    - preconditions: {all: [{key: "{{ request.subResource || '' }}", operator: Equals, value: ephemeralcontainers}]}
      validate: {pattern: {metadata: {labels: {debuggable: 'true'}}}}
  flags: --subresource ephemeralcontainers
  resource: {spec: {ephemeralContainers: [*good]}}
  old: {}
  denied: failed at path /metadata/labels/debuggable/

- name: a new debugger does without the mount of a volume that the Pod is too old to have
  rules:
    - mutate:
        patchStrategicMerge:
          spec:
            volumes: [{name: certificates, emptyDir: {}}]
            ephemeralContainers: [{(name): '*', tty: true, volumeMounts: [{name: certificates, mountPath: /tls}]}]
  flags: --subresource ephemeralcontainers
  resource: {spec: {ephemeralContainers: [*earlier, *good]}}
  old: {spec: {ephemeralContainers: [*earlier]}}
  has: {/spec/ephemeralContainers/0/tty: null, /spec/ephemeralContainers/1/tty: true, /spec/ephemeralContainers/1/volumeMounts/0: null}
  warns: a change to /spec/ephemeralContainers was left out

- name: deletion-protection refuses the eviction of a protected Pod
  policies: [&protection {kind: ClusterTemplatePolicy, spec: {template: deletion-protection, parameters: {kinds: [Pod]}}}]
  flags: --subresource eviction
  resource: &eviction {apiVersion: policy/v1, kind: Eviction, metadata: {labels: null}, spec: null}
  cluster: &protected [{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default, labels: {stile.dev/protected: 'true'}}}]
  denied: Pod web is protected from deletion

- name: and not that of another Pod
  policies: [*protection]
  flags: --subresource eviction
  resource: *eviction
  cluster: [{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default}}]
  patch: []

- name: a waiver for the Pod lets it be evicted
  policies:
    - *protection
    - {kind: PolicyWaiver, spec: {policies: [{kind: ClusterTemplatePolicy, name: p0}], objects: [{kind: Pod, name: web}], reason: moving}}
  flags: --subresource eviction
  resource: *eviction
  cluster: *protected
  patch: []

- name: a ModRule against deletion holds for an eviction
  policies: [{kind: ModRule, spec: {type: Reject, admissionOperations: [DELETE], match: [{select: '$.metadata.labels["stile.dev/protected"]'}]}}]
  flags: --subresource eviction
  resource: *eviction
  cluster: *protected
  denied: rejected by the following ModRule

- name: so does a rule whose conditions name DELETE
  rules:
    - validate:
        message: stays
        deny: {conditions: {all: [{key: '{{ request.operation }}', operator: Equals, value: DELETE}]}}
  flags: --subresource eviction
  resource: *eviction
  cluster: *protected
  denied: stays

- name: a rule about who may delete does not block a drain
  spec: {background: false}
  rules: [{match: {resources: {kinds: [Pod], operations: [DELETE]}}, exclude: {subjects: [{kind: Group, name: admins}]}, validate: {deny: {}}}]
  flags: --subresource eviction --as autoscaler
  resource: *eviction
  cluster: *protected
  patch: []

- name: nor does a check of content that happens to run on DELETE
  policies: [{kind: ModRule, spec: {type: Reject, admissionOperations: [CREATE, DELETE], match: [{select: $.metadata.labels.team, negate: true}]}}]
  flags: --subresource eviction
  resource: *eviction
  cluster: *protected
  patch: []
  codes: [blocks-delete]
