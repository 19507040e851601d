apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: read-only-root
spec:
  description: |
    Refuses containers that can write to their root file system.
    It checks Pods and the templates of their controllers, with init and ephemeral containers.
    Each needs `readOnlyRootFilesystem: true`, which `kubectl debug` takes through `--custom`.
    A Pod whose `os.name` is windows cannot have that field, and passes.
  kinds: [Pod]
  cue: |
    import "stile.dev/k8s"

    object: _

    if (*object.spec.os.name | "linux") != "windows" {
      require: spec: [k8s.Containers]: [...{
        securityContext: readOnlyRootFilesystem!: true | error("set it to true, and mount an emptyDir where the container writes")
      }]
    }
