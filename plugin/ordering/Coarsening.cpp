#include "ordering/Coarsening.h"

#include <algorithm>
#include <cstdlib>

#include "ordering/Tuning.h"
#include "support/Parallel.h"

namespace cufactor {
namespace {

using namespace dissection;

/// Grows clusters within one range of vertices, each by the free neighbour that is most strongly tied to it.
class ClusterGrower {
 public:
  ClusterGrower(const Graph& graph, int begin, int end, Array<int>& clusterOf)
      : m_graph(graph),
        m_begin(begin),
        m_count(end - begin),
        m_clusterSize(std::clamp((graph.size() + kCoarsestSize / 2) / kCoarsestSize, 2, kClusterSize)),
        m_weightLimit(std::max(2, graph.totalWeight / (2 * kCoarsestSize / 3))),
        m_clusterOf(clusterOf.data()),
        m_ties(m_count, 0) {
    std::fill_n(m_clusterOf + begin, m_count, -1);
    m_weights.reserve(m_count);
  }

  /// Numbers the range's clusters from 0, and returns how many there are.
  int run(std::uint32_t seed) {
    const int shift = seed == 0 ? 0 : static_cast<int>(scramble(seed) % m_count);
    for (int step = 0; step < m_count; ++step) {
      int offset = step < m_count - shift ? step + shift : step - (m_count - shift);
      if (seed != 0 && (offset | 63) < m_count) offset ^= static_cast<int>(scramble(seed + offset / 64) % 64);
      if (seed % 2 == 1) offset = m_count - 1 - offset;
      if (m_clusterOf[m_begin + offset] < 0) grow(m_begin + offset);
    }
    return sizeOf(m_weights);
  }

 private:
  /// The candidate with the most edge weight for its own weight.
  struct Best {
    int index = -1;
    std::int64_t tie = 0;
    std::int64_t weight = 1;

    void offer(int otherIndex, int otherTie, int otherWeight) {
      if (otherTie * weight > tie * otherWeight) *this = {otherIndex, otherTie, otherWeight};
    }
  };

  bool inRange(int vertex) const { return static_cast<unsigned>(vertex - m_begin) < static_cast<unsigned>(m_count); }

  void grow(int start) {
    const int cluster = sizeOf(m_weights);
    int weight = 0;
    int size = 0;
    m_candidates.clear();
    for (int vertex = start; vertex >= 0;) {
      m_clusterOf[vertex] = cluster;
      weight += m_graph.weights[vertex];
      vertex = ++size < m_clusterSize ? nextMember(vertex, m_weightLimit - weight) : -1;
    }
    for (const int candidate : m_candidates) m_ties[candidate - m_begin] = 0;
    if (size > 1 || m_clusterSize == 2 || !joinNeighbour(start)) m_weights.push_back(weight);
  }

  int nextMember(int newest, int room) {
    for (int edge = m_graph.edges[newest].begin, end = m_graph.edges[newest].end; edge < end; ++edge) {
      const int other = m_graph.neighbours[edge];
      if (!inRange(other) || m_clusterOf[other] >= 0) continue;
      int& tie = m_ties[other - m_begin];
      if (tie == 0) m_candidates.push_back(other);
      tie += m_graph.edgeWeight(edge);
    }
    Best best;
    for (const int candidate : m_candidates) {
      const int weight = m_graph.weights[candidate];
      if (m_clusterOf[candidate] < 0 && weight <= room) best.offer(candidate, m_ties[candidate - m_begin], weight);
    }
    return best.index;
  }

  /// A vertex left alone would stall the coarsening.
  bool joinNeighbour(int vertex) {
    const int weight = m_graph.weights[vertex];
    Best best;
    for (int edge = m_graph.edges[vertex].begin; edge < m_graph.edges[vertex].end; ++edge) {
      const int other = m_graph.neighbours[edge];
      const int cluster = inRange(other) ? m_clusterOf[other] : -1;
      if (cluster >= 0 && m_weights[cluster] <= m_weightLimit - weight) {
        best.offer(cluster, m_graph.edgeWeight(edge), m_weights[cluster]);
      }
    }
    if (best.index < 0) return false;
    m_clusterOf[vertex] = best.index;
    m_weights[best.index] += weight;
    return true;
  }

