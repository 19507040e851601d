# Requests that Kubernetes needs in order to replace and remove what policies find fault with.
# The cases are one list, so that they can share anchors.
- name: a ReplicaSet that fails checks in every dialect can be scaled down
  policies:
    - &modrule {kind: ModRule, spec: {type: Reject, match: [{select: $.spec..image, matchValue: bad}]}}
    - kind: ClusterValidatePolicy
      spec: {validateRules: [{cue: 'validate: valid: false'}]}
  rules:
    - &with-preconditions
      preconditions: {all: [{key: '{{ request.operation }}', operator: NotEquals, value: DELETE}]}
      validate: {pattern: {spec: {containers: [{image: '!bad'}]}}}
  resource:
    <<: &replica-set {apiVersion: apps/v1, kind: ReplicaSet}
    metadata: {annotations: {deployment.kubernetes.io/desired-replicas: '3'}}
    spec: &one {containers: null, replicas: 1, template: &bad {spec: {containers: [{name: app, image: bad}]}}}
  old: {<<: *replica-set, spec: &two {containers: null, replicas: 2, template: *bad}}
  patch: []

- name: no mutation can fail that update
  rules: [{match: {resources: {kinds: [ReplicaSet]}}, mutate: {patchStrategicMerge: {metadata: {labels: {a: '{{ request.object.missing }}'}}}}}]
  resource: {<<: *replica-set, spec: *one}
  old: {<<: *replica-set, spec: *two}
  patch: []

- name: scaling down does not cover another change
  rules: [*with-preconditions]
  resource: {<<: *replica-set, spec: *one}
  old: {<<: *replica-set, spec: {containers: null, replicas: 2, template: {spec: {containers: [{name: app, image: good}]}}}}
  denied: autogen-r0

- name: a bare ReplicaSet that fails cannot be scaled up
  rules: [*with-preconditions]
  resource: {<<: *replica-set, spec: *two}
  old: {<<: *replica-set, spec: *one}
  denied: autogen-r0

- name: a Deployment may scale its old ReplicaSet up, and annotate it
  policies: [*modrule]
  rules: [*with-preconditions]
  resource:
    <<: *replica-set
    metadata: {annotations: {note: x}, ownerReferences: &owners [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]}
    spec: *two
  old: {<<: *replica-set, metadata: &owned {ownerReferences: *owners}, spec: *one}
  patch: []

- name: a check of the number of replicas still judges that
  rules: [{match: {resources: {kinds: [ReplicaSet]}}, validate: {pattern: {spec: {replicas: <2}}}}]
  resource: {<<: *replica-set, metadata: *owned, spec: *two}
  old: {<<: *replica-set, metadata: *owned, spec: *one}
  denied: failed at path /spec/replicas/
  codes: [scale-bypass]

- name: a forged owner does not get a new ReplicaSet in
  rules: [*with-preconditions]
  flags: --as mallory
  resource: {<<: *replica-set, metadata: *owned, spec: *one}
  denied: autogen-r0

- name: the copy of a Pod rule leaves the Deployment controller's ReplicaSets alone
  rules: [*with-preconditions]
  flags: &deployment-controller --as system:serviceaccount:kube-system:deployment-controller
  resource: {<<: *replica-set, metadata: *owned, spec: *one}
  patch: []

- name: a rule that names ReplicaSets does not
  rules: [{match: {resources: {kinds: [ReplicaSet]}}, validate: {deny: {}}}]
  flags: *deployment-controller
  resource: {<<: *replica-set, metadata: *owned, spec: *one}
  denied: rule r0 failed
  codes: [difference]

- name: a Deployment that fails checks can be scaled to zero
  policies: [*modrule]
  rules: [*with-preconditions]
  resource: {<<: &deployment {apiVersion: apps/v1, kind: Deployment}, spec: &none {containers: null, replicas: 0, template: *bad}}
  old: {<<: *deployment, spec: *two}
  patch: []

- name: but not below a minimum, however the rule reads it
  rules:
    - match: {resources: {kinds: [Deployment]}}
      context: [{name: wanted, variable: {jmesPath: request.object.spec}}]
      validate: {message: too few, deny: {conditions: {all: [{key: '{{ wanted.replicas }}', operator: LessThan, value: 2}]}}}
  resource: {<<: *deployment, spec: *none}
  old: {<<: *deployment, spec: *two}
  denied: too few
  codes: [blocks-delete, scale-bypass]

- name: a check of content that runs only on UPDATE lets it be scaled down too, in every dialect
  policies: &on-update
    - kind: ClusterValidatePolicy
      spec:
        validateRules:
          - targetOperations: [UPDATE]
            template:
              type: condition
              condition: {cond: Equal, dataRef: {from: current, path: /spec/template/spec/containers/0/image}, value: {string: bad}, message: bad image}
    - {kind: ModRule, spec: {type: Reject, admissionOperations: [UPDATE], match: [{select: $.spec..image, matchValue: bad}]}}
  rules: &updated
    - match: {resources: {kinds: [Deployment, StatefulSet, ReplicaSet], operations: [UPDATE]}}
      validate: {pattern: {spec: {template: {spec: {containers: [{image: '!bad'}]}}}}}
  resource: {<<: *deployment, spec: *one}
  old: {<<: *deployment, spec: *two}
  patch: []

