name: CI
on: [push, pull_request]

jobs:
  checks:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04  # the toolkit; GPU tests are skipped
    timeout-minutes: 40
    env:
      CXX: g++-16
      DEBIAN_FRONTEND: noninteractive
    steps:
      - name: Install GCC 16 and Clang 22
        run: |
          apt-get update -qq
          apt-get install -y -qq git curl wget bzip2 gnupg lsb-release software-properties-common
          add-apt-repository -y ppa:ubuntu-toolchain-r/test
          apt-get install -y -qq g++-16
          curl -fsSL https://apt.llvm.org/llvm.sh | bash -s 22
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Install CMake 4.4
        run: |
          micromamba create --yes --quiet --prefix /opt/cmake --channel conda-forge cmake=4.4
          ln -s /opt/cmake/bin/cmake /opt/cmake/bin/cpack /opt/cmake/bin/ctest /usr/local/bin
      - run: git config --global --add safe.directory "$PWD" && .ci/run
