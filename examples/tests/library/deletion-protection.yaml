apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: deletion-protection
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: deletion-protection}
    spec:
      template: deletion-protection
      parameters:
        kinds: [PersistentVolumeClaim, Namespace, Pod]
cases:
  - name: a labelled object stays
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect:
      message: "PersistentVolumeClaim web is protected from deletion by its labels"

  - name: any other can go
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "false"}}
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: a Namespace can be protected
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: web, labels: {stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect:
      message: "Namespace web is protected"

  - name: protecting Pods does not protect their controllers
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "true"}}
      spec:
        template:
          metadata: {labels: {stile.dev/protected: "true"}}
          spec:
            containers: [{name: app, image: app}]
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: the label can be taken off
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop}
    request:
      oldObject:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "true"}}
    expect: {allowed: true}

  - name: an empty selector protects all
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [PersistentVolumeClaim]
            selector: {}
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop}
    request:
      operation: DELETE
    expect:
      message: "PersistentVolumeClaim web is protected from deletion"

  - name: other labels can be chosen
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [PersistentVolumeClaim]
            selector: {matchExpressions: [{key: keep, operator: Exists}]}
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop, labels: {keep: a}}
    request:
      operation: DELETE
    expect:
      message: "PersistentVolumeClaim web is protected from deletion"

  - name: a namespaceSelector tests a Namespace's own labels
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [Namespace]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: live, stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect:
      message: 'Namespace bank is protected'

  - name: a Namespace that fails one of its tests can go
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [Namespace]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: live, temporary: "yes", stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: so can a selected Namespace that is not protected
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [Namespace]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: live}}
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: a Namespace is protected only if its kind is listed
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [Secret]
            namespaceSelector:
              matchLabels: {stage: live}
              matchExpressions: [{key: temporary, operator: DoesNotExist}]
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: live, stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: empty selectors protect every Namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [/v1/Namespace]
            selector: {}
            namespaceSelector: {matchLabels: {}}
    resource:
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, labels: {stage: test}}
    request:
      operation: DELETE
    expect:
      message: 'Namespace bank is protected'

  - name: a tenant's instance holds in its namespace
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: deletion-protection, namespace: shop}
        spec:
          template: deletion-protection
          parameters:
            kinds: [PersistentVolumeClaim, Namespace, Pod]
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect:
      message: "PersistentVolumeClaim web is protected from deletion"

  - name: a tenant's instance holds in no other
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: deletion-protection, namespace: shop}
        spec:
          template: deletion-protection
          parameters:
            kinds: [PersistentVolumeClaim, Namespace, Pod]
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: bank, labels: {stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: a listed namespace is covered
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [PersistentVolumeClaim, Namespace, Pod]
            namespaces: ["sh*"]
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect:
      message: "PersistentVolumeClaim web is protected from deletion"

  - name: one that is not listed is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [PersistentVolumeClaim, Namespace, Pod]
            namespaces: [bank]
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: an excluded namespace is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [PersistentVolumeClaim, Namespace, Pod]
            excludeNamespaces: [shop]
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect: {allowed: true}

  - name: a namespace with other labels is spared
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: deletion-protection}
        spec:
          template: deletion-protection
          parameters:
            kinds: [PersistentVolumeClaim, Namespace, Pod]
            namespaceSelector: {matchLabels: {stage: live}}
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: test, team: sales}}}
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: web, namespace: shop, labels: {stile.dev/protected: "true"}}
    request:
      operation: DELETE
    expect: {allowed: true}
