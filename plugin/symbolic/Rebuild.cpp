#include "symbolic/Rebuild.h"

namespace cufactor {
namespace {

bool invertPermutation(SymbolicFactor& factor) {
  factor.positions.assign(factor.size(), -1);
  for (int position = 0; position < factor.size(); ++position) {
    const int row = factor.permutation[position];
    if (row < 0 || row >= factor.size() || std::exchange(factor.positions[row], position) >= 0) return false;
  }
  return true;
}

/// The fronts must use up the columns and the rows.
bool placeFronts(SymbolicFactor& factor, const Array<FrontSize>& sizes) {
  int rows = 0;
  for (const FrontSize size : sizes) {
    const int columns = sizeOf(factor.frontOfColumn);
    if (size.pivots < 1 || size.pivots > factor.size() - columns) return false;
    if (size.updateRows < 0 || size.updateRows > sizeOf(factor.rows) - rows) return false;
    factor.frontOfColumn.insert(factor.frontOfColumn.end(), size.pivots, factor.frontCount());
    factor.fronts.push_back({columns, size.pivots, rows, size.updateRows});
    rows += size.updateRows;
  }
  return sizeOf(factor.frontOfColumn) == factor.size() && rows == sizeOf(factor.rows);
}

bool rowsRise(const SymbolicFactor& factor, int index) {
  int previous = factor.fronts[index].firstPivot + factor.fronts[index].pivots - 1;
  for (const int row : factor.rowsOf(index)) {
    if (row <= std::exchange(previous, row)) return false;
  }
  return previous < factor.size();
}

/// A front's parent holds its first update row, and must have the others too.
bool nestInParent(SymbolicFactor& factor, int index, int parent) {
  const Front& above = factor.fronts[parent];
  const std::span<const int> rowsAbove = factor.rowsOf(parent);
  int* place = factor.rowsInParent.data() + factor.fronts[index].firstRow;
  for (const int row : factor.rowsOf(index)) {
    const bool isPivot = row < above.firstPivot + above.pivots;
    *place = isPivot ? row - above.firstPivot : above.pivots + countBelow(rowsAbove.data(), sizeOf(rowsAbove), row);
    if (*place == above.height() || above.rowOfFactor(*place, factor.rows.data()) != row) return false;
    ++place;
  }
  return true;
}

/// Each subtree must be a range of fronts.
bool isPostordered(const FrontTree& tree) {
  Array<int> firstBelow(tree.size());
  for (int front = 0; front < tree.size(); ++front) {
    int first = front;
    for (int k = sizeOf(tree.children[front]) - 1; k >= 0; --k) {
      if (tree.children[front][k] != first - 1) return false;
      first = firstBelow[first - 1];
    }
    firstBelow[front] = first;
  }
  return true;
}

}  // namespace

std::optional<SymbolicFactor> rebuildSymbolicFactor(Array<int> permutation, const Array<FrontSize>& sizes,
                                                    Array<int> rows) {
  SymbolicFactor factor;
  factor.permutation = std::move(permutation);
  factor.rows = std::move(rows);
  if (!invertPermutation(factor) || !placeFronts(factor, sizes)) return {};
  factor.rowsInParent.resize(factor.rows.size());
  Array<int> parents(sizes.size(), -1);
  for (int front = factor.frontCount() - 1; front >= 0; --front) {
    if (!rowsRise(factor, front)) return {};
    if (factor.rowsOf(front).empty()) continue;
    parents[front] = factor.frontOfColumn[factor.rowsOf(front)[0]];
    if (!nestInParent(factor, front, parents[front])) return {};
  }
  factor.tree = FrontTree(std::move(parents));
  if (!isPostordered(factor.tree)) return {};
  return factor;
}

}  // namespace cufactor
