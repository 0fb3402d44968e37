#include "cuda/CudaExecutor.h"

#include <cufactor/Error.h>

#include <algorithm>

#include "cuda/Tuning.h"

namespace cufactor::gpu {

Target chooseTarget(ScalarType scalar, int members) {
  const DeviceLimits limits = runtime::limits();
  const int blockBytes = kBlockEntries * static_cast<int>(bytesOf(scalar));
  const bool isComplex = scalar == ScalarType::ComplexFloat || scalar == ScalarType::ComplexDouble;
  const double flopsPerProduct = (isComplex ? 8 : 2) * kBlockEntries * kBlockSize;
  Target target{};
  target.blockBytes = blockBytes;
  target.sharedBlocks = std::min(kSharedBytes, limits.sharedBytesPerBlock) / blockBytes;
  target.updateBlocksFloor = static_cast<int>(kUpdateBytesFloor / blockBytes / members);
  target.productsPerLaunch = limits.multiprocessors *
                             (limits.fastDoubleProducts ? kFastFlopsPerLaunch : kSlowFlopsPerLaunch) / flopsPerProduct /
                             members;
  target.residentBlocks = residentBlocks(factorKernel(scalar), target.sharedBytes()) / members;
  return target;
}

CudaExecutor::CudaExecutor(ScalarType scalar, const SymbolicFactor& symbolic, const Target& target,
                           const Options& options, int members, std::size_t byteBudget)
    : m_symbolic(symbolic),
      m_target(target),
      m_context(options),
      m_factor{scalar, symbolic.size(), members},
      m_factorizer(m_context, m_factor, target),
      m_substituter(m_context, m_factor, target) {
  Schedule schedule = makeSchedule(symbolic, target);
  BufferLayout layout = layOut(schedule);
  const std::size_t blockBytes = target.blockBytes;
  if (layout.bytes() > byteBudget) {
    if (members > 1) throw OutOfMemory("device", layout.bytes(), byteBudget);
    const std::size_t planBytes =
        layout.bytes() - (schedule.extent.blocks() + std::size_t{1} * schedule.factor.updateBlocks) * blockBytes;
    const std::size_t keptBytes = planBytes + planBytes / 32;  // segments take a few more tickets
    if (keptBytes > byteBudget) throw OutOfMemory("device", layout.bytes(), byteBudget);
    Target tight = target;
    tight.blockBudget = static_cast<std::int64_t>((byteBudget - keptBytes) / blockBytes);
    schedule = makeSchedule(symbolic, tight);
    layout = layOut(schedule);
  }
  m_factorOffsets.reserve(schedule.factor.fronts.size());
  for (const PlacedFront& front : schedule.factor.fronts) m_factorOffsets.push_back(front.factorOffset);
  m_spilledBytes = schedule.extent.spilledBlocks() * blockBytes;
  m_spilled = allocateMapped(m_spilledBytes);
  m_factor.values = {nullptr, m_spilled.get(), schedule.extent.spilledBlocks()};
  layout.place(m_context, m_memory);
}

BufferLayout CudaExecutor::layOut(const Schedule& schedule) {
  const SymbolicFactor& symbolic = m_symbolic;
  const std::size_t members = m_factor.members;
  const std::size_t blocks = members * std::max(schedule.extent.blocks(), schedule.factor.updateBlocks);
  if (blocks > std::numeric_limits<int>::max()) {
    throw OutOfMemory("addressable device", blocks * m_target.blockBytes,
                      std::size_t{std::numeric_limits<int>::max()} * m_target.blockBytes);
  }
  m_factor.blocks = schedule.extent.blocks();
  BufferLayout layout;
  layout.addCopy(m_factor.index.fronts, symbolic.fronts);
  layout.addCopy(m_factor.index.rows, symbolic.rows);
  layout.addCopy(m_factor.index.positions, symbolic.positions);
  layout.addCopy(m_factor.index.frontOfColumn, symbolic.frontOfColumn);
  layout.addCopy(m_factor.fronts, schedule.factor.fronts);
  m_factorizer.addTo(layout, symbolic, schedule.factor);
  m_factor.updateBytes = members * schedule.factor.updateBlocks * m_target.blockBytes;
  layout.add(m_factor.updates, m_factor.updateBytes);
  m_substituter.addTo(layout, symbolic, schedule.solve);
  layout.add(m_factor.values.window, members * schedule.extent.windowBlocks * m_target.blockBytes);
  layout.add(m_kept, bytesOf(m_factor.scalar) * symbolic.keptColumns * symbolic.keptColumns);
  return layout;
}

void CudaExecutor::bind(const Pattern& pattern, const SparseView& source) {
  const Scope scope(m_context.device(), "cufactor bind");
  m_factorizer.bind(pattern, source);
}

FactorOutcome CudaExecutor::factorize(const SparseView& matrix, const FactorSettings& settings) {
  const Scope scope(m_context.device(), "cufactor factorize");
  m_isInverted = false;
  FactorOutcome outcome = m_factorizer.factorize(matrix, settings);
  if (outcome.kind == FactorOutcome::kFactored && m_symbolic.keptColumns > 0) takeKept();
  return outcome;
}

void CudaExecutor::solve(const SolveView& operands) const {
  const Scope scope(m_context.device(), "cufactor solve");
  const std::lock_guard lock(m_mutex);
  m_substituter.solve(operands);
}

}  // namespace cufactor::gpu
