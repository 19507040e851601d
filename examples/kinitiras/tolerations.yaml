# Lets new Pods run on spot nodes.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: spot-nodes
spec:
  resourceSelectors:
    - apiVersion: v1
      kind: Pod
  overrideRules:
    - targetOperations: [CREATE]
      overriders:
        template:
          type: tolerations
          tolerations:
            - {key: example.com/spot, operator: Exists, effect: NoSchedule}
