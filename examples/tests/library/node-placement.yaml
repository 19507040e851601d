apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: node-placement
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: node-placement}
    spec:
      template: node-placement
      parameters:
        nodeSelector: {example.com/pool: batch, spot: "true"}
        tolerations: [{key: pool, value: batch, effect: NoSchedule}]
cases:
  - name: what is set is kept
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        nodeSelector: {spot: "no", zone: a}
        tolerations: [{key: pool, value: web, effect: NoSchedule}]
    expect:
      values:
        /spec/nodeSelector: {example.com/pool: batch, spot: "no", zone: a}
        /spec/tolerations: [{key: pool, value: web, effect: NoSchedule}, {key: pool, value: batch, effect: NoSchedule}]

  - name: a toleration that is there is not repeated
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        tolerations: [{key: pool, operator: Equal, value: batch, effect: NoSchedule}]
    expect:
      values:
        /spec/tolerations/1: null

  - name: a Pod that names its Node gets only tolerations
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        nodeName: one
    expect:
      values:
        /spec/nodeSelector: null
        /spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: so does a DaemonSet's Pod
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: web, uid: u1, controller: true}]}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/nodeSelector: null
        /spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: tolerations can be given alone
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 60}]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/nodeSelector: null
        /spec/tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 60}]

  - name: Exists takes no value
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            tolerations: [{key: a, operator: Exists, value: b}]
    expect: {invalid: takes no value}

  - name: Equal needs a key
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            tolerations: [{value: b}]
    expect: {invalid: needs the operator Exists}

  - name: seconds need NoExecute
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            tolerations: [{key: a, tolerationSeconds: 0}]
    expect: {invalid: needs the effect NoExecute}

  - name: an instance that could do nothing is refused
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
    expect: {invalid: or both}

  - name: a new Pod is changed
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: a new Deployment is changed
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect:
      values:
        /spec/template/spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/template/spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: a new Job is changed
    resource:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect:
      values:
        /spec/template/spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/template/spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: a new CronJob is changed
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
    expect:
      values:
        /spec/jobTemplate/spec/template/spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/jobTemplate/spec/template/spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: an edited template is changed
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: "nginx:1"}]
    expect:
      values:
        /spec/template/spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/template/spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: applying the manifest again restores the same template
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app}]
              nodeSelector: {example.com/pool: batch, spot: "true"}
              tolerations: [{key: pool, value: batch, effect: NoSchedule}]
    expect:
      values:
        /spec/template/spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/template/spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: scaling starts no rollout
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        replicas: 3
        template:
          spec:
            containers: [{name: app, image: app}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: a Deployment's ReplicaSet is left alone
    resource:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, controller: true}]}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: one with no owner is changed
    resource:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect:
      values:
        /spec/template/spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/template/spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: an existing Job is left alone
    resource:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    request:
      oldObject:
        apiVersion: batch/v1
        kind: Job
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: "nginx:1"}]
    expect: {unchanged: true}

  - name: so is an existing Pod
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {a: b}}
      spec:
        containers: [{name: app, image: app}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app}]
    expect: {unchanged: true, warnings: []}

  - name: so is a mirror Pod
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, annotations: {kubernetes.io/config.mirror: abc}}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: the selector is for the template's labels
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
            selector:
              matchLabels: {app: web}
              matchExpressions:
                - {key: tier, operator: In, values: [a, b]}
                - {key: zone, operator: NotIn, values: [x]}
                - {key: app, operator: Exists}
                - {key: skip, operator: DoesNotExist}
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          metadata: {labels: {app: web, tier: a}}
          spec:
            containers: [{name: app, image: app}]
    expect:
      values:
        /spec/template/spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/template/spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: and not for the controller's
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
            selector:
              matchLabels: {app: web}
              matchExpressions:
                - {key: tier, operator: In, values: [a, b]}
                - {key: zone, operator: NotIn, values: [x]}
                - {key: app, operator: Exists}
                - {key: skip, operator: DoesNotExist}
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop, labels: {app: web, tier: a}}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: each test of the selector must hold
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
            selector:
              matchLabels: {app: web}
              matchExpressions:
                - {key: tier, operator: In, values: [a, b]}
                - {key: zone, operator: NotIn, values: [x]}
                - {key: app, operator: Exists}
                - {key: skip, operator: DoesNotExist}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {app: web, tier: a, skip: ""}}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: node-placement, namespace: shop}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: node-placement, namespace: shop}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bank}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/nodeSelector: {example.com/pool: batch, spot: "true"}
        /spec/tolerations: [{key: pool, value: batch, effect: NoSchedule}]

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: node-placement}
        spec:
          template: node-placement
          parameters:
            nodeSelector: {example.com/pool: batch, spot: "true"}
            tolerations: [{key: pool, value: batch, effect: NoSchedule}]
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}
