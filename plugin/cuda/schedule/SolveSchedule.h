// The tickets of a solve, and the slots through which children hand their sums to their parents.
#pragma once

#include "cuda/schedule/Placement.h"

namespace cufactor::gpu {

SolveSchedule scheduleSolve(const SymbolicFactor& symbolic, const Placement& placement, const Target& target);

}  // namespace cufactor::gpu
