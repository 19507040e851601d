apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: default-resources
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: default-resources}
    spec:
      template: default-resources
      parameters:
        requests: {cpu: 100m, memory: 128Mi}
        limits: {cpu: 1, memory: 512Mi}
cases:
  - name: what is set is kept
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {requests: {cpu: 500m}, limits: {cpu: 700m}}}]
    expect:
      values:
        /spec/containers/0/resources: {requests: {cpu: 500m, memory: 128Mi}, limits: {cpu: 700m, memory: 512Mi}}

  - name: a limit is never below the request
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]
    expect:
      values:
        /spec/containers/0/resources/limits: {cpu: "1", memory: 1Gi}

  - name: a request is never above the limit
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {memory: 64Mi}}}]
    expect:
      values:
        /spec/containers/0/resources: {requests: {cpu: 100m}, limits: {cpu: "1", memory: 64Mi}}

  - name: nor when the defaults disagree
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 2}
            limits: {cpu: 500m}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/resources: {requests: {cpu: "2"}, limits: {cpu: "2"}}

  - name: requests can be given alone
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/resources: {requests: {cpu: 100m}}

  - name: init containers keep their order
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers:
          - {name: a, image: app, resources: {limits: {cpu: "2", memory: 1Gi}}}
          - {name: b, image: "b"}
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/initContainers/0/resources/requests: null
        /spec/initContainers/1/name: b
        /spec/initContainers/1/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

  - name: a resource that the whole Pod sets is left alone, and the others are not
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        resources: {limits: {memory: 64Mi}}
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/resources: {requests: {cpu: 100m}, limits: {cpu: "1"}}

  - name: an instance that could do nothing is refused
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: default-resources}
        spec:
          template: default-resources
    expect: {invalid: or both}

  - name: a default must be a quantity
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            limits: {memory: 1GB}
    expect: {invalid: must have the format quantity}

  - name: a new Pod is changed
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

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
        /spec/template/spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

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
        /spec/template/spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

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
        /spec/jobTemplate/spec/template/spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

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
        /spec/template/spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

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
              containers:
                - {name: app, image: app, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}}
    expect:
      values:
        /spec/template/spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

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
        /spec/template/spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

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
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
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
        /spec/template/spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

  - name: and not for the controller's
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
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
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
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
        metadata: {name: default-resources, namespace: shop}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: default-resources, namespace: shop}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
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
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 512Mi}}

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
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
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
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
        metadata: {name: default-resources}
        spec:
          template: default-resources
          parameters:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: 1, memory: 512Mi}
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
