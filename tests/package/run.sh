#!/bin/sh
# Builds and runs a user's project, outside the checkout. Arguments: the case, our build folder, nvcc and its host compiler.
set -eu
build=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# configure PROJECT ARGUMENT...
configure() {
  cp "$root/tests/package/$1/CMakeLists.txt" "$root/examples/swap.cpp" .
  shift
  cmake -B build -G Ninja -DCMAKE_UNITY_BUILD=ON "$@"
}
unpack() {
  cpack --config "$build/CPackConfig.cmake" -G TGZ -B .
  mkdir moved
  tar xf cufactor-*.tar.gz --strip-components=1 -C moved
}
# The working tree, as a repository of its own.
publish() {
  git init --quiet --initial-branch=main repository
  git -C repository --work-tree="$root" add --all
  git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=all
}

case $1 in
  cpack)
    unpack
    moved/bin/cufactor-solve --help
    libraries=$(dirname "$(find "$work/moved" -name pkgconfig)")
    static=$(ls "$libraries"/*.a >/dev/null 2>&1 && echo --static || true)
    if [ -z "$static" ]; then
      nm --dynamic --defined-only --demangle "$libraries"/*.so | grep '^[0-9a-f]* ' >symbols
      if grep -vE ' (typeinfo (name )?for |vtable for )?cufactor::' symbols; then exit 1; fi
      if grep -E 'cufactor::(gpu|Pattern|Analysis)' symbols; then exit 1; fi
    fi

    configure installed -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_CUDA_COMPILER=/bin/false -DCMAKE_CXX_STANDARD=17
    cmake --build build
    build/swap

    # shellcheck disable=SC2046
    "${CXX:-c++}" build/CMakeFiles/swap.dir/Unity/*.o -o linked -Wl,-rpath,"$libraries" \
      $(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config $static --libs cufactor)
    ./linked
    (cd moved/include && ls cufactor/*.h | grep -v Thrust | sed 's/.*/#include <&>/') >headers.cpp
    # shellcheck disable=SC2046
    "${CXX:-c++}" -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsyntax-only headers.cpp \
      $(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags cufactor | sed 's/-I\([^ ]*eigen3\)/-isystem\1/')
    ;;
  cuda_program)
    # nvcc's host compiler links it, and may be older than the one that built the library.
    unpack
    configure with_cuda -DCMAKE_PREFIX_PATH="$work/moved" \
      -DCMAKE_CUDA_COMPILER="$3" -DCMAKE_CUDA_HOST_COMPILER="${4-}"
    cmake --build build
    build/swap
    ;;
  fetch)
    # As on a machine without CUDA.
    unset CUFACTOR_BACKEND
    publish
    configure fetched -DURL="file://$work/repository" -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON \
      -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG= -DBUILD_SHARED_LIBS=OFF 2>&1 | grep host-only
    cmake --build build --target swap
    build/swap
    ;;
  cuda_flags)
    publish
    configure fetched -DURL="file://$work/repository" -DBUILD_SHARED_LIBS=OFF -DCMAKE_CUDA_ARCHITECTURES=86-real \
      -DCMAKE_CUDA_FLAGS=-lineinfo -DCMAKE_UNITY_BUILD=OFF
    ninja -C build -t commands swap | grep 'Factor\.cu ' >command
    grep -e -lineinfo command
    [ "$(grep -o 'code=\[[a-z0-9_,]*\]' command)" = 'code=[sm_86]' ]
    ;;
esac
