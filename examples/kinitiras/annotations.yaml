# Copies the revision of a Pod's ReplicaSet onto the Pod.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: revision-from-owner
spec:
  resourceSelectors:
    - apiVersion: v1
      kind: Pod
      labelSelector:
        matchExpressions:
          - {key: pod-template-hash, operator: Exists}
  overrideRules:
    - targetOperations: [CREATE]
      overriders:
        template:
          type: annotations
          path: example.com/revision
          valueRef:
            from: owner
            path: /metadata/annotations/deployment.kubernetes.io~1revision
