# Gives every container of a Deployment the same limits.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: limits
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
  overrideRules:
    - overriders:
        template:
          type: resources
          containers: ['*']
          resources:
            limits: {cpu: 1500m, memory: 1Gi}
