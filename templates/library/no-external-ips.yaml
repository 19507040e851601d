apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: no-external-ips
spec:
  description: |
    Refuses Services with external IPs.
    Whoever can set one can take over the cluster's traffic to that address.
  parameters:
    type: object
    properties:
      allowed:
        description: Addresses that may be used.
        type: array
        items: {type: string}
        default: []
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    spec:
      rules:
        - name: no-external-ips
          match:
            resources: {kinds: [v1/Service], operations: [CREATE, UPDATE]}
          validate:
            failureAction: Enforce
            allowExistingViolations: false
            message: a Service may not have external IPs
            deny:
              conditions:
                - key: "\{{ request.object.spec.externalIPs || `[]` }}"
                  operator: AnyNotIn
                  value: {{allowed}}
