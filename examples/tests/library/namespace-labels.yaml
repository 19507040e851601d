apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: namespace-labels
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: namespace-labels}
    spec:
      template: namespace-labels
      parameters:
        labels: [team, example.com/centre, absent]
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales, example.com/centre: "0042", other: x}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: bank, labels: {team: money}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: bare}}
cases:
  - name: only the listed labels are copied, as text
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels: {team: sales, example.com/centre: "0042"}

  - name: a label that is set is kept
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {team: own}}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels: {team: own, example.com/centre: "0042"}

  - name: a Namespace with no labels gives none
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: bare}
      spec:
        containers: [{name: app, image: app}]
    expect: {unchanged: true}

  - name: other kinds get labels of their own
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team]
            kinds: [Deployment, Namespace, ClusterRole]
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
        /metadata/labels: {team: sales}
        /spec/template/metadata: null

  - name: a Namespace is in no Namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team]
            kinds: [Deployment, Namespace, ClusterRole]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: web}
    expect: {unchanged: true}

  - name: nor is any other cluster-scoped object
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team]
            kinds: [Deployment, Namespace, ClusterRole]
    resource:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: web}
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
        /metadata/labels/team: sales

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
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team, example.com/centre, absent]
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
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team, example.com/centre, absent]
            selector: {matchLabels: {app: web}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {app: web}}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels/team: sales

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: namespace-labels, namespace: shop}
        spec:
          template: namespace-labels
          parameters:
            labels: [team, example.com/centre, absent]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels/team: sales

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: namespace-labels, namespace: shop}
        spec:
          template: namespace-labels
          parameters:
            labels: [team, example.com/centre, absent]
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
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team, example.com/centre, absent]
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      values:
        /metadata/labels/team: sales

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team, example.com/centre, absent]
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
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team, example.com/centre, absent]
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
        metadata: {name: namespace-labels}
        spec:
          template: namespace-labels
          parameters:
            labels: [team, example.com/centre, absent]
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
