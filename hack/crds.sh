#!/usr/bin/env bash
# The CustomResourceDefinitions of crds/. The chart has a copy, since it must be whole without the rest of the repository.
#
#   hack/crds.sh generate STILE   write them from that binary
#   hack/crds.sh check STILE      fail if that would change them
#   hack/crds.sh install          apply them to the cluster of $KUBECONFIG
#   hack/crds.sh uninstall        remove them; with FORCE=1, even though that deletes policies
set -euo pipefail
source "$(dirname "$0")/common.sh"

in_chart=$root/config/chart/files/crds

# generate STILE FOLDER: one file for each CRD, under its name.
generate() {
    local all
    all=$("$1" crds)
    rm -f "$2"/*.yaml
    awk -v folder="$2" '
        function write() { if (name) printf "%s", text > (folder "/" name ".yaml"); name = "" }
        /^---$/ { write(); text = "# Generated from api/ by `make crds`.\n"; next }
        /^  name: / && !name { name = $2 }
        { text = text $0 "\n" }
        END { write() }
    ' <<<"$all"
    # With no extension, so that kustomize finds it and `kubectl apply --filename crds` does not.
    cat >"$2/Kustomization" <<EOF
# Deleting a CRD deletes its policies. So apply this by itself, and never as part of an overlay that you may delete.
commonAnnotations:
  argocd.argoproj.io/sync-options: Delete=false,Prune=false
  kustomize.toolkit.fluxcd.io/prune: disabled
resources:
$(cd "$2" && printf '  - %s\n' *.yaml | LC_ALL=C sort)
EOF
}

case ${1:-} in
generate)
    generate "$2" "$root/crds"
    rm -f "$in_chart"/*.yaml
    cp "$root"/crds/*.yaml "$in_chart"
    ;;
check)
    fresh=$(mktemp -d)
    trap 'rm -rf "$fresh"' EXIT
    generate "$2" "$fresh"
    diff --unified --recursive "$root/crds" "$fresh" || fail "crds/ is out of date: run make crds"
    diff --unified --exclude Kustomization "$in_chart" "$fresh" || fail "the chart's CRDs are out of date: run make crds"
    ;;
install)
    # They are too large for the annotation of a client-side apply, and may replace another project's.
    kubectl apply --server-side --force-conflicts --field-manager stile-install --filename "$root/crds"
    # kubectl gives up on a CRD that has no conditions yet, so it gets a second try.
    established=(kubectl wait --for condition=Established --timeout 60s --filename "$root/crds")
    "${established[@]}" >/dev/null 2>&1 || { sleep 5 && "${established[@]}" >/dev/null; }
    ;;
uninstall)
    installed=$(kubectl get --filename "$root/crds" --ignore-not-found --output name)
    for crd in $installed; do
        policies=$(kubectl get "${crd#*/}" --all-namespaces --output name)
        if [[ -n $policies && ${FORCE:-} != 1 ]]; then
            fail "removing the CRDs would delete these policies and any others; FORCE=1 does it anyway:"$'\n'"$policies"
        fi
    done
    kubectl delete --filename "$root/crds" --ignore-not-found
    ;;
*) fail "usage: $0 generate STILE | check STILE | install | uninstall" ;;
esac
