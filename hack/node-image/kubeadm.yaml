  # Appended to hack/kind.yaml for the image of hack/node-image.sh, which has Debian's etcd and no CoreDNS.
  - |
    kind: ClusterConfiguration
    etcd: {local: {imageTag: 3.5.16-0}}
  - |
    kind: InitConfiguration
    skipPhases: [preflight, addon/coredns]
