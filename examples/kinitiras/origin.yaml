# Sets fields of a Deployment's pod spec.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: placement
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
  overrideRules:
    - overriders:
        origin:
          - type: nodeSelector
            operation: add
            nodeSelector: {kubernetes.io/os: linux}
          - type: hostNetwork
            hostNetwork: false
