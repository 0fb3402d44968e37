// The condition of a factored matrix.
#pragma once

#include <functional>

#include "support/Array.h"
#include "support/Scalar.h"

namespace cufactor {

/// Of a fixed vector that is as good as random, for an iteration to start from.
double startingEntry(int index);

/// `diagonal` is L's, and `solve` takes host operands.
double estimateRcond(const Array<double>& diagonal, ScalarType scalar,
                     const std::function<void(const SolveView&)>& solve);

}  // namespace cufactor
