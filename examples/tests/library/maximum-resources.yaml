apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: maximum-resources
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: maximum-resources}
    spec:
      template: maximum-resources
      parameters:
        maximum: {cpu: 1, memory: 1Gi, example.com/gpu: "1"}
cases:
  - name: the maximum itself passes, in any unit
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: app, image: app, resources: {limits: {cpu: 1000m, memory: 1024Mi}}}
          - {name: b, image: app, resources: {limits: {cpu: 1, memory: 1G}}}
          - {name: c, image: app, resources: {limits: {cpu: 0.5, memory: "1e9"}}}
    expect: {allowed: true}

  - name: a thousandth more does not
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 1001m, memory: 1Gi}}}]
    expect:
      message: "container app has a limit of 1001m for cpu, and the maximum is 1"

  - name: nor does one byte more
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 1, memory: "1073741825"}}}]
    expect:
      message: "has a limit of 1073741825 for memory"

  - name: a maximum in thousandths is no duration
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: maximum-resources}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 500m}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]
    expect:
      message: "has a limit of 1 for cpu, and the maximum is 500m"

  - name: a missing limit is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "container app needs a limit for cpu of at most 1; container app needs a limit for memory of at most 1Gi"

  - name: a limit of zero is no limit
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: "0", memory: 0Mi}}}]
    expect:
      message: "needs a limit for cpu of at most 1; container app needs a limit for memory"

  - name: the Pod's limit will do
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        resources: {limits: {cpu: 500m, memory: 1Gi}}
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: but not above the maximum
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        resources: {limits: {cpu: 2, memory: 1Gi}}
        containers: [{name: app, image: app}]
    expect:
      message: "container app needs a limit for cpu"

  - name: limits can be optional
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: maximum-resources}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 1}
            requireLimits: false
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: a request is checked by itself
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: maximum-resources}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 1}
            requireLimits: false
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {requests: {cpu: 1500m}}}]
    expect:
      message: "container app requests 1500m of cpu"

  - name: an extended resource is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi, example.com/gpu: 2}}}
    expect:
      message: "limit of 2 for example.com/gpu"

  - name: an init container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers: [{name: setup, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
        containers: [{name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]
    expect:
      message: "container setup has a limit of 2"

  - name: a resize is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 3, memory: 1Gi}}}]
    request:
      subresource: resize
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect:
      message: "has a limit of 3 for cpu"

  - name: an ephemeral container needs no limits
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]
        ephemeralContainers: [{name: debug, image: "x"}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]
    expect: {allowed: true}

  - name: a sound Pod passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 500m, memory: 1Gi}}}]
    expect: {allowed: true}

  - name: a faulty Pod is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect:
      message: "container app has a limit of 2 for cpu"

  - name: so is the template of a Deployment
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect:
      message: "container app has a limit of 2 for cpu"

  - name: so is the template of a CronJob
    resource:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web, namespace: shop}
      spec:
        jobTemplate:
          spec:
            template:
              spec:
                containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect:
      message: "container app has a limit of 2 for cpu"

  - name: a sound CronJob passes
    resource:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web, namespace: shop}
      spec:
        jobTemplate:
          spec:
            template:
              spec:
                containers: [{name: app, image: app, resources: {limits: {cpu: 500m, memory: 1Gi}}}]
    expect: {allowed: true}

  - name: an old fault does not stop scaling or labelling
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop, labels: {a: b}}
      spec:
        replicas: 3
        template:
          spec:
            containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect: {allowed: true}

  - name: an update cannot bring a first fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app, resources: {limits: {cpu: 500m, memory: 1Gi}}}]
    expect:
      message: "container app has a limit of 2 for cpu"

  - name: an update cannot add to an old fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 2Gi}}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect:
      message: "has a limit of 2Gi for memory"

  - name: an update can mend one fault of two
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 2Gi}}}]
    expect: {allowed: true}

  - name: a faulty Pod can be deleted
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: a Pod's own request is checked
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: maximum-resources}
        spec:
          template: maximum-resources
          parameters:
            maximum: {memory: 1Gi}
            requireLimits: false
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        resources: {requests: {memory: 3Gi}}
        containers: [{name: app, image: app}]
    expect:
      message: 'the Pod requests 3Gi of memory, and the maximum for its containers is 1Gi'

  - name: so is its own limit, in a template too
    resource:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web, namespace: shop}
      spec:
        jobTemplate:
          spec:
            template:
              spec:
                resources: {limits: {cpu: 2001m}}
                containers:
                  - {name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}
                  - {name: log, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}
    expect:
      message: 'the Pod has a limit of 2001m for cpu, and the maximum for its containers is 2'

  - name: a sidecar adds to what the Pod may have
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        resources: {limits: {cpu: 2}}
        initContainers:
          - {name: log, image: app, restartPolicy: Always, resources: {limits: {cpu: 1, memory: 1Gi}}}
        containers:
          - {name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}
    expect: {allowed: true}

  - name: another init container does not
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        resources: {limits: {cpu: 2}}
        initContainers:
          - {name: setup, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}
        containers:
          - {name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}
    expect:
      message: 'the Pod has a limit of 2 for cpu, and the maximum for its containers is 1'

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: maximum-resources, namespace: shop}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 1, memory: 1Gi, example.com/gpu: "1"}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect:
      message: "container app has a limit of 2 for cpu"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: maximum-resources, namespace: shop}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 1, memory: 1Gi, example.com/gpu: "1"}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bank}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect: {allowed: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: maximum-resources}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 1, memory: 1Gi, example.com/gpu: "1"}
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect:
      message: "container app has a limit of 2 for cpu"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: maximum-resources}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 1, memory: 1Gi, example.com/gpu: "1"}
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect: {allowed: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: maximum-resources}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 1, memory: 1Gi, example.com/gpu: "1"}
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect: {allowed: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: maximum-resources}
        spec:
          template: maximum-resources
          parameters:
            maximum: {cpu: 1, memory: 1Gi, example.com/gpu: "1"}
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, resources: {limits: {cpu: 2, memory: 1Gi}}}]
    expect: {allowed: true}
