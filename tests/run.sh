#!/bin/sh
# Installs missing packages, builds everything and runs the tests. Arguments go to CMake's configure step.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build-tests

"$root/plugin/cmake/install-packages.sh" libgtest-dev libboost-context-dev libopenmpi-dev libspectra-dev libcgal-dev \
  pkgconf git python3
cmake -S "$root" -B "$build" -G Ninja -DCUFACTOR_BUILD_TESTS=ON \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16 "$@"
cmake --build "$build"
ctest --test-dir "$build" --parallel --output-on-failure --progress
