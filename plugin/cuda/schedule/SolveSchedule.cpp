#include "cuda/schedule/SolveSchedule.h"

#include <algorithm>

#include "cuda/Tuning.h"
#include "cuda/schedule/Priority.h"

namespace cufactor::gpu {
namespace {

/// The slots of one row of a front lie together, in the order of the children.
void assignSlots(const SymbolicFactor& symbolic, SolveSchedule& schedule) {
  const int count = symbolic.frontCount();
  Array<int> firstSlots(count + 1, 0);
  for (int front = 0; front < count; ++front) {
    if (symbolic.tree.parents[front] >= 0)
      firstSlots[symbolic.tree.parents[front]] += symbolic.fronts[front].updateRows;
  }
  schedule.slotOfRow.resize(symbolic.rows.size());
  schedule.slotOffsets.resize(symbolic.size() + symbolic.rows.size() + 1);
  schedule.slotOffsets.back() = countsToOffsets(firstSlots, "rows in all its fronts");
  parallelFor(count, grainFor(count, std::int64_t{2} * sizeOf(schedule.slotOffsets)), [&](int index) {
    const Front& front = symbolic.fronts[index];
    const std::span<const int> children = symbolic.tree.children[index];
    int* offsets = schedule.slotOffsets.data() + front.firstPivot + front.firstRow;
    std::fill_n(offsets, front.height(), 0);
    for (const int child : children) {
      for (const int row : symbolic.rowsInParentOf(child)) ++offsets[row];
    }
    for (int row = 0, end = firstSlots[index]; row < front.height(); ++row) offsets[row] = end += offsets[row];
    for (int k = sizeOf(children) - 1; k >= 0; --k) {
      int* slot = schedule.slotOfRow.data() + symbolic.fronts[children[k]].firstRow;
      for (const int row : symbolic.rowsInParentOf(children[k])) *slot++ = --offsets[row];
    }
  });
}

class TicketLister {
 public:
  TicketLister(const SymbolicFactor& symbolic, const Placement& placement, const Target& target,
               Array<SolveTask>& tasks)
      : m_symbolic(symbolic),
        m_placement(placement),
        m_sharedBlocks(target.sharedBlocks),
        m_readiness(symbolic.tree),
        m_tasks(tasks) {}

  /// Returns the number of tickets.
  int listForward() {
    const auto stageCount = [&](int front) { return fitsWarp(front) ? 1 : shapeOf(front).pivotTiles() + 1; };
    const Array<Stage> stages = byLongestPath(m_symbolic.tree, stageCount, [](Stage /*stage*/) { return 1; });
    m_tasks.reserve(4 * stages.size());
    for (const Stage stage : stages) {
      m_readiness.record(stage.front, fitsWarp(stage.front) ? addToBundle(stage.front) : addTiles(stage));
    }
    return ticketCount();
  }

  /// The forward tickets in reverse, less the tiles of update rows, which have nothing to solve for.
  void listBackward() {
    for (int ticket = ticketCount() - 1; ticket >= 0; --ticket) {
      const std::ptrdiff_t first = std::ptrdiff_t{ticket} * kSolveWarps;
      const SolveTask task = m_tasks[first];
      if (task.kind != SolveTask::kWarpFront && task.place >= FrontShape(task.front).pivotTiles()) continue;
      m_tasks.resize(m_tasks.size() + kSolveWarps);
      std::copy_n(m_tasks.begin() + first, kSolveWarps, m_tasks.end() - kSolveWarps);
    }
  }

 private:
  int ticketCount() const { return static_cast<int>(m_tasks.size() / kSolveWarps); }
  FrontShape shapeOf(int front) const { return FrontShape(m_symbolic.fronts[front]); }
  int sharedBlocksOf(int front) const { return shapeOf(front).factorBlocks() + vectorBlocks(shapeOf(front).blocks()); }
  bool fitsWarp(int front) const {
    return shapeOf(front).pivotTiles() == 1 &&
           sharedBlocksOf(front) <= (m_placement.nearRoot[front] != 0 ? kWarpSolveBlocks : m_sharedBlocks);
  }

