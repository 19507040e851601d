# Labels each Pod with the cost centre of its Namespace, if that has one.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: cost-centre
spec:
  resourceSelectors:
    - apiVersion: v1
      kind: Pod
  overrideRules:
    - targetOperations: [CREATE]
      overriders:
        template:
          type: labels
          path: cost-centre
          valueRef:
            from: k8s
            k8s: {apiVersion: v1, kind: Namespace, name: '{{metadata.namespace}}'}
            path: /metadata/labels/cost-centre
