# Lets only administrators take away more than half of a Deployment's replicas in one edit.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata:
  name: gentle-scale-down
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
  validateRules:
    - targetOperations: [UPDATE]
      cue: |
        import "list"

        object:    _ @tag(object)
        oldObject: _ @tag(oldObject)
        request:   _ @tag(request)

        _from: *oldObject.spec.replicas | 1
        _to:   *object.spec.replicas | 1

        validate: {
            valid:  _to * 2 >= _from || list.Contains(request.userInfo.groups, "system:masters")
            reason: "\(request.userInfo.username) may not go from \(_from) to \(_to) replicas at once"
        }
