// The host's side of the factor kernel.
#pragma once

#include <memory>

#include "cuda/Context.h"
#include "cuda/DeviceFactor.h"
#include "cuda/Kernels.h"
#include "cuda/schedule/Schedule.h"
#include "symbolic/Executor.h"

namespace cufactor::gpu {

int factorSharedBytes(const Target& target);

/// Executor documents `bind` and `factorize`.
class Factorizer {
 public:
  Factorizer(Context& context, const DeviceFactor& factor, const Target& target);

  /// Asks for its part of the plan and its scratch space. The layout must be placed before any other call.
  void addTo(BufferLayout& layout, const FactorSchedule& schedule);
  void bind(const Pattern& pattern, const SparseView& source);
  FactorOutcome factorize(const SparseView& matrix, double shift);

 private:
  void takeOperands(const SparseView& matrix);

  Context& m_context;
  const DeviceFactor& m_factor;
  Target m_target;
  std::unique_ptr<FactorFlags, void (*)(void*)> m_flags;
  FactorArguments m_arguments{};
  const int* m_firstBuckets = nullptr;
  int m_bucketCount = 0;
  const Pattern* m_pattern = nullptr;
  Buffer m_binding;  ///< The pattern and its entry map.
  Buffer m_values;   ///< Of a host matrix.
};

}  // namespace cufactor::gpu
