// From a matrix's pattern to its graph.
#pragma once

#include "ordering/Graph.h"
#include "support/Pattern.h"

namespace cufactor {

struct MatrixGraph {
  Graph graph;
  Lists columns;  ///< For each vertex, the columns that it stands for. They are indistinguishable.
};

/// Vertex k is column k, and neighbours are sorted.
MatrixGraph plainGraph(const Pattern& pattern);

/// Indistinguishable columns, such as the unknowns of one mesh node, share a vertex, and neighbours tend to have
/// nearby numbers.
MatrixGraph compressedGraph(const Pattern& pattern);

}  // namespace cufactor
