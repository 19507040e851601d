# A typical CUE template, which the reference Pod passes.
apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata: {name: house-rules}
spec:
  parameters:
    type: object
    properties: {registry: {type: string}, memory: {type: string, default: 512Mi}}
  kinds: [Pod]
  cue: |
    import "strings"
    parameters: _
    defaults: spec: containers: [...{resources: limits: memory: parameters.memory}]
    require: {
      metadata: labels: app!: =~"^[a-z]+$"
      spec: hostNetwork?: false
      spec: containers: [...{image: strings.Contains(parameters.registry) | error("use an image of \(parameters.registry)")}]
    }
---
apiVersion: stile.dev/v1alpha1
kind: ClusterTemplatePolicy
metadata: {name: house-rules}
spec:
  template: house-rules
  parameters: {registry: "/"}
