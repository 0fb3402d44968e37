#include "cuda/schedule/Schedule.h"

#include "cuda/schedule/FactorSchedule.h"
#include "cuda/schedule/SolveSchedule.h"

namespace cufactor::gpu {

Schedule makeSchedule(const SymbolicFactor& symbolic, const Target& target) {
  const Placement placement = placeFronts(symbolic, target);
  Schedule schedule{placement.extent, {}, {}};
  parallelInvoke(
      sizeOf(symbolic.rows) > kParallelGrain,
      [&] { schedule.factor = scheduleFactorization(symbolic, placement, target); },
      [&] { schedule.solve = scheduleSolve(symbolic, placement, target); });
  return schedule;
}

}  // namespace cufactor::gpu
