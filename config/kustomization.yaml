apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - stile.yaml
# The webhook configurations come first, so that a Stile that is down cannot block its own removal.
sortOptions:
  order: fifo
