apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: non-root
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: non-root}
    spec:
      template: non-root
cases:
  - name: the Pod's runAsNonRoot is enough
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsNonRoot: true}
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: the Pod's user is enough
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsUser: 1000}
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: a container's user counts before the Pod's
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsUser: 0}
        containers: [{name: app, image: app, securityContext: {runAsUser: 1000}}]
    expect: {allowed: true}

  - name: a container cannot take runAsNonRoot back
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsNonRoot: true}
        containers: [{name: app, image: app, securityContext: {runAsNonRoot: false}}]
    expect:
      message: "container app needs runAsNonRoot"

  - name: a container cannot choose user 0
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsNonRoot: true, runAsUser: 1000}
        containers: [{name: app, image: app, securityContext: {runAsUser: 0}}]
    expect:
      message: "container app runs as user 0"

  - name: the Pod's user 0 is inherited
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsUser: 0}
        containers: [{name: app, image: app, securityContext: {runAsNonRoot: true}}]
    expect:
      message: "container app runs as user 0"

  - name: an init container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers: [{name: setup, image: "x"}]
        containers: [{name: app, image: app, securityContext: {runAsUser: 1}}]
    expect:
      message: "container setup needs"

  - name: a sound Pod passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {runAsNonRoot: true}}]
    expect: {allowed: true}

  - name: a faulty Pod is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "container app needs runAsNonRoot"

  - name: so is the template of a Deployment
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect:
      message: "container app needs runAsNonRoot"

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
                containers: [{name: app, image: app}]
    expect:
      message: "container app needs runAsNonRoot"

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
                containers: [{name: app, image: app, securityContext: {runAsNonRoot: true}}]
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
    expect: {allowed: true}

  - name: an update cannot bring a first fault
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
              containers: [{name: app, image: app, securityContext: {runAsNonRoot: true}}]
    expect:
      message: "container app needs runAsNonRoot"

  - name: an update cannot add to an old fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}, {name: more, image: "x"}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app}]
    expect:
      message: "container more needs"

  - name: an update can mend one fault of two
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
              containers: [{name: app, image: app}, {name: more, image: "x"}]
    expect: {allowed: true}

  - name: a faulty Pod can be deleted
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: an ephemeral container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        ephemeralContainers: [{name: debug, image: "busybox"}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app}]
    expect:
      message: "container debug needs"

  - name: an ephemeral container that is not root may join an old Pod that is
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {runAsUser: 0}}]
        ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app, securityContext: {runAsUser: 0}}]
    expect: {allowed: true}

  - name: it can join a sound one
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {runAsUser: 1}}]
        ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app, securityContext: {runAsUser: 1}}]
    expect: {allowed: true}

  - name: a faulty Pod that has one already can be labelled
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {seen: "yes"}}
      spec:
        containers: [{name: app, image: app, securityContext: {runAsUser: 0}}]
        ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app, securityContext: {runAsUser: 0}}]
          ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    expect: {allowed: true}

  - name: Windows' administrator is refused, whatever runAsUser says
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsUser: 1000}
        containers: [{name: app, image: app, securityContext: {windowsOptions: {runAsUserName: ContainerAdministrator}}}]
    expect:
      message: 'container app runs as ContainerAdministrator'

  - name: so is its system account
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsNonRoot: true, windowsOptions: {runAsUserName: 'NT AUTHORITY\SYSTEM'}}
        containers: [{name: app, image: app}]
    expect:
      message: 'the Pod runs as NT AUTHORITY'

  - name: its ordinary user passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {runAsNonRoot: true, windowsOptions: {runAsUserName: ContainerUser}}
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: non-root, namespace: shop}
        spec:
          template: non-root
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "container app needs runAsNonRoot"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: non-root, namespace: shop}
        spec:
          template: non-root
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bank}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: non-root}
        spec:
          template: non-root
          parameters:
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "container app needs runAsNonRoot"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: non-root}
        spec:
          template: non-root
          parameters:
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: non-root}
        spec:
          template: non-root
          parameters:
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: non-root}
        spec:
          template: non-root
          parameters:
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true}
