#!/bin/sh
# Builds and runs a user's project. Arguments: the way to get cufactor, our build folder, and a folder to work in.
set -eu
way=$1 build=$2 work=$3
here=$(cd "$(dirname "$0")" && pwd)
rm -rf "$work"
mkdir -p "$work"
configure() { cmake -S "$here" -B "$work/build" -G Ninja -DWAY="$way" -DSOURCE="$here/../.." -DCMAKE_UNITY_BUILD=ON "$@"; }

case $way in
  find_package)
    cmake --install "$build" --prefix "$work/first"
    mv "$work/first" "$work/moved"
    "$work/moved/bin/cufactor-solve" --help
    configure -DTARGET=cufactor -DCMAKE_PREFIX_PATH="$work/moved"
    ;;
  add_subdirectory)
    # As on a machine without CUDA.
    unset CUFACTOR_BACKEND
    configure -DTARGET=sparse -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON -DCMAKE_BUILD_TYPE=Debug 2>&1 | grep host-only
    ;;
  FetchContent)
    unset CUFACTOR_BACKEND
    configure -DTARGET=cufactor -DCUFACTOR_CUDA=OFF -DCMAKE_BUILD_TYPE=Debug
    ;;
esac
cmake --build "$work/build"
"$work/build/swap"
