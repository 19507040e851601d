apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: required-probes
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: required-probes}
    spec:
      template: required-probes
cases:
  - name: a container with both probes passes
    resource:
      apiVersion: v1
      kind: Pod
      metadata: &web {name: web, namespace: shop}
      spec:
        containers: [&probed {name: app, image: app, livenessProbe: &probe {tcpSocket: {port: 80}}, readinessProbe: *probe}]
    expect: {allowed: true}

  - name: each missing probe is named
    resource: &bare {apiVersion: v1, kind: Pod, metadata: *web, spec: &spec {containers: [{name: app, image: app}]}}
    expect:
      message: spec.containers[app].livenessProbe is missing; spec.containers[app].readinessProbe is missing

  - name: a controller's template is checked
    resource: &old {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {template: {spec: *spec}}}
    expect:
      message: spec.template.spec.containers[app].livenessProbe is missing

  - name: a sidecar needs them
    resource:
      apiVersion: v1
      kind: Pod
      metadata: *web
      spec:
        initContainers: [{name: proxy, image: app, restartPolicy: Always, livenessProbe: *probe}]
        containers: [*probed]
    expect:
      message: spec.initContainers[proxy].readinessProbe is missing

  - name: another init container does not
    resource: {apiVersion: v1, kind: Pod, metadata: *web, spec: {initContainers: [{name: setup, image: app}], containers: [*probed]}}
    expect: {allowed: true}

  - name: nor does an ephemeral one
    resource:
      apiVersion: v1
      kind: Pod
      metadata: *web
      spec: {containers: [{name: app, image: app}], ephemeralContainers: [{name: debug, image: app}]}
    request: {subresource: ephemeralcontainers, oldObject: *bare}
    expect: {allowed: true}

  - name: nor does a Job's Pod
    resource: {apiVersion: v1, kind: Pod, metadata: *web, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
    expect: {allowed: true}

  - name: nor a CronJob
    resource:
      apiVersion: batch/v1
      kind: CronJob
      metadata: *web
      spec: {jobTemplate: {spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: app, image: app}]}}}}}
    expect: {allowed: true}

  - name: an old workload can have a new image
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: *web, spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}
    request: {oldObject: *old}
    expect: {allowed: true}

  - name: but no other container without probes
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: *web
      spec: {template: {spec: {containers: [{name: app, image: app}, {name: more, image: app}]}}}
    request: {oldObject: *old}
    expect:
      message: "required-probes: spec.template.spec.containers[more].livenessProbe is missing"

  - name: an instance chooses the probes
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: required-probes}
        spec: {template: required-probes, parameters: {probes: [startupProbe]}}
    resource: *bare
    expect:
      message: "required-probes: spec.containers[app].startupProbe is missing"
