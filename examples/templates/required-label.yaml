# A template: whoever uses it gives only a key.
apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: required-label
spec:
  description: Refuses new Deployments that lack a label.
  parameters:
    type: object
    required: [key]
    properties:
      key:
        description: The label.
        type: string
        example: team
      kinds:
        description: Kinds of apps/v1.
        type: array
        items: {type: string}
        minItems: 1
        default: [Deployment]
  template: |
    apiVersion: policy.kcloudlabs.io/v1alpha1
    kind: ClusterValidatePolicy
    spec:
      resourceSelectors:
        {{#each kinds}}
        - apiVersion: apps/v1
          kind: {{this}}
        {{/each}}
      validateRules:
        - targetOperations: [CREATE]
          template:
            type: condition
            condition:
              cond: NotExist
              dataRef:
                from: current
                path: /metadata/labels/{{pointer key}}
              message: {{concat "the label " key " is required"}}
---
apiVersion: stile.dev/v1alpha1
kind: ClusterTemplatePolicy
metadata:
  name: require-team
spec:
  template: required-label
  parameters:
    key: team
---
apiVersion: stile.dev/v1alpha1
kind: PolicyWaiver
metadata:
  name: legacy-has-no-teams
spec:
  policies:
    - kind: ClusterTemplatePolicy
      name: require-team
  namespaces: [legacy]
  reason: Its owners are being traced.
  expires: "2030-01-31T00:00:00Z"
