# Pulls Docker Hub images through a mirror.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: registry-mirror
spec:
  type: Patch
  match:
    - select: $.kind
      matchValues: [Deployment, StatefulSet, DaemonSet]
  patch:
    - op: replace
      select: $.spec.template.spec.containers[? @.image =~ "^docker[.]io/"].image
      path: /spec/template/spec/containers/#0/image
      value: mirror.example.com/{{ trimPrefix "docker.io/" .SelectedItem }}
