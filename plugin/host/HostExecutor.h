// The host back end: BLAS and LAPACK, with threads over the tree. It takes operands in host memory only.
#pragma once

#include <memory>
#include "support/Knob.h"

#include "symbolic/Executor.h"
#include "symbolic/SymbolicFactor.h"

namespace cufactor {

/// Zeros cost flops here, and paths nothing.
#define kHostMergePolicy MergePolicy{knob("HZ",32), knob("HROW",2), knob("HFRONT",128), knob("HSHARE",0.1), 1 << 30, 0}

std::unique_ptr<Executor> makeHostExecutor(ScalarType scalar, const SymbolicFactor& symbolic);

}  // namespace cufactor
