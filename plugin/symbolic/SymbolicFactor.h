// The structure of L as a tree of fronts: flat arrays, no values. It never changes once made.
#pragma once

#include "support/Array.h"
#include "support/Pattern.h"
#include "symbolic/EliminationTree.h"
#include "symbolic/Front.h"
#include "symbolic/Supernodes.h"
#include "symbolic/TreeTraversal.h"

namespace cufactor {

/// Rows and columns are those of L, except in `permutation`'s values and `positions`' indices, which are the user's.
struct SymbolicFactor {
  Array<int> permutation;
  Array<int> positions;
  Array<int> frontOfColumn;

  Array<Front> fronts;
  FrontTree tree;
  Array<int> rows;          ///< Each front's update rows, rising.
  Array<int> rowsInParent;  ///< For each of `rows`, its row within the parent's front; rising too.
  int keptColumns = 0;      ///< If any, they are the last front, which is assembled but not eliminated.
  double nonZeros = 0;      ///< Of L, without the zeros that merging adds.
  double flops = 0;

  int size() const { return sizeOf(permutation); }
  int frontCount() const { return sizeOf(fronts); }
  /// -1 without kept columns.
  int keptFront() const { return keptColumns > 0 ? frontCount() - 1 : -1; }
  FrontIndex index() const { return {fronts.data(), rows.data(), positions.data(), frontOfColumn.data()}; }
  std::span<const int> rowsOf(int front) const { return partOf(rows, front); }
  std::span<const int> rowsInParentOf(int front) const { return partOf(rowsInParent, front); }

  /// For each front, the entries in the lower triangles of those before it; and last all of them.
  Array<std::int64_t> firstEntries() const;
  /// Calls `visit(front, pivot, entries of L before that column)` on many threads.
  template <class Visit>
  void forEachColumn(const Visit& visit) const {
    const Array<std::int64_t> first = firstEntries();
    parallelFor(size(), grainFor(size(), first.back()), [&](int column) {
      const int front = frontOfColumn[column];
      const int pivot = column - fronts[front].firstPivot;
      visit(front, pivot, first[front] + fronts[front].entriesBefore(pivot));
    });
  }

  /// Whether every entry that is read has a place in a front.
  bool covers(const Pattern& pattern) const;

 private:
  std::span<const int> partOf(const Array<int>& all, int front) const {
    const int* first = all.data() + fronts[front].firstRow;
    return {first, first + fronts[front].updateRows};
  }
};

SymbolicFactor symbolicFactor(const EliminationTree& tree, const MergePolicy& policy);

}  // namespace cufactor
