// Minimum degree orderings, through SuiteSparse's AMD and CAMD.
#pragma once

#include "ordering/Graph.h"

namespace cufactor {

VertexOrder minimumDegreeOrder(const Graph& graph);

/// Writes a part of the graph to `order`, knowing that the vertices round it come later.
/// `localIndex` must be negative for those; it is scratch space for the part's own.
void orderPart(const Graph& graph, const Array<int>& part, Array<int>& localIndex, int* order);

}  // namespace cufactor
