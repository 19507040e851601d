# Tests examples/kyverno.
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: back-up-databases
policies: [../kyverno/cascade.yaml]
cases:
  - name: a database is marked, and then backed up
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: orders}
      spec: {containers: [{name: db, image: "mongo:8"}]}
    expect:
      values: {/metadata/labels: {type: database, backup-needed: "yes"}}

  - name: its own choice is kept
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: scratch, labels: {backup-needed: "no"}}
      spec: {containers: [{name: db, image: "cassandra:5"}]}
    expect:
      values: {/metadata/labels: {type: database, backup-needed: "no"}}

  - name: a web server is neither
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: web, image: "nginx:1.27"}]}
    expect: {unchanged: true}
---
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: mirror
policies: [../kyverno/mirror.yaml]
cases:
  - name: containers keep their order, and other registries their images
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: api, image: "ghcr.io/acme/api:2"}
          - {name: cache, image: "bitnami/redis:7"}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - {name: api, image: "ghcr.io/acme/api:2"}
            # An image with no registry is on Docker Hub.
            - {name: cache, image: "mirror.example.com/bitnami/redis:7"}

  - name: the template of a Deployment is covered too
    resource: ../resources/deployment.yaml
    expect:
      values: {/spec/template/spec/containers/0/image: "mirror.example.com/library/nginx:1.27"}
---
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: unique-host
policies: [../kyverno/unique-host.yaml]
cluster:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web, namespace: shop}
    spec: {rules: [{host: shop.example.com}]}
cases:
  - name: another namespace cannot take the host
    settings: {namespace: bank}
    resource: &ingress
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: second}
      spec: {rules: [{host: bank.example.com}, {host: shop.example.com}]}
    expect: {message: "not-taken: another namespace has this host"}

  - name: its own namespace can use it again
    settings: {namespace: shop}
    resource: *ingress
    expect: {allowed: true}

  - name: a free host is admitted
    resource:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web, namespace: bank}
      spec: {rules: [{host: bank.example.com}]}
    expect: {allowed: true}
