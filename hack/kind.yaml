# The cluster of `make e2e-kind`.
apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
kubeadmConfigPatches:
  # One test makes 200 Deployments.
  - |
    kind: ClusterConfiguration
    controllerManager: {extraArgs: {kube-api-qps: "200", kube-api-burst: "400"}}
