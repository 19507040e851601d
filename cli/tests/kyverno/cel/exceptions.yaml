apiVersion: policies.kyverno.io/v1alpha1
kind: PolicyException
metadata: {name: debug, namespace: shop}
spec:
  policyRefs: [{kind: ValidatingPolicy, name: pinned}]
  matchConditions: [{name: debug, expression: "object.metadata.name == 'debug'"}]
---
apiVersion: policies.kyverno.io/v1alpha1
kind: PolicyException
metadata: {name: vetted, namespace: shop}
spec:
  policyRefs: [{kind: ValidatingPolicy, name: pinned}]
  matchConditions: [{name: vetted, expression: "object.metadata.name == 'vetted'"}]
  reportResult: pass
