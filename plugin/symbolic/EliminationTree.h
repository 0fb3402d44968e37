// The elimination tree and column counts of an ordered matrix, through CHOLMOD.
#pragma once

#include <vector>

#include "ordering/MatrixGraph.h"

namespace cufactor {

/// Columns are numbered in elimination order here, so each precedes its parent.
struct EliminationTree {
  Array<int> permutation;  ///< The user's number for each column.
  /// For each column, rows below the diagonal. These fill in as the matrix's own do, but are fewer: of
  /// indistinguishable columns only the first has any.
  Lists lower;
  std::vector<VertexOrder::Piece> pieces;  ///< Ranges of columns that hold all their descendants.
  Array<int> top;                          ///< The columns in no piece, rising.
  Array<int> parents;                      ///< -1 for a root.
  Array<int> columnCounts;                 ///< Entries in each column of L, the diagonal included.
  double nonZeros = 0;
  double flops = 0;
  int keptColumns = 0;  ///< The last ones, which are to be one front of their own.

  int size() const { return sizeOf(permutation); }
};

EliminationTree eliminationTree(const MatrixGraph& matrix, const VertexOrder& order);

/// Makes the last columns of an undivided tree a dense block, whose first is the parent of all subtrees below it.
void keepLastColumns(EliminationTree& tree, int count);

/// Sets `nonZeros` and `flops` from the column counts.
void sumCounts(EliminationTree& tree);

int mostChildren(const EliminationTree& tree);
/// The number of columns on the longest path from a leaf to a root.
int longestChain(const EliminationTree& tree);

}  // namespace cufactor
