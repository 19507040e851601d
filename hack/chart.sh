#!/usr/bin/env bash
# The Helm chart of config/chart.
#
#   hack/chart.sh generate                   write config/stile.yaml from it
#   hack/chart.sh check                      lint it, and fail if config/stile.yaml is out of date
#   hack/chart.sh deploy IMAGE [FLAG...]     install or upgrade it in the cluster of $KUBECONFIG, with Helm's flags,
#                                            once the binary $LINTER has found that no stored policy would block requests
#   hack/chart.sh undeploy                   remove it, and keep the CRDs and policies
#
# STILE_NAMESPACE is where the last two do that, and STILE_HELM names another Helm than the pinned one.
set -euo pipefail
source "$(dirname "$0")/common.sh"

chart=$root/config/chart
namespace=${STILE_NAMESPACE:-stile-system}

# namespace_object NAME POD_SECURITY_LEVEL
namespace_object() {
    cat <<EOF
---
apiVersion: v1
kind: Namespace
metadata:
  name: $1
  # It may come to hold policies, so GitOps tools leave it.
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    pod-security.kubernetes.io/enforce: $2
    pod-security.kubernetes.io/warn: $2
EOF
}

# render TEMPLATE...: for the oldest Kubernetes that the chart accepts.
render() {
    helm template stile "$chart" --namespace stile-system --kube-version 1.30.0 "${@/#/--show-only=templates/}" |
        sed '/^# Source: /d; /^$/d'
}

# kubectl deletes in this order too. With the configurations gone first, a Stile that is down blocks nothing.
manifest() {
    echo "# Generated from config/chart by \`make manifest\`. The CRDs are in crds/, so removing Stile keeps your policies."
    echo "#   kubectl apply --server-side --filename crds --filename config/stile.yaml"
    echo "#   kubectl delete --filename config/stile.yaml --selector app.kubernetes.io/name=stile"
    render webhooks.yaml || return
    namespace_object stile-system restricted
    render service.yaml disruption-budget.yaml rbac.yaml flow-control.yaml deployment.yaml
}

check() {
    local fresh
    grep -qx "appVersion: $version" "$chart/Chart.yaml" || fail "the chart's appVersion is not $version"
    helm lint --quiet --strict --kube-version 1.30.0 "$chart"
    fresh=$(manifest)
    diff --unified "$root/config/stile.yaml" - <<<"$fresh" || fail "config/stile.yaml is out of date: run make manifest"
}

# from_template NAME: what one template gave, in the output of Helm on stdin.
from_template() {
    sed -n "\|^# Source: stile/templates/$1|,/^---/p"
}

# lint_cluster DEPLOYMENT: with the arguments that it gives the server.
lint_cluster() {
    local lines arguments
    lines=$(kubectl create --dry-run=client --validate=false --filename - \
        --output 'jsonpath={range .spec.template.spec.containers[0].args[1:]}--serve-arg={@}{"\n"}{end}' <<<"$1")
    mapfile -t arguments <<<"$lines"
    local lint=("${LINTER:-stile}" lint "${arguments[@]}" --kubeconfig)
    if [[ -f $KUBECONFIG ]]; then
        "${lint[@]}" "$KUBECONFIG"
    else
        # It names several files, which only kubectl merges.
        "${lint[@]}" <(kubectl config view --raw --minify --flatten)
    fi || fail "nothing was deployed. Mend or delete any policy that is named above, or set policies.invalid=warn"
}

deploy() {
    local image rendered deployment crds level=restricted
    case $1 in
    *@*) image=(--set-string "image.repository=${1%@*},image.digest=${1#*@}") ;;
    *)
        [[ ${1##*/} == *:* ]] || fail "the image $1 needs a tag or a digest"
        image=(--set-string "image.repository=${1%:*},image.tag=${1##*:}")
        ;;
    esac
    need_kubeconfig
    local upgrade=(helm upgrade --install stile "$chart" --namespace "$namespace" --wait --timeout 5m "${image[@]}" "${@:2}")
    # This stops at a CRD that is another's, unless the flags have --take-ownership.
    rendered=$("${upgrade[@]}" --dry-run=server)
    deployment=$(from_template deployment.yaml <<<"$rendered")
    crds=$(from_template crds.yaml <<<"$rendered")
    lint_cluster "$deployment"
    if [[ " ${*:2} " =~ \ --dry-run(=(client|server|true))?\  ]]; then
        "${upgrade[@]}"
        return
    fi
    # One that exists may hold other Pods, which its labels must go on allowing.
    if [[ -z $(kubectl get namespace "$namespace" --ignore-not-found --output name) ]]; then
        [[ $deployment != *"hostNetwork: true"* ]] || level=privileged
        namespace_object "$namespace" $level | kubectl create --filename -
    fi
    # Where another tool has written a CRD, Helm 4 would stop at the conflict, and Helm 3 does not know the flag against that.
    [[ -z $crds ]] || kubectl apply --server-side --force-conflicts --field-manager helm --filename - <<<"$crds" >/dev/null
    "${upgrade[@]}"
}

undeploy() {
    need_kubeconfig
    kubectl delete mutatingwebhookconfiguration,validatingwebhookconfiguration stile --ignore-not-found
    # If it went together with a role that it aggregates, Kubernetes could put it back, and Helm would wait for ever.
    kubectl delete clusterrole stile-background stile-lookups --ignore-not-found
    helm uninstall stile --namespace "$namespace" --ignore-not-found --cascade foreground --wait
    # The garbage collector may still be removing it.
    kubectl wait --for delete clusterrolebinding/stile --timeout 60s ||
        fail "Stile is switched off but still installed, since Helm did not install it in $namespace." \
            "Set STILE_NAMESPACE, or run: kubectl delete --ignore-not-found --filename config/stile.yaml --selector app.kubernetes.io/name=stile"
    # Helm can return while the Pods drain. An install would then update the dying Deployment, and lose it.
    kubectl wait --namespace "$namespace" --for delete deployment/stile --timeout 5m
    # Stile made these itself.
    kubectl delete --namespace "$namespace" secret/stile-tls lease/stile lease/stile-replicas --ignore-not-found
}

case ${1:-} in
generate)
    fresh=$(manifest)
    echo "$fresh" >"$root/config/stile.yaml"
    ;;
check | undeploy) "$1" ;;
deploy) deploy "${2:?name the image}" "${@:3}" ;;
*) fail "usage: $0 generate | check | deploy IMAGE [FLAG...] | undeploy" ;;
esac
