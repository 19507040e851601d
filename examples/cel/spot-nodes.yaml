# Lets the Pods of one namespace run on spot nodes. Tolerations are an atomic list, so it takes a JSONPatch.
apiVersion: policies.kyverno.io/v1
kind: NamespacedMutatingPolicy
metadata:
  name: spot-nodes
  namespace: batch
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
    - name: not-yet
      expression: "!object.spec.?tolerations.orValue([]).exists(t, t.?key.orValue('') == 'spot')"
  variables:
    - name: toleration
      expression: "{'key': 'spot', 'operator': 'Exists'}"
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          has(object.spec.tolerations)
            ? [JSONPatch{op: 'add', path: '/spec/tolerations/-', value: variables.toleration}]
            : [JSONPatch{op: 'add', path: '/spec/tolerations', value: [variables.toleration]}]
