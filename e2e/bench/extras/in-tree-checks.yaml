# The workload's three checks, for the API server to run itself.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: checks}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations:
    - expression: object.spec.containers.all(c, !c.image.endsWith(':latest'))
      message: images need a fixed tag
    - expression: "!has(object.spec.hostNetwork) || !object.spec.hostNetwork"
      message: no host network
    - expression: object.spec.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits)
      message: containers need a memory limit
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: checks}
spec: {policyName: checks, validationActions: [Deny]}