- name: and a StatefulSet to zero
  policies: *on-update
  rules: *updated
  resource: {<<: &stateful-set {apiVersion: apps/v1, kind: StatefulSet}, spec: *none}
  old: {<<: *stateful-set, spec: *two}
  patch: []

- name: but not up
  policies: *on-update
  resource: {<<: *deployment, spec: *two}
  old: {<<: *deployment, spec: *one}
  denied: bad image

- name: a ModRule that refuses every update of a kind refuses that one
  policies: [{kind: ModRule, spec: {type: Reject, admissionOperations: [UPDATE], match: [{select: $.kind, matchValue: Deployment}]}}]
  resource: {<<: *deployment, spec: *one}
  old: {<<: *deployment, spec: *two}
  denied: rejected by the following ModRule

- name: so does a check of updates that reads the requester
  policies:
    - kind: ClusterValidatePolicy
      spec:
        validateRules:
          - targetOperations: [UPDATE]
            cue: |
              object: _ @tag(object)
              request: _ @tag(request)
              validate: reason: "ask the boss"
              validate: valid: request.userInfo.username == "boss" || object.spec.template.spec.containers[0].image != "bad"
  flags: --as mallory
  resource: {<<: *deployment, spec: *one}
  old: {<<: *deployment, spec: *two}
  denied: ask the boss

- name: the garbage collector orphans a ReplicaSet that fails checks
  policies: *on-update
  rules: [*with-preconditions]
  flags: &as-collector --as system:serviceaccount:kube-system:generic-garbage-collector
  resource: {<<: *replica-set, spec: *one}
  old: {<<: *replica-set, metadata: *owned, spec: *one}
  patch: []

- name: and a Pod, in every dialect
  policies: &no-bad-pods
    - *modrule
    - &cue
      kind: ClusterValidatePolicy
      spec: {validateRules: [{cue: "object: _ @tag(object)\nvalidate: valid: object.spec.containers[0].image != \"bad\""}]}
  rules: [*with-preconditions]
  flags: *as-collector
  resource: *bad
  old: {<<: *bad, metadata: *owned}
  patch: []
  codes: [blocks-delete]

- name: so does a controller that runs under another name
  policies: *no-bad-pods
  flags: --as admin
  resource: *bad
  old: {<<: *bad, metadata: *owned}
  patch: []
  codes: [blocks-delete]

- name: but only a known one gives it an owner
  policies: *no-bad-pods
  flags: --as mallory
  resource: {<<: *bad, metadata: *owned}
  old: *bad
  denied: rejected by the following ModRule
  codes: [blocks-delete]

- name: nor may a controller change more than metadata
  policies: *no-bad-pods
  flags: *as-collector
  resource: {spec: {containers: [{name: app, image: bad}], activeDeadlineSeconds: 5}}
  old: {<<: *bad, metadata: *owned}
  denied: rejected by the following ModRule
  codes: [blocks-delete]

- name: a check that the update itself would break still judges it
  policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.metadata.ownerReferences[*].kind', negate: true}]}}]
  flags: *as-collector
  old: {metadata: *owned}
  denied: rejected by the following ModRule

- name: a controller adopts, tracks, labels and annotates a Pod that fails checks
  policies:
    - *modrule
    - *cue
    - &team {kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.labels.team, matchValue: shop, negate: true}]}}
  flags: &as-job-controller --as system:serviceaccount:kube-system:job-controller
  resource: {<<: *bad, metadata: {<<: *owned, finalizers: [batch.kubernetes.io/job-tracking], labels: {index: '0'}, annotations: {index: '0'}}}
  old: *bad
  patch: []
  codes: [blocks-delete]

- name: a check of the very label still judges that
  policies: [*team]
  flags: *as-job-controller
  resource: {metadata: {labels: {team: other}}}
  old: {}
  denied: rejected by the following ModRule

- name: a Pod that fails checks is told its Node, and gets what a mutation copies from there
  policies: &with-a-node-reader
    - *modrule
    - *cue
    - *team
    - kind: ModRule
      spec:
        type: Patch
        match: [{select: $.syntheticRefs.node.metadata.name}]
        patch: [{op: add, path: /metadata/labels/node, value: '{{ .Target.syntheticRefs.node.metadata.name }}'}]
  rules: [*with-preconditions]
  cluster: &node [{apiVersion: v1, kind: Node, metadata: {name: n1}}]
  resource: {<<: *bad, metadata: &told {annotations: {ref.kubemod.io/inject-node-ref: 'true', ref.kubemod.io/nodename: n1}}}
  old: {<<: *bad, metadata: &asks {annotations: {ref.kubemod.io/inject-node-ref: 'true'}}}
  has: {/metadata/labels/node: n1}
  codes: [blocks-delete]

