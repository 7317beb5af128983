# The systems that .ci/run cannot reach from Linux.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: windows-latest, target: x86_64-pc-windows-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      CARGO_BUILD_TARGET: ${{ matrix.target }}
    steps:
      # The golden files and samples must keep their bytes.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }}
      - run: cargo +1.95 test --locked --package ferrojolt --package ferrojolt-cli --package ferrojolt-streaming
      - run: cargo +1.95 test --locked --tests --features double-precision,cross-platform-deterministic,asserts

  link:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, target: aarch64-apple-ios }
          - { os: ubuntu-latest, target: aarch64-linux-android }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }}
      - if: contains(matrix.target, 'android')
        run: |
          tools="$ANDROID_NDK_LATEST_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin"
          {
            echo "CXX_aarch64_linux_android=$tools/aarch64-linux-android24-clang++"
            echo "AR_aarch64_linux_android=$tools/llvm-ar"
            echo "CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER=$tools/aarch64-linux-android24-clang"
          } >>"$GITHUB_ENV"
      - run: cargo +1.95 build --locked --example quickstart --target ${{ matrix.target }}
