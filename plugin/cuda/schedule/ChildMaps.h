// Where the rows of each child's update go in its parent, in the forms that the factor kernel reads.
#pragma once

#include "cuda/schedule/Placement.h"

namespace cufactor::gpu {

/// Fills the links, targets and spans of a schedule whose fronts are placed, and each front's `firstChild`.
void mapChildren(const SymbolicFactor& symbolic, const Placement& placement, FactorSchedule& schedule);

}  // namespace cufactor::gpu
