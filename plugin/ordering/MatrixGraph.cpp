#include "ordering/MatrixGraph.h"

#include <algorithm>
#include <numeric>

#include "ordering/Coarsening.h"
#include "ordering/LevelSets.h"
#include "ordering/StrictTriangle.h"
#include "support/Parallel.h"

namespace cufactor {
namespace {

/// Whether outer vectors `first` and `first + 1` are coupled and otherwise equal.
bool continuesInNext(const StrictTriangle& triangle, int first) {
  const bool follows = triangle.innerFollowsOuter();
  const std::span<const int> longer = triangle[follows ? first : first + 1];
  const std::span<const int> shorter = triangle[follows ? first + 1 : first];
  if (sizeOf(longer) != sizeOf(shorter) + 1) return false;
  const bool coupled = follows ? longer[0] == first + 1 : longer[sizeOf(shorter)] == first;
  return coupled && std::equal(shorter.begin(), shorter.end(), longer.begin() + (follows ? 1 : 0));
}

/// The starts of the runs of consecutive indistinguishable columns, and the size last. Finding them in the triangle
/// saves making the far larger graph of single columns.
Array<int> findRuns(const StrictTriangle& triangle) {
  const int n = triangle.size();
  Array<char> startsRun(n + 1, 0);
  const auto startAt = [&](int column) {
    const std::atomic_ref starts(startsRun[column]);
    if (!starts.load(std::memory_order_relaxed)) starts.store(1, std::memory_order_relaxed);
  };
  parallelFor(n, triangle.grain(), [&](int outer) {
    if (outer > 0 && continuesInNext(triangle, outer - 1)) return;
    startAt(outer);
    // Two columns differ if this vector holds one without the other.
    const std::span<const int> inner = triangle[outer];
    for (int k = 0; k < sizeOf(inner); ++k) {
      if ((k == 0 ? outer : inner[k - 1]) != inner[k] - 1) startAt(inner[k]);
      if ((k + 1 == sizeOf(inner) ? outer : inner[k + 1]) != inner[k] + 1) startAt(inner[k] + 1);
    }
  });
  Array<int> starts(n + 1);
  int count = 0;
  for (int column = 0; column < n; ++column) {
    starts[count] = column;
    count += startsRun[column];
  }
  starts[count] = n;
  starts.resize(count + 1);
  return starts;
}

MatrixGraph graphOfRuns(const StrictTriangle& triangle, Array<int> starts) {
  MatrixGraph result{{}, {std::move(starts), Array<int>(triangle.size())}};
  Lists& columns = result.columns;
  Graph& graph = result.graph;
  const int count = columns.size();
  graph.totalWeight = triangle.size();
  graph.weights.resize(count);
  graph.edges.resize(count);
  Array<int> vertexStartedBy(triangle.size());
  Array<int> degrees(count + 1);
  parallelFor(count, kParallelGrain, [&](int vertex) {
    const int first = columns.offsets[vertex];
    graph.weights[vertex] = columns.offsets[vertex + 1] - first;
    degrees[vertex] = 0;
    for (int column = first; column < columns.offsets[vertex + 1]; ++column) {
      columns.items[column] = column;
      vertexStartedBy[column] = column == first ? vertex : -1;
    }
  });
  const auto forEachStored = [&](int vertex, const auto& visit) {
    for (const int inner : triangle[columns.offsets[vertex]]) {
      if (vertexStartedBy[inner] >= 0) visit(vertexStartedBy[inner]);
    }
  };

  // Each list gets the neighbours that its own outer vector stores, and those that store it.
  const int grain = std::max(1, static_cast<int>(std::int64_t{triangle.grain()} / 4));
  parallelFor(count, grain, [&](int vertex) {
    int stored = 0;
    forEachStored(vertex, [&](int other) {
      ++stored;
      fetchAdd(degrees[other], 1);
    });
    fetchAdd(degrees[vertex], stored);
  });
  graph.edgeCount = countsToOffsets(degrees, "entries in both triangles");
  graph.neighbours.resize(graph.edgeCount);
  parallelFor(count, kParallelGrain, [&](int vertex) { graph.edges[vertex] = {degrees[vertex], degrees[vertex + 1]}; });
  Array<int>& nextFree = degrees;
  parallelFor(count, grain, [&](int vertex) {
    int own = graph.edges[vertex].end;
    forEachStored(vertex, [&](int other) {
      graph.neighbours[--own] = other;
      graph.neighbours[fetchAdd(nextFree[other], 1)] = vertex;
    });
  });
  parallelFor(count, grain, [&](int vertex) {
    int* neighbours = graph.neighbours.data();
    const Graph::EdgeRange range = graph.edges[vertex];
    std::sort(neighbours + range.begin, neighbours + nextFree[vertex]);
    std::reverse(neighbours + nextFree[vertex], neighbours + range.end);
    if (!triangle.innerFollowsOuter()) {
      std::rotate(neighbours + range.begin, neighbours + nextFree[vertex], neighbours + range.end);
    }
  });
  return result;
}

MatrixGraph merged(const MatrixGraph& matrix, const Array<int>& clusterOf, int clusterCount) {
  const Lists members = groupByKey(clusterOf, clusterCount);
  MatrixGraph result{contract(matrix.graph, clusterOf, members, EdgeWeights::Drop), {}};
  Lists& columns = result.columns;
  columns.offsets = result.graph.weights;
  columns.offsets.push_back(0);
  columns.items.resize(countsToOffsets(columns.offsets, "rows"));
  parallelFor(clusterCount, kParallelGrain / 4, [&](int cluster) {
    int next = columns.offsets[cluster];
    for (const int vertex : members[cluster]) {
      for (const int column : matrix.columns[vertex]) columns.items[next++] = column;
    }
  });
  return result;
}

/// Whether two adjacent vertices of equal degree have the same other neighbours. The lists are sorted.
bool areTwins(const Graph& graph, int first, int second) {
  const int* next = graph.neighboursOf(second).data();
  for (const int other : graph.neighboursOf(first)) {
    if (other == second) continue;
    if (*next == first) ++next;
    if (*next++ != other) return false;
  }
  return true;
}

/// Merges indistinguishable vertices that are not consecutive, as in x…y…z… numbering, if there are enough of them.
void mergeTwins(MatrixGraph& matrix) {
  const Graph& graph = matrix.graph;
  const int grain = grainFor(graph.size(), graph.edgeCount);
  Array<std::uint32_t> hashes(graph.size());
  parallelFor(graph.size(), grain, [&](int vertex) {
    std::uint32_t hash = scramble(vertex);
    for (const int other : graph.neighboursOf(vertex)) hash += scramble(other);
    hashes[vertex] = hash;
  });
  Array<int> clusterOf(graph.size());
  int twins = 0;
  parallelRanges(graph.size(), grain, [&](int begin, int end) {
    int found = 0;
    for (int vertex = begin; vertex < end; ++vertex) {
      const std::span<const int> neighbours = graph.neighboursOf(vertex);
      const auto twin = std::ranges::find_if(neighbours, [&](int other) {
        return hashes[other] == hashes[vertex] && other < vertex && graph.degree(other) == sizeOf(neighbours) &&
               areTwins(graph, vertex, other);
      });
      clusterOf[vertex] = twin == neighbours.end() ? vertex : *twin;
      found += twin != neighbours.end();
    }
    fetchAdd(twins, found);
  });
  if (twins <= graph.size() / 10) return;
  int count = 0;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    clusterOf[vertex] = clusterOf[vertex] == vertex ? count++ : clusterOf[clusterOf[vertex]];
  }
  matrix = merged(matrix, clusterOf, count);
}

}  // namespace

MatrixGraph plainGraph(const Pattern& pattern) {
  Array<int> starts(pattern.size() + 1);
  std::ranges::iota(starts, 0);
  return graphOfRuns(StrictTriangle(pattern), std::move(starts));
}

MatrixGraph compressedGraph(const Pattern& pattern) {
  const StrictTriangle triangle(pattern);
  MatrixGraph matrix = graphOfRuns(triangle, findRuns(triangle));
  mergeTwins(matrix);
  if (hasLocalNumbering(matrix.graph)) return matrix;

  // Breadth-first numbers give rounder clusters, and far fewer cache misses.
  const Array<int> visited = breadthFirstOrder(matrix.graph);
  Array<int> numbers(visited.size());
  parallelFor(sizeOf(visited), kParallelGrain, [&](int number) { numbers[visited[number]] = number; });
  return merged(matrix, numbers, sizeOf(numbers));
}

}  // namespace cufactor
