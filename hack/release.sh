#!/usr/bin/env bash
# The steps of .github/workflows/release.yml. They take their files from dist/, and leave theirs there.
#
#   hack/release.sh check TAG         fail unless the sources are those of this tag
#   hack/release.sh try               unpack each archive, and run its commands that need no cluster
#   hack/release.sh sbom              list the crates of the binary, and the system packages of each image
#   hack/release.sh push REPOSITORY   push the images under one tag, and a chart that names it, as in ghcr.io/OWNER
#   hack/release.sh checksums         write SHA256SUMS
#
# `try` also runs on macOS, with bash 3.2 and BSD's tools. HELM_PUSH_FLAGS are given to `helm push`.
set -euo pipefail
source "$(dirname "$0")/common.sh"

architectures=(amd64 arm64)

check() {
    local line
    [[ $1 == "v$version" ]] || fail "the tag is $1, and Cargo.toml has the version $version"
    for line in "config/chart/Chart.yaml:version: $version" "config/chart/Chart.yaml:appVersion: $version" \
        "config/helm-plugin/plugin.yaml:version: $version" "CHANGELOG.md:## $version"; do
        grep -qxF "${line#*:}" "$root/${line%%:*}" || fail "${line%%:*} lacks the line \`${line#*:}\`"
    done
}

try() {
    local archive status=0
    for archive in "$dist"/stile-"$version"-*.tar.gz; do
        [[ -e $archive ]] || fail "there is no archive in $dist: run make dist"
        tar -xzf "$archive" -C "$scratch"
        cd "$scratch/$(basename "$archive" .tar.gz)"
        ./stile lint examples/policies
        ./stile test examples/tests | tail -n 1
        ./stile apply examples/resources/deployment.yaml -p examples/policies -o diff
        ./stile scan examples/resources -p examples/policies -o html >scan.html || status=$?
        [[ $status == 1 ]] || fail "a scan that finds a denial exited with $status"
    done
}

# image ARCHITECTURE: the file that `docker save` wrote.
image() {
    [[ -s $dist/image-$1.tar ]] || fail "there is no $dist/image-$1.tar"
    echo "$dist/image-$1.tar"
}

# describe SOURCE NAME
describe() {
    SYFT_CHECK_FOR_APP_UPDATE=false "$bin/syft" scan --quiet "$1" --source-name stile --source-version "$version" \
        --output "cyclonedx-json=$dist/$2.cdx.json"
}

sbom() {
    local architecture file
    # Cargo.lock also has what only the tests use. The dependencies of build scripts stay, since OpenSSL's source is one.
    cargo tree --manifest-path "$root/Cargo.toml" --locked --package stile-cli --features vendored-openssl --edges no-dev \
        --target={x86_64,aarch64}-{unknown-linux-gnu,apple-darwin} --prefix none >"$scratch/crates"
    mkdir "$scratch/lock"
    awk -F '"' 'NR == FNR { split($0, words, " "); used[words[1] " " words[2]]; next }
        !/^\[\[package/ || ($2 " v" $4) in used { print $0 "\n" }' "$scratch/crates" RS= "$root/Cargo.lock" >"$scratch/lock/Cargo.lock"
    describe "dir:$scratch/lock" "stile-$version"
    for architecture in "${architectures[@]}"; do
        file=$(image "$architecture")
        describe "docker-archive:$file" "stile-$version-image-$architecture"
    done
}

push() {
    local repository architecture file parts=()
    # A GitHub account may have capitals in its name, and a repository of images may not.
    repository=$(tr '[:upper:]' '[:lower:]' <<<"$1")
    for architecture in "${architectures[@]}"; do
        file=$(image "$architecture")
        "$bin/crane" push "$file" "$repository/stile:$version-$architecture"
        "$bin/crane" config "$repository/stile:$version-$architecture" | grep -qF "\"architecture\":\"$architecture\"" ||
            fail "$file is not for $architecture"
        parts+=(--manifest "$repository/stile:$version-$architecture")
    done
    "$bin/crane" index append "${parts[@]}" --tag "$repository/stile:$version"

    cp -R "$root/config/chart" "$scratch"
    sed "s|^  repository: stile$|  repository: $repository/stile|" "$root/config/chart/values.yaml" >"$scratch/chart/values.yaml"
    helm package "$scratch/chart" --destination "$dist"
    # shellcheck disable=SC2086
    helm push "$dist/stile-$version.tgz" "oci://$repository/charts" ${HELM_PUSH_FLAGS:-}
}

checksums() {
    cd "$dist"
    sha256sum stile-"$version"*.{tar.gz,tgz,cdx.json} >SHA256SUMS
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
case ${1:-}:$# in
check:2 | push:2 | try:1 | sbom:1 | checksums:1) "$@" ;;
*) fail "usage: $0 check TAG | try | sbom | push REPOSITORY | checksums" ;;
esac
