// Parallel nested dissection. Seeds come from positions, never from threads, so any thread count gives one order.
#pragma once

#include <cufactor/Options.h>

#include "ordering/Graph.h"

namespace cufactor {

struct Dissection {
  VertexOrder order;
  /// Whether the graph coarsens like a mesh. Random and power-law graphs do not, and have no small separators.
  bool meshLike = true;
};

Dissection dissect(const Graph& graph, const ProgressCallback* progress = nullptr);

}  // namespace cufactor
