# Three synchronized objects for each namespace of a team, and the right to write them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: generating
  labels: {stile.dev/aggregate-to-background: "true"}
rules:
  - apiGroups: ["", networking.k8s.io]
    resources: [networkpolicies, resourcequotas, secrets]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: teams}
spec:
  generateExisting: true
  rules:
    - name: deny-ingress
      match: &teams
        any: [{resources: {kinds: [Namespace], names: ["team-*"]}}]
      generate:
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        namespace: "{{ request.object.metadata.name }}"
        name: deny-ingress
        synchronize: true
        data:
          spec: {podSelector: {}, policyTypes: [Ingress]}
    - name: quota
      match: *teams
      generate:
        apiVersion: v1
        kind: ResourceQuota
        namespace: "{{ request.object.metadata.name }}"
        name: default
        synchronize: true
        data:
          spec:
            hard: {pods: "20"}
    - name: registry
      match: *teams
      generate:
        apiVersion: v1
        kind: Secret
        namespace: "{{ request.object.metadata.name }}"
        name: registry
        synchronize: true
        clone: {namespace: shop, name: registry}
