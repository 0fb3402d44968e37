// Where everything lies on the device, and which task runs when. It never changes once made.
//
// A thread block takes the next ticket of a list and waits, inside the kernel, for what its task needs. Every task
// comes after all that it waits for, so no number of resident blocks is too small.
#pragma once

#include <cstdint>

#include "cuda/Tasks.h"
#include "symbolic/SymbolicFactor.h"

namespace cufactor::gpu {

/// What the schedule needs to know of the card and the scalar type.
struct Target {
  int blockBytes;
  int sharedBlocks;
  int residentBlocks;
  bool tallTiles;
  int updateBlocksFloor;  ///< Updates may always take this much.
};

struct FactorSchedule {
  Array<PlacedFront> fronts;
  Array<int> firstBuckets;
  Array<ChildLink> childLinks;
  Array<std::uint8_t> childTargets;
  Array<ChildSpan> childSpans;
  Array<FactorTask> tasks;
  int updateBlocks = 0;
  int bucketCount = 0;
  int counterCount = 0;
};

struct SolveSchedule {
  Array<SolveTask> tasks;  ///< kSolveWarps a ticket: those of the forward pass, then those of the backward.
  int forwardTickets = 0;
  Array<int> slotOfRow;
  Array<int> slotOffsets;
};

struct Schedule {
  Array<int> factorOffsets;  ///< For each front, and last the blocks of all L.
  FactorSchedule factor;
  SolveSchedule solve;
};

Schedule makeSchedule(const SymbolicFactor& symbolic, const Target& target);

}  // namespace cufactor::gpu
