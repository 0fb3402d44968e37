#include "symbolic/FillFree.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "ordering/StrictTriangle.h"
#include "support/Parallel.h"

namespace cufactor {
namespace {

/// The same entries, by their inner index.
class Transposed {
 public:
  explicit Transposed(const StrictTriangle& triangle) : m_original(triangle) {
    Array<int>& offsets = m_lists.offsets;
    offsets.assign(size() + 1, 0);
    for (int outer = 0; outer < size(); ++outer) {
      for (const int inner : triangle[outer]) ++offsets[inner];
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    m_lists.items.resize(offsets.back());
    for (int outer = size() - 1; outer >= 0; --outer) {
      for (const int inner : triangle[outer]) m_lists.items[--offsets[inner]] = outer;
    }
  }

  int size() const { return m_original.size(); }
  int grain() const { return m_original.grain(); }
  bool innerFollowsOuter() const { return !m_original.innerFollowsOuter(); }
  std::span<const int> operator[](int outer) const { return m_lists[outer]; }

 private:
  const StrictTriangle& m_original;
  Lists m_lists;
};

/// There is no fill if each column's rows, but for the first, are also rows of that first one.
template <class Triangle>
bool isFillFree(const Triangle& triangle) {
  const int skipped = triangle.innerFollowsOuter() ? 1 : 0;
  std::atomic<bool> free = true;
  parallelRanges(triangle.size(), triangle.grain(), [&](int begin, int end) {
    for (int outer = begin; outer < end && free.load(std::memory_order_relaxed); ++outer) {
      const std::span<const int> own = triangle[outer];
      if (sizeOf(own) < 2) continue;
      const std::span<const int> above = triangle[own[skipped == 1 ? 0 : sizeOf(own) - 1]];
      const auto isAbove = [&](int row) { return std::ranges::binary_search(above, row); };
      const int* first = own.data() + skipped;
      const int* last = first + sizeOf(own) - 1;
      if (sizeOf(above) > 8 * sizeOf(own) ? !std::all_of(first, last, isAbove)
                                          : !std::includes(above.begin(), above.end(), first, last)) {
        free = false;
      }
    }
  });
  return free;
}

template <class Triangle>
std::optional<EliminationTree> treeWithoutFill(const Triangle& triangle) {
  if (!isFillFree(triangle)) return {};

  const int size = triangle.size();
  const bool rising = triangle.innerFollowsOuter();
  const auto renumbered = [&](int index) { return rising ? index : size - 1 - index; };
  EliminationTree tree;
  tree.pieces = {{0, size}};
  tree.permutation.resize(size);
  tree.parents.resize(size);
  tree.columnCounts.resize(size);
  tree.lower.offsets.resize(size + 1);
  parallelFor(size, kParallelGrain, [&](int column) {
    const std::span<const int> rows = triangle[renumbered(column)];
    tree.permutation[column] = renumbered(column);
    tree.parents[column] = rows.empty() ? -1 : renumbered(rows[rising ? 0 : sizeOf(rows) - 1]);
    tree.columnCounts[column] = sizeOf(rows) + 1;
    tree.lower.offsets[column] = sizeOf(rows);
  });
  tree.lower.items.resize(countsToOffsets(tree.lower.offsets, "entries"));
  parallelFor(size, triangle.grain(), [&](int column) {
    const std::span<const int> rows = triangle[renumbered(column)];
    std::ranges::transform(rows, tree.lower.items.begin() + tree.lower.offsets[column], renumbered);
  });
  sumCounts(tree);
  return tree;
}

}  // namespace

std::optional<EliminationTree> fillFreeTree(const Pattern& pattern) {
  if (!pattern.isSorted() || pattern.size() == 0) return {};
  const StrictTriangle triangle(pattern);
  std::optional<EliminationTree> tree = treeWithoutFill(triangle);
  const int first = triangle.innerFollowsOuter() ? 0 : triangle.size() - 1;
  const bool startsWithHub = sizeOf(triangle[first]) > 10 * std::sqrt(triangle.size());
  return tree || !startsWithHub ? std::move(tree) : treeWithoutFill(Transposed(triangle));
}

}  // namespace cufactor
