// The small SVD's contact with the hardware. The tests run it on the CPU by putting a twin in this header's place.
#pragma once

/// All 32 lanes make each call together. The host has no definitions, so a team of several lanes does not link there.
namespace cufactor::detail::warp {

#ifdef __CUDA_ARCH__

__device__ __forceinline__ int lane() {
  int index;
  asm("mov.u32 %0, %%laneid;" : "=r"(index));
  return index;
}

__device__ __forceinline__ unsigned votes(bool vote) { return __ballot_sync(~0U, vote); }

/// The value of a member of this lane's group of `width` consecutive lanes.
template <class Value>
__device__ __forceinline__ Value from(Value value, int member, int width) {
  return __shfl_sync(~0U, value, member, width);
}

/// The value of the lane whose index differs in that bit.
template <class Value>
__device__ __forceinline__ Value across(Value value, int bit) {
  return __shfl_xor_sync(~0U, value, bit);
}

#else

int lane();
unsigned votes(bool vote);
template <class Value>
Value from(Value value, int member, int width);
template <class Value>
Value across(Value value, int bit);

#endif

}  // namespace cufactor::detail::warp
