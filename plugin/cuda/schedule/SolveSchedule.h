// The tickets of a solve, and the slots through which children hand their sums to their parents.
#pragma once

#include "cuda/schedule/Schedule.h"

namespace cufactor::gpu {

SolveSchedule scheduleSolve(const SymbolicFactor& symbolic, const Array<int>& factorOffsets, const Target& target);

}  // namespace cufactor::gpu
