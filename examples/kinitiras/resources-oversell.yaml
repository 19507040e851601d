# Requests a share of the limits. Policies run by name, so this one sees what `limits` has set.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: oversell
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
  overrideRules:
    - overriders:
        template:
          type: resourcesOversell
          containers: ['*']
          resourcesOversell: {cpuFactor: '0.2', memoryFactor: '0.5'}
