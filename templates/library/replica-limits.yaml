apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: replica-limits
spec:
  description: |
    Refuses too many replicas, or too few.
    It checks Deployments, StatefulSets, ReplicaSets and ReplicationControllers, and what `kubectl scale` and autoscalers ask
    of them, so keep an autoscaler's own bounds within these. A workload that is outside the limits may move toward them.
    A ReplicaSet that has a controller is left to that, since a rollout takes it through every count.
  parameters:
    type: object
    properties:
      minReplicas:
        description: The fewest. With 1 or more, nothing can be scaled to 0. Give this, `maxReplicas` or both.
        type: integer
        minimum: 0
        example: 2
      maxReplicas:
        description: The most.
        type: integer
        minimum: 0
        example: 10
  kinds: [Deployment, Deployment/scale, StatefulSet, StatefulSet/scale, ReplicaSet, ReplicaSet/scale,
    ReplicationController, ReplicationController/scale]
  cue: |
    object:    _
    oldObject: _

    // An instance whose parameters conflict with this is invalid.
    parameters: {
      minReplicas?: _
      maxReplicas?: _
      if minReplicas == _|_ && maxReplicas == _|_ {error("give `minReplicas`, `maxReplicas` or both")}
      if *(minReplicas > maxReplicas) | false {error("`minReplicas` is above `maxReplicas`")}
    }

    // A Scale leaves out a count of 0.
    _count:  *object.spec.replicas | 0
    _change: [if oldObject != _|_ {_count - (*oldObject.spec.replicas | 0)}, 0][0]

    _controllers: [for it in *object.metadata.ownerReferences | [] if *it.controller | false {it}]

    if object.kind != "ReplicaSet" || len(_controllers) == 0 {
      deny: [
        if parameters.maxReplicas != _|_ if _count > parameters.maxReplicas && _change >= 0 {
          "spec.replicas is \(_count), and the maximum is \(parameters.maxReplicas)"
        },
        if parameters.minReplicas != _|_ if _count < parameters.minReplicas && _change <= 0 {
          "spec.replicas is \(_count), and the minimum is \(parameters.minReplicas)"
        },
      ]
    }
