# Denies images with no fixed tag, in Pods and in the controllers that make them.
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: fixed-tags
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
  variables:
    - name: floating
      expression: object.spec.containers.filter(c, image(c.image).tag() == 'latest').map(c, c.name)
  validations:
    - expression: variables.floating.size() == 0
      messageExpression: "'these containers need a fixed tag: ' + variables.floating.join(', ')"
---
# It counts only with --exception-namespace policy-exceptions.
apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata:
  name: legacy-tags
  namespace: policy-exceptions
spec:
  policyRefs: [{kind: ValidatingPolicy, name: fixed-tags}]
  matchConditions:
    - {name: legacy, expression: "request.namespace == 'legacy'"}
