// Groups the columns of the elimination tree into fronts, at the price of some stored zeros.
#pragma once

#include "symbolic/EliminationTree.h"
#include "symbolic/Front.h"

namespace cufactor {

/// When a child front is merged into its parent. Each back end has its own values.
struct MergePolicy {
  /// One merge may add this many zeros, and `zerosPerUpdateRow` for each row of the update that it saves.
  double zerosPerMerge;
  double zerosPerUpdateRow;
  /// A front holds at most this many zeros, and `zeroShare` of its entries. Without a cap, bands snowball.
  double zerosPerFront;
  double zeroShare;
  /// One merge may lengthen the longest path by this many columns, where a front counts as `frontLatency` more.
  int pathSlack;
  int frontLatency;
};

struct Supernodes {
  Array<Front> fronts;  ///< In postorder.
  Array<int> parents;
  Array<int> newColumn;  ///< For each column of the tree, its number once each front's pivots are consecutive.
};

Supernodes findSupernodes(const EliminationTree& tree, const MergePolicy& policy);

}  // namespace cufactor
