#!/usr/bin/env bash
# Writes cli/link-order.ld, from the functions that a server runs in each dialect and with a cluster.
#
#   hack/link-order.sh STILE STILE_BENCH
#
# STILE is a release build that has its symbols.
set -euo pipefail
source "$(dirname "$0")/common.sh"

need valgrind
export LC_ALL=C
STILE=$(realpath "$1")
bench=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# With these flags, valgrind names each block of code when that first runs.
cat >traced <<'END'
#!/bin/sh
exec valgrind --tool=none --demangle=no --vex-guest-chase=no --trace-flags=10000000 --trace-notbelow=999999999 \
    --log-file="$TRACES/%p" "$STILE" "$@"
END
chmod +x traced

# record NAME FLAG...: lists the functions that Stile runs for some rows of the benchmark.
record() {
    mkdir "$1"
    TRACES=$work/$1 STILE=$STILE "$bench" --quick --stile traced "${@:2}" >/dev/null
    # A name loses its hashes and its end, so that it still fits after a change of the compiler, of a dependency or of
    # the code nearby.
    grep --no-filename --fixed-strings " $STILE+" "$1"/* | cut -d ' ' -f 9 |
        sed -E 's/\+[0-9]+$//; s/17h[0-9a-f]{16}E.*/17h/; /^_R/s/Cs[0-9A-Za-z]+_/Cs*_/g' | cut -c -40 |
        grep -E '^[A-Za-z_][A-Za-z0-9_.$*]*$' | sort -u >"$1.list"
    grep --quiet stile_webhook "$1.list" || fail "valgrind finds no names of functions in $STILE"
}

for dialect in modrule kinitiras kyverno cel; do
    record "$dialect" --rows memory --dialects "$dialect"
done
record realistic --rows realistic
record cluster --rows bystanders --dialects kyverno

{
    echo '/* Written by "make link-order". It puts the functions that a server runs next to each other. */'
    echo 'SECTIONS { .text : {'
    # Functions stay together if the same runs need them, so a server maps nothing of a dialect that it does not use.
    awk '{ runs[$0] = runs[$0] FILENAME } END { for (name in runs) print runs[name], name }' ./*.list | sort |
        sed -E 's/.* (.*)/*(.text.\1*)/; s/\*\*/*/'
    echo '*(.text.unlikely.*)'
    echo '*(.text .text.*)'
    echo '} } INSERT AFTER .init;'
} >"$root/cli/link-order.ld"
