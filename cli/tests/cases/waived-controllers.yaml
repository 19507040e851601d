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
