# shellcheck shell=bash
# What the scripts of this folder share.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"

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
    "$root/.tools/bin/kubectl" "$@"
}

helm() {
    # Every run would say that the chart's CRDs are behind a link.
    { "$root/.tools/bin/helm" "$@" 2>&1 >&3 | sed '/found symbolic link in path/d' >&2; } 3>&1
}

# The absolute paths in the output of ldd, which is on stdin.
library_paths() {
    awk '$2 == "=>" && $3 ~ /^\// { print $3 } $1 ~ /^\// && $2 ~ /^\(/ { print $1 }' | sort -u
}
