#include "cuda/schedule/FactorSchedule.h"

#include <algorithm>

#include "cuda/Tuning.h"
#include "cuda/schedule/ChildMaps.h"
#include "cuda/schedule/Priority.h"

namespace cufactor::gpu {
namespace {

using Kind = FactorTask::Kind;

class Scheduler {
 public:
  Scheduler(const SymbolicFactor& symbolic, const Placement& placement)
      : m_symbolic(symbolic),
        m_placement(placement),
        m_kinds(placement.kinds),
        m_updates(placement.updates),
        m_readiness(symbolic.tree) {}

  FactorSchedule run() && {
    describeFronts();
    parallelInvoke(
        sizeOf(m_symbolic.rows) > kParallelGrain, [&] { listTasks(); },
        [&] { mapChildren(m_symbolic, m_placement, m_schedule); });
    return std::move(m_schedule);
  }

 private:
  bool isTiled(int front) const { return m_placement.isTiled(front); }
  FrontShape shapeOf(int front) const { return FrontShape(m_symbolic.fronts[front]); }

  void describeFronts() {
    const int count = m_symbolic.frontCount();
    m_schedule.updateBlocks = m_updates.blocks;
    m_schedule.bucketCount = count;
    m_schedule.counterCount = kFirstFrontCounter + count;
    m_schedule.fronts.resize(count);
    m_schedule.firstBuckets.assign(count, -1);
    for (int front = 0; front < count; ++front) {
      const int parent = m_symbolic.tree.parents[front];
      const std::span<const int> children = m_symbolic.tree.children[front];
      UpdatePlacement::Gate awaited = children.empty() ? m_updates.gates[front] : UpdatePlacement::Gate{front, 0};
      for (const int child : children) awaited.signals += m_placement.signals[child];
      PlacedFront& placed = m_schedule.fronts[front];
      placed.front = m_symbolic.fronts[front];
      placed.factorOffset = m_placement.factorOffsets[front];
      placed.updateOffset = m_updates.offsets[front];
      placed.parentCounter = parent < 0 ? -1 : kFirstFrontCounter + parent;
      placed.firstRowCounter = -1;
      placed.awaitedCounter = kFirstFrontCounter + awaited.front;
      placed.awaitedCount = awaited.signals;
      placed.children = sizeOf(children);
      if (!isTiled(front)) continue;
      const FrontShape shape = shapeOf(front);
      placed.firstRowCounter = m_schedule.counterCount;
      m_schedule.counterCount += shape.tiles() + 1;
      m_schedule.firstBuckets[front] = m_schedule.bucketCount;
      m_schedule.bucketCount += shape.tiles() * shape.pivotTiles();
    }
  }

  /// The pivot columns of a tiled front go in groups. Stage k factors the top of group k, and then does the rest of the
  /// group before, so that the chain of pivots runs ahead of the tiles that wait for it. The last stage is the update.
  int groupTiles(int front) const { return shapeOf(front).pivotTiles() >= kGroupedPivotTiles ? kPanelGroupTiles : 1; }
  int groupCount(int front) const { return divideUp(shapeOf(front).pivotTiles(), groupTiles(front)); }
  int groupStart(int front, int group) const {
    return std::clamp(group * groupTiles(front), 0, shapeOf(front).pivotTiles());
  }
  int stageCount(int front) const {
    return isTiled(front) ? groupCount(front) + (shapeOf(front).updateBlocks > 0 ? 2 : 0) : 1;
  }

  /// Roughly, in microseconds, on an idle card.
  int duration(Stage stage) const {
    const int front = stage.front;
    const FrontShape shape = shapeOf(front);
    if (!isTiled(front)) return 4 + shape.pivotBlocks / 2 + triangle(shape.updateBlocks) / 40;
    if (stage.index > groupCount(front)) return 3 + 2 * shape.pivotTiles();
    if (stage.index == groupCount(front)) return 3;
    const int groupBlocks = groupTiles(front) * kTileBlocks;
    return 5 * groupTiles(front) + std::min(groupBlocks, shape.pivotBlocks - stage.index * groupBlocks) / 2;
  }

  void listTasks() {
    const Array<Stage> stages = byLongestPath(
        m_symbolic.tree, [&](int front) { return stageCount(front); }, [&](Stage stage) { return duration(stage); });
    Array<int> phases(stages.size());
    std::ranges::transform(stages, phases.begin(), [&](Stage stage) { return m_updates.phases[stage.front]; });
    const Lists byPhase = groupByKey(phases, m_updates.phaseCount);
    m_schedule.tasks.reserve(stages.size());
    for (int phase = 0; phase < byPhase.size(); ++phase) {
      m_bundleSize = kFactorWarps;  // a leaf must not join a ticket from before its gate
      for (const int stage : byPhase[phase]) m_readiness.record(stages[stage].front, addStage(stages[stage]));
    }
  }

