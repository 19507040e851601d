#!/usr/bin/env bash
# Makes a release from the binary STILE in a temporary folder, pushes it to a registry on loopback, and checks what a user would get.
#
#   hack/check-release.sh STILE
#
# It needs no Docker: each image is one small layer, in the format of `docker save`.
set -euo pipefail
STILE_DIST=$(mktemp -d)
export STILE_DIST
source "$(dirname "$0")/common.sh"

release=$root/hack/release.sh
export DOCKER_CONFIG=$dist/home HELM_CONFIG_HOME=$dist/home HELM_CACHE_HOME=$dist/home HELM_PUSH_FLAGS=--plain-http
"$bin/crane" registry serve --address 127.0.0.1:0 2>"$dist/registry.log" &
trap 'kill $!; rm -rf "$dist"' EXIT

# has TEXT COMMAND...: the command succeeds, and prints the text.
has() {
    local printed
    printed=$("${@:2}")
    [[ $printed == *"$1"* ]] || fail "${*:2} did not print $1"
}

# refused TEXT COMMAND...: the command fails, and says the text.
refused() {
    local printed
    if printed=$("${@:2}" 2>&1) || [[ $printed != *"$1"* ]]; then fail "${*:2} was not refused with \`$1\`: $printed"; fi
}

"$bin/actionlint" -shellcheck "$bin/shellcheck" "$root"/.github/workflows/*.yml
refused "Cargo.toml has the version $version" "$release" check v0.0.0
refused "there is no archive" "$release" try
"$root/hack/package.sh" archive "$1"
has " passed, 0 failed" "$release" try

port=$(sed -n 's/.*serving on port //p' "$dist/registry.log")
registry=127.0.0.1:${port:?the registry did not start}
cd "$dist"
for architecture in amd64 arm64; do
    mkdir -p "$architecture"/{etc,var/lib/dpkg/status.d}
    echo ID=debian >"$architecture/etc/os-release"
    printf 'Package: libc6\nStatus: install ok installed\nVersion: 2.36\nArchitecture: %s\n' "$architecture" \
        >"$architecture/var/lib/dpkg/status.d/libc6"
    tar -cf layer.tar -C "$architecture" etc var
    "$bin/crane" append --new_layer layer.tar --new_tag "$registry/built"
    "$bin/crane" mutate "$registry/built" --set-platform "linux/$architecture" --output "image-$architecture.tar"
done 2>images.log

"$release" sbom
has '"pkg:cargo/openssl-src@' cat "stile-$version.cdx.json"
! grep -q '"pkg:cargo/proptest@' "stile-$version.cdx.json" || fail "the SBOM lists a crate that only the tests use"
has 'libc6@2.36?arch=arm64' cat "stile-$version-image-arm64.cdx.json"

"$release" push "$registry/Owner" 2>push.log || fail "$(cat push.log)"
for architecture in amd64 arm64; do
    "$bin/crane" export --platform "linux/$architecture" "$registry/owner/stile:$version" pulled.tar
    has "Architecture: $architecture" tar -xOf pulled.tar var/lib/dpkg/status.d/libc6
done
has "image: \"$registry/owner/stile:$version\"" \
    helm template stile "oci://$registry/owner/charts/stile" --version "$version" --plain-http --namespace stile-system --kube-version 1.30.0
cp image-amd64.tar image-arm64.tar
refused "is not for arm64" "$release" push "$registry/other"

"$release" checksums
[[ $(sha256sum --check SHA256SUMS | grep -c ': OK$') == 5 ]] || fail "SHA256SUMS does not cover the archive, the chart and three SBOMs"
echo "The release is whole."
