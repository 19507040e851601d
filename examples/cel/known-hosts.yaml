# A team's own policy: an Ingress in `shop` may use only the hosts that a ConfigMap there lists.
apiVersion: policies.kyverno.io/v1
kind: NamespacedValidatingPolicy
metadata:
  name: known-hosts
  namespace: shop
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE, UPDATE]}
  variables:
    - name: hosts
      expression: resource.Get('v1', 'configmaps', 'hosts').data.allowed.split(' ')
  validations:
    - expression: object.spec.?rules.orValue([]).all(rule, rule.?host.orValue('') in variables.hosts)
      messageExpression: "'use one of these hosts: ' + variables.hosts.join(', ')"
