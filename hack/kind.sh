#!/usr/bin/env bash
# Runs a command against a throw-away kind cluster that holds an image of Stile.
#
#   hack/kind.sh STILE COMMAND...
#
# The command finds the cluster in STILE_E2E_KUBECONFIG, the image in STILE_E2E_IMAGE, and in STILE_E2E_HOST the
# address at which Pods reach this machine. KIND_NODE_IMAGE replaces the stock node image. With OFFLINE=1 no
# registry is needed: the node image is assembled here, and runs in a private Docker daemon.
set -euo pipefail
source "$(dirname "$0")/common.sh"

(($# >= 2)) || fail "usage: $0 STILE COMMAND..."
need docker
"$root/hack/tools.sh" kubectl helm kind
assembled=stile-node:$(cat "$root"/hack/{tools.sh,node-image.sh,node-image/*} | cksum | cut -d ' ' -f 1)

if [[ ${OFFLINE:-} == 1 ]]; then
    "$root/hack/node-image.sh" fetch
    trap '"$root/hack/private-docker.sh" stop' EXIT
    "$root/hack/private-docker.sh" start
    "$root/hack/private-docker.sh" run "$root/hack/node-image.sh" build "$assembled"
    OFFLINE=0 KIND_NODE_IMAGE=$assembled "$root/hack/private-docker.sh" run "$0" "$@"
    exit
fi

kind=$bin/kind
node_image=${KIND_NODE_IMAGE:-kindest/node:v1.34.3}
name=stile-e2e-$$
folder=$(mktemp -d)
# kind and kubectl write to this one, and never to the user's.
export KUBECONFIG=$folder/kind.yaml KUBECACHEDIR=$folder/cache
export STILE_E2E_KUBECONFIG=$folder/admin.json STILE_E2E_IMAGE=stile:e2e-$$

clean_up() {
    "$kind" delete cluster --name "$name"
    docker rmi "$STILE_E2E_IMAGE" >/dev/null 2>&1 || true
    rm -rf "$folder"
}
trap clean_up EXIT

cp "$root/hack/kind.yaml" "$folder/cluster.yaml"
if [[ $node_image == "$assembled" ]]; then cat "$root/hack/node-image/kubeadm.yaml" >>"$folder/cluster.yaml"; fi

"$root/hack/package.sh" image "$1" "$STILE_E2E_IMAGE"
"$kind" create cluster --name "$name" --image "$node_image" --config "$folder/cluster.yaml" --wait 5m
"$kind" load docker-image --name "$name" "$STILE_E2E_IMAGE"
kubectl config set-context --current --namespace default
kubectl config view --raw --output json >"$STILE_E2E_KUBECONFIG"
STILE_E2E_HOST=$(docker inspect --format '{{range .NetworkSettings.Networks}}{{.Gateway}}{{end}}' "$name-control-plane")
export STILE_E2E_HOST
"${@:2}"
