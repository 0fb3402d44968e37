// How each front is worked on, and where its part of L and its update lie.
#pragma once

#include "cuda/schedule/Schedule.h"
#include "cuda/schedule/UpdateArenas.h"

namespace cufactor::gpu {

struct Placement {
  Array<char> nearRoot;  ///< Whether the front's time matters more than the share of the card that it takes.
  Array<FactorTask::Kind> kinds;
  Array<int> signals;       ///< How many of a front's tasks report to its parent.
  UpdatePlacement updates;  ///< No phase has fronts of two segments.
  Array<int> factorOffsets;
  FactorExtent extent;

  bool isTiled(int front) const { return kinds[front] == FactorTask::kTile || kinds[front] == FactorTask::kUrgentTile; }
};

/// Throws OutOfMemory if the target's budget cannot hold the largest front and the updates.
Placement placeFronts(const SymbolicFactor& symbolic, const Target& target);

}  // namespace cufactor::gpu
