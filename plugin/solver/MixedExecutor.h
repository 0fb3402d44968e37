// Factorizes in single precision and refines in double, on either back end.
#pragma once

#include <functional>
#include <memory>

#include "symbolic/Executor.h"
#include "symbolic/Workspace.h"

namespace cufactor {

/// Makes an executor that is bound to the pattern.
using MakeExecutor = std::function<std::unique_ptr<Executor>(ScalarType, const Pattern&)>;

/// `scalar` is double or its complex form. Whatever refinement cannot do as well is left to an executor of that type,
/// which is made when it is first needed. The pattern is bound on return.
std::unique_ptr<Executor> makeMixedExecutor(ScalarType scalar, const Pattern& pattern, MakeExecutor make,
                                            std::unique_ptr<Workspace> workspace);

}  // namespace cufactor
