name: a Pod that has gained a sidecar is covered once the controller has seen its ReplicaSet
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ModRule, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, rejectMessage: nope, targetNamespaceRegex: '.*', match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[*].image', matchValue: 'app:1'}]}}
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}}
cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}, {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}, status: {observedGeneration: 3}}]
flags: --as system:serviceaccount:kube-system:replicaset-controller
patch: []
---
name: and not while the template may have been another a moment ago
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ModRule, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, rejectMessage: nope, targetNamespaceRegex: '.*', match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[*].image', matchValue: 'app:1'}]}}
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}}
cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}, {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}, status: {observedGeneration: 2}}]
flags: --as system:serviceaccount:kube-system:replicaset-controller
denied: nope
---
name: the waiver of another Deployment does not cover it
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ModRule, name: p1}], objects: [{kind: Deployment, name: e}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, rejectMessage: nope, targetNamespaceRegex: '.*', match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[*].image', matchValue: 'app:1'}]}}
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}}
cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}, {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}, status: {observedGeneration: 3}}]
flags: --as system:serviceaccount:kube-system:replicaset-controller
denied: nope
---
name: nor does that of one in another namespace
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ModRule, name: p1}], objects: [{kind: Deployment, namespace: shop, name: d}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, rejectMessage: nope, targetNamespaceRegex: '.*', match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[*].image', matchValue: 'app:1'}]}}
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}}
cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}, {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}, status: {observedGeneration: 3}}]
flags: --as system:serviceaccount:kube-system:replicaset-controller
denied: nope
---
name: a controller manager may run all its controllers as one user
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ModRule, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, rejectMessage: nope, targetNamespaceRegex: '.*', match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[*].image', matchValue: 'app:1'}]}}
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}}
cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}, {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: r, uid: r, generation: 1, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}, status: {observedGeneration: 0}}]
flags: --as system:kube-controller-manager
patch: []
---
name: a Pod that fails already may get a label
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ModRule, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, rejectMessage: nope, targetNamespaceRegex: '.*', match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[*].image', matchValue: 'app:1'}]}}
resource: {metadata: {labels: {a: b}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}}
cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}, {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}, status: {observedGeneration: 3}}]
old: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}}
flags: --as alice
patch: []
---
name: but may not be given a waived owner
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ModRule, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, rejectMessage: nope, targetNamespaceRegex: '.*', match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[*].image', matchValue: 'app:1'}]}}
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}}
cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}, {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}, status: {observedGeneration: 3}}]
old: {}
flags: --as alice
denied: nope
---
name: where a tenant mutates Pods, Kubernetes' own token volume is covered
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ClusterPolicy, spec: {validationFailureAction: Enforce, rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {message: nope, pattern: {spec: {volumes: [{name: data}]}}}}]}}
  - {kind: ModRule, metadata: {name: tenant, namespace: default}, spec: {type: Patch, match: [{select: $.metadata.name, matchValue: other}], patch: [{op: add, path: /metadata/labels/a, value: b}]}}
resource:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}
  spec: {volumes: [{name: kube-api-access-x, projected: {sources: [{serviceAccountToken: {path: token}}, {configMap: {name: kube-root-ca.crt}}, {downwardAPI: {}}]}}]}
cluster:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}
    spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    status: {observedGeneration: 3}
flags: --as system:serviceaccount:kube-system:replicaset-controller
patch: []
---
name: but not a Secret under a name like it
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ClusterPolicy, spec: {validationFailureAction: Enforce, rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {message: nope, pattern: {spec: {volumes: [{name: data}]}}}}]}}
  - {kind: ModRule, metadata: {name: tenant, namespace: default}, spec: {type: Patch, match: [{select: $.metadata.name, matchValue: other}], patch: [{op: add, path: /metadata/labels/a, value: b}]}}
resource:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}
  spec: {volumes: [{name: kube-api-access-x, projected: {sources: [{secret: {name: s}}, {configMap: {name: kube-root-ca.crt}}, {downwardAPI: {}}]}}]}
cluster:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}
    spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    status: {observedGeneration: 3}
flags: --as system:serviceaccount:kube-system:replicaset-controller
denied: nope
---
name: nor a Node that the template does not name
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ClusterPolicy, spec: {validationFailureAction: Enforce, rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {message: nope, pattern: {spec: {X(nodeName): 'null'}}}}]}}
  - {kind: ModRule, metadata: {name: tenant, namespace: default}, spec: {type: Patch, match: [{select: $.metadata.name, matchValue: other}], patch: [{op: add, path: /metadata/labels/a, value: b}]}}
resource:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}
  spec: {nodeName: master}
cluster:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}
    spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    status: {observedGeneration: 3}
flags: --as system:serviceaccount:kube-system:replicaset-controller
denied: nope
---
name: nor a label that the check reads
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ClusterPolicy, spec: {validationFailureAction: Enforce, rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {message: nope, pattern: {metadata: {labels: {team: shop}}}}}]}}
  - {kind: ModRule, metadata: {name: tenant, namespace: default}, spec: {type: Patch, match: [{select: $.metadata.name, matchValue: other}], patch: [{op: add, path: /metadata/labels/a, value: b}]}}
resource:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}], labels: {team: admin}}
  spec: {}
cluster:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}
    spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    status: {observedGeneration: 3}
flags: --as system:serviceaccount:kube-system:replicaset-controller
denied: nope
---
name: what the check does not read may differ from the template
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ClusterPolicy, spec: {validationFailureAction: Enforce, rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {message: nope, pattern: {metadata: {labels: {team: shop}}}}}]}}
  - {kind: ModRule, metadata: {name: tenant, namespace: default}, spec: {type: Patch, match: [{select: $.metadata.name, matchValue: other}], patch: [{op: add, path: /metadata/labels/a, value: b}]}}
resource:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}], labels: {a: b}}
  spec: {nodeName: master}
cluster:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}
    spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    status: {observedGeneration: 3}
flags: --as system:serviceaccount:kube-system:replicaset-controller
patch: []
---
name: a Pod does not skip a mutation while its template may have been another
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ClusterPolicy, spec: {validationFailureAction: Enforce, rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {hostPID: false}}}}]}}
resource:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}
  spec: {hostPID: true}
cluster:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}
    spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    status: {observedGeneration: 2}
flags: --as system:serviceaccount:kube-system:replicaset-controller
denied: cannot be confirmed yet
---
name: and skips it once the controller has seen its ReplicaSet
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Deployment, name: d}]}}
  - {kind: ClusterPolicy, spec: {validationFailureAction: Enforce, rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {hostPID: false}}}}]}}
resource:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}
  spec: {hostPID: true}
cluster:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, uid: d}, spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: r, uid: r, generation: 3, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d, controller: true}]}
    spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    status: {observedGeneration: 3}
flags: --as system:serviceaccount:kube-system:replicaset-controller
patch: []
