apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: registry-mirror
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: registry-mirror}
    spec:
      template: registry-mirror
      parameters:
        mirrors:
          - {from: docker.io, to: mirror.example.com/hub}
          - {from: ghcr.io/acme, to: "localhost:5000"}
          - {from: quay.io, to: quay.io/cache}
cases:
  - name: names are written out, and tags and digests stay
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "nginx"}
          - {name: c1, image: "docker.io/nginx:1"}
          - {name: c2, image: "index.docker.io/acme/app:1"}
          - {name: c3, image: "acme/app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
          - {name: c4, image: "ghcr.io/acme/app:1"}
          - {name: c5, image: "quay.io/a/b"}
    expect:
      values:
        /spec/containers/0/image: "mirror.example.com/hub/library/nginx"
        /spec/containers/1/image: "mirror.example.com/hub/library/nginx:1"
        /spec/containers/2/image: "mirror.example.com/hub/acme/app:1"
        /spec/containers/3/image: "mirror.example.com/hub/acme/app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
        /spec/containers/4/image: "localhost:5000/app:1"
        /spec/containers/5/image: "quay.io/cache/a/b"

  - name: look-alikes are left alone
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "docker.io.evil.com/app"}
          - {name: c1, image: "docker.io:444/app"}
          - {name: c2, image: "ghcr.io/acme-labs/app"}
          - {name: c3, image: "localhost/app"}
          - {name: c4, image: "host:5000/app"}
          - {name: c5, image: "mirror.example.com/hub/app"}
    expect: {unchanged: true}

  - name: init containers keep their order
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers: [{name: a, image: "localhost/a"}, {name: b, image: "b"}]
        containers: [{name: app, image: "localhost/app"}]
    expect:
      values:
        /spec/initContainers: [{name: a, image: localhost/a}, {name: b, image: mirror.example.com/hub/library/b}]

  - name: an image volume is changed
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: tmp, emptyDir: {}}, {name: data, image: {reference: acme/data}}]
    expect:
      values:
        /spec/volumes/1/image/reference: mirror.example.com/hub/acme/data

  - name: in an existing Pod only a new image is changed
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: "app:1"}, {name: b, image: "b:2"}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: "app:1"}, {name: b, image: "b:1"}]
    expect:
      values:
        /spec/containers/0/image: "app:1"
        /spec/containers/1/image: "mirror.example.com/hub/library/b:2"

  - name: only a new ephemeral container is changed
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        ephemeralContainers: [{name: a, image: "a"}, {name: b, image: "b"}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app}]
          ephemeralContainers: [{name: a, image: "a"}]
    expect:
      values:
        /spec/containers/0/image: app
        /spec/ephemeralContainers/0/image: a
        /spec/ephemeralContainers/1/image: mirror.example.com/hub/library/b

  - name: a new Pod is changed
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/image: mirror.example.com/hub/library/app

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
        /spec/template/spec/containers/0/image: mirror.example.com/hub/library/app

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
        /spec/template/spec/containers/0/image: mirror.example.com/hub/library/app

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
        /spec/jobTemplate/spec/template/spec/containers/0/image: mirror.example.com/hub/library/app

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
        /spec/template/spec/containers/0/image: mirror.example.com/hub/library/app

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
              containers: [{name: app, image: "mirror.example.com/hub/library/app"}]
    expect:
      values:
        /spec/template/spec/containers/0/image: mirror.example.com/hub/library/app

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
        /spec/template/spec/containers/0/image: mirror.example.com/hub/library/app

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
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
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
        /spec/template/spec/containers/0/image: mirror.example.com/hub/library/app

  - name: and not for the controller's
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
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
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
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

  - name: an entry can use Docker Hub's other names
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors: [{from: registry-1.docker.io, to: cache.example.com}]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "redis:7"}
          - {name: c1, image: "index.docker.io/acme/api:2"}
    expect:
      values:
        /spec/containers/0/image: cache.example.com/library/redis:7
        /spec/containers/1/image: cache.example.com/acme/api:2

  - name: an image in a mirror on Docker Hub is not moved again
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors: [{from: docker.io, to: index.docker.io/copies}]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: c0, image: "index.docker.io/copies/library/redis:7"}
    expect: {unchanged: true}

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: registry-mirror, namespace: shop}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/image: mirror.example.com/hub/library/app

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: registry-mirror, namespace: shop}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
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
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/containers/0/image: mirror.example.com/hub/library/app

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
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
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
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
        metadata: {name: registry-mirror}
        spec:
          template: registry-mirror
          parameters:
            mirrors:
              - {from: docker.io, to: mirror.example.com/hub}
              - {from: ghcr.io/acme, to: "localhost:5000"}
              - {from: quay.io, to: quay.io/cache}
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
