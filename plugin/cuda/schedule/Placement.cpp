#include "cuda/schedule/Placement.h"

#include <cufactor/Error.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "cuda/Tuning.h"

namespace cufactor::gpu {
namespace {

using Kind = FactorTask::Kind;

Array<int> countSubtreeFronts(const FrontTree& tree) {
  Array<int> counts(tree.size(), 1);
  for (int front = 0; front < tree.size(); ++front) {
    if (tree.parents[front] >= 0) counts[tree.parents[front]] += counts[front];
  }
  return counts;
}

/// Near the root there are more thread blocks than fronts, and a block finishes a front sooner than a warp.
Array<char> findFrontsNearRoot(const Array<int>& subtreeFronts, const Target& target) {
  const int count = sizeOf(subtreeFronts);
  int largestBelow = 0;
  if (const int near = kLatencyFrontsPerBlock * target.residentBlocks; near < count) {
    Array<int> sizes = subtreeFronts;
    std::nth_element(sizes.begin(), sizes.begin() + near, sizes.end(), std::greater<>());
    largestBelow = sizes[near];
  }
  Array<char> nearRoot(count);
  std::ranges::transform(subtreeFronts, nearRoot.begin(), [&](int size) { return size > largestBelow; });
  return nearRoot;
}

Kind kindOf(int blocks, bool nearRoot, const Target& target) {
  if (blocks <= (nearRoot ? 2 : kWarpFrontBlocks) && triangle(blocks) <= target.sharedBlocks / kFactorWarps) {
    return Kind::kWarpFronts;
  }
  return blocks <= kBlockFrontBlocks && triangle(blocks) <= target.sharedBlocks ? Kind::kBlockFront : Kind::kTile;
}

/// A front's subtree tells its share of the card. If that holds a column of its tiles, it waits for its pivots.
void markUrgentFronts(const SymbolicFactor& symbolic, const Array<int>& subtreeFronts, const Target& target,
                      Placement& placement) {
  Array<int> phaseFronts(placement.updates.phaseCount, 0);
  for (const int phase : placement.updates.phases) ++phaseFronts[phase];
  for (int front = 0; front < symbolic.frontCount(); ++front) {
    if (!placement.isTiled(front) || front == symbolic.keptFront()) continue;
    const double share = std::min(1.0, 1.0 * subtreeFronts[front] / phaseFronts[placement.updates.phases[front]]);
    if (FrontShape(symbolic.fronts[front]).tiles() <= kUrgentTilesPerBlock * share * target.residentBlocks) {
      placement.kinds[front] = Kind::kUrgentTile;
    }
  }
}

/// Offsets count blocks in an int. A factor past that has 2³⁶ entries, more than any card holds.
void placeInPostorder(const SymbolicFactor& symbolic, const Target& target, Placement& placement) {
  constexpr std::int64_t kMostBlocks = std::numeric_limits<int>::max() / 2;
  placement.factorOffsets.resize(symbolic.frontCount());
  std::int64_t blocks = 0;
  std::int64_t largestUpdate = 0;
  for (int front = 0; front < symbolic.frontCount(); ++front) {
    const FrontShape shape(symbolic.fronts[front]);
    placement.factorOffsets[front] = static_cast<int>(blocks);
    blocks += shape.pivotBlocks * (shape.pivotBlocks + std::int64_t{1} + std::int64_t{2} * shape.updateBlocks) / 2;
    largestUpdate = std::max(largestUpdate, std::int64_t{shape.updateBlocks} * shape.updateBlocks / 2);
  }
  if (blocks + largestUpdate > kMostBlocks) {
    throw OutOfMemory("addressable device", (blocks + largestUpdate) * target.blockBytes,
                      kMostBlocks * target.blockBytes);
  }
  placement.extent = {{0, static_cast<int>(blocks)}, static_cast<int>(blocks)};
}

/// Lays L out in the order of the phases, and cuts it into segments that fit the window. The last one, which stays on
/// the device, is filled first.
void placeInSegments(const SymbolicFactor& symbolic, const Target& target, Placement& placement) {
  UpdatePlacement& updates = placement.updates;
  FactorExtent& extent = placement.extent;
  const Array<int> order = groupByKey(updates.phases, updates.phaseCount).items;
  const std::int64_t window = target.blockBudget - updates.blocks;
  int offset = extent.blocks();
  extent = {{offset}, 0};
  updates.phaseCount += symbolic.frontCount();
  for (auto front = order.rbegin(); front != order.rend(); ++front) {
    const int blocks = FrontShape(symbolic.fronts[*front]).factorBlocks();
    if (blocks > window) {
      throw OutOfMemory("device", (std::int64_t{blocks} + updates.blocks) * target.blockBytes,
                        target.blockBudget * target.blockBytes);
    }
    if (extent.segments.back() - offset + blocks > window) extent.segments.push_back(offset);
    placement.factorOffsets[*front] = offset -= blocks;
    extent.windowBlocks = std::max(extent.windowBlocks, extent.segments.back() - offset);
    updates.phases[*front] += symbolic.frontCount() - sizeOf(extent.segments);
  }
  extent.segments.push_back(0);
  std::ranges::reverse(extent.segments);
}

}  // namespace

Placement placeFronts(const SymbolicFactor& symbolic, const Target& target) {
  Placement placement;
  placeInPostorder(symbolic, target, placement);
  const Array<int> subtreeFronts = countSubtreeFronts(symbolic.tree);
  placement.nearRoot = findFrontsNearRoot(subtreeFronts, target);
  placement.kinds.resize(symbolic.frontCount());
  placement.signals.resize(symbolic.frontCount());
  for (int front = 0; front < symbolic.frontCount(); ++front) {
    const bool kept = front == symbolic.keptFront();
    placement.kinds[front] =
        kept ? Kind::kTile
             : kindOf(FrontShape(symbolic.fronts[front]).blocks(), placement.nearRoot[front] != 0, target);
    placement.signals[front] =
        placement.isTiled(front) ? triangle(FrontShape(symbolic.fronts[front]).updateTiles()) : 1;
  }
  const double usualCap =
      std::max<double>(target.updateBlocksFloor, kUpdateShareOfFactor * symbolic.nonZeros / kBlockEntries);
  const double cap = std::min(usualCap, kUpdateShareOfBudget * static_cast<double>(target.blockBudget));
  placement.updates = placeUpdates(symbolic, placement.signals, static_cast<std::int64_t>(cap));
  markUrgentFronts(symbolic, subtreeFronts, target, placement);
  if (placement.extent.blocks() > target.blockBudget - placement.updates.blocks)
    placeInSegments(symbolic, target, placement);
  return placement;
}

}  // namespace cufactor::gpu
