// The host back end: BLAS and LAPACK, with threads over the tree. It takes operands in host memory only.
#pragma once

#include <memory>

#include "symbolic/Executor.h"
#include "symbolic/SymbolicFactor.h"
#include "symbolic/Workspace.h"

namespace cufactor {

/// Zeros cost flops here, and paths nothing.
constexpr MergePolicy kHostMergePolicy{8, 2, 16, 0.1, 1 << 30, 0};

std::unique_ptr<Executor> makeHostExecutor(ScalarType scalar, const SymbolicFactor& symbolic, int members = 1);
std::unique_ptr<Workspace> makeHostWorkspace();

}  // namespace cufactor
