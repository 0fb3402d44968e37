// The tickets of a factorization.
#pragma once

#include "cuda/schedule/Schedule.h"

namespace cufactor::gpu {

FactorSchedule scheduleFactorization(const SymbolicFactor& symbolic, const Array<int>& factorOffsets,
                                     const Target& target);

}  // namespace cufactor::gpu
