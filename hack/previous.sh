#!/usr/bin/env bash
# Builds the previous release from this repository's history, for the test that upgrades from it.
#
#   hack/previous.sh TARGET [CARGO_FLAG...]   leave its checkout in TARGET/previous, with its binary as `stile`
#
# STILE_PREVIOUS_BINARY names a binary of that release to take, in place of building one.
set -euo pipefail
source "$(dirname "$0")/common.sh"

commit=dedbcdf
mkdir -p "${1:?name the target folder of cargo}"
folder=$(cd "$1" && pwd)/previous

rm -f "$folder/stile"
if ! git -C "$root" cat-file -e "$commit^{commit}" 2>/dev/null; then
    missing="the commit $commit is not in this checkout, so THE UPGRADE TEST CANNOT RUN. Get it with: git fetch --unshallow"
    [[ -z ${GITHUB_ACTIONS:-} ]] || fail "$missing"
    echo "warning: $missing" >&2
    exit
fi
if [[ ! -e $folder/.$commit ]]; then
    rm -rf "$folder"
    mkdir "$folder"
    git -C "$root" archive "$commit" | tar --extract --directory "$folder"
    touch "$folder/.$commit"
fi

binary=${STILE_PREVIOUS_BINARY:-}
if [[ -z $binary ]]; then
    shared=$(cd "$root" && cargo metadata --no-deps --format-version 1 | sed 's/.*"build_directory":"\([^"]*\)".*/\1/')
    # The dependencies are those that are built already. With a wrapper, cargo keeps Stile's own crates apart from today's.
    (cd "$folder" && CARGO_BUILD_BUILD_DIR=$shared CARGO_INCREMENTAL=${CARGO_INCREMENTAL:-0} RUSTC_WORKSPACE_WRAPPER=$(command -v env) \
        cargo build --target-dir target --bin stile "${@:2}")
    binary=$folder/target/debug/stile
fi
ln -s "$(realpath "$binary")" "$folder/stile"
