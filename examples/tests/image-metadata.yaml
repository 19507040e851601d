apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: image-metadata
policies:
  - apiVersion: policies.kyverno.io/v1
    kind: ValidatingPolicy
    metadata: {name: no-root-images}
    spec:
      matchConstraints:
        resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
      validations:
        - expression: object.spec.containers.all(c, image.GetMetadata(c.image).config.config.User != 'root')
          message: the image runs as root
images:
  - {image: "registry.example/app:1", configData: {config: {User: "65532"}}}
cases:
  - name: an image with a user of its own is admitted
    resource: &pod {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "registry.example/app:1"}]}}
    expect: {allowed: true}

  - name: an image that runs as root is denied
    images:
      - {image: "registry.example/app:1", configData: {config: {User: root}}}
    resource: *pod
    expect: {message: the image runs as root}
