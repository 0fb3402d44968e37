#pragma once

#include "cuda/Kernels.h"
#include "support/Scalar.h"

namespace cufactor::gpu {

/// The parts of the plan on the device that more than one phase reads, and the values of L.
struct DeviceFactor {
  ScalarType scalar;
  int size;
  int members;
  int blocks = 0;  ///< Of one member.
  FrontIndex index{};
  const PlacedFront* fronts = nullptr;
  FactorMemory values{};
  void* updates = nullptr;  ///< Between factorizations it holds nothing.
  std::size_t updateBytes = 0;
};

}  // namespace cufactor::gpu
