# Lets only administrators take away more than half of a Deployment's replicas in one edit.
# `kubectl scale` writes a Scale, so that kind is matched too, for any workload.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata:
  name: gentle-scale-down
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: autoscaling/v1
      kind: Scale
  validateRules:
    - targetOperations: [UPDATE]
      cue: |
        import "list"

        object:    _ @tag(object)
        oldObject: _ @tag(oldObject)
        request:   _ @tag(request)

        // A Scale to 0 has no `replicas`.
        _from: *oldObject.spec.replicas | 0
        _to:   *object.spec.replicas | 0

        validate: {
            valid:  _to * 2 >= _from || list.Contains(request.userInfo.groups, "system:masters")
            reason: "\(request.userInfo.username) may not go from \(_from) to \(_to) replicas at once"
        }
