// Finds one good separator.
#pragma once

#include <cstdint>

#include "ordering/Coarsening.h"
#include "ordering/Cut.h"

namespace cufactor {

struct BisectionEffort {
  int tries;
  /// Whether to try the level sets of the finest graph too. On regular grids they beat what coarsening finds.
  bool levelSets;
};

struct Bisection {
  Cut cut;
  bool levelSetsCameClose;
};

/// Cuts the finest graph of the hierarchy, to which it adds the levels that it needs.
Bisection bisect(Hierarchy& hierarchy, BisectionEffort effort, std::uint32_t seed);

}  // namespace cufactor
