// The host's side of the selected inversion.
#pragma once

#include "cuda/Context.h"
#include "cuda/DeviceFactor.h"
#include "cuda/schedule/Schedule.h"

namespace cufactor::gpu {

/// It has a schedule of its own, in which no subtrees take turns, so that it can run backwards.
class Inverter {
 public:
  Inverter(Context& context, const DeviceFactor& factor, const SymbolicFactor& symbolic,
           const Array<int>& factorOffsets, Target target);

  void invert() const;
  /// Laid out like L.
  const DeviceFactor& inverse() const { return m_inverse; }

 private:
  Context& m_context;
  DeviceFactor m_inverse;
  InverseArguments m_arguments{};
  Array<FactorLaunch> m_launches;
  int m_sharedBytes;
  int m_residentBlocks;
  std::size_t m_updateBytes;
  Buffer m_memory;
};

}  // namespace cufactor::gpu
