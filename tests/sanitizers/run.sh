#!/bin/sh
# Runs the host code's tests under AddressSanitizer with UBSan, and under ThreadSanitizer. The first build also covers
# the other toolchain: Clang, and conda-forge's Eigen 5 and SuiteSparse 7.
#
# It needs micromamba. Run tests/run.sh first, for the other packages.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
unset CUFACTOR_BACKEND

# build NAME FLAGS ARGUMENT...
build() {
  name=$1 flags=$2
  shift 2
  cmake -S "$root" -B "$root/build-$name" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -g1 $flags" \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=20 -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
    -DCUFACTOR_CUDA=OFF -DCUFACTOR_BUILD_EXAMPLES=OFF -DCUFACTOR_BUILD_TESTS=ON "$@"
  cmake --build "$root/build-$name" --target host-only
}

"$root/plugin/cmake/install-packages.sh" clang-22 libomp-22-dev libclang-rt-22-dev
newer=$root/build-packages
[ -d "$newer" ] || micromamba create --yes --quiet --prefix "$newer" --channel conda-forge eigen=5 suitesparse=7 openblas
build address '-fsanitize=address,undefined -fno-sanitize-recover=all' \
  -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_PREFIX_PATH="$newer"
setarch -R "$root/build-address/tests/host-only" --gtest_brief=1 --gtest_filter='-Gpu*:*LongSums*'

build thread "-fsanitize=thread -iquote $here"
# The tests that are left out start threads through TBB or OpenMP themselves, or take long on what others cover. The
# sanitizers need fixed addresses.
OMP_THREAD_LIMIT=1 OPENBLAS_NUM_THREADS=1 setarch -R "$root/build-thread/tests/host-only" --gtest_brief=1 \
  --gtest_filter='-Gpu*:*OpenMp*:*Cancelled*:*FitsNowhere*:*LongSums*:*Storage.*Damage*:*Shapes.*:*AlwaysGivesAPermutation*'
