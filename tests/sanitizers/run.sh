#!/bin/sh
# Runs the host code's tests under AddressSanitizer with UBSan, and under ThreadSanitizer. Run tests/run.sh first, for
# the packages.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
unset CUFACTOR_BACKEND

build() {
  cmake -S "$root" -B "$root/build-$1" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -g1 $2" \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=20 \
    -DCUFACTOR_CUDA=OFF -DCUFACTOR_BUILD_EXAMPLES=OFF -DCUFACTOR_BUILD_TESTS=ON
  cmake --build "$root/build-$1" --target host-only
}

build address '-fsanitize=address,undefined -fno-sanitize-recover=all'
"$root/build-address/tests/host-only" --gtest_brief=1 --gtest_filter='-Gpu*:*LongSums*'

build thread "-fsanitize=thread -iquote $here"
# The tests that are left out start threads through TBB or OpenMP themselves. The sanitizer needs fixed addresses.
OMP_THREAD_LIMIT=1 OPENBLAS_NUM_THREADS=1 setarch -R "$root/build-thread/tests/host-only" --gtest_brief=1 \
  --gtest_filter='-Gpu*:*OpenMp*:*Cancelled*:*FitsNowhere*:*LongSums*:*Storage.*Damage*'
