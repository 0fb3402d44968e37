#include "symbolic/SymbolicFactor.h"

#include <algorithm>
#include <atomic>

#include "support/Parallel.h"

namespace cufactor {
namespace {

/// Finds each front's update rows: those of its own columns and of its children that lie past its pivots.
class RowCollector {
 public:
  RowCollector(SymbolicFactor& factor, const EliminationTree& tree, const Array<int>& newColumn,
               const Array<int>& oldColumn)
      : m_factor(factor), m_tree(tree), m_newColumn(newColumn), m_oldColumn(oldColumn) {}

  void operator()(int index) {
    const Front& front = m_factor.fronts[index];
    const int pastPivots = front.firstPivot + front.pivots;
    const auto rowsPastPivots = [&](int child) {
      const std::span<const int> rows = m_factor.rowsOf(child);
      return rows.subspan(countBelow(rows.data(), sizeOf(rows), pastPivots));
    };
    // Short lists are sorted together; long ones are sorted already, and are merged.
    const auto isShort = [&](int child) { return m_factor.fronts[child].updateRows < front.updateRows / 8; };
    const auto isComplete = [&] { return sizeOf(m_found) == front.updateRows; };
    m_found.clear();
    for (const int child : m_factor.tree.children[index]) {
      if (!isShort(child) && !isComplete()) merge(rowsPastPivots(child));
    }
    if (!isComplete()) {
      m_loose.clear();
      for (int column = front.firstPivot; column < pastPivots; ++column) {
        for (const int row : m_tree.lower[m_oldColumn[column]]) {
          if (m_newColumn[row] >= pastPivots) m_loose.push_back(m_newColumn[row]);
        }
      }
      for (const int child : m_factor.tree.children[index]) {
        if (!isShort(child)) continue;
        const std::span<const int> rows = rowsPastPivots(child);
        m_loose.insert(m_loose.end(), rows.begin(), rows.end());
      }
      std::ranges::sort(m_loose);
      merge({m_loose.data(), std::unique(m_loose.data(), m_loose.data() + m_loose.size())});
    }
    std::ranges::copy(m_found, m_factor.rows.begin() + front.firstRow);
    for (const int child : m_factor.tree.children[index]) placeInParent(child, front);
  }

 private:
  void merge(std::span<const int> rows) {
    m_merged.resize(m_found.size() + sizeOf(rows));
    m_merged.erase(std::set_union(m_found.begin(), m_found.end(), rows.begin(), rows.end(), m_merged.begin()),
                   m_merged.end());
    m_found.swap(m_merged);
  }

  void placeInParent(int child, const Front& parent) {
    int* place = m_factor.rowsInParent.data() + m_factor.fronts[child].firstRow;
    int below = 0;
    for (const int row : m_factor.rowsOf(child)) {
      if (row < parent.firstPivot + parent.pivots) {
        *place++ = row - parent.firstPivot;
        continue;
      }
      if (m_found[below] != row) below += countBelow(m_found.data() + below, sizeOf(m_found) - below, row);
      *place++ = parent.pivots + below++;
    }
  }

  SymbolicFactor& m_factor;
  const EliminationTree& m_tree;
  const Array<int>& m_newColumn;
  const Array<int>& m_oldColumn;
  Array<int> m_found;
  Array<int> m_loose;
  Array<int> m_merged;
};

}  // namespace

SymbolicFactor symbolicFactor(const EliminationTree& tree, const MergePolicy& policy) {
  Supernodes supernodes = findSupernodes(tree, policy);
  SymbolicFactor factor;
  factor.fronts = std::move(supernodes.fronts);
  factor.keptColumns = tree.keptColumns;
  factor.nonZeros = tree.nonZeros;
  factor.flops = tree.flops;
  const int size = tree.size();
  Array<int> oldColumn(size);
  factor.permutation.resize(size);
  factor.positions.resize(size);
  factor.frontOfColumn.resize(size);
  const auto renumber = [&] {
    parallelFor(size, kParallelGrain / 4, [&](int column) {
      const int position = supernodes.newColumn[column];
      oldColumn[position] = column;
      factor.permutation[position] = tree.permutation[column];
      factor.positions[tree.permutation[column]] = position;
    });
    parallelFor(factor.frontCount(), grainFor(factor.frontCount(), size), [&](int front) {
      std::fill_n(factor.frontOfColumn.begin() + factor.fronts[front].firstPivot, factor.fronts[front].pivots, front);
    });
  };
  parallelInvoke(size > kParallelGrain, renumber, [&] { factor.tree = FrontTree(std::move(supernodes.parents)); });

  const int rowCount = size == 0 ? 0 : factor.fronts.back().firstRow + factor.fronts.back().updateRows;
  factor.rows.resize(rowCount);
  factor.rowsInParent.resize(rowCount);
  const TreeTraversal traversal(
      factor.tree, [&](int front) { return 8.0 * factor.fronts[front].height(); }, kParallelGrain);
  traversal.bottomUp([&] { return RowCollector(factor, tree, supernodes.newColumn, oldColumn); });
  return factor;
}

Array<std::int64_t> SymbolicFactor::firstEntries() const {
  Array<std::int64_t> first(fronts.size() + 1, 0);
  for (int k = 0; k < frontCount(); ++k) first[k + 1] = first[k] + fronts[k].entriesBefore(fronts[k].pivots);
  return first;
}

bool SymbolicFactor::covers(const Pattern& pattern) const {
  if (pattern.size() != size()) return false;
  const StoredEntries entries = pattern.entries();
  const FrontIndex places = index();
  std::atomic<bool> covered = true;
  parallelFor(size(), grainFor(size(), std::int64_t{8} * entries.count), [&](int outer) {
    for (int entry = entries.offsets[outer]; entry < entries.offsets[outer + 1]; ++entry) {
      if (entries.isRead(outer, entry) && places.locate(entries, outer, entry).row < 0) covered = false;
    }
  });
  return covered;
}

}  // namespace cufactor
