# Drops every capability from the containers of a new Pod that have no security context.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: drop-capabilities
spec:
  resourceSelectors:
    - apiVersion: v1
      kind: Pod
  overrideRules:
    - targetOperations: [CREATE]
      overriders:
        cue: |
          object: _ @tag(object)

          patches: [
              for i, container in object.spec.containers if container.securityContext == _|_ {
                  op:   "add"
                  path: "/spec/containers/\(i)/securityContext"
                  value: capabilities: drop: ["ALL"]
              },
          ]
