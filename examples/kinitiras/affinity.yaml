# Has new Pods prefer the cheaper nodes.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: prefer-arm
spec:
  resourceSelectors:
    - apiVersion: v1
      kind: Pod
  overrideRules:
    - targetOperations: [CREATE]
      overriders:
        template:
          type: affinity
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 50
                  preference:
                    matchExpressions:
                      - {key: kubernetes.io/arch, operator: In, values: [arm64]}
