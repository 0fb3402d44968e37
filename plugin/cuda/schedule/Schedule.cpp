#include "cuda/schedule/Schedule.h"

#include <cufactor/Error.h>

#include <limits>

#include "cuda/schedule/FactorSchedule.h"
#include "cuda/schedule/SolveSchedule.h"

namespace cufactor::gpu {
namespace {

/// Offsets count blocks in an int. A factor past that has 2³⁶ entries, more than any card holds.
Array<int> placeFactor(const SymbolicFactor& symbolic, const Target& target) {
  constexpr std::int64_t kMostBlocks = std::numeric_limits<int>::max() / 2;
  Array<int> offsets(symbolic.frontCount() + 1);
  std::int64_t blocks = 0;
  std::int64_t largestUpdate = 0;
  for (int front = 0; front < symbolic.frontCount(); ++front) {
    const FrontShape shape(symbolic.fronts[front]);
    offsets[front] = static_cast<int>(blocks);
    blocks += shape.pivotBlocks * (shape.pivotBlocks + std::int64_t{1} + std::int64_t{2} * shape.updateBlocks) / 2;
    largestUpdate = std::max(largestUpdate, std::int64_t{shape.updateBlocks} * shape.updateBlocks / 2);
  }
  if (blocks + largestUpdate > kMostBlocks) {
    throw OutOfMemory("addressable device", (blocks + largestUpdate) * target.blockBytes,
                      kMostBlocks * target.blockBytes);
  }
  offsets.back() = static_cast<int>(blocks);
  return offsets;
}

}  // namespace

Schedule makeSchedule(const SymbolicFactor& symbolic, const Target& target) {
  Schedule schedule;
  schedule.factorOffsets = placeFactor(symbolic, target);
  parallelInvoke(
      sizeOf(symbolic.rows) > kParallelGrain,
      [&] { schedule.factor = scheduleFactorization(symbolic, schedule.factorOffsets, target); },
      [&] { schedule.solve = scheduleSolve(symbolic, schedule.factorOffsets, target); });
  return schedule;
}

}  // namespace cufactor::gpu
