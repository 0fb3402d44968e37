// The CUDA back end. It takes operands in host or device memory.
#pragma once

#include <limits>
#include <mutex>

#include "cuda/Context.h"
#include "cuda/Factorizer.h"
#include "cuda/Substituter.h"
#include "cuda/schedule/Schedule.h"
#include "symbolic/Executor.h"

namespace cufactor::gpu {

/// What suits the current device, for a factorization of that much work.
Target chooseTarget(ScalarType scalar, double flops);

class CudaExecutor final : public Executor {
 public:
  /// The options' device must be current. If all would take more than `byteBudget` there, part of L goes to the host.
  CudaExecutor(ScalarType scalar, const SymbolicFactor& symbolic, const Target& target, const Options& options,
               std::size_t byteBudget = std::numeric_limits<std::size_t>::max());

  void bind(const Pattern& pattern, const SparseView& source) override;
  FactorOutcome factorize(const SparseView& matrix, double shift) override;
  void solve(const SolveView& operands) const override;
  Array<double> diagonal() const override;

  MemoryUse memoryUse() const override { return {m_storedEntries, m_context.peakBytes(), m_spilledBytes}; }

 private:
  BufferLayout layOut(const SymbolicFactor& symbolic, const Schedule& schedule);

  mutable std::mutex m_mutex;  ///< Over the const members' scratch space, and the context's count of bytes.
  mutable Context m_context;
  Buffer m_memory;  ///< The plan, L, and all scratch space whose size follows from the plan.
  MappedBuffer m_spilled = allocateMapped(0);
  DeviceFactor m_factor;
  Factorizer m_factorizer;
  mutable Substituter m_substituter;
  std::int64_t m_storedEntries = 0;
  std::size_t m_spilledBytes = 0;
};

}  // namespace cufactor::gpu
