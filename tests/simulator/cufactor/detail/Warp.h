// The twin of include/cufactor/detail/Warp.h, which documents these.
#pragma once

#include "cuda/kernels/Primitives.cuh"

namespace cufactor::detail::warp {

inline int lane() { return gpu::threadIndex() % 32; }
inline unsigned votes(bool vote) { return gpu::ballot(vote); }

template <class Value>
Value from(Value value, int member, int width) {
  return gpu::shuffleNumber(value, lane() / width * width + member);
}

template <class Value>
Value across(Value value, int bit) {
  return gpu::shuffleNumber(value, lane() ^ bit);
}

}  // namespace cufactor::detail::warp
