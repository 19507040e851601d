# Each rule that matches leaves a key under `ran`.
name: a kubelet's request reaches only the rules that name its group or its user
spec: {background: false}
rules:
  - {match: {resources: {kinds: [Secret]}}, mutate: {patchStrategicMerge: {ran: {plain: 1}}}}
  - {match: {resources: {kinds: [Secret]}, subjects: [{kind: Group, name: 'system:nodes'}]}, mutate: {patchStrategicMerge: {ran: {group: 1}}}}
  - {match: {resources: {kinds: [Secret]}, subjects: [{kind: User, name: 'system:node:*'}]}, mutate: {patchStrategicMerge: {ran: {user: 1}}}}
resource: {kind: Secret, spec: null}
flags: --as system:node:a --as-group system:nodes
has: {/ran: {group: 1, user: 1}}
---
name: a kubelet's Pod is judged if it is no mirror Pod
rules: [{validate: {pattern: {metadata: {name: db}}}}]
flags: --as system:node:a --as-group system:nodes
denied: rule r0 failed at path /metadata/name/
---
name: a kubelet's mirror Pod is not judged
rules: [{validate: {pattern: {metadata: {name: db}}}}]
resource: {metadata: {annotations: {kubernetes.io/config.mirror: abc}}}
flags: --as system:node:a --as-group system:nodes
patch: []
---
name: the annotation of a mirror Pod exempts nobody else
rules: [{validate: {pattern: {metadata: {name: db}}}}]
resource: {metadata: {annotations: {kubernetes.io/config.mirror: abc}}}
flags: --as alice
denied: rule r0 failed at path /metadata/name/
---
name: a kubelet's own Node is changed by a mutation that names Node, and is not checked
rules:
  - {match: {resources: {kinds: [Node]}}, mutate: {patchStrategicMerge: {ran: {named: 1}}}}
  - {match: {resources: {kinds: ['*']}}, mutate: {patchStrategicMerge: {ran: {wild: 1}}}}
  - {match: {resources: {kinds: [Node]}}, validate: {pattern: {metadata: {name: db}}}}
resource: {kind: Node, spec: null}
flags: --as system:node:web --as-group system:nodes
has: {/ran: {named: 1}}
---
name: the Deployment controller's ReplicaSet is not judged by a copy or a wildcard
rules:
  - validate: {pattern: {spec: {hostname: db}}}
  - {match: {resources: {kinds: ['Replica*']}}, validate: {pattern: {metadata: {name: db}}}}
resource: {apiVersion: apps/v1, kind: ReplicaSet, spec: {containers: null, template: {spec: {}}}}
flags: --as system:serviceaccount:kube-system:deployment-controller
patch: []
---
name: a rule that names ReplicaSet judges the Deployment controller's too
rules: [{match: {resources: {kinds: [ReplicaSet]}}, validate: {pattern: {metadata: {name: db}}}}]
resource: {apiVersion: apps/v1, kind: ReplicaSet, spec: {containers: null, template: {spec: {}}}}
flags: --as system:serviceaccount:kube-system:deployment-controller
denied: rule r0 failed at path /metadata/name/
---
name: anybody else's ReplicaSet is judged, whatever owner it claims
rules: [{validate: {pattern: {spec: {hostname: db}}}}]
resource:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: a, controller: true}]}
  spec: {containers: null, template: {spec: {}}}
flags: --as alice
denied: rule autogen-r0 failed at path /spec/template/spec/hostname/
---
name: an Event reaches only the rules that name it with no wildcard
rules:
  - {match: {resources: {kinds: [Event]}}, mutate: {patchStrategicMerge: {ran: {named: 1}}}}
  - {match: {resources: {kinds: ['*', 'Ev*']}}, mutate: {patchStrategicMerge: {ran: {wild: 1}}}}
resource:
  apiVersion: admission.k8s.io/v1
  kind: AdmissionReview
  request:
    uid: a
    operation: CREATE
    kind: {group: '', version: v1, kind: Event}
    resource: {group: '', version: v1, resource: events}
    object: {apiVersion: v1, kind: Event, metadata: {name: a}}
has: {/ran: {named: 1}}
---
name: an APIService reaches only the rules that name it with no wildcard
rules:
  - {match: {resources: {kinds: [APIService]}}, mutate: {patchStrategicMerge: {ran: {named: 1}}}}
  - {match: {resources: {kinds: ['*']}}, mutate: {patchStrategicMerge: {ran: {wild: 1}}}}
resource:
  apiVersion: admission.k8s.io/v1
  kind: AdmissionReview
  request:
    uid: a
    operation: CREATE
    kind: {group: apiregistration.k8s.io, version: v1, kind: APIService}
    resource: {group: apiregistration.k8s.io, version: v1, resource: apiservices}
    object: {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: a}}
has: {/ran: {named: 1}}
---
name: a ConfigMap in kube-public reaches only the rules that name that namespace or are stored there
policies:
  - {kind: Policy, metadata: {namespace: kube-public}, spec: {rules: [{name: r, match: {resources: {kinds: [ConfigMap]}}, mutate: {patchStrategicMerge: {ran: {stored: 1}}}}]}}
rules:
  - {match: {resources: {kinds: [ConfigMap]}}, mutate: {patchStrategicMerge: {ran: {plain: 1}}}}
  - {match: {resources: {kinds: [ConfigMap], namespaces: ['kube-*']}}, mutate: {patchStrategicMerge: {ran: {wild: 1}}}}
  - {match: {resources: {kinds: [ConfigMap], namespaces: [kube-public]}}, mutate: {patchStrategicMerge: {ran: {named: 1}}}}
resource: {kind: ConfigMap, metadata: {namespace: kube-public}, spec: null}
has: {/ran: {stored: 1, named: 1}}
---
name: a Pod in kube-public is judged like any other
rules: [{validate: {pattern: {metadata: {name: db}}}}]
resource: {metadata: {namespace: kube-public}}
denied: rule r0 failed at path /metadata/name/
