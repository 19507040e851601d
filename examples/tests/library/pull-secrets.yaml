apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: pull-secrets
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: pull-secrets}
    spec:
      template: pull-secrets
      parameters:
        secrets: [login, "123"]
cases:
  - name: the secrets that are there stay first
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
        imagePullSecrets: [{name: own}, {name: login}]
    expect:
      values:
        /spec/imagePullSecrets: [{name: own}, {name: login}, {name: "123"}]

  - name: a mirror Pod may name no Secret
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, annotations: {kubernetes.io/config.mirror: abc}}
      spec:
        containers: [{name: app, image: app}]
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
        /spec/imagePullSecrets: [{name: login}, {name: "123"}]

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
        metadata: {name: pull-secrets}
        spec:
          template: pull-secrets
          parameters:
            secrets: [login, "123"]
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
        metadata: {name: pull-secrets}
        spec:
          template: pull-secrets
          parameters:
            secrets: [login, "123"]
            selector: {matchLabels: {app: web}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {app: web}}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/imagePullSecrets: [{name: login}, {name: "123"}]

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: pull-secrets, namespace: shop}
        spec:
          template: pull-secrets
          parameters:
            secrets: [login, "123"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/imagePullSecrets: [{name: login}, {name: "123"}]

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: pull-secrets, namespace: shop}
        spec:
          template: pull-secrets
          parameters:
            secrets: [login, "123"]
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
        metadata: {name: pull-secrets}
        spec:
          template: pull-secrets
          parameters:
            secrets: [login, "123"]
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /spec/imagePullSecrets: [{name: login}, {name: "123"}]

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: pull-secrets}
        spec:
          template: pull-secrets
          parameters:
            secrets: [login, "123"]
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
        metadata: {name: pull-secrets}
        spec:
          template: pull-secrets
          parameters:
            secrets: [login, "123"]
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
        metadata: {name: pull-secrets}
        spec:
          template: pull-secrets
          parameters:
            secrets: [login, "123"]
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
