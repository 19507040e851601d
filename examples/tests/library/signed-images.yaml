apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: signed-images
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: signed-images}
    spec:
      template: signed-images
      parameters:
        images: ["registry.example/acme/*"]
        excludeImages: ["registry.example/acme/debug:*"]
        signers:
          - {issuer: "https://tokens.example", subject: "https://forge.example/acme/*"}
          - publicKey: &key |
              -----BEGIN PUBLIC KEY-----
              MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE
              -----END PUBLIC KEY-----
images:
  - image: registry.example/acme/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111
    signatures: [{issuer: "https://tokens.example", subject: "https://forge.example/acme/app"}]
  - {image: "registry.example/acme/app:2", signatures: [{key: *key}]}
  - {image: "registry.example/acme/app:fork", signatures: [{issuer: "https://tokens.example", subject: "https://forge.example/other/app"}]}
  - {image: "registry.example/acme/app:unsigned"}
cases:
  - name: a signed image gets its digest
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "registry.example/acme/app:1"}]}}
    expect:
      values:
        /spec/containers/0/image: registry.example/acme/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111

  - name: any one of the signers is enough
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "registry.example/acme/app:2"}]}}
    expect: {unchanged: false}

  - name: another subject is refused
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "registry.example/acme/app:fork"}]}}
    expect: {message: "a signature is by another subject, https://forge.example/other/app"}

  - name: an unsigned init container of a CronJob is refused
    resource:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: report}
      spec:
        schedule: "@daily"
        jobTemplate:
          spec:
            template:
              spec:
                initContainers: [{name: setup, image: "registry.example/acme/app:unsigned"}]
                containers: [{name: app, image: "registry.example/acme/app:1"}]
    expect: {message: it has no signature}

  - name: other and excluded images are left alone
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: "other.example/app:1"}, {name: b, image: "registry.example/acme/debug:1"}]}}
    expect: {unchanged: true}

  - name: a signer is a key or a whole identity
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: signed-images}
        spec: {template: signed-images, parameters: {images: ["*"], signers: [{issuer: "https://tokens.example"}]}}
    expect: {invalid: "a signer needs a publicKey, or else an issuer and a subject"}

  - name: a bare host would cover no image, and is refused
    policies:
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: signed-images}
        spec: {template: signed-images, parameters: {images: [registry.example], signers: [{publicKey: *key}]}}
    expect: {invalid: "spec.parameters.images[0]: must match"}
