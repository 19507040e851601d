# Keeps fewer old ReplicaSets for the Deployments of the front end.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: short-history
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      labelSelector:
        matchLabels:
          tier: front
  overrideRules:
    - overriders:
        plaintext:
          - op: add
            path: /spec/revisionHistoryLimit
            value: 3
