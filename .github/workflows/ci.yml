name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The upgrade test builds the previous release.
          fetch-depth: 0
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: checks
      - run: .ci/run
        env:
          # The runner has conda, so without this the other source of the tools would never be tested.
          STILE_TOOLS: releases

  oldest-kubernetes:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: checks
          # The job `checks` saves more, since it also runs clippy.
          save-if: false
      - run: make test KUBERNETES=1.30.3
        env:
          STILE_TOOLS: releases

  kind:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: kind-${{ matrix.runner }}
      - run: make e2e-kind
        env:
          STILE_TOOLS: releases

  # Each architecture is built on a runner of its own, since the image takes that machine's libraries.
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: release-${{ matrix.arch }}
      - run: make dist image "IMAGE=stile:$GITHUB_SHA-$ARCH"
      - run: docker save "stile:$GITHUB_SHA-$ARCH" | gzip >"dist/stile-image-$ARCH.tar.gz"
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: stile-linux-${{ matrix.arch }}
          path: dist/*.tar.gz*
          if-no-files-found: error