- name: that annotation does not cover a label that a check reads
  policies: *with-a-node-reader
  cluster: *node
  resource: {metadata: {<<: *told, labels: {team: other}}}
  old: {metadata: *asks}
  denied: rejected by the following ModRule
  codes: [blocks-delete]

- name: nor a change to the spec
  policies: *with-a-node-reader
  cluster: *node
  resource: {metadata: *told, spec: {containers: [{name: app, image: bad}], activeDeadlineSeconds: 5}}
  old: {<<: *bad, metadata: *asks}
  denied: rejected by the following ModRule
  codes: [blocks-delete]

- name: nor is it anything special on a Pod that is bound
  policies: *with-a-node-reader
  cluster: *node
  resource: {metadata: *told, spec: &bound {containers: [{name: app, image: bad}], nodeName: n1}}
  old: {metadata: *asks, spec: *bound}
  denied: rejected by the following ModRule
  codes: [blocks-delete]

- name: a CronJob that fails a check can be suspended
  policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchValue: CronJob}, {select: $.spec..image, matchValue: bad}]}}]
  resource: {<<: &cron-job {apiVersion: batch/v1, kind: CronJob}, spec: {containers: null, suspend: true, jobTemplate: &job {spec: {template: *bad}}}}
  old: {<<: *cron-job, spec: {containers: null, jobTemplate: *job}}
  patch: []

- name: the kubelet removes a terminating Pod, in every dialect
  policies: &no-deletion
    - {kind: ModRule, spec: {type: Reject, admissionOperations: [DELETE], match: [{select: $.kind, matchValue: Pod}]}}
    - {kind: ClusterValidatePolicy, spec: {validateRules: [{targetOperations: [DELETE], cue: 'validate: valid: false'}]}}
    - {kind: ClusterTemplatePolicy, spec: {template: deletion-protection, parameters: {kinds: [Pod], selector: {}}}}
  flags: &kubelet-deletes --operation DELETE --as system:node:a --as-group system:nodes
  resource: &terminating {metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}}
  patch: []

- name: and a mirror Pod
  policies: *no-deletion
  flags: *kubelet-deletes
  resource: &mirror {metadata: {annotations: {kubernetes.io/config.mirror: abc}}}
  patch: []

- name: nobody else gets to force a deletion that way
  policies: *no-deletion
  flags: --operation DELETE --as mallory
  resource: *terminating
  denied: is protected from deletion

- name: the garbage collector finishes a deletion
  policies: *no-deletion
  flags: &collector --operation DELETE --as system:serviceaccount:kube-system:generic-garbage-collector
  resource: *terminating
  patch: []

- name: but starts none of a protected object
  policies: *no-deletion
  flags: *collector
  denied: is protected from deletion

- name: the collector of Pods removes one whose Node has gone
  policies: *no-deletion
  flags: --operation DELETE --as system:serviceaccount:kube-system:pod-garbage-collector
  patch: []

- name: a controller deletes a Pod that fails a check of content
  policies: [{kind: ModRule, spec: {type: Reject, admissionOperations: [CREATE, DELETE], match: [{select: $.metadata.labels.team, negate: true}]}}]
  flags: --operation DELETE --as system:serviceaccount:kube-system:replicaset-controller
  patch: []
  codes: [blocks-delete]

- name: a Kyverno rule leaves a kubelet's mirror Pod alone
  rules: [&needs-a-team {match: {resources: {kinds: ['*']}}, validate: {pattern: {metadata: {labels: {team: '?*'}}}}}]
  flags: &kubelet --as system:node:a --as-group system:nodes
  resource: *mirror
  patch: []

- name: but not a Pod that would run
  rules: [*needs-a-team]
  flags: *kubelet
  denied: failed at path /metadata/labels/team/

- name: a rule that names the Nodes as its subjects runs for them
  spec: {background: false}
  rules: [{<<: *needs-a-team, match: {resources: {kinds: [Pod]}, subjects: [{kind: Group, name: 'system:nodes'}]}}]
  flags: *kubelet
  resource: *mirror
  denied: failed at path /metadata/labels/team/

- name: a kubelet's Node is mutated, and not checked
  rules:
    - {match: &nodes {resources: {kinds: [Node]}}, mutate: {patchStrategicMerge: {metadata: {labels: {pool: a}}}}}
    - {<<: *needs-a-team, match: *nodes}
  flags: *kubelet
  resource: {kind: Node, spec: null}
  has: {/metadata/labels/pool: a}

- name: a ClusterPolicy leaves the ConfigMaps of kube-public alone
  rules: [*needs-a-team]
  resource: &cluster-info {kind: ConfigMap, metadata: {name: cluster-info, namespace: kube-public}, spec: null}
  patch: []

- name: unless it names that namespace
  rules: [{<<: *needs-a-team, match: {resources: {kinds: [ConfigMap], namespaces: [kube-public]}}}]
  resource: *cluster-info
  denied: failed at path /metadata/labels/team/

- name: a Pod is judged there as anywhere
  rules: [*needs-a-team]
  resource: {metadata: {namespace: kube-public}}
  denied: failed at path /metadata/labels/team/
