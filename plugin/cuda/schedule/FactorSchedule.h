// The tickets of a factorization.
#pragma once

#include "cuda/schedule/Placement.h"

namespace cufactor::gpu {

FactorSchedule scheduleFactorization(const SymbolicFactor& symbolic, const Placement& placement, const Target& target);

}  // namespace cufactor::gpu
