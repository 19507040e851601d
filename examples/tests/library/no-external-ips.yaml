apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: no-external-ips
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: no-external-ips}
    spec:
      template: no-external-ips
      parameters:
        allowed: [203.0.113.7]
cases:
  - name: a Service with none passes
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        ports: [{port: 80}]
    expect: {allowed: true}

  - name: a listed address passes
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [203.0.113.7]
    expect: {allowed: true}

  - name: any other is named
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [203.0.113.7, 203.0.113.70]
    expect:
      message: "the external IP 203.0.113.70 is not allowed"

  - name: by default none is allowed
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-external-ips}
        spec:
          template: no-external-ips
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [203.0.113.70]
    expect:
      message: "the external IP 203.0.113.70 is not allowed"

  - name: an old address does not stop an edit
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop, labels: {a: b}}
      spec:
        externalIPs: [192.0.2.1]
    request:
      oldObject:
        apiVersion: v1
        kind: Service
        metadata: {name: web, namespace: shop}
        spec:
          externalIPs: [192.0.2.1]
    expect: {allowed: true}

  - name: an update cannot add one
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [192.0.2.1, 203.0.113.70]
    request:
      oldObject:
        apiVersion: v1
        kind: Service
        metadata: {name: web, namespace: shop}
        spec:
          externalIPs: [192.0.2.1]
    expect:
      message: "the external IP 203.0.113.70 is not allowed"

  - name: a Service of another API group is spared
    resource:
      apiVersion: serving.example.com/v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [192.0.2.1]
    expect: {allowed: true}

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: no-external-ips, namespace: shop}
        spec:
          template: no-external-ips
          parameters:
            allowed: [203.0.113.7]
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [203.0.113.70]
    expect:
      message: "the external IP 203.0.113.70 is not allowed"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: no-external-ips, namespace: shop}
        spec:
          template: no-external-ips
          parameters:
            allowed: [203.0.113.7]
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: bank}
      spec:
        externalIPs: [203.0.113.70]
    expect: {allowed: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-external-ips}
        spec:
          template: no-external-ips
          parameters:
            allowed: [203.0.113.7]
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [203.0.113.70]
    expect:
      message: "the external IP 203.0.113.70 is not allowed"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-external-ips}
        spec:
          template: no-external-ips
          parameters:
            allowed: [203.0.113.7]
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [203.0.113.70]
    expect: {allowed: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-external-ips}
        spec:
          template: no-external-ips
          parameters:
            allowed: [203.0.113.7]
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [203.0.113.70]
    expect: {allowed: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: no-external-ips}
        spec:
          template: no-external-ips
          parameters:
            allowed: [203.0.113.7]
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: shop}
      spec:
        externalIPs: [203.0.113.70]
    expect: {allowed: true}
