#include "cuda/CudaExecutor.h"

#include <algorithm>

#include "cuda/Tuning.h"

namespace cufactor::gpu {

Target chooseTarget(ScalarType scalar, double flops) {
  const DeviceLimits limits = runtime::limits();
  const int blockBytes = kBlockEntries * static_cast<int>(bytesOf(scalar));
  const bool tall = scalar == ScalarType::Double && limits.fastDoubleProducts && flops > kTallTileFlops;
  Target target{blockBytes, std::min(kSharedBytes, limits.sharedBytesPerBlock) / blockBytes, 0, tall,
                int(kUpdateBytesFloor / blockBytes)};
  target.residentBlocks = residentBlocks(factorKernel(scalar, tall), factorSharedBytes(target));
  return target;
}

CudaExecutor::CudaExecutor(ScalarType scalar, const SymbolicFactor& symbolic, const Target& target,
                           const Options& options)
    : m_context(options),
      m_factor{scalar, symbolic.size()},
      m_factorizer(m_context, m_factor, target),
      m_substituter(m_context, m_factor, target) {
  lap("pinned");
  const Schedule schedule = makeSchedule(symbolic, target);
  lap("schedule");
  m_storedEntries = std::int64_t{schedule.factorOffsets.back()} * kBlockEntries;

  BufferLayout layout;
  layout.addCopy(m_factor.index.fronts, symbolic.fronts);
  layout.addCopy(m_factor.index.rows, symbolic.rows);
  layout.addCopy(m_factor.index.positions, symbolic.positions);
  layout.addCopy(m_factor.index.frontOfColumn, symbolic.frontOfColumn);
  layout.addCopy(m_factor.fronts, schedule.factor.fronts);
  m_factorizer.addTo(layout, schedule.factor);
  m_substituter.addTo(layout, symbolic, schedule.solve);
  layout.add(m_factor.values, m_storedEntries * bytesOf(scalar));
  layout.place(m_context, m_memory);
  lap("upload");
}

void CudaExecutor::bind(const Pattern& pattern, const SparseView& source) {
  const Scope scope(m_context.device(), "cufactor bind");
  m_factorizer.bind(pattern, source);
}

FactorOutcome CudaExecutor::factorize(const SparseView& matrix, double shift) {
  const Scope scope(m_context.device(), "cufactor factorize");
  return m_factorizer.factorize(matrix, shift);
}

void CudaExecutor::solve(const SolveView& operands) const {
  const Scope scope(m_context.device(), "cufactor solve");
  const std::lock_guard lock(m_mutex);
  m_substituter.solve(operands);
}

Array<double> CudaExecutor::diagonal() const {
  const Scope scope(m_context.device(), "cufactor diagonal");
  const std::lock_guard lock(m_mutex);
  Array<double> diagonal(m_factor.size);
  const std::size_t bytes = diagonal.size() * sizeof(double);
  auto* scratch = static_cast<double*>(m_substituter.staging(bytes));
  m_context.launchOver(diagonalKernel(m_factor.scalar), m_factor.size,
                       {m_factor.size, m_factor.index.frontOfColumn, m_factor.fronts, m_factor.values, scratch});
  runtime::copy(diagonal.data(), scratch, bytes, m_context.stream());
  runtime::synchronize(m_context.stream());
  return diagonal;
}

}  // namespace cufactor::gpu
