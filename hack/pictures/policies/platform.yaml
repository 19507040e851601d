apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: require-team}
spec:
  rules:
    - name: team-label
      match: {any: [{resources: {kinds: [Deployment]}}]}
      validate:
        failureAction: Enforce
        message: add a team label
        pattern: {metadata: {labels: {team: "?*"}}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: high-availability}
spec:
  rules:
    - name: two-replicas
      match: {any: [{resources: {kinds: [Deployment], namespaces: ["prod-*"]}}]}
      validate:
        failureAction: Audit
        message: production needs two replicas
        pattern: {spec: {replicas: ">=2"}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: short-history}
spec:
  rules:
    - name: three-revisions
      match: {any: [{resources: {kinds: [Deployment], selector: {matchLabels: {tier: front}}}}]}
      mutate:
        patchStrategicMerge: {spec: {revisionHistoryLimit: 3}}
