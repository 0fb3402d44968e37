name: CI
on: [push, pull_request]

jobs:
  checks:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04  # the toolkit; GPU tests are skipped
    timeout-minutes: 40
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git curl ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$PWD" && .ci/run
