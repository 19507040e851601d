apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: unique-ingress-host
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: unique-ingress-host}
    spec:
      template: unique-ingress-host
cluster:
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, spec: {rules: [{host: shop.example.com}, {}]}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: blog}, spec: {rules: [{host: "*.blog.example.com"}, {host: twice.example.com}]}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: news}, spec: {rules: [{host: twice.example.com}]}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: rest, namespace: news}, spec: {}}
cases:
  - name: a free host passes
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {rules: [{host: wiki.example.com}, {host: wiki.example.com}]}}
    expect: {allowed: true}

  - name: a host of another namespace is refused, though the names are the same
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {rules: [{host: wiki.example.com}, {host: shop.example.com}]}}
    expect: {message: another Ingress has the host shop.example.com}

  - name: and so is one of the same namespace
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: api, namespace: shop}, spec: {rules: [{host: shop.example.com}]}}
    expect: {message: has the host shop.example.com}

  - name: case makes no difference
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {rules: [{host: Shop.Example.com}]}}
    expect: {message: has the host shop.example.com}

  - name: a host under another's wildcard is refused
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {rules: [{host: a.blog.example.com}]}}
    expect: {message: has the host a.blog.example.com}

  - name: and so is the same wildcard
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {rules: [{host: "*.blog.example.com"}]}}
    expect: {message: another Ingress}

  - name: and a wildcard over another's host
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {rules: [{host: "*.example.com"}]}}
    expect: {message: "has the host *.example.com"}

  - name: a wildcard stands for exactly one label
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {rules: [{host: blog.example.com}, {host: a.b.blog.example.com}, {host: "*.com"}, {host: "*.shop.example.com"}]}}
    expect: {allowed: true}

  - name: a rule with no host is passed over
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {rules: [{}]}}
    expect: {allowed: true}

  - name: and so is an Ingress with no rules
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: wiki}, spec: {}}
    expect: {allowed: true}

  - name: an Ingress does not collide with itself
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, spec: {rules: [{host: shop.example.com}]}}
    expect: {allowed: true}

  - name: an update keeps a host that was shared already
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: news}, spec: {rules: [{host: twice.example.com}, {host: news.example.com}]}}
    request:
      oldObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: news}, spec: {rules: [{host: twice.example.com}]}}
    expect: {allowed: true}

  - name: but adds none that is taken
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: news}, spec: {rules: [{host: twice.example.com}, {host: shop.example.com}]}}
    request:
      oldObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: news}, spec: {rules: [{host: twice.example.com}]}}
    expect: {message: has the host shop.example.com}

  - name: a namespace may be let share its hosts
    policies: &sharing
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: unique-ingress-host}
        spec: {template: unique-ingress-host, parameters: {allowSameNamespace: true}}
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: api, namespace: shop}, spec: {rules: [{host: shop.example.com}]}}
    expect: {allowed: true}

  - name: but not with another
    policies: *sharing
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: api, namespace: wiki}, spec: {rules: [{host: shop.example.com}]}}
    expect: {message: has the host shop.example.com}
