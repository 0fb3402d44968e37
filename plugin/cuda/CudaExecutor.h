// The CUDA back end. It takes operands in host or device memory.
#pragma once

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
  /// The options' device must be current.
  CudaExecutor(ScalarType scalar, const SymbolicFactor& symbolic, const Target& target, const Options& options);

  void bind(const Pattern& pattern, const SparseView& source) override;
  FactorOutcome factorize(const SparseView& matrix, double shift) override;
  void solve(const SolveView& operands) const override;
  Array<double> diagonal() const override;

  std::int64_t storedEntries() const override { return m_storedEntries; }
  std::size_t peakDeviceBytes() const override { return m_context.peakBytes(); }

 private:
  mutable std::mutex m_mutex;  ///< Over the const members' scratch space, and the context's count of bytes.
  mutable Context m_context;
  Buffer m_memory;  ///< The plan, L, and all scratch space whose size follows from the plan.
  DeviceFactor m_factor;
  Factorizer m_factorizer;
  mutable Substituter m_substituter;
  std::int64_t m_storedEntries = 0;
};

}  // namespace cufactor::gpu
