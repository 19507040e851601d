# Tests examples/policies. Run it with `stile test examples`.
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: policies
policies: [../policies]
cases:
  - name: a front-end Deployment gets the mirror and a short history
    resource: ../resources/deployment.yaml
    expect:
      warnings: []
      object: expected/deployment.yaml

  - name: only images of Docker Hub are mirrored, and only the front end has a short history
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: api, labels: {tier: back}}
      spec:
        template:
          spec:
            containers:
              - {name: api, image: "ghcr.io/acme/api:2"}
              - {name: cache, image: "docker.io/library/redis:7"}
    expect:
      values:
        /spec/template/spec/containers/0/image: ghcr.io/acme/api:2
        /spec/template/spec/containers/1/image: mirror.example.com/library/redis:7
        /spec/revisionHistoryLimit: null

  - name: the mirror is only for the namespace of its ModRule
    policies: [../policies/registry-mirror.yaml]
    resource:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: cache, namespace: shop}
      spec:
        template:
          spec:
            containers: [{name: cache, image: "docker.io/library/redis:7"}]
    expect: {unchanged: true}

  - name: external IPs are refused in any namespace
    settings: {namespace: shop}
    resource: ../resources/service.yaml
    expect:
      allowed: false
      message: externalIPs are not allowed, and web has 203.0.113.7

  - name: a Service without external IPs is admitted
    resource: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
    expect: {unchanged: true}
