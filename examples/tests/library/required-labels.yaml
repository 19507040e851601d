apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: required-labels
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: required-labels}
    spec:
      template: required-labels
      parameters:
        labels: [{key: example.com/team}, {key: tier, values: [web, "d*", "it's {{ request }}"]}]
cases:
  - name: a labelled Pod passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {example.com/team: a, tier: web}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: each missing label is named
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "the label example.com/team is required; the label tier is required"

  - name: an empty label is missing
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {example.com/team: "", tier: web}}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "the label example.com/team is required"

  - name: values are text, and not wildcards or variables
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {example.com/team: a, tier: data}}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "the label tier is data, but must be one of web, d*, it's {{ request }}"

  - name: a controller's own labels do not reach its Pods
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop, labels: {example.com/team: a, tier: web}}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect:
      message: "the label tier is required (in the pod template)"

  - name: those of its template do
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          metadata: {labels: {example.com/team: a, tier: web}}
          spec:
            containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: a CronJob is checked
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
      message: "the label example.com/team is required"

  - name: a labelled CronJob passes
    resource:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web, namespace: shop}
      spec:
        jobTemplate:
          spec:
            template:
              metadata: {labels: {example.com/team: a, tier: web}}
              spec:
                containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: an unlabelled Pod can gain one label of two
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {tier: web}}
      spec:
        containers: [{name: app, image: app}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: it cannot lose the one that it has
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop, labels: {tier: web}}
        spec:
          containers: [{name: app, image: app}]
    expect:
      message: "the label tier is required"

  - name: it cannot gain a wrong value
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {tier: x}}
      spec:
        containers: [{name: app, image: app}]
    request:
      oldObject:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: app, image: app}]
    expect:
      message: "the label tier is x"

  - name: with kinds, own labels count
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            labels: [{key: team}]
            kinds: [Namespace, apps/v1/Deployment]
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          metadata: {labels: {team: a}}
          spec:
            containers: [{name: app, image: app}]
    expect:
      message: "the label team is required"

  - name: and are enough
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            labels: [{key: team}]
            kinds: [Namespace, apps/v1/Deployment]
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop, labels: {team: a}}
      spec:
        template:
          spec:
            containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: a Namespace can be checked
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            labels: [{key: team}]
            kinds: [Namespace, apps/v1/Deployment]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: web}
    expect:
      message: "the label team is required"

  - name: other kinds are spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            labels: [{key: team}]
            kinds: [Namespace, apps/v1/Deployment]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true}

  - name: a namespaceSelector tests a Namespace's own labels
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            kinds: [v1/Namespace]
            labels: [{key: owner}]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: zone, operator: NotIn, values: [lab]}, {key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: live}}
    expect:
      message: 'the label owner is required'

  - name: a Namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            kinds: [v1/Namespace]
            labels: [{key: owner}]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: zone, operator: NotIn, values: [lab]}, {key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: test}}
    expect: {allowed: true}

  - name: a Namespace cannot bring a fault under the selector
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            kinds: [v1/Namespace]
            labels: [{key: owner}]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: zone, operator: NotIn, values: [lab]}, {key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: live}}
    request:
      oldObject:
        apiVersion: v1
        kind: Namespace
        metadata: {name: bank, labels: {stage: test}}
    expect:
      message: 'the label owner is required'

  - name: nor by losing a label
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            kinds: [v1/Namespace]
            labels: [{key: owner}]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: zone, operator: NotIn, values: [lab]}, {key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: live}}
    request:
      oldObject:
        apiVersion: v1
        kind: Namespace
        metadata: {name: bank, labels: {stage: live, zone: lab}}
    expect:
      message: 'the label owner is required'

  - name: one that was selected before may keep its fault
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            kinds: [v1/Namespace]
            labels: [{key: owner}]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: zone, operator: NotIn, values: [lab]}, {key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: live, zone: east}}
    request:
      oldObject:
        apiVersion: v1
        kind: Namespace
        metadata: {name: bank, labels: {stage: live}}
    expect: {allowed: true}

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: required-labels, namespace: shop}
        spec:
          template: required-labels
          parameters:
            labels: [{key: example.com/team}, {key: tier, values: [web, "d*", "it's {{ request }}"]}]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "the label example.com/team is required"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: required-labels, namespace: shop}
        spec:
          template: required-labels
          parameters:
            labels: [{key: example.com/team}, {key: tier, values: [web, "d*", "it's {{ request }}"]}]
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
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            labels: [{key: example.com/team}, {key: tier, values: [web, "d*", "it's {{ request }}"]}]
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: app, image: app}]
    expect:
      message: "the label example.com/team is required"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            labels: [{key: example.com/team}, {key: tier, values: [web, "d*", "it's {{ request }}"]}]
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
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            labels: [{key: example.com/team}, {key: tier, values: [web, "d*", "it's {{ request }}"]}]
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
        metadata: {name: required-labels}
        spec:
          template: required-labels
          parameters:
            labels: [{key: example.com/team}, {key: tier, values: [web, "d*", "it's {{ request }}"]}]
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
