#include "cuda/schedule/ChildMaps.h"

#include <algorithm>

namespace cufactor::gpu {
namespace {

void writeSpans(const SymbolicFactor& symbolic, int index, FactorSchedule& schedule) {
  const PlacedFront& placed = schedule.fronts[index];
  const FrontShape shape(placed.front);
  ChildSpan* spans = schedule.childSpans.data() + placed.firstChild;
  for (const int child : symbolic.tree.children[index]) {
    const std::span<const int> rows = symbolic.rowsInParentOf(child);
    int next = 0;
    for (int tile = 0; tile < shape.tiles(); ++tile) {
      ChildSpan span{0, next, schedule.fronts[child].updateOffset};
      for (; next < sizeOf(rows) && shape.tiledRow(rows[next]) < (tile + 1) * kTileSize; ++next) {
        span.rows |= std::uint64_t{1} << (shape.tiledRow(rows[next]) % kTileSize);
      }
      spans[std::ptrdiff_t{tile} * placed.children] = span;
    }
    ++spans;
  }
}

void writeLinks(const SymbolicFactor& symbolic, int index, int warps, int firstTarget, FactorSchedule& schedule) {
  const FrontShape shape(symbolic.fronts[index]);
  ChildLink* link = schedule.childLinks.data() + schedule.fronts[index].firstChild;
  int steps = 0;
  for (const int child : symbolic.tree.children[index]) {
    const int blocks = FrontShape(symbolic.fronts[child]).updateBlocks;
    *link++ = {schedule.fronts[child].updateOffset, blocks, firstTarget, steps};
    steps += childSteps(blocks, warps);
    const std::span<const int> rows = symbolic.rowsInParentOf(child);
    std::uint8_t* targets = schedule.childTargets.data() + firstTarget;
    std::fill_n(targets + std::ptrdiff_t{blocks - 1} * kBlockSize, kBlockSize, kNoTarget);
    std::ranges::transform(rows, targets, [&](int row) { return static_cast<std::uint8_t>(shape.paddedRow(row)); });
    firstTarget += blocks * kBlockSize;
  }
}

}  // namespace

void mapChildren(const SymbolicFactor& symbolic, const Placement& placement, FactorSchedule& schedule) {
  const int count = symbolic.frontCount();
  const auto isTiled = [&](int front) { return placement.isTiled(front); };
  Array<int> firstTargets(count + 1, 0);
  std::int64_t links = 0;
  std::int64_t spans = 0;
  for (int front = 0; front < count; ++front) {
    PlacedFront& placed = schedule.fronts[front];
    const FrontShape shape(placed.front);
    std::int64_t& used = isTiled(front) ? spans : links;
    placed.firstChild = static_cast<int>(used);
    used += std::int64_t{placed.children} * (isTiled(front) ? shape.tiles() : 1);
    const int parent = symbolic.tree.parents[front];
    if (parent >= 0 && !isTiled(parent)) firstTargets[parent] += shape.updateBlocks * kBlockSize;
  }
  schedule.childLinks.resize(links);
  schedule.childSpans.resize(checkedCount(spans, "pairs of a tile row and a child front"));
  schedule.childTargets.resize(countsToOffsets(firstTargets, "rows in all its fronts") + std::size_t{kBlockSize});
  std::fill_n(schedule.childTargets.begin(), kBlockSize, kNoTarget);
  parallelFor(count, grainFor(count, sizeOf(symbolic.rows)), [&](int front) {
    if (isTiled(front)) return writeSpans(symbolic, front, schedule);
    const int warps = placement.kinds[front] == FactorTask::kWarpFronts ? 1 : kFactorWarps;
    writeLinks(symbolic, front, warps, kBlockSize + firstTargets[front], schedule);
  });
}

}  // namespace cufactor::gpu
