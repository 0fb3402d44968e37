// Rough times, from which Backend::Auto and Ordering::Auto choose. They depend on the pattern and the machine's core
// count alone, so that a choice repeats.
#pragma once

#include <algorithm>
#include <cmath>

#include "ordering/Graph.h"
#include "support/Pattern.h"
#include "symbolic/EliminationTree.h"

namespace cufactor::cost {

/// Below this many entries the host nearly always wins, so the analysis starts out for the host.
constexpr int kFewEntries = 20000;
/// With a factor from a file, the host solves as fast below this many entries.
constexpr double kFewFactorEntries = 2e5;
/// A host that needs less than this for a factorization keeps it: the most that a GPU could save would take thousands
/// of rounds to repay the start of CUDA.
constexpr double kNegligibleSeconds = 5e-4;
/// The number of factorizations over which a better ordering should repay its time.
constexpr double kExpectedRounds = 5;

/// Threads help little with small fronts, and a lot with large ones.
inline double hostSeconds(const EliminationTree& tree, int threads) {
  return (4e-8 * tree.size() + 8e-9 * tree.nonZeros) / std::min(threads, 2) + tree.flops / (2e10 * threads);
}

/// The launch, the chain of dependent columns, children that are added one by one, the small fronts and the large.
inline double gpuSeconds(const EliminationTree& tree, int members = 1) {
  return 3e-5 + 3e-7 * longestChain(tree) + 1.5e-7 * mostChildren(tree) +
         members * (3e-11 * tree.nonZeros + tree.flops / 3e13);
}

inline double tallestColumn(const EliminationTree& tree) { return std::ranges::max(tree.columnCounts); }

/// Whether no other order could gain much on a GPU. A dense block of the tallest column's size is a chain in any order.
inline bool isChainShort(const EliminationTree& tree) { return longestChain(tree) <= 64 + 2 * tallestColumn(tree); }

/// Of the values, a right-hand side and a solution, through pageable memory.
inline double transferSeconds(const Pattern& pattern, int members) {
  return 5e-5 + 1e-9 * members * (pattern.storedCount() + 2.0 * pattern.size());
}

/// Whether a dissection is likely to repay its time on the host, where minimum degree has given `tree`. It saves about
/// a third of the flops on flat meshes, and more on solid ones, but little of a dense block at the root.
inline bool dissectionPaysOnHost(const Graph& graph, const EliminationTree& tree) {
  const double dissectionSeconds = 1e-6 * graph.size() + 1e-7 * graph.edgeCount;
  return kExpectedRounds * (tree.flops - std::pow(tallestColumn(tree), 3) / 3) / 2e10 / 3 > dissectionSeconds;
}

}  // namespace cufactor::cost