  /// Returns the stage's last ticket.
  int addStage(Stage stage) {
    const int front = stage.front;
    if (m_kinds[front] == Kind::kWarpFronts) return addToBundle(front);
    const FrontShape shape = shapeOf(front);
    if (m_kinds[front] == Kind::kBlockFront) {
      addTask(Kind::kBlockFront, front, 0, 0);
    } else if (stage.index <= groupCount(front)) {
      if (stage.index == 0 && m_kinds[front] == Kind::kUrgentTile) {
        for (int part = 0; part < emptyingTasks(shape); ++part) addTask(Kind::kEmptying, front, part, 0);
      }
      const int before = groupStart(front, stage.index - 1);
      const int first = groupStart(front, stage.index);
      const int end = groupStart(front, stage.index + 1);
      addTiles(front, {first, end}, {before, end});
      addTiles(front, {end, shape.tiles()}, {before, first});
    } else {
      for (int first = shape.pivotTiles(); first < shape.tiles(); first += kUpdateGroupTiles) {
        addTiles(front, {first, shape.tiles()}, {first, first + kUpdateGroupTiles});
      }
    }
    return sizeOf(m_schedule.tasks) - 1;
  }

  int addToBundle(int front) {
    if (m_bundleSize == kFactorWarps || !m_readiness.mayJoin(front, m_bundle)) {
      m_bundle = sizeOf(m_schedule.tasks);
      m_bundleSize = 0;
      addTask(Kind::kWarpFronts, -1, 0, 0);
    }
    m_schedule.tasks[m_bundle].fronts[m_bundleSize++] = front;
    return m_bundle;
  }

  struct Range {
    int begin;
    int end;
  };

  /// Adds the tiles of a rectangle that lie in the lower triangle, row by row.
  void addTiles(int front, Range rows, Range columns) {
    for (int row = rows.begin; row < rows.end; ++row) {
      for (int column = columns.begin; column < std::min(columns.end, row + 1); ++column) {
        addTask(m_kinds[front], front, row, column);
      }
    }
  }

  void addTask(Kind kind, int front, int row, int column) {
    FactorTask task{kind, row, column, -1, {front, front, front, front}};
    if (front >= 0 && isTiled(front) && column < shapeOf(front).pivotTiles()) {
      task.bucket = bucketOfTile(shapeOf(front), m_schedule.firstBuckets[front], row, column);
    }
    m_schedule.tasks.push_back(task);
  }

  const SymbolicFactor& m_symbolic;
  const Placement& m_placement;
  const Array<Kind>& m_kinds;
  const UpdatePlacement& m_updates;
  Readiness m_readiness;
  FactorSchedule m_schedule;
  int m_bundle = -1;  ///< The ticket that small fronts join.
  int m_bundleSize = 0;
};

/// In products of two blocks, roughly.
double workOf(const FactorTask& task, const SymbolicFactor& symbolic) {
  const FrontShape shape(symbolic.fronts[task.fronts[0]]);
  if (task.kind == Kind::kWarpFronts) return kFactorWarps * kWarpFrontBlocks * triangle(kWarpFrontBlocks) / 2.0;
  if (task.kind == Kind::kBlockFront) return shape.pivotBlocks * triangle(shape.blocks());
  const int depth = std::min((task.tileColumn + 1) * kTileBlocks, shape.pivotBlocks);
  return kTileBlocks * kTileBlocks * depth;
}

void cutIntoLaunches(const SymbolicFactor& symbolic, const Placement& placement, const Target& target,
                     FactorSchedule& schedule) {
  const Array<int>& segments = placement.extent.segments;
  int segment = 0;
  double work = 0;
  for (int task = 0; task < sizeOf(schedule.tasks); ++task) {
    const bool inNextSegment = placement.factorOffsets[schedule.tasks[task].fronts[0]] >= segments[segment + 1];
    if (inNextSegment || work > target.productsPerLaunch) {
      schedule.launches.push_back(
          {task, segments[segment], inNextSegment ? segments[segment + 1] - segments[segment] : 0});
      segment += inNextSegment ? 1 : 0;
      work = 0;
    }
    work += workOf(schedule.tasks[task], symbolic);
  }
  schedule.launches.push_back({sizeOf(schedule.tasks), segments[segment], 0});
}

}  // namespace

FactorSchedule scheduleFactorization(const SymbolicFactor& symbolic, const Placement& placement, const Target& target) {
  FactorSchedule schedule = Scheduler(symbolic, placement).run();
  cutIntoLaunches(symbolic, placement, target, schedule);
  return schedule;
}

}  // namespace cufactor::gpu
