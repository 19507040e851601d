apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: allowed-registries
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: allowed-registries}
    spec:
      template: allowed-registries
      parameters:
        registries: [ghcr.io/acme, docker.io/library/nginx, "registry.example.com:5000", localhost]
cases:
  - name: every spelling of an allowed name passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "nginx"}
          - {name: c1, image: "nginx:1.27"}
          - {name: c2, image: "library/nginx"}
          - {name: c3, image: "docker.io/nginx"}
          - {name: c4, image: "index.docker.io/library/nginx"}
          - {name: c5, image: "nginx:1@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
          - {name: c6, image: "ghcr.io/acme/a/b@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
          - {name: c7, image: "registry.example.com:5000/app:1"}
          - {name: c8, image: "localhost/app"}
    expect: {allowed: true}

  - name: ghcr.io.evil.com/acme/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "ghcr.io.evil.com/acme/app"}]
    expect:
      message: "container app has the image ghcr.io.evil.com/acme/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: ghcr.io/acme-labs/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "ghcr.io/acme-labs/app"}]
    expect:
      message: "container app has the image ghcr.io/acme-labs/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: ghcr.io:8443/acme/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "ghcr.io:8443/acme/app"}]
    expect:
      message: "container app has the image ghcr.io:8443/acme/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: ghcrxio/acme/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "ghcrxio/acme/app"}]
    expect:
      message: "container app has the image ghcrxio/acme/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: evil.com/ghcr.io/acme/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/ghcr.io/acme/app"}]
    expect:
      message: "container app has the image evil.com/ghcr.io/acme/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: nginx-evil is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "nginx-evil"}]
    expect:
      message: "container app has the image nginx-evil. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: evil/nginx is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil/nginx"}]
    expect:
      message: "container app has the image evil/nginx. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: registry.example.com/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "registry.example.com/app"}]
    expect:
      message: "container app has the image registry.example.com/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: registry.example.com:50001/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "registry.example.com:50001/app"}]
    expect:
      message: "container app has the image registry.example.com:50001/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: localhost:5000/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "localhost:5000/app"}]
    expect:
      message: "container app has the image localhost:5000/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: localhost is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "localhost"}]
    expect:
      message: "container app has the image localhost. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: nginx:5000/app is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "nginx:5000/app"}]
    expect:
      message: "container app has the image nginx:5000/app. Images must come from ghcr.io/acme, docker.io/library/nginx"

  - name: a first segment with a capital is a host
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [docker.io]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "Evil/app"}]
    expect:
      message: "has the image Evil/app"

  - name: an init container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers: [{name: setup, image: "evil.com/x"}]
        containers: [{name: app, image: "nginx:1"}]
    expect:
      message: "container setup has the image evil.com/x"

  - name: an image volume is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "nginx:1"}]
        volumes: [{name: data, image: {reference: evil.com/x}}]
    expect:
      message: "volume data has the image evil.com/x"

  - name: one refused image cannot give way to another
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/y"}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "has the image evil.com/y"

  - name: a wildcard is no registry
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: ["*.example.com"]
    expect: {invalid: must match}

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
        containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

  - name: so is the template of a Deployment
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

  - name: so is the template of a DaemonSet
    resource:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

  - name: so is the template of a StatefulSet
    resource:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

  - name: so is the template of a ReplicaSet
    resource:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

  - name: so is the template of a ReplicationController
    resource:
      apiVersion: v1
      kind: ReplicationController
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

  - name: so is the template of a Job
    resource:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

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
                containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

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
            containers: [{name: app, image: "evil.com/x"}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: "evil.com/x"}]
    expect: {allowed: true}

  - name: an update cannot bring a first fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}]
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
      message: "container app has the image evil.com/x"

  - name: an update cannot add to an old fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}, {name: more, image: "evil.com/x"}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container more has the image"

  - name: an update can mend one fault of two
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: "evil.com/x"}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: "evil.com/x"}, {name: more, image: "evil.com/x"}]
    expect: {allowed: true}

  - name: a faulty Pod can be deleted
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: an ephemeral container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
        ephemeralContainers: [{name: debug, image: "busybox"}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container debug has the image busybox"

  - name: a sound one can join a faulty Pod
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
        ephemeralContainers: [{name: debug, image: "nginx"}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: "evil.com/x"}]
    expect: {allowed: true}

  - name: an entry can use Docker Hub's other names
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [registry-1.docker.io/library, index.docker.io/acme]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "redis:7"}
          - {name: c1, image: "docker.io/library/redis:7"}
          - {name: c2, image: "index.docker.io/redis:7"}
          - {name: c3, image: "registry-1.docker.io/library/redis:7"}
          - {name: c4, image: "acme/api:2"}
    expect: {allowed: true}

  - name: and then covers no more than its path
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [index.docker.io/acme]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "index.docker.io/other/api:2"}
    expect:
      message: 'container c0 has the image index.docker.io/other/api:2'

  - name: an official image can be listed without library
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [docker.io/redis]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "redis:7"}
          - {name: c1, image: "docker.io/library/redis:7"}
          - {name: c2, image: "index.docker.io/redis:7"}
          - {name: c3, image: "registry-1.docker.io/library/redis:7"}
    expect: {allowed: true}

  - name: which allows no other official image
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [docker.io/redis]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "redis-stack:7"}
    expect:
      message: 'container c0 has the image redis-stack:7'

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: allowed-registries, namespace: shop}
        spec:
          template: allowed-registries
          parameters:
            registries: [ghcr.io/acme, docker.io/library/nginx, "registry.example.com:5000", localhost]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: allowed-registries, namespace: shop}
        spec:
          template: allowed-registries
          parameters:
            registries: [ghcr.io/acme, docker.io/library/nginx, "registry.example.com:5000", localhost]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bank}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
    expect: {allowed: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [ghcr.io/acme, docker.io/library/nginx, "registry.example.com:5000", localhost]
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
    expect:
      message: "container app has the image evil.com/x"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [ghcr.io/acme, docker.io/library/nginx, "registry.example.com:5000", localhost]
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
    expect: {allowed: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [ghcr.io/acme, docker.io/library/nginx, "registry.example.com:5000", localhost]
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
    expect: {allowed: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-registries}
        spec:
          template: allowed-registries
          parameters:
            registries: [ghcr.io/acme, docker.io/library/nginx, "registry.example.com:5000", localhost]
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "evil.com/x"}]
    expect: {allowed: true}
