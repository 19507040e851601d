#!/usr/bin/env bash
# A node image for kind, made of Debian's and conda-forge's packages, for where no registry can be reached.
# Its cluster has one node, no DNS and no storage class. hack/kind.sh creates it.
#
#   hack/node-image.sh fetch         download the packages into $STILE_KIND_CACHE
#   hack/node-image.sh build IMAGE   assemble them, with no network, unless Docker has that image
#
# It needs root, micromamba and Debian's package debootstrap.
set -euo pipefail
source "$(dirname "$0")/common.sh"

cache=${STILE_KIND_CACHE:-/var/cache/stile-kind}
node=$cache/node
files=$root/hack/node-image
search_path='ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'
# hack/node-image/kubeadm.yaml and containerd.toml name these too.
etcd_image=registry.k8s.io/etcd:3.5.16-0
pause_image=registry.k8s.io/pause:3.10.1

fetch() {
    need debootstrap
    "$root/hack/tools.sh" kubectl node
    if [[ -e $cache/node.complete ]]; then return; fi
    echo "Installing Debian 13 into $node" >&2
    rm -rf --one-file-system "$node"
    mkdir -p "$node"
    # With mounts of its own, so that an interruption leaves none behind.
    unshare --mount debootstrap --variant=minbase \
        --include=containerd,runc,containernetworking-plugins,iptables,etcd-server,busybox-static,iproute2,procps \
        trixie "$node" "${DEBIAN_MIRROR:-http://deb.debian.org/debian}" >"$cache/debootstrap.log" ||
        fail "debootstrap failed: $(tail "$cache/debootstrap.log")"
    rm -f "$node"/var/cache/apt/archives/*.deb
    touch "$cache/node.complete"
}

# import FOLDER IMAGE OPTION...
import() {
    tar --create --directory "$1" . | docker import "${@:3}" - "$2" >/dev/null
}

# One image holds every program of the control plane, under the five names that kubeadm asks for.
save_inner_images() {
    local version=$1 stage=$cache/stage names=() name
    rm -rf "$stage"
    mkdir -p "$stage"/all/{etc,tmp,run,usr/{bin,sbin,lib,lib64,local/bin}} "$stage/pause"
    for name in bin sbin lib lib64; do ln -s "usr/$name" "$stage/all/$name"; done
    for name in kube-{apiserver,controller-manager,scheduler,proxy}; do
        cp --dereference "$bin/$name" "$stage/all/usr/local/bin"
        names+=("registry.k8s.io/$name:$version")
    done
    for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "$stage/all/usr/sbin/$name"; done
    (
        cd "$node"
        programs=(usr/bin/etcd usr/sbin/xtables-nft-multi usr/lib/*/xtables/*.so)
        cp --dereference --parents "${programs[@]}" "$stage/all"
        # ldd fails on a program that is linked statically.
        { chroot . ldd "${programs[@]/#//}" || true; } | library_paths | while read -r library; do
            mkdir -p "$stage/all/${library%/*}"
            chroot . cat "$library" >"$stage/all/$library"
            chmod +x "$stage/all/$library"
        done
    )
    import "$stage/all" "$etcd_image" --change "$search_path"
    for name in "${names[@]}"; do docker tag "$etcd_image" "$name"; done

    cp "$node/usr/bin/busybox" "$stage/pause"
    import "$stage/pause" "$pause_image" --change 'ENTRYPOINT ["/busybox","sleep","inf"]' --change 'USER 65535:65535'

    names+=("$etcd_image" "$pause_image")
    docker save --output "$node/kind/images.tar" "${names[@]}"
    docker rmi "${names[@]}" >/dev/null
    rm -rf "$stage"
}

build() {
    local version
    if docker image inspect "$1" >/dev/null 2>&1; then return; fi
    [[ -e $cache/node.complete ]] || fail "the packages are missing: $0 fetch"
    version=$("$bin/kubeadm" version --output short)
    mkdir -p "$node"/{kind/manifests,etc/cni/net.d,etc/containerd/certs.d/_default}
    save_inner_images "$version"
    cp --dereference "$bin"/{kubeadm,kubelet,kubectl} "$files/entrypoint.sh" "$node/usr/local/bin"
    cp "$files/containerd.toml" "$node/etc/containerd/config.toml"
    cp "$files/network.conflist" "$node/etc/cni/net.d"
    printf %s "$version" >"$node/kind/version"
    # kind insists on applying a manifest for the network, which network.conflist already sets up.
    echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: no-cni, namespace: kube-system}}' \
        >"$node/kind/manifests/default-cni.yaml"
    # A pull fails at once, and never leaves the node.
    echo 'server = "http://127.0.0.1:1"' >"$node/etc/containerd/certs.d/_default/hosts.toml"
    import "$node" "$1" --change "$search_path" --change 'ENTRYPOINT ["/usr/local/bin/entrypoint.sh"]'
}

((EUID == 0)) || fail "assembling a node image needs root"
case ${1:-}:$# in
fetch:1) fetch ;;
build:2) build "$2" ;;
*) fail "usage: $0 fetch | build IMAGE" ;;
esac
