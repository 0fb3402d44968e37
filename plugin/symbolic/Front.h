// A front, and where a matrix entry lies in one. Host and kernels share this.
#pragma once

#include <cstdint>

#include "support/Shared.h"
#include "support/StoredEntries.h"

namespace cufactor {

/// A dense lower triangle. Its first rows and columns are the pivots, which are consecutive columns of L; its other
/// rows belong to ancestors. Eliminating the pivots leaves an update on those, which the parent adds to its own front.
struct Front {
  int firstPivot;
  int pivots;
  int firstRow;  ///< Its update rows start here in SymbolicFactor::rows.
  int updateRows;

  CUFACTOR_SHARED int height() const { return pivots + updateRows; }
  /// In the lower triangle of the columns before that one.
  CUFACTOR_SHARED std::int64_t entriesBefore(int pivot) const {
    return pivot * (std::int64_t{2} * height() - pivot + 1) / 2;
  }
  /// `rows` is SymbolicFactor::rows.
  CUFACTOR_SHARED int rowOfFactor(int row, const int* rows) const {
    return row < pivots ? firstPivot + row : rows[firstRow + row - pivots];
  }
};

/// A place in the lower triangle of a front.
struct EntryPlace {
  int front;
  int row;  ///< -1 if the front has no such row.
  int column;
  bool conjugated;  ///< Whether the permutation mirrors the stored entry.
};

/// Pointers into a SymbolicFactor, or into its copy on the device.
struct FrontIndex {
  const Front* fronts;
  const int* rows;
  const int* positions;
  const int* frontOfColumn;

  CUFACTOR_SHARED EntryPlace locate(const StoredEntries& entries, int outer, int entry) const {
    const int inner = entries.indices[entry];
    return entries.rowMajor ? place(outer, inner) : place(inner, outer);
  }

  CUFACTOR_SHARED EntryPlace place(int userRow, int userColumn) const {
    const int rowPosition = positions[userRow];
    const int columnPosition = positions[userColumn];
    const int row = greater(rowPosition, columnPosition);
    const int column = lesser(rowPosition, columnPosition);
    const int index = frontOfColumn[column];
    const Front front = fronts[index];
    int frontRow = row - front.firstPivot;
    if (frontRow >= front.pivots) {
      const int* own = rows + front.firstRow;
      const int below = countBelow(own, front.updateRows, row);
      frontRow = below < front.updateRows && own[below] == row ? front.pivots + below : -1;
    }
    return {index, frontRow, column - front.firstPivot, row != rowPosition};
  }
};

}  // namespace cufactor
