apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: sidecar
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: sidecar}
    spec:
      template: sidecar
      parameters:
        container: {name: proxy, image: "proxy:1"}
cases:
  - name: it goes after the init containers
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        initContainers: [{name: b, image: "b"}, {name: a, image: "a"}]
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/initContainers: [{name: b, image: b}, {name: a, image: a}, {name: proxy, image: "proxy:1", restartPolicy: Always}]

  - name: a Job's Pod gets it
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        restartPolicy: Never
    expect:
      values:
        /spec/initContainers: [{name: proxy, image: "proxy:1", restartPolicy: Always}]

  - name: a container of its name is kept
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: proxy, image: "own"}]
    expect: {unchanged: true}

  - name: a mirror Pod is left alone
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, annotations: {kubernetes.io/config.mirror: abc}}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: its text stays text, and its numbers numbers
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container:
              name: proxy
              image: proxy
              args: ["--pod=$(POD)", "{{ request.namespace }}", "it's \"`x`\" \\ *", "on", "5", "a\nb: c"]
              securityContext: {runAsUser: 1000680000}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/initContainers/0/args: ["--pod=$(POD)", "{{ request.namespace }}", "it's \"`x`\" \\ *", "on", "5", "a\nb: c"]
        /spec/initContainers/0/securityContext/runAsUser: 1000680000

  - name: volumes are added, and the Pod's are kept
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
            volumes: [{name: tmp, emptyDir: {}}, {name: conf, configMap: {name: proxy}}]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: conf, secret: {secretName: own}}]
    expect:
      values:
        /spec/volumes: [{name: conf, secret: {secretName: own}}, {name: tmp, emptyDir: {}}]

  - name: an ordinary sidecar goes last
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
            native: false
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/initContainers: null
        /spec/containers: [{name: app, image: app}, {name: proxy, image: "proxy:1"}]

  - name: and not into a Pod that must end
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
            native: false
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        restartPolicy: OnFailure
    expect: {unchanged: true}

  - name: a new Pod is changed
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/initContainers: [{name: proxy, image: "proxy:1", restartPolicy: Always}]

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
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    request:
      operation: UPDATE
    expect: {unchanged: true, warnings: []}

  - name: a Pod that the selector passes over is left alone
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
            selector: {matchLabels: {app: web}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: one that it selects is changed
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
            selector: {matchLabels: {app: web}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {app: web}}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/initContainers: [{name: proxy, image: "proxy:1", restartPolicy: Always}]

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: sidecar, namespace: shop}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/initContainers: [{name: proxy, image: "proxy:1", restartPolicy: Always}]

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: sidecar, namespace: shop}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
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
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/initContainers: [{name: proxy, image: "proxy:1", restartPolicy: Always}]

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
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
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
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
        metadata: {name: sidecar}
        spec:
          template: sidecar
          parameters:
            container: {name: proxy, image: "proxy:1"}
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