  const Graph& m_graph;
  int m_begin;
  int m_count;
  int m_clusterSize;
  int m_weightLimit;
  int* m_clusterOf;
  Array<int> m_ties;
  Array<int> m_candidates;
  Array<int> m_weights;
};

/// The share of a sample of the edges that join numbers at least `distance` apart.
double shareOfLongEdges(const Graph& graph, int distance) {
  constexpr int kSamples = 256;
  int all = 1;
  int longOnes = 0;
  for (int sample = 0; sample < std::min(kSamples, graph.size()); ++sample) {
    const auto vertex = static_cast<int>(scramble(sample) % graph.size());
    const std::span<const int> neighbours = graph.neighboursOf(vertex);
    for (int k = 0; k < std::min(sizeOf(neighbours), kSamples); ++k, ++all) {
      longOnes += std::abs(neighbours[k] - vertex) >= distance;
    }
  }
  return static_cast<double>(longOnes) / all;
}

/// Into how many ranges the vertices can be cut while few edges cross. The thread count plays no part.
int rangeCount(const Graph& graph) {
  int ranges = std::clamp(graph.edgeCount / (4 * kParallelGrain), 1, 16);
  while (ranges > 1 && shareOfLongEdges(graph, graph.size() / ranges / 8) > 0.1) ranges /= 2;
  return ranges;
}

int findClusters(const Graph& graph, std::uint32_t seed, Array<int>& clusterOf) {
  const int ranges = rangeCount(graph);
  const auto firstOf = [&](int range) { return static_cast<int>(std::int64_t{graph.size()} * range / ranges); };
  Array<int> firstCluster(ranges + 1);
  parallelJobs(ranges, true, [&](int range) {
    firstCluster[range] = ClusterGrower(graph, firstOf(range), firstOf(range + 1), clusterOf).run(seed);
  });
  const int count = countsToOffsets(firstCluster, "rows");
  for (int range = 1; range < ranges; ++range) {
    const int first = firstCluster[range];
    for (int vertex = firstOf(range), end = firstOf(range + 1); vertex < end; ++vertex) clusterOf[vertex] += first;
  }
  return count;
}

}  // namespace

bool hasLocalNumbering(const Graph& graph) {
  return graph.size() <= kLeafSize || shareOfLongEdges(graph, graph.size() / 8) < 0.4;
}

int Hierarchy::coarsenTo(int size, std::uint32_t seed) {
  int level = 0;
  for (; graph(level).size() > size; ++level) {
    if (level + 1 < levels()) continue;
    const Graph& finer = graph(level);
    Array<int> clusterOf(finer.size());
    const int count = findClusters(finer, seed == 0 ? 0 : seed + 2 * level, clusterOf);
    if (count > 0.9 * finer.size()) break;
    Graph coarser = contract(finer, clusterOf, groupByKey(clusterOf, count), EdgeWeights::Sum);
    m_coarse.push_back({std::move(clusterOf), std::move(coarser)});
  }
  return level;
}

Hierarchy Hierarchy::restrictedTo(const Array<int>& vertices) const {
  Array<int> newIndex(m_finest->size(), -1);
  Array<int> weights(vertices.size());
  for (int k = 0; k < sizeOf(vertices); ++k) {
    newIndex[vertices[k]] = k;
    weights[k] = m_finest->weights[vertices[k]];
  }
  auto finest = std::make_unique<Graph>(subgraph(*m_finest, vertices, newIndex, std::move(weights)));
  Hierarchy result(*finest);
  result.m_ownedFinest = std::move(finest);

  Array<int> kept;
  for (int level = 0; level + 1 < levels() && result.graph(level).size() >= 3 * kCoarsestSize; ++level) {
    const Array<int>& finer = level == 0 ? vertices : kept;
    const Array<int>& finerWeights = result.graph(level).weights;
    Array<int> clusters(std::min(sizeOf(finer), graph(level + 1).size()));
    Array<int> clusterWeights(clusters.size(), 0);
    Array<int> newClusterOf(finer.size());
    newIndex.assign(graph(level + 1).size(), -1);
    int count = 0;
    for (int k = 0; k < sizeOf(finer); ++k) {
      const int cluster = clusterOf(level)[finer[k]];
      if (newIndex[cluster] < 0) {
        clusters[count] = cluster;
        newIndex[cluster] = count++;
      }
      newClusterOf[k] = newIndex[cluster];
      clusterWeights[newIndex[cluster]] += finerWeights[k];
    }
    clusters.resize(count);
    clusterWeights.resize(count);
    kept = std::move(clusters);
    result.m_coarse.push_back(
        {std::move(newClusterOf), subgraph(graph(level + 1), kept, newIndex, std::move(clusterWeights))});
  }
  return result;
}

}  // namespace cufactor
