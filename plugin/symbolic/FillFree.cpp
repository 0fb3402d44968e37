#include "symbolic/FillFree.h"

#include <algorithm>
#include <atomic>

#include "ordering/StrictTriangle.h"
#include "support/Parallel.h"

namespace cufactor {
namespace {

/// There is no fill if each column's rows, but for the first, are also rows of that first one.
bool isFillFree(const StrictTriangle& triangle) {
  const int skipped = triangle.innerFollowsOuter() ? 1 : 0;
  std::atomic<bool> free = true;
  parallelRanges(triangle.size(), triangle.grain(), [&](int begin, int end) {
    for (int outer = begin; outer < end && free.load(std::memory_order_relaxed); ++outer) {
      const Span<const int> own = triangle[outer];
      if (own.size() < 2) continue;
      const Span<const int> above = triangle[own[skipped == 1 ? 0 : own.size() - 1]];
      const auto isAbove = [&](int row) { return std::binary_search(above.begin(), above.end(), row); };
      const int* first = own.begin() + skipped;
      const int* last = first + own.size() - 1;
      if (above.size() > 8 * own.size() ? !std::all_of(first, last, isAbove)
                                        : !std::includes(above.begin(), above.end(), first, last)) {
        free = false;
      }
    }
  });
  return free;
}

}  // namespace

std::optional<EliminationTree> fillFreeTree(const Pattern& pattern) {
  if (!pattern.isSorted()) return {};
  const StrictTriangle triangle(pattern);
  if (!isFillFree(triangle)) return {};

  const int size = pattern.size();
  const bool rising = triangle.innerFollowsOuter();
  const auto renumbered = [&](int index) { return rising ? index : size - 1 - index; };
  EliminationTree tree;
  tree.pieces = {{0, size}};
  tree.permutation.resize(size);
  tree.parents.resize(size);
  tree.columnCounts.resize(size);
  tree.lower.offsets.resize(size + 1);
  parallelFor(size, kParallelGrain, [&](int column) {
    const Span<const int> rows = triangle[renumbered(column)];
    tree.permutation[column] = renumbered(column);
    tree.parents[column] = rows.empty() ? -1 : renumbered(rows[rising ? 0 : rows.size() - 1]);
    tree.columnCounts[column] = rows.size() + 1;
    tree.lower.offsets[column] = rows.size();
  });
  tree.lower.items.resize(countsToOffsets(tree.lower.offsets, "entries"));
  parallelFor(size, triangle.grain(), [&](int column) {
    const Span<const int> rows = triangle[renumbered(column)];
    std::transform(rows.begin(), rows.end(), tree.lower.items.begin() + tree.lower.offsets[column], renumbered);
  });
  sumCounts(tree);
  return tree;
}

}  // namespace cufactor
