// The CUDA back end. It takes operands in host or device memory.
#pragma once

#include <limits>
#include <mutex>
#include <optional>

#include "cuda/Context.h"
#include "cuda/Factorizer.h"
#include "cuda/Inverter.h"
#include "cuda/Substituter.h"
#include "cuda/schedule/Schedule.h"
#include "symbolic/Executor.h"

namespace cufactor::gpu {

/// What suits the current device.
Target chooseTarget(ScalarType scalar, int members = 1);

class CudaExecutor final : public Executor {
 public:
  /// The options' device must be current. If all would take more than `byteBudget` there, part of L goes to the host.
  CudaExecutor(ScalarType scalar, const SymbolicFactor& symbolic, const Target& target, const Options& options,
               int members = 1, std::size_t byteBudget = std::numeric_limits<std::size_t>::max());

  void bind(const Pattern& pattern, const SparseView& source) override;
  FactorOutcome factorize(const SparseView& matrix, const FactorSettings& settings) override;
  void solve(const SolveView& operands) const override;
  MemoryUse memoryUse() const override {
    return {std::int64_t{m_factor.blocks} * kBlockEntries, m_context.peakBytes(), m_spilledBytes, false};
  }

  // In FactorAccess.cpp.
  void writeFactor(const void* values) override;
  Array<double> diagonal() const override;
  void readFactor(const FactorEntries& entries) const override;
  void readKept(const DenseView& target) const override;
  void readInverse(const EntryQuery& query) const override;

 private:
  BufferLayout layOut(const Schedule& schedule);
  void access(AccessArguments arguments, const DeviceFactor& factor) const;
  void takeKept();
  void listEntries(const FactorEntries& entries) const;
  /// All blocks of L, from or to the host.
  void copyImage(void* image, bool toHost) const;
  template <class Scalar, class Listed, class Visit>
  void forEachEntry(Scalar* image, Listed* list, const Visit& visit) const;

  const SymbolicFactor& m_symbolic;
  Target m_target;
  mutable std::mutex m_mutex;  ///< Over the const members' scratch space, and the context's count of bytes.
  mutable Context m_context;
  Buffer m_memory;  ///< The plan, L, and all scratch space whose size follows from the plan.
  MappedBuffer m_spilled = allocateMapped(0);
  DeviceFactor m_factor;
  Factorizer m_factorizer;
  mutable Substituter m_substituter;
  std::size_t m_spilledBytes = 0;
  Array<int> m_factorOffsets;
  void* m_kept = nullptr;
  mutable std::optional<Inverter> m_inverter;
  mutable bool m_isInverted = false;
  mutable Buffer m_query;  ///< From the host.
};

}  // namespace cufactor::gpu
