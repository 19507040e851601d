# Refuses to delete a Namespace that is annotated example.com/protected.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata:
  name: protect-namespaces
spec:
  resourceSelectors:
    - apiVersion: v1
      kind: Namespace
  validateRules:
    - targetOperations: [DELETE]
      template:
        type: condition
        condition:
          cond: Exist
          dataRef: {from: current, path: /metadata/annotations/example.com~1protected}
          message: remove the annotation example.com/protected first
