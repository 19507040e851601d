apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: no-latest-tag
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: no-latest-tag}
    spec:
      template: no-latest-tag
cases:
  - name: tags and digests pass
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "app:latest-1"}
          - {name: c1, image: "latest:1"}
          - {name: c2, image: "host:5000/app:1"}
          - {name: c3, image: "app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
          - {name: c4, image: "app:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
    expect: {allowed: true}

  - name: app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app"}]
    expect:
      message: "container app has the image app. An image needs"

  - name: host:5000/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "host:5000/app"}]
    expect:
      message: "container app has the image host:5000/app. An image needs"

  - name: host:5000/app:latest is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "host:5000/app:latest"}]
    expect:
      message: "container app has the image host:5000/app:latest. An image needs"

  - name: an init container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers: [{name: setup, image: "x"}]
        containers: [{name: app, image: "nginx:1"}]
    expect:
      message: "container setup has the image x"

  - name: an image volume is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "nginx:1"}]
        volumes: [{name: data, image: {reference: x}}]
    expect:
      message: "volume data has the image x"

  - name: a sound Pod passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "nginx:1"}]
    expect: {allowed: true}

  - name: a faulty Pod is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
    expect:
      message: "container app has the image app:latest"

  - name: so is the template of a Deployment
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "app:latest"}]
    expect:
      message: "container app has the image app:latest"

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
                containers: [{name: app, image: "app:latest"}]
    expect:
      message: "container app has the image app:latest"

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
                containers: [{name: app, image: "nginx:1"}]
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
            containers: [{name: app, image: "app:latest"}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: "app:latest"}]
    expect: {allowed: true}

  - name: an update cannot bring a first fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "app:latest"}]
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
      message: "container app has the image app:latest"

  - name: an update cannot add to an old fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "app:latest"}, {name: more, image: "x"}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: "app:latest"}]
    expect:
      message: "container more has the image x"

  - name: an update can mend one fault of two
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "app:latest"}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: "app:latest"}, {name: more, image: "x"}]
    expect: {allowed: true}

  - name: a faulty Pod can be deleted
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: an ephemeral container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
        ephemeralContainers: [{name: debug, image: "busybox"}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: "app:latest"}]
    expect:
      message: "container debug has"

  - name: a sound one can join a faulty Pod
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
        ephemeralContainers: [{name: debug, image: "busybox:1"}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: "app:latest"}]
    expect: {allowed: true}

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: no-latest-tag, namespace: shop}
        spec:
          template: no-latest-tag
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
    expect:
      message: "container app has the image app:latest"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: no-latest-tag, namespace: shop}
        spec:
          template: no-latest-tag
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bank}
      spec:
        containers: [{name: app, image: "app:latest"}]
    expect: {allowed: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-latest-tag}
        spec:
          template: no-latest-tag
          parameters:
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
    expect:
      message: "container app has the image app:latest"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-latest-tag}
        spec:
          template: no-latest-tag
          parameters:
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
    expect: {allowed: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-latest-tag}
        spec:
          template: no-latest-tag
          parameters:
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
    expect: {allowed: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-latest-tag}
        spec:
          template: no-latest-tag
          parameters:
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:latest"}]
    expect: {allowed: true}
