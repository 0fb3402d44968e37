#!/bin/sh
# Builds and runs a user's project, outside the checkout. Arguments: the case, and our build folder.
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
# The working tree, as a repository of its own.
publish() {
  git init --quiet --initial-branch=main repository
  git -C repository --work-tree="$root" add --all
  git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=all
}

case $1 in
  cpack)
    cpack --config "$build/CPackConfig.cmake" -G TGZ -B .
    mkdir moved
    tar xf cufactor-*.tar.gz --strip-components=1 -C moved
    moved/bin/cufactor-solve --help
    libraries=$(dirname "$(find "$work/moved" -name pkgconfig)")
    static=$(ls "$libraries"/*.a >/dev/null 2>&1 && echo --static || true)
    if [ -z "$static" ]; then
      nm --dynamic --defined-only --demangle "$libraries"/*.so | grep '^[0-9a-f]* ' >symbols
      if grep -vE ' (typeinfo (name )?for |vtable for )?cufactor::' symbols; then exit 1; fi
      if grep -E 'cufactor::(gpu|Pattern|Analysis)' symbols; then exit 1; fi
    fi

    configure installed -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_CUDA_COMPILER=/bin/false
    cmake --build build
    build/swap

    # shellcheck disable=SC2046
    c++ build/CMakeFiles/swap.dir/Unity/*.o -o linked -Wl,-rpath,"$libraries" \
      $(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config $static --libs cufactor)
    ./linked
    # shellcheck disable=SC2046
    c++ -E swap.cpp $(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags cufactor) >/dev/null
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
      -DCMAKE_CUDA_FLAGS=-lineinfo
    ninja -C build -t commands swap | grep 'Factor\.cu ' >command
    grep -e -lineinfo command
    [ "$(grep -o 'code=\[[a-z0-9_,]*\]' command)" = 'code=[sm_86]' ]
    ;;
esac
