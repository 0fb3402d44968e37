// The file that `save` writes and `load` reads. docs/factor.md describes it.
#pragma once

#include <string>

#include "solver/Analysis.h"

namespace cufactor {

struct StoredFactor {
  SymbolicFactor symbolic;
  Array<char> values;  ///< As Executor::readFactor lists them.
};

/// Replaces the file in one step, or throws cufactor::Error and leaves it as it was. The analysis needs a good factor.
void writeFactorFile(const std::string& path, const Analysis& analysis);
/// Throws cufactor::Error unless the file is whole, and is a factor of that scalar type.
StoredFactor readFactorFile(const std::string& path, ScalarType scalar);

}  // namespace cufactor
