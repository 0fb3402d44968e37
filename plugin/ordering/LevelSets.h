// Breadth-first search, whose levels are separators.
#pragma once

#include "ordering/Cut.h"
#include "ordering/Graph.h"

namespace cufactor {

/// The cheapest cut at a level of a search from `root`, or between components. `root` becomes the last vertex reached.
Cut bestLevelSet(const Graph& graph, int& root);

Array<int> breadthFirstOrder(const Graph& graph);

}  // namespace cufactor
