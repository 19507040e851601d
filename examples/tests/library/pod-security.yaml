apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: pod-security
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: pod-security}
    spec:
      template: pod-security
      parameters:
        level: restricted
        exclude:
          - controlName: Capabilities
            images: ["ghcr.io/acme/mesh:*"]
            restrictedField: spec.initContainers[*].securityContext.capabilities.add
            values: [NET_ADMIN, NET_RAW]
cases:
  - name: a hardened Pod passes
    resource: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec: &sound
        securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
        containers:
          - {name: app, image: app, securityContext: &hardened {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
    expect: {allowed: true}

  - name: an unconfined seccomp profile is refused
    resource:
      <<: *pod
      spec: {<<: *sound, securityContext: {runAsNonRoot: true, seccompProfile: {type: Unconfined}}}
    expect:
      message: "(Seccomp) spec.securityContext.seccompProfile.type must not be Unconfined"

  - name: so is an unsafe sysctl, in the template of a CronJob
    resource:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web, namespace: shop}
      spec:
        jobTemplate:
          spec:
            template:
              spec: {<<: *sound, securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}]}}
    expect:
      message: "(Sysctls) spec.securityContext.sysctls[*].name must not be kernel.msgmax"

  - name: so is privilege escalation, in the template of a Deployment
    resource: &escalating
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        template:
          spec: {<<: *sound, containers: [{name: app, image: app, securityContext: {<<: *hardened, allowPrivilegeEscalation: true}}]}
    expect:
      message: "(Privilege Escalation) spec.containers[*].securityContext.allowPrivilegeEscalation of app must be false"

  - name: an old violation does not stop labelling
    resource: {<<: *escalating, metadata: {name: web, namespace: shop, labels: {a: b}}}
    request: {oldObject: *escalating}
    expect: {allowed: true}

  - name: the excluded image may add its capabilities
    resource:
      <<: *pod
      spec:
        <<: *sound
        initContainers:
          - &mesh {name: mesh, image: "ghcr.io/acme/mesh:1", securityContext: {<<: *hardened, capabilities: {drop: [ALL], add: [NET_ADMIN]}}}
    expect: {allowed: true}

  - name: no other image may
    resource:
      <<: *pod
      spec: {<<: *sound, initContainers: [{<<: *mesh, image: shell}]}
    expect:
      message: "capabilities.add of mesh must not have NET_ADMIN"

  - name: an ephemeral container is held to the standard
    resource:
      <<: *pod
      spec: {<<: *sound, ephemeralContainers: [{name: debug, image: shell, securityContext: {privileged: true}}]}
    request: {subresource: ephemeralcontainers, oldObject: *pod}
    expect:
      message: "(Privileged Containers) spec.ephemeralContainers[*].securityContext.privileged of debug must not be true"

  - name: a hardened one can join
    resource:
      <<: *pod
      spec: {<<: *sound, ephemeralContainers: [{name: debug, image: shell, securityContext: *hardened}]}
    request: {subresource: ephemeralcontainers, oldObject: *pod}
    expect: {allowed: true}

  - name: but not a Pod that has an old violation
    resource:
      <<: *pod
      spec: {<<: *sound, hostPID: true, ephemeralContainers: [{name: debug, image: shell, securityContext: *hardened}]}
    request:
      subresource: ephemeralcontainers
      oldObject: &faulty {<<: *pod, spec: {<<: *sound, hostPID: true}}
    expect:
      message: "spec.hostPID must not be true"

  - name: a faulty Pod can be deleted
    resource: *faulty
    request: {operation: DELETE}
    expect: {allowed: true}

  - name: a tenant's instance holds in its namespace, at its version
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: TemplatePolicy
        metadata: {name: pod-security, namespace: shop}
        spec:
          template: pod-security
          parameters: {level: baseline, version: v1.28}
    resource:
      <<: *pod
      spec: {containers: [{name: app, image: app}], securityContext: {sysctls: [{name: net.ipv4.tcp_fin_timeout, value: "1"}]}}
    expect:
      message: 'PodSecurity "baseline:v1.28": (Sysctls)'
