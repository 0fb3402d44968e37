// The kernels' arguments and handles: all that the host code knows of them.
#pragma once

#include <cufactor/detail/Views.h>

#include <cstdint>

#include "cuda/Runtime.h"
#include "cuda/Tasks.h"
#include "support/StoredEntries.h"
#include "symbolic/RefinementStep.h"

namespace cufactor::gpu {

/// The entries of A by bucket. Within a bucket their order is arbitrary, and no two have one target.
struct EntryMap {
  Bucket* buckets;
  int* sources;  ///< Positions in the user's values.
  std::uint16_t* targets;
};

/// Where the blocks of L are: those from `windowStart` on in the window, and the others in host memory.
struct FactorMemory {
  void* window;
  void* spilled;
  int windowStart;
};

/// In host memory that the device writes to, so that a good run needs no copy back.
struct FactorFlags {
  int badPivot;
  int otherPattern;
};

/// The blocks with a ticket past the tasks compare this many indices each, and clear this many counters.
constexpr int kFactorChoreItems = 4096;

/// How far apart the members of a batch lie.
struct MemberStrides {
  std::int64_t values;
  int factorBlocks;
  int updateBlocks;
  int counters;
};

struct FactorArguments {
  const FactorTask* tasks;
  int taskCount;  ///< Times the members.
  int ticketCount;
  int sharedBlocksPerWarp;
  const PlacedFront* fronts;
  const ChildLink* childLinks;
  const std::uint8_t* childTargets;
  const ChildSpan* childSpans;
  EntryMap entryMap;
  StoredEntries pattern;

  const void* userOffsets;  ///< To compare with `pattern`; null if the host does that.
  const void* userIndices;
  bool wideIndices;
  const void* values;
  double shift;
  double diagonalScale;
  int keptFront;  ///< It is tiled, and is stored as it was assembled; or -1.
  int members;
  MemberStrides perMember;

  FactorMemory factor;
  void* updates;
  int* counters;      ///< All zero before the first launch, and the ticket counter before each.
  int* nextCounters;  ///< To be cleared for the next run.
  int counterCount;
  FactorFlags* flags;
};

/// The factorization's tasks in reverse. `factor` receives the inverse, and each front waits for its parent's
/// `parentCounter`, which counts that parent's own tasks here.
struct InverseArguments : FactorArguments {
  FactorMemory source;  ///< L.
};

/// A solve takes one right-hand side, or groups of this many.
constexpr int kGroupColumns = 8;
/// The first tickets of a solve each empty this many bytes of mailboxes.
constexpr int kSolveChoreBytes = 1 << 16;

struct SolveCounters {
  int ticket;
  int choresDone;
};

struct SolveArguments {
  const SolveTask* tasks;
  int forwardTickets;
  int taskTickets;
  int choresPerGroup;
  int groups;
  int size;
  const int* permutation;  ///< Null for the identity.
  const int* rows;
  const int* slotOfRow;    ///< For each update row, the slot through which it goes to the parent.
  const int* slotOffsets;  ///< For each row of each front, its first slot.
  FactorMemory factor;
  int factorBlocksPerGroup;  ///< In a batch, each member is a group.

  /// For each group: the forward result, the solution, and the slots. Between solves, all are empty but the solution.
  void* mailboxes;
  std::int64_t mailboxRows;
  SolveCounters* counters;  ///< Zero between solves.

  const void* b;
  void* x;
  std::int64_t bStride;
  std::int64_t xStride;
  int columns;
};

struct EntryMapArguments {
  enum Pass : int { kCount, kReserve, kFill };

  Pass pass;
  StoredEntries pattern;
  FrontIndex index;
  const int* firstBuckets;  ///< For each front; -1 unless it is tiled.
  int bucketCount;
  EntryMap entryMap;  ///< The buckets start as zeros, and one more follows them, for the total.
};

/// For the kernels that reach single entries of L, or of the inverse in its place.
struct AccessArguments {
  enum Job : int {
    kDiagonal,     ///< To `values`, as doubles; an item is a column of a member.
    kListEntries,  ///< An item is a lane of a column.
    kTakeKept,     ///< Moves the last front to `values` in full, and leaves an identity; likewise.
    kLookUp,       ///< An item is an entry of `query`.
  };

  Job job;
  int size;
  std::int64_t items;
  FrontIndex index;
  const PlacedFront* fronts;
  FactorMemory factor;
  int factorBlocksPerMember;
  void* values;
  int* rows;
  int* columns;
  const std::int64_t* firstEntries;  ///< Of each front.
  detail::EntryQuery query;
};

constexpr int kLeastSharedBytes = 64 * 1024;

Kernel<FactorArguments> factorKernel(detail::ScalarType scalar);
Kernel<SolveArguments> solveKernel(detail::ScalarType scalar, bool grouped, bool batch);
Kernel<InverseArguments> inverseKernel(detail::ScalarType scalar);
/// These take a thread an item.
Kernel<EntryMapArguments> entryMapKernel();
Kernel<AccessArguments> accessKernel(detail::ScalarType scalar);
Kernel<SolveArguments> forwardResultKernel(detail::ScalarType scalar, bool grouped);
Kernel<RefinementStep> refinementKernel();

}  // namespace cufactor::gpu
