# This puts the template in force. A TemplatePolicy would do so for its own namespace.
apiVersion: stile.dev/v1alpha1
kind: ClusterTemplatePolicy
metadata:
  name: $NAME
spec:
  template: $NAME
  parameters:
    registries: [ghcr.io/acme]
  # Without `match` it would reach the whole cluster.
  match:
    namespaces: [sandbox]
