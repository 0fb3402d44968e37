// Where everything lies on the device, and which task runs when. It never changes once made.
//
// A thread block takes the next ticket of a list and waits, inside the kernel, for what its task needs. Every task
// comes after all that it waits for, so no number of resident blocks is too small.
#pragma once

#include <cstdint>
#include <limits>

#include "cuda/Tasks.h"
#include "symbolic/SymbolicFactor.h"

namespace cufactor::gpu {

/// What the schedule needs to know of the card and the scalar type.
struct Target {
  int blockBytes;
  int sharedBlocks;
  int residentBlocks;        ///< For each member of a batch.
  int updateBlocksFloor;     ///< Updates may take this much however small L is.
  double productsPerLaunch;  ///< Of two blocks. More would keep a display waiting.
  std::int64_t blockBudget = std::numeric_limits<std::int64_t>::max();  ///< For L and the updates on the device.

  int sharedBytes() const { return sharedBlocks * blockBytes; }
};

/// A factor that is too large for the device is computed in segments, which pass through one window there. The last
/// stays in it, and the others go to host memory, where solves read them.
struct FactorExtent {
  Array<int> segments;  ///< The first block of each, and last the blocks of all L.
  int windowBlocks;

  int blocks() const { return segments.back(); }
  int spilledBlocks() const { return segments[segments.size() - 2]; }
};

struct FactorLaunch {
  int endTask;
  int windowStart;   ///< The block of L that is first in the window.
  int blocksToHost;  ///< From the window, afterwards.
};

struct FactorSchedule {
  Array<PlacedFront> fronts;
  Array<int> firstBuckets;
  Array<ChildLink> childLinks;
  Array<std::uint8_t> childTargets;
  Array<ChildSpan> childSpans;
  Array<FactorTask> tasks;
  Array<FactorLaunch> launches;
  int updateBlocks = 0;
  int bucketCount = 0;
  int counterCount = 0;
};

struct SolveSchedule {
  Array<SolveTask> tasks;  ///< kSolveWarps a ticket: those of the forward pass, then those of the backward.
  int forwardTickets = 0;
  Array<int> launchEnds;  ///< In tickets.
  Array<int> slotOfRow;
  Array<int> slotOffsets;
};

struct Schedule {
  FactorExtent extent;
  FactorSchedule factor;
  SolveSchedule solve;
};

Schedule makeSchedule(const SymbolicFactor& symbolic, const Target& target);

}  // namespace cufactor::gpu