  SolveTask taskOf(int front, SolveTask::Kind kind, int place) const {
    return {m_symbolic.fronts[front], m_placement.factorOffsets[front], kind, place,
            sizeOf(m_symbolic.tree.children[front])};
  }

  int addToBundle(int front) {
    if (m_bundleSize == kSolveWarps || m_bundleBlocks + sharedBlocksOf(front) > m_sharedBlocks ||
        !m_readiness.mayJoin(front, m_bundle)) {
      m_bundle = ticketCount();
      m_bundleSize = m_bundleBlocks = 0;
      m_tasks.insert(m_tasks.end(), kSolveWarps, SolveTask{});
    }
    m_tasks[std::size_t{kSolveWarps} * m_bundle + m_bundleSize++] =
        taskOf(front, SolveTask::kWarpFront, m_bundleBlocks);
    m_bundleBlocks += sharedBlocksOf(front);
    return m_bundle;
  }

  /// A stage is one tile of pivots, or all tiles of update rows.
  int addTiles(Stage stage) {
    const FrontShape shape = shapeOf(stage.front);
    const int end = stage.index < shape.pivotTiles() ? stage.index + 1 : shape.tiles();
    const bool urgent = m_placement.nearRoot[stage.front] != 0 || shape.pivotTiles() > 1;
    for (int tile = stage.index; tile < end; ++tile) {
      m_tasks.insert(m_tasks.end(), kSolveWarps,
                     taskOf(stage.front, urgent ? SolveTask::kUrgentTile : SolveTask::kTile, tile));
    }
    return ticketCount() - 1;
  }

  const SymbolicFactor& m_symbolic;
  const Placement& m_placement;
  int m_sharedBlocks;
  Readiness m_readiness;
  Array<SolveTask>& m_tasks;
  int m_bundle = -1;  ///< The ticket that small fronts join.
  int m_bundleSize = 0;
  int m_bundleBlocks = 0;
};

/// By the blocks of L that are read, as if for the most right-hand sides.
Array<int> cutIntoLaunches(const Array<SolveTask>& tasks, int forwardTickets, const FactorExtent& extent,
                           const Target& target) {
  const double limit = std::min(target.productsPerLaunch / kGroupsPerLaunch,
                                extent.spilledBlocks() > 0 ? kSpilledBlocksPerLaunch : 1e30);
  const auto tickets = static_cast<int>(tasks.size() / kSolveWarps);
  Array<int> ends;
  double blocks = 0;
  for (int ticket = 0; 2.0 * extent.blocks() > limit && ticket < tickets; ++ticket) {
    if (blocks > limit) {
      ends.push_back(ticket);
      blocks = 0;
    }
    const SolveTask& task = tasks[std::size_t{kSolveWarps} * ticket];
    const FrontShape shape(task.front);
    const int otherTiles =
        ticket < forwardTickets ? std::min(task.place + 1, shape.pivotTiles()) : shape.tiles() - task.place;
    blocks += task.kind != SolveTask::kWarpFront ? kTileBlocks * kTileBlocks * otherTiles : target.sharedBlocks;
  }
  ends.push_back(tickets);
  return ends;
}

}  // namespace

SolveSchedule scheduleSolve(const SymbolicFactor& symbolic, const Placement& placement, const Target& target) {
  SolveSchedule schedule;
  const auto listTickets = [&] {
    TicketLister lister(symbolic, placement, target, schedule.tasks);
    schedule.forwardTickets = lister.listForward();
    lister.listBackward();
    schedule.launchEnds = cutIntoLaunches(schedule.tasks, schedule.forwardTickets, placement.extent, target);
  };
  parallelInvoke(sizeOf(symbolic.rows) > kParallelGrain, listTickets, [&] { assignSlots(symbolic, schedule); });
  return schedule;
}

}  // namespace cufactor::gpu
