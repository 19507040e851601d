#!/usr/bin/env bash
# Packages a binary that was built on this machine.
#
#   hack/package.sh image STILE IMAGE   a container image, with nothing pulled
#   hack/package.sh archive STILE       dist/stile-VERSION-OS-ARCH.tar.gz, and its checksum
set -euo pipefail
source "$(dirname "$0")/common.sh"

# Whoever unpacks or runs these is another user.
umask 022

ca_roots() {
    local file
    for file in ${CA_ROOTS:-/etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem}; do
        if [[ -s $file ]]; then
            echo "$file"
            return
        fi
    done
    fail "found no CA roots: install ca-certificates, or name a bundle in CA_ROOTS"
}

# record_packages STAGE LIBRARY...: their licences, and their versions where image scanners look for them.
record_packages() {
    local library package
    command -v dpkg-query >/dev/null || return 0
    install -D --mode 644 /etc/os-release "$1/etc/os-release"
    mkdir -p "$1/var/lib/dpkg/status.d"
    for library in "${@:2}"; do
        library=$(realpath "$library")
        # dpkg knows some files by their path from before /lib became /usr/lib.
        package=$(dpkg-query --search "$library" 2>/dev/null || dpkg-query --search "${library#/usr}" 2>/dev/null) || continue
        package=$(tail -n 1 <<<"$package")
        package=${package%%: *}
        dpkg-query --status "$package" >"$1/var/lib/dpkg/status.d/${package%:*}"
        if [[ -e /usr/share/doc/${package%:*}/copyright ]]; then
            install -D --mode 644 {,"$1"}"/usr/share/doc/${package%:*}/copyright"
        fi
    done
}

image() {
    local stage=$root/dist/image roots library libraries
    [[ $(uname -s) == Linux ]] || fail "the image takes its libraries from this machine, which must run Linux"
    need docker ldd
    # An older one resolves host names through libraries that ldd does not list.
    { echo 'glibc 2.34' && getconf GNU_LIBC_VERSION; } | sort --version-sort --check=quiet ||
        fail "the image needs glibc 2.34 or later, as in Debian 12 and Ubuntu 22.04"
    roots=$(ca_roots)
    rm -rf "$stage"
    install -D --mode 755 "$1" "$stage/usr/local/bin/stile"
    install -D --mode 644 "$roots" "$stage/etc/ssl/certs/ca-certificates.crt"
    install -D --mode 644 "$root/LICENSE" "$stage/usr/share/doc/stile/LICENSE"
    mapfile -t libraries < <(ldd "$1" | library_paths)
    for library in "${libraries[@]}"; do
        install -D --mode 755 "$library" "$stage$library"
    done
    record_packages "$stage" "${libraries[@]}"
    docker build --network none --tag "$2" "$root"
    # A library that is missing or misplaced shows here, and not in a cluster.
    docker run --rm --network none --read-only --cap-drop ALL "$2" --version
}

archive() {
    local version name
    version=$("$1" --version)
    name=stile-${version##* }-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
    rm -rf "${dist:?}/$name"
    mkdir -p "$dist/$name"
    cp "$1" "$dist/$name/stile"
    cp -R "$root"/{LICENSE,*.md,config,crds,docs,examples} "$dist/$name"
    cd "$dist"
    # Without the variable, the tar of macOS adds a hidden file for each one that has extended attributes.
    COPYFILE_DISABLE=1 tar -czf "$name.tar.gz" "$name"
    rm -rf "$name"
    if command -v sha256sum >/dev/null; then sha256sum "$name.tar.gz"; else shasum -a 256 "$name.tar.gz"; fi >"$name.tar.gz.sha256"
    echo "$dist/$name.tar.gz"
}

shopt -s nullglob
case ${1:-}:$# in
image:3) image "$2" "$3" ;;
archive:2) archive "$2" ;;
*) fail "usage: $0 image STILE IMAGE | archive STILE" ;;
esac
