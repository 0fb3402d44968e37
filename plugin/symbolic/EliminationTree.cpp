#include "symbolic/EliminationTree.h"

#include <algorithm>
#include <numeric>

#include "ordering/CholmodOrdering.h"
#include "support/Parallel.h"

namespace cufactor {
namespace {

void permute(const MatrixGraph& matrix, const VertexOrder& order, EliminationTree& tree) {
  const Graph& graph = matrix.graph;
  const int vertices = graph.size();
  Array<int> firstColumn(vertices);
  int columns = 0;
  for (const int vertex : order.vertices) firstColumn[vertex] = std::exchange(columns, columns + graph.weights[vertex]);
  const auto columnAt = [&](int position) {
    return position < vertices ? firstColumn[order.vertices[position]] : columns;
  };
  int covered = 0;
  const auto addTopUpTo = [&](int end) {
    while (covered < end) tree.top.push_back(covered++);
  };
  for (const VertexOrder::Piece piece : order.pieces) {
    tree.pieces.push_back({columnAt(piece.begin), columnAt(piece.end)});
    addTopUpTo(tree.pieces.back().begin);
    covered = tree.pieces.back().end;
  }
  addTopUpTo(columns);

  tree.permutation.resize(columns);
  tree.lower.offsets.resize(columns + 1);
  const int grain = grainFor(vertices, std::int64_t{graph.edgeCount} + columns);
  parallelFor(vertices, grain, [&](int vertex) {
    const int first = firstColumn[vertex];
    int rows = graph.weights[vertex] - 1;
    for (const int other : graph.neighboursOf(vertex)) rows += graph.weights[other] * (firstColumn[other] > first);
    int column = first;
    for (const int original : matrix.columns[vertex]) {
      tree.permutation[column] = original;
      tree.lower.offsets[column++] = std::exchange(rows, 0);
    }
  });
  tree.lower.items.resize(countsToOffsets(tree.lower.offsets, "entries"));
  parallelFor(vertices, grain, [&](int vertex) {
    const int first = firstColumn[vertex];
    int* rows = tree.lower.items.data() + tree.lower.offsets[first];
    const auto addRows = [&](int begin, int end) {
      while (begin < end) *rows++ = begin++;
    };
    addRows(first + 1, first + graph.weights[vertex]);
    for (const int other : graph.neighboursOf(vertex)) {
      if (firstColumn[other] > first) addRows(firstColumn[other], firstColumn[other] + graph.weights[other]);
    }
  });
}

struct CountedTree {
  Array<int> parents;
  Array<int> counts;
};

/// CHOLMOD's tree, postorder and column counts of a strictly lower triangle.
CountedTree countWithCholmod(Lists& lower) {
  const int size = lower.size();
  CountedTree result{Array<int>(size), Array<int>(size)};
  if (size == 0) return result;
  Array<int> postorder(size);
  Array<int> firstDescendant(size);
  Array<int> depth(size);
  lower.items.reserve(1);  // never null
  cholmod_sparse lowerView = cholmodPattern(size, lower.offsets.data(), lower.items.data(), -1);

  CholmodCommon workspace(false);
  cholmod_common* common = &workspace.get();
  cholmod_sparse* upper = cholmod_transpose(&lowerView, 0, common);
  const bool done = upper != nullptr && cholmod_etree(upper, result.parents.data(), common) != 0 &&
                    cholmod_postorder(result.parents.data(), size, nullptr, postorder.data(), common) == size &&
                    cholmod_rowcolcounts(&lowerView, nullptr, 0, result.parents.data(), postorder.data(), nullptr,
                                         result.counts.data(), firstDescendant.data(), depth.data(), common) != 0;
  cholmod_free_sparse(&upper, common);
  if (!done) throwHostOutOfMemory((lower.items.size() + size) * sizeof(int));
  return result;
}

/// Counts one piece, with the rows of the top that it touches as its last columns. Returns a list for each of its
/// subtrees that has a parent: the rows that the subtree reaches, as positions in `tree.top`.
Lists countPiece(EliminationTree& tree, VertexOrder::Piece piece, const Array<int>& topPosition) {
  const int size = piece.end - piece.begin;
  const int firstEntry = tree.lower.offsets[piece.begin];
  Lists local;
  local.items.assign(tree.lower.items.begin() + firstEntry, tree.lower.items.begin() + tree.lower.offsets[piece.end]);
  Array<int> halo;
  Array<int> haloIndex(tree.top.size(), -1);
  for (const int row : local.items) {
    if (row >= piece.end && std::exchange(haloIndex[topPosition[row]], 0) < 0) halo.push_back(topPosition[row]);
  }
  std::ranges::sort(halo);
  for (int k = 0; k < sizeOf(halo); ++k) haloIndex[halo[k]] = k;
  for (int& row : local.items) row = row < piece.end ? row - piece.begin : size + haloIndex[topPosition[row]];
  local.offsets.assign(size + halo.size() + 1, sizeOf(local.items));
  for (int k = 0; k < size; ++k) local.offsets[k] = tree.lower.offsets[piece.begin + k] - firstEntry;

  const CountedTree counted = countWithCholmod(local);
  Array<int> subtreeOf(size);
  int subtrees = 0;
  for (int k = size - 1; k >= 0; --k) {
    const int parent = counted.parents[k];
    tree.columnCounts[piece.begin + k] = counted.counts[k];
    if (parent < 0) {
      tree.parents[piece.begin + k] = subtreeOf[k] = -1;
    } else {
      tree.parents[piece.begin + k] = parent < size ? piece.begin + parent : tree.top[halo[parent - size]];
      subtreeOf[k] = parent < size ? subtreeOf[parent] : subtrees++;
    }
  }

  Lists reached;
  if (subtrees == 0) return reached;
  const Lists members = groupByKey(subtreeOf, subtrees);
  Array<int> lastSeenIn(halo.size(), -1);
  for (int subtree = 0; subtree < subtrees; ++subtree) {
    for (const int column : members[subtree]) {
      for (const int row : local[column]) {
        if (row >= size && std::exchange(lastSeenIn[row - size], subtree) != subtree) {
          reached.items.push_back(halo[row - size]);
        }
      }
    }
    reached.offsets.push_back(sizeOf(reached.items));
  }
  return reached;
}

/// Counts the top, with each subtree below it as one column in front.
void countTop(EliminationTree& tree, const std::vector<Lists>& reached, const Array<int>& topPosition) {
  int subtrees = 0;
  for (const Lists& lists : reached) subtrees += lists.size();
  Lists local;
  for (const Lists& lists : reached) {
    for (int subtree = 0; subtree < lists.size(); ++subtree) {
      for (const int row : lists[subtree]) local.items.push_back(subtrees + row);
      local.offsets.push_back(sizeOf(local.items));
    }
  }
  for (const int column : tree.top) {
    for (const int row : tree.lower[column]) local.items.push_back(subtrees + topPosition[row]);
    local.offsets.push_back(sizeOf(local.items));
  }
  const CountedTree counted = countWithCholmod(local);
  for (int k = 0; k < sizeOf(tree.top); ++k) {
    const int parent = counted.parents[subtrees + k];
    tree.parents[tree.top[k]] = parent < 0 ? -1 : tree.top[parent - subtrees];
    tree.columnCounts[tree.top[k]] = counted.counts[subtrees + k];
  }
}

}  // namespace

EliminationTree eliminationTree(const MatrixGraph& matrix, const VertexOrder& order) {
  EliminationTree tree;
  permute(matrix, order, tree);
  tree.parents.resize(tree.size());
  tree.columnCounts.resize(tree.size());
  Array<int> topPosition(tree.size());
  for (int k = 0; k < sizeOf(tree.top); ++k) topPosition[tree.top[k]] = k;

  std::vector<Lists> reached(tree.pieces.size());
  parallelJobs(sizeOf(tree.pieces), true,
               [&](int piece) { reached[piece] = countPiece(tree, tree.pieces[piece], topPosition); });
  countTop(tree, reached, topPosition);
  sumCounts(tree);
  return tree;
}

void keepLastColumns(EliminationTree& tree, int count) {
  const int first = tree.size() - count;
  tree.keptColumns = count;
  for (int& parent : tree.parents) parent = std::min(parent, first);
  for (int column = first; column < tree.size(); ++column) {
    tree.parents[column] = column + 1 < tree.size() ? column + 1 : -1;
    tree.columnCounts[column] = tree.size() - column;
  }
  sumCounts(tree);
}

void sumCounts(EliminationTree& tree) {
  tree.nonZeros = tree.flops = 0;
  for (const double count : tree.columnCounts) {
    tree.nonZeros += count;
    tree.flops += count * count;
  }
}

int mostChildren(const EliminationTree& tree) {
  Array<int> children(tree.size(), 0);
  int most = 0;
  for (const int parent : tree.parents) most = parent < 0 ? most : std::max(most, ++children[parent]);
  return most;
}

int longestChain(const EliminationTree& tree) {
  Array<int> below(tree.size(), 0);
  int longest = 0;
  for (int column = 0; column < tree.size(); ++column) {
    const int chain = below[column] + 1;
    int& above = tree.parents[column] < 0 ? longest : below[tree.parents[column]];
    above = std::max(above, chain);
  }
  return longest;
}

}  // namespace cufactor
