# Gives each namespace of a team a NetworkPolicy, a quota and a copy of the registry's credentials, and keeps them so.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: new-namespaces
spec:
  generateExisting: true
  rules:
    - name: deny-ingress
      match: &teams
        any:
          - resources:
              kinds: [Namespace]
              selector:
                matchExpressions: [{key: team, operator: Exists}]
      generate:
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        namespace: "{{ request.object.metadata.name }}"
        name: deny-ingress
        synchronize: true
        data:
          spec: {podSelector: {}, policyTypes: [Ingress]}
    # The team's administrator may raise it later, so it is made only once.
    - name: quota
      match: *teams
      generate:
        apiVersion: v1
        kind: ResourceQuota
        namespace: "{{ request.object.metadata.name }}"
        name: default
        data:
          metadata:
            labels: {team: "{{ request.object.metadata.labels.team }}"}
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
        clone: {namespace: platform, name: registry}
