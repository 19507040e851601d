#!/usr/bin/env bash
# Puts the named tools into .tools/bin at their pinned versions, unless they are there.
#
#   hack/tools.sh kubectl | control-plane | helm | helm3 | kustomize | kind | node | shellcheck | peers
#                 | crane | cosign | syft | cargo-deny | actionlint | ruff | mypy ...
#
# They come from conda-forge if micromamba, mamba or conda is installed, and otherwise from the projects'
# own releases. STILE_TOOLS=releases forces the second way.
# STILE_KUBERNETES=VERSION takes that version of the control plane, and puts the tools into .tools/bin-VERSION.
# kubectl stays the pinned one, since the tests need its newer flags.
set -euo pipefail
source "$(dirname "$0")/common.sh"

KUBECTL=1.34.3
KUBERNETES=${STILE_KUBERNETES:-$KUBECTL}
# conda-forge has no newer etcd for every platform, and the project has no macOS build of the older one.
ETCD_FROM_CONDA=3.4.16
ETCD_FROM_RELEASES=3.6.5
HELM=4.2.0
HELM_3=3.17.1
KUSTOMIZE=5.8.1
KIND=0.31.0
SHELLCHECK=0.10.0
OPA=1.17.0
KYVERNO=1.17.1
CRANE=0.21.6
COSIGN_2=2.6.0
COSIGN_3=3.0.4
SYFT=1.44.0
CARGO_DENY=0.19.0
ACTIONLINT=1.7.12
RUFF=0.16.9
MYPY=2.3.0

tools=$root/.tools
mkdir -p "$bin"
conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [[ ${STILE_TOOLS:-} == releases ]]; then conda=; fi

