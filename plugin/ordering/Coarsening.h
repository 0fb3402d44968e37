// Ever coarser versions of a graph.
#pragma once

#include <cstdint>
#include <memory>

#include "ordering/Graph.h"

namespace cufactor {

/// Whether most neighbours have numbers that are near each other.
bool hasLocalNumbering(const Graph& graph);

/// Level 0 is the finest. A separator of one level, spread over the clusters' members, separates the level below.
class Hierarchy {
 public:
  /// `finest` must outlive the hierarchy.
  explicit Hierarchy(const Graph& finest) : m_finest(&finest) {}

  int levels() const { return sizeOf(m_coarse) + 1; }
  const Graph& graph(int level) const { return level == 0 ? *m_finest : m_coarse[level - 1].graph; }
  /// For each vertex of `level`, its vertex on the next one.
  const Array<int>& clusterOf(int level) const { return m_coarse[level].clusterOfFiner; }

  /// Adds levels until one has at most `size` vertices, or coarsening stalls, and returns the finest such level.
  /// The seed 0 follows the numbering, which gives regular clusters on regular grids.
  int coarsenTo(int size, std::uint32_t seed);

  /// The hierarchy cut down to some of the finest vertices, with no new clustering. Coarse edges may be a superset.
  Hierarchy restrictedTo(const Array<int>& vertices) const;

 private:
  struct Level {
    Array<int> clusterOfFiner;
    Graph graph;
  };

  const Graph* m_finest;
  std::unique_ptr<Graph> m_ownedFinest;
  std::vector<Level> m_coarse;
};

}  // namespace cufactor
