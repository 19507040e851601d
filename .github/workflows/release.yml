# A tag vVERSION publishes a release. A run by hand builds the same files, and publishes nothing. See docs/releases.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The upgrade test builds the previous release.
          fetch-depth: 0
      - if: github.event_name == 'push'
        run: hack/release.sh check "$GITHUB_REF_NAME"
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      - run: make deny
      - run: .ci/run

  # No cache is restored, so that nothing from another run can get into a release.
  build:
    strategy:
      matrix:
        include:
          # A binary needs the glibc of the machine that built it, or a later one.
          - {os: linux, arch: amd64, runner: ubuntu-22.04}
          - {os: linux, arch: arm64, runner: ubuntu-22.04-arm}
          - {os: darwin, arch: amd64, runner: macos-15-intel}
          - {os: darwin, arch: arm64, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: make dist FEATURES='--features stile-cli/vendored-openssl'
      - run: hack/release.sh try
      - if: matrix.os == 'linux'
        run: |
          hack/package.sh image target/release/stile stile:release
          docker save --output "dist/image-$ARCH.tar" stile:release
      - uses: actions/upload-artifact@v4
        with:
          name: stile-${{ matrix.os }}-${{ matrix.arch }}
          path: |
            dist/*.tar.gz
            dist/image-*.tar
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [check, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: hack/tools.sh crane syft helm
      - run: hack/release.sh sbom
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          .tools/bin/crane auth login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          .tools/bin/helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          hack/release.sh push "ghcr.io/$GITHUB_REPOSITORY_OWNER"
          hack/release.sh checksums
          gh release create "$GITHUB_REF_NAME" --verify-tag --title "Stile ${GITHUB_REF_NAME#v}" \
            --notes "Read CHANGELOG.md before you upgrade. docs/releases.md describes these files." dist/stile-* dist/SHA256SUMS
