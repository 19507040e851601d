apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: no-privileged
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: no-privileged}
    spec:
      template: no-privileged
cases:
  - name: everyday capabilities pass, however they are spelt
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: app, image: app, securityContext: {capabilities: {add: [NET_BIND_SERVICE, cap_chown]}}}
    expect: {allowed: true}

  - name: others are refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: app, image: app, securityContext: {capabilities: {add: [CHOWN, cap_sys_admin, ALL]}}}
    expect:
      message: "container app adds the capability ALL; container app adds the capability SYS_ADMIN"

  - name: a listed one passes
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-privileged}
        spec:
          template: no-privileged
          parameters:
            allowedCapabilities: [NET_ADMIN]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {capabilities: {add: [NET_ADMIN]}}}]
    expect: {allowed: true}

  - name: an empty list allows none
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-privileged}
        spec:
          template: no-privileged
          parameters:
            allowedCapabilities: []
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {capabilities: {add: [CHOWN]}}}]
    expect:
      message: "adds the capability CHOWN"

  - name: one capability of two can be given up
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app, securityContext: {capabilities: {add: [SYS_ADMIN]}}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers:
                - {name: app, image: app, securityContext: {capabilities: {add: [NET_ADMIN, SYS_ADMIN]}}}
    expect: {allowed: true}

  - name: an unmasked /proc is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {procMount: Unmasked}}]
    expect:
      message: "container app has an unmasked /proc"

  - name: a host process is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        securityContext: {windowsOptions: {hostProcess: true}}
        containers: [{name: app, image: app, securityContext: {windowsOptions: {hostProcess: true}}}]
    expect:
      message: "container app is a host process; the Pod is a host process"

  - name: an init container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers: [{name: setup, image: app, securityContext: {privileged: true}}]
        containers: [{name: app, image: app}]
    expect:
      message: "container setup is privileged"

  - name: a sound Pod passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: false}}]
    expect: {allowed: true}

  - name: a faulty Pod is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect:
      message: "container app is privileged"

  - name: so is the template of a Deployment
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect:
      message: "container app is privileged"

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
                containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect:
      message: "container app is privileged"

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
                containers: [{name: app, image: app, securityContext: {privileged: false}}]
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
            containers: [{name: app, image: app, securityContext: {privileged: true}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect: {allowed: true}

  - name: an update cannot bring a first fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app, securityContext: {privileged: true}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app, securityContext: {privileged: false}}]
    expect:
      message: "container app is privileged"

  - name: an update cannot add to an old fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers:
              - {name: app, image: app, securityContext: {privileged: true}}
              - {name: more, image: app, securityContext: {privileged: true}}
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect:
      message: "container more is privileged"

  - name: an update can mend one fault of two
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app, securityContext: {privileged: true}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers:
                - {name: app, image: app, securityContext: {privileged: true}}
                - {name: more, image: app, securityContext: {privileged: true}}
    expect: {allowed: true}

  - name: a faulty Pod can be deleted
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: an ephemeral container is checked
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
        ephemeralContainers: [{name: debug, image: app, securityContext: {privileged: true}}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect:
      message: "container debug is privileged"

  - name: an ephemeral container cannot join a faulty Pod
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
        ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect:
      message: 'container app is privileged. Such a Pod cannot be given another image or container'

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
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
        ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app, securityContext: {privileged: true}}]
          ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    expect: {allowed: true}

  - name: an allowed capability can be spelt with CAP_
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-privileged}
        spec:
          template: no-privileged
          parameters:
            allowedCapabilities: [CAP_NET_ADMIN]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {capabilities: {add: [NET_ADMIN, CAP_NET_ADMIN]}}}]
    expect: {allowed: true}

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: no-privileged, namespace: shop}
        spec:
          template: no-privileged
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect:
      message: "container app is privileged"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: no-privileged, namespace: shop}
        spec:
          template: no-privileged
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bank}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect: {allowed: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-privileged}
        spec:
          template: no-privileged
          parameters:
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect:
      message: "container app is privileged"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-privileged}
        spec:
          template: no-privileged
          parameters:
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect: {allowed: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-privileged}
        spec:
          template: no-privileged
          parameters:
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect: {allowed: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-privileged}
        spec:
          template: no-privileged
          parameters:
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app, securityContext: {privileged: true}}]
    expect: {allowed: true}

  - name: a privileged Pod cannot be given another image
    resource: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app, image: "other:1", securityContext: {privileged: true}}]}}
    request:
      oldObject: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app, image: "app:1", securityContext: {privileged: true}}]}}
    expect:
      message: container app is privileged
