// Operands that no executor takes as they are: device data for the host, and solves without a factor.
#pragma once

#include <cufactor/Options.h>

#include "support/Pattern.h"
#include "symbolic/Executor.h"

namespace cufactor {

/// Reads a device view on the options' device and stream.
Fetch fetchFrom(const Options& options);

/// The first `count` values of a device view.
Array<char> downloadValues(const SparseView& matrix, std::int64_t count, ScalarType scalar, const Options& options);

/// Copies a device matrix for the host executor, to which `bound` is bound.
FactorOutcome factorizeThroughHost(Executor& host, const Pattern& bound, const SparseView& matrix,
                                   const FactorSettings& settings, ScalarType scalar, const Options& options);
/// Copies device operands for `solveOnHost`, and the solution back.
void solveThroughHost(const SolveView& operands, ScalarType scalar, const Options& options,
                      const std::function<void(const SolveView&)>& solveOnHost);

void fillSolutionWithNan(const SolveView& operands, ScalarType scalar, const Options& options);

}  // namespace cufactor
