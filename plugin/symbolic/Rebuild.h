// A symbolic factor from the parts that are stored of one, which may hold anything.
#pragma once

#include <optional>

#include "symbolic/SymbolicFactor.h"

namespace cufactor {

struct FrontSize {
  int pivots;
  int updateRows;
};

/// Nothing, unless the parts have every property that the executors rely on.
std::optional<SymbolicFactor> rebuildSymbolicFactor(Array<int> permutation, const Array<FrontSize>& sizes,
                                                    Array<int> rows);

}  // namespace cufactor
