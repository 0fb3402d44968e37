// Chooses the ordering and the back end.
#pragma once

#include <cufactor/Options.h>

#include <cstdint>
#include <vector>

#include "ordering/CholmodOrdering.h"
#include "solver/ResolveOptions.h"
#include "symbolic/EliminationTree.h"

namespace cufactor {

/// What the user asks of an analysis besides the options. It has not been checked.
struct Request {
  std::vector<std::int64_t> positions;  ///< For each row, its place in the order; or none.
  std::vector<std::int64_t> kept;       ///< The unknowns of a Schur complement.
  int members = 1;                      ///< Of a batch.

  bool operator==(const Request& other) const = default;
};

struct Choice {
  EliminationTree tree;
  Backend backend;  ///< `Cuda` or `Host`.
};

/// `options` come from resolveOptions.
Choice choose(const Pattern& pattern, const Options& options, const Request& request, CholmodCommon& cholmod,
              const ProgressCallback* progress);

}  // namespace cufactor
