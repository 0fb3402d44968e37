// Places the update matrices, so that memory is reused without any allocation at run time.
#pragma once

#include <cstdint>

#include "symbolic/SymbolicFactor.h"

namespace cufactor::gpu {

struct UpdatePlacement {
  /// The leaves below a front may start once the children of `front` have finished `signals` tasks.
  struct Gate {
    int front = 0;
    int signals = 0;
  };

  Array<int> offsets;
  Array<Gate> gates;
  Array<int> phases;  ///< Whatever a gate waits for has an earlier phase; a child's is never later than its parent's.
  int phaseCount = 1;
  int blocks = 0;
};

/// There are two arenas, for even and odd depths, and a front's update lies over its grandchildren's, which are spent
/// by then. Sibling subtrees lie side by side, unless they need more than `cap` blocks: then they take turns.
/// `signals` holds how many tasks of each front report to its parent.
UpdatePlacement placeUpdates(const SymbolicFactor& symbolic, const Array<int>& signals, std::int64_t cap);

}  // namespace cufactor::gpu
