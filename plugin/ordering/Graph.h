// Undirected graphs with weights, and the two ways to make a smaller one from a larger.
#pragma once

#include <cstdint>

#include "support/Array.h"

namespace cufactor {

/// Each edge stands in the lists of both its ends. Gaps between the lists let threads write them in one pass.
struct Graph {
  struct EdgeRange {
    int begin;
    int end;
  };

  Array<EdgeRange> edges;  ///< For each vertex, its part of `neighbours` and `edgeWeights`.
  Array<int> neighbours;
  Array<int> edgeWeights;  ///< Empty if all are 1.
  Array<int> weights;      ///< For each vertex, the columns that it stands for.
  int totalWeight = 0;
  int edgeCount = 0;  ///< Counted from both ends.

  int size() const { return sizeOf(weights); }
  int degree(int vertex) const { return edges[vertex].end - edges[vertex].begin; }
  int edgeWeight(int edge) const { return edgeWeights.empty() ? 1 : edgeWeights[edge]; }
  std::span<const int> neighboursOf(int vertex) const {
    return {neighbours.data() + edges[vertex].begin, neighbours.data() + edges[vertex].end};
  }
};

/// An elimination order of a graph's vertices.
struct VertexOrder {
  struct Piece {
    int begin;
    int end;
  };

  Array<int> vertices;
  /// Disjoint, rising ranges of `vertices` whose outside neighbours all come later and lie in no piece. Threads can
  /// analyse them independently.
  std::vector<Piece> pieces;
};

/// An order whose one piece is everything.
VertexOrder undividedOrder(Array<int> vertices);

enum class EdgeWeights { Drop, Sum };

/// The graph with a vertex for each cluster. `members` is `clusterOf`, grouped.
Graph contract(const Graph& graph, const Array<int>& clusterOf, const Lists& members, EdgeWeights edgeWeights);

/// The subgraph on the vertices `kept`, with new weights. `newIndex` holds their positions there, and -1 for the
/// others.
Graph subgraph(const Graph& graph, const Array<int>& kept, const Array<int>& newIndex, Array<int> weights);

/// The neighbours without gaps, as SuiteSparse takes them.
Lists packedNeighbours(const Graph& graph);

/// Scrambles the bits of a number.
inline std::uint32_t scramble(std::uint32_t value) {
  const std::uint64_t product = (value + std::uint64_t{1}) * 0x9E3779B97F4A7C15;
  return static_cast<std::uint32_t>(((product ^ (product >> 29)) * 0xBF58476D1CE4E5B9) >> 32);
}

}  // namespace cufactor
