apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: background
policies: [../background]
cluster:
  - {apiVersion: v1, kind: Secret, metadata: {name: registry, namespace: platform}, stringData: {token: example}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, labels: {example.com/config: settings}}
    spec: {template: {spec: {containers: [{name: app, image: "app:1"}]}}}
cases:
  - name: a team's namespace gets its objects
    resource: &shop {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales}}}
    expect:
      generated:
        - apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata: {name: deny-ingress, namespace: shop}
          spec: {podSelector: {}, policyTypes: [Ingress]}
        - apiVersion: v1
          kind: ResourceQuota
          metadata: {name: default, namespace: shop, labels: {team: sales}}
          spec: {hard: {pods: "20"}}
        - {apiVersion: v1, kind: Secret, metadata: {name: registry, namespace: shop}, stringData: {token: example}}
  - name: without its team it loses those that are synchronized
    resource: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    request: {oldObject: *shop}
    expect:
      generated: []
      deleted: [NetworkPolicy shop/deny-ingress, Secret shop/registry]
  - name: a change of a ConfigMap restarts its Deployments
    resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop, resourceVersion: "7"}, data: {a: new}}
    request:
      oldObject: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {a: old}}
    expect:
      targets:
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: shop, labels: {example.com/config: settings}}
          spec:
            template:
              metadata: {annotations: {example.com/config-version: "7"}}
              spec: {containers: [{name: app, image: "app:1"}]}
  - name: a write that leaves its data alone does not
    resource: *settings
    request: {operation: UPDATE}
    expect: {targets: []}
  - name: a project's namespace gets its settings
    resource: {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {project: radar}}}
    expect:
      generated: [{apiVersion: v1, kind: ConfigMap, metadata: {name: project, namespace: lab}, data: {name: radar}}]
