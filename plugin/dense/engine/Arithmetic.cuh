// Arithmetic and sums that the dense kernels share.
#pragma once

#include "cuda/kernels/Scalars.cuh"
#include "dense/Block.h"

namespace cufactor::gpu {

template <class T>
CUFACTOR_DEVICE T* entryOf(const dense::Block& block, dense::Index row, dense::Index col) {
  return static_cast<T*>(block.data) + row + col * block.stride;
}

template <class T>
CUFACTOR_DEVICE T times(T a, T b) {
  if constexpr (kIsComplex<T>) {
    return multiplyAdd(a, b, T{});
  } else {
    return a * b;
  }
}

/// sum + |value|²
template <class T>
CUFACTOR_DEVICE Real<T> addSquare(T value, Real<T> sum = 0) {
  if constexpr (kIsComplex<T>) {
    return addSquare(value.im, addSquare(value.re, sum));
  } else {
    return multiplyAdd(value, value, sum);
  }
}

/// Right at any scale.
template <class T>
CUFACTOR_DEVICE T quotient(T a, T b) {
  if constexpr (kIsComplex<T>) {
    const Real<T> size = std::fabs(b.re) > std::fabs(b.im) ? std::fabs(b.re) : std::fabs(b.im);
    const T unit{b.re / size, b.im / size};
    const T product = times(a, conjugated(unit)) * (1 / addSquare(unit));
    return {product.re / size, product.im / size};
  } else {
    return a / b;
  }
}

/// Whether a sum of up to 8192 squares may have overflowed, or lost digits to underflow.
template <class R>
CUFACTOR_DEVICE bool needsRescaling(R sum) {
  constexpr R kLimit = sizeof(R) == 4 ? 0x1p70 : 0x1p800;
  return sum < 1 / kLimit || sum > kLimit;
}

/// The power of two by which to multiply the numbers then. Afterwards, one whose square underflows is below eps of the
/// norm.
template <class R>
CUFACTOR_DEVICE R rescalingFor(R sum) {
  constexpr R kUp = sizeof(R) == 4 ? 0x1p90 : 0x1p600;
  constexpr R kDown = sizeof(R) == 4 ? 0x1p-72 : 0x1p-600;
  return sum < 1 ? kUp : kDown;
}

/// All lanes get the same bits.
template <class T>
CUFACTOR_DEVICE T sumOverLanes(T value) {
  const int lane = threadIndex() % 32;
  for (int distance = 1; distance < 32; distance *= 2) value = value + shuffle(value, lane ^ distance);
  return value;
}

/// It uses the start of shared memory.
template <class T>
CUFACTOR_DEVICE T sumOverBlock(T value, int threads) {
  auto* partial = static_cast<T*>(sharedMemory());
  const int lane = threadIndex() % 32;
  value = sumOverLanes(value);
  if (threads == 32) return value;
  syncBlock();
  if (lane == 0) partial[threadIndex() / 32] = value;
  syncBlock();
  return sumOverLanes(lane < threads / 32 ? partial[lane] : T{});
}

}  // namespace cufactor::gpu
