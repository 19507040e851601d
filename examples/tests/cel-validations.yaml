# Tests the validating policies of examples/cel.
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: cel-validations
policies: [../cel/fixed-tags.yaml, ../cel/known-hosts.yaml, ../cel/few-replicas.yaml]
settings: {exceptionNamespaces: [policy-exceptions]}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: hosts, namespace: shop}, data: {allowed: shop.example api.example}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: shop}, data: {replicas: "5"}}
cases:
  - name: an image needs a tag
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web}]}}
    expect: {message: "these containers need a fixed tag: web"}

  - name: the exception spares a namespace
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: legacy}, spec: {containers: [{name: web, image: web}]}}
    expect: {allowed: true}

  - name: a listed host is admitted
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, spec: {rules: [{host: api.example}]}}
    expect: {allowed: true}

  - name: another host is denied
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, spec: {rules: [{host: bank.example}]}}
    expect: {message: "use one of these hosts: shop.example, api.example"}

  - name: replicas are limited by the parameters
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        replicas: 7
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
    expect: {message: at most 5 replicas}
