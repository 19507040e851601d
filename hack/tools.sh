#!/usr/bin/env bash
# Puts the named tools into .tools/bin at their pinned versions, unless they are there.
#
#   hack/tools.sh kubectl | control-plane | helm | kind | node | shellcheck | peers ...
#
# They come from conda-forge if micromamba, mamba or conda is installed, and otherwise from the projects'
# own releases. STILE_TOOLS=releases forces the second way.
set -euo pipefail
source "$(dirname "$0")/common.sh"

KUBERNETES=1.34.3
# conda-forge has no newer etcd for every platform, and the project has no macOS build of the older one.
ETCD_FROM_CONDA=3.4.16
ETCD_FROM_RELEASES=3.6.5
HELM=4.2.0
KIND=0.31.0
SHELLCHECK=0.10.0
OPA=1.17.0
KYVERNO=1.17.1

tools=$root/.tools
mkdir -p "$tools/bin"
conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [[ ${STILE_TOOLS:-} == releases ]]; then conda=; fi

# from_conda PACKAGE VERSION PROGRAM...
from_conda() {
    local prefix="$tools/$1-$2" program
    if [[ ! -e $prefix/.complete ]]; then
        echo "Installing $1 $2 from conda-forge" >&2
        rm -rf "$prefix"
        "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1=$2" >&2
        touch "$prefix/.complete"
    fi
    for program in "${@:3}"; do
        ln -sfn "../$1-$2/bin/$program" "$tools/bin/$program"
    done
}

architecture() {
    case "$(uname -sm)" in
    "Linux x86_64") echo amd64 ;;
    "Linux aarch64") echo arm64 ;;
    *) fail "these tools are downloaded only for Linux, not for $(uname -sm); install micromamba and try again" ;;
    esac
}

# download URL FILE
download() {
    if command -v curl >/dev/null; then
        curl --fail --silent --show-error --location --retry 3 --output "$2" "$1"
    elif command -v wget >/dev/null; then
        wget --quiet --output-document "$2" "$1"
    else
        fail "curl or wget is needed to download $1"
    fi
}

# download_checked URL SHA256 FILE
download_checked() {
    echo "Downloading $1" >&2
    download "$1" "$3.part"
    echo "$2  $3.part" | sha256sum --check --status || fail "$1 does not have the checksum $2"
    mv "$3.part" "$3"
}

# download_published URL SUFFIX FILE: checks it against the checksum that is published at URL + SUFFIX.
download_published() {
    download "$1$2" "$3.sha256"
    download_checked "$1" "$(cut -d ' ' -f 1 "$3.sha256")" "$3"
}

from_kubernetes_release() {
    local folder="$tools/kubernetes-$KUBERNETES" program url arch
    arch=$(architecture)
    mkdir -p "$folder"
    for program in "$@"; do
        if [[ ! -x $folder/$program ]]; then
            url="https://dl.k8s.io/release/v$KUBERNETES/bin/linux/$arch/$program"
            download_published "$url" .sha256 "$folder/$program"
            chmod +x "$folder/$program"
        fi
        ln -sfn "../kubernetes-$KUBERNETES/$program" "$tools/bin/$program"
    done
}

from_etcd_release() {
    local arch name checksum
    arch=$(architecture)
    name="etcd-v$ETCD_FROM_RELEASES-linux-$arch"
    case $arch in
    amd64) checksum=66bad39ed920f6fc15fd74adcb8bfd38ba9a6412f8c7852d09eb11670e88cac3 ;;
    arm64) checksum=7010161787077b07de29b15b76825ceacbbcedcb77fe2e6832f509be102cab6b ;;
    esac
    if [[ ! -x $tools/$name/etcd ]]; then
        download_checked "https://github.com/etcd-io/etcd/releases/download/v$ETCD_FROM_RELEASES/$name.tar.gz" \
            "$checksum" "$tools/$name.tar.gz"
        tar --extract --gzip --no-same-owner --file "$tools/$name.tar.gz" --directory "$tools" "$name/etcd"
        rm "$tools/$name.tar.gz"
    fi
    ln -sfn "../$name/etcd" "$tools/bin/etcd"
}

from_helm_release() {
    local folder="$tools/helm-$HELM" arch
    arch=$(architecture)
    if [[ ! -x $folder/helm ]]; then
        mkdir -p "$folder"
        download_published "https://get.helm.sh/helm-v$HELM-linux-$arch.tar.gz" .sha256sum "$folder/helm.tar.gz"
        tar --extract --gzip --no-same-owner --strip-components 1 --file "$folder/helm.tar.gz" \
            --directory "$folder" "linux-$arch/helm"
        rm "$folder/helm.tar.gz"
    fi
    ln -sfn "../helm-$HELM/helm" "$tools/bin/helm"
}

from_kind_release() {
    local folder="$tools/kind-$KIND" arch
    arch=$(architecture)
    if [[ ! -x $folder/kind ]]; then
        mkdir -p "$folder"
        download_published "https://github.com/kubernetes-sigs/kind/releases/download/v$KIND/kind-linux-$arch" \
            .sha256sum "$folder/kind"
        chmod +x "$folder/kind"
    fi
    ln -sfn "../kind-$KIND/kind" "$tools/bin/kind"
}

for tool in "$@"; do
    case "$tool:${conda:+conda}" in
    kubectl:conda) from_conda kubernetes-client $KUBERNETES kubectl ;;
    kubectl:) from_kubernetes_release kubectl ;;
    control-plane:conda)
        from_conda kubernetes-server $KUBERNETES kube-apiserver kube-controller-manager
        from_conda etcd $ETCD_FROM_CONDA etcd
        ;;
    control-plane:)
        from_kubernetes_release kube-apiserver kube-controller-manager
        from_etcd_release
        ;;
    helm:conda) from_conda kubernetes-helm $HELM helm ;;
    helm:) from_helm_release ;;
    kind:conda) from_conda kubernetes-kind $KIND kind ;;
    kind:) from_kind_release ;;
    node:conda) from_conda kubernetes-server $KUBERNETES kubeadm kubelet kube-{apiserver,controller-manager,scheduler,proxy} ;;
    node:) fail "a node image is assembled from conda-forge's packages: install micromamba" ;;
    shellcheck:conda) from_conda shellcheck $SHELLCHECK shellcheck ;;
    shellcheck:)
        path=$(command -v shellcheck) || fail "install shellcheck, or micromamba"
        ln -sfn "$path" "$tools/bin/shellcheck"
        ;;
    peers:conda)
        from_conda opa $OPA opa
        from_conda kyverno-cli $KYVERNO kyverno
        ;;
    peers:) fail "the peers of the benchmark come from conda-forge: install micromamba" ;;
    *) fail "unknown tool $tool" ;;
    esac
done
