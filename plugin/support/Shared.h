#pragma once

/// Marks a function that both the host code and the kernels call.
#ifdef __CUDACC__
#define CUFACTOR_SHARED __host__ __device__ __forceinline__
#else
#define CUFACTOR_SHARED inline
#endif

namespace cufactor {

CUFACTOR_SHARED constexpr int divideUp(int count, int divisor) { return (count + divisor - 1) / divisor; }
CUFACTOR_SHARED constexpr int lesser(int a, int b) { return a < b ? a : b; }
CUFACTOR_SHARED constexpr int greater(int a, int b) { return a < b ? b : a; }

/// The number of items of a sorted array that are less than `value`.
CUFACTOR_SHARED int countBelow(const int* items, int count, int value) {
  int first = 0;
  while (count > 0) {
    const int half = count / 2;
    const bool below = items[first + half] < value;
    first += below ? count - half : 0;
    count = half;
  }
  return first;
}

}  // namespace cufactor
