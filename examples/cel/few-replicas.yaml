# Limits the replicas of Deployments to what a ConfigMap in their namespace says, for `kubectl scale` too.
# In a cluster the API server runs this policy. Stile runs it on files.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: few-replicas
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, deployments/scale], operations: [CREATE, UPDATE]}
  validations:
    - expression: object.spec.?replicas.orValue(0) <= int(params.data.replicas)
      messageExpression: "'at most ' + params.data.replicas + ' replicas'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: few-replicas
spec:
  policyName: few-replicas
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Allow}
