#!/usr/bin/env bash
# Runs the fuzz targets one after another, and fails if any input shows a fault.
#
#   hack/fuzz.sh SECONDS [TARGET...]
#
# The corpus grows from run to run in target/fuzz/corpus, and the inputs at fault go to target/fuzz/findings.
set -euo pipefail
source "$(dirname "$0")/common.sh"

command -v cargo-fuzz >/dev/null || fail "cargo-fuzz is needed: cargo install cargo-fuzz"
need c++
cd "$root/e2e/fuzz"
work=$root/target/fuzz
programs=$work/$(rustc --print host-tuple)/debug
seconds=$1
targets=("${@:2}")
((${#targets[@]})) || read -r -a targets <<<"$(cargo fuzz list | xargs)"

faulty=
for target in "${targets[@]}"; do
    # Stile has no unsafe code for a sanitizer to watch, and without one stable Rust will do.
    cargo fuzz build --dev --sanitizer none --features libfuzzer --target-dir "$work" "$target"
    corpus=$work/corpus/$target
    findings=$work/findings/$target
    mkdir -p "$corpus" "$findings"
    STILE_FUZZ_SEEDS=$corpus "$programs/$target" -runs=0 -verbosity=0
    (
        # That of a thread of the server.
        ulimit -s 2048
        # A fault ends only a forked process, and the run goes on. So the findings tell more than the status.
        STILE_FUZZ_FINDINGS=$findings "$programs/$target" "$corpus" -artifact_prefix="$findings/" \
            -max_total_time="$seconds" -max_len=8192 -timeout=10 -rss_limit_mb=512 \
            -fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1
    ) || [[ -n $(find "$findings" -type f -size +0) ]] || fail "$target could not be run"
    find "$findings" -type f -size 0 -delete
    [[ -z $(ls "$findings") ]] || faulty+=" $target"
done
[[ -z $faulty ]] || fail "$work/findings has inputs at fault for:$faulty. To see why: $programs/TARGET FILE"