# from_conda PACKAGE VERSION [PROGRAM...]
from_conda() {
    local prefix="$tools/$1-$2" program
    if [[ ! -e $prefix/.complete ]]; then
        echo "Installing $1 $2 from conda-forge" >&2
        rm -rf "$prefix"
        "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1=$2" >&2
        touch "$prefix/.complete"
    fi
    for program in "${@:3}"; do
        ln -sfn "../$1-$2/bin/$program" "$bin/$program"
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

# download_listed URL LIST NAME FOLDER: checks URL/NAME against its line in URL/LIST.
download_listed() {
    mkdir -p "$4"
    download "$1/$2" "$4/$2"
    download_checked "$1/$3" "$(awk -v name="$3" '$2 == name { print $1 }' "$4/$2")" "$4/$3"
}

# from_kubernetes_release VERSION PROGRAM...
from_kubernetes_release() {
    local folder="$tools/kubernetes-$1" program url arch
    arch=$(architecture)
    mkdir -p "$folder"
    for program in "${@:2}"; do
        if [[ ! -x $folder/$program ]]; then
            url="https://dl.k8s.io/release/v$1/bin/linux/$arch/$program"
            download_published "$url" .sha256 "$folder/$program"
            chmod +x "$folder/$program"
        fi
        ln -sfn "../kubernetes-$1/$program" "$bin/$program"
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
    ln -sfn "../$name/etcd" "$bin/etcd"
}

# from_helm_release VERSION NAME
from_helm_release() {
    local folder="$tools/helm-$1" arch
    arch=$(architecture)
    if [[ ! -x $folder/helm ]]; then
        mkdir -p "$folder"
        download_published "https://get.helm.sh/helm-v$1-linux-$arch.tar.gz" .sha256sum "$folder/helm.tar.gz"
        tar --extract --gzip --no-same-owner --strip-components 1 --file "$folder/helm.tar.gz" \
            --directory "$folder" "linux-$arch/helm"
        rm "$folder/helm.tar.gz"
    fi
    ln -sfn "../helm-$1/helm" "$bin/$2"
}

from_kustomize_release() {
    local folder="$tools/kustomize-$KUSTOMIZE" arch name url
    arch=$(architecture)
    name="kustomize_v${KUSTOMIZE}_linux_$arch.tar.gz"
    url="https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv$KUSTOMIZE"
    if [[ ! -x $folder/kustomize ]]; then
        download_listed "$url" checksums.txt "$name" "$folder"
        tar --extract --gzip --no-same-owner --file "$folder/$name" --directory "$folder" kustomize
        rm "$folder/$name"
    fi
    ln -sfn "../kustomize-$KUSTOMIZE/kustomize" "$bin/kustomize"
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
    ln -sfn "../kind-$KIND/kind" "$bin/kind"
}

from_crane_release() {
    local folder="$tools/crane-$CRANE" arch name
    arch=$(architecture)
    name="go-containerregistry_Linux_${arch/amd64/x86_64}.tar.gz"
    if [[ ! -x $folder/crane ]]; then
        download_listed "https://github.com/google/go-containerregistry/releases/download/v$CRANE" checksums.txt "$name" "$folder"
        tar --extract --gzip --no-same-owner --file "$folder/$name" --directory "$folder" crane
        rm "$folder/$name"
    fi
    ln -sfn "../crane-$CRANE/crane" "$bin/crane"
}

# from_cosign_release VERSION
from_cosign_release() {
    local folder="$tools/cosign-$1" name
    name="cosign-linux-$(architecture)"
    if [[ ! -x $folder/$name ]]; then
        download_listed "https://github.com/sigstore/cosign/releases/download/v$1" cosign_checksums.txt "$name" "$folder"
        chmod +x "$folder/$name"
    fi
    ln -sfn "../cosign-$1/$name" "$bin/cosign${1%%.*}"
}

for tool in "$@"; do
    case "$tool:${conda:+conda}" in
    kubectl:conda) from_conda kubernetes-client $KUBECTL kubectl ;;
    kubectl:) from_kubernetes_release $KUBECTL kubectl ;;
    control-plane:conda)
        from_conda kubernetes-server "$KUBERNETES" kube-apiserver kube-controller-manager
        from_conda etcd $ETCD_FROM_CONDA etcd
        ;;
    control-plane:)
        from_kubernetes_release "$KUBERNETES" kube-apiserver kube-controller-manager
        from_etcd_release
        ;;
    helm:conda) from_conda kubernetes-helm $HELM helm ;;
    helm:) from_helm_release $HELM helm ;;
    helm3:conda)
        from_conda kubernetes-helm $HELM_3
        ln -sfn "../kubernetes-helm-$HELM_3/bin/helm" "$bin/helm3"
        ;;
    helm3:) from_helm_release $HELM_3 helm3 ;;
    kustomize:conda) from_conda kustomize $KUSTOMIZE kustomize ;;
    kustomize:) from_kustomize_release ;;
    kind:conda) from_conda kubernetes-kind $KIND kind ;;
    kind:) from_kind_release ;;
    node:conda) from_conda kubernetes-server "$KUBERNETES" kubeadm kubelet kube-{apiserver,controller-manager,scheduler,proxy} ;;
    node:) fail "a node image is assembled from conda-forge's packages: install micromamba" ;;
    shellcheck:conda) from_conda shellcheck $SHELLCHECK shellcheck ;;
    shellcheck:)
        path=$(command -v shellcheck) || fail "install shellcheck, or micromamba"
        ln -sfn "$path" "$bin/shellcheck"
        ;;
    peers:conda)
        from_conda opa $OPA opa
        from_conda kyverno-cli $KYVERNO kyverno
        ;;
    peers:) fail "the peers of the benchmark come from conda-forge: install micromamba" ;;
    crane:conda) from_conda crane $CRANE crane ;;
    crane:) from_crane_release ;;
    cosign:conda)
        for version in $COSIGN_2 $COSIGN_3; do
            from_conda cosign "$version"
            ln -sfn "../cosign-$version/bin/cosign" "$bin/cosign${version%%.*}"
        done
        ;;
    cosign:) for version in $COSIGN_2 $COSIGN_3; do from_cosign_release "$version"; done ;;
    syft:conda) from_conda syft $SYFT syft ;;
    cargo-deny:conda) from_conda cargo-deny $CARGO_DENY cargo-deny ;;
    actionlint:conda) from_conda actionlint $ACTIONLINT actionlint ;;
    ruff:conda) from_conda ruff $RUFF ruff ;;
    mypy:conda) from_conda mypy $MYPY mypy ;;
    syft: | cargo-deny: | actionlint: | ruff: | mypy:) fail "$tool comes from conda-forge: install micromamba" ;;
    *) fail "unknown tool $tool" ;;
    esac
done
