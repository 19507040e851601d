apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: owner-labels
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: owner-labels}
    spec:
      template: owner-labels
      parameters:
        labels: [team, example.com/centre, absent]
cluster:
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      uid: u0
      labels: {team: far, example.com/centre: "0042", other: x}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      name: web
      namespace: shop
      uid: u1
      labels: {team: sales}
      ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u0, controller: true}]
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      name: web
      namespace: bank
      uid: u1
      labels: {team: money}
  - apiVersion: batch/v1
    kind: CronJob
    metadata:
      name: web
      namespace: shop
      uid: u2
      labels: {team: nightly}
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: web
      namespace: shop
      uid: u3
      ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: web, uid: u2, controller: true}]
  - apiVersion: v1
    kind: ReplicationController
    metadata:
      name: web
      namespace: shop
      uid: u4
      labels: {team: old}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web
      namespace: shop
      uid: u5
      labels: {team: private}
cases:
  - name: a Deployment's labels arrive, and the nearer owner wins
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels: {team: sales, example.com/centre: "0042"}

  - name: a CronJob's labels arrive
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: web, uid: u3, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels: {team: nightly}

  - name: so do a ReplicationController's
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: v1, kind: ReplicationController, name: web, uid: u4, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels: {team: old}

  - name: a label that is set is kept
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}], labels: {team: own}}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels/team: own

  - name: a Pod with no owner is left alone
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: an owner that is gone gives nothing
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true, warnings: []}

  - name: nor does another object of its name
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: stale, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: an owner that is no workload is not read
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: web, uid: u5, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: a new Pod is changed
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels/team: sales

  - name: a Deployment is left alone
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: a CronJob is left alone
    resource:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web, namespace: shop}
      spec:
        jobTemplate:
          spec:
            template:
              spec:
                containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: so is an existing Pod
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    request:
      operation: UPDATE
    expect: {unchanged: true, warnings: []}

  - name: a Pod that the selector passes over is left alone
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: owner-labels}
        spec:
          template: owner-labels
          parameters:
            labels: [team, example.com/centre, absent]
            selector: {matchLabels: {app: web}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: one that it selects is changed
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: owner-labels}
        spec:
          template: owner-labels
          parameters:
            labels: [team, example.com/centre, absent]
            selector: {matchLabels: {app: web}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}], labels: {app: web}}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels/team: sales

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: owner-labels, namespace: shop}
        spec:
          template: owner-labels
          parameters:
            labels: [team, example.com/centre, absent]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels/team: sales

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: owner-labels, namespace: shop}
        spec:
          template: owner-labels
          parameters:
            labels: [team, example.com/centre, absent]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bank, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: owner-labels}
        spec:
          template: owner-labels
          parameters:
            labels: [team, example.com/centre, absent]
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels/team: sales

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: owner-labels}
        spec:
          template: owner-labels
          parameters:
            labels: [team, example.com/centre, absent]
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: owner-labels}
        spec:
          template: owner-labels
          parameters:
            labels: [team, example.com/centre, absent]
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: owner-labels}
        spec:
          template: owner-labels
          parameters:
            labels: [team, example.com/centre, absent]
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}
