apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: no-host-access
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: no-host-access}
    spec:
      template: no-host-access
cases:
  - name: the Node's namespaces are refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        hostNetwork: true
        hostPID: true
        hostIPC: true
        containers: [{name: app, image: app}]
    expect:
      message: "hostIPC is not allowed; hostNetwork is not allowed; hostPID is not allowed"

  - name: host ports are refused, in init containers too
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers:
          - {name: setup, image: app, ports: [{containerPort: 80}, {containerPort: 81, hostPort: 81}]}
        containers:
          - {name: app, image: app, ports: [{containerPort: 80}, {containerPort: 81, hostPort: 8081}]}
    expect:
      message: "container app has the hostPort 8081; container setup has the hostPort 81"

  - name: an old hostPath cannot be pointed elsewhere
    resource:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
            volumes: [{name: logs, hostPath: {path: /}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app}]
              volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      message: "volume logs has the hostPath /"

  - name: a sound Pod passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        hostNetwork: false
        containers:
          - {name: app, image: app, ports: [{containerPort: 80}, {containerPort: 81, hostPort: 0}]}
        volumes: [{name: tmp, emptyDir: {}}]
    expect: {allowed: true}

  - name: a faulty Pod is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      message: "volume logs has the hostPath /var/log"

  - name: so is the template of a Deployment
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
            volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      message: "volume logs has the hostPath /var/log"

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
                volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      message: "volume logs has the hostPath /var/log"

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
                hostNetwork: false
                containers:
                  - {name: app, image: app, ports: [{containerPort: 80}, {containerPort: 81, hostPort: 0}]}
                volumes: [{name: tmp, emptyDir: {}}]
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
            volumes: [{name: logs, hostPath: {path: /var/log}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app}]
              volumes: [{name: logs, hostPath: {path: /var/log}}]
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
            volumes: [{name: logs, hostPath: {path: /var/log}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              hostNetwork: false
              containers:
                - {name: app, image: app, ports: [{containerPort: 80}, {containerPort: 81, hostPort: 0}]}
              volumes: [{name: tmp, emptyDir: {}}]
    expect:
      message: "volume logs has the hostPath /var/log"

  - name: an update cannot add to an old fault
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            hostPID: true
            containers: [{name: app, image: app}]
            volumes: [{name: logs, hostPath: {path: /var/log}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              containers: [{name: app, image: app}]
              volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      message: "hostPID is not allowed"

  - name: an update can mend one fault of two
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
            volumes: [{name: logs, hostPath: {path: /var/log}}]
    request:
      oldObject:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          template:
            spec:
              hostPID: true
              containers: [{name: app, image: app}]
              volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect: {allowed: true}

  - name: a faulty Pod can be deleted
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: an ephemeral container cannot join a faulty Pod
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        hostNetwork: true
        containers: [{name: app, image: app}]
        ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    request:
      subresource: ephemeralcontainers
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          hostNetwork: true
          containers: [{name: app, image: app}]
    expect:
      message: 'hostNetwork is not allowed. Such a Pod cannot be given another image or container'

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
        hostNetwork: true
        containers: [{name: app, image: app}]
        ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          hostNetwork: true
          containers: [{name: app, image: app}]
          ephemeralContainers: [{name: debug, image: app, securityContext: {runAsUser: 1}}]
    expect: {allowed: true}

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: no-host-access, namespace: shop}
        spec:
          template: no-host-access
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      message: "volume logs has the hostPath /var/log"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: no-host-access, namespace: shop}
        spec:
          template: no-host-access
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bank}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect: {allowed: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-host-access}
        spec:
          template: no-host-access
          parameters:
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      message: "volume logs has the hostPath /var/log"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-host-access}
        spec:
          template: no-host-access
          parameters:
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect: {allowed: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-host-access}
        spec:
          template: no-host-access
          parameters:
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect: {allowed: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-host-access}
        spec:
          template: no-host-access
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
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect: {allowed: true}
