apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: replica-limits
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: replica-limits}
    spec:
      template: replica-limits
      parameters: {minReplicas: 2, maxReplicas: 10}
cases:
  - name: the maximum itself passes
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: &web {name: web, namespace: shop}, spec: {replicas: 10}}
    expect: {allowed: true}

  - name: and so does the minimum
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {replicas: 2}}
    expect: {allowed: true}

  - name: one more is refused
    resource: {apiVersion: apps/v1, kind: StatefulSet, metadata: *web, spec: {replicas: 11}}
    expect: {message: "spec.replicas is 11, and the maximum is 10"}

  - name: no count means one
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {}}
    expect: {message: "spec.replicas is 1, and the minimum is 2"}

  - name: a ReplicationController is checked
    resource: {apiVersion: v1, kind: ReplicationController, metadata: *web, spec: {replicas: 11}}
    expect: {message: the maximum is 10}

  - name: and so is a ReplicaSet that stands alone
    resource: {apiVersion: apps/v1, kind: ReplicaSet, metadata: *web, spec: {replicas: 11}}
    expect: {message: the maximum is 10}

  - name: the ReplicaSet of a rollout may start small
    resource:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata:
        name: web-1
        namespace: shop
        ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: a, controller: true}]
      spec: {replicas: 1}
    expect: {allowed: true}

  - name: a workload that is over the limit can be edited
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {replicas: 20, paused: true}}
    request:
      oldObject: &large {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {replicas: 20}}
    expect: {allowed: true}

  - name: and scaled down part of the way
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {replicas: 15}}
    request: {oldObject: *large}
    expect: {allowed: true}

  - name: but not up
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {replicas: 21}}
    request: {oldObject: *large}
    expect: {message: spec.replicas is 21}

  - name: nor down past the minimum
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {replicas: 1}}
    request: {oldObject: *large}
    expect: {message: the minimum is 2}

  - name: kubectl scale is checked
    resource:
      apiVersion: admission.k8s.io/v1
      kind: AdmissionReview
      request:
        <<: &scaling
          uid: a
          operation: UPDATE
          kind: {group: autoscaling, version: v1, kind: Scale}
          resource: {group: apps, version: v1, resource: deployments}
          subResource: scale
          name: web
          namespace: shop
          userInfo: {username: alice}
        object: {apiVersion: autoscaling/v1, kind: Scale, metadata: *web, spec: {replicas: 11}}
        oldObject: &three {apiVersion: autoscaling/v1, kind: Scale, metadata: *web, spec: {replicas: 3}}
    expect: {message: "spec.replicas is 11, and the maximum is 10"}

  - name: a Scale with no count means none
    resource:
      apiVersion: admission.k8s.io/v1
      kind: AdmissionReview
      request:
        <<: *scaling
        object: &none {apiVersion: autoscaling/v1, kind: Scale, metadata: *web, spec: {}}
        oldObject: *three
    expect: {message: "spec.replicas is 0, and the minimum is 2"}

  - name: kubectl scale may move toward the limits
    resource:
      apiVersion: admission.k8s.io/v1
      kind: AdmissionReview
      request:
        <<: *scaling
        object: {apiVersion: autoscaling/v1, kind: Scale, metadata: *web, spec: {replicas: 1}}
        oldObject: *none
    expect: {allowed: true}

  - name: with only a maximum, a workload can be stopped
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: replica-limits}
        spec: {template: replica-limits, parameters: {maxReplicas: 10}}
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {replicas: 0}}
    expect: {allowed: true}

  - name: an instance needs a limit
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: replica-limits}
        spec: {template: replica-limits, parameters: {}}
    expect: {invalid: or both}

  - name: and limits that some count meets
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: replica-limits}
        spec: {template: replica-limits, parameters: {minReplicas: 3, maxReplicas: 2}}
    expect: {invalid: is above}
