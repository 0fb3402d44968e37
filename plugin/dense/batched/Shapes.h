// The shapes of a batch's results, and what can be wrong with the user's.
#pragma once

#include <cufactor/detail/BatchedSolver.h>

#include <string>

namespace cufactor::dense {

/// Empty if the block is a batch that can be decomposed.
std::string faultOfInput(const Block& a, const BatchRequest& request);

/// For such a batch. The results are on the host, and have no gaps and no memory yet.
BatchBlocks blocksFor(const Block& a, const BatchRequest& request);

/// What the width of a view of U or V asks for. A width that is neither thin nor full is a fault of the views.
Vectors vectorsIn(const Block& view, std::int64_t count);

/// Empty if the user's views can take the results.
std::string faultOfViews(const BatchBlocks& views, const BatchRequest& request);

/// Whether the routine can address the block as it is.
bool canBeReadInPlace(const Block& block);

/// For messages.
const char* nameOf(int part);

}  // namespace cufactor::dense
