#!/usr/bin/env bash
# The step of action.yml. It uses the `stile` on the PATH, or else builds the one of this checkout.
set -euo pipefail

if [[ -z ${POLICIES:-} ]]; then
    echo "::error::The input \`policies\` must name a file or a folder."
    exit 2
fi
if ! command -v stile >/dev/null; then
    cargo install --locked --path "$(dirname "$0")/../cli" --root "$RUNNER_TEMP/stile"
    PATH=$RUNNER_TEMP/stile/bin:$PATH
fi

log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0

# Every check runs, and the gravest status counts.
check() {
    stile "$@" 2>>"$log" || status=$(($? > status ? $? : status))
}

check lint -o github --namespace "${NAMESPACE:-default}" -- "$POLICIES"
if [[ -n ${TESTS:-} ]]; then
    check test -- "$TESTS" >>"$log"
fi
if [[ -n ${MANIFESTS:-} ]]; then
    check apply -o github --namespace "${NAMESPACE:-default}" --policies="$POLICIES" -- "$MANIFESTS"
fi

# The log quotes the files of a pull request, and the runner would obey a workflow command in it.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
cat "$log"
echo "::$token::"
exit "$status"
