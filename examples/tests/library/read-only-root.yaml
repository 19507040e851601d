apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: read-only-root
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: read-only-root}
    spec:
      template: read-only-root
cases:
  - name: a read-only container passes
    resource: &good
      apiVersion: v1
      kind: Pod
      metadata: &web {name: web, namespace: shop}
      spec:
        containers: [&sealed {name: app, image: app, securityContext: {readOnlyRootFilesystem: true}}]
    expect: {allowed: true}

  - name: one with no securityContext is refused
    resource: &bare {apiVersion: v1, kind: Pod, metadata: *web, spec: &spec {containers: [{name: app, image: app}]}}
    expect:
      message: "spec.containers[app].securityContext.readOnlyRootFilesystem is missing: set it to true"

  - name: and so is an init container that says false
    resource:
      apiVersion: v1
      kind: Pod
      metadata: *web
      spec:
        initContainers: [{name: setup, image: app, securityContext: {readOnlyRootFilesystem: false}}]
        containers: [*sealed]
    expect:
      message: spec.initContainers[setup].securityContext.readOnlyRootFilesystem is false

  - name: and an ephemeral container
    resource: {apiVersion: v1, kind: Pod, metadata: *web, spec: {containers: [*sealed], ephemeralContainers: [{name: debug, image: app}]}}
    request: {subresource: ephemeralcontainers, oldObject: *good}
    expect:
      message: spec.ephemeralContainers[debug].securityContext

  - name: a controller's template is checked
    resource: {apiVersion: batch/v1, kind: CronJob, metadata: *web, spec: {jobTemplate: {spec: {template: {spec: *spec}}}}}
    expect:
      message: spec.jobTemplate.spec.template.spec.containers[app].securityContext

  - name: an old Pod can be labelled
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, labels: {seen: "yes"}}, spec: *spec}
    request: {oldObject: *bare}
    expect: {allowed: true}

  - name: a Windows Pod cannot have the field
    resource: {apiVersion: v1, kind: Pod, metadata: *web, spec: {os: {name: windows}, containers: [{name: app, image: app}]}}
    expect: {allowed: true}
