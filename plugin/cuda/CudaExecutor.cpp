#include "cuda/CudaExecutor.h"

#include <cufactor/Error.h>

#include <algorithm>

#include "cuda/Tuning.h"

namespace cufactor::gpu {

Target chooseTarget(ScalarType scalar, double flops) {
  const DeviceLimits limits = runtime::limits();
  const int blockBytes = kBlockEntries * static_cast<int>(bytesOf(scalar));
  const bool tall = scalar == ScalarType::Double && limits.fastDoubleProducts && flops > kTallTileFlops;
  const bool isComplex = scalar == ScalarType::ComplexFloat || scalar == ScalarType::ComplexDouble;
  const double flopsPerProduct = (isComplex ? 8 : 2) * kBlockEntries * kBlockSize;
  Target target{};
  target.blockBytes = blockBytes;
  target.sharedBlocks = std::min(kSharedBytes, limits.sharedBytesPerBlock) / blockBytes;
  target.tallTiles = tall;
  target.updateBlocksFloor = static_cast<int>(kUpdateBytesFloor / blockBytes);
  target.productsPerLaunch = limits.multiprocessors *
                             (limits.fastDoubleProducts ? kFastFlopsPerLaunch : kSlowFlopsPerLaunch) / flopsPerProduct;
  target.residentBlocks = residentBlocks(factorKernel(scalar, tall), factorSharedBytes(target));
  return target;
}

CudaExecutor::CudaExecutor(ScalarType scalar, const SymbolicFactor& symbolic, const Target& target,
                           const Options& options, std::size_t byteBudget)
    : m_context(options),
      m_factor{scalar, symbolic.size()},
      m_factorizer(m_context, m_factor, target),
      m_substituter(m_context, m_factor, target) {
  lap("pinned");
  Schedule schedule = makeSchedule(symbolic, target);
  lap("schedule");
  BufferLayout layout = layOut(symbolic, schedule);
  const std::size_t blockBytes = target.blockBytes;
  if (layout.bytes() > byteBudget) {
    const std::size_t planBytes =
        layout.bytes() - (schedule.extent.blocks() + std::size_t{1} * schedule.factor.updateBlocks) * blockBytes;
    const std::size_t keptBytes = planBytes + planBytes / 32;  // segments take a few more tickets
    if (keptBytes > byteBudget) throw OutOfMemory("device", layout.bytes(), byteBudget);
    Target tight = target;
    tight.blockBudget = static_cast<std::int64_t>((byteBudget - keptBytes) / blockBytes);
    schedule = makeSchedule(symbolic, tight);
    layout = layOut(symbolic, schedule);
  }
  m_storedEntries = std::int64_t{schedule.extent.blocks()} * kBlockEntries;
  m_spilledBytes = schedule.extent.spilledBlocks() * blockBytes;
  m_spilled = allocateMapped(m_spilledBytes);
  m_factor.values = {nullptr, m_spilled.get(), schedule.extent.spilledBlocks()};
  layout.place(m_context, m_memory);
  lap("upload");
}

BufferLayout CudaExecutor::layOut(const SymbolicFactor& symbolic, const Schedule& schedule) {
  BufferLayout layout;
  layout.addCopy(m_factor.index.fronts, symbolic.fronts);
  layout.addCopy(m_factor.index.rows, symbolic.rows);
  layout.addCopy(m_factor.index.positions, symbolic.positions);
  layout.addCopy(m_factor.index.frontOfColumn, symbolic.frontOfColumn);
  layout.addCopy(m_factor.fronts, schedule.factor.fronts);
  m_factorizer.addTo(layout, schedule.factor);
  m_substituter.addTo(layout, symbolic, schedule.solve);
  layout.add(m_factor.values.window, schedule.extent.windowBlocks * (kBlockEntries * bytesOf(m_factor.scalar)));
  return layout;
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
  auto* scratch = static_cast<double*>(m_substituter.stagedColumn());
  m_context.launchOver(diagonalKernel(m_factor.scalar), m_factor.size,
                       {m_factor.size, m_factor.index.frontOfColumn, m_factor.fronts, m_factor.values, scratch});
  runtime::copy(diagonal.data(), scratch, bytes, m_context.stream());
  runtime::synchronize(m_context.stream());
  return diagonal;
}

}  // namespace cufactor::gpu
