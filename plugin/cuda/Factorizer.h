// The host's side of the factor kernel.
#pragma once

#include "cuda/Context.h"
#include "cuda/DeviceFactor.h"
#include "cuda/Kernels.h"
#include "cuda/schedule/Schedule.h"
#include "symbolic/Executor.h"

namespace cufactor::gpu {

/// At least what binding the pattern takes on the device, with room for the values of a host matrix.
std::size_t bindingBytes(const Pattern& pattern, ScalarType scalar);

/// Executor documents `bind` and `factorize`.
class Factorizer {
 public:
  Factorizer(Context& context, const DeviceFactor& factor, const Target& target);

  /// Asks for its part of the plan and its scratch space. The layout must be placed before any other call.
  void addTo(BufferLayout& layout, const SymbolicFactor& symbolic, const FactorSchedule& schedule);
  void bind(const Pattern& pattern, const SparseView& source);
  FactorOutcome factorize(const SparseView& matrix, const FactorSettings& settings);

 private:
  void takeOperands(const SparseView& matrix, std::int64_t valueStride);
  void launch(int firstTask, const FactorLaunch& part, int chores) const;
  int launchAllButLast(const ProgressCallback* progress) const;
  Array<int> badColumns(const int* counters) const;

  Context& m_context;
  const DeviceFactor& m_factor;
  Target m_target;
  int m_residentBlocks;
  MappedBuffer m_flags;
  Array<FactorLaunch> m_launches;
  FactorArguments m_arguments{};
  const int* m_firstBuckets = nullptr;
  int m_bucketCount = 0;
  const Pattern* m_pattern = nullptr;
  Buffer m_binding;  ///< The pattern and its entry map.
  Buffer m_values;   ///< Of a host matrix.
};

}  // namespace cufactor::gpu
