// Bands, separate blocks and the like need no ordering, and their tree can be read off the pattern.
#pragma once

#include <optional>

#include "symbolic/EliminationTree.h"

namespace cufactor {

/// The tree of the order in which each outer vector comes before its inner indices, if that order has no fill and the
/// pattern is sorted. For an arrow that points the wrong way, that of the reverse order.
std::optional<EliminationTree> fillFreeTree(const Pattern& pattern);

}  // namespace cufactor
