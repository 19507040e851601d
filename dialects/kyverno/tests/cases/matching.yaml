name: a controller's copy reads the controller's namespace, however the path is spelt
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: 
        metadata:
          labels:
            a: '{{ request.object.metadata.namespace }}'
            b: '{{ request.object.metadata."namespace" }}'
            c: '{{ request.object.metadata | namespace }}'
            d: "{{ join('-', request.object.metadata.[namespace, labels.app || 'none']) }}"
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
has: {/spec/template/metadata/labels: {a: shop, b: shop, c: shop, d: shop-none}}
codes: [difference]
---
name: its pattern judges the controller's namespace
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {pattern: {metadata: {namespace: '!shop'}}}
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
denied: failed at path /metadata/namespace/
codes: [difference]
---
name: a condition on the namespace picks the controllers in it
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {pattern: {metadata: {(namespace): shop}, spec: {hostname: a}}}
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
denied: failed at path /spec/template/spec/hostname/
codes: [difference]
---
name: and spares the others
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {pattern: {metadata: {(namespace): bank, =(labels): {a: b}}, spec: {hostname: a}}}
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
patch: []
codes: [difference]
---
name: also in a merge
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      patchStrategicMerge: {metadata: {(namespace): shop, labels: {a: b}}}
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
patch: [{op: add, path: /spec/template/metadata, value: {labels: {a: b}}}]
codes: [difference]
---
name: a loop's pattern for the whole Pod is for the template
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {foreach: [{list: request.object.spec.containers, elementScope: false, pattern: {spec: {hostname: '{{element.name}}'}}}]}
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {hostname: a, containers: [{name: a}]}}}}
patch: []
---
name: a copy keeps the order of a loop
rules:
  - match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach: [{list: '`["a", "b"]`', order: Ascending, patchStrategicMerge: {spec: {hostname: '{{element}}'}}}]
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
has: {/spec/template/spec/hostname: b}
---
name: a custom kind with the name of a controller gets no copy
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: 'StatefulSet'}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Enforce, pattern: {spec: {hostname: a}}}}]}
resource: {apiVersion: apps.example.com/v1, kind: StatefulSet, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
patch: []
---
name: unless the annotation gives its group
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: 'apps.example.com/StatefulSet'}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Enforce, pattern: {spec: {hostname: a}}}}]}
resource: {apiVersion: apps.example.com/v1, kind: StatefulSet, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
denied: autogen-r
---
name: a ReplicationController gets one
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: 'all'}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Enforce, pattern: {spec: {hostname: a}}}}]}
resource: {kind: ReplicationController, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
denied: autogen-r
---
name: a CronJob with its group keeps the place of its template
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: 'batch/v1/CronJob'}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Enforce, pattern: {spec: {hostname: a}}}}]}
resource: {apiVersion: batch/v1, kind: CronJob, spec: {containers: null, jobTemplate: {spec: {template: {spec: {hostname: b}}}}}}
denied: failed at path /spec/jobTemplate/spec/template/spec/hostname/
---
name: an override that names no namespace covers those that the ones before it leave
spec: {validationFailureAction: Audit, validationFailureActionOverrides: [{action: Audit, namespaces: [lab]}, {action: Enforce}]}
rules: [{validate: {message: refused, deny: {}}}]
denied: refused
codes: [difference]
---
name: a role exempts those who are bound to it
spec: {background: false}
rules: [{exclude: {clusterRoles: ['team:view']}, validate: {message: refused, deny: {}}}]
flags: --as ann
cluster: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: 'team:view'}, subjects: [{kind: User, name: ann}]}]
patch: []
codes: [difference]
---
name: a wildcard in a role exempts nobody
spec: {background: false}
rules: [{exclude: {clusterRoles: ['team:*']}, validate: {message: refused, deny: {}}}]
flags: --as ann
cluster: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: 'team:view'}, subjects: [{kind: User, name: ann}]}]
denied: refused
codes: [difference, never-matches]
