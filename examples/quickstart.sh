#!/bin/sh
# Installs missing packages, builds cufactor, and solves a Poisson problem or the given Matrix Market file.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build-quickstart

"$root/plugin/cmake/install-packages.sh"
cmake -S "$root" -B "$build" -G Ninja
if [ $# -eq 0 ]; then
  cmake --build "$build" --target example-swap
  exec "$build/examples/example-swap"
fi
cmake --build "$build" --target cufactor-solve
exec "$build/examples/cufactor-solve" "$@"
