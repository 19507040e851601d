apiVersion: cli.kyverno.io/v1alpha1
kind: ClusterResource
metadata: {name: cluster}
spec:
  resources:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: reserved, namespace: platform}, data: {name: root}}
