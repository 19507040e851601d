# shellcheck shell=bash
# What the scripts of this folder share.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
# Another version of Kubernetes has a folder of its own, so that it never takes the place of the pinned one.
bin=$root/.tools/bin${STILE_KUBERNETES:+-$STILE_KUBERNETES}
# What is packaged goes here.
# shellcheck disable=SC2034
dist=${STILE_DIST:-$root/dist}
# shellcheck disable=SC2034
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")

fail() {
    echo "error: $*" >&2
    exit 1
}

# need PROGRAM...
need() {
    local program
    for program in "$@"; do
        command -v "$program" >/dev/null || fail "$program is needed, and is not on the PATH"
    done
}

# Stile never falls back to the current context of ~/.kube/config.
need_kubeconfig() {
    [[ -n ${KUBECONFIG:-} ]] || fail "name the cluster, as in: make TARGET KUBECONFIG=\$HOME/.kube/config"
}

kubectl() {
    need_kubeconfig
    "$bin/kubectl" "$@"
}

helm() {
    "${STILE_HELM:-$bin/helm}" "$@"
}

# The absolute paths in the output of ldd, which is on stdin.
library_paths() {
    awk '$2 == "=>" && $3 ~ /^\// { print $3 } $1 ~ /^\// && $2 ~ /^\(/ { print $1 }' | sort -u
}
