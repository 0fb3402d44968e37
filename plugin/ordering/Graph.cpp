#include "ordering/Graph.h"

#include <numeric>

#include "support/Parallel.h"

namespace cufactor {
namespace {

/// Writes the edges of `result`, whose vertices exist. `boundOf(vertex)` is at least the vertex's degree, and
/// `write(begin, end, edge)` writes a range of vertices from that edge on, returning the edge after its last.
template <class Bound, class Write>
void writeEdges(Graph& result, bool weighted, std::int64_t steps, const Bound& boundOf, const Write& write) {
  const int parts =
      steps < 4 * kParallelGrain ? 1 : std::min(static_cast<int>(steps / (2 * kParallelGrain)), threadCount());
  const auto firstOf = [&](int part) { return static_cast<int>(std::int64_t{result.size()} * part / parts); };
  Array<int> firstEdge(parts + 1);
  parallelJobs(parts, true, [&](int part) {
    int bound = 1;  // branch-free writers store one edge past their last
    for (int vertex = firstOf(part), end = firstOf(part + 1); vertex < end; ++vertex) bound += boundOf(vertex);
    firstEdge[part] = bound;
  });
  result.neighbours.resize(countsToOffsets(firstEdge, "edges"));
  if (weighted) result.edgeWeights.resize(result.neighbours.size());
  result.edges.resize(result.size());
  parallelJobs(parts, true, [&](int part) {
    fetchAdd(result.edgeCount, write(firstOf(part), firstOf(part + 1), firstEdge[part]) - firstEdge[part]);
  });
}

}  // namespace

VertexOrder undividedOrder(Array<int> vertices) {
  const int count = sizeOf(vertices);
  return {std::move(vertices), {{0, count}}};
}

Graph contract(const Graph& graph, const Array<int>& clusterOf, const Lists& members, EdgeWeights edgeWeights) {
  Graph result;
  result.weights.resize(members.size());
  result.totalWeight = graph.totalWeight;
  const auto boundOf = [&](int cluster) {
    int bound = 0;
    for (const int vertex : members[cluster]) bound += graph.degree(vertex);
    return bound;
  };
  writeEdges(result, true, graph.edgeCount, boundOf, [&](int begin, int end, int next) {
    Array<int> edgeTo(members.size(), -1);
    int* neighbours = result.neighbours.data();
    int* weights = result.edgeWeights.data();
    for (int cluster = begin; cluster < end; ++cluster) {
      const int first = next;
      int weight = 0;
      for (const int vertex : members[cluster]) {
        weight += graph.weights[vertex];
        for (int edge = graph.edges[vertex].begin, last = graph.edges[vertex].end; edge < last; ++edge) {
          const int other = clusterOf[graph.neighbours[edge]];
          if (other == cluster) continue;
          if (edgeTo[other] < first) {
            edgeTo[other] = next;
            neighbours[next] = other;
            weights[next++] = graph.edgeWeight(edge);
          } else {
            weights[edgeTo[other]] += graph.edgeWeight(edge);
          }
        }
      }
      result.weights[cluster] = weight;
      result.edges[cluster] = {first, next};
    }
    return next;
  });
  if (edgeWeights == EdgeWeights::Drop) result.edgeWeights = {};
  return result;
}

Graph subgraph(const Graph& graph, const Array<int>& kept, const Array<int>& newIndex, Array<int> weights) {
  Graph result;
  result.weights = std::move(weights);
  result.totalWeight = std::accumulate(result.weights.begin(), result.weights.end(), 0);
  const bool weighted = !graph.edgeWeights.empty();
  const auto boundOf = [&](int vertex) { return graph.degree(kept[vertex]); };
  writeEdges(result, weighted, graph.edgeCount / 2, boundOf, [&](int begin, int end, int next) {
    int* neighbours = result.neighbours.data();
    for (int vertex = begin; vertex < end; ++vertex) {
      const int first = next;
      const Graph::EdgeRange range = graph.edges[kept[vertex]];
      for (int edge = range.begin; edge < range.end; ++edge) {
        const int other = newIndex[graph.neighbours[edge]];
        neighbours[next] = other;
        if (weighted) result.edgeWeights[next] = graph.edgeWeights[edge];
        next += other >= 0;
      }
      result.edges[vertex] = {first, next};
    }
    return next;
  });
  return result;
}

Lists packedNeighbours(const Graph& graph) {
  Lists lists;
  lists.offsets.reserve(graph.size() + 1);
  lists.items.reserve(graph.edgeCount + 1);  // never null
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    const std::span<const int> neighbours = graph.neighboursOf(vertex);
    lists.items.insert(lists.items.end(), neighbours.begin(), neighbours.end());
    lists.offsets.push_back(sizeOf(lists.items));
  }
  return lists;
}

}  // namespace cufactor
