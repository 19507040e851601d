# The least that PolicyReports need in order to be stored and listed. They keep any field, so that other
# tools can store theirs too.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyreports.wgpolicyk8s.io
  annotations:
    # Deleting it would delete the reports of other tools too.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  group: wgpolicyk8s.io
  names: {kind: PolicyReport, plural: policyreports, singular: policyreport, shortNames: [polr]}
  scope: Namespaced
  versions:
    - name: v1alpha2
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
      additionalPrinterColumns:
        - {name: Kind, type: string, jsonPath: .scope.kind}
        - {name: Object, type: string, jsonPath: .scope.name}
        - {name: Fail, type: integer, jsonPath: .summary.fail}
        - {name: Warn, type: integer, jsonPath: .summary.warn}
        - {name: Error, type: integer, jsonPath: .summary.error}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpolicyreports.wgpolicyk8s.io
  annotations:
    # Deleting it would delete the reports of other tools too.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  group: wgpolicyk8s.io
  names: {kind: ClusterPolicyReport, plural: clusterpolicyreports, singular: clusterpolicyreport, shortNames: [cpolr]}
  scope: Cluster
  versions:
    - name: v1alpha2
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
      additionalPrinterColumns:
        - {name: Kind, type: string, jsonPath: .scope.kind}
        - {name: Object, type: string, jsonPath: .scope.name}
        - {name: Fail, type: integer, jsonPath: .summary.fail}
        - {name: Warn, type: integer, jsonPath: .summary.warn}
        - {name: Error, type: integer, jsonPath: .summary.error}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
