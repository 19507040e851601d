apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: $NAME
policies: [../policies]
cases:
  - name: a container with no memory limit gets one
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: sandbox}
      spec:
        containers:
          - {name: app, image: "ghcr.io/acme/app:1"}
          - {name: cache, image: "ghcr.io/acme/cache:1", resources: {limits: {memory: 2Gi}}}
    expect:
      values:
        /spec/containers/0/resources/limits/memory: 512Mi
        /spec/containers/1/resources/limits/memory: 2Gi

  - name: an image from elsewhere is refused, in a controller too
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: sandbox}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: "nginx:1.27"}]
    expect:
      message: 'containers[app].image is "nginx:1.27": use an image of an approved registry'

  - name: the Node's network is refused
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: sandbox}
      spec:
        hostNetwork: true
        containers: [{name: app, image: "ghcr.io/acme/app:1"}]
    expect:
      message: spec.hostNetwork is true, but must be false
